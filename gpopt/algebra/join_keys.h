/* The equalities by which a join can hash, merge and place its rows. */
#pragma once

#include "gpopt/algebra/keys.h"

typedef struct JoinKey {
    const Scalar *operands[2]; /* over the join's left and right input */
    const Scalar *conjunct;    /* as the predicate has it */
    Equality equality;
    Oid family;      /* the hash family that places matching rows together */
    bool hashable;   /* in a hash join's table */
    bool colocating; /* equal operands hash to one segment */
} JoinKey;

typedef struct JoinKeys {
    VECTOR(JoinKey) keys;
    ScalarList others; /* the predicate's other conjuncts */
} JoinKeys;

JoinKeys join_keys_find(Optimizer *opt, const Scalar *predicate, ColSet left, ColSet right);

/* The key's conjunct with the operand over input `first` on its left, or NULL if it cannot be turned. */
const Scalar *join_key_oriented(Optimizer *opt, const JoinKey *key, uint32_t first);

/* The sort key for one side of a merge join, or false when the equality has no usable order. */
bool join_key_sort_key(Optimizer *opt, const JoinKey *key, uint32_t side, SortKey *sort_key);

/* The family by which values of this type are hashed to segments, or 0 where the host has only one. */
Oid type_hash_family(Optimizer *opt, Oid oid);
/* Do equal values of these types hash alike? */
bool types_hash_alike(Oid a, Oid b);
