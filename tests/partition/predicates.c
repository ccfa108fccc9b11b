/* Random predicates, in every form that pruning knows and some that it must leave alone. */
#include "tests/partition/model.h"

enum { MOST_DEPTH = 3, MOST_ITEMS = 4 };

static const Scalar *make(Model *model, Scalar scalar, const Scalar *const *args, uint32_t count)
{
    scalar.typmod = -1;
    scalar.args = args;
    scalar.count = count;
    return scalar_intern(&model->pool, &scalar);
}

static const Scalar *cast_key(Model *model, const Scalar *key, const Comparand *how)
{
    return how->operand == how->key
               ? key
               : make(model, (Scalar){ SCALAR_CAST, how->operand, .op = how->function }, &key, 1);
}

const Scalar *model_compare(Model *model, const Scalar *key, const Comparand *how, Comparison comparison,
                            const Scalar *value)
{
    const Scalar *test =
        scalar_compare_by(&model->pool, comparison, key->collation, cast_key(model, key, how), value);

    return model_roll(model, 3) ? test : scalar_commute(&model->pool, test);
}

static const Comparand *choose_comparand(Model *model, Oid key)
{
    VECTOR(const Comparand *) choices = { 0 };

    for (const Comparand *how = COMPARANDS; how->key; how++)
        if (how->key == key && !(how->is_loose && model->options.tame))
            vector_push(model->arena, &choices, how);
    return choices.items[model_roll(model, choices.count)];
}

static const Scalar *choose_value(Model *model, const Comparand *how)
{
    if (model->options.with_outer && model_roll(model, 2))
        return scalar_column(&model->pool, TABLE_COLUMNS + (ColId)(how - COMPARANDS), how->value, -1, 0);
    return scalar_const(&model->pool,
                        model_roll(model, 20) ? model_constant(model, how->value) : datum_null(how->value));
}

static const Scalar *choose_array(Model *model, const Comparand *how)
{
    const Scalar *items[MOST_ITEMS];
    uint32_t count = model_roll(model, MOST_ITEMS + 1);

    for (uint32_t i = 0; i < count; i++)
        items[i] = choose_value(model, how);
    return make(model, (Scalar){ SCALAR_ARRAY, datum_array_type(how->value), .op = how->value }, items,
                count);
}

static const Scalar *choose_test(Model *model)
{
    ScalarPool *pool = &model->pool;
    bool is_key = model->options.tame || model_roll(model, 8);
    const Scalar *key =
        model->scan.by_place[is_key ? model_roll(model, model->options.levels) : OTHER_COLUMN];
    const Comparand *how = choose_comparand(model, key->type);
    Comparison comparison = model_roll(model, 3) ? CMP_EQ + model_roll(model, CMP_COUNT - CMP_EQ) : CMP_EQ;
    const Scalar *args[] = { cast_key(model, key, how), choose_value(model, how) };
    Scalar test = { .type = TYPE_BOOL, .collation = key->collation };

    test.op = md_comparison(pool->catalog, how->operand, how->value, comparison)->oid;
    switch (model_roll(model, 10)) {
    case 0:
        return scalar_is_null(pool, args[model->options.with_outer && !model_roll(model, 3)]);
    case 1:
        test.kind = SCALAR_DISTINCT;
        test.op = md_comparison(pool->catalog, how->operand, how->value, CMP_EQ)->oid;
        return make(model, test, args, 2);
    case 2:
    case 3:
        test.kind = model_roll(model, 3) ? SCALAR_ANY : SCALAR_ALL;
        args[1] = choose_array(model, how);
        return make(model, test, args, 2);
    case 4:
        if (key->type == TYPE_BOOL)
            return key;
        if (!model->options.tame)
            key = scalar_coalesce(pool, key, scalar_const(pool, model_constant(model, key->type)));
        break;
    }
    return model_compare(model, key, how, comparison, args[1]);
}

static const Scalar *choose_predicate(Model *model, uint32_t depth)
{
    if (!depth || !model_roll(model, 4))
        return choose_test(model);

    const Scalar *first = choose_predicate(model, depth - 1);
    switch (model_roll(model, 10)) {
    case 0:
    case 1:
        return make(model, (Scalar){ SCALAR_NOT, TYPE_BOOL }, &first, 1);
    case 2:
        return scalar_bool_test(&model->pool, model_roll(model, model->options.tame ? 4 : 6), first);
    default:
        return (model_roll(model, 5) < 3 ? scalar_and2 : scalar_or2)(&model->pool, first,
                                                                     choose_predicate(model, depth - 1));
    }
}

const Scalar *model_predicate(Model *model)
{
    return choose_predicate(model, model_roll(model, MOST_DEPTH + 1));
}
