/* A cache in front of a nested loop's inner side, where the outer rows repeat their keys. */
#include "translate/postgres/plan/builder.h"

#include <catalog/pg_statistic.h>
#include <executor/nodeHash.h>
#include <optimizer/clauses.h>
#include <optimizer/cost.h>

#include <math.h>

/* Lookups per key from which the hits repay the misses. */
static const double LEAST_REPETITION = 4;
/* Bytes that the executor spends on a cached key or row besides its values. */
static const double ENTRY_OVERHEAD = 80;

static double count_table_values(const Builder *builder, const Var *column)
{
    const RangeTblEntry *entry = statement_entry(builder->statement, column->varno);
    HeapTuple row = entry->rtekind != RTE_RELATION
                        ? NULL
                        : SearchSysCacheCopy3(STATRELATTINH, ObjectIdGetDatum(entry->relid),
                                              Int16GetDatum(column->varattno), BoolGetDatum(false));
    double distinct = row ? ((Form_pg_statistic)GETSTRUCT(row))->stadistinct : 0;

    if (distinct < 0)
        distinct *= -statement_open(builder->statement, entry->relid, NoLock)->rd_rel->reltuples;
    return distinct > 0 ? distinct : HUGE_VAL;
}

/* At most as many as its table has, or as any operator on the way from there returns rows. */
static double count_values(const Builder *builder, const Plan *plan, AttrNumber position)
{
    double most = HUGE_VAL;

    while (plan) {
        const Var *column = (Var *)list_nth_node(TargetEntry, plan->targetlist, position - 1)->expr;

        most = Min(most, plan->plan_rows);
        if (!IsA(column, Var) || column->varno == INDEX_VAR)
            break;
        if (!IS_SPECIAL_VARNO(column->varno))
            return Min(most, count_table_values(builder, column));
        /* An inner side's estimate is for one lookup. */
        if (column->varno == INNER_VAR && IsA(plan, NestLoop))
            break;
        plan = column->varno == INNER_VAR ? plan->righttree : plan->lefttree;
        position = column->varattno;
    }
    return most;
}

static bool is_repeatable(const Plan *plan)
{
    Node *expressions = (Node *)plan_list_expressions(plan);

    FOR_EACH (Plan, input, plan_list_inputs(plan))
        if (!is_repeatable(input))
            return false;
    return !plan->initPlan && !contain_volatile_functions(expressions) && !contain_subplans(expressions);
}

Plan *memoize_if_repeated(Builder *builder, const Plan *outer, Plan *inner, const Boundary *boundary)
{
    double keys = 1;

    if (!enable_memoize || !boundary->arguments || outer->plan_rows < LEAST_REPETITION)
        return inner;
    FOR_EACH (Var, argument, boundary->arguments) {
        if (!lookup_type_cache(argument->vartype, TYPECACHE_HASH_PROC)->hash_proc)
            return inner;
        keys *= count_values(builder, outer, argument->varattno);
    }
    if (keys * LEAST_REPETITION > outer->plan_rows || !is_repeatable(inner) ||
        keys * (ENTRY_OVERHEAD + inner->plan_rows * (ENTRY_OVERHEAD + inner->plan_width)) >
            (double)get_hash_memory_limit())
        return inner;

    Memoize *cache = makeNode(Memoize);
    cache->param_exprs = boundary->parameters.values;
    cache->numKeys = list_length(cache->param_exprs);
    cache->hashOperators = PALLOC_ARRAY(Oid, cache->numKeys);
    cache->collations = PALLOC_ARRAY(Oid, cache->numKeys);
    FOR_EACH (Param, key, cache->param_exprs) {
        cache->hashOperators[PLACE_OF(key)] = lookup_type_cache(key->paramtype, TYPECACHE_EQ_OPR)->eq_opr;
        cache->collations[PLACE_OF(key)] = key->paramcollid;
        cache->keyparamids = bms_add_member(cache->keyparamids, key->paramid);
    }
    cache->binary_mode = true; /* the inner side may tell equal values apart, such as 1.0 and 1.00 */
    return plan_wrap(cache, inner);
}
