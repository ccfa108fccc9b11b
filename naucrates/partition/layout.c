/* Checking and indexing a tree of partitions, and finding a node's child. */
#include "naucrates/partition/index.h"

#include <stdlib.h>

typedef VECTOR(const PartitionNode *) NodeList;

PartitionKey partition_key_at(const MdRelation *relation, uint32_t place)
{
    return (PartitionKey){ place, relation->columns[place].type, relation->columns[place].collation };
}

static _Noreturn void reject(Arena *arena, const PartitionNode *node, const char *fault)
{
    gpos_raise(arena->task, ERROR_INPUT, "partition %s %s", node->name, fault);
}

static _Noreturn void reject_overlap(Arena *arena, const PartitionNode *a, const PartitionNode *b)
{
    gpos_raise(arena->task, ERROR_INPUT, "partitions %s and %s overlap", a->name, b->name);
}

/* -1 for MINVALUE, 1 for MAXVALUE and 0 for a value. */
static int infinity_at(PartitionBound bound, uint32_t key, uint32_t key_count)
{
    return key < bound.count || key == key_count ? 0 : bound.then_maximum ? 1 : -1;
}

static int compare_bounds(PartitionBound a, PartitionBound b, uint32_t key_count)
{
    uint32_t key = 0;

    for (; key < a.count && key < b.count; key++) {
        int order = datum_compare(a.values[key], b.values[key]);

        if (order)
            return order;
    }
    return infinity_at(a, key, key_count) - infinity_at(b, key, key_count);
}

static bool ends_before(PartitionBound high, PartitionBound low, uint32_t key_count)
{
    int order = compare_bounds(high, low, key_count);
    return order < 0 || (!order && !(high.inclusive && low.inclusive && high.count == key_count));
}

static RangeEnd first_key_end(PartitionBound bound, uint32_t key_count)
{
    return bound.count ? (RangeEnd){ bound.values[0], bound.inclusive || key_count > 1 } : (RangeEnd){ 0 };
}

static ValueSet values_of_child(Arena *arena, const PartitionNode *node, const PartitionNode *child)
{
    if (node->kind == PARTITION_HASH) {
        if (child->is_default || child->remainder >= child->modulus)
            reject(arena, child, "needs a remainder that is less than its modulus");
        return value_set_all();
    }
    if (child->is_default)
        return (ValueSet){ 0 };
    if (node->kind == PARTITION_LIST)
        return value_set_of_points(arena, child->list.items, child->list.count);
    if (ends_before(child->high, child->low, node->key_count))
        reject(arena, child, "has an empty range");
    return value_set_of_range(arena, (ValueRange){ first_key_end(child->low, node->key_count),
                                                   first_key_end(child->high, node->key_count) });
}

static void check_values_apart(Arena *arena, const PartitionNode *node, const ValueIndex *index)
{
    PartitionNode *const *children = node->children.items;
    const IndexEntry *entries = index->entries.items;

    if (index->overlapping)
        reject_overlap(arena, children[entries[entries[index->overlapping - 1].farthest].child],
                       children[entries[index->overlapping].child]);
    if (index->with_null.count > 1)
        reject_overlap(arena, children[index->with_null.items[0]], children[index->with_null.items[1]]);
    if (index->unrestricted.count && index->unrestricted.count + index->entries.count > 1)
        reject_overlap(arena, children[index->unrestricted.items[0]],
                       children[index->entries.count ? entries[0].child : index->unrestricted.items[1]]);
}

static int by_bounds(const void *a, const void *b)
{
    const PartitionNode *x = *(const PartitionNode *const *)a, *y = *(const PartitionNode *const *)b;

    if (x->parent->kind == PARTITION_RANGE) {
        int order = compare_bounds(x->low, y->low, x->parent->key_count);
        return order ? order : y->low.inclusive - x->low.inclusive;
    }
    if (x->modulus != y->modulus)
        return x->modulus < y->modulus ? -1 : 1;
    return (x->remainder > y->remainder) - (x->remainder < y->remainder);
}

/* The first of the sorted children, from `low` up to `high`, that is not before this modulus and remainder.
 */
