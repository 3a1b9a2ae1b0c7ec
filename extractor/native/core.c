/* The extension module `thrice.extractor.native.core`. */

#include "meanings.h"

Object *RawGrammarType, *RawTreeType;

bool make_room(void *items, uint32_t *room, size_t wanted, size_t item_size) {
    size_t count = 2 * (size_t)*room + 16;
    if (count < wanted) count = wanted;
    void *old, *moved;
    __builtin_memcpy(&old, items, sizeof old);
    if (count > INT32_MAX || !(moved = PyMem_Realloc(old, count * item_size)))
        return PyErr_NoMemory();
    __builtin_memcpy(items, &moved, sizeof moved);
    *room = count;
    return true;
}

Object *new_bytes(size_t size, void *content) {
    Object *bytes = PyBytes_FromStringAndSize(NULL, size);
    char *start = NULL;
    if (bytes) PyBytes_AsStringAndSize(bytes, &start, &(Size){0});
    __builtin_memcpy(content, &start, sizeof start);
    return bytes;
}

void free_object(void *object) {
    Object *type = ((Object *)object)->type;
    ((void (*)(void *))PyType_GetSlot(type, SLOT_FREE))(object);
    drop(type);
}

static bool find_tree_sitter(void) {
    Object *module = PyImport_ImportModule("tree_sitter");
    Object *release = module ? PyObject_GetAttrString(module, "__version__") : NULL;
    if (release && PyUnicode_CompareWithASCIIString(release, TREE_SITTER_RELEASE)) {
        PyErr_Format(PyExc_ImportError, "it needs tree-sitter " TREE_SITTER_RELEASE ", not %S",
                     release);
    } else if (release && (RawGrammarType = PyObject_GetAttrString(module, "Language"))) {
        RawTreeType = PyObject_GetAttrString(module, "Tree");
    }
    drop(module), drop(release);
    return RawTreeType != NULL;
}

extern TypeSpec grammar_spec, tree_spec, node_spec, matcher_spec, terms_spec;
extern TypeSpec source_spec, scopes_spec, meanings_spec, uses_spec, tokens_spec;

static Method functions[] = {
    {"know_records", know_records, TAKES_SEVERAL},
    {"look_up", look_up, TAKES_SEVERAL},
    {"release_memory", release_memory, TAKES_NOTHING},
    {"principal", principal, TAKES_ONE},
    {0},
};

static ModuleSpec module_spec = {
    .head = {1}, .name = "thrice.extractor.native.core", .state_size = -1, .functions = functions};

__attribute__((visibility("default"))) Object *PyInit_core(void) {
    Object *unused;
    struct {
        TypeSpec *spec;
        Object **type;
    } types[] = {
        {&grammar_spec, &GrammarType}, {&tree_spec, &TreeType},         {&node_spec, &NodeType},
        {&matcher_spec, &unused},      {&terms_spec, &TermsType},       {&source_spec, &SourceType},
        {&scopes_spec, &ScopesType},   {&meanings_spec, &MeaningsType}, {&uses_spec, &unused},
        {&tokens_spec, &unused},
    };
    Object *module = find_tree_sitter() ? PyModule_Create2(&module_spec, STABLE_ABI) : NULL;
    for (size_t at = 0; module && at < sizeof types / sizeof *types; at++) {
        Object *type = *types[at].type = PyType_FromSpec(types[at].spec);
        if (!type || PyModule_AddType(module, type) < 0) drop(module), module = NULL;
    }
    return module;
}
