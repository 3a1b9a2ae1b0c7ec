/* The scopes of a file by offset, and which binding a name means at a place. */

#include "scopes.h"
#include "tree.h"

/* As in `reading/scopes.py`. */
enum { TOP = 0, ROUTINE = 1, BLOCK = 2 };

Records records;
Object *ScopesType;

static bool find_fields(Object *type, Size *offsets, const char *const *names) {
    const Member *members = PyType_GetSlot(type, SLOT_MEMBERS);
    for (; *names; names++, offsets++) {
        const Member *it = members;
        while (it && it->name && strcmp(it->name, *names)) it++;
        if (!it || !it->name || it->holds != HOLDS_OBJECT)
            return PyErr_Format(PyExc_TypeError, "%R has no slot called %s", type, *names);
        *offsets = it->offset;
    }
    return true;
}
#define NAMES(...)                                                                                 \
    (const char *const[]) { __VA_ARGS__, NULL }

Object *know_records(Object *module, Object **types, Size count) {
    Records found = {0};
    if (!takes(count, 3, 3) ||
        !find_fields(types[0], &found.scope.sort,
                     NAMES("sort", "parent", "end", "names", "visible_from", "owner", "receiver",
                           "hidden_from_routines", "in_routine")) ||
        !find_fields(
            types[1], &found.binding.at,
            NAMES("at", "term", "origin", "is_linked", "is_definition", "is_hoisted", "twins")) ||
        !find_fields(types[2], &found.origin.type_, NAMES("type", "value", "steps")))
        return NULL;
    records = found;
    records.scope.type = hold(types[0]);
    records.binding.type = hold(types[1]);
    records.origin.type = hold(types[2]);
    return hold(NONE);
}

static Object *binding_at(Object *bindings, Size at) {
    Object *binding = PyList_GetItem(bindings, at);
    return binding && expect(binding, records.binding.type) ? binding : NULL;
}

static Object *principal_of(Object *bindings) {
    for (Size at = 0, count = PyList_Size(bindings); count > 1 && at < count; at++) {
        Object *it = binding_at(bindings, at);
        if (!it || IS(binding, it, is_definition)) return it;
    }
    return binding_at(bindings, 0);
}

Object *principal(Object *module, Object *bindings) {
    Object *found = expect(bindings, &PyList_Type) ? principal_of(bindings) : NULL;
    return found ? hold(found) : NULL;
}

/* A name not yet bound means the outer one in a class body and in `[x for x in x]`. */
static bool reads_outward(Object *scope, Object *first, int32_t offset) {
    if (IS(scope, scope, hidden_from_routines) || !IS(binding, first, is_hoisted)) return true;
    Object *origin = FIELD(binding, first, origin);
    if (NUMBER(scope, scope, sort) != BLOCK || origin->type != records.origin.type) return false;
    const Node *value = (Node *)FIELD(origin, origin, value);
    return value->head.type == NodeType && IS(origin, origin, steps) &&
           value->entry->start <= offset && offset < value->entry->end;
}

/* The last that starts at or before the offset, or None. */
static Object *latest(Object *bindings, int32_t offset) {
    Size low = 0, high = PyList_Size(bindings);
    Object *it = binding_at(bindings, high - 1);
    if (!it || NUMBER(binding, it, at) <= offset) return it;
    while (low < high) {
        Size middle = (low + high) / 2;
        if (!(it = binding_at(bindings, middle))) return NULL;
        if (offset < NUMBER(binding, it, at)) high = middle;
        else low = middle + 1;
    }
    return low ? binding_at(bindings, low - 1) : NONE;
}

Object *binding_in(Object *scope, Object *name, int32_t offset) {
    for (bool runs_later = false; scope != NONE; scope = FIELD(scope, scope, parent)) {
        if (!expect(scope, records.scope.type)) return NULL;
        if (offset < NUMBER(scope, scope, visible_from)) continue;
        long sort = NUMBER(scope, scope, sort);
        Object *bindings = PyDict_GetItemWithError(FIELD(scope, scope, names), name);
        if (bindings && !expect(bindings, &PyList_Type)) return NULL;
        if (bindings && PyList_Size(bindings) &&
            !(runs_later && IS(scope, scope, hidden_from_routines))) {
            if (runs_later && sort == TOP) return principal_of(bindings);
            Object *found = latest(bindings, offset);
            if (found != NONE) return found;
            found = binding_at(bindings, 0);
            if (!found || !reads_outward(scope, found, offset)) return found;
        }
        runs_later |= sort == ROUTINE;
    }
    return PyErr_Occurred() ? NULL : NONE;
}

