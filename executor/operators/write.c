/* Split, DML and CTAS. Each segment notes its changes, which make a new table once the run has succeeded. */
#include "executor/operators/operators.h"

typedef struct Split {
    Operator op;
    Columns deleted, inserted;
    Columns either; /* under the deleted columns' ids */
} Split;

typedef struct SplitCursor {
    Cursor cursor;
    bool insert_is_due;
} SplitCursor;

static void split_start(Cursor *cursor)
{
    ((SplitCursor *)cursor)->insert_is_due = false;
}

static bool split_next(Cursor *cursor)
{
    SplitCursor *self = (SplitCursor *)cursor;
    const Split *split = (const Split *)cursor->op;
    Columns source = self->insert_is_due ? split->inserted : split->deleted;

    if (!self->insert_is_due && !pass_through_next(cursor))
        return false;
    for (uint32_t i = 0; i < source.count; i++)
        cursor->slots[split->either.items[i].slot] = cursor->slots[source.items[i].slot];
    cursor->worker->action = self->insert_is_due ? ACTION_INSERT : ACTION_DELETE;
    self->insert_is_due = !self->insert_is_due;
    return true;
}

Operator *split_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Split), sizeof(SplitCursor), split_start, split_next };
    Split *split = operator_new(builder, node, &methods);
    Scope input = operator_add_input(builder, &split->op, 0);

    split->deleted = builder_columns(builder, &input, node, dxl_ints(node, ATTR_DeleteColumns));
    split->inserted = builder_columns(builder, &input, node, dxl_ints(node, ATTR_InsertColumns));
    if (split->deleted.count != split->inserted.count)
        builder_reject(builder, node, "DeleteColumns and InsertColumns differ in length");
    split->either = builder_copy_columns(builder, split->deleted);
    for (uint32_t i = 0; i < split->either.count; i++)
        split->either.items[i].lasting = false;
    operator_finish(builder, &split->op, &(Scope){ split->either, &input });
    return &split->op;
}

typedef struct Write {
    Operator op;
    Columns values; /* the id of each is its place in the target */
    bool deletes, inserts;
    bool is_split; /* each row does only one of those */
    Slot action, ctid, segment;
} Write;

typedef struct Change {
    SqlValue *values; /* by place */
    int64_t ctid;
    bool deletes, inserts;
} Change;

typedef struct WriteCursor {
    Cursor cursor;
    VECTOR(Change) changes;
} WriteCursor;

static int64_t row_to_delete(Cursor *cursor, const MdRelation *target)
{
    const Write *write = (const Write *)cursor->op;
    SqlValue ctid = cursor->slots[write->ctid], segment = cursor->slots[write->segment];
    bool has_segments = cursor->worker->dispatcher->program->segment_count;

    if (ctid.kind != DATUM_INTEGER || (has_segments && segment.kind != DATUM_INTEGER))
        cursor_raise(cursor, ERROR_INTERNAL, "a row to delete from \"%s\" has no ctid or no segment",
                     target->name);
    if (has_segments && target->policy != POLICY_REPLICATED && segment.integer != cursor->worker->segment)
        cursor_raise(cursor, ERROR_INTERNAL,
                     "a row of \"%s\" on segment %lld was sent to segment %d for deletion", target->name,
                     (long long)segment.integer, cursor->worker->segment);
    return ctid.integer;
}

static bool write_next(Cursor *cursor)
{
    const Write *write = (const Write *)cursor->op;
    const MdRelation *target = cursor->worker->dispatcher->program->target;

    if (!pass_through_next(cursor))
        return false;

    Change change = { ARENA_ARRAY(&cursor->store, SqlValue, target->column_count), 0, write->deletes,
                      write->inserts };
    if (write->is_split) {
        change.inserts = cursor->slots[write->action].integer == ACTION_INSERT;
        change.deletes = !change.inserts;
    }
    if (change.deletes)
        change.ctid = row_to_delete(cursor, target);
    for (uint32_t place = 0; place < target->column_count; place++)
        change.values[place] = datum_null(target->columns[place].type);
    for (uint32_t i = 0; i < write->values.count; i++) {
        Column column = write->values.items[i];

        change.values[column.id] = value_save(&cursor->store, cursor->slots[column.slot], column.lasting);
    }
    vector_push(&cursor->store, &((WriteCursor *)cursor)->changes, change);
    return true;
}

/* One segment's changes, on their way into the new table. */
typedef struct Application {
    Arena *arena;
    const Write *write;
    const Table *before;
    Table *after;
    int32_t segment;
    bool **deleted; /* per leaf and row; NULL for a leaf that lost none */
    uint64_t count;
} Application;

/* Returns false when the statement has deleted that row already. */
static bool delete_row(Application *self, const Change *change, uint32_t leaf)
{
    Task *task = self->arena->task;
    uint32_t count = table_fragment(self->before, leaf, self->segment).count;

    if (change->ctid < 1 || change->ctid > count)
        dxl_raise(task, self->write->op.node, ERROR_INTERNAL,
                  "segment %d of \"%s\" has no row with ctid %lld", self->segment,
                  self->before->relation->name, (long long)change->ctid);
    if (!self->deleted[leaf])
        self->deleted[leaf] = ARENA_ARRAY(self->arena, bool, count);

    bool *deleted = &self->deleted[leaf][change->ctid - 1];
    if (*deleted && self->write->is_split)
        gpos_raise(task, ERROR_DATA, "one statement updates a row of \"%s\" more than once",
                   self->before->relation->name);
    return !*deleted && (*deleted = true);
}

