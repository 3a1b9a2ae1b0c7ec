/* A node of a flat tree, with the names and meanings that tree-sitter's own `Node` has.
 *
 * An entry has at most one object at a time, so nodes compare by identity.
 */

#include "tree.h"

Object *NodeType;

static Object *kind_name(Grammar *grammar, uint16_t kind) {
    Object **name = &grammar->kind_names[kind];
    if (!*name) {
        bool is_error = kind == grammar->kind_count;
        *name = PyUnicode_InternFromString(is_error ? "ERROR" : grammar->raw->kind_names[kind]);
    }
    return *name ? hold(*name) : NULL;
}

Object *node_of(Tree *tree, uint32_t number) {
    Entry *entry = &tree->entries.at[number];
    if (entry->node) return hold(entry->node);
    Node *node = PyObject_Malloc(sizeof(Node));
    if (!node) return PyErr_NoMemory();
    PyObject_Init(&node->head, NodeType);
    node->tree = (Tree *)hold(tree), node->entry = entry, entry->node = node;
    /* The interpreter reads a ready member several times as fast as it calls a getter. */
    node->type = kind_name(tree->grammar, entry->kind);
    node->start_byte = PyLong_FromLong(entry->start);
    node->end_byte = PyLong_FromLong(entry->end);
    node->id = PyLong_FromLong(tree->first_id + number);
    if (node->type && node->start_byte && node->end_byte && node->id) return &node->head;
    drop(node);
    return NULL;
}

static void node_dealloc(Node *node) {
    node->entry->node = NULL;
    drop(node->type), drop(node->start_byte), drop(node->end_byte), drop(node->id);
    drop(node->tree);
    PyObject_Free(node);
    drop(NodeType);
}

static Entry *entry_at(const Node *node, uint32_t number) {
    return &node->tree->entries.at[number];
}

static uint32_t number_of(const Node *node) { return node->entry - node->tree->entries.at; }

static Object *node_or_none(const Node *node, uint32_t number) {
    return number ? node_of(node->tree, number) : hold(NONE);
}

/* The argument of a getter that serves two properties is the flags that it requires. */
static bool has(const Entry *entry, const void *flags) {
    return (entry->flags & (uintptr_t)flags) == (uintptr_t)flags;
}
#define ANY ((void *)0)
#define NAMED ((void *)IS_NAMED)

static uint32_t count_of(const Node *node, const void *flags) {
    return flags ? node->entry->named_count : node->entry->child_count;
}

static Object *get_flag(Node *node, void *flags) { return boolean(has(node->entry, flags)); }

static Object *get_count(Node *node, void *flags) { return PyLong_FromLong(count_of(node, flags)); }

static Object *get_range(Node *node, void *unused) {
    return PyTuple_Pack(2, node->start_byte, node->end_byte);
}

static Object *get_parent(Node *node, void *unused) {
    return number_of(node) ? node_of(node->tree, node->entry->parent) : hold(NONE);
}

static Object *get_children(Node *node, void *flags) {
    uint32_t count = count_of(node, flags), filled = 0;
    Object *list = PyList_New(count);
    for (uint32_t at = node->entry->first_child; list && filled < count; at++) {
        if (!has(entry_at(node, at), flags)) continue;
        Object *child = node_of(node->tree, at);
        if (child) PyList_SetItem(list, filled++, child);
        else drop(list), list = NULL;
    }
    return list;
}

static Object *get_previous(Node *node, void *flags) {
    uint32_t at = number_of(node),
             first = at ? entry_at(node, node->entry->parent)->first_child : 0;
    while (at > first)
        if (has(entry_at(node, --at), flags)) return node_of(node->tree, at);
    return hold(NONE);
}

/* As in tree-sitter, it passes over a node of no length that touches this one. */
static Object *get_next(Node *node, void *flags) {
    const Entry *parent = entry_at(node, node->entry->parent);
    uint32_t at = number_of(node), end = at ? parent->first_child + parent->child_count : 0;
    while (++at < end) {
        const Entry *it = entry_at(node, at);
        if (it->end > node->entry->end && has(it, flags)) return node_of(node->tree, at);
    }
    return hold(NONE);
}

/* 0 on an error. */
static uint32_t nth_child(Node *node, Object *position, void *flags) {
    int32_t wanted;
    if (!to_int(position, &wanted)) return 0;
    if (wanted < 0 || (uint32_t)wanted >= count_of(node, flags)) {
        PyErr_Format(PyExc_IndexError, "the node has no child %d", wanted);
        return 0;
    }
    uint32_t at = node->entry->first_child;
    if (count_of(node, flags) == node->entry->child_count) return at + wanted;
    while (!has(entry_at(node, at), flags) || wanted--) at++;
    return at;
}

static Object *child(Node *node, Object *position) {
    uint32_t at = nth_child(node, position, ANY);
    return at ? node_of(node->tree, at) : NULL;
}

static Object *named_child(Node *node, Object *position) {
    uint32_t at = nth_child(node, position, NAMED);
    return at ? node_of(node->tree, at) : NULL;
}

static Object *field_name_for_child(Node *node, Object *position) {
    uint32_t at = nth_child(node, position, ANY);
    Object *names = node->tree->grammar->field_names;
    Object *name = at ? PyList_GetItem(names, entry_at(node, at)->field) : NULL;
    return name ? hold(name) : NULL;
}

