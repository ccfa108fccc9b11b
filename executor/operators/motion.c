/* Motions: the route of a sender's rows, and the receiving end. */
#include "executor/distribution.h"
#include "executor/merge.h"
#include "executor/operators/operators.h"

typedef struct Motion {
    Operator op;
    const Slice *senders;
    Columns received;
    Ordering merge_order;
    Route filter; /* of a duplicate-sensitive Motion, which has no senders */
} Motion;

/* One sender's sorted rows. */
typedef struct Stream {
    const Batch *batch;
    uint32_t position;
} Stream;

typedef struct MotionCursor {
    Cursor cursor;
    Inbox inbox;
    Stream *streams; /* NULL unless it merges */
    Merge merge;
} MotionCursor;

static int32_t find_receiver(const Route *route, int64_t segment)
{
    if (segment >= 0 && segment < route->receivers.count && route->receivers.items[segment] == segment)
        return (int32_t)segment;
    for (uint32_t i = 0; i < route->receivers.count; i++)
        if (route->receivers.items[i] == segment)
            return (int32_t)i;
    return -1;
}

static int32_t route_by_column(const Route *route, Cursor *sender)
{
    SqlValue segment = sender->slots[route->segment_slot];
    int32_t receiver = segment.kind == DATUM_INTEGER ? find_receiver(route, segment.integer) : -1;

    if (receiver < 0)
        cursor_raise(sender, ERROR_INTERNAL,
                     "a routed Motion was given a row for a segment that it does not reach");
    return receiver;
}

int32_t route_row(const Route *route, Cursor *sender)
{
    uint32_t hash = 0;

    switch (route->routing) {
    case ROUTE_TO_ALL:
        return TO_EVERY_RECEIVER;
    case ROUTE_IN_TURN:
        return (int32_t)((sender->rows + (uint64_t)(sender->worker->segment + 1)) % route->receivers.count);
    case ROUTE_BY_COLUMN:
        return route_by_column(route, sender);
    case ROUTE_BY_HASH:
        break;
    }
    for (uint32_t i = 0; i < route->keys.count; i++)
        hash = distribution_add_key(hash, cursor_eval(sender, route->keys.items[i]), route->salts[i]);
    return (int32_t)distribution_choose(hash, route->receivers.count);
}

static const SqlValue *read_sender(Cursor *cursor, uint32_t sender)
{
    MotionCursor *self = (MotionCursor *)cursor;
    Stream *stream = &self->streams[sender];

    if (!stream->batch || stream->position == stream->batch->rows.count)
        *stream = (Stream){ worker_receive(&cursor->worker->task, &self->inbox.senders->workers[sender],
                                           self->inbox.receiver) };
    return stream->batch ? stream->batch->rows.items[stream->position++] : NULL;
}

static void motion_start(Cursor *cursor)
{
    MotionCursor *self = (MotionCursor *)cursor;
    const Motion *motion = (const Motion *)cursor->op;

    if (cursor->rows)
        cursor_raise(cursor, ERROR_INTERNAL, "%s cannot be rescanned; it needs a Materialize above it",
                     dxl_tag_name(cursor->op->node->tag));

    int32_t receiver = find_receiver(&motion->senders->route, cursor->worker->segment);
    if (receiver < 0 || self->inbox.senders)
        return;
    self->inbox = (Inbox){ &cursor->worker->dispatcher->gangs[motion->senders->number], (uint32_t)receiver };
    if (!motion->merge_order.count)
        return;
    self->streams = ARENA_ARRAY(&cursor->store, Stream, self->inbox.senders->size);
    merge_start(&self->merge, cursor, read_sender, self->inbox.senders->size, motion->merge_order);
}

static bool motion_next(Cursor *cursor)
{
    MotionCursor *self = (MotionCursor *)cursor;
    const SqlValue *row = NULL;

    if (self->inbox.senders)
        row = self->streams ? merge_next(&self->merge) : inbox_next(&cursor->worker->task, &self->inbox);
    if (row)
        row_restore(row, ((const Motion *)cursor->op)->received, cursor->slots);
    return row;
}

