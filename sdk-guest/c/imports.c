// The imports of the WIT, by the canonical ABI: parameters are flattened to 32-bit values, and a result of more
// than one value is written through a last pointer.

#include "tenter_abi.h"

#define IMPORT(interface, name) \
    __attribute__((import_module("tenter:plugin/" interface "@1.0.0"), import_name(name))) extern

#define TEXT const char *, size_t
#define OPTIONAL_TEXT bool, TEXT
#define PASS(string) (string), tenter_text_of(string).length
#define PASS_OPTIONAL(string) (string) != NULL, PASS(string)

// Defines a function that takes nothing and gives a plain value.
#define GETTER(function, interface, name, result, raw, conversion) \
    IMPORT(interface, name) void raw_##function(raw *);            \
    result function(void) {                                        \
        raw value;                                                 \
        raw_##function(&value);                                    \
        return conversion;                                         \
    }
#define GET(type, function, interface, name) GETTER(function, interface, name, type, type, value)
#define GET_STRING(function, interface, name) \
    GETTER(function, interface, name, const char *, tenter_text, value.data)
#define GET_OPTIONAL_STRING(function, interface, name) \
    GETTER(function, interface, name, const char *, tenter_optional_text, or_null(value).data)

// Calls an import into `result`, and returns its error if it has one.
#define CALL(type, import, ...)            \
    RESULT(type) result;                   \
    import(__VA_ARGS__ __VA_OPT__(, ) & result); \
    if (result.failed)                     \
    return result.error.data

static tenter_text or_null(tenter_optional_text text) {
    return text.present ? text.value : (tenter_text){NULL, 0};
}

GET_STRING(tenter_project, "paths", "project")
GET_STRING(tenter_home, "paths", "home")
GET(tenter_texts, tenter_own_paths, "paths", "own-paths")
GET_STRING(tenter_event_kind, "event", "kind")
GET_OPTIONAL_STRING(tenter_session, "event", "session")
GET_STRING(tenter_folder, "event", "folder")
GET_OPTIONAL_STRING(tenter_tool, "event", "tool")
GET_OPTIONAL_STRING(tenter_agent_tool, "event", "agent-tool")
GET_OPTIONAL_STRING(tenter_input, "event", "input")
GET_STRING(tenter_raw_event, "event", "raw")
GET_OPTIONAL_STRING(tenter_command_line, "event", "command-line")
GET_OPTIONAL_STRING(tenter_prompt, "event", "prompt")
GET(tenter_places, tenter_event_places, "event", "places")
GET(tenter_texts, tenter_search_globs, "event", "search-globs")
GET(tenter_edits, tenter_event_edits, "event", "edits")
GET_OPTIONAL_STRING(tenter_hooks_off, "event", "hooks-off")
GET(tenter_analysis, tenter_shell, "shell", "current")
GET_STRING(tenter_settings, "settings", "json")

IMPORT("paths", "resolve") void raw_resolve(TEXT, OPTIONAL_TEXT, tenter_place *);
tenter_place tenter_resolve(const char *path, const char *folder) {
    tenter_place place;
    raw_resolve(PASS(path), PASS_OPTIONAL(folder), &place);
    return place;
}

IMPORT("event", "in-subagent") bool raw_in_subagent(void);
bool tenter_in_subagent(void) { return raw_in_subagent(); }

IMPORT("event", "proposed-content") void raw_proposed_content(uint32_t, tenter_optional_text *);
tenter_text tenter_proposed_content(uint32_t edit) {
    tenter_optional_text content;
    raw_proposed_content(edit, &content);
    return or_null(content);
}

IMPORT("event", "present-content") void raw_present_content(uint32_t, tenter_optional_text *);
tenter_text tenter_present_content(uint32_t edit) {
    tenter_optional_text content;
    raw_present_content(edit, &content);
    return or_null(content);
}

