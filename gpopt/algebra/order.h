/* Sort orders. They are interned, and NULL is no order. */
#pragma once

#include "gpopt/algebra/optimizer.h"

typedef VECTOR(SortKey) SortKeyList;

typedef struct Order {
    const SortKey *keys;
    uint32_t count;
    ColSet columns;
} Order;

static inline bool collations_agree(Oid a, Oid b)
{
    return (a ? a : COLLATION_DEFAULT) == (b ? b : COLLATION_DEFAULT);
}

/* Drops keys that repeat an earlier one's column and collation. */
const Order *order_intern(Optimizer *opt, const SortKey *keys, uint32_t count);

/* The column's default ascending key. Returns false when its type has no order. */
bool order_default_key(Optimizer *opt, ColId column, SortKey *key);

/* An order that keeps rows with equal `columns` together and then sorts by `rest`. It begins like
 * `preferred` as far as that is possible. Returns false when a column's type has no order. */
bool order_grouping(Optimizer *opt, ColList columns, const Order *preferred, const Order *rest,
                    const Order **order);
