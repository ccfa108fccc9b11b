#include "executor/operators/operators.h"

static SqlValue evaluate_subplan(EvalContext *context, const Scalar *subquery, const CompiledScalar *test)
{
    (void)test; /* a SubPlan keeps its own */
    return subplan_evaluate(context->owner, subquery);
}

static SqlValue parameter_value(Cursor *cursor, const Scalar *parameter)
{
    const RunOptions *options = &cursor->worker->dispatcher->options;

    if (parameter->number < 1 || (uint32_t)parameter->number > options->parameter_count)
        cursor_raise(cursor, ERROR_INPUT, "parameter $%d has no value", parameter->number);
    return options->parameters[parameter->number - 1];
}

static SqlValue evaluate_input(EvalContext *context, const Scalar *scalar)
{
    Cursor *cursor = context->owner;
    const Worker *worker = cursor->worker;

    if (scalar->kind == SCALAR_PARAM)
        return parameter_value(cursor, scalar);
    if (scalar->kind != SCALAR_ELEMENT)
        cursor_raise(cursor, ERROR_INTERNAL, "%s cannot compute an aggregate or a window function",
                     dxl_tag_name(cursor->op->node->tag));
    if (scalar->origin->tag == DXL_DMLAction)
        return datum_integer(TYPE_INT4, worker->action);
    if (scalar->origin->tag == DXL_PartSelected)
        return datum_bool(selectors_chose(cursor, scalar->origin));
    if (cursor->op->node->tag != DXL_PartitionSelector || !worker->candidate)
        cursor_raise(cursor, ERROR_INTERNAL, "%s is used where there is no partition to ask",
                     dxl_tag_name(scalar->origin->tag));
    return partition_element_value(context->scratch, worker->candidate, scalar);
}

static Cursor *cursor_create(Worker *worker, const Operator *op)
{
    Cursor *cursor = arena_zero(&worker->arena, op->methods->cursor_size);
    uint64_t seed = hash_mix(hash_mix(op->number, op->slice->number), (uint64_t)worker->segment);

    cursor->op = op;
    cursor->worker = worker;
    cursor->slots = worker->slots;
    cursor->inputs = ARENA_ARRAY(&worker->arena, Cursor *, op->inputs.count);
    cursor->scratch = cursor->group = cursor->store = cursor->outer_arena = (Arena){ .task = &worker->task };
    cursor->eval = (EvalContext){ .scratch = &cursor->scratch,
                                  .columns = worker->slots,
                                  .owner = cursor,
                                  .subquery = evaluate_subplan,
                                  .input = evaluate_input,
                                  .random_state = seed };
    return cursor;
}

void cursors_create(Worker *worker)
{
    OperatorList operators = worker->gang->slice->operators;

    worker->slots = ARENA_ARRAY(&worker->arena, SqlValue, worker->gang->slice->slot_is_read.count);
    worker->cursors = ARENA_ARRAY(&worker->arena, Cursor *, operators.count);
    for (uint32_t i = 0; i < operators.count; i++)
        worker->cursors[i] = cursor_create(worker, operators.items[i]);
    for (uint32_t i = 0; i < operators.count; i++)
        for (uint32_t j = 0; j < operators.items[i]->inputs.count; j++)
            worker->cursors[i]->inputs[j] = worker->cursors[operators.items[i]->inputs.items[j]->number];
}

void cursors_release(Worker *worker)
{
    for (uint32_t i = 0; worker->cursors && i < worker->gang->slice->operators.count; i++) {
        Cursor *cursor = worker->cursors[i];

        if (!cursor)
            break;
        arena_release(&cursor->scratch);
        arena_release(&cursor->group);
        arena_release(&cursor->store);
        arena_release(&cursor->outer_arena);
    }
}

static void cursor_start(Cursor *cursor)
{
    gpos_check_stack(&cursor->worker->task);
    for (uint32_t i = 0; i < cursor->op->inputs.count; i++)
        cursor_rewind(cursor->inputs[i]);
    cursor->set_position = cursor->set_length = 0;
    cursor->executions++;
    cursor->state = CURSOR_RUNNING;
    if (cursor->op->methods->start)
        cursor->op->methods->start(cursor);
}

static inline bool next_filtered(Cursor *cursor)
{
    const Operator *op = cursor->op;

    do {
        cursor_tick(cursor);
        if (!op->methods->next(cursor))
            return false;
    } while (!cursor_passes(cursor, op->filter));
    return true;
}

SqlValueList cursor_eval_set(Cursor *cursor, const CompiledScalar *scalar, Arena *arena)
{
    bool stands_in = cursor->worker->dispatcher->program->unknown == UNKNOWN_HASH;
    EvalContext context = cursor->eval;

    /* A volatile function differs from place to place, but its stand-in's rows must be the naive evaluator's.
     */
    context.random_state = stands_in ? 0 : context.random_state;
    context.scratch = arena;

    SqlValueList values = scalar_eval_set(scalar, &context);
    if (!stands_in)
        cursor->eval.random_state = context.random_state;
    return values;
}