IMPORT("shell", "analyse") void raw_analyse(TEXT, OPTIONAL_TEXT, tenter_analysis *);
tenter_analysis tenter_analyse(const char *line, const char *folder) {
    tenter_analysis analysis;
    raw_analyse(PASS(line), PASS_OPTIONAL(folder), &analysis);
    return analysis;
}

IMPORT("changes", "files") void raw_changes(void *);
tenter_error tenter_changes(tenter_changed_files *files) {
    CALL(tenter_changed_files, raw_changes);
    *files = result.value;
    return NULL;
}

IMPORT("changes", "lines") void raw_changed_lines(TEXT, void *);
tenter_error tenter_changed_lines(const char *path, tenter_line_ranges *ranges) {
    CALL(tenter_line_ranges, raw_changed_lines, PASS(path));
    *ranges = result.value;
    return NULL;
}

IMPORT("changes", "compare-with") void raw_compare_with(TEXT, void *);
tenter_error tenter_compare_with(const char *revision) {
    CALL(bool, raw_compare_with, PASS(revision));
    return NULL;
}

IMPORT("changes", "retries") uint32_t raw_retries(void);
uint32_t tenter_retries(void) { return raw_retries(); }

IMPORT("files", "read") void raw_read(TEXT, void *);
tenter_error tenter_read(const char *path, tenter_text *content) {
    CALL(tenter_optional_text, raw_read, PASS(path));
    *content = or_null(result.value);
    return NULL;
}

IMPORT("files", "write") void raw_write(TEXT, TEXT, void *);
tenter_error tenter_write(const char *path, tenter_text content) {
    CALL(bool, raw_write, PASS(path), content.data, content.length);
    return NULL;
}

IMPORT("files", "find") void raw_find(TEXT, void *);
tenter_error tenter_find(const char *glob, tenter_texts *paths) {
    CALL(tenter_texts, raw_find, PASS(glob));
    *paths = result.value;
    return NULL;
}

IMPORT("files", "scratch") void raw_scratch(void *);
tenter_error tenter_scratch(const char **folder) {
    CALL(tenter_text, raw_scratch);
    *folder = result.value.data;
    return NULL;
}

typedef struct {
    tenter_text name;
    struct {
        tenter_text *items;
        size_t length;
    } values;
} slot;

typedef struct {
    tenter_text name;
    struct {
        slot *items;
        size_t length;
    } slots;
    tenter_optional_text folder, input;
    TENTER_OPTION(uint32_t) timeout_ms;
} run_request;

static void add_to_slot(run_request *request, tenter_pair pair) {
    size_t index = 0;
    while (index < request->slots.length && !tenter_is(request->slots.items[index].name, pair.name)) {
        index++;
    }
    if (index == request->slots.length) {
        request->slots.items = tenter_resize(request->slots.items, ++request->slots.length * sizeof(slot));
        request->slots.items[index] = (slot){.name = tenter_text_of(pair.name)};
    }
    if (pair.value) {
        slot *found = &request->slots.items[index];
        found->values.items = tenter_resize(found->values.items, (found->values.length + 1) * sizeof(tenter_text));
        found->values.items[found->values.length++] = tenter_text_of(pair.value);
    }
}

IMPORT("process", "run") void raw_run(const run_request *, size_t, void *);
tenter_error tenter_run(tenter_run_request request, tenter_output *output) {
    run_request raw = {
        .name = tenter_text_of(request.name),
        .folder = {request.folder != NULL, tenter_text_of(request.folder)},
        .input = {request.input.data != NULL, request.input},
        .timeout_ms = {request.timeout_ms != 0, request.timeout_ms},
    };
    for (const tenter_pair *pair = request.slots; pair && pair->name; pair++) {
        add_to_slot(&raw, *pair);
    }
    TENTER_LIST(RESULT(tenter_output)) results;
    raw_run(&raw, 1, &results);
    if (results.items->failed) {
        return results.items->error.data;
    }
    *output = results.items->value;
    return NULL;
}

