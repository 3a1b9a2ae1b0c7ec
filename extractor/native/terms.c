/* The table of one file's terms. `reading/records.py` says what a term is. */

#include "terms.h"

Object *TermsType;

static uint32_t hash_of(Parts parts) {
    uint64_t mixed = ((uint64_t)(uint32_t)parts.first << 32 | (uint32_t)parts.second) ^
                     (uint64_t)(uint32_t)parts.operation << 26;
    return mixed * 0x9e3779b97f4a7c15u >> 32;
}

/* The place that holds these parts, or else the free one where they belong. */
static Place *place_of(const Terms *terms, Parts parts) {
    for (uint32_t at = hash_of(parts);; at++) {
        Place *it = &terms->places[at & (terms->place_count - 1)];
        if (!it->term || (it->key.operation == parts.operation && it->key.first == parts.first &&
                          it->key.second == parts.second))
            return it;
    }
}

static bool grow(Terms *terms) {
    Place *old = terms->places;
    uint32_t old_count = terms->place_count, count = old_count ? 4 * old_count : 256;
    Place *places = count ? PyMem_Calloc(count, sizeof(Place)) : NULL;
    if (!places) return PyErr_NoMemory();
    terms->places = places, terms->place_count = count;
    for (uint32_t at = 0; at < old_count; at++)
        if (old[at].term) *place_of(terms, old[at].key) = old[at];
    PyMem_Free(old);
    return true;
}

int32_t add_term(Terms *terms, int32_t operation, int32_t first, int32_t second) {
    if (2 * terms->parts.count >= terms->place_count && !grow(terms)) return -1;
    Parts parts = {operation, first, second};
    Place *place = place_of(terms, parts);
    if (!place->term) {
        if (!push(terms->parts, parts)) return -1;
        *place = (Place){parts, terms->parts.count - 1};
    }
    return place->term;
}

int32_t add_named_term(Terms *terms, int32_t operation, int32_t first, Object *name) {
    if (!expect(name, &PyBytes_Type)) return -1;
    Object *known = PyDict_GetItemWithError(terms->name_numbers, name);
    long number = known ? PyLong_AsLong(known) : PyList_Size(terms->names);
    if (!known) {
        Object *fresh = PyLong_FromLong(number);
        bool is_well = fresh && PyList_Append(terms->names, name) == 0 &&
                       PyDict_SetItem(terms->name_numbers, name, fresh) == 0;
        drop(fresh);
        if (!is_well) return -1;
    }
    return add_term(terms, operation | HAS_NAME, first, number);
}

int32_t join_terms(Terms *terms, int32_t operation, int32_t first, int32_t second) {
    if (first && second && first != second) return add_term(terms, operation, first, second);
    return first ? first : second;
}

int32_t follow_steps(Terms *terms, int32_t term, Object *steps) {
    if (!expect(steps, &PyTuple_Type)) return -1;
    for (Size at = 0, count = PyTuple_Size(steps); at < count && term >= 0; at++) {
        Object *step = PyTuple_GetItem(steps, at);
        int32_t operation;
        if (step->type == &PyBytes_Type) term = add_named_term(terms, MEMBER, term, step);
        else if (!to_operation(step, &operation)) return -1;
        else if (term) term = add_term(terms, operation, term, 0);
    }
    return term;
}

static Object *add(Terms *terms, Object **arguments, Size count) {
    int32_t operation, first, second = 0;
    if (!takes(count, 2, 3) || !to_operation(arguments[0], &operation) ||
        !to_int(arguments[1], &first))
        return NULL;
    if (count == 3 && arguments[2]->type == &PyBytes_Type)
        return term_object(add_named_term(terms, operation, first, arguments[2]));
    if (count == 3 && !to_int(arguments[2], &second)) return NULL;
    return term_object(add_term(terms, operation, first, second));
}

static Object *apply(Terms *terms, Object **arguments, Size count) {
    int32_t operation, term;
    if (!takes(count, 2, 2) || !to_operation(arguments[0], &operation) ||
        !to_term(arguments[1], &term))
        return NULL;
    return term_object(term ? add_term(terms, operation, term, 0) : UNKNOWN);
}

static Object *joined(Terms *terms, Object **arguments, int32_t operation) {
    int32_t first, second;
    if (!to_term(arguments[0], &first) || !to_term(arguments[1], &second)) return NULL;
    return term_object(join_terms(terms, operation, first, second));
}

static Object *either(Terms *terms, Object **arguments, Size count) {
    return takes(count, 2, 2) ? joined(terms, arguments, EITHER) : NULL;
}

