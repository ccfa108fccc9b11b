/* Rewrites of one join into another kind. */
#include "gpopt/algebra/join_keys.h"
#include "gpopt/physical/index.h"
#include "gpopt/rules/rule.h"

/* Rows below which the choice of a join's method cannot matter. */
static const double FEW_ROWS = 1000;

/* SemiJoin(a, b) => Join(a, DISTINCT b), which may build its table from a, or search an index of a.
 * All that the condition asks of b must be equalities with its columns: under any other test, two
 * different rows of b could match one of a. */
static void semi_join_to_distinct_join(Memo *memo, const Member *member)
{
    Optimizer *opt = memo->opt;
    const Expr *join = member->expr;

    if (join->join_kind != JOIN_SEMI || join_is_lateral(join) ||
        join->props.own_traits & (TRAIT_VOLATILE | TRAIT_SUBQUERY))
        return;

    const Expr *left = group_first(member->inputs[0])->expr;
    if (member->inputs[1]->rows < FEW_ROWS && !member->inputs[0]->key_sources.count &&
        !(left->op == OP_GET && index_serves_join(opt, left, join->predicate)))
        return;

    ColSet right = group_props(member->inputs[1])->outputs;
    JoinKeys keys = join_keys_find(opt, join->predicate, left->props.outputs, right);
    ColList columns = { 0 };
    for (uint32_t i = 0; i < keys.keys.count; i++) {
        const JoinKey *key = &keys.keys.items[i];
        ColId column = operand_column(key->operands[1]);

        if (!key->equality.is_default || !key->hashable || column == NO_COLUMN ||
            !collations_agree(key->equality.comparison->collation, column_scalar(opt, column)->collation))
            return;
        vector_push(opt->arena, &columns, column);
    }
    if (columns.count && !bitset_overlaps(build_and(opt, keys.others)->columns, right))
        memo_add(memo, member->group,
                 build_join(opt, JOIN_INNER, member_input(member, 0),
                            build_group_by(opt, member_input(member, 1), columns, (ProjectionList){ 0 }),
                            join->predicate));
}

const Rule join_rewrites[] = {
    { "semi_join_to_distinct_join", RULE_EXPLORES, OP_JOIN, semi_join_to_distinct_join },
    { 0 },
};
