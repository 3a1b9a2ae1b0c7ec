/* Where py-tree-sitter keeps what the core reads of a grammar and of a tree.
 *
 * Its extension module exports no function, and a walk through its Python interface costs more than
 * the parse. So the core reads its memory, and `core.c` refuses any other release than this one.
 * Only the fields that are read have names, and nothing is written.
 */
#pragma once

#include "python_abi.h"

#define TREE_SITTER_RELEASE "0.27.0"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "thrice-graph needs a little-endian 64-bit machine"
#endif

enum { ERROR_KIND = 0xffff };

typedef struct {
    uint16_t first, count;
} RawSpan;

typedef struct {
    uint16_t field;
    uint8_t position;
    /* The field is not this child, but one of the child's own fields. */
    bool is_inside;
} RawField;

typedef struct {
    bool is_visible, is_named, is_supertype;
} RawKind;

typedef struct {
    uint32_t : 32;
    uint32_t kind_count, alias_count;
    uint32_t : 32, : 32;
    uint32_t state_count, large_state_count;
    uint32_t : 32;
    uint32_t field_count;
    uint16_t aliases_per_rule;
    /* A row for each large state, and lists for the others. They are most of a grammar's file. */
    const uint16_t *large_states, *small_states;
    const uint32_t *small_state_starts;
    const void *actions;
    const char *const *kind_names, *const *field_names;
    const RawSpan *fields_of_rule;
    const RawField *fields;
    const RawKind *kinds;
    const uint16_t *public_kinds;
    const void *alias_map;
    const uint16_t *aliases_of_rule;
} RawGrammar;

/* A node of the concrete tree, hidden ones included. Its children lie just before it in memory. */
typedef struct {
    uint32_t : 32;
    uint32_t gap, : 32, : 32;
    uint32_t length, : 32, : 32;
    uint32_t : 32;
    uint32_t error_cost, child_count;
    uint16_t kind, : 16;
    uint16_t is_visible : 1, is_named : 1, is_extra : 1, : 6, is_missing : 1, : 6;
    uint16_t : 16;
    /* These two are only there if it has children. */
    uint32_t : 32, : 32;
    uint32_t visible_descendants;
    uint32_t : 32;
    uint16_t : 16, rule;
} RawBranch;

/* A small token is packed into the pointer's place, and has the lowest bit set. */
typedef union {
    const RawBranch *branch;
    struct {
        uint8_t is_packed : 1, is_visible : 1, is_named : 1, is_extra : 1, : 1, is_missing : 1, : 2;
        uint8_t kind;
        uint16_t : 16, : 16;
        uint8_t gap, length;
    } token;
} RawNode;

typedef struct {
    RawNode root;
    const RawGrammar *grammar;
} RawTree;

/* The Python objects `tree_sitter.Language` and `tree_sitter.Tree`. */
typedef struct {
    Object head;
    const RawGrammar *grammar;
} RawGrammarObject;

typedef struct {
    Object head;
    const RawTree *tree;
} RawTreeObject;

_Static_assert(offsetof(RawGrammar, kind_names) == 72, "RawGrammar");
_Static_assert(offsetof(RawBranch, rule) == 66, "RawBranch");
_Static_assert(sizeof(RawNode) == 8, "RawNode");
