/* The evaluation itself, and the simple operators. */
#include "executor/verify/evaluation.h"

#include "executor/table_function.h"

#include <glib.h>

Evaluation *naive_begin(Arena *arena, const BoundQuery *query, const Database *database,
                        const SqlValue *parameters, uint64_t work_limit)
{
    Evaluation *evaluation = ARENA_NEW(arena, Evaluation);

    *evaluation = (Evaluation){ .query = query,
                                .database = database,
                                .parameters = parameters,
                                .lasting = arena,
                                .arena = arena,
                                .subquery_arenas = ARENA_ARRAY(arena, Arena, query->subquery_count),
                                .scratch = { .task = arena->task },
                                .current = ARENA_ARRAY(arena, SqlValue, query->columns.count),
                                .memory = ARENA_ARRAY(arena, OperatorMemory, query->operator_count),
                                .work_left = work_limit };
    for (uint32_t i = 0; i < query->subquery_count; i++)
        evaluation->subquery_arenas[i].task = arena->task;
    return evaluation;
}

void naive_end(Evaluation *evaluation)
{
    arena_release(&evaluation->scratch);
    for (uint32_t i = 0; i < evaluation->query->subquery_count; i++)
        arena_release(&evaluation->subquery_arenas[i]);
}

const SqlValue *naive_current_row(Evaluation *evaluation, ColList columns)
{
    SqlValue *values = arena_alloc(evaluation->arena, columns.count * sizeof *values);

    naive_spend(evaluation, columns.count / 8);
    for (uint32_t i = 0; i < columns.count; i++)
        values[i] = evaluation->current[columns.items[i]];
    return values;
}

static NaiveRows evaluate_get(Evaluation *evaluation, const Logical *get)
{
    const Table *table = database_find_table(evaluation->database, get->relation->mdid);
    NaiveRows rows = { 0 };

    for (uint32_t i = 0; i < table->rows.count; i++) {
        const StoredRow *stored = &table->rows.items[i];
        SqlValue *values = arena_alloc(evaluation->arena, get->places.count * sizeof *values);

        for (uint32_t j = 0; j < get->places.count; j++) {
            uint32_t place = get->places.items[j];

            if (place == PLACE_OF_ROW_INDEX)
                values[j] = datum_integer(TYPE_INT8, i);
            else if (get->relation->columns[place].attno < 0 && stored->segment < SEGMENT_COORDINATOR)
                values[j] = VALUE_OPEN; /* a system column of whichever replica is read */
            else
                values[j] = stored->values[place];
        }
        naive_add_row(evaluation->arena, &rows, values, ROW_CERTAIN);
    }
    return rows;
}

static NaiveRows evaluate_values(Evaluation *evaluation, const Logical *values)
{
    NaiveRows rows = { 0 };

    for (uint32_t i = 0; i < values->tuples.count; i++)
        naive_add_row(evaluation->arena, &rows, values->tuples.items[i], ROW_CERTAIN);
    return rows;
}

static bool returns_set(Expression expression)
{
    return expression.scalar->traits & TRAIT_RETURNS_SET;
}

static NaiveRows evaluate_function(Evaluation *evaluation, const Logical *function)
{
    SqlValueList results = { 0 };
    NaiveRows rows = { 0 };

    if (returns_set(function->function))
        results = naive_value_set(evaluation, function->function);
    else
        vector_push(evaluation->arena, &results, naive_value(evaluation, function->function));
    for (uint32_t i = 0; i < results.count; i++) {
        SqlValue result = results.items[i];

        for (uint32_t j = 0; j < function->columns.count; j++) {
            ColId column = function->columns.items[j];
            Oid type = evaluation->query->columns.items[column].type;

            evaluation->current[column] =
                value_is_open(result)
                    ? result
                    : table_function_field(evaluation->arena, result, j, function->columns.count, type);
        }
        naive_add_row(evaluation->arena, &rows, naive_current_row(evaluation, function->columns),
                      ROW_CERTAIN);
    }
    return rows;
}

/* Adds the rows that the current row projects to. Sets advance together, and NULLs pad the shorter. */
static void project_row(Evaluation *evaluation, const Logical *project, Presence presence, SqlValueList *sets,
                        NaiveRows *rows)
{
    ExpressionList expressions = project->expressions;
    const ColId *targets =
        expressions.count ? &project->columns.items[project->columns.count - expressions.count] : NULL;
    uint32_t longest = 0;
    bool has_sets = false;

    for (uint32_t i = 0; i < expressions.count; i++) {
        if (returns_set(expressions.items[i])) {
            sets[i] = naive_value_set(evaluation, expressions.items[i]);
            longest = MAX(longest, sets[i].count);
            has_sets = true;
        } else {
            evaluation->current[targets[i]] = naive_value(evaluation, expressions.items[i]);
        }
    }
    for (uint32_t n = 0; n < (has_sets ? longest : 1); n++) {
        for (uint32_t i = 0; has_sets && i < expressions.count; i++)
            if (returns_set(expressions.items[i]))
                evaluation->current[targets[i]] =
                    n < sets[i].count ? sets[i].items[n] : datum_null(expressions.items[i].scalar->type);
        naive_add_row(evaluation->arena, rows, naive_current_row(evaluation, project->columns), presence);
    }
}

