/* Copy tree-sitter's tree into a flat one of its visible nodes, after which it can be freed. */

#include "tree.h"

Object *GrammarType, *TreeType;
static Grammar *grammars;

/* A branch whose children are being listed: the entry's own, or a hidden one within it. */
typedef struct {
    const RawBranch *branch;
    uint32_t next, position;
    /* What the hidden branches around it pass on. */
    uint16_t field;
    uint8_t supertypes;
    bool shows_fields;
} Level;
typedef Array(Level) Levels;

static inline __attribute__((always_inline)) Entry entry_of(const Grammar *grammar, RawNode raw,
                                                            uint16_t alias, int32_t start) {
    Entry entry = {.start = start, .raw = raw};
    if (raw.token.is_packed) {
        entry.end = start + raw.token.length;
        entry.kind = raw.token.kind;
        entry.flags = raw.token.is_named * IS_NAMED | raw.token.is_extra * IS_EXTRA |
                      raw.token.is_missing * (IS_MISSING | HAS_ERROR);
    } else {
        const RawBranch *it = raw.branch;
        entry.end = start + it->length;
        entry.kind = it->kind;
        entry.flags = it->is_named * IS_NAMED | it->is_extra * IS_EXTRA |
                      it->is_missing * (IS_MISSING | HAS_ERROR) | (it->error_cost > 0) * HAS_ERROR;
    }
    if (alias) {
        entry.kind = alias;
        entry.flags = (entry.flags & ~IS_NAMED) | grammar->raw->kinds[alias].is_named * IS_NAMED;
    }
    if (entry.kind < grammar->kind_count) {
        entry.kind = grammar->raw->public_kinds[entry.kind];
    } else {
        entry.kind = grammar->kind_count;
        entry.flags |= IS_ERROR | HAS_ERROR;
    }
    return entry;
}

/* Say that a field of the entry being filled starts at the next visible node. */
static bool note_field(Tree *tree, uint32_t first_field, RawField raw) {
    for (uint32_t at = first_field; at < tree->fields.count; at++) {
        Field *known = &tree->fields.at[at];
        if (known->field == raw.field && !known->is_inside) return true;
    }
    return push(tree->fields, (Field){tree->entries.count, raw.field, raw.is_inside});
}

static bool has_visible_children(const RawBranch *branch) {
    return branch && branch->child_count && branch->visible_descendants;
}

static bool list_children(Tree *tree, uint32_t parent, const RawBranch *top, Levels *outer) {
    const Grammar *grammar = tree->grammar;
    const RawGrammar *tables = grammar->raw;
    uint32_t first_child = tree->entries.count, first_field = tree->fields.count, named_count = 0;
    int32_t offset = tree->entries.at[parent].start;
    Level level = {.branch = top, .shows_fields = true};
    for (;;) {
        if (level.next == level.branch->child_count) {
            if (!outer->count) break;
            level = outer->at[--outer->count];
            continue;
        }
        RawNode raw = ((const RawNode *)level.branch - level.branch->child_count)[level.next];
        const RawBranch *branch = raw.token.is_packed ? NULL : raw.branch;
        /* A first child's gap is counted in its parent's. */
        if (level.next++) offset += branch ? branch->gap : raw.token.gap;
        bool is_visible = branch ? branch->is_visible : raw.token.is_visible;
        bool is_extra = branch ? branch->is_extra : raw.token.is_extra, shows_fields = false;
        uint16_t rule = level.branch->rule, alias = 0, field = is_extra ? 0 : level.field;
        uint32_t position = level.position;
        level.position += !is_extra;
        if (rule && !is_extra && position < tables->aliases_per_rule) {
            alias = tables->aliases_of_rule[rule * tables->aliases_per_rule + position];
            is_visible |= alias != 0;
        }
        if (!is_visible && !has_visible_children(branch)) {
            offset += branch ? branch->length : raw.token.length;
            continue;
        }
        if (rule && !is_extra && tables->field_count) {
            RawSpan span = tables->fields_of_rule[rule];
            bool has_own = false;
            for (const RawField *it = &tables->fields[span.first]; span.count--; it++) {
                if (it->position != position) continue;
                if (!it->is_inside && !has_own) field = it->field, has_own = true;
                if (it->is_inside && !is_visible) shows_fields = level.shows_fields;
                else if (level.shows_fields && !note_field(tree, first_field, *it)) return false;
            }
        }
        if (is_visible) {
            Entry entry = entry_of(grammar, raw, alias, offset);
            entry.parent = parent, entry.field = field, entry.supertypes = level.supertypes;
            named_count += entry.flags & IS_NAMED;
            offset = entry.end;
            if (!push(tree->entries, entry)) return false;
        } else {
            uint16_t kind = branch->kind;
            uint8_t bit = kind < grammar->kind_count ? grammar->supertype_bits[kind] : 0;
            if (!push(*outer, level)) return false;
            level = (Level){branch, 0, 0, field, level.supertypes | bit, shows_fields};
        }
    }
    Entry *entry = &tree->entries.at[parent];
    entry->first_child = first_child, entry->child_count = tree->entries.count - first_child;
    entry->first_field = first_field, entry->field_count = tree->fields.count - first_field;
    entry->named_count = named_count;
    return true;
}

