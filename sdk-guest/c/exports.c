// The exports of the WIT. The build defines TENTER_EXPORT_KIND for each kind in the manifest.

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tenter_abi.h"

#define EXPORT(interface, name) __attribute__((export_name("tenter:plugin/" interface "@1.0.0#" name)))

// Returns the error, or else the value, as the WIT's result.
#define ANSWER(type, cause, ...)                \
    static RESULT(type) result;                 \
    fflush(NULL);                               \
    result.failed = (cause) != NULL;            \
    if (result.failed) {                        \
        result.error = copy(cause);             \
    } else {                                    \
        result.value = __VA_ARGS__;             \
    }                                           \
    return &result

typedef struct {
    uint8_t verdict;
    tenter_text rule, reason;
    tenter_optional_text instead;
} decision;

typedef struct {
    uint8_t level;
    tenter_text rule, message;
    tenter_optional_text path;
    TENTER_OPTION(uint32_t) line;
    tenter_optional_text fix;
} finding;

typedef struct {
    void *items;
    size_t length;
} list;

static tenter_handler *handlers;
static list decisions, findings;

// The host puts everything that it gives the guest in memory from here. The extra byte makes C strings of it.
__attribute__((export_name("cabi_realloc"))) void *cabi_realloc(void *memory, size_t old_size, size_t alignment,
                                                                size_t size) {
    (void)old_size;
    (void)alignment;
    char *resized = tenter_resize(memory, size + 1);
    resized[size] = '\0';
    return resized;
}

void tenter_register(tenter_handler *handler) {
    handler->next = handlers;
    handlers = handler;
}

static tenter_error find(const char *kind, const char *name, const tenter_handler **found) {
    for (*found = handlers; *found; *found = (*found)->next) {
        if (strcmp((*found)->kind, kind) == 0 && strcmp((*found)->name, name) == 0) {
            return NULL;
        }
    }
    return tenter_format("plugin.toml names a %s `%s` that the code does not define", kind, name);
}

static void append(list *all, const void *item, size_t size) {
    all->items = tenter_resize(all->items, (all->length + 1) * size);
    memcpy((char *)all->items + all->length++ * size, item, size);
}

// The original may be on the handler's stack. It may also quote a file, and the host takes only UTF-8.
static tenter_text copy(const char *string) {
    char *text = tenter_format("%s", string ? string : "");
    locale_t before = uselocale(newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL));
    for (char *at = text; *at;) {
        int length = mblen(at, 4);
        if (length > 0) {
            at += length;
        } else {
            *at++ = '?';
        }
    }
    uselocale(before);
    return tenter_text_of(text);
}

static tenter_optional_text copy_optional(const char *string) {
    return (tenter_optional_text){string != NULL, copy(string)};
}

void tenter_decide(tenter_verdict verdict, const char *rule, const char *reason, const char *instead) {
    decision made = {(uint8_t)verdict, copy(rule), copy(reason), copy_optional(instead)};
    append(&decisions, &made, sizeof made);
}

void tenter_report(tenter_finding given) {
    finding made = {
        .level = (uint8_t)given.level,
        .rule = copy(given.rule),
        .message = copy(given.message),
        .path = copy_optional(given.path),
        .line = {given.line != 0, given.line},
        .fix = copy_optional(given.fix),
    };
    append(&findings, &made, sizeof made);
}

#ifdef TENTER_EXPORT_GUARD
EXPORT("guard", "run") void *tenter_run_guard(const char *name, [[maybe_unused]] size_t length) {
    const tenter_handler *handler;
    tenter_error error = find("guard", name, &handler);
    error = error ? error : handler->plain();
    ANSWER(list, error, decisions);
}
#endif

#ifdef TENTER_EXPORT_CHECK
EXPORT("check", "run") void *tenter_run_check(const char *name, [[maybe_unused]] size_t length) {
    const tenter_handler *handler;
    tenter_error error = find("check", name, &handler);
    error = error ? error : handler->plain();
    ANSWER(list, error, findings);
}
#endif

#ifdef TENTER_EXPORT_CONTEXT
EXPORT("context", "run") void *tenter_run_context(const char *name, [[maybe_unused]] size_t length) {
    const tenter_handler *handler;
    const char *text = NULL;
    tenter_error error = find("context", name, &handler);
    error = error ? error : handler->context(&text);
    ANSWER(tenter_text, error, copy(text));
}
#endif

#ifdef TENTER_EXPORT_TOOL
typedef struct {
    tenter_text summary, schema;
} description;

EXPORT("tool", "describe") void *tenter_describe_tool(const char *name, [[maybe_unused]] size_t length) {
    const tenter_handler *handler;
    tenter_error error = find("tool", name, &handler);
    ANSWER(description, error, (description){tenter_text_of(handler->summary), tenter_text_of(handler->schema)});
}

EXPORT("tool", "run")
void *tenter_run_tool(const char *name, [[maybe_unused]] size_t length, tenter_json input,
                      [[maybe_unused]] size_t input_length) {
    const tenter_handler *handler;
    tenter_json output = "null";
    tenter_error error = find("tool", name, &handler);
    error = error ? error : handler->tool(input, &output);
    ANSWER(tenter_text, error, copy(output));
}
#endif

#ifdef TENTER_EXPORT_COMMAND
EXPORT("command", "run")
void *tenter_run_command(const char *name, [[maybe_unused]] size_t length, const tenter_text *arguments,
                         size_t count) {
    const tenter_handler *handler;
    uint8_t status = 0;
    tenter_error error = find("command", name, &handler);
    error = error ? error : handler->command((tenter_texts){arguments, count}, &status);
    ANSWER(uint8_t, error, status);
}
#endif