static Object *child_by_field_name(Node *node, Object *name) {
    if (!node->entry->field_count) return hold(NONE);
    int field = field_number(node->tree->grammar, name);
    return field < 0 ? NULL : node_or_none(node, child_in_field(node->tree, node->entry, field));
}

static Object *children_by_field_name(Node *node, Object *name) {
    int field = field_number(node->tree->grammar, name);
    Object *list = field < 0 ? NULL : PyList_New(0);
    uint32_t at = node->entry->first_child, end = at + node->entry->child_count;
    for (; list && field && at < end; at++)
        if (entry_at(node, at)->field == field && !append(list, node_of(node->tree, at)))
            drop(list), list = NULL;
    return list;
}

static Object *child_with_descendant(Node *node, Object *descendant) {
    if (!expect(descendant, NodeType)) return NULL;
    const Node *inner = (Node *)descendant;
    uint32_t at = inner->tree == node->tree ? number_of(inner) : 0;
    while (at && entry_at(node, at)->parent != number_of(node)) at = entry_at(node, at)->parent;
    return node_or_none(node, at);
}

static uint32_t child_around(const Node *node, const Entry *parent, int32_t start, int32_t end) {
    uint32_t low = parent->first_child, last = low + parent->child_count, high = last;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (entry_at(node, middle)->end < end) low = middle + 1;
        else high = middle;
    }
    for (; low < last; low++) {
        const Entry *it = entry_at(node, low);
        if (it->end > start || it->start == it->end) return it->start <= start ? low : 0;
    }
    return 0;
}

static Object *smallest_around(Node *node, Object **arguments, Size count, void *flags) {
    int32_t start, end;
    if (!takes(count, 2, 2) || !to_int(arguments[0], &start) || !to_int(arguments[1], &end))
        return NULL;
    if (start > end) return hold(NONE);
    uint32_t found = number_of(node), at = found;
    while ((at = child_around(node, entry_at(node, at), start, end)))
        if (has(entry_at(node, at), flags)) found = at;
    return node_of(node->tree, found);
}

static Object *descendant_for_byte_range(Node *node, Object **arguments, Size count) {
    return smallest_around(node, arguments, count, ANY);
}

static Object *named_descendant_for_byte_range(Node *node, Object **arguments, Size count) {
    return smallest_around(node, arguments, count, NAMED);
}

static Object *extent(Node *node, Object *unused) {
    const Tree *tree = node->tree;
    long depth = 0, widest = 0;
    for (uint32_t at = tree->entries.count - 1; at; at = entry_at(node, at)->parent) depth++;
    for (uint32_t at = 0; tree->entries.at[0].flags & HAS_ERROR && at < tree->entries.count; at++) {
        const Entry *it = entry_at(node, at);
        if (it->flags & IS_ERROR && it->child_count > widest) widest = it->child_count;
    }
    return pair(PyLong_FromLong(depth), PyLong_FromLong(widest));
}

static Member members[] = {
    {"type", HOLDS_OBJECT, offsetof(Node, type), true},
    {"start_byte", HOLDS_OBJECT, offsetof(Node, start_byte), true},
    {"end_byte", HOLDS_OBJECT, offsetof(Node, end_byte), true},
    {"id", HOLDS_OBJECT, offsetof(Node, id), true},
    {0},
};

static Property properties[] = {
    {"byte_range", get_range},
    {"parent", get_parent},
    {"children", get_children, .argument = ANY},
    {"named_children", get_children, .argument = NAMED},
    {"child_count", get_count, .argument = ANY},
    {"named_child_count", get_count, .argument = NAMED},
    {"prev_sibling", get_previous, .argument = ANY},
    {"prev_named_sibling", get_previous, .argument = NAMED},
    {"next_sibling", get_next, .argument = ANY},
    {"next_named_sibling", get_next, .argument = NAMED},
    {"is_named", get_flag, .argument = NAMED},
    {"is_extra", get_flag, .argument = (void *)IS_EXTRA},
    {"is_missing", get_flag, .argument = (void *)IS_MISSING},
    {"is_error", get_flag, .argument = (void *)IS_ERROR},
    {"has_error", get_flag, .argument = (void *)HAS_ERROR},
    {0},
};

static Method methods[] = {
    {"child", child, TAKES_ONE},
    {"named_child", named_child, TAKES_ONE},
    {"child_by_field_name", child_by_field_name, TAKES_ONE},
    {"children_by_field_name", children_by_field_name, TAKES_ONE},
    {"field_name_for_child", field_name_for_child, TAKES_ONE},
    {"child_with_descendant", child_with_descendant, TAKES_ONE},
    {"descendant_for_byte_range", descendant_for_byte_range, TAKES_SEVERAL},
    {"named_descendant_for_byte_range", named_descendant_for_byte_range, TAKES_SEVERAL},
    {"extent", extent, TAKES_NOTHING},
    {0},
};

TypeSpec node_spec = {
    "thrice.extractor.native.core.Node",
    sizeof(Node),
    0,
    NO_CONSTRUCTOR | IMMUTABLE,
    (Slot[]){
        {SLOT_DEALLOC, node_dealloc},
        {SLOT_MEMBERS, members},
        {SLOT_PROPERTIES, properties},
        {SLOT_METHODS, methods},
        {0},
    },
};
