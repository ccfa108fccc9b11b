#include "executor/verify/trial.h"

typedef struct TrialRun {
    Arena *arena;
    const Subject *subject;
    const Database *database;
    Evaluation *evaluation;
    RunResult result;
    Error error; /* of the last step */
    Trial trial;
} TrialRun;

static void conclude(TrialRun *run, Outcome outcome, const char *reason)
{
    run->trial.outcome = outcome;
    run->trial.reason = reason;
}

static void evaluate_query(void *argument)
{
    TrialRun *run = argument;
    run->trial.answer = naive_answer(run->evaluation, run->subject->target, run->subject->plan_checks_rows);
}

static void run_plan(void *argument)
{
    TrialRun *run = argument;
    RunOptions options = { .row_limit = 8 * run->subject->work_limit,
                           .parameters = run->subject->parameters,
                           .parameter_count = run->subject->query->parameter_types.count };

    run->result = executor_run(run->arena, run->subject->program, run->database, options);
    run->trial.partitions_scanned = run->result.totals.partitions_scanned;
}

static void look_for_failure(void *argument)
{
    naive_could_fail(((TrialRun *)argument)->evaluation);
}

/* Returns false, with the trial concluded, when the step raises an error that settles nothing. */
static bool take_step(TrialRun *run, void (*step)(void *))
{
    if (gpos_try(run->arena->task, step, run, &run->error))
        return true;

    ErrorKind kind = run->error.kind;
    if (kind == ERROR_LIMIT || kind == ERROR_UNSUPPORTED || kind == ERROR_DATA)
        conclude(run,
                 kind == ERROR_LIMIT  ? OUTCOME_TOO_LARGE
                 : kind == ERROR_DATA ? OUTCOME_UNDETERMINED
                                      : OUTCOME_UNSUPPORTED,
                 arena_strdup(run->arena, run->error.message));
    else if (kind == ERROR_INTERNAL && step == run_plan)
        conclude(run, OUTCOME_DIFFERS,
                 arena_printf(run->arena, "the plan cannot run: %s", run->error.message));
    else
        gpos_rethrow(run->arena->task, &run->error);
    return false;
}

static void judge_plan_error(TrialRun *run)
{
    const char *message = run->trial.reason;

    if (run->trial.answer.required_error)
        conclude(run, OUTCOME_AGREES, NULL);
    else if (take_step(run, look_for_failure) && !run->evaluation->may_fail)
        conclude(run, OUTCOME_DIFFERS,
                 arena_printf(run->arena, "the plan fails where the query cannot: %s", message));
}

static Mismatch compare_actual(const TrialRun *run, NaiveRows expected, bool ordered)
{
    return compare_rows(run->arena, expected, run->trial.actual, run->trial.answer.names.count, ordered,
                        run->subject->work_limit);
}

static bool compare_with(TrialRun *run, NaiveRows expected, const char *subject)
{
    Mismatch *mismatch = &run->trial.mismatch;

    *mismatch = compare_actual(run, expected, true);
    if (mismatch_is_none(mismatch))
        return true;

    Mismatch unordered = compare_actual(run, expected, false);
    const char *fault = "is in the wrong order";
    if (!mismatch_is_none(&unordered)) {
        *mismatch = unordered;
        fault = mismatch->missing.count && mismatch->extra.count                      ? "has wrong rows"
                : mismatch->missing.count || run->trial.actual.count < expected.least ? "lacks rows"
                                                                                      : "has extra rows";
    }
    conclude(run, OUTCOME_DIFFERS, arena_printf(run->arena, "%s %s", subject, fault));
    return false;
}

/* Every replica must hold the same rows, even where the query leaves open which. */
static void compare_written_rows(TrialRun *run)
{
    const Table *table = run->result.written;
    bool is_replicated = table_is_replicated(table);
    NaiveRows expected = run->trial.answer.rows;

    for (int32_t segment = 0; segment < (is_replicated ? (int32_t)table->segment_count : 1); segment++) {
        run->trial.actual = (ValueRows){ 0 };
        for (uint32_t i = 0; i < table->rows.count; i++)
            if (!is_replicated || stored_row_is_on(&table->rows.items[i], segment))
                vector_push(run->arena, &run->trial.actual,
                            live_values(run->arena, table->relation, table->rows.items[i].values));
        if (!compare_with(run, expected, segment ? "one replica of the written table" : "the written table"))
            return;
        expected = (NaiveRows){ 0 };
        for (uint32_t i = 0; i < run->trial.actual.count; i++)
            naive_add_row(run->arena, &expected, run->trial.actual.items[i], ROW_CERTAIN);
    }
}

static uint32_t count_result_columns(const RunResult *result)
{
    uint32_t count = result->written ? 0 : result->column_count;

    for (uint32_t place = 0; result->written && place < result->written->relation->column_count; place++)
        count += column_is_live(&result->written->relation->columns[place]);
    return count;
}

static bool determines_anything(const Answer *answer)
{
    for (uint32_t i = 0; i < answer->rows.count; i++)
        for (uint32_t j = 0; j < answer->names.count; j++)
            if (!value_is_open(answer->rows.items[i].values[j]))
                return true;
    return answer->rows.least || !answer->rows.most;
}

static void compare_results(void *argument)
{
    TrialRun *run = argument;
    const Answer *answer = &run->trial.answer;
    const BoundQuery *query = run->subject->query;
    const Table *written = run->result.written;
    uint32_t width = count_result_columns(&run->result);

    if (!written != (query->command == COMMAND_SELECT) ||
        (query->target && query->target != written->relation)) {
        conclude(run, OUTCOME_DIFFERS, "the plan and the query do not write the same table");
    } else if (width != answer->names.count && answer->names.count) {
        conclude(run, OUTCOME_DIFFERS,
                 arena_printf(run->arena, "the plan returns %u columns instead of %u", width,
                              answer->names.count));
    } else if (answer->required_error) {
        conclude(run, OUTCOME_DIFFERS,
                 arena_printf(run->arena, "the plan misses an error: %s", answer->required_error));
    } else if (written) {
        compare_written_rows(run);
    } else {
        run->trial.actual = (ValueRows){ run->result.rows.items, run->result.rows.count, 0 };
        compare_with(run, answer->rows, "the result");
    }
    if (run->trial.outcome == OUTCOME_AGREES && !determines_anything(answer))
        conclude(run, OUTCOME_UNDETERMINED, "the query determines neither its rows nor their number");
}

static void take_steps(void *argument)
{
    TrialRun *run = argument;

    if (!take_step(run, evaluate_query))
        return;
    if (take_step(run, run_plan))
        take_step(run, compare_results);
    else if (run->error.kind == ERROR_DATA)
        judge_plan_error(run);
}

Trial trial_run(Arena *arena, const Subject *subject, const Database *database)
{
    TrialRun run = { arena, subject, database,
                     naive_begin(arena, subject->query, database, subject->parameters, subject->work_limit) };
    Error error;
    bool finished = gpos_try(arena->task, take_steps, &run, &error);

    naive_end(run.evaluation);
    if (!finished)
        gpos_rethrow(arena->task, &error);
    return run.trial;
}
