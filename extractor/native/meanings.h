#pragma once

#include "scopes.h"
#include "source.h"
#include "terms.h"

typedef struct {
    Object head;
    Terms *terms;
    Scopes *scopes;
    /* A copy of the file's, which may point back at us. */
    Source text;
    /* By the type of a node: its form, and the two fields of a member access. */
    Object *forms, *members;
    /* Terms by a node's id, and by a name that means the same all over the file. */
    Object *settled, *fixed;
    /* Sets of names. */
    Object *varying, *changing;
    Object *instance_member;
    int depth, deepest, has_context;
} Meanings;

extern Object *MeaningsType;

/* Each gives a term, or -1 on an error. */
int32_t term_of(Meanings *meanings, Object *node);
int32_t term_of_origin(Meanings *meanings, Object *origin);
/* A new reference. */
Object *binding_of(Meanings *meanings, Object *name, int32_t offset);
/* The entries of the receiver and the name of a member access. Either may be 0. */
bool member_parts(const Meanings *meanings, const Node *node, uint32_t *holder, uint32_t *name);
int32_t term_of_child(Meanings *meanings, const Node *node, uint32_t child);
bool is_instance_member(const Meanings *meanings, Object *name);
