#include "gpopt/normalize/subquery_key.h"

typedef struct SubqueryKey {
    const Scalar *value;
    ColSet reads, partner; /* of the joined columns, those that it reads and that it is compared with */
    ColId column;
} SubqueryKey;

/* The tree with the key computed as low as may be, or NULL if its partner is still in the same rows there.
 * Not on a side that is padded with NULLs: the subquery need not be NULL for those. */
static const Expr *compute_key(Optimizer *opt, const Expr *tree, SubqueryKey *key)
{
    uint32_t sides = tree->op == OP_SELECT || tree->op == OP_PROJECT ? 1
                     : tree->op != OP_JOIN || tree->join_kind == JOIN_FULL
                         ? 0
                         : 1 + (tree->join_kind == JOIN_INNER);

    gpos_check_stack(opt->task);
    for (uint32_t i = 0; i < sides; i++) {
        const Expr *inputs[] = { expr_input(tree, 0), expr_input(tree, tree->inputs.count - 1) };
        bool stays_above_filter = tree->op != OP_JOIN && !bitset_overlaps(key->partner, tree->props.outputs);

        if (!stays_above_filter && bitset_is_subset(key->reads, inputs[i]->props.outputs))
            return (inputs[i] = compute_key(opt, inputs[i], key)) ? build_with_inputs(opt, tree, inputs)
                                                                  : NULL;
    }
    if (bitset_overlaps(key->partner, tree->props.outputs))
        return NULL;
    key->column = build_column(opt, &tree, key->value);
    return tree;
}

const Scalar *join_by_subquery(Optimizer *opt, const Expr **input, const Scalar *conjunct, ColSet joined)
{
    if (opt->settings->can.motions || conjunct->kind != SCALAR_COMPARE || conjunct->comparison != CMP_EQ ||
        (conjunct->traits & (TRAIT_SUBQUERY | TRAIT_VOLATILE)) != TRAIT_SUBQUERY ||
        !rule_is_enabled(opt, RULE_JOIN_BY_SUBQUERY))
        return conjunct;

    const Scalar *operands[] = { conjunct->args[0], conjunct->args[1] };
    uint32_t side = operands[0]->traits & TRAIT_SUBQUERY ? 0 : 1;
    SubqueryKey key = { operands[side], bitset_intersect(opt->arena, operands[side]->columns, joined),
                        bitset_intersect(opt->arena, operands[!side]->columns, joined) };

    if (bitset_is_empty(key.reads) || bitset_is_empty(key.partner) ||
        operands[!side]->traits & TRAIT_SUBQUERY || !bitset_is_subset(key.reads, (*input)->props.outputs))
        return conjunct;

    const Expr *extended = compute_key(opt, *input, &key);
    if (!extended)
        return conjunct;
    rule_note_fired(opt, RULE_JOIN_BY_SUBQUERY);
    *input = extended;
    operands[side] = column_scalar(opt, key.column);
    return scalar_with_args(opt->pool, conjunct, operands);
}
