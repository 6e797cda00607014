#include "tenter.h"

// The name is that of a [[guard]] in plugin.toml. No decisions is a pass. Returning an error's text is a deny.
TENTER_GUARD(forbidden, "forbidden") {
    // Everything that the line would run, also behind `sudo`, `bash -c` or `$(...)`.
    TENTER_EACH(command, tenter_shell().commands) {
        if (tenter_is(command->program, "forbidden")) {
            tenter_deny("forbidden", "The program `forbidden` may not run here.", "Ask the user how to go on.");
        }
    }
    return NULL;
}
