#include "gpopt/physical/index_predicate.h"

#include "gpopt/algebra/build.h"
#include "naucrates/scalar/dxl.h"
#include "naucrates/scalar/logic.h"

#include <math.h>

/* In the form that the Get's own filter has. NULL if it is not spelled out, or reads a column that the Get
 * lacks. */
static const Scalar *predicate_of(Optimizer *opt, const Expr *get, const MdIndex *index, ColSet not_null)
{
    const Table *table = get->table;
    const Scalar *predicate = index->predicate && index->predicate->children.count
                                  ? scalar_from_constraint(opt->pool, dxl_child(index->predicate, 0),
                                                           table->relation, table->by_place)
                                  : NULL;

    return predicate ? scalar_simplify_filter(opt->pool, predicate, not_null) : NULL;
}

bool index_holds_rows(Optimizer *opt, const Expr *get, uint32_t number, const MdIndex *index,
                      ScalarList conjuncts)
{
    if (!index->predicate || get->table->relation->index_is_implied[number])
        return true;

    const Scalar *filter = scalar_and2(opt->pool, get->predicate, build_and(opt, conjuncts));
    ColSet not_null =
        bitset_union(opt->arena, get->props.not_null, scalar_not_null_columns(opt->pool, filter));
    const Scalar *predicate = predicate_of(opt, get, index, not_null);

    return predicate && scalar_implies(opt->pool, filter, predicate);
}

ScalarList index_implied_conjuncts(Optimizer *opt, const Expr *get, const MdIndex *index,
                                   ScalarList conjuncts)
{
    const Scalar *predicate = predicate_of(opt, get, index, BITSET_EMPTY);
    unsigned kept_traits = TRAIT_SUBQUERY | (get->table->has_security_filter ? TRAIT_LEAKY : 0);
    ScalarList implied = { 0 };

    for (uint32_t i = 0; predicate && i < conjuncts.count; i++) {
        const Scalar *conjunct = conjuncts.items[i];

        if (!(conjunct->traits & kept_traits) && scalar_implies(opt->pool, predicate, conjunct))
            vector_push(opt->arena, &implied, conjunct);
    }
    return implied;
}

/* The host's count of the index's rows is better than an estimate, but only the predicate tells how they are
 * spread over the condition's columns. */
double index_selectivity(Optimizer *opt, const Expr *get, Stats *table, const MdIndex *index,
                         const Scalar *condition)
{
    if (!index->predicate)
        return stats_selectivity(table, condition);

    const Scalar *predicate = predicate_of(opt, get, index, BITSET_EMPTY);
    double estimated = predicate ? stats_selectivity(table, predicate) : 1;
    double held = dxl_attr(index->predicate, ATTR_Selectivity)
                      ? fmin(fmax(dxl_real(index->predicate, ATTR_Selectivity), 0), 1)
                      : estimated;
    double both =
        stats_selectivity(table, predicate ? scalar_and2(opt->pool, predicate, condition) : condition);

    return both < estimated ? held * both / estimated : held;
}
