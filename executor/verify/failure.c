/* Which errors a plan may raise although the naive order of evaluation met none. A plan may evaluate an
 * expression before a join or filter has removed the rows on which it fails. */
#include "executor/verify/answer.h"

enum { MOST_COMBINATIONS = 4096 };

static void add_value(Arena *arena, SqlValueList *values, SqlValue value)
{
    for (uint32_t i = 0; i < values->count; i++)
        if (datum_identical(values->items[i], value))
            return;
    if (values->count <= MOST_COMBINATIONS)
        vector_push(arena, values, value);
}

/* A computed column may have any value in a plan that computes it for more rows than we did. */
static SqlValueList possible_values(Evaluation *evaluation, ColId id)
{
    QueryColumn column = evaluation->query->columns.items[id];
    SqlValueList values = { 0 };

    add_value(evaluation->arena, &values, column.source ? datum_null(column.type) : VALUE_OPEN);
    if (column.source) {
        const Table *table = database_find_table(evaluation->database, column.source->relation->mdid);

        for (uint32_t i = 0; i < table->rows.count && values.count <= MOST_COMBINATIONS; i++)
            add_value(evaluation->arena, &values, table->rows.items[i].values[column.place]);
    }
    return values;
}

/* Tries every value of the columns from `first` on. `tries` is how many combinations those before it have. */
static void try_combinations(Evaluation *evaluation, Expression expression, ColId first, uint64_t tries)
{
    ColId column = bitset_next(expression.scalar->columns, first);

    gpos_check_stack(evaluation->arena->task);
    if (column == BITSET_END) {
        if (expression.scalar->traits & TRAIT_RETURNS_SET)
            naive_value_set(evaluation, expression);
        else
            naive_value(evaluation, expression);
        return;
    }

    SqlValueList values = possible_values(evaluation, column);
    evaluation->may_fail |= tries * values.count > MOST_COMBINATIONS;
    for (uint32_t i = 0; i < values.count && !evaluation->may_fail; i++) {
        evaluation->current[column] = values.items[i];
        try_combinations(evaluation, expression, column + 1, tries * values.count);
    }
}

bool naive_could_fail(Evaluation *evaluation)
{
    ExpressionList fallible = evaluation->query->fallible;

    for (uint32_t i = 0; i < fallible.count && !evaluation->may_fail; i++)
        try_combinations(evaluation, fallible.items[i], 0, 1);
    return evaluation->may_fail;
}
