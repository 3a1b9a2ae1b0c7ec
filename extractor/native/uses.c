/* Gather the uses in one file, and pack them with their lines and owners. */

#include "meanings.h"

/* As in `reading/records.py`. */
enum { AS_VALUE = 0, AS_TYPE = 1 };

typedef struct {
    int32_t offset, term, role;
} Use;

typedef struct {
    Object head;
    Meanings *meanings;
    Source *source;
    /* The role of the name that ends at an offset, and the list of the offsets of locals. */
    Object *roles, *locals;
    /* The stretches that are types. Each end is the furthest so far. */
    Numbers type_starts, type_ends;
    Array(Use) found;
    /* By a name's term: a bit for each of AS_VALUE and AS_TYPE that it has been seen in. */
    Array(uint8_t) seen;
} Uses;

static bool is_in_type(const Uses *uses, int32_t offset) {
    uint32_t count = count_up_to(&uses->type_starts, offset);
    return count && offset < uses->type_ends.at[count - 1];
}

static bool add_name(Uses *uses, const Node *name, int32_t term, int32_t role) {
    Object *stated = PyDict_GetItemWithError(uses->roles, name->end_byte);
    return (!stated || to_int(stated, &role)) &&
           push(uses->found, (Use){name->entry->start, term, role});
}

static Node *node_in(Object *list, Size at) {
    Object *node = PyList_GetItem(list, at);
    return node && expect(node, NodeType) ? (Node *)hold(node) : NULL;
}

static bool use_member(Uses *uses, const Node *node, uint32_t holder, const Node *name,
                       Object *text) {
    Meanings *meanings = uses->meanings;
    if (!is_true(text) || is_instance_member(meanings, text) ||
        PySet_Contains(uses->source->claimed, name->start_byte))
        return true;
    if (PySet_Add(uses->source->claimed, name->start_byte) < 0) return false;
    int32_t term = term_of_child(meanings, node, holder);
    if (term >= 0) term = add_named_term(meanings->terms, MEMBER, term, text);
    Object *number = term_object(term);
    bool is_well = number && PyDict_SetItem(meanings->settled, node->id, number) == 0;
    drop(number);
    return is_well && add_name(uses, name, term, is_in_type(uses, name->entry->start));
}

static Object *add_members(Uses *uses, Object *nodes) {
    bool is_well = expect(nodes, &PyList_Type);
    for (Size at = 0; is_well && at < PyList_Size(nodes); at++) {
        uint32_t holder, written;
        Node *node = node_in(nodes, at);
        is_well = node && member_parts(uses->meanings, node, &holder, &written);
        if (is_well && written) {
            Node *name = (Node *)node_of(node->tree, written);
            Object *text =
                name ? text_between(uses->source, name->entry->start, name->entry->end) : NULL;
            is_well = text && use_member(uses, node, holder, name, text);
            drop(name), drop(text);
        }
        drop(node);
    }
    return is_well ? hold(NONE) : NULL;
}

static bool note_seen(Uses *uses, int32_t term, int32_t role) {
    if (!reserve(uses->seen, term + 1u)) return false;
    while (uses->seen.count <= (uint32_t)term) uses->seen.at[uses->seen.count++] = 0;
    uses->seen.at[term] |= 1 << role;
    return true;
}

static bool use_name(Uses *uses, const Node *node, Object *text, bool is_type) {
    int32_t term = UNKNOWN;
    Object *fixed = PyDict_GetItemWithError(uses->meanings->fixed, text);
    Object *binding = fixed ? NULL : binding_of(uses->meanings, text, node->entry->start);
    if (binding && IS(binding, binding, is_linked) && is_true(text))
        fixed = FIELD(binding, binding, term);
    bool is_well = (fixed || binding) && (!fixed || fixed == NONE || to_term(fixed, &term));
    drop(binding);
    if (!is_well || !term) return is_well && PyList_Append(uses->locals, node->start_byte) == 0;
    int32_t role = is_type || is_in_type(uses, node->entry->start) ? AS_TYPE : AS_VALUE;
    return note_seen(uses, term, role) && add_name(uses, node, term, role);
}

static Object *add_names(Uses *uses, Object **arguments, Size count) {
    bool is_well = takes(count, 2, 2) && expect(arguments[0], &PyList_Type);
    for (Size at = 0; is_well && at < PyList_Size(arguments[0]); at++) {
        Node *node = node_in(arguments[0], at);
        if ((is_well = node) && !PySet_Contains(uses->source->claimed, node->start_byte)) {
            Object *text = text_between(uses->source, node->entry->start, node->entry->end);
            is_well = text && use_name(uses, node, text, is_true(arguments[1]));
            drop(text);
        }
        drop(node);
    }
    return is_well ? hold(NONE) : NULL;
}

static bool add_use(Uses *uses, Object *offset, Object *what, Object *role) {
    Use use;
    if (!to_int(offset, &use.offset) || !to_int(role, &use.role)) return false;
    if (what->type == records.origin.type) use.term = term_of_origin(uses->meanings, what);
    else if (!to_term(what, &use.term)) return false;
    return use.term >= 0 && push(uses->found, use);
}

