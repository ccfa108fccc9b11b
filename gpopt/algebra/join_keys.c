#include "gpopt/algebra/join_keys.h"

static bool is_integer(Oid type)
{
    return type == TYPE_INT2 || type == TYPE_INT4 || type == TYPE_INT8;
}

bool types_hash_alike(Oid a, Oid b)
{
    return a == b || (is_integer(a) && is_integer(b)) ||
           ((a == TYPE_TEXT || a == TYPE_VARCHAR) && (b == TYPE_TEXT || b == TYPE_VARCHAR));
}

Oid type_hash_family(Optimizer *opt, Oid oid)
{
    if (opt->settings->hash_families == HASH_FAMILIES_IGNORED)
        return 0;

    const MdType *type = md_type(opt->catalog, oid);
    if (!type)
        return 0;
    return opt->settings->hash_families == HASH_FAMILIES_LEGACY ? type->legacy_distribution_family
                                                                : type->distribution_family;
}

static void classify(Optimizer *opt, JoinKey *key)
{
    const MdOperator *op = key->equality.comparison->operator_md;
    const MdType *left = md_type(opt->catalog, key->operands[0]->type);
    const MdType *right = md_type(opt->catalog, key->operands[1]->type);

    if (!left || !right)
        return;
    if (key->equality.is_default) {
        key->hashable = left->hashable && right->hashable && types_hash_alike(left->oid, right->oid);
        key->family = type_hash_family(opt, left->oid);
    } else {
        key->hashable = true;
        key->family = opt->settings->hash_families == HASH_FAMILIES_LEGACY && op->legacy_hash_family
                          ? op->legacy_hash_family
                          : op->hash_family;
    }
    key->colocating = key->hashable && left->redistributable && right->redistributable;
    key->hashable &= !key->equality.null_safe || opt->settings->can.null_safe_hash_join;
}

JoinKeys join_keys_find(Optimizer *opt, const Scalar *predicate, ColSet left, ColSet right)
{
    ScalarList conjuncts = scalar_conjuncts(opt->pool, predicate);
    JoinKeys found = { 0 };

    for (uint32_t i = 0; i < conjuncts.count; i++) {
        JoinKey key = { .conjunct = conjuncts.items[i] };

        if (!equality_read_between(opt, key.conjunct, left, &key.equality) ||
            !bitset_is_subset(key.equality.left->columns, left) ||
            bitset_is_empty(key.equality.right->columns) ||
            !bitset_is_subset(key.equality.right->columns, right)) {
            vector_push(opt->arena, &found.others, key.conjunct);
            continue;
        }
        key.operands[0] = key.equality.left;
        key.operands[1] = key.equality.right;
        classify(opt, &key);
        vector_push(opt->arena, &found.keys, key);
    }
    return found;
}

const Scalar *join_key_oriented(Optimizer *opt, const JoinKey *key, uint32_t first)
{
    const Scalar *comparison = key->equality.comparison;
    const MdOperator *op = comparison->operator_md;

    if (comparison->args[0] == key->operands[first])
        return key->conjunct;

    Oid commutator = op->left_type == op->right_type ? op->oid : op->commutator;
    if (!commutator)
        return NULL;
    return (key->equality.null_safe ? scalar_not_distinct : scalar_compare)(
        opt->pool, commutator, comparison->collation, comparison->args[1], comparison->args[0]);
}

bool join_key_sort_key(Optimizer *opt, const JoinKey *key, uint32_t side, SortKey *sort_key)
{
    ColId column = operand_column(key->operands[side]);
    const MdType *type = md_type(opt->catalog, key->operands[side]->type);

    return key->equality.is_default && !key->equality.null_safe && column != NO_COLUMN && type &&
           type->merge_joinable && types_hash_alike(key->operands[0]->type, key->operands[1]->type) &&
           order_default_key(opt, column, sort_key) &&
           collations_agree(sort_key->collation, key->equality.comparison->collation);
}
