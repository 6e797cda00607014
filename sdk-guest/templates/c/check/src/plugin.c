#include <string.h>

#include "tenter.h"

// The name is that of a [[check]] in plugin.toml. No findings is a pass.
TENTER_CHECK(fixme, "fixme") {
    // The files that the agent changed and that match `files` in plugin.toml.
    tenter_changed_files files;
    TENTER_TRY(tenter_changes(&files));
    TENTER_EACH(file, files) {
        tenter_text content;
        TENTER_TRY(tenter_read(file->path.data, &content));
        // A deleted file has no content.
        char *rest = tenter_format("%s", content.data ? content.data : "");
        for (uint32_t number = 1; rest; number++) {
            if (strstr(strsep(&rest, "\n"), "FIXME")) {
                tenter_report((tenter_finding){
                    .rule = "fixme",
                    .message = "This line is marked FIXME.",
                    .path = file->path.data,
                    .line = number,
                    .fix = "Finish it, and remove the mark.",
                });
            }
        }
    }
    return NULL;
}
