/* The one evaluator: constant folding, the executor and the naive evaluator all use it.
 * Compile on the catalog's thread; then any number of threads may evaluate, each with its own EvalContext. */
#pragma once

#include "naucrates/scalar/scalar.h"

/* What to do with a function, operator or element that we cannot compute. */
typedef enum UnknownPolicy {
    UNKNOWN_REFUSE, /* scalar_compile() raises ERROR_UNSUPPORTED, naming it */
    /* Its result is a hash of its arguments, or NULL if it is strict and one of them is. A comparison agrees
     * with its commutator and its negator, and a type's own comparisons use datum_compare(). */
    UNKNOWN_HASH,
} UnknownPolicy;

typedef struct CompiledScalar CompiledScalar;
typedef struct EvalContext EvalContext;
typedef VECTOR(SqlValue) SqlValueList;

/* Zero what you do not use. Needing a hook that is NULL raises ERROR_UNSUPPORTED. */
struct EvalContext {
    Arena *scratch;          /* results live here, or in the pool, or wherever the columns do */
    const SqlValue *columns; /* indexed by ColId */
    void *owner;             /* for the hooks */
    /* A SCALAR_SUBQUERY's value. `test` is the compiled args[0] of an ANY or ALL, else NULL. */
    SqlValue (*subquery)(EvalContext *context, const Scalar *subquery, const CompiledScalar *test);
    /* What only the caller knows: a SCALAR_PARAM, SCALAR_AGGREGATE or SCALAR_WINDOW, or a SCALAR_ELEMENT
     * whose origin is DMLAction, PartSelected or one that partition_element_value() answers. */
    SqlValue (*input)(EvalContext *context, const Scalar *scalar);
    /* The seed of random(). Under UNKNOWN_HASH it never advances, and salts every volatile function. */
    uint64_t random_state;

    /* The evaluator's own. */
    SqlValue case_value;     /* what a CaseTest reads */
    const SqlValue *set_row; /* the current value of each set-returning call */
};

/* Resolves built-ins once. The result lives in the pool's arena. */
const CompiledScalar *scalar_compile(ScalarPool *pool, const Scalar *scalar, UnknownPolicy unknown);

/* SQL's run-time errors raise ERROR_DATA on the scratch arena's task. */
SqlValue scalar_eval(const CompiledScalar *compiled, EvalContext *context);

/* Is the predicate true, rather than false or NULL? */
static inline bool scalar_passes(const CompiledScalar *predicate, EvalContext *context)
{
    SqlValue value = scalar_eval(predicate, context);
    return !datum_is_null(value) && value.integer;
}

/* All the values of an expression that has TRAIT_RETURNS_SET; exactly one for any other. Several sets in
 * one expression advance together, and the shorter ones are padded with NULL. */
SqlValueList scalar_eval_set(const CompiledScalar *compiled, EvalContext *context);

/* The value that UNKNOWN_HASH makes of a hash. There are few per type, so that they often match. */
SqlValue scalar_invent_value(Arena *arena, Oid type, uint32_t hash);

/* Under UNKNOWN_HASH, the equality of a user's hash family holds between values of the same class. */
uint32_t scalar_invent_class(Oid hash_family, SqlValue value);

/* The value of an expression that reads no row, if the host is sure to compute the same one: no stable
 * function, time zone, locale or collation has a say in it. False when not, and when it raises an error. */
bool scalar_constant_value(ScalarPool *pool, const Scalar *scalar, SqlValue *value);
