/* Joins are nested loops. So that they finish on many tables and on real data, each condition is tested as
 * soon as its columns are there, and a hash table skips the rows that an equality would reject. */
#include "executor/verify/evaluation.h"

struct RowIndex {
    uint32_t *heads; /* by hash; NULL when the index cannot serve */
    uint32_t *chain; /* by row */
    uint32_t mask;
};

/* One loop of the nest. */
typedef struct JoinStep {
    const Logical *input;
    NaiveRows rows; /* only where the input reads no outer column */
    const RowIndex *index;
    ExpressionList probe;
    ExpressionList tests;
} JoinStep;

struct JoinSteps {
    VECTOR(JoinStep) loops; /* outermost first */
    bool is_empty;
};

typedef enum KeyState { KEY_KNOWN, KEY_NULL, KEY_OPEN } KeyState;

static KeyState hash_keys(Evaluation *evaluation, ExpressionList keys, uint32_t *hash)
{
    *hash = 0;
    for (uint32_t i = 0; i < keys.count; i++) {
        SqlValue key = naive_value(evaluation, keys.items[i]);

        if (datum_is_null(key))
            return value_is_open(key) ? KEY_OPEN : KEY_NULL;
        *hash = hash_mix(*hash, datum_hash(key));
    }
    return KEY_KNOWN;
}

const RowIndex *naive_index_rows(Evaluation *evaluation, const Logical *input, NaiveRows rows,
                                 ExpressionList keys, bool needs_nulls)
{
    RowIndex *index = ARENA_NEW(evaluation->lasting, RowIndex);

    if (!keys.count)
        return index;
    while (index->mask < rows.count)
        index->mask = 2 * index->mask + 1;

    size_t size = ((size_t)index->mask + 1) * sizeof *index->heads;
    index->heads = memset(arena_alloc(evaluation->lasting, size), 0xff, size);
    index->chain = ARENA_ARRAY(evaluation->lasting, uint32_t, rows.count);
    for (uint32_t row = rows.count, hash; row-- && index->heads;) {
        naive_load_row(evaluation, input, rows.items[row].values);

        KeyState state = hash_keys(evaluation, keys, &hash);
        if (state == KEY_KNOWN) {
            index->chain[row] = index->heads[hash & index->mask];
            index->heads[hash & index->mask] = row;
        } else if (state == KEY_OPEN || needs_nulls) {
            index->heads = NULL;
        }
    }
    return index;
}

Candidates naive_find_candidates(Evaluation *evaluation, const RowIndex *index, ExpressionList keys)
{
    uint32_t hash;
    KeyState state = index && index->heads ? hash_keys(evaluation, keys, &hash) : KEY_OPEN;

    if (state == KEY_KNOWN)
        return (Candidates){ index->chain, index->heads[hash & index->mask] };
    return (Candidates){ NULL, state == KEY_NULL ? UINT32_MAX : 0 };
}

static Presence test_row(Evaluation *evaluation, const Logical *input, NaiveRow row, ExpressionList tests)
{
    naive_load_row(evaluation, input, row.values);
    for (uint32_t i = 0; i < tests.count && row.presence != ROW_ABSENT; i++)
        row.presence = presence_of_both(row.presence, naive_test(evaluation, tests.items[i]));
    return row.presence;
}

/* The side of the condition's equality that reads only this input, if the other reads none of the columns
 * that are still missing; else -1. */
static int find_key_side(const Condition *condition, const Logical *input, ColSet missing)
{
    for (int side = 0; condition->equal[0].scalar && side < 2; side++) {
        ColSet own = condition->equal[side].scalar->columns;

        if (bitset_overlaps(own, input->defined) && bitset_is_subset(own, input->defined) &&
            !bitset_overlaps(condition->equal[!side].scalar->columns, missing))
            return side;
    }
    return -1;
}

/* Gives the step the conditions not yet `placed` that it completes. `missing` includes its own columns. */
static void place_conditions(Evaluation *evaluation, const Logical *join, JoinStep *step, ColSet missing,
                             bool *placed)
{
    Arena *arena = evaluation->lasting;
    ColSet later = bitset_minus(arena, missing, step->input->defined);
    ExpressionList keys = { 0 };

    for (uint32_t i = 0; i < join->conditions.count; i++) {
        const Condition *condition = &join->conditions.items[i];

        if (placed[i] || bitset_overlaps(condition->test.scalar->columns, later))
            continue;
        placed[i] = true;
        vector_push(arena, &step->tests, condition->test);

        int side = find_key_side(condition, step->input, missing);
        if (side >= 0) {
            vector_push(arena, &keys, condition->equal[side]);
            vector_push(arena, &step->probe, condition->equal[!side]);
        }
    }
    if (bitset_is_empty(step->input->outer))
        step->index = naive_index_rows(evaluation, step->input, step->rows, keys, false);
}