static void insert_row(Application *self, const Change *change, uint32_t leaf)
{
    const MdRelation *relation = self->after->relation;

    if (!table_accepts_on(self->after, change->values, leaf, self->segment))
        dxl_raise(self->arena->task, self->write->op.node, ERROR_INTERNAL,
                  "a new row of \"%s\" reached segment %d, where it does not belong", relation->name,
                  self->segment);
    for (uint32_t place = 0; place < relation->column_count; place++)
        change->values[place] = value_save(self->arena, change->values[place], false);
    table_insert_at(self->arena, self->after, change->values, leaf, self->segment);
}

/* As in Greenplum, a row's values say which partition its ctid is in. */
static void apply_change(Application *self, const Change *change)
{
    uint32_t leaf;

    if (!table_find_leaf(self->arena, self->after, change->values, &leaf))
        gpos_raise(self->arena->task, ERROR_DATA, "%s",
                   table_describe_miss(self->arena, self->after, change->values));
    if (change->deletes && !delete_row(self, change, leaf))
        return;
    if (change->inserts)
        insert_row(self, change, leaf);
    self->count += change->inserts || !self->write->is_split;
}

static void apply_segment(Application *self, const Worker *worker)
{
    const WriteCursor *cursor =
        worker && worker->cursors ? (const WriteCursor *)worker->cursors[self->write->op.number] : NULL;

    self->deleted = ARENA_ARRAY(self->arena, bool *, table_leaf_count(self->after));
    for (uint32_t i = 0; cursor && i < cursor->changes.count; i++)
        apply_change(self, &cursor->changes.items[i]);
    for (uint32_t leaf = 0; self->before && leaf < table_leaf_count(self->before); leaf++) {
        RowList rows = table_fragment(self->before, leaf, self->segment);

        for (uint32_t i = 0; i < rows.count; i++)
            if (!self->deleted[leaf] || !self->deleted[leaf][i])
                table_insert_at(self->arena, self->after, rows.items[i], leaf, self->segment);
    }
}

void write_apply(Arena *arena, const Dispatcher *dispatcher, RunResult *result)
{
    const Program *program = dispatcher->program;
    const Gang *gang = &dispatcher->gangs[program->writer->slice->number];
    Database fresh = { arena, dispatcher->database->catalog, program->segment_count };
    Application self = { arena, (const Write *)program->writer };

    if (program->writer->node->tag != DXL_PhysicalCTAS)
        self.before = database_find_table(dispatcher->database, program->target->mdid);
    self.after = database_add_table(&fresh, program->target, self.before ? self.before->layout : NULL);
    for (self.segment = SEGMENT_COORDINATOR; self.segment < (int32_t)program->segment_count; self.segment++)
        apply_segment(&self, gang->by_segment[self.segment + 1]);
    result->written = self.after;
    result->rows_written = self.count / (table_is_replicated(self.after) ? program->segment_count : 1);
}

/* The plan lists a value for each column that is not dropped. A DELETE may list fewer. */
static void read_values(Builder *builder, Scope *input, Write *write, const MdRelation *target)
{
    const DxlNode *node = write->op.node;
    DxlInts ids = dxl_ints(node, node->tag == DXL_PhysicalCTAS ? ATTR_InsertColumns : ATTR_Columns);
    Columns given = builder_columns(builder, input, node, ids);
    uint32_t live = 0;

    for (uint32_t place = 0; place < target->column_count; place++) {
        if (target->columns[place].attno < 0 || target->columns[place].dropped || live++ >= given.count)
            continue;
        given.items[live - 1].id = place;
        vector_push(builder->arena, &write->values, given.items[live - 1]);
    }
    if (live != given.count && (write->inserts || target->partition_columns.count))
        builder_reject(builder, node, "\"%s\" has %u columns, but %s gives %u", target->name, live,
                       dxl_tag_name(node->tag), given.count);
    for (uint32_t place = 0; dxl_flag(node, ATTR_PreserveOids) && place < target->column_count; place++) {
        if (target->columns[place].attno >= 0 || strcmp(target->columns[place].name, "oid") != 0)
            continue;

        Column oid = builder_column(builder, input, node, dxl_int(node, ATTR_TupleOidCol));
        oid.id = place;
        vector_push(builder->arena, &write->values, oid);
    }
}

Operator *write_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Write), sizeof(WriteCursor), NULL, write_next };
    Write *write = operator_new(builder, node, &methods);
    Scope input = operator_add_input(builder, &write->op, 0);
    const DxlNode *descriptor = dxl_find(node, DXL_TableDescriptor);
    const MdRelation *target = descriptor
                                   ? builder_relation(builder, descriptor, dxl_mdid(descriptor, ATTR_Mdid))
                                   : md_created_relation(builder->arena, builder->pool->catalog, node);

    if (builder->program->writer)
        builder_refuse(builder, node, "a plan that writes more than one table");
    builder->program->writer = &write->op;
    builder->program->target = target;
    if (descriptor)
        memset(builder_use_table(builder, target)->reads, true, target->column_count);

    write->inserts = node->tag != DXL_DMLDelete;
    write->deletes = node->tag == DXL_DMLDelete || node->tag == DXL_DMLUpdate;
    write->is_split = node->tag == DXL_DMLUpdate &&
                      (!dxl_attr(node, ATTR_IsSplitUpdate) || dxl_flag(node, ATTR_IsSplitUpdate));
    if (write->is_split)
        write->action = builder_column(builder, &input, node, dxl_int(node, ATTR_ActionCol)).slot;
    if (write->deletes) {
        write->ctid = builder_column(builder, &input, node, dxl_int(node, ATTR_CtidCol)).slot;
        if (builder->program->segment_count)
            write->segment = builder_column(builder, &input, node, dxl_int(node, ATTR_SegmentIdCol)).slot;
    }
    read_values(builder, &input, write, target);
    operator_finish(builder, &write->op, &input);
    return &write->op;
}