static uint32_t first_from(const PartitionNode *const *sorted, uint32_t low, uint32_t high, uint32_t modulus,
                           uint32_t remainder)
{
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (sorted[middle]->modulus == modulus && sorted[middle]->remainder < remainder)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Among the first `count` sorted children. Each modulus divides the next, so there are few of them. */
static const PartitionNode *find_by_hash(const PartitionNode *node, uint32_t count, uint64_t hash)
{
    const PartitionNode *const *sorted = node->index->sorted.items;

    for (uint32_t next = 0; next < count;) {
        uint32_t modulus = sorted[next]->modulus, remainder = (uint32_t)(hash % modulus);

        next = first_from(sorted, next, count, modulus, remainder);
        if (next < count && sorted[next]->modulus == modulus && sorted[next]->remainder == remainder)
            return sorted[next];
        next = first_from(sorted, next, count, modulus, modulus);
    }
    return NULL;
}

static void sort_children(Arena *arena, const PartitionNode *node, PartitionIndex *index)
{
    for (uint32_t i = 0; i < node->children.count; i++)
        if (!node->children.items[i]->is_default)
            vector_push(arena, &index->sorted, node->children.items[i]);
    if (index->sorted.count > 1)
        qsort(index->sorted.items, index->sorted.count, sizeof *index->sorted.items, by_bounds);
    for (uint32_t i = 1; i < index->sorted.count; i++) {
        const PartitionNode *before = index->sorted.items[i - 1], *child = index->sorted.items[i];

        if (node->kind == PARTITION_HASH && child->modulus % before->modulus)
            reject(arena, child, "has a modulus that is not a multiple of every smaller one");
        if (node->kind == PARTITION_HASH)
            before = find_by_hash(node, i, child->remainder);
        if (node->kind == PARTITION_HASH ? before != NULL
                                         : !ends_before(before->high, child->low, node->key_count))
            reject_overlap(arena, before, child);
    }
}

static bool is_found_by_value(const PartitionNode *node)
{
    return node->index->listed || (node->kind != PARTITION_HASH && node->key_count == 1);
}

static void index_children(Arena *arena, PartitionNode *node)
{
    PartitionIndex *index = ARENA_NEW(arena, PartitionIndex);
    ValueSet *sets = ARENA_ARRAY(arena, ValueSet, node->children.count);
    PartitionNode *default_child = NULL;

    if (node->kind == PARTITION_LIST && node->key_count > 1)
        reject(arena, node, "has a list of several columns");
    node->index = index;
    for (uint32_t i = 0; i < node->children.count; i++) {
        PartitionNode *child = node->children.items[i];

        if (child->is_default && default_child)
            reject_overlap(arena, default_child, child);
        if (child->is_default) {
            index->default_child = default_child = child;
            index->default_position = i;
        }
        child->parent = node;
        child->depth = node->depth + 1;
        child->values = sets[i] = values_of_child(arena, node, child);
    }

    ValueIndex by_value = value_index_build(arena, node->keys[0].type, sets, node->children.count);
    index->by_key = arena_copy(arena, &by_value, sizeof by_value);
    if (is_found_by_value(node))
        check_values_apart(arena, node, &by_value);
    else
        sort_children(arena, node, index);
    if (default_child)
        default_child->values =
            node->key_count > 1
                ? value_set_all()
                : value_set_complement(arena, value_set_union(arena, sets, node->children.count));
}

static void finish_node(Arena *arena, PartitionNode *node, NodeList *leaves)
{
    gpos_check_stack(arena->task);
    node->first_leaf = leaves->count;
    if (node->key_count)
        index_children(arena, node);
    else
        vector_push(arena, leaves, node);
    for (uint32_t i = 0; i < node->children.count; i++)
        finish_node(arena, node->children.items[i], leaves);
    node->leaf_count = leaves->count - node->first_leaf;
}

const PartitionLayout *partition_layout_finish(Arena *arena, PartitionNode *root)
{
    NodeList leaves = { 0 };

    root->values = value_set_all();
    finish_node(arena, root, &leaves);
    return arena_copy(arena, &(PartitionLayout){ root, leaves.items, leaves.count }, sizeof(PartitionLayout));
}

static const PartitionNode *find_by_bounds(const PartitionNode *node, const SqlValue *key)
{
    PartitionBound row = { key, node->key_count, .inclusive = true };

    for (uint32_t i = 0; i < node->key_count; i++)
        if (datum_is_null(key[i]))
            return NULL;
    for (uint32_t low = 0, high = node->index->sorted.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const PartitionNode *child = node->index->sorted.items[middle];

        if (ends_before(child->high, row, node->key_count))
            low = middle + 1;
        else if (ends_before(row, child->low, node->key_count))
            high = middle;
        else
            return child;
    }
    return NULL;
}

const PartitionNode *partition_find_child_from(Arena *scratch, const PartitionNode *node, const SqlValue *key,
                                               uint32_t *hint)
{
    const PartitionIndex *index = node->index;

    if (is_found_by_value(node)) {
        uint32_t child = value_index_find(index->by_key, key[0], hint);
        return child == NO_CHILD ? index->default_child : node->children.items[child];
    }
    if (node->kind == PARTITION_HASH)
        return find_by_hash(node, index->sorted.count,
                            datum_hash_partition_key(scratch, key, node->key_count));

    const PartitionNode *child = find_by_bounds(node, key);
    return child ? child : index->default_child;
}

const PartitionNode *partition_find_child(Arena *scratch, const PartitionNode *node, const SqlValue *key)
{
    return partition_find_child_from(scratch, node, key, &(uint32_t){ NO_CHILD });
}

Bitset partition_children_with(Arena *arena, const PartitionNode *node, uint32_t key, ValueSet values)
{
    const PartitionIndex *index = node->index;

    if (key && !index->listed)
        return bitset_first(arena, node->children.count);

    Bitset children = value_index_search(arena, &index->by_key[key], node->children.count, values);
    if (index->default_child && value_set_overlaps(index->default_child->values, values))
        children = bitset_add(arena, children, index->default_position);
    return children;
}
