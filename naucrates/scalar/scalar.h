/* Scalar expressions: the one form that the optimizer, statistics, pruning and the executor share.
 * They are immutable and interned in a pool, so equal expressions are the same pointer. */
#pragma once

#include "gpos/bitset.h"
#include "gpos/hash.h"
#include "naucrates/datum/codec.h"
#include "naucrates/md/catalog.h"

typedef uint32_t ColId;
typedef Bitset ColSet;
typedef VECTOR(ColId) ColList;

enum { COLLATION_DEFAULT = 100, COLLATION_C = 950, COLLATION_POSIX = 951 };

typedef enum ScalarKind {
    SCALAR_COLUMN,   /* `column` */
    SCALAR_CONST,    /* `value` */
    SCALAR_PARAM,    /* the statement's parameter `number` */
    SCALAR_COMPARE,  /* args[0] `op` args[1] */
    SCALAR_DISTINCT, /* args[0] IS DISTINCT FROM args[1], by the equality `op` */
    SCALAR_ANY,      /* args[0] `op` ANY (the array args[1]) */
    SCALAR_ALL,
    SCALAR_AND,
    SCALAR_OR,
    SCALAR_NOT,
    SCALAR_IS_NULL,
    SCALAR_IS_NOT_NULL,
    SCALAR_BOOL_TEST, /* `number` is a BoolTest */
    SCALAR_OPERATOR,  /* any other operator `op` */
    SCALAR_FUNCTION,  /* the function `op`; `number` is 1 when its last argument is a VARIADIC array */
    SCALAR_CAST,      /* by the function `op`, or a relabelling when that is 0 */
    SCALAR_IF,        /* condition, then, else */
    SCALAR_COALESCE,
    SCALAR_ARRAY,     /* of the element type `op`; `number` is 1 when its args are arrays */
    SCALAR_AGGREGATE, /* the aggregate `op`, called as `aggregate` says */
    SCALAR_WINDOW,    /* the window function or aggregate `op` */
    SCALAR_SUBQUERY,  /* `subquery`; args[0] is the test of an ANY or ALL */
    SCALAR_ELEMENT,   /* any other DXL scalar: `origin` says which, and its children are the args */
} ScalarKind;

typedef enum BoolTest {
    TEST_TRUE,
    TEST_NOT_TRUE,
    TEST_FALSE,
    TEST_NOT_FALSE,
    TEST_UNKNOWN,
    TEST_NOT_UNKNOWN
} BoolTest;

/* Each holds for an expression when it holds for any part of it. */
typedef enum ScalarTrait {
    TRAIT_VOLATILE = 1 << 0,
    TRAIT_STABLE = 1 << 1, /* fixed within a statement but unknown when planning; parameters too */
    TRAIT_RETURNS_SET = 1 << 2,
    TRAIT_SUBQUERY = 1 << 3,
    TRAIT_MAY_FAIL = 1 << 4,    /* may raise an error. Comparisons, widening casts and exact sums do not. */
    TRAIT_LEAKY = 1 << 5,       /* may reveal its arguments, so it must stay above a security barrier */
    TRAIT_CASE_TEST = 1 << 6,   /* reads a CaseTest that an enclosing expression supplies */
    TRAIT_LEADER_ONLY = 1 << 7, /* a parallel worker must not evaluate it */
} ScalarTrait;

typedef struct SortKey {
    ColId column; /* inside an aggregate call, the index of an argument */
    Oid op;       /* the "<" or ">" to sort by */
    Oid collation;
    bool nulls_first;
} SortKey;

typedef enum AggregateStage {
    STAGE_NORMAL,       /* rows in, result out */
    STAGE_PARTIAL,      /* rows in, state out */
    STAGE_INTERMEDIATE, /* states in, state out */
    STAGE_FINAL,        /* states in, result out */
} AggregateStage;