static Object *add(Uses *uses, Object **arguments, Size count) {
    bool is_well = takes(count, 3, 3) && add_use(uses, arguments[0], arguments[1], arguments[2]);
    return is_well ? hold(NONE) : NULL;
}

static Object *add_all(Uses *uses, Object **arguments, Size count) {
    bool is_well = takes(count, 2, 2) && expect(arguments[0], &PyList_Type);
    /* A form may add to the list. */
    for (Size at = 0; is_well && at < PyList_Size(arguments[0]); at++) {
        Object *use = hold(PyList_GetItem(arguments[0], at)), *role = PyTuple_GetItem(use, 2);
        if ((is_well = role)) {
            Object *offset = PyTuple_GetItem(use, 0), *what = PyTuple_GetItem(use, 1), *done;
            if (what->type != &PyTuple_Type) is_well = add_use(uses, offset, what, role);
            else
                is_well = done =
                    PyObject_CallFunctionObjArgs(arguments[1], offset, what, role, NULL),
                drop(done);
        }
        drop(use);
    }
    return is_well ? hold(NONE) : NULL;
}

static int earlier_first(const void *one, const void *other) {
    const Use *a = one, *b = other;
    if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
    if (a->term != b->term) return a->term < b->term ? -1 : 1;
    return (a->role > b->role) - (a->role < b->role);
}

static Object *pack(Uses *uses, Object *unused) {
    uint32_t count = uses->found.count;
    if (count) qsort(uses->found.at, count, sizeof(Use), earlier_first);
    int32_t *packed, *offsets;
    Object *first = new_bytes(4 * count * sizeof(int32_t), &packed);
    Object *second = first ? new_bytes(count * sizeof(int32_t), &offsets) : NULL;
    for (uint32_t at = 0; second && at < count; at++) {
        Use use = uses->found.at[at];
        Object *scope = scope_at(uses->meanings->scopes, use.offset < 0 ? 0 : use.offset);
        *packed++ = line_at(uses->source, use.offset);
        *packed++ = use.term, *packed++ = use.role;
        *packed++ = NUMBER(scope, scope, owner);
        *offsets++ = use.offset;
    }
    if (PyErr_Occurred()) drop(second), second = NULL;
    return pair(first, second);
}

static Object *only_in_types(Uses *uses, Object *unused) {
    Object *terms = PyList_New(0);
    for (uint32_t term = 0; terms && term < uses->seen.count; term++)
        if (uses->seen.at[term] == 1 << AS_TYPE && !append(terms, PyLong_FromLong(term)))
            drop(terms), terms = NULL;
    return terms;
}

static bool add_type(Uses *uses, Object *span) {
    int32_t start, end;
    if (!expect(span, &PyTuple_Type) || !PyArg_ParseTuple(span, "ii", &start, &end)) return false;
    uint32_t count = uses->type_ends.count;
    if (count && end < uses->type_ends.at[count - 1]) end = uses->type_ends.at[count - 1];
    return push(uses->type_ends, end) && push(uses->type_starts, start);
}

static Object *uses_new(Object *type, Object *arguments, Object *keywords) {
    Object *meanings, *roles, *locals, *types;
    Source *source;
    if (!PyArg_ParseTuple(arguments, "O!O!O!O!O!", MeaningsType, &meanings, SourceType, &source,
                          &PyDict_Type, &roles, &PyList_Type, &locals, &PyList_Type, &types))
        return NULL;
    if (!source->claimed) return PyErr_Format(PyExc_ValueError, "the source has no text yet");
    Uses *uses = (Uses *)PyType_GenericAlloc(type, 0);
    if (!uses) return NULL;
    uses->meanings = (Meanings *)hold(meanings), uses->source = (Source *)hold(source);
    uses->roles = hold(roles), uses->locals = hold(locals);
    for (Size at = 0; uses && at < PyList_Size(types); at++)
        if (!add_type(uses, PyList_GetItem(types, at))) drop(uses), uses = NULL;
    return (Object *)uses;
}

static void uses_dealloc(Uses *uses) {
    PyMem_Free(uses->type_starts.at), PyMem_Free(uses->type_ends.at);
    PyMem_Free(uses->found.at), PyMem_Free(uses->seen.at);
    drop(uses->meanings), drop(uses->source), drop(uses->roles), drop(uses->locals);
    free_object(uses);
}

static Method methods[] = {
    {"add_members", add_members, TAKES_ONE},
    {"add_names", add_names, TAKES_SEVERAL},
    {"add", add, TAKES_SEVERAL},
    {"add_all", add_all, TAKES_SEVERAL},
    {"pack", pack, TAKES_NOTHING},
    {"only_in_types", only_in_types, TAKES_NOTHING},
    {0},
};

TypeSpec uses_spec = {
    "thrice.extractor.native.core.Uses",
    sizeof(Uses),
    0,
    IMMUTABLE,
    (Slot[]){{SLOT_NEW, uses_new}, {SLOT_DEALLOC, uses_dealloc}, {SLOT_METHODS, methods}, {0}},
};
