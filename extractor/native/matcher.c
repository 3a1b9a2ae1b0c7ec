/* Find a language's patterns in one walk, by a table from each kind of node to those that it
 * starts.
 *
 * `reading/patterns.py` makes the steps of a pattern, and says what each means.
 */

#include "tree.h"

enum { MOST_STEPS = 8, MOST_SUPERTYPES = 8, ANY_NAMED = -1 };

typedef struct {
    int kind, field, lacks_field, parent, after, is_next, is_last;
    uint8_t supertype;
    /* The name of the part that it captures, or None. */
    Object *part;
} Step;

typedef struct {
    Object *key;
    int rank, is_mark, captured, step_count;
    bool has_parts;
    /* The number, plus one, of the next pattern that starts with the same kind. */
    uint32_t next;
    Step steps[MOST_STEPS];
} Pattern;

typedef struct {
    Object head;
    Grammar *grammar;
    /* The patterns as they were given, which hold the keys and the names of the parts. */
    Object *given, *no_parts;
    Array(Pattern) patterns;
    uint32_t *first_of_kind;
} Matcher;

typedef struct {
    int32_t start, end;
    int rank;
    uint32_t arrival;
    Object *event;
} Found;

typedef struct {
    const Matcher *matcher;
    Tree *tree;
    Object *marks;
    Array(Found) found;
    /* The entry that each step stands on. */
    uint32_t taken[MOST_STEPS];
} Search;

static Object *parts_of(const Search *search, const Pattern *pattern) {
    if (!pattern->has_parts) return hold(search->matcher->no_parts);
    Object *parts = PyDict_New();
    for (int at = 0; parts && at < pattern->step_count; at++) {
        Object *name = pattern->steps[at].part;
        if (name == NONE) continue;
        Object *node = node_of(search->tree, search->taken[at]);
        if (!node || PyDict_SetItem(parts, name, node) < 0) drop(parts), parts = NULL;
        drop(node);
    }
    return parts;
}

static bool record(Search *search, const Pattern *pattern) {
    Node *node = (Node *)node_of(search->tree, search->taken[pattern->captured]);
    if (!node) return false;
    if (pattern->is_mark) {
        Object *list = PyDict_GetItemWithError(search->marks, pattern->key);
        if (list) return append(list, &node->head);
        if (!PyErr_Occurred()) PyErr_Format(PyExc_ValueError, "no list for %R", pattern->key);
        drop(node);
        return false;
    }
    Object *parts = parts_of(search, pattern);
    Object *event = parts ? PyTuple_Pack(4, node->start_byte, pattern->key, node, parts) : NULL;
    Found found = {node->entry->start, node->entry->end, pattern->rank, search->found.count, event};
    drop(node), drop(parts);
    if (event && push(search->found, found)) return true;
    drop(event);
    return false;
}

static bool fits(const Tree *tree, const Entry *entry, const Step *step) {
    if (step->kind == ANY_NAMED ? (entry->flags & (IS_NAMED | IS_ERROR)) != IS_NAMED
                                : entry->kind != step->kind)
        return false;
    if (step->field && entry->field != step->field) return false;
    if (step->supertype && !(entry->supertypes & step->supertype)) return false;
    return !step->lacks_field || !child_in_field(tree, entry, step->lacks_field);
}

static bool has_named(const Tree *tree, uint32_t from, uint32_t end) {
    for (; from < end; from++)
        if (tree->entries.at[from].flags & IS_NAMED) return true;
    return false;
}

/* Record each way to take the steps from this one on. Gives 1 if there is one, and -1 on an error.
 */
static int take(Search *search, const Pattern *pattern, int number) {
    if (number == pattern->step_count) return record(search, pattern) ? 1 : -1;
    const Step *step = &pattern->steps[number];
    const Tree *tree = search->tree;
    const Entry *parent = &tree->entries.at[search->taken[step->parent]];
    uint32_t end = parent->first_child + parent->child_count;
    uint32_t at = step->after < 0 ? parent->first_child : search->taken[step->after] + 1;
    /* Another child for a step that captures nothing would only find the same nodes again. */
    bool wants_all = number == pattern->captured || step->part != NONE;
    for (int later = number + 1; later < pattern->step_count; later++)
        wants_all |= pattern->steps[later].parent == number;
    int outcome = 0;
    for (; at < end; at++) {
        const Entry *entry = &tree->entries.at[at];
        if (fits(tree, entry, step) && !(step->is_last && has_named(tree, at + 1, end))) {
            search->taken[number] = at;
            outcome |= take(search, pattern, number + 1);
            if (outcome < 0 || (outcome && !wants_all)) break;
        }
        if (step->is_next && entry->flags & IS_NAMED) break;
    }
    return outcome;
}

static bool walk(Search *search, uint32_t root, int deepest) {
    const Matcher *matcher = search->matcher;
    const Entry *entries = search->tree->entries.at;
    uint32_t at = root;
    for (int depth = 0;;) {
        const Entry *entry = &entries[at];
        for (uint32_t next = matcher->first_of_kind[entry->kind]; next;) {
            const Pattern *pattern = &matcher->patterns.at[next - 1];
            search->taken[0] = at, next = pattern->next;
            if (fits(search->tree, entry, pattern->steps) && take(search, pattern, 1) < 0)
                return false;
        }
        if (entry->child_count && depth < deepest) {
            at = entry->first_child, depth++;
            continue;
        }
        for (;; at = entries[at].parent, depth--) {
            if (at == root) return true;
            const Entry *parent = &entries[entries[at].parent];
            if (at + 1 < parent->first_child + parent->child_count) break;
        }
        at++;
    }
}

