/* One run of a program: its rows, its writes and its counters. */
#include "executor/operators/operators.h"

typedef struct Run {
    Arena *arena;
    Dispatcher *dispatcher;
    RunResult result;
} Run;

static void collect_rows(Run *run)
{
    const Program *program = run->dispatcher->program;
    Columns columns = program->slices.items[0]->root->output;
    Inbox inbox = { .senders = &run->dispatcher->gangs[0] };

    run->result.columns = program->columns;
    run->result.column_count = program->writer ? 0 : columns.count;
    for (const SqlValue *sent; (sent = inbox_next(run->arena->task, &inbox));) {
        if (program->writer)
            continue;

        SqlValue *row = ARENA_ARRAY(run->arena, SqlValue, columns.count);
        for (uint32_t i = 0; i < columns.count; i++)
            row[i] = value_save(run->arena, sent[i], columns.items[i].lasting);
        vector_push(run->arena, &run->result.rows, row);
    }
}

static void count_partitions(Run *run, const Gang *gang, const Operator *op, OperatorCounters *counters)
{
    bool *seen = NULL;

    for (uint32_t i = 0; i < gang->size; i++) {
        const Cursor *cursor = gang->workers[i].cursors ? gang->workers[i].cursors[op->number] : NULL;

        if (!cursor || !cursor->leaf_count)
            continue;
        counters->partitions_total = cursor->leaf_count;
        seen = seen ? seen : ARENA_ARRAY(run->arena, bool, cursor->leaf_count);
        for (uint32_t leaf = 0; leaf < cursor->leaf_count; leaf++) {
            counters->partitions_chosen += cursor->leaves_used[leaf] && !seen[leaf];
            seen[leaf] |= cursor->leaves_used[leaf];
        }
    }
    if (op->node->tag != DXL_PartitionSelector)
        run->result.totals.partitions_scanned += counters->partitions_chosen;
}

static OperatorCounters count_operator(Run *run, const Gang *gang, const Operator *op)
{
    OperatorCounters counters = { .node = op->node };
    RunCounters *totals = &run->result.totals;

    for (uint32_t i = 0; i < gang->size; i++) {
        const Cursor *cursor = gang->workers[i].cursors ? gang->workers[i].cursors[op->number] : NULL;

        if (!cursor || !cursor->executions)
            continue;
        counters.rows += cursor->rows;
        counters.most_rows = cursor->rows > counters.most_rows ? cursor->rows : counters.most_rows;
        counters.executions += cursor->executions;
        counters.segments++;
        totals->rows_scanned += cursor->rows_scanned;
        totals->rows_processed += cursor->rows_scanned;
    }
    if (op != run->dispatcher->program->slices.items[0]->root)
        totals->rows_processed += counters.rows;
    count_partitions(run, gang, op, &counters);
    return counters;
}

static void count_work(Run *run)
{
    uint32_t slice_count = run->dispatcher->program->slices.count;
    uint32_t **positions = ARENA_ARRAY(run->arena, uint32_t *, slice_count); /* in result.operators */

    for (uint32_t i = 0; i < slice_count; i++) {
        const Gang *gang = &run->dispatcher->gangs[i];
        const Slice *slice = gang->slice;

        positions[i] = ARENA_ARRAY(run->arena, uint32_t, slice->operators.count);
        for (uint32_t j = 0; j < slice->operators.count; j++) {
            positions[i][j] = run->result.operators.count;
            if (!slice->operators.items[j]->auxiliary)
                vector_push(run->arena, &run->result.operators,
                            count_operator(run, gang, slice->operators.items[j]));
        }
        for (uint32_t j = 0; slice->motion && j < gang->size; j++) {
            uint32_t motion = positions[slice->parent->number][slice->motion->number];

            run->result.operators.items[motion].bytes_moved += gang->workers[j].bytes_sent;
            run->result.totals.bytes_moved += gang->workers[j].bytes_sent;
        }
    }
}

static void run_program(void *argument)
{
    Run *run = argument;

    collect_rows(run);
    dispatcher_stop(run->dispatcher);
    if (run->dispatcher->program->writer)
        write_apply(run->arena, run->dispatcher, &run->result);
    count_work(run);
}

RunResult executor_run(Arena *arena, const Program *program, const Database *database, RunOptions options)
{
    Error error;

    if (database->segment_count != program->segment_count)
        gpos_raise(arena->task, ERROR_INPUT, "the plan was prepared for %u segments, but the data lies on %u",
                   program->segment_count, database->segment_count);
    for (uint32_t i = 0; i < program->tables.count; i++)
        if (!database_find_table(database, program->tables.items[i].relation->mdid))
            gpos_raise(arena->task, ERROR_INPUT, "there is no table \"%s\"",
                       program->tables.items[i].relation->name);

    Run run = { arena, dispatcher_new(arena, program, database, options) };
    bool succeeded = gpos_try(arena->task, run_program, &run, &error);

    dispatcher_release(run.dispatcher);
    if (!succeeded)
        gpos_rethrow(arena->task, &error);
    return run.result;
}
