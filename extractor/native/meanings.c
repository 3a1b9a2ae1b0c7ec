/* The steps from a node to its term that every language takes. `Expressions` has the rest. */

#include "meanings.h"

Object *MeaningsType;

/* The names of the methods that a subclass has, and of a stand-in's attribute. */
static Object *LOCAL, *TYPED, *OF_TWINS, *CONTEXT, *ID;

/* The term that a new reference holds. It may be the NULL of a failure. */
static int32_t taken(Object *result) {
    int32_t term = -1;
    bool is_well = result && to_term(result, &term);
    drop(result);
    return is_well ? term : -1;
}

static Object *term_object_of(Meanings *meanings, Object *node) {
    if (node == NONE) return PyLong_FromLong(UNKNOWN);
    /* A stand-in for a node has only an id. */
    Object *id = node->type == NodeType ? hold(((Node *)node)->id) : PyObject_GetAttr(node, ID);
    if (!id) return NULL;
    Object *term = PyDict_GetItemWithError(meanings->settled, id);
    if (term) {
        hold(term);
    } else if (expect(node, NodeType)) {
        Object *form = PyDict_GetItemWithError(meanings->forms, ((Node *)node)->type);
        if (!form || meanings->depth >= meanings->deepest) {
            term = PyLong_FromLong(UNKNOWN);
        } else {
            meanings->depth++;
            term = PyObject_CallFunctionObjArgs(form, meanings, node, NULL);
            meanings->depth--;
            if (term && PyDict_SetItem(meanings->settled, id, term) < 0) drop(term), term = NULL;
        }
    }
    drop(id);
    return term;
}

int32_t term_of(Meanings *meanings, Object *node) { return taken(term_object_of(meanings, node)); }

int32_t term_of_child(Meanings *meanings, const Node *node, uint32_t child) {
    Object *inner = child ? node_of(node->tree, child) : hold(NONE);
    int32_t term = inner ? term_of(meanings, inner) : -1;
    drop(inner);
    return term;
}

int32_t term_of_origin(Meanings *meanings, Object *origin) {
    if (!expect(origin, records.origin.type)) return -1;
    Object *type = FIELD(origin, origin, type_);
    int32_t value = term_of(meanings, FIELD(origin, origin, value));
    if (value >= 0 && type != NONE) {
        int32_t typed = taken(PyObject_CallMethodObjArgs(&meanings->head, TYPED, type, NULL));
        value = typed < 0 ? -1 : join_terms(meanings->terms, EITHER, typed, value);
    }
    return value < 0 ? -1 : follow_steps(meanings->terms, value, FIELD(origin, origin, steps));
}

static Object *bound(Meanings *meanings, Object *binding) {
    if (!expect(binding, records.binding.type)) return NULL;
    Object **place = PLACE(binding, binding, term);
    if (*place != NONE) return hold(*place);
    /* This ends a loop such as `a = b; b = a`. */
    Object *term = PyLong_FromLong(UNKNOWN), *origin = hold(FIELD(binding, binding, origin));
    set_field(place, term);
    if (origin != NONE) {
        drop(term), term = term_object(term_of_origin(meanings, origin));
    } else if (FIELD(binding, binding, twins) != NONE) {
        drop(term), term = PyObject_CallMethodObjArgs(&meanings->head, OF_TWINS, binding, NULL);
    }
    drop(origin);
    if (term) set_field(place, term);
    return term;
}

static Object *global_binding(Meanings *meanings, Object *name, int32_t offset) {
    Object *key = hold(name);
    if (meanings->has_context) {
        Object *at = PyLong_FromLong(offset);
        drop(key),
            key = at ? PyObject_CallMethodObjArgs(&meanings->head, CONTEXT, name, at, NULL) : NULL;
        drop(at);
    }
    Object *term = key ? term_object(add_named_term(meanings->terms, GLOBAL, 0, key)) : NULL;
    Object *start = PyLong_FromLong(0), *binding = NULL;
    if (term)
        binding = PyObject_CallFunctionObjArgs(records.binding.type, start, term, NONE, TRUE, NULL);
    drop(key), drop(term), drop(start);
    return binding;
}

Object *binding_of(Meanings *meanings, Object *name, int32_t offset) {
    int varies = PySet_Contains(meanings->varying, name);
    if (varies < 0) return NULL;
    Scopes *scopes = meanings->scopes;
    Object *found = binding_in(varies ? scope_at(scopes, offset) : scopes->top, name, offset);
    if (found == NONE)
        found = global_binding(meanings, name, offset), varies |= meanings->has_context;
    else if (found) hold(found);
    if (found && !varies && IS(binding, found, is_linked) && IS(binding, found, term) &&
        PyDict_SetItem(meanings->fixed, name, FIELD(binding, found, term)) < 0)
        drop(found), found = NULL;
    return found;
}

static Object *named_at(Meanings *meanings, Object *name, Object *at) {
    int32_t offset;
    if (!expect(name, &PyBytes_Type) || !to_int(at, &offset)) return NULL;
    Object *term = PyDict_GetItemWithError(meanings->fixed, name);
    if (term) return hold(term);
    Object *binding = binding_of(meanings, name, offset);
    term = binding ? bound(meanings, binding) : NULL;
    if (term && !IS(binding, binding, is_linked) && PySet_Contains(meanings->changing, name) > 0)
        drop(term),
            term = PyObject_CallMethodObjArgs(&meanings->head, LOCAL, name, binding, at, NULL);
    drop(binding);
    return term;
}