/* An input's rows, less those that a condition on it alone rejects. */
static JoinStep filter_input(Evaluation *evaluation, const Logical *join, const Logical *input, bool *placed)
{
    JoinStep step = { .input = input };
    ExpressionList tests = { 0 };

    if (!bitset_is_empty(input->outer))
        return step;
    for (uint32_t i = 0; i < join->conditions.count; i++) {
        if (!placed[i] && bitset_is_subset(join->conditions.items[i].test.scalar->columns, input->defined)) {
            vector_push(evaluation->lasting, &tests, join->conditions.items[i].test);
            placed[i] = true;
        }
    }

    NaiveRows rows = naive_evaluate(evaluation, input);
    for (uint32_t i = 0; i < rows.count; i++)
        naive_add_row(evaluation->lasting, &step.rows, rows.items[i].values,
                      test_row(evaluation, input, rows.items[i], tests));
    return step;
}

/* Least for the input to take next: one that an equality ties to those before it, and then a small one. */
static uint64_t rate_step(const Logical *join, const JoinStep *step, const ColList *conditions,
                          ColSet missing)
{
    uint64_t rate = step->rows.count + ((uint64_t)1 << 32);

    if (bitset_overlaps(step->input->outer, missing))
        return UINT64_MAX;
    for (uint32_t i = 0; i < conditions->count; i++)
        if (find_key_side(&join->conditions.items[conditions->items[i]], step->input, missing) >= 0)
            return step->rows.count;
    return rate;
}

static const JoinSteps *order_inner_join(Evaluation *evaluation, const Logical *join)
{
    Arena *arena = evaluation->lasting;
    uint32_t count = join->inputs.count;
    JoinSteps *steps = ARENA_NEW(arena, JoinSteps);
    JoinStep *waiting = ARENA_ARRAY(arena, JoinStep, count);
    ColList *touching = ARENA_ARRAY(arena, ColList, count); /* per input, the conditions that read it */
    bool *placed = ARENA_ARRAY(arena, bool, join->conditions.count);
    ColSet missing = join->defined;

    for (uint32_t i = 0; i < count; i++) {
        waiting[i] = filter_input(evaluation, join, join->inputs.items[i], placed);
        steps->is_empty |= bitset_is_empty(waiting[i].input->outer) && !waiting[i].rows.count;
        for (uint32_t j = 0; j < join->conditions.count; j++)
            if (bitset_overlaps(join->conditions.items[j].test.scalar->columns, waiting[i].input->defined))
                vector_push(arena, &touching[i], j);
    }
    while (count && !steps->is_empty) {
        uint32_t best = 0;
        uint64_t best_rate = UINT64_MAX;

        for (uint32_t i = 0; i < count; i++) {
            uint64_t rate = rate_step(join, &waiting[i], &touching[i], missing);
            if (rate < best_rate) {
                best = i;
                best_rate = rate;
            }
        }
        place_conditions(evaluation, join, &waiting[best], missing, placed);
        missing = bitset_minus(arena, missing, waiting[best].input->defined);
        vector_push(arena, &steps->loops, waiting[best]);
        waiting[best] = waiting[--count];
        touching[best] = touching[count];
    }
    return steps;
}

static NaiveRows step_rows(Evaluation *evaluation, const JoinStep *step)
{
    return bitset_is_empty(step->input->outer) ? step->rows : naive_evaluate(evaluation, step->input);
}

