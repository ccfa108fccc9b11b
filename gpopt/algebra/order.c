#include "gpopt/algebra/order.h"

static bool order_matches(const void *item, const void *key)
{
    const Order *a = item;
    const Order *b = key;

    if (a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++) {
        SortKey x = a->keys[i];
        SortKey y = b->keys[i];

        if (x.column != y.column || x.op != y.op || x.collation != y.collation ||
            x.nulls_first != y.nulls_first)
            return false;
    }
    return true;
}

static bool repeats(const Order *order, SortKey key)
{
    if (!bitset_has(order->columns, key.column))
        return false;
    for (uint32_t i = 0; i < order->count; i++)
        if (order->keys[i].column == key.column && order->keys[i].op == key.op &&
            collations_agree(order->keys[i].collation, key.collation))
            return true;
    return false;
}

const Order *order_intern(Optimizer *opt, const SortKey *keys, uint32_t count)
{
    if (!count)
        return NULL;

    SortKey *kept = arena_alloc(opt->arena, count * sizeof *kept);
    Order model = { .keys = kept };
    uint32_t hash = 0;

    for (uint32_t i = 0; i < count; i++) {
        if (repeats(&model, keys[i]))
            continue;
        kept[model.count++] = keys[i];
        model.columns = bitset_add(opt->arena, model.columns, keys[i].column);
        hash = hash_mix(hash, (uint64_t)keys[i].column << 32 | keys[i].op);
    }

    Order *order = hash_set_find(&opt->orders, hash, order_matches, &model);
    if (!order) {
        order = arena_copy(opt->arena, &model, sizeof model);
        hash_set_add(opt->arena, &opt->orders, hash, order);
    }
    return order;
}

bool order_default_key(Optimizer *opt, ColId column, SortKey *key)
{
    const Scalar *scalar = column_scalar(opt, column);
    const MdType *type = md_type(opt->catalog, scalar->type);

    if (!type || !type->operators[CMP_LT])
        return false;
    *key = (SortKey){ .column = column, .op = type->operators[CMP_LT], .collation = scalar->collation };
    return true;
}

/* Only the type's own operators put equal values next to each other. */
static bool key_groups(Optimizer *opt, SortKey key)
{
    const MdType *type = md_type(opt->catalog, column_scalar(opt, key.column)->type);

    return type && (key.op == type->operators[CMP_LT] || key.op == type->operators[CMP_GT]);
}

bool order_grouping(Optimizer *opt, ColList columns, const Order *preferred, const Order *rest,
                    const Order **order)
{
    ColSet wanted = columns_as_set(opt, columns);
    ColSet placed = BITSET_EMPTY;
    SortKeyList keys = { 0 };

    for (uint32_t i = 0; preferred && i < preferred->count; i++) {
        SortKey key = preferred->keys[i];

        if (!bitset_has(wanted, key.column) || !key_groups(opt, key))
            break;
        vector_push(opt->arena, &keys, key);
        placed = bitset_add(opt->arena, placed, key.column);
    }
    for (uint32_t i = 0; i < columns.count; i++) {
        SortKey key;

        if (bitset_has(placed, columns.items[i]))
            continue;
        if (!order_default_key(opt, columns.items[i], &key))
            return false;
        vector_push(opt->arena, &keys, key);
    }
    for (uint32_t i = 0; rest && i < rest->count; i++)
        vector_push(opt->arena, &keys, rest->keys[i]);
    *order = order_intern(opt, keys.items, keys.count);
    return true;
}
