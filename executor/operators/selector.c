/* PartitionSelector. For each input row, or once without an input, it walks down the table's partitions and
 * notes the leaves that it reaches. A scan reads the leaves that all of its selectors have noted. */
#include "executor/operators/selector_filter.h"

typedef struct Level {
    CompiledList equal_to; /* values to look up, instead of trying each child */
    const CompiledScalar *filter;
} Level;

typedef struct Selector {
    Operator op;
    const MdRelation *relation;
    int64_t scan_id;
    bool routes_rows; /* for DML: it feeds no scan, and each row must find its partition */

    /* Classic and Greenplum 6. */
    VECTOR(Level) levels;
    const CompiledScalar *residual, *propagation;
    /* Greenplum 7. */
    const SelectorFilter *filter;
    /* A PartTuple. */
    DxlInts tuple_places;
    CompiledList tuple;
} Selector;

/* The leaves chosen for one scan. With partial indexes a selector shares its leaves among several. */
typedef struct Selection {
    int64_t scan_id;
    bool *leaves;
} Selection;

typedef struct SelectorCursor {
    Cursor cursor;
    const PartitionLayout *layout;
    VECTOR(Selection) selections;
    const SqlValue *tuple;
    const PartitionNode *last_leaf;
} SelectorCursor;

static const Selector *plan_of(const SelectorCursor *self)
{
    return (const Selector *)self->cursor.op;
}

static bool *find_selection(const SelectorCursor *self, int64_t scan_id)
{
    for (uint32_t i = 0; i < self->selections.count; i++)
        if (self->selections.items[i].scan_id == scan_id)
            return self->selections.items[i].leaves;
    return NULL;
}

static void choose_leaf(SelectorCursor *self, const PartitionNode *leaf)
{
    Cursor *cursor = &self->cursor;
    const Selector *plan = plan_of(self);

    if (!cursor_passes(cursor, plan->residual))
        return;
    self->last_leaf = leaf;
    cursor->leaves_used[leaf->first_leaf] = true;

    SqlValue scan =
        plan->propagation ? cursor_eval(cursor, plan->propagation) : datum_integer(TYPE_INT4, plan->scan_id);
    if (scan.kind != DATUM_INTEGER)
        return;

    bool *leaves = find_selection(self, scan.integer);
    if (!leaves) {
        leaves = ARENA_ARRAY(&cursor->store, bool, self->layout->leaf_count);
        vector_push(&cursor->store, &self->selections, (Selection){ scan.integer, leaves });
    }
    leaves[leaf->first_leaf] = true;
}

static void descend(SelectorCursor *self, const PartitionNode *node);

static void try_child(SelectorCursor *self, const PartitionNode *child, const CompiledScalar *filter)
{
    self->cursor.worker->candidate = child;
    if (child && cursor_passes(&self->cursor, filter))
        descend(self, child);
}

/* The node's keys in the projected tuple, or NULL when one of them is NULL or not projected. */
static const SqlValue *tuple_keys(SelectorCursor *self, const PartitionNode *node)
{
    DxlInts places = plan_of(self)->tuple_places;
    SqlValue *keys = ARENA_ARRAY(&self->cursor.scratch, SqlValue, node->key_count);

    for (uint32_t key = 0; key < node->key_count; key++) {
        for (uint32_t i = 0; i < places.count && !node->keys[key].expression; i++)
            if ((uint32_t)places.items[i] == node->keys[key].place)
                keys[key] = self->tuple[i];
        if (datum_is_null(keys[key]))
            return NULL;
    }
    return keys;
}

static void descend_by_values(SelectorCursor *self, const PartitionNode *node)
{
    ValueSet values = selector_filter_values(plan_of(self)->filter, &self->cursor, node->keys[0].place);
    /* Leaves that the catalog lists have constraints, and no remainders to look up. */
    bool is_hashed = node->kind == PARTITION_HASH && !plan_of(self)->relation->partitions.count;

    if (values.count == 1 && !values.has_null && value_range_is_point(values.ranges[0]) && is_hashed &&
        node->key_count == 1) {
        try_child(self, partition_find_child(&self->cursor.scratch, node, &values.ranges[0].low.value), NULL);
        return;
    }
    for (uint32_t i = 0; i < node->children.count; i++)
        if (value_set_overlaps(node->children.items[i]->values, values))
            try_child(self, node->children.items[i], NULL);
}

