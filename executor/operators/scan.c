/* Every scan of a table. It reads the leaves that the plan and its selectors leave, one after another or
 * merged. */
#include "executor/operators/scan.h"
#include "naucrates/scalar/dxl.h"

static void scan_start(Cursor *cursor)
{
    ScanCursor *self = (ScanCursor *)cursor;
    const Scan *scan = (const Scan *)cursor->op;

    if (!self->table) {
        self->table = cursor_table(cursor, scan->relation);
        self->chosen = ARENA_ARRAY(&cursor->worker->arena, bool, table_leaf_count(self->table));
        cursor_track_leaves(cursor, self->table);
    }

    uint32_t count = table_leaf_count(self->table);
    if (scan->listed && count != scan->relation->partitions.count)
        cursor_raise(cursor, ERROR_INPUT, "the layout of \"%s\" is not the one that its metadata lists",
                     scan->relation->name);
    for (uint32_t leaf = 0; leaf < count; leaf++)
        self->chosen[leaf] = !scan->listed || scan->listed[leaf];
    if (scan->has_selectors)
        selectors_narrow(cursor, self->chosen, count);
    self->leaves_done = self->position = self->end = 0;
}

static bool open_next_leaf(ScanCursor *self)
{
    Cursor *cursor = &self->cursor;
    const Scan *scan = (const Scan *)cursor->op;

    while (self->leaves_done < table_leaf_count(self->table) && !self->chosen[self->leaves_done])
        self->leaves_done++;
    if (self->leaves_done == table_leaf_count(self->table))
        return false;
    self->leaf = self->leaves_done++;
    cursor->leaves_used[self->leaf] = true;
    self->fragment = table_fragment(self->table, self->leaf, cursor->worker->segment);
    self->position = 0;
    self->end = self->fragment.count;
    if (scan->search && self->end) {
        if (!scan->merge_order.count)
            arena_reset(&cursor->group);
        self->found = index_search_run(self, scan->search);
        self->end = self->found.count;
    }
    return true;
}

static bool scan_next(Cursor *cursor)
{
    /* Rows. Far enough ahead for memory to answer in time. */
    enum { PREFETCH_DISTANCE = 8 };
    ScanCursor *self = (ScanCursor *)cursor;
    const Scan *scan = (const Scan *)cursor->op;

    do {
        while (self->position == self->end)
            if (!open_next_leaf(self))
                return false;
        if (!scan->search && self->position + PREFETCH_DISTANCE < self->end)
            for (uint32_t i = 0; i < scan->columns.count; i++)
                __builtin_prefetch(self->fragment.items[self->position + PREFETCH_DISTANCE] +
                                   scan->columns.items[i].id);
        scan_visit(self,
                   self->fragment.items[scan->search ? self->found.items[self->position] : self->position]);
        self->position++;
        cursor->rows_scanned++;
    } while (!cursor_passes(cursor, scan->condition));
    return true;
}

static const SqlValue *read_leaf(Cursor *cursor, uint32_t leaf)
{
    ScanCursor *self = (ScanCursor *)cursor;
    Positions *rest = &self->unmerged[leaf];

    if (!rest->count)
        return NULL;
    rest->count--;
    return table_fragment(self->table, leaf, cursor->worker->segment).items[*rest->items++];
}

static void merge_leaves_start(Cursor *cursor)
{
    ScanCursor *self = (ScanCursor *)cursor;

    scan_start(cursor);
    arena_reset(&cursor->group);
    self->unmerged = ARENA_ARRAY(&cursor->group, Positions, table_leaf_count(self->table));
    while (open_next_leaf(self))
        self->unmerged[self->leaf] = (Positions){ self->found.items, self->end };
    merge_start(&self->merge, cursor, read_leaf, table_leaf_count(self->table),
                ((const Scan *)cursor->op)->merge_order);
}

static bool merge_leaves_next(Cursor *cursor)
{
    ScanCursor *self = (ScanCursor *)cursor;
    const SqlValue *row = merge_next(&self->merge);

    if (row) {
        scan_visit(self, row);
        cursor->rows_scanned++;
    }
    return row;
}

