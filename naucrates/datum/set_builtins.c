/* Set-returning functions. Each returns the source of its rows: an array to go through, or for a series an
 * array of no type that holds its start, stop and step. */
#include "naucrates/datum/calendar.h"
#include "naucrates/datum/numeric.h"
#include "naucrates/datum/signature.h"

enum { START, STOP, STEP, SERIES_PARTS };

static int direction_of(SqlValue step)
{
    if (step.kind != DATUM_INTERVAL)
        return datum_compare(step, datum_integer(TYPE_INT4, 0));
    return (interval_span(*step.interval) > 0) - (interval_span(*step.interval) < 0);
}

static SqlValue make_series(Arena *arena, SqlValue start, SqlValue stop, SqlValue step)
{
    const SqlValue parts[SERIES_PARTS] = { start, stop, step };

    for (size_t i = 0; i < SERIES_PARTS; i++)
        if (parts[i].kind == DATUM_NUMERIC && !numeric_is_finite(parts[i].numeric))
            gpos_raise(arena->task, ERROR_DATA, "the bounds and step of a series must be finite");
    if (!direction_of(step))
        gpos_raise(arena->task, ERROR_DATA, "step size cannot equal zero");
    return datum_array(arena, 0, 0, arena_copy(arena, parts, sizeof parts), SERIES_PARTS);
}

BUILTIN(generate_series)
{
    SqlValue start = args[START];
    SqlValue one = start.kind == DATUM_NUMERIC ? datum_of_numeric(&numeric_one) : datum_integer(TYPE_INT4, 1);

    start.type = self->result;
    return make_series(arena, start, args[STOP], self->count > STEP ? args[STEP] : one);
}

BUILTIN(generate_subscripts)
{
    const DatumArray *array = args[0].array;
    int64_t dimension = args[1].integer - 1;

    if (dimension < 0 || dimension >= array->dimensions)
        return datum_null(TYPE_INT4);

    int64_t lower = array->lower_bounds[dimension];
    return make_series(arena, datum_integer(TYPE_INT4, lower),
                       datum_integer(TYPE_INT4, lower + array->lengths[dimension] - 1),
                       datum_integer(TYPE_INT4, 1));
}

BUILTIN(unnest)
{
    return datum_of_array(TYPE_ANYARRAY, args[0].array);
}

/* NULL past the end of the integers. */
static SqlValue advance(Arena *arena, SqlValue last, SqlValue step)
{
    if (last.kind == DATUM_NUMERIC)
        return datum_of_numeric(numeric_add(arena, last.numeric, step.numeric));
    if (step.kind == DATUM_INTERVAL)
        return calendar_add(arena, last, *step.interval);
    return __builtin_add_overflow(last.integer, step.integer, &last.integer) ? datum_null(last.type) : last;
}

bool builtin_next_row(BuiltinRows *rows, Arena *arena, SqlValue *row)
{
    if (rows->source.kind != DATUM_ARRAY)
        return false;

    const SqlValue *items = rows->source.array->items;
    if (rows->source.type) {
        if (rows->done == rows->source.array->count)
            return false;
        *row = items[rows->done++];
        return true;
    }

    SqlValue next = rows->done ? advance(arena, rows->last, items[STEP]) : items[START];
    if (datum_is_null(next) || datum_compare(next, items[STOP]) == direction_of(items[STEP]))
        return false;
    *row = rows->last = next;
    rows->done++;
    return true;
}

const Signature set_signatures[] = {
    { "generate_series", { INTEGERS, INTEGERS }, AS_WIDER, generate_series, SET },
    { "generate_series", { INTEGERS, INTEGERS, INTEGERS }, AS_WIDER, generate_series, SET | FAILS },
    { "generate_series", { TYPE_NUMERIC, TYPE_NUMERIC }, TYPE_NUMERIC, generate_series, SET | FAILS },
    { "generate_series",
      { TYPE_NUMERIC, TYPE_NUMERIC, TYPE_NUMERIC },
      TYPE_NUMERIC,
      generate_series,
      SET | FAILS },
    { "generate_series",
      { TIMESTAMPS, TIMESTAMPS, TYPE_INTERVAL },
      AS_TIMESTAMP,
      generate_series,
      SET | FAILS | ZONED },
    { "generate_subscripts", { ARRAYS, TYPE_INT4 }, TYPE_INT4, generate_subscripts, SET },
    { "unnest", { ARRAYS }, AS_ELEMENT, unnest, SET },
    { 0 },
};
