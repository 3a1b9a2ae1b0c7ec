#pragma once

#include "core.h"

/* The records of `reading/scopes.py`, whose fields are read where Python keeps them. */
typedef struct {
    struct {
        Object *type;
        Size sort, parent, end, names, visible_from, owner, receiver, hidden_from_routines,
            in_routine;
    } scope;
    struct {
        Object *type;
        Size at, term, origin, is_linked, is_definition, is_hoisted, twins;
    } binding;
    struct {
        Object *type;
        Size type_, value, steps;
    } origin;
} Records;
extern Records records;

#define PLACE(record, object, name) ((Object **)((char *)(object) + records.record.name))
#define FIELD(record, object, name) (*PLACE(record, object, name))
#define NUMBER(record, object, name) PyLong_AsLong(FIELD(record, object, name))
#define IS(record, object, name) is_true(FIELD(record, object, name))

static inline bool is_true(Object *object) {
    return object == TRUE || (object != FALSE && PyObject_IsTrue(object) > 0);
}

static inline void set_field(Object **place, Object *value) {
    Object *old = *place;
    *place = hold(value);
    drop(old);
}

typedef struct {
    Object head;
    Object *top, *current, *inner;
    int depth;
    /* Each stretch of the file in which one scope is the innermost. */
    Numbers starts;
    Array(Object *) scopes;
} Scopes;

extern Object *ScopesType;

static inline Object *scope_at(const Scopes *scopes, int32_t offset) {
    uint32_t count = count_up_to(&scopes->starts, offset);
    return scopes->scopes.at[(count ? count : scopes->scopes.count) - 1];
}

/* A borrowed binding, None if there is none, or NULL on an error. */
Object *binding_in(Object *scope, Object *name, int32_t offset);

/* Functions of the module. */
Object *know_records(Object *module, Object **types, Size count);
Object *look_up(Object *module, Object **arguments, Size count);
Object *principal(Object *module, Object *bindings);
