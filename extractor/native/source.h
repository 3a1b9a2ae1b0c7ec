#pragma once

#include "tree.h"

typedef struct {
    Object head;
    /* The bytes, and the set of the offsets of names that are no uses. */
    Object *source, *claimed;
    char *text;
    Size size;
    /* Where each line but the first starts. */
    Numbers line_starts;
} Source;

extern Object *SourceType;

/* As a slice, which stops at the end of the text. */
Object *text_between(const Source *source, int32_t start, int32_t end);

static inline int32_t line_at(const Source *source, int32_t offset) {
    return 1 + count_up_to(&source->line_starts, offset);
}