static void run_loops(Evaluation *evaluation, const Logical *join, uint32_t depth, Presence presence,
                      NaiveRows *result)
{
    const JoinSteps *steps = evaluation->memory[join->serial].steps;

    gpos_check_stack(evaluation->arena->task);
    if (depth == steps->loops.count) {
        naive_add_row(evaluation->arena, result, naive_current_row(evaluation, join->columns), presence);
        return;
    }

    const JoinStep *step = &steps->loops.items[depth];
    NaiveRows rows = step_rows(evaluation, step);
    for (Candidates at = naive_find_candidates(evaluation, step->index, step->probe); at.row < rows.count;
         naive_next_candidate(&at)) {
        Presence match = test_row(evaluation, step->input, rows.items[at.row], step->tests);

        if (match != ROW_ABSENT)
            run_loops(evaluation, join, depth + 1, presence_of_both(presence, match), result);
    }
}

NaiveRows naive_inner_join(Evaluation *evaluation, const Logical *join)
{
    OperatorMemory *memory = &evaluation->memory[join->serial];
    NaiveRows result = { 0 };

    if (!memory->steps)
        memory->steps = order_inner_join(evaluation, join);
    if (!memory->steps->is_empty)
        run_loops(evaluation, join, 0, ROW_CERTAIN, &result);
    return result;
}

static const JoinStep *outer_join_step(Evaluation *evaluation, const Logical *join)
{
    OperatorMemory *memory = &evaluation->memory[join->serial];

    if (!memory->steps) {
        JoinSteps *steps = ARENA_NEW(evaluation->lasting, JoinSteps);
        JoinStep step = { .input = join->inputs.items[1] };

        if (bitset_is_empty(step.input->outer))
            step.rows = naive_evaluate(evaluation, step.input);
        place_conditions(evaluation, join, &step, step.input->defined,
                         ARENA_ARRAY(evaluation->lasting, bool, join->conditions.count));
        vector_push(evaluation->lasting, &steps->loops, step);
        memory->steps = steps;
    }
    return memory->steps->loops.items;
}

/* Adds the current row, padded with NULLs for the other input. `best_match` is its least doubtful match. */
static void add_unmatched(Evaluation *evaluation, const Logical *join, const Logical *other,
                          Presence presence, Presence best_match, NaiveRows *result)
{
    if (best_match == ROW_CERTAIN)
        return;
    for (uint32_t i = 0; i < other->columns.count; i++) {
        ColId column = other->columns.items[i];
        evaluation->current[column] = datum_null(evaluation->query->columns.items[column].type);
    }
    naive_add_row(evaluation->arena, result, naive_current_row(evaluation, join->columns),
                  best_match == ROW_ABSENT ? presence : ROW_POSSIBLE);
}

static Presence presence_of_either(Presence a, Presence b)
{
    return a < b ? a : b;
}

NaiveRows naive_outer_join(Evaluation *evaluation, const Logical *join)
{
    const Logical *left = join->inputs.items[0], *right = join->inputs.items[1];
    const JoinStep *step = outer_join_step(evaluation, join);
    NaiveRows left_rows = naive_evaluate(evaluation, left), result = { 0 };
    NaiveRows kept = join->kind == LOGICAL_FULL_JOIN ? step_rows(evaluation, step) : (NaiveRows){ 0 };
    Presence *kept_matches = ARENA_ARRAY(evaluation->arena, Presence, kept.count);

    for (uint32_t i = 0; i < kept.count; i++)
        kept_matches[i] = ROW_ABSENT;
    for (uint32_t i = 0; i < left_rows.count; i++) {
        Presence presence = left_rows.items[i].presence, best_match = ROW_ABSENT;

        naive_load_row(evaluation, left, left_rows.items[i].values);
        NaiveRows rows = join->kind == LOGICAL_FULL_JOIN ? kept : step_rows(evaluation, step);
        for (Candidates at = naive_find_candidates(evaluation, step->index, step->probe); at.row < rows.count;
             naive_next_candidate(&at)) {
            Presence match =
                presence_without_error(test_row(evaluation, right, rows.items[at.row], step->tests));
            Presence both = presence_of_both(presence, match);

            if (match == ROW_ABSENT)
                continue;
            best_match = presence_of_either(best_match, match);
            if (kept.count)
                kept_matches[at.row] = presence_of_either(kept_matches[at.row], both);
            naive_add_row(evaluation->arena, &result, naive_current_row(evaluation, join->columns), both);
        }
        add_unmatched(evaluation, join, right, presence, best_match, &result);
    }
    for (uint32_t i = 0; i < kept.count; i++) {
        naive_load_row(evaluation, right, kept.items[i].values);
        add_unmatched(evaluation, join, left, kept.items[i].presence, kept_matches[i], &result);
    }
    return result;
}
