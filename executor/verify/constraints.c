#include "executor/verify/constraints.h"

#include "naucrates/scalar/dxl.h"

static Expression compile_constraint(ScalarPool *pool, const MdRelation *relation, const DxlNode *predicate)
{
    const Scalar **by_place = ARENA_ARRAY(pool->arena, const Scalar *, relation->column_count);

    for (uint32_t place = 0; place < relation->column_count; place++)
        by_place[place] = scalar_column(pool, place, relation->columns[place].type, -1, 0);

    const Scalar *scalar = scalar_from_constraint(pool, predicate, relation, by_place);
    return (Expression){ scalar, scalar ? scalar_compile(pool, scalar, UNKNOWN_HASH) : NULL };
}

TableRules table_rules_of(ScalarPool *pool, const MdRelation *relation)
{
    const DxlNode *bounds = relation->partition_columns.count ? NULL : relation->partition_constraint;
    TableRules rules = { .relation = relation };

    for (uint32_t i = 0; i < relation->checks.count; i++) {
        const MdCheck *check = md_check(pool->catalog, relation->checks.items[i]);
        Expression test = { 0 };

        if (check && check->predicate)
            test = compile_constraint(pool, relation, check->predicate);
        if (test.scalar)
            vector_push(pool->arena, &rules.checks, test);
    }
    if (bounds && bounds->children.count)
        rules.leaf_bounds = compile_constraint(pool, relation, dxl_child(bounds, 0));
    return rules;
}

static bool is_satisfied(Expression constraint, Arena *scratch, const SqlValue *row)
{
    SqlValue value = scalar_eval(constraint.code, &(EvalContext){ .scratch = scratch, .columns = row });
    return datum_is_null(value) || value.integer;
}

bool table_rules_accept(const TableRules *rules, Arena *scratch, const SqlValue *row)
{
    for (uint32_t place = 0; place < rules->relation->column_count; place++) {
        const MdColumn *column = &rules->relation->columns[place];

        if (column_is_live(column) && !column->nullable && datum_is_null(row[place]))
            return false;
    }
    for (uint32_t i = 0; i < rules->checks.count; i++)
        if (!is_satisfied(rules->checks.items[i], scratch, row))
            return false;
    return true;
}

bool table_rules_fit_leaf(const TableRules *rules, Arena *scratch, const SqlValue *row)
{
    return !rules->leaf_bounds.scalar || is_satisfied(rules->leaf_bounds, scratch, row);
}

static bool share_key(const MdRelation *relation, DxlInts key, const SqlValue *a, const SqlValue *b)
{
    for (uint32_t i = 0; i < key.count; i++) {
        int32_t place = key.items[i];

        if (!column_is_live(&relation->columns[place]) || datum_is_null(a[place]) ||
            datum_is_null(b[place]) || datum_compare(a[place], b[place]))
            return false;
    }
    return key.count;
}

bool table_rules_conflict(const TableRules *rules, const SqlValue *a, const SqlValue *b)
{
    for (uint32_t i = 0; i < rules->relation->keys.count; i++)
        if (share_key(rules->relation, rules->relation->keys.items[i], a, b))
            return true;
    return false;
}
