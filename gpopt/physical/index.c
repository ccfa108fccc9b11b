#include "gpopt/physical/index.h"

#include "gpopt/algebra/build.h"
#include "gpopt/physical/index_predicate.h"
#include "gpopt/rules/rule.h"

/* The length that is assumed for an array that is not spelled out. */
static const double UNKNOWN_ARRAY_LENGTH = 10;

bool index_can_be_partial(const Optimizer *opt)
{
    return !opt->settings->can.listed_partitions && rule_is_enabled(opt, RULE_PARTIAL_INDEXES);
}

const MdIndex *index_of_search(Optimizer *opt, const Expr *get, uint32_t number, const MdIndex *partial,
                               ScalarList conjuncts)
{
    const MdRelation *relation = get->table->relation;
    const MdIndex *index = md_relation_index(opt->catalog, relation, number);

    if (!index || (relation->index_is_partial[number] && index != partial))
        return NULL;
    return index_holds_rows(opt, get, number, index, conjuncts) ? index : NULL;
}

const MdIndex *index_of_scan(Optimizer *opt, const Expr *get, uint32_t number, const MdIndex *partial)
{
    return index_of_search(opt, get, number, partial, (ScalarList){ 0 });
}

/* One that serves the whole scan or a part of it. */
static const MdIndex *index_of_any_part(Optimizer *opt, const Expr *get, uint32_t number,
                                        ScalarList conjuncts)
{
    const MdRelation *relation = get->table->relation;
    const MdIndex *partial = relation->index_is_partial[number] && index_can_be_partial(opt)
                                 ? md_relation_index(opt->catalog, relation, number)
                                 : NULL;

    return index_of_search(opt, get, number, partial, conjuncts);
}

const Scalar *index_key_column(const Expr *get, const MdIndex *index, uint32_t key)
{
    return get->table->by_place[index->key_columns.items[key]];
}

static bool is_key(const Scalar *operand, const Scalar *key)
{
    while (operand->kind == SCALAR_CAST && !operand->op)
        operand = operand->args[0];
    return operand == key;
}

/* Where the metadata names no families, only a type's own comparisons are known to be in them. */
static bool in_family(const MdIndex *index, uint32_t key, const Scalar *condition)
{
    const MdOperator *op = condition->operator_md;

    if (op && op->families.count && key < index->families.count) {
        for (uint32_t i = 0; i < op->families.count; i++)
            if (op->families.items[i] == index->families.items[key])
                return true;
        return false;
    }
    if (index->kind == INDEX_HASH)
        return condition->comparison == CMP_EQ;
    return index->kind <= INDEX_BITMAP && condition->comparison != CMP_OTHER &&
           condition->comparison != CMP_NE;
}

/* `flag` and NOT `flag` are comparisons in disguise. */
static const Scalar *spell_out(Optimizer *opt, const Scalar *conjunct, const Scalar *key)
{
    bool negated = conjunct->kind == SCALAR_NOT;

    if ((negated ? conjunct->args[0] : conjunct) != key)
        return conjunct;
    return scalar_compare_by(opt->pool, CMP_EQ, 0, key, scalar_bool(opt->pool, !negated));
}

/* The conjunct as a condition on this key, or NULL. */
static const Scalar *condition_on(Optimizer *opt, const Expr *get, const MdIndex *index, uint32_t key,
                                  const Scalar *conjunct, bool for_bitmap)
{
    const Scalar *column = index_key_column(get, index, key);
    bool is_modern = opt->settings->can.ordered_index_scan && index->kind == INDEX_BTREE;
    bool finds_nulls = is_modern || (opt->settings->can.ordered_index_scan && index->kind == INDEX_BRIN);

    if (!bitset_has(conjunct->columns, column->column) ||
        conjunct->traits & (TRAIT_VOLATILE | TRAIT_SUBQUERY) ||
        (get->table->has_security_filter && conjunct->traits & TRAIT_LEAKY))
        return NULL;
    if (conjunct->kind == SCALAR_IS_NULL || conjunct->kind == SCALAR_IS_NOT_NULL)
        return finds_nulls && conjunct->args[0] == column ? conjunct : NULL;

    const Scalar *condition = spell_out(opt, conjunct, column);
    if (condition && condition->kind == SCALAR_COMPARE && !is_key(condition->args[0], column))
        condition = scalar_commute(opt->pool, condition);
    if (!condition ||
        !(condition->kind == SCALAR_COMPARE || (condition->kind == SCALAR_ANY && (for_bitmap || is_modern))))
        return NULL;
    return is_key(condition->args[0], column) &&
                   !bitset_overlaps(condition->args[1]->columns, get->props.outputs) &&
                   collations_agree(condition->collation, column->collation) &&
                   in_family(index, key, condition)
               ? condition
               : NULL;
}

static double list_length(const Scalar *array)
{
    if (array->kind == SCALAR_CONST && array->value.kind == DATUM_ARRAY)
        return array->value.array->count;
    return array->kind == SCALAR_ARRAY ? array->count : UNKNOWN_ARRAY_LENGTH;
}