static void descend(SelectorCursor *self, const PartitionNode *node)
{
    const Selector *plan = plan_of(self);
    Level level = node->depth < plan->levels.count ? plan->levels.items[node->depth] : (Level){ 0 };
    const SqlValue *keys = self->tuple ? tuple_keys(self, node) : NULL;

    gpos_check_stack(&self->cursor.worker->task);
    if (!node->key_count) {
        choose_leaf(self, node);
    } else if (keys) {
        try_child(self, partition_find_child(&self->cursor.scratch, node, keys), NULL);
    } else if (plan->filter && !node->keys[0].expression) {
        descend_by_values(self, node);
    } else if (level.equal_to.count && node->key_count == 1) {
        for (uint32_t i = 0; i < level.equal_to.count; i++) {
            SqlValue key = cursor_eval(&self->cursor, level.equal_to.items[i]);
            const PartitionNode *child = partition_find_child(&self->cursor.scratch, node, &key);

            if (!child && plan->routes_rows && level.equal_to.count == 1)
                gpos_raise(&self->cursor.worker->task, ERROR_DATA, "%s",
                           partition_describe_key(&self->cursor.scratch, plan->relation, node, &key));
            try_child(self, child, level.filter);
        }
    } else {
        for (uint32_t i = 0; i < node->children.count; i++)
            try_child(self, node->children.items[i], level.filter);
    }
}

static void selector_start(Cursor *cursor)
{
    SelectorCursor *self = (SelectorCursor *)cursor;

    if (!self->layout) {
        const Table *table = cursor_table(cursor, plan_of(self)->relation);

        if (!table->layout)
            cursor_raise(cursor, ERROR_INTERNAL, "\"%s\" has no partitions to select", table->relation->name);
        self->layout = table->layout;
        cursor_track_leaves(cursor, table);
    }
    arena_reset(&cursor->store);
    memset(&self->selections, 0, sizeof self->selections);
}

static bool selector_next(Cursor *cursor)
{
    SelectorCursor *self = (SelectorCursor *)cursor;
    const Selector *plan = plan_of(self);

    if (cursor->op->inputs.count && !pass_through_next(cursor))
        return false;
    self->tuple = plan->tuple.count ? cursor_eval_each(cursor, plan->tuple) : NULL;
    self->last_leaf = NULL;
    descend(self, self->layout->root);
    if (plan->routes_rows && !self->last_leaf)
        gpos_raise(&cursor->worker->task, ERROR_DATA, "no partition of \"%s\" accepts the row",
                   plan->relation->name);
    cursor->worker->candidate = self->last_leaf; /* for a PartOid in the ProjList */
    return cursor->op->inputs.count;
}

/* The next selector, from *position on, that has this id and has started in the worker's slice. */
static const SelectorCursor *next_started(const Worker *worker, DxlKey key, int64_t id, uint32_t *position)
{
    OperatorList selectors = worker->gang->slice->selectors;

    while (*position < selectors.count) {
        const Cursor *cursor = worker->cursors[selectors.items[(*position)++]->number];

        if (cursor->executions && dxl_int_or(cursor->op->node, key, -1) == id)
            return (const SelectorCursor *)cursor;
    }
    return NULL;
}

static const SelectorCursor *first_started(Cursor *reader, DxlKey key, int64_t id, uint32_t *position)
{
    const SelectorCursor *selector = next_started(reader->worker, key, id, position);

    if (!selector)
        cursor_raise(reader, ERROR_INTERNAL, "no PartitionSelector with %s %lld has run in this slice",
                     dxl_key_name(key), (long long)id);
    return selector;
}

/* `share` is the id that the selector's PropagationExpression gives the scan; 0 for the selector's own. */
static void narrow(Cursor *scan, DxlKey key, int64_t id, int64_t share, bool *leaves, uint32_t count)
{
    uint32_t position = 0;

    for (const SelectorCursor *selector = first_started(scan, key, id, &position); selector;
         selector = next_started(scan->worker, key, id, &position)) {
        const bool *chosen = find_selection(selector, share ? share : plan_of(selector)->scan_id);

        if (selector->layout->leaf_count != count)
            cursor_raise(scan, ERROR_INTERNAL, "the scan's PartitionSelector is for another table");
        for (uint32_t leaf = 0; leaf < count; leaf++)
            leaves[leaf] &= chosen && chosen[leaf];
    }
}

