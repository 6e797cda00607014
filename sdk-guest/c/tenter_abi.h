// What the SDK's own files share.

#ifndef TENTER_ABI_H
#define TENTER_ABI_H

#include "tenter.h"

// The WIT's `result<type, string>`.
#define RESULT(type)           \
    struct {                   \
        bool failed;           \
        union {                \
            type value;        \
            tenter_text error; \
        };                     \
    }

// Like `realloc`, and it never returns NULL.
void *tenter_resize(void *memory, size_t size);

#endif