IMPORT("process", "locate") void raw_locate(TEXT, OPTIONAL_TEXT, void *);
tenter_error tenter_locate(const char *name, const char *folder, tenter_program *program) {
    CALL(TENTER_OPTION(tenter_program), raw_locate, PASS(name), PASS_OPTIONAL(folder));
    *program = result.value.present ? result.value.value : (tenter_program){{NULL, 0}, {NULL, 0}};
    return NULL;
}

typedef struct {
    tenter_text method, url;
    struct {
        tenter_header *items;
        size_t length;
    } headers;
    tenter_text body;
    uint32_t timeout_ms;
} http_request;

IMPORT("http", "send") void raw_send(const http_request *, size_t, void *);
tenter_error tenter_send(tenter_http_request request, tenter_response *response) {
    const char *usual_method = request.body.data ? "POST" : "GET";
    http_request raw = {
        .method = tenter_text_of(request.method ? request.method : usual_method),
        .url = tenter_text_of(request.url),
        .body = request.body,
        .timeout_ms = request.timeout_ms ? request.timeout_ms : 5000,
    };
    for (const tenter_pair *pair = request.headers; pair && pair->name; pair++) {
        tenter_header header = {tenter_text_of(pair->name), tenter_text_of(pair->value)};
        raw.headers.items = tenter_resize(raw.headers.items, (raw.headers.length + 1) * sizeof header);
        raw.headers.items[raw.headers.length++] = header;
    }
    TENTER_LIST(RESULT(tenter_response)) results;
    raw_send(&raw, 1, &results);
    if (results.items->failed) {
        return results.items->error.data;
    }
    *response = results.items->value;
    return NULL;
}

IMPORT("state", "get") void raw_state_get(tenter_scope, TEXT, void *);
tenter_error tenter_state_get(tenter_scope scope, const char *key, tenter_text *value) {
    CALL(tenter_optional_text, raw_state_get, scope, PASS(key));
    *value = or_null(result.value);
    return NULL;
}

IMPORT("state", "set") void raw_state_set(tenter_scope, TEXT, OPTIONAL_TEXT, void *);
tenter_error tenter_state_set(tenter_scope scope, const char *key, tenter_text value) {
    CALL(bool, raw_state_set, scope, PASS(key), value.data != NULL, value.data, value.length);
    return NULL;
}

IMPORT("state", "swap") void raw_state_swap(tenter_scope, TEXT, OPTIONAL_TEXT, TEXT, void *);
tenter_error tenter_state_swap(tenter_scope scope, const char *key, tenter_text expected, tenter_text value,
                               bool *swapped) {
    CALL(bool, raw_state_swap, scope, PASS(key), expected.data != NULL, expected.data, expected.length,
         value.data, value.length);
    *swapped = result.value;
    return NULL;
}

IMPORT("settings", "variable") void raw_variable(TEXT, void *);
tenter_error tenter_variable(const char *name, const char **value) {
    CALL(tenter_optional_text, raw_variable, PASS(name));
    *value = or_null(result.value).data;
    return NULL;
}

IMPORT("records", "status") void raw_status(void *);
tenter_error tenter_status(tenter_json *status) {
    CALL(tenter_text, raw_status);
    *status = result.value.data;
    return NULL;
}

IMPORT("records", "gate-history") void raw_gate_history(void *);
tenter_error tenter_gate_history(tenter_json *history) {
    CALL(tenter_text, raw_gate_history);
    *history = result.value.data;
    return NULL;
}

IMPORT("records", "evaluate") void raw_evaluate(TEXT, void *);
tenter_error tenter_evaluate(const char *line, tenter_json *answer) {
    CALL(tenter_text, raw_evaluate, PASS(line));
    *answer = result.value.data;
    return NULL;
}

IMPORT("terminal", "log") void raw_log(TEXT);
void tenter_log(const char *message) { raw_log(PASS(message)); }

IMPORT("terminal", "progress") void raw_progress(TEXT);
void tenter_progress(const char *message) { raw_progress(PASS(message)); }

IMPORT("terminal", "print") void raw_print(TEXT);
void tenter_print(const char *text) { raw_print(PASS(text)); }