void selectors_narrow(Cursor *scan, bool *leaves, uint32_t count)
{
    const DxlNode *node = scan->op->node;
    int64_t share = dxl_int(node, ATTR_PartIndexId);
    DxlInts ids = dxl_ints(node, ATTR_SelectorIds);

    if (share)
        narrow(scan, ATTR_ScanId, dxl_int_or(node, ATTR_PrintablePartIndexId, share), share, leaves, count);
    for (uint32_t i = 0; i < ids.count; i++)
        narrow(scan, ATTR_SelectorId, ids.items[i], 0, leaves, count);
}

bool selectors_chose(Cursor *gate, const DxlNode *element)
{
    int64_t id = dxl_int(element, ATTR_ScanId);
    Oid oid = dxl_oid(element, ATTR_Mdid);
    uint32_t position = 0, leaf = 0;
    const SelectorCursor *selector = first_started(gate, ATTR_ScanId, id, &position);
    const PartitionLayout *layout = selector->layout;

    while (leaf < layout->leaf_count && layout->leaves[leaf]->mdid.oid != oid)
        leaf++;
    if (leaf == layout->leaf_count)
        cursor_raise(gate, ERROR_INTERNAL, "\"%s\" has no partition with oid %u",
                     plan_of(selector)->relation->name, oid);
    for (; selector; selector = next_started(gate->worker, ATTR_ScanId, id, &position)) {
        const bool *chosen = find_selection(selector, id);

        if (selector->layout != layout || !chosen || !chosen[leaf])
            return false;
    }
    return true;
}

/* An entry of PartEqFilters is a value, a PartEqFilterElems of values, or constant true for none. */
static CompiledList read_lookups(Builder *builder, Scope *input, const DxlNode *entry)
{
    bool is_list = entry->tag == DXL_PartEqFilterElems;
    CompiledList values = { 0 };

    for (uint32_t i = 0; i < (is_list ? entry->children.count : 1); i++) {
        const Scalar *value = builder_read(builder, input, is_list ? dxl_child(entry, i) : entry);

        if (scalar_is_true(value))
            return (CompiledList){ 0 };
        vector_push(builder->arena, &values, builder_compile(builder, value));
    }
    return values;
}

static void read_levels(Builder *builder, Scope *input, Selector *plan)
{
    const DxlNode *node = plan->op.node;
    const DxlNode *lookups = dxl_find(node, DXL_PartEqFilters);
    const DxlNode *list = dxl_find(node, DXL_PartFilters);
    CompiledList filters = list ? builder_compile_each(builder, input, list) : (CompiledList){ 0 };

    if (lookups->children.count != filters.count)
        builder_reject(builder, node, "PartEqFilters and PartFilters must each have an entry per level");
    for (uint32_t i = 0; i < filters.count; i++)
        vector_push(builder->arena, &plan->levels,
                    (Level){ read_lookups(builder, input, dxl_child(lookups, i)), filters.items[i] });
    plan->residual = builder_compile_inside(builder, input, dxl_find(node, DXL_ResidualFilter));
    plan->propagation = builder_compile_inside(builder, input, dxl_find(node, DXL_PropagationExpression));
    plan->routes_rows = !plan->scan_id && plan->op.inputs.count;
}

Operator *selector_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Selector), sizeof(SelectorCursor), selector_start,
                                             selector_next };
    Selector *plan = operator_new(builder, node, &methods);
    Scope input = operator_input_node(node, 0) ? operator_add_input(builder, &plan->op, 0) : (Scope){ 0 };
    const DxlNode *tuple = dxl_find(node, DXL_PartTuple);

    plan->relation = builder_relation(builder, node, dxl_mdid(node, ATTR_RelationMdid));
    plan->scan_id = dxl_int(node, ATTR_ScanId);
    builder_use_table(builder, plan->relation);
    vector_push(builder->arena, &builder->slice->selectors, &plan->op);
    if (tuple) {
        plan->tuple = builder_compile_each(builder, &input, tuple);
        plan->tuple_places = dxl_ints(tuple, ATTR_PartitionColumns);
        if (plan->tuple.count != plan->tuple_places.count)
            builder_reject(builder, tuple, "a PartTuple must have a value for each of its PartitionColumns");
    } else if (dxl_find(node, DXL_PartEqFilters)) {
        read_levels(builder, &input, plan);
    } else if (dxl_find(node, DXL_PartFilterExpr)) {
        plan->filter = selector_filter_build(builder, &input, plan->relation, node);
    }
    if (plan->op.inputs.count)
        operator_finish(builder, &plan->op, &input);
    else
        operator_finish_defining(builder, &plan->op);
    return &plan->op;
}