/* Every segment has all the rows already, and keeps those that would have been sent to it. */
static bool keep_own_rows_next(Cursor *cursor)
{
    const Route *route = &((const Motion *)cursor->op)->filter;
    int32_t own = find_receiver(route, cursor->worker->segment);

    if (route->routing != ROUTE_BY_HASH)
        return own == 0 && pass_through_next(cursor);
    while (pass_through_next(cursor))
        if (route_row(route, cursor->inputs[0]) == own)
            return true;
    return false;
}

static DxlInts read_segments(Builder *builder, const DxlNode *node, DxlKey key)
{
    DxlInts segments = dxl_ints(node, key);
    uint32_t count = builder->program->segment_count;
    bool *named = ARENA_ARRAY(builder->arena, bool, count + 1);

    if (!segments.count)
        dxl_raise(builder->arena->task, node, ERROR_INPUT, "%s is empty", dxl_key_name(key));
    for (uint32_t i = 0; i < segments.count; i++) {
        int32_t segment = segments.items[i];

        if (segment < SEGMENT_COORDINATOR || segment >= (int32_t)count)
            dxl_raise(builder->arena->task, node, ERROR_INPUT,
                      "%s names segment %d, but there are %u segments", dxl_key_name(key), segment, count);
        if (named[segment + 1])
            dxl_raise(builder->arena->task, node, ERROR_INPUT, "%s names segment %d twice", dxl_key_name(key),
                      segment);
        named[segment + 1] = true;
    }
    return segments;
}

static void read_hash_keys(Builder *builder, Scope *input, const DxlNode *list, Route *route)
{
    Oid *salts = ARENA_ARRAY(builder->arena, Oid, list->children.count);

    for (uint32_t i = 0; i < list->children.count; i++) {
        const DxlNode *element = dxl_child(list, i);
        const Scalar *key = builder_read(builder, input, dxl_child(element, 0));

        builder_require_equality(builder, element, key->type);
        salts[i] = distribution_salt(builder->pool->catalog, key->type, dxl_oid(element, ATTR_Opfamily));
        vector_push(builder->arena, &route->keys, builder_compile(builder, key));
    }
    route->salts = salts;
}

static Route read_route(Builder *builder, Scope *input, const DxlNode *node)
{
    Route route = { ROUTE_TO_ALL, read_segments(builder, node, ATTR_OutputSegments) };

    if (node->tag == DXL_RandomMotion) {
        route.routing = ROUTE_IN_TURN;
    } else if (node->tag == DXL_RoutedDistributeMotion) {
        route.routing = ROUTE_BY_COLUMN;
        route.segment_slot = builder_column(builder, input, node, dxl_int(node, ATTR_SegmentIdCol)).slot;
    } else if (node->tag == DXL_RedistributeMotion) {
        route.routing = ROUTE_BY_HASH;
        read_hash_keys(builder, input, dxl_find(node, DXL_HashExprList), &route);
    }
    return route;
}

/* Greenplum runs such a Motion as a filter within the receiver's slice. */
static Operator *duplicate_sensitive_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Motion), sizeof(Cursor), NULL, keep_own_rows_next };
    Motion *motion = operator_new(builder, node, &methods);
    Scope input = operator_add_input(builder, &motion->op, 0);

    motion->filter = read_route(builder, &input, node);
    operator_finish(builder, &motion->op, &input);
    return &motion->op;
}

Operator *motion_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Motion), sizeof(MotionCursor), motion_start,
                                             motion_next };

    if (dxl_flag(node, ATTR_DuplicateSensitive) &&
        (node->tag == DXL_RedistributeMotion || node->tag == DXL_RandomMotion))
        return duplicate_sensitive_build(builder, node);

    Motion *motion = operator_new(builder, node, &methods);
    Builder below = builder_for_slice(builder);
    Slice *senders = below.slice;

    senders->motion = &motion->op;
    senders->segments = read_segments(builder, node, ATTR_InputSegments);
    senders->root = operator_build(&below, operator_input_node(node, 0));
    senders->route = read_route(&below, &(Scope){ senders->root->output }, node);

    motion->senders = senders;
    motion->received = builder_copy_columns(builder, senders->root->output);
    motion->merge_order = builder_ordering(builder, motion->received, dxl_find(node, DXL_SortingColumnList));
    operator_finish(builder, &motion->op, &(Scope){ motion->received });
    return &motion->op;
}