/* The array is its own queue, so a tree of any depth needs no recursion. */
static bool fill(Tree *tree, RawNode root) {
    const RawBranch *top = root.token.is_packed ? NULL : root.branch;
    size_t expected = 1 + (has_visible_children(top) ? top->visible_descendants : 0);
    Entry first = entry_of(tree->grammar, root, 0, top ? top->gap : root.token.gap);
    bool is_well = reserve(tree->entries, expected) && push(tree->entries, first);
    Levels levels = {0};
    for (uint32_t at = 0; is_well && at < tree->entries.count; at++) {
        RawNode raw = tree->entries.at[at].raw;
        tree->entries.at[at].node = NULL;
        if (!raw.token.is_packed && raw.branch->child_count)
            is_well = list_children(tree, at, raw.branch, &levels);
    }
    PyMem_Free(levels.at);
    return is_well;
}

uint32_t child_in_field(const Tree *tree, const Entry *entry, uint16_t field) {
    /* A renamed rule lends its fields to its parent, so the search may go on inside a child. */
    for (uint32_t at = 0; at < entry->field_count; at++) {
        const Field *it = &tree->fields.at[entry->first_field + at];
        if (it->field != field || it->entry >= tree->entries.count) continue;
        if (!it->is_inside) return it->entry;
        const Entry *inner = &tree->entries.at[it->entry];
        for (uint32_t to = 0; to < inner->field_count; to++) {
            if (tree->fields.at[inner->first_field + to].field != field) continue;
            entry = inner, at = to - 1;
            break;
        }
    }
    return 0;
}

static void tree_dealloc(Tree *tree) {
    PyMem_Free(tree->entries.at);
    PyMem_Free(tree->fields.at);
    drop(tree->grammar);
    free_object(tree);
}

TypeSpec tree_spec = {
    "thrice.extractor.native.core.Tree",         sizeof(Tree), 0, NO_CONSTRUCTOR | IMMUTABLE,
    (Slot[]){{SLOT_DEALLOC, tree_dealloc}, {0}},
};

static Object *grammar_flatten(Grammar *grammar, Object *parsed) {
    /* Readers use a node's negated id beside small negative numbers of their own. */
    static long unused_id = 1000;
    if (!expect(parsed, RawTreeType)) return NULL;
    const RawTree *raw = ((RawTreeObject *)parsed)->tree;
    if (raw->grammar != grammar->raw)
        return PyErr_Format(PyExc_ValueError, "the tree is of another grammar");
    Tree *tree = (Tree *)PyType_GenericAlloc(TreeType, 0);
    if (!tree) return NULL;
    tree->grammar = (Grammar *)hold(grammar);
    tree->first_id = unused_id;
    Object *root = fill(tree, raw->root) ? node_of(tree, 0) : NULL;
    unused_id += tree->entries.count;
    drop(tree);
    return root;
}