IndexSearch index_match(Optimizer *opt, const Expr *get, const MdIndex *index, ScalarList conjuncts,
                        bool for_bitmap)
{
    IndexSearch search = { index, .implied = index_implied_conjuncts(opt, get, index, conjuncts),
                           .probes = 1 };
    bool narrows = true; /* a sorted index is narrowed only by keys that follow equalities */

    for (uint32_t key = 0; key < index->key_columns.count; key++) {
        bool has_equality = false;
        bool is_pinned = false;

        for (uint32_t i = 0; i < conjuncts.count && index_key_column(get, index, key); i++) {
            const Scalar *condition = condition_on(opt, get, index, key, conjuncts.items[i], for_bitmap);

            if (!condition)
                continue;
            vector_push(opt->arena, &search.conditions, condition);
            vector_push(opt->arena, &search.conjuncts, conjuncts.items[i]);
            if (narrows)
                vector_push(opt->arena, &search.bounding, conjuncts.items[i]);
            if (condition->kind == SCALAR_ANY) {
                search.has_list = true;
                search.probes *= narrows ? list_length(condition->args[1]) : 1;
            }
            has_equality |= condition->comparison == CMP_EQ;
            is_pinned |= condition->comparison == CMP_EQ && condition->kind == SCALAR_COMPARE;
        }
        search.pinned_keys += is_pinned && search.pinned_keys == key;
        narrows &= has_equality || index->kind > INDEX_BITMAP;
    }
    return search;
}

bool index_serves_join(Optimizer *opt, const Expr *get, const Scalar *predicate)
{
    uint32_t index_count = get->table->relation->indexes.count;
    ScalarList terms = { 0 };

    if (!index_count)
        return false;

    ScalarList conjuncts = scalar_conjuncts(opt->pool, predicate);
    for (uint32_t i = 0; i < conjuncts.count; i++)
        scalar_flatten(opt->arena, conjuncts.items[i], SCALAR_OR, &terms);
    for (uint32_t i = 0, count = terms.count; i < count; i++)
        if (terms.items[i]->kind == SCALAR_AND)
            conjuncts_add(opt, &terms, terms.items[i]);
    for (uint32_t number = 0; number < index_count; number++) {
        const MdIndex *index = index_of_any_part(opt, get, number, conjuncts);

        if (index && index_match(opt, get, index, terms, true).conditions.count)
            return true;
    }
    return false;
}

/* Neither a lookup nor an extremum misses the rows where the column is NULL. */
static const MdIndex *index_for_values(Optimizer *opt, const Expr *get, uint32_t number, ColId column)
{
    const MdIndex *index = md_relation_index(opt->catalog, get->table->relation, number);
    const Scalar *has_value =
        index && index->predicate ? scalar_is_not_null(opt->pool, column_scalar(opt, column)) : NULL;

    return index_of_any_part(opt, get, number, (ScalarList){ &has_value, has_value != NULL });
}

bool index_leads_with(Optimizer *opt, const Expr *get, ColId column)
{
    for (uint32_t number = 0; number < get->table->relation->indexes.count; number++) {
        const MdIndex *index = index_for_values(opt, get, number, column);

        if (index && index->kind != INDEX_BRIN && index->key_columns.count &&
            index_key_column(get, index, 0) == column_scalar(opt, column))
            return true;
    }
    return false;
}

bool index_sorts_by(Optimizer *opt, const Expr *get, ColId column)
{
    for (uint32_t number = 0; number < get->table->relation->indexes.count; number++) {
        const MdIndex *index = get->table->relation->index_is_partial[number]
                                   ? NULL
                                   : index_for_values(opt, get, number, column);

        for (uint32_t key = 0; index && index->can_order && key < index->key_columns.count; key++)
            if (index_key_column(get, index, key) == column_scalar(opt, column))
                return true;
    }
    return false;
}

const Order *index_order(Optimizer *opt, const Expr *get, const MdIndex *index, uint32_t skipped,
                         bool backward)
{
    SortKeyList keys = { 0 };

    for (uint32_t key = skipped; key < index->key_columns.count && index_key_column(get, index, key); key++) {
        const Scalar *column = index_key_column(get, index, key);
        const MdType *type = md_type(opt->catalog, column->type);
        Oid op = type ? type->operators[index->descending[key] != backward ? CMP_GT : CMP_LT] : 0;

        if (!op || !in_family(index, key, scalar_compare(opt->pool, op, column->collation, column, column)))
            break;
        vector_push(opt->arena, &keys,
                    (SortKey){ column->column, op, column->collation, index->nulls_first[key] != backward });
    }
    return order_intern(opt, keys.items, keys.count);
}

bool index_returns(const Expr *get, const MdIndex *index, ColSet columns)
{
    uint32_t returned = 0;

    for (uint32_t i = 0; i < get->columns.count; i++) {
        if (!bitset_has(columns, get->columns.items[i]))
            continue;
        for (returned = 0; returned < index->returnable_columns.count; returned++)
            if ((uint32_t)index->returnable_columns.items[returned] == get->table->places[i])
                break;
        if (returned == index->returnable_columns.count)
            return false;
    }
    return index->returnable_columns.count;
}
