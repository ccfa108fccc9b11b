/* CTEProducer and CTEConsumer. A consumer reads what the producer made on its own segment.
 *
 * A producer is a slice of its own, so that a consumer in any slice can have it run. One that has outer
 * references stays in its slice, where its consumers must be too. */
#include "executor/operators/operators.h"

typedef struct Producer {
    Operator op;
    Columns shared;
} Producer;

typedef struct Consumer {
    Operator op;
    const Producer *producer;
    Columns columns;
} Consumer;

typedef struct CteCursor {
    Cursor cursor;
    RowList rows;
    uint32_t position;
} CteCursor;

static bool no_rows(Cursor *cursor)
{
    (void)cursor;
    return false;
}

static void producer_start(Cursor *cursor)
{
    CteCursor *self = (CteCursor *)cursor;

    if (!cursor_outer_changed(cursor))
        return;
    arena_reset(&cursor->store);
    self->rows = (RowList){ 0 };
    while (cursor_next(cursor->inputs[0])) {
        for (uint32_t i = 0; i < cursor->op->projections.count; i++)
            cursor->slots[cursor->op->projections.items[i].slot] =
                cursor_eval(cursor, cursor->op->projections.items[i].value);
        vector_push(&cursor->store, &self->rows,
                    row_save(&cursor->store, ((const Producer *)cursor->op)->shared, cursor->slots));
        cursor_tick(cursor);
    }
    cursor->rows += self->rows.count;
}

static void consumer_start(Cursor *cursor)
{
    CteCursor *self = (CteCursor *)cursor;
    const Operator *producer = &((const Consumer *)cursor->op)->producer->op;
    Worker *worker =
        cursor->worker->dispatcher->gangs[producer->slice->number].by_segment[cursor->worker->segment + 1];

    if (worker && worker != cursor->worker)
        worker_await(&cursor->worker->task, worker);
    if (!worker || !worker->cursors[producer->number]->executions)
        cursor_raise(cursor, ERROR_INTERNAL,
                     "CTE %lld is read on segment %d, where its producer does not run",
                     (long long)dxl_int(cursor->op->node, ATTR_CTEId), cursor->worker->segment);
    self->rows = ((const CteCursor *)worker->cursors[producer->number])->rows;
    self->position = 0;
}

static bool consumer_next(Cursor *cursor)
{
    CteCursor *self = (CteCursor *)cursor;

    if (self->position == self->rows.count)
        return false;
    row_restore(self->rows.items[self->position++], ((const Consumer *)cursor->op)->columns, cursor->slots);
    return true;
}

static Producer *producer_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Producer), sizeof(CteCursor), producer_start, no_rows };
    Producer *producer = operator_new(builder, node, &methods);
    Scope input = operator_add_input(builder, &producer->op, 0);

    operator_finish(builder, &producer->op, &input);
    producer->shared =
        builder_columns(builder, &(Scope){ producer->op.output }, node, dxl_ints(node, ATTR_Columns));
    vector_push(builder->arena, &builder->program->producers, &producer->op);
    return producer;
}

/* The latest with that id, since a plan may repeat a subtree. */
static const Producer *find_producer(const Builder *builder, const DxlNode *consumer)
{
    OperatorList producers = builder->program->producers;

    for (uint32_t i = producers.count; i--;)
        if (dxl_int(producers.items[i]->node, ATTR_CTEId) == dxl_int(consumer, ATTR_CTEId))
            return (const Producer *)producers.items[i];
    return NULL;
}

static bool is_correlated(const DxlNode *node, void *context)
{
    Builder *builder = context;
    const Producer *producer = node->tag == DXL_CTEConsumer ? find_producer(builder, node) : NULL;

    if (producer)
        return producer->op.slice->root != &producer->op;
    return node->tag == DXL_Ident && scope_find(builder->outer, (uint32_t)dxl_int(node, ATTR_ColId));
}

Operator *cte_producer_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Consumer), sizeof(CteCursor), consumer_start, no_rows };

    if (builder->outer && builder_search(builder, node, is_correlated, builder))
        return &producer_build(builder, node)->op;

    Consumer *waiter = operator_new(builder, node, &methods);
    Builder own = builder_for_slice(builder);

    waiter->op.auxiliary = true;
    waiter->producer = producer_build(&own, node);
    own.slice->root = &waiter->producer->op;
    return &waiter->op;
}

Operator *cte_consumer_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Consumer), sizeof(CteCursor), consumer_start,
                                             consumer_next };
    Consumer *consumer = operator_new(builder, node, &methods);
    const Producer *producer = find_producer(builder, node);
    DxlInts ids = dxl_ints(node, ATTR_Columns);
    long long cte = dxl_int(node, ATTR_CTEId);

    if (!producer)
        builder_reject(builder, node, "CTE %lld has no producer before this consumer", cte);
    if (ids.count > producer->shared.count)
        builder_reject(builder, node, "CTE %lld has %u columns, not %u", cte, producer->shared.count,
                       ids.count);

    bool correlated = producer->op.slice->root != &producer->op;
    if (correlated && producer->op.slice != builder->slice)
        builder_reject(builder, node, "the outer references of CTE %lld cross a Motion", cte);
    for (uint32_t i = 0; i < producer->op.outer.count; i++)
        vector_push(builder->arena, &builder->outer_reads, producer->op.outer.items[i]);

    consumer->producer = producer;
    for (uint32_t i = 0; i < ids.count; i++) {
        Column shared = producer->shared.items[i];

        vector_push(builder->arena, &consumer->columns,
                    builder_new_column(builder, (uint32_t)ids.items[i], shared.type, shared.lasting));
    }
    operator_finish(builder, &consumer->op, &(Scope){ consumer->columns });
    return &consumer->op;
}