int field_number(const Grammar *grammar, Object *name) {
    Object *number = PyDict_GetItemWithError(grammar->field_numbers, name);
    return number ? (int)PyLong_AsLong(number) : PyErr_Occurred() ? -1 : 0;
}

static bool name_fields(Grammar *grammar) {
    grammar->field_numbers = PyDict_New(), grammar->field_names = PyList_New(0);
    bool is_well =
        grammar->field_numbers && grammar->field_names && append(grammar->field_names, hold(NONE));
    for (uint32_t at = 1; is_well && at <= grammar->raw->field_count; at++) {
        Object *name = PyUnicode_InternFromString(grammar->raw->field_names[at]);
        Object *number = name ? PyLong_FromLong(at) : NULL;
        is_well = number && PyDict_SetItem(grammar->field_numbers, name, number) == 0 &&
                  append(grammar->field_names, hold(name));
        drop(name), drop(number);
    }
    return is_well;
}

static Object *grammar_new(Object *type, Object *arguments, Object *keywords) {
    Object *language;
    if (!PyArg_ParseTuple(arguments, "O!", RawGrammarType, &language)) return NULL;
    Grammar *grammar = (Grammar *)PyType_GenericAlloc(type, 0);
    if (!grammar) return NULL;
    grammar->next = grammars, grammars = grammar;
    grammar->language = hold(language);
    grammar->raw = ((RawGrammarObject *)language)->grammar;
    grammar->kind_count = grammar->raw->kind_count + grammar->raw->alias_count;
    grammar->kind_names = PyMem_Calloc(grammar->kind_count + 1, sizeof(Object *));
    grammar->supertype_bits = PyMem_Calloc(grammar->kind_count, 1);
    if (!grammar->kind_names || !grammar->supertype_bits) PyErr_NoMemory();
    else if (name_fields(grammar)) return &grammar->head;
    drop(grammar);
    return NULL;
}

/* The pages are read-only ones of a file, so the system brings them back if they are needed. */
static void unmap(const uint16_t *table, size_t length) {
    uintptr_t inside = getpagesize() - 1;
    uintptr_t start = ((uintptr_t)table + inside) & ~inside,
              end = (uintptr_t)(table + length) & ~inside;
    if (start < end) madvise((void *)start, end - start, NOT_NEEDED);
}

Object *release_memory(Object *module, Object *unused) {
    for (const Grammar *it = grammars; it; it = it->next) {
        const RawGrammar *raw = it->raw;
        uint32_t small_count = raw->state_count - raw->large_state_count;
        unmap(raw->large_states, (size_t)raw->large_state_count * raw->kind_count);
        if (small_count) unmap(raw->small_states, raw->small_state_starts[small_count - 1]);
    }
#ifdef __linux__
    if (malloc_trim) malloc_trim(0);
#endif
    return hold(NONE);
}

static void grammar_dealloc(Grammar *grammar) {
    Grammar **place = &grammars;
    while (*place != grammar) place = &(*place)->next;
    *place = grammar->next;
    for (uint32_t at = 0; grammar->kind_names && at <= grammar->kind_count; at++)
        drop(grammar->kind_names[at]);
    PyMem_Free(grammar->kind_names);
    PyMem_Free(grammar->supertype_bits);
    drop(grammar->field_numbers), drop(grammar->field_names), drop(grammar->language);
    free_object(grammar);
}

static Method grammar_methods[] = {{"flatten", grammar_flatten, TAKES_ONE}, {0}};

TypeSpec grammar_spec = {
    "thrice.extractor.native.core.Grammar",
    sizeof(Grammar),
    0,
    IMMUTABLE,
    (Slot[]){
        {SLOT_NEW, grammar_new},
        {SLOT_DEALLOC, grammar_dealloc},
        {SLOT_METHODS, grammar_methods},
        {0},
    },
};