/* The args are the aggregated arguments, then the direct ones, then the FILTER condition if there is one. */
typedef struct AggregateCall {
    AggregateStage stage;
    bool distinct;
    bool has_filter;
    uint32_t direct_count;
    uint32_t order_count;
    const SortKey *order;
} AggregateCall;

typedef enum SubqueryKind { SUBQUERY_SCALAR, SUBQUERY_EXISTS, SUBQUERY_ANY, SUBQUERY_ALL } SubqueryKind;

/* A query's subquery or a plan's SubPlan. The test of an ANY or ALL is a predicate over `defined`. */
typedef struct Subquery {
    SubqueryKind kind;
    uint32_t serial;  /* tells it from the pool's other subqueries */
    const void *body; /* whatever the pool's owner runs or plans */
    ColId result;     /* the column that a scalar subquery returns */
    ColSet defined;   /* the body's output columns */
    ColSet outer;     /* the columns that the body reads from outside */
    unsigned traits;  /* of the body */
} Subquery;

typedef struct Scalar Scalar;
struct Scalar {
    ScalarKind kind;
    Oid type;
    int32_t typmod;
    Oid collation; /* of a column or constant; the one that an operator or function uses. 0 is the default. */
    Oid op;
    uint32_t count;
    const Scalar *const *args;
    union {
        ColId column;
        int32_t number;
        SqlValue value;
        AggregateCall aggregate;
        const Subquery *subquery;
    };
    /* The element that it was read from, or NULL. Writing it back keeps what no field here models. */
    const DxlNode *origin;

    /* Derived by scalar_intern(). */
    uint32_t id; /* dense, in order of creation */
    uint32_t hash;
    uint32_t size; /* nodes when written out, where a shared part counts each time; at most UINT32_MAX */
    unsigned traits;
    ColSet columns;                /* all that it reads, a subquery's outer references included */
    const MdOperator *operator_md; /* for the kinds whose `op` is an operator; NULL when unknown */
    const MdFunction *function_md; /* likewise for a function */
    Comparison comparison; /* how `op` compares if it is in its types' default family, else CMP_OTHER */
    bool strict;           /* its operator, function or element gives NULL for any NULL argument */
    bool total;            /* and never gives NULL otherwise */
};

typedef VECTOR(const Scalar *) ScalarList;

static inline bool scalar_is_among(const Scalar *scalar, const Scalar *const *items, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (items[i] == scalar)
            return true;
    return false;
}

/* The args of an aggregate or window call that come before its direct ones and its FILTER. */
static inline uint32_t scalar_aggregated_count(const Scalar *call)
{
    return call->count - call->aggregate.direct_count - call->aggregate.has_filter;
}

/* `ScalarPool pool = { .arena = arena, .catalog = catalog };` is empty. */
typedef struct ScalarPool {
    Arena *arena;
    Catalog *catalog;
    const DxlNode *document; /* the input, whose encoding folded constants follow; NULL for the usual one */
    HashSet scalars;
    HashSet long_lists;            /* what ranges.c made of them */
    const DatumEncoding *encoding; /* the document's, once it has been needed */
} ScalarPool;

/* The pool's scalar that equals the model, which may live on the stack, as may its args. */
const Scalar *scalar_intern(ScalarPool *pool, const Scalar *model);
const Scalar *scalar_with_args(ScalarPool *pool, const Scalar *scalar, const Scalar *const *args);

const Scalar *scalar_column(ScalarPool *pool, ColId column, Oid type, int32_t typmod, Oid collation);
const Scalar *scalar_const(ScalarPool *pool, SqlValue value);
const Scalar *scalar_bool(ScalarPool *pool, bool truth);
const Scalar *scalar_compare(ScalarPool *pool, Oid op, Oid collation, const Scalar *left,
                             const Scalar *right);
const Scalar *scalar_any(ScalarPool *pool, Oid op, Oid collation, const Scalar *left, const Scalar *array);
const Scalar *scalar_not_distinct(ScalarPool *pool, Oid op, Oid collation, const Scalar *left,
                                  const Scalar *right);