bool member_parts(const Meanings *meanings, const Node *node, uint32_t *holder, uint32_t *name) {
    Object *fields = PyDict_GetItemWithError(meanings->members, node->type);
    if (!fields) return PyErr_Format(PyExc_IndexError, "%R is no member access", node->type);
    uint32_t *found[] = {holder, name};
    for (int at = 0; at < 2; at++) {
        Object *field_name = PyTuple_GetItem(fields, at);
        int field = field_name ? field_number(node->tree->grammar, field_name) : -1;
        if (field < 0) return false;
        *found[at] = child_in_field(node->tree, node->entry, field);
    }
    return true;
}

bool is_instance_member(const Meanings *meanings, Object *name) {
    Object *wanted = meanings->instance_member;
    return wanted != NONE && PyObject_RichCompareBool(name, wanted, EQUAL) > 0;
}

static Object *name(Meanings *meanings, Node *node) {
    if (!expect(&node->head, NodeType)) return NULL;
    Object *text = text_between(&meanings->text, node->entry->start, node->entry->end);
    Object *term = text ? named_at(meanings, text, node->start_byte) : NULL;
    drop(text);
    return term;
}

static Object *member(Meanings *meanings, Node *node) {
    uint32_t holder, written;
    if (!expect(&node->head, NodeType) || !member_parts(meanings, node, &holder, &written))
        return NULL;
    if (!written) return PyLong_FromLong(UNKNOWN);
    int32_t term = term_of_child(meanings, node, holder);
    const Entry *entry = &node->tree->entries.at[written];
    Object *text = term < 0 ? NULL : text_between(&meanings->text, entry->start, entry->end);
    if (!text) return NULL;
    if (!is_instance_member(meanings, text))
        term = add_named_term(meanings->terms, MEMBER, term, text);
    else if (term) term = add_term(meanings->terms, INSTANCE, term, 0);
    drop(text);
    return term_object(term);
}

static Object *named(Meanings *meanings, Object **arguments, Size count) {
    return takes(count, 2, 2) ? named_at(meanings, arguments[0], arguments[1]) : NULL;
}

static Object *binding(Meanings *meanings, Object **arguments, Size count) {
    int32_t offset;
    if (!takes(count, 2, 2) || !to_int(arguments[1], &offset)) return NULL;
    return binding_of(meanings, arguments[0], offset);
}

static Object *origin(Meanings *meanings, Object *given) {
    return term_object(term_of_origin(meanings, given));
}

static bool name_methods(void) {
    return ID || ((LOCAL = PyUnicode_InternFromString("local")) &&
                  (TYPED = PyUnicode_InternFromString("typed")) &&
                  (OF_TWINS = PyUnicode_InternFromString("of_twins")) &&
                  (CONTEXT = PyUnicode_InternFromString("in_context")) &&
                  (ID = PyUnicode_InternFromString("id")));
}

static Object *meanings_new(Object *type, Object *arguments, Object *keywords) {
    Meanings given = {0};
    Source *source;
    if (!name_methods() ||
        !PyArg_ParseTuple(arguments, "O!O!O!O!O!O!O!O!Opi", SourceType, &source, TermsType,
                          &given.terms, ScopesType, &given.scopes, &PyDict_Type, &given.forms,
                          &PyDict_Type, &given.members, &PyDict_Type, &given.settled, &PySet_Type,
                          &given.varying, &PySet_Type, &given.changing, &given.instance_member,
                          &given.has_context, &given.deepest))
        return NULL;
    if (!source->claimed) return PyErr_Format(PyExc_ValueError, "the source has no text yet");
    Meanings *meanings =
        (given.fixed = PyDict_New()) ? (Meanings *)PyType_GenericAlloc(type, 0) : NULL;
    if (!meanings) return drop(given.fixed), NULL;
    given.head = meanings->head;
    given.text =
        (Source){.source = hold(source->source), .text = source->text, .size = source->size};
    hold(given.terms), hold(given.scopes), hold(given.forms), hold(given.members);
    hold(given.settled), hold(given.varying), hold(given.changing), hold(given.instance_member);
    *meanings = given;
    return &meanings->head;
}

static void meanings_dealloc(Meanings *it) {
    drop(it->text.source), drop(it->terms), drop(it->scopes), drop(it->forms), drop(it->members);
    drop(it->settled), drop(it->fixed), drop(it->varying), drop(it->changing);
    drop(it->instance_member);
    free_object(it);
}

static Member members[] = {{"terms", HOLDS_OBJECT, offsetof(Meanings, terms), true}, {0}};

static Method methods[] = {
    {"term", term_object_of, TAKES_ONE},
    {"named", named, TAKES_SEVERAL},
    {"binding", binding, TAKES_SEVERAL},
    {"bound", bound, TAKES_ONE},
    {"origin", origin, TAKES_ONE},
    {"name", name, TAKES_ONE},
    {"member", member, TAKES_ONE},
    GENERIC,
    {0},
};

TypeSpec meanings_spec = {
    "thrice.extractor.native.core.Meanings",
    sizeof(Meanings),
    0,
    IMMUTABLE | BASE_CLASS,
    (Slot[]){
        {SLOT_NEW, meanings_new},
        {SLOT_DEALLOC, meanings_dealloc},
        {SLOT_MEMBERS, members},
        {SLOT_METHODS, methods},
        {0},
    },
};