static int outer_first(const void *one, const void *other) {
    const Found *a = one, *b = other;
    if (a->start != b->start) return a->start < b->start ? -1 : 1;
    if (a->end != b->end) return a->end > b->end ? -1 : 1;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    return a->arrival < b->arrival ? -1 : 1;
}

static Object *matcher_match(Matcher *matcher, Object **arguments, Size count) {
    int32_t deepest;
    if (!takes(count, 3, 3) || !expect(arguments[0], NodeType) ||
        !expect(arguments[1], &PyDict_Type) || !to_int(arguments[2], &deepest))
        return NULL;
    Node *root = (Node *)arguments[0];
    if (root->tree->grammar != matcher->grammar)
        return PyErr_Format(PyExc_ValueError, "the tree is of another grammar");
    Search search = {matcher, root->tree, arguments[1]};
    bool is_well = walk(&search, root->entry - root->tree->entries.at, deepest);
    if (search.found.count) qsort(search.found.at, search.found.count, sizeof(Found), outer_first);
    Object *events = is_well ? PyList_New(search.found.count) : NULL;
    for (uint32_t at = 0; at < search.found.count; at++) {
        if (events) PyList_SetItem(events, at, search.found.at[at].event);
        else drop(search.found.at[at].event);
    }
    PyMem_Free(search.found.at);
    return events;
}

static bool read_step(Grammar *grammar, Object *given, int number, Step *step) {
    int supertype, kind_count = grammar->kind_count;
    if (!expect(given, &PyTuple_Type) ||
        !PyArg_ParseTuple(given, "iiiiiippO", &step->kind, &supertype, &step->field,
                          &step->lacks_field, &step->parent, &step->after, &step->is_next,
                          &step->is_last, &step->part))
        return false;
    if (step->kind == ERROR_KIND) step->kind = kind_count;
    bool is_sound = step->kind >= (number ? ANY_NAMED : 0) && step->kind <= kind_count &&
                    supertype >= 0 && supertype < kind_count && step->after < number &&
                    step->parent < number && (step->parent >= 0 || !number);
    if (is_sound && supertype && !grammar->supertype_bits[supertype]) {
        is_sound = grammar->supertype_count < MOST_SUPERTYPES;
        if (is_sound) grammar->supertype_bits[supertype] = 1 << grammar->supertype_count++;
    }
    if (is_sound) step->supertype = supertype ? grammar->supertype_bits[supertype] : 0;
    else PyErr_Format(PyExc_ValueError, "a pattern cannot have the step %R", given);
    return is_sound;
}

static bool add_pattern(Matcher *matcher, Object *given) {
    Pattern pattern = {0};
    Object *steps;
    if (!expect(given, &PyTuple_Type) ||
        !PyArg_ParseTuple(given, "OipiO!", &pattern.key, &pattern.rank, &pattern.is_mark,
                          &pattern.captured, &PyTuple_Type, &steps))
        return false;
    Size count = PyTuple_Size(steps);
    if (count > MOST_STEPS || pattern.captured < 0 || pattern.captured >= count) {
        PyErr_Format(PyExc_ValueError, "%R must be on one of up to %d nodes", pattern.key,
                     MOST_STEPS);
        return false;
    }
    for (Step *it = pattern.steps; pattern.step_count < count; it++, pattern.step_count++) {
        Object *step = PyTuple_GetItem(steps, pattern.step_count);
        if (!read_step(matcher->grammar, step, pattern.step_count, it)) return false;
        pattern.has_parts |= it->part != NONE;
    }
    uint32_t *first = &matcher->first_of_kind[pattern.steps[0].kind];
    pattern.next = *first;
    if (!push(matcher->patterns, pattern)) return false;
    *first = matcher->patterns.count;
    return true;
}

static Object *matcher_new(Object *type, Object *arguments, Object *keywords) {
    Grammar *grammar;
    Object *given;
    if (!PyArg_ParseTuple(arguments, "O!O!", GrammarType, &grammar, &PyTuple_Type, &given))
        return NULL;
    Matcher *matcher = (Matcher *)PyType_GenericAlloc(type, 0);
    if (!matcher) return NULL;
    matcher->grammar = (Grammar *)hold(grammar), matcher->given = hold(given);
    matcher->no_parts = PyDict_New();
    matcher->first_of_kind = PyMem_Calloc(grammar->kind_count + 1, sizeof(uint32_t));
    bool is_well = matcher->no_parts && (matcher->first_of_kind || PyErr_NoMemory());
    /* Each goes before the others of its kind, so the last is added first. */
    for (Size at = PyTuple_Size(given); is_well && at--;)
        is_well = add_pattern(matcher, PyTuple_GetItem(given, at));
    if (is_well) return &matcher->head;
    drop(matcher);
    return NULL;
}

static void matcher_dealloc(Matcher *matcher) {
    PyMem_Free(matcher->patterns.at);
    PyMem_Free(matcher->first_of_kind);
    drop(matcher->grammar), drop(matcher->given), drop(matcher->no_parts);
    free_object(matcher);
}

static Method methods[] = {{"match", matcher_match, TAKES_SEVERAL}, {0}};

TypeSpec matcher_spec = {
    "thrice.extractor.native.core.Matcher",
    sizeof(Matcher),
    0,
    IMMUTABLE,
    (Slot[]){
        {SLOT_NEW, matcher_new}, {SLOT_DEALLOC, matcher_dealloc}, {SLOT_METHODS, methods}, {0}},
};
