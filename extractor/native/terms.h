#pragma once

#include "core.h"

/* As in `reading/records.py`. */
enum { UNKNOWN = 0, LITERAL = 1 };
enum { CONSTANT = 0, GLOBAL = 3, MEMBER = 4, CALL = 5, INSTANCE = 6, EITHER = 13, ANY_OF = 16 };
/* Set in an operation whose second operand is the number of a name. */
enum { HAS_NAME = 32 };

typedef struct {
    int32_t operation, first, second;
} Parts;

/* A place in the hash table. It has a key of its own, because `swap` changes a term's parts. */
typedef struct {
    Parts key;
    int32_t term;
} Place;

typedef struct {
    Object head;
    Array(Parts) parts;
    Place *places;
    uint32_t place_count;
    Object *names, *name_numbers;
} Terms;

extern Object *TermsType;

/* Each gives a term, or -1 on an error. */
int32_t add_term(Terms *terms, int32_t operation, int32_t first, int32_t second);
int32_t add_named_term(Terms *terms, int32_t operation, int32_t first, Object *name);
int32_t join_terms(Terms *terms, int32_t operation, int32_t first, int32_t second);
int32_t follow_steps(Terms *terms, int32_t term, Object *steps);

static inline Object *term_object(int32_t term) { return term < 0 ? NULL : PyLong_FromLong(term); }

static inline bool to_term(Object *object, int32_t *term) {
    if (!to_int(object, term)) return false;
    if (*term < 0) PyErr_Format(PyExc_IndexError, "there is no term %d", *term);
    return *term >= 0;
}

static inline bool to_operation(Object *object, int32_t *operation) {
    if (!to_int(object, operation)) return false;
    if (0 <= *operation && *operation < HAS_NAME) return true;
    PyErr_Format(PyExc_ValueError, "there is no operation %d", *operation);
    return false;
}
