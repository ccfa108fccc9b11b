/* Index searches. An index is a fragment's rows sorted by its keys, made when it is first needed. */
#include "executor/operators/scan.h"

#include <glib.h>

/* A condition `key comparison value`, which binary search can apply. */
typedef struct KeyBound {
    uint32_t key;
    Comparison comparison;
    const CompiledScalar *value;
} KeyBound;

struct IndexSearch {
    DxlTag tag;
    VECTOR(const IndexSearch *) operands; /* of a BitmapAnd or a BitmapOr */

    uint32_t number; /* among the scan's probes */
    const MdIndex *index;
    Ordering order; /* over stored rows */
    VECTOR(KeyBound) bounds;
    const CompiledScalar *condition;
    bool partial;
    const CompiledScalar *coverage;  /* of a partial index, outside the default partitions */
    const CompiledScalar *predicate; /* that its rows pass, or NULL */
    bool ordered, backward;
};

struct SortedLeaf {
    Positions positions;
    bool built;
};

typedef struct Sorting {
    Ordering order;
    RowList rows;
} Sorting;

static int compare_by_keys(const void *a, const void *b, void *context)
{
    const Sorting *sorting = context;

    return rows_compare(sorting->order, sorting->rows.items[*(const uint32_t *)a],
                        sorting->rows.items[*(const uint32_t *)b]);
}