Object *look_up(Object *module, Object **arguments, Size count) {
    int32_t offset;
    if (!takes(count, 3, 3) || !to_int(arguments[2], &offset)) return NULL;
    Object *found = binding_in(arguments[0], arguments[1], offset);
    return found ? hold(found) : NULL;
}

static bool enter(Scopes *scopes, int32_t offset, Object *scope) {
    if (!reserve(scopes->scopes, scopes->scopes.count + 1u) || !push(scopes->starts, offset))
        return false;
    scopes->scopes.at[scopes->scopes.count++] = hold(scope);
    set_field(&scopes->current, scope);
    return true;
}

static Object *advance(Scopes *scopes, Object *given) {
    int32_t offset;
    if (!to_int(given, &offset)) return NULL;
    for (;; scopes->depth--) {
        Object *parent = FIELD(scope, scopes->current, parent);
        long end = NUMBER(scope, scopes->current, end);
        if (end > offset || parent == NONE) return PyErr_Occurred() ? NULL : hold(NONE);
        if (!expect(parent, records.scope.type) || !enter(scopes, end, parent)) return NULL;
    }
}

static Object *open(Scopes *scopes, Object **arguments, Size count) {
    if (!takes(count, 2, 2) || !expect(arguments[1], NodeType)) return NULL;
    const Node *node = (Node *)arguments[1];
    Object *sort = arguments[0], *parent = scopes->current, *names = PyDict_New();
    bool is_inside = node->entry->end < NUMBER(scope, parent, end);
    Object *end = is_inside ? node->end_byte : FIELD(scope, parent, end);
    Object *scope = NULL;
    if (names)
        scope = PyObject_CallFunctionObjArgs(records.scope.type, sort, parent, end, names, NULL);
    drop(names);
    if (!scope) return NULL;
    bool in_routine = IS(scope, parent, in_routine) || PyLong_AsLong(sort) == ROUTINE;
    set_field(PLACE(scope, scope, owner), FIELD(scope, parent, owner));
    set_field(PLACE(scope, scope, receiver), FIELD(scope, parent, receiver));
    set_field(PLACE(scope, scope, in_routine), in_routine ? TRUE : FALSE);
    scopes->depth++;
    if (enter(scopes, node->entry->start, scope) && PyList_Append(scopes->inner, scope) == 0)
        return scope;
    drop(scope);
    return NULL;
}

static Object *at(Scopes *scopes, Object *given) {
    int32_t offset;
    return to_int(given, &offset) ? hold(scope_at(scopes, offset)) : NULL;
}

static Object *scopes_new(Object *type, Object *arguments, Object *keywords) {
    Object *top;
    if (!PyArg_ParseTuple(arguments, "O", &top) || !expect(top, records.scope.type)) return NULL;
    Scopes *scopes = (Scopes *)PyType_GenericAlloc(type, 0);
    if (!scopes) return NULL;
    scopes->top = hold(top);
    if ((scopes->inner = PyList_New(0)) && enter(scopes, 0, top)) return &scopes->head;
    drop(scopes);
    return NULL;
}

static void scopes_dealloc(Scopes *scopes) {
    for (uint32_t at = 0; at < scopes->scopes.count; at++) drop(scopes->scopes.at[at]);
    PyMem_Free(scopes->scopes.at);
    PyMem_Free(scopes->starts.at);
    drop(scopes->top), drop(scopes->current), drop(scopes->inner);
    free_object(scopes);
}

static Member members[] = {
    {"top", HOLDS_OBJECT, offsetof(Scopes, top), true},
    {"current", HOLDS_OBJECT, offsetof(Scopes, current), true},
    {"inner", HOLDS_OBJECT, offsetof(Scopes, inner), true},
    {"depth", HOLDS_INT, offsetof(Scopes, depth), true},
    {0},
};

static Method methods[] = {{"advance", advance, TAKES_ONE},
                           {"open", open, TAKES_SEVERAL},
                           {"at", at, TAKES_ONE},
                           GENERIC,
                           {0}};

TypeSpec scopes_spec = {
    "thrice.extractor.native.core.Scopes",
    sizeof(Scopes),
    0,
    IMMUTABLE | BASE_CLASS,
    (Slot[]){
        {SLOT_NEW, scopes_new},
        {SLOT_DEALLOC, scopes_dealloc},
        {SLOT_MEMBERS, members},
        {SLOT_METHODS, methods},
        {0},
    },
};