typedef struct RootSearch {
    Catalog *catalog;
    const MdRelation *partition, *root;
} RootSearch;

static bool describes_root(const DxlNode *node, void *context)
{
    RootSearch *search = context;
    const MdRelation *table =
        node->tag == DXL_TableDescriptor ? md_relation(search->catalog, dxl_mdid(node, ATTR_Mdid)) : NULL;

    for (uint32_t i = 0; table && i < table->external_partitions.count; i++)
        if (table->external_partitions.items[i].oid == search->partition->mdid.oid)
            search->root = table;
    return search->root;
}

/* Greenplum 6 scans an external partition by its own name. Its rows are among its root's. */
static const MdRelation *table_holding(const Builder *builder, const DxlNode *scan,
                                       const MdRelation *relation)
{
    RootSearch search = { builder->pool->catalog, relation };

    if (scan->tag == DXL_ExternalScan && relation->partition_constraint)
        builder_search(builder, builder->program->query ? builder->program->query : builder->plan,
                       describes_root, &search);
    return search.root ? search.root : relation;
}

static int32_t place_in_scanned_table(const Scan *scan, const MdRelation *named, uint32_t place)
{
    if (named == scan->relation)
        return (int32_t)place;
    for (uint32_t i = 0; i < scan->relation->column_count; i++)
        if (strcmp(scan->relation->columns[i].name, named->columns[place].name) == 0)
            return (int32_t)i;
    return -1;
}

static ScanColumns read_columns(Builder *builder, const Scan *scan, const MdRelation *named,
                                const DxlNode *list)
{
    ScanColumns columns = { .by_place = ARENA_ARRAY(builder->arena, Column, scan->relation->column_count) };

    for (uint32_t place = 0; place < scan->relation->column_count; place++)
        columns.by_place[place] =
            builder_new_column(builder, place, scan->relation->columns[place].type, true);
    for (uint32_t i = 0; i < list->children.count; i++) {
        const DxlNode *element = dxl_child(list, i);
        int32_t place = descriptor_place(named, element);

        place = place < 0 ? place : place_in_scanned_table(scan, named, (uint32_t)place);
        if (place < 0)
            continue; /* harmless unless it is read */

        Column column = columns.by_place[place];
        column.id = (uint32_t)dxl_int(element, ATTR_ColId);
        vector_push(builder->arena, &columns.scope.columns, column);
    }
    return columns;
}

int32_t descriptor_place(const MdRelation *relation, const DxlNode *column)
{
    int64_t attno = dxl_int(column, ATTR_Attno);
    const char *name = dxl_text(column, ATTR_ColName);

    if (attno > 0 && attno <= relation->column_count && relation->columns[attno - 1].attno == attno)
        return (int32_t)attno - 1;
    for (uint32_t place = relation->column_count; attno < 0 && name && place--;) /* their numbers vary */
        if (relation->columns[place].attno < 0 && strcmp(relation->columns[place].name, name) == 0)
            return (int32_t)place;
    for (uint32_t place = 0; place < relation->column_count; place++)
        if (relation->columns[place].attno == attno)
            return (int32_t)place;
    return -1;
}

const CompiledScalar *scan_read_constraint(Builder *builder, const Scan *scan, const ScanColumns *columns,
                                           const MdRelation *owner, const DxlNode *constraint)
{
    if (!constraint || !constraint->children.count || dxl_flag(constraint, ATTR_Unbounded))
        return NULL;

    const Scalar **by_place = ARENA_ARRAY(builder->arena, const Scalar *, owner->column_count);
    for (uint32_t i = 0; i < owner->column_count; i++) {
        int32_t place = place_in_scanned_table(scan, owner, i);

        if (place >= 0)
            by_place[i] = scalar_column(builder->pool, columns->by_place[place].slot,
                                        columns->by_place[place].type, -1, 0);
    }

    const Scalar *predicate =
        scalar_from_constraint(builder->pool, dxl_child(constraint, 0), owner, by_place);
    if (!predicate)
        return NULL;
    BITSET_FOREACH (slot, predicate->columns)
        builder->slice->slot_is_read.items[slot] = true;
    return builder_compile(builder, predicate);
}