static int compare_positions(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void sort_positions(Positions *positions)
{
    if (positions->count > 1)
        qsort(positions->items, positions->count, sizeof *positions->items, compare_positions);
}

/* A partial index has the rows within its bounds, and those of the default partitions that it names. */
static bool index_covers(ScanCursor *self, const IndexSearch *search, const SqlValue *row)
{
    bool in_default = false;

    if (!search->partial || !self->table->layout)
        return true;
    for (const PartitionNode *node = self->table->layout->leaves[self->leaf]; node->parent;
         node = node->parent) {
        if (node->is_default &&
            !dxl_ints_has(dxl_ints(search->index->partition_constraint, ATTR_DefaultPartition),
                          node->depth - 1))
            return false;
        in_default |= node->is_default;
    }
    scan_visit(self, row);
    return in_default || cursor_passes(&self->cursor, search->coverage);
}

static Positions sorted_positions(ScanCursor *self, const IndexSearch *search)
{
    Arena *arena = &self->cursor.store;

    if (!self->indexes)
        self->indexes = ARENA_ARRAY(arena, SortedLeaf *, ((const Scan *)self->cursor.op)->probe_count);
    if (!self->indexes[search->number])
        self->indexes[search->number] = ARENA_ARRAY(arena, SortedLeaf, table_leaf_count(self->table));

    SortedLeaf *leaf = &self->indexes[search->number][self->leaf];
    if (leaf->built)
        return leaf->positions;
    for (uint32_t i = 0; i < self->fragment.count; i++) {
        if (!index_covers(self, search, self->fragment.items[i]))
            cursor_raise(&self->cursor, ERROR_INTERNAL,
                         "the partial index \"%s\" does not cover partition \"%s\"", search->index->name,
                         self->table->layout->leaves[self->leaf]->name);
        if (search->predicate)
            scan_visit(self, self->fragment.items[i]);
        if (cursor_passes(&self->cursor, search->predicate))
            vector_push(arena, &leaf->positions, i);
    }
    if (leaf->positions.count > 1)
        g_qsort_with_data(leaf->positions.items, (int)leaf->positions.count, sizeof(uint32_t),
                          compare_by_keys, &(Sorting){ search->order, self->fragment });
    leaf->built = true;
    return leaf->positions;
}

/* How many of the rows come before the value in the index, or also equal it. */
static uint32_t count_before(const ScanCursor *self, Positions range, OrderKey key, SqlValue value,
                             bool or_equal)
{
    uint32_t low = 0, high = range.count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (order_key_compare(key, self->fragment.items[range.items[middle]][key.index], value) < or_equal)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Positions apply_bound(ScanCursor *self, Positions range, OrderKey key, KeyBound bound)
{
    SqlValue value = cursor_eval(&self->cursor, bound.value);
    bool equal = bound.comparison == CMP_EQ;
    bool inclusive = bound.comparison != CMP_LT && bound.comparison != CMP_GT;
    bool ends = (bound.comparison == CMP_LT || bound.comparison == CMP_LE) != key.descending;
    uint32_t begin = equal || !ends ? count_before(self, range, key, value, !inclusive) : 0;
    uint32_t end = equal || ends ? count_before(self, range, key, value, inclusive) : range.count;

    return datum_is_null(value) || begin == end ? (Positions){ 0 }
                                                : (Positions){ range.items + begin, end - begin };
}

static Positions run_probe(ScanCursor *self, const IndexSearch *search)
{
    Positions range = sorted_positions(self, search), found = { 0 };

    for (uint32_t i = 0; range.count && i < search->bounds.count; i++)
        range = apply_bound(self, range, search->order.items[search->bounds.items[i].key],
                            search->bounds.items[i]);
    for (uint32_t i = 0; i < range.count; i++) {
        uint32_t position = range.items[search->backward ? range.count - 1 - i : i];

        cursor_tick(&self->cursor);
        scan_visit(self, self->fragment.items[position]);
        if (cursor_passes(&self->cursor, search->condition))
            vector_push(&self->cursor.group, &found, position);
    }
    if (!search->ordered)
        sort_positions(&found);
    return found;
}

Positions index_search_run(ScanCursor *self, const IndexSearch *search)
{
    Positions all = { 0 };

    gpos_check_stack(&self->cursor.worker->task);
    if (search->index)
        return run_probe(self, search);
    for (uint32_t i = 0; i < search->operands.count; i++) {
        Positions found = index_search_run(self, search->operands.items[i]);

        for (uint32_t j = 0; j < found.count; j++)
            vector_push(&self->cursor.group, &all, found.items[j]);
    }
    sort_positions(&all);

    /* An OR keeps each row that some operand found, and an AND each that all of them did. */
    uint32_t needed = search->tag == DXL_BitmapAnd ? search->operands.count : 1, kept = 0;
    for (uint32_t i = 0, times = 0, previous = 0; i < all.count; i++) {
        times = i && all.items[i] == previous ? times + 1 : 1;
        previous = all.items[i];
        if (times == needed)
            all.items[kept++] = previous;
    }
    all.count = kept;
    return all;
}

/* A key's bounds apply only where all the keys before it are pinned by equalities. */
static void find_bounds(Builder *builder, IndexSearch *search, const ScanColumns *columns,
                        const Scalar *condition)
{
    ScalarList terms = scalar_conjuncts(builder->pool, condition);
    ColSet own = builder_slots(builder, columns->scope.columns);
    bool pinned = true;

    for (uint32_t key = 0; pinned && key < search->order.count; key++) {
        pinned = false;
        for (uint32_t i = 0; i < terms.count; i++) {
            const Scalar *term = terms.items[i];
            Comparison comparison = term->kind == SCALAR_COMPARE ? builder_plain_comparison(term) : CMP_OTHER;

            if (comparison == CMP_OTHER || comparison == CMP_NE || term->traits & TRAIT_VOLATILE ||
                term->args[0]->kind != SCALAR_COLUMN || bitset_overlaps(term->args[1]->columns, own) ||
                term->args[0]->column != columns->by_place[search->order.items[key].index].slot)
                continue;
            vector_push(builder->arena, &search->bounds,
                        (KeyBound){ key, comparison, builder_compile(builder, term->args[1]) });
            pinned |= comparison == CMP_EQ;
        }
    }
}

static void check_columns(Builder *builder, const Scan *scan, const ScanColumns *columns,
                          const IndexSearch *search, ColSet tested)
{
    const MdIndex *index = search->index;
    bool index_only = search->tag == DXL_IndexOnlyScan || search->tag == DXL_DynamicIndexOnlyScan;

    for (uint32_t place = 0; place < scan->relation->column_count; place++) {
        Slot slot = columns->by_place[place].slot;
        const char *name = scan->relation->columns[place].name;

        if (dxl_ints_has(index->key_columns, place))
            continue;
        if (bitset_has(tested, slot))
            builder_reject(builder, scan->op.node, "\"%s\" is not a key of the index \"%s\"", name,
                           index->name);
        if (index_only && builder->slice->slot_is_read.items[slot] &&
            !dxl_ints_has(index->returnable_columns, place))
            builder_reject(builder, scan->op.node, "the index \"%s\" cannot return \"%s\"", index->name,
                           name);
    }
}

static void probe_build(Builder *builder, Scan *scan, ScanColumns *columns, const DxlNode *node,
                        IndexSearch *search)
{
    const DxlNode *descriptor = dxl_find(node, DXL_IndexDescriptor);
    const MdIndex *index = md_index(builder->pool->catalog, dxl_mdid(descriptor, ATTR_Mdid));
    const Scalar *condition = builder_read_all(builder, &columns->scope, dxl_find(node, DXL_IndexCondList));

    if (!index)
        dxl_raise(builder->arena->task, descriptor, ERROR_INPUT, "the metadata has no index with oid %u",
                  dxl_oid(descriptor, ATTR_Mdid));
    search->number = scan->probe_count++;
    search->index = index;
    search->ordered = index->can_order && node->tag != DXL_BitmapIndexProbe;
    search->backward = dxl_text_is(node, ATTR_IndexScanDirection, "Backward");
    search->condition = builder_compile(builder, condition);
    for (uint32_t i = 0;
         i < index->key_columns.count && (uint32_t)index->key_columns.items[i] < scan->relation->column_count;
         i++) {
        uint32_t place = (uint32_t)index->key_columns.items[i];
        const MdColumn *key = &scan->relation->columns[place];

        vector_push(builder->arena, &search->order,
                    (OrderKey){ place, index->descending[i], index->nulls_first[i],
                                collation_open(builder->pool, key->type, key->collation) });
    }
    check_columns(builder, scan, columns, search, condition ? condition->columns : BITSET_EMPTY);
    if (condition)
        find_bounds(builder, search, columns, condition);

    for (uint32_t i = 0; index->partition_constraint && i < scan->relation->indexes.count; i++)
        search->partial |=
            scan->relation->indexes.items[i].oid == index->mdid.oid && scan->relation->index_is_partial[i];
    if (search->partial)
        search->coverage =
            scan_read_constraint(builder, scan, columns, scan->relation, index->partition_constraint);
    search->predicate = scan_read_constraint(builder, scan, columns, scan->relation, index->predicate);

    bool *reads = builder_use_table(builder, scan->relation)->reads;
    for (uint32_t i = 0; i < search->order.count; i++)
        reads[search->order.items[i].index] = true;
}

const IndexSearch *index_search_build(Builder *builder, Scan *scan, ScanColumns *columns, const DxlNode *node)
{
    IndexSearch *search = ARENA_NEW(builder->arena, IndexSearch);

    gpos_check_stack(builder->arena->task);
    search->tag = node->tag;
    if (node->tag != DXL_BitmapAnd && node->tag != DXL_BitmapOr)
        probe_build(builder, scan, columns, node, search);
    else
        for (uint32_t i = 0; i < node->children.count; i++)
            vector_push(builder->arena, &search->operands,
                        index_search_build(builder, scan, columns, dxl_child(node, i)));
    return search;
}