const Scalar *scalar_is_null(ScalarPool *pool, const Scalar *operand);
const Scalar *scalar_is_not_null(ScalarPool *pool, const Scalar *operand);
const Scalar *scalar_bool_test(ScalarPool *pool, BoolTest test, const Scalar *operand);
const Scalar *scalar_if(ScalarPool *pool, const Scalar *condition, const Scalar *then,
                        const Scalar *otherwise);
const Scalar *scalar_coalesce(ScalarPool *pool, const Scalar *first, const Scalar *second);
/* The operand as another type, or NULL when the catalog has no such cast. */
const Scalar *scalar_cast(ScalarPool *pool, const Scalar *operand, Oid type);
/* An array with each element cast by `function`, or relabelled when that is 0. */
const Scalar *scalar_cast_elements(ScalarPool *pool, const Scalar *array, Oid function, Oid array_type);

/* `left` compared with `right` by their types' default operator, or NULL when the catalog has none. */
const Scalar *scalar_compare_by(ScalarPool *pool, Comparison comparison, Oid collation, const Scalar *left,
                                const Scalar *right);

/* These flatten, drop duplicates (unless volatile) and absorb constants. AND of nothing is true. */
const Scalar *scalar_and(ScalarPool *pool, const Scalar *const *terms, uint32_t count);
const Scalar *scalar_or(ScalarPool *pool, const Scalar *const *terms, uint32_t count);
const Scalar *scalar_connect(ScalarPool *pool, ScalarKind kind, ScalarList terms); /* either of those */
const Scalar *scalar_and2(ScalarPool *pool, const Scalar *a, const Scalar *b);
const Scalar *scalar_or2(ScalarPool *pool, const Scalar *a, const Scalar *b);
/* NOT, pushed inward as far as negators allow. */
const Scalar *scalar_not(ScalarPool *pool, const Scalar *operand);
/* A SCALAR_COMPARE with its operands swapped, or NULL when the operator has no known commutator. */
const Scalar *scalar_commute(ScalarPool *pool, const Scalar *comparison);

/* The terms of an AND, none for constant true, else the predicate itself. The list borrows its items. */
ScalarList scalar_conjuncts(ScalarPool *pool, const Scalar *predicate);
/* Appends the terms of nested ANDs, or of nested ORs, as `kind` says; or else the scalar itself. */
void scalar_flatten(Arena *arena, const Scalar *scalar, ScalarKind kind, ScalarList *terms);

/* The comparison that gives the same answer when the operands are swapped. */
static inline Comparison comparison_commuted(Comparison comparison)
{
    static const Comparison commuted[CMP_COUNT] = {
        [CMP_EQ] = CMP_EQ, [CMP_NE] = CMP_NE, [CMP_LT] = CMP_GT,
        [CMP_LE] = CMP_GE, [CMP_GT] = CMP_LT, [CMP_GE] = CMP_LE,
    };
    return commuted[comparison];
}

/* May it be evaluated more or less often than the query says? */
static inline bool scalar_is_repeatable(const Scalar *scalar)
{
    return !(scalar->traits & (TRAIT_VOLATILE | TRAIT_RETURNS_SET));
}

static inline bool scalar_is_true(const Scalar *scalar)
{
    return scalar->kind == SCALAR_CONST && scalar->type == TYPE_BOOL && !datum_is_null(scalar->value) &&
           scalar->value.integer;
}

/* Is it a constant that no row passes: false or NULL? */
static inline bool scalar_is_never_true(const Scalar *scalar)
{
    return scalar->kind == SCALAR_CONST && !scalar_is_true(scalar);
}

/* Rewrites top-down. `replace` returns a replacement, which is not visited again, or NULL to go on into the
 * args. Subquery bodies are not entered. */
typedef const Scalar *ScalarReplacer(void *context, const Scalar *scalar);
const Scalar *scalar_rewrite(ScalarPool *pool, const Scalar *scalar, ScalarReplacer *replace, void *context);