static void evaluate_sets(Cursor *cursor)
{
    const Operator *op = cursor->op;

    cursor->sets = ARENA_ARRAY(&cursor->scratch, SqlValueList, op->projections.count);
    cursor->set_position = cursor->set_length = 0;
    for (uint32_t i = 0; i < op->projections.count; i++) {
        cursor->sets[i] = cursor_eval_set(cursor, op->projections.items[i].value, &cursor->scratch);
        if (op->projections.items[i].returns_set && cursor->sets[i].count > cursor->set_length)
            cursor->set_length = cursor->sets[i].count;
    }
}

/* The sets of a ProjList advance together, and the shorter ones are padded with NULL. */
static bool next_of_sets(Cursor *cursor)
{
    while (cursor->set_position == cursor->set_length) {
        if (!next_filtered(cursor))
            return false;
        evaluate_sets(cursor);
    }
    for (uint32_t i = 0; i < cursor->op->projections.count; i++) {
        Projection projection = cursor->op->projections.items[i];
        uint32_t position = projection.returns_set ? cursor->set_position : 0;
        SqlValue *slot = &cursor->slots[projection.slot];

        *slot = position < cursor->sets[i].count ? cursor->sets[i].items[position] : datum_null(slot->type);
    }
    cursor->set_position++;
    return true;
}

static inline bool next_projected(Cursor *cursor)
{
    const Operator *op = cursor->op;

    if (!next_filtered(cursor))
        return false;
    for (uint32_t i = 0; i < op->projections.count; i++)
        cursor->slots[op->projections.items[i].slot] = cursor_eval(cursor, op->projections.items[i].value);
    return true;
}

bool cursor_next(Cursor *cursor)
{
    if (cursor->state != CURSOR_RUNNING) {
        if (cursor->state == CURSOR_EXHAUSTED)
            return false;
        if (cursor->state == CURSOR_REWOUND)
            cursor_start(cursor);
        cursor_resume(cursor);
    }
    do {
        if (!(cursor->op->returns_set ? next_of_sets(cursor) : next_projected(cursor))) {
            cursor->state = CURSOR_EXHAUSTED;
            return false;
        }
    } while (!cursor_passes(cursor, cursor->op->late_filter));
    cursor->rows++;
    return true;
}

void cursor_pause(Cursor *input)
{
    Columns columns = input->op->output;

    if (input->state != CURSOR_RUNNING)
        return;
    if (!input->paused_row)
        input->paused_row = ARENA_ARRAY(&input->worker->arena, SqlValue, columns.count);
    for (uint32_t i = 0; i < columns.count; i++)
        input->paused_row[i] = input->slots[columns.items[i].slot];
    input->state = CURSOR_PAUSED;
}

void cursor_resume(Cursor *input)
{
    if (input->state != CURSOR_PAUSED)
        return;
    row_restore(input->paused_row, input->op->output, input->slots);
    input->state = CURSOR_RUNNING;
}

bool cursor_values_changed(Cursor *cursor, Columns outer)
{
    bool same = cursor->outer_values;

    for (uint32_t i = 0; same && i < outer.count; i++)
        same = datum_identical(cursor->outer_values[i], cursor->slots[outer.items[i].slot]);
    if (same)
        return false;
    arena_reset(&cursor->outer_arena);
    cursor->outer_values =
        row_save(outer.count ? &cursor->outer_arena : &cursor->worker->arena, outer, cursor->slots);
    return true;
}

RowList cursor_drain(Cursor *cursor, Cursor *input)
{
    RowList rows = { 0 };

    while (cursor_next(input))
        vector_push(&cursor->store, &rows, row_save(&cursor->store, input->op->output, cursor->slots));
    return rows;
}

const Table *cursor_table(const Cursor *cursor, const MdRelation *relation)
{
    return database_find_table(cursor->worker->dispatcher->database, relation->mdid);
}

void cursor_track_leaves(Cursor *cursor, const Table *table)
{
    cursor->leaf_count = table->layout ? table->layout->leaf_count : 0;
    cursor->leaves_used = ARENA_ARRAY(&cursor->worker->arena, bool, table_leaf_count(table));
}

SqlValue *cursor_eval_each(Cursor *cursor, CompiledList list)
{
    SqlValue *values = arena_alloc(cursor->eval.scratch, list.count * sizeof *values);

    for (uint32_t i = 0; i < list.count; i++)
        values[i] = cursor_eval(cursor, list.items[i]);
    return values;
}