static NaiveRows evaluate_project(Evaluation *evaluation, const Logical *project)
{
    SqlValueList *sets = ARENA_ARRAY(evaluation->arena, SqlValueList, project->expressions.count);
    NaiveRows input = naive_evaluate(evaluation, project->inputs.items[0]), rows = { 0 };

    for (uint32_t i = 0; i < input.count; i++) {
        naive_load_row(evaluation, project->inputs.items[0], input.items[i].values);
        project_row(evaluation, project, input.items[i].presence, sets, &rows);
    }
    for (uint32_t i = 0; i < project->expressions.count; i++)
        if (returns_set(project->expressions.items[i]))
            return rows;
    rows.least = input.least;
    rows.most = input.most;
    return rows;
}

/* Sorts the rows, and gives each the positions at which it can stand. */
static void rank_rows(NaiveRows rows, Ordering order, uint32_t width)
{
    uint32_t certain_before = 0;

    for (uint32_t i = 0; i < rows.count; i++)
        if (naive_has_open_key(rows.items[i].values, order))
            order.count = 0;
    naive_sort_rows(rows.items, rows.count, order);
    for (uint32_t first = 0, peers; first < rows.count; first += peers) {
        NaiveRow *group = &rows.items[first];
        uint32_t certain = 0;

        peers = naive_count_peers(group, rows.count - first, order);
        bool alike = naive_rows_are_alike(group, peers, width);
        for (uint32_t i = 0; i < peers; i++) {
            group[i].earliest = certain_before + (alike ? i : 0);
            group[i].latest = MIN(first + (alike ? i : peers - 1), rows.most - 1);
            certain += group[i].presence == ROW_CERTAIN;
        }
        certain_before += certain;
    }
}

/* The least and the greatest value that a LIMIT or OFFSET can have. */
typedef struct Span {
    uint64_t low, high;
} Span;

static Span evaluate_limit_part(Evaluation *evaluation, Expression part, uint32_t absent)
{
    SqlValue value = part.scalar ? naive_value(evaluation, part) : datum_null(TYPE_INT8);
    double number = datum_is_null(value) ? absent : datum_to_double(value);

    if (value_is_open(value))
        return (Span){ 0, UINT32_MAX };
    if (number < 0)
        gpos_raise(evaluation->arena->task, ERROR_DATA, "LIMIT and OFFSET must not be negative");

    uint64_t rows = number < UINT32_MAX ? (uint64_t)number : UINT32_MAX;
    return (Span){ rows, rows };
}

static uint32_t minus_or_zero(uint64_t a, uint64_t b)
{
    return a > b ? (uint32_t)(a - b) : 0;
}

static NaiveRows evaluate_limit(Evaluation *evaluation, const Logical *limit)
{
    Span offset = evaluate_limit_part(evaluation, limit->offset, 0);
    Span count = evaluate_limit_part(evaluation, limit->count, UINT32_MAX);
    NaiveRows input = naive_copy_rows(evaluation->arena, naive_evaluate(evaluation, limit->inputs.items[0]));
    NaiveRows rows = { 0 };

    rank_rows(input, limit->order, limit->columns.count);
    for (uint32_t i = 0; i < input.count; i++) {
        NaiveRow row = input.items[i];

        if (!count.high || row.latest < offset.low || row.earliest >= offset.high + count.high)
            continue;
        if (row.earliest < offset.high || row.latest >= offset.low + count.low)
            row.presence = ROW_POSSIBLE;
        row.earliest = minus_or_zero(row.earliest, offset.high);
        row.latest = minus_or_zero(row.latest, offset.low);
        vector_push(evaluation->arena, &rows, row);
    }
    rows.least = (uint32_t)MIN(minus_or_zero(input.least, offset.high), count.low);
    rows.most = (uint32_t)MIN(minus_or_zero(input.most, offset.low), count.high);
    return rows;
}

NaiveRows naive_evaluate(Evaluation *evaluation, const Logical *logical)
{
    static NaiveRows (*const operators[])(Evaluation *, const Logical *) = {
        [LOGICAL_GET] = evaluate_get,           [LOGICAL_VALUES] = evaluate_values,
        [LOGICAL_FUNCTION] = evaluate_function, [LOGICAL_INNER_JOIN] = naive_inner_join,
        [LOGICAL_LEFT_JOIN] = naive_outer_join, [LOGICAL_FULL_JOIN] = naive_outer_join,
        [LOGICAL_PROJECT] = evaluate_project,   [LOGICAL_GROUP] = naive_group,
        [LOGICAL_WINDOW] = naive_window,        [LOGICAL_LIMIT] = evaluate_limit,
        [LOGICAL_UNION] = naive_set_operation,  [LOGICAL_INTERSECT] = naive_set_operation,
        [LOGICAL_EXCEPT] = naive_set_operation,
    };
    OperatorMemory *memory = &evaluation->memory[logical->serial];
    Arena *arena = evaluation->arena;

    gpos_check_stack(arena->task);
    naive_spend(evaluation, 1);
    if (!bitset_is_empty(logical->outer))
        return operators[logical->kind](evaluation, logical);
    if (!memory->has_rows) {
        evaluation->arena = evaluation->lasting;
        memory->rows = operators[logical->kind](evaluation, logical);
        memory->has_rows = true;
        evaluation->arena = arena;
    }
    return memory->rows;
}
