#include <string.h>

#include "tenter.h"

// The host checks the input against this schema.
static const char schema[] = TENTER_JSON({
    "type": "object",
    "properties": {"text": {"type": "string", "description": "The text whose words to count."}},
    "required": ["text"]
});

// The name is that of a [[tool]] in plugin.toml.
TENTER_TOOL(count_words, "count_words", "Counts the words in a text.", schema) {
    char *text = tenter_json_string(tenter_json_member(input, "text"));
    int words = 0;
    for (char *word = strtok(text, " \t\r\n"); word; word = strtok(NULL, " \t\r\n")) {
        words++;
    }
    *output = tenter_format("{\"words\": %d}", words);
    return NULL;
}