static bool mdid_has_oid(const void *mdid, const void *oid)
{
    return ((const Mdid *)mdid)->oid == *(const Oid *)oid;
}

static const bool *read_listed_leaves(Builder *builder, const MdRelation *relation, const DxlNode *list)
{
    MdidList leaves = relation->partitions;
    bool *listed = ARENA_ARRAY(builder->arena, bool, leaves.count);
    HashSet by_oid = { 0 };

    for (uint32_t i = 0; i < leaves.count; i++)
        hash_set_add(builder->arena, &by_oid, hash_mix(0, leaves.items[i].oid), (void *)&leaves.items[i]);
    for (uint32_t i = 0; i < list->children.count; i++) {
        Oid oid = dxl_oid(dxl_child(list, i), ATTR_Mdid);
        const Mdid *leaf = hash_set_find(&by_oid, hash_mix(0, oid), mdid_has_oid, &oid);

        if (!leaf)
            builder_reject(builder, dxl_child(list, i), "\"%s\" has no partition with oid %u", relation->name,
                           oid);
        listed[leaf - leaves.items] = true;
    }
    return listed;
}

static Ordering read_merge_order(Builder *builder, const ScanColumns *columns, const DxlNode *list)
{
    Ordering order = builder_ordering(builder, columns->scope.columns, list);

    for (uint32_t i = 0; i < order.count; i++) {
        Slot slot = columns->scope.columns.items[order.items[i].index].slot;
        uint32_t place = 0;

        while (columns->by_place[place].slot != slot)
            place++;
        order.items[i].index = place;
        builder->slice->slot_is_read.items[slot] = true;
    }
    return order;
}

static void keep_read_columns(Builder *builder, Scan *scan, const ScanColumns *columns)
{
    TableUse *use = builder_use_table(builder, scan->relation);

    use->scanned = true;
    for (uint32_t place = 0; place < scan->relation->column_count; place++) {
        if (!builder->slice->slot_is_read.items[columns->by_place[place].slot])
            continue;
        use->reads[place] = true;
        vector_push(builder->arena, &scan->columns, columns->by_place[place]);
    }
}

Operator *scan_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods in_turn = { sizeof(Scan), sizeof(ScanCursor), scan_start, scan_next };
    static const OperatorMethods merged = { sizeof(Scan), sizeof(ScanCursor), merge_leaves_start,
                                            merge_leaves_next };
    const DxlNode *order = dxl_find(node, DXL_SortingColumnList);
    Scan *scan = operator_new(builder, node, order && order->children.count ? &merged : &in_turn);
    const DxlNode *descriptor = dxl_find(node, DXL_TableDescriptor);
    const DxlNode *partitions = dxl_find(node, DXL_Partitions);
    const MdRelation *named = builder_relation(builder, descriptor, dxl_mdid(descriptor, ATTR_Mdid));

    scan->relation = table_holding(builder, node, named);
    scan->has_selectors = dxl_int(node, ATTR_PartIndexId) || dxl_ints(node, ATTR_SelectorIds).count;
    if (partitions && node->tag != DXL_IndexScan && node->tag != DXL_IndexOnlyScan)
        scan->listed = read_listed_leaves(builder, scan->relation, partitions);

    ScanColumns columns = read_columns(builder, scan, named, dxl_find(descriptor, DXL_Columns));
    operator_finish(builder, &scan->op, &columns.scope);
    if (named != scan->relation)
        scan->condition = scan_read_constraint(builder, scan, &columns, named, named->partition_constraint);
    scan->merge_order = read_merge_order(builder, &columns, order);
    if (dxl_find(node, DXL_IndexDescriptor))
        scan->search = index_search_build(builder, scan, &columns, node);
    for (uint32_t i = 0; i + 1 < node->children.count; i++) {
        if (dxl_child(node, i)->tag != DXL_RecheckCond)
            continue;
        scan->condition =
            builder_compile(builder, builder_read_all(builder, &columns.scope, dxl_child(node, i)));
        scan->search = index_search_build(builder, scan, &columns, dxl_child(node, i + 1));
    }
    keep_read_columns(builder, scan, &columns);
    return &scan->op;
}
