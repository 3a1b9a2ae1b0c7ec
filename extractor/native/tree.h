/* A syntax tree as one flat array, and the Python objects that stand for its nodes. */
#pragma once

#include "core.h"
#include "tree_sitter_layout.h"

typedef struct Grammar {
    Object head;
    /* The next in the list of all grammars. */
    struct Grammar *next;
    Object *language;
    const RawGrammar *raw;
    /* By kind, its name once a node has needed it. The last is that of an error. */
    uint32_t kind_count;
    Object **kind_names;
    /* By kind, the bit that stands for it if it is a supertype that a pattern asks for. */
    uint8_t *supertype_bits;
    uint8_t supertype_count;
    /* From a field's name to its number, and back. */
    Object *field_numbers, *field_names;
} Grammar;

enum { IS_NAMED = 1, IS_EXTRA = 2, IS_MISSING = 4, HAS_ERROR = 8, IS_ERROR = 16 };

/* The children of an entry are consecutive. Entry 0 is the root, so 0 also means "none". */
typedef struct {
    int32_t start, end;
    uint32_t parent, first_child, child_count, named_count, first_field, field_count;
    uint16_t kind, field;
    uint8_t flags, supertypes;
    union {
        /* Until its children are listed. */
        RawNode raw;
        /* Afterwards, its Python object for as long as something else holds that. */
        struct Node *node;
    };
} Entry;

typedef struct {
    uint32_t entry;
    uint16_t field;
    bool is_inside;
} Field;

typedef struct {
    Object head;
    Grammar *grammar;
    Array(Entry) entries;
    Array(Field) fields;
    long first_id;
} Tree;

typedef struct Node {
    Object head;
    Object *type, *start_byte, *end_byte, *id;
    Tree *tree;
    Entry *entry;
} Node;

extern Object *GrammarType, *TreeType, *NodeType;

Object *node_of(Tree *tree, uint32_t number);
uint32_t child_in_field(const Tree *tree, const Entry *entry, uint16_t field);
/* 0 if the grammar has no such field, and -1 on an error. */
int field_number(const Grammar *grammar, Object *name);

/* A function of the module. */
Object *release_memory(Object *module, Object *unused);