static Object *any_of(Terms *terms, Object **arguments, Size count) {
    int32_t operation = ANY_OF;
    if (!takes(count, 2, 3) || (count == 3 && !to_operation(arguments[2], &operation))) return NULL;
    return joined(terms, arguments, operation);
}

static Object *call(Terms *terms, Object **arguments, Size count) {
    int32_t callee, shape;
    if (!takes(count, 2, 2) || !to_term(arguments[0], &callee) || !to_int(arguments[1], &shape))
        return NULL;
    return term_object(callee ? add_term(terms, CALL, callee, shape) : UNKNOWN);
}

static Object *follow(Terms *terms, Object **arguments, Size count) {
    int32_t term;
    if (!takes(count, 2, 2) || !to_term(arguments[0], &term)) return NULL;
    return term_object(follow_steps(terms, term, arguments[1]));
}

static Parts *parts_of(Terms *terms, Object *number) {
    int32_t term;
    if (!to_term(number, &term)) return NULL;
    if ((uint32_t)term < terms->parts.count) return &terms->parts.at[term];
    PyErr_Format(PyExc_IndexError, "there is no term %d", term);
    return NULL;
}

static Object *parts(Terms *terms, Object *number) {
    Parts *it = parts_of(terms, number);
    return it ? pair(PyLong_FromLong(it->operation & ~HAS_NAME), PyLong_FromLong(it->first)) : NULL;
}

static Object *decoded(Object *name) {
    char *text;
    Size size;
    if (!name || PyBytes_AsStringAndSize(name, &text, &size) < 0) return NULL;
    return PyUnicode_DecodeUTF8(text, size, "replace");
}

static Object *name(Terms *terms, Object *number) {
    Parts *it = parts_of(terms, number);
    if (!it) return NULL;
    if (it->operation & HAS_NAME) return decoded(PyList_GetItem(terms->names, it->second));
    return PyUnicode_InternFromString("");
}

static Object *swap(Terms *terms, Object *number) {
    Parts *it = parts_of(terms, number);
    if (it && !(it->operation & HAS_NAME)) *it = (Parts){it->operation, it->second, it->first};
    return it ? hold(NONE) : NULL;
}

static Object *pack(Terms *terms, Object *unused) {
    Size count = PyList_Size(terms->names);
    Object *names = PyTuple_New(count);
    for (Size at = 0; names && at < count; at++) {
        Object *text = decoded(PyList_GetItem(terms->names, at));
        if (text) PyTuple_SetItem(names, at, text);
        else drop(names), names = NULL;
    }
    Parts *packed;
    Object *bytes = names ? new_bytes(terms->parts.count * sizeof(Parts), &packed) : NULL;
    for (uint32_t at = 0; bytes && at < terms->parts.count; at++) {
        packed[at] = terms->parts.at[at];
        packed[at].operation &= ~HAS_NAME;
    }
    return pair(names, bytes);
}

static Object *terms_new(Object *type, Object *arguments, Object *keywords) {
    Terms *terms = PyArg_ParseTuple(arguments, "") ? (Terms *)PyType_GenericAlloc(type, 0) : NULL;
    if (!terms) return NULL;
    terms->names = PyList_New(0), terms->name_numbers = PyDict_New();
    if (terms->names && terms->name_numbers && push(terms->parts, (Parts){CONSTANT, UNKNOWN, 0}) &&
        push(terms->parts, (Parts){CONSTANT, LITERAL, 0}))
        return &terms->head;
    drop(terms);
    return NULL;
}

static void terms_dealloc(Terms *terms) {
    PyMem_Free(terms->parts.at);
    PyMem_Free(terms->places);
    drop(terms->names), drop(terms->name_numbers);
    free_object(terms);
}

static Method methods[] = {
    {"add", add, TAKES_SEVERAL},
    {"apply", apply, TAKES_SEVERAL},
    {"either", either, TAKES_SEVERAL},
    {"any_of", any_of, TAKES_SEVERAL},
    {"call", call, TAKES_SEVERAL},
    {"follow", follow, TAKES_SEVERAL},
    {"parts", parts, TAKES_ONE},
    {"name", name, TAKES_ONE},
    {"swap", swap, TAKES_ONE},
    {"pack", pack, TAKES_NOTHING},
    {0},
};

TypeSpec terms_spec = {
    "thrice.extractor.native.core.Terms",
    sizeof(Terms),
    0,
    IMMUTABLE,
    (Slot[]){{SLOT_NEW, terms_new}, {SLOT_DEALLOC, terms_dealloc}, {SLOT_METHODS, methods}, {0}},
};
