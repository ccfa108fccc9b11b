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

/* The order of a join's loops, while it is being chosen. */
typedef struct Nest {
    Evaluation *evaluation;
    const Logical *join;
    JoinStep *steps; /* by input */
    bool *is_taken;  /* by input: it has its loop */
    bool *is_tied;   /* by input: an equality ties it to those */
    bool *is_placed; /* by condition */
} Nest;

static Nest start_nest(Evaluation *evaluation, const Logical *join)
{
    Arena *arena = evaluation->lasting;
    uint32_t count = join->inputs.count;
    Nest nest = { evaluation,
                  join,
                  ARENA_ARRAY(arena, JoinStep, count),
                  ARENA_ARRAY(arena, bool, count),
                  ARENA_ARRAY(arena, bool, count),
                  ARENA_ARRAY(arena, bool, join->conditions.count) };

    for (uint32_t i = 0; i < count; i++)
        nest.steps[i].input = join->inputs.items[i];
    return nest;
}

/* Could the loop over this input test the condition, if it came next? */
static bool completes(const Nest *nest, const Condition *condition, uint32_t input)
{
    for (uint32_t i = 0; i < condition->inputs.count; i++)
        if (condition->inputs.items[i] != input && !nest->is_taken[condition->inputs.items[i]])
            return false;
    return !nest->is_placed[condition - nest->join->conditions.items];
}

/* The side of the condition's equality that reads only this input, if the other does not read it; else -1. */
static int find_key_side(const Condition *condition, const Logical *input)
{
    for (int side = 0; condition->equal[0].scalar && side < 2; side++) {
        ColSet own = condition->equal[side].scalar->columns;

        if (!bitset_is_empty(own) && bitset_is_subset(own, input->defined) &&
            !bitset_overlaps(condition->equal[!side].scalar->columns, input->defined))
            return side;
    }
    return -1;
}

/* Gives the input the next loop, with those of the conditions that it completes. */
static JoinStep take_input(Nest *nest, uint32_t input, ConditionList conditions)
{
    Arena *arena = nest->evaluation->lasting;
    JoinStep step = nest->steps[input];
    ExpressionList keys = { 0 };

    for (uint32_t i = 0; i < conditions.count; i++) {
        const Condition *condition = conditions.items[i];

        if (!completes(nest, condition, input))
            continue;
        nest->is_placed[condition - nest->join->conditions.items] = true;
        vector_push(arena, &step.tests, condition->test);

        int side = find_key_side(condition, step.input);
        if (side >= 0) {
            vector_push(arena, &keys, condition->equal[side]);
            vector_push(arena, &step.probe, condition->equal[!side]);
        }
    }
    nest->is_taken[input] = true;
    if (bitset_is_empty(step.input->outer))
        step.index = naive_index_rows(nest->evaluation, step.input, step.rows, keys, false);
    return step;
}

/* Evaluates an input that reads no outer column, less the rows that a condition on it alone rejects. */
static void filter_input(Nest *nest, uint32_t input)
{
    Evaluation *evaluation = nest->evaluation;
    ConditionList conditions = nest->join->conditions_on[input];
    JoinStep *step = &nest->steps[input];
    ExpressionList tests = { 0 };

    for (uint32_t i = 0; i < conditions.count; i++) {
        if (bitset_is_subset(conditions.items[i]->test.scalar->columns, step->input->defined)) {
            vector_push(evaluation->lasting, &tests, conditions.items[i]->test);
            nest->is_placed[conditions.items[i] - nest->join->conditions.items] = true;
        }
    }

    NaiveRows rows = naive_evaluate(evaluation, step->input);
    for (uint32_t i = 0; i < rows.count; i++)
        naive_add_row(evaluation->lasting, &step->rows, rows.items[i].values,
                      test_row(evaluation, step->input, rows.items[i], tests));
}

static void note_ties(Nest *nest, ConditionList conditions)
{
    for (uint32_t i = 0; i < conditions.count; i++) {
        const Condition *condition = conditions.items[i];

        for (uint32_t j = 0; j < condition->inputs.count; j++) {
            uint32_t input = condition->inputs.items[j];

            nest->is_tied[input] |=
                completes(nest, condition, input) && find_key_side(condition, nest->steps[input].input) >= 0;
        }
    }
}

/* One that is tied, and then a small one. A lateral input waits for all that stand before it. */
static uint32_t choose_input(const Nest *nest)
{
    uint32_t best = UINT32_MAX;
    uint64_t least = UINT64_MAX;

    for (uint32_t i = 0; i < nest->join->inputs.count; i++) {
        uint64_t rate = (uint64_t)!nest->is_tied[i] << 32 | nest->steps[i].rows.count;

        if (nest->is_taken[i] || rate >= least ||
            (best != UINT32_MAX && bitset_overlaps(nest->steps[i].input->outer, nest->join->defined)))
            continue;
        best = i;
        least = rate;
    }
    return best;
}

static const JoinSteps *order_inner_join(Evaluation *evaluation, const Logical *join)
{
    JoinSteps *steps = ARENA_NEW(evaluation->lasting, JoinSteps);
    Nest nest = start_nest(evaluation, join);
    uint32_t count = join->inputs.count;
    ConditionList constant = join->conditions_on[count];

    for (uint32_t i = 0; i < count; i++) {
        if (bitset_is_empty(join->inputs.items[i]->outer)) {
            filter_input(&nest, i);
            steps->is_empty |= !nest.steps[i].rows.count;
        }
        note_ties(&nest, join->conditions_on[i]);
    }
    while (steps->loops.count < count && !steps->is_empty) {
        uint32_t input = choose_input(&nest);

        vector_push(evaluation->lasting, &steps->loops, take_input(&nest, input, join->conditions_on[input]));
        note_ties(&nest, join->conditions_on[input]);
    }
    for (uint32_t i = 0; steps->loops.count && i < constant.count; i++)
        vector_push(evaluation->lasting, &steps->loops.items[0].tests, constant.items[i]->test);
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
        Nest nest = start_nest(evaluation, join);
        ConditionList all = { 0 };

        for (uint32_t i = 0; i < join->conditions.count; i++)
            vector_push(evaluation->lasting, &all, &join->conditions.items[i]);
        if (bitset_is_empty(join->inputs.items[1]->outer))
            nest.steps[1].rows = naive_evaluate(evaluation, join->inputs.items[1]);
        nest.is_taken[0] = true;
        vector_push(evaluation->lasting, &steps->loops, take_input(&nest, 1, all));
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
