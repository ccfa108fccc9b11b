/* The aggregates that keep their rows, in the order that they were fed. */
#include "naucrates/datum/accumulator.h"
#include "naucrates/datum/array.h"
#include "naucrates/datum/calendar.h"

#include <math.h>

typedef struct Rows {
    ValueList cells;
    uint32_t width;
} Rows;

/* Greenplum's gp_percentile functions take (value, fraction, count of all rows, count of this row's peers).
 */
enum { VALUE, SEPARATOR = 1, FRACTION = 1, PEERS = 3 };

static void collect_step(const Aggregate *self, Arena *arena, void *state, const SqlValue *args,
                         uint32_t count)
{
    Rows *rows = state;

    if (datum_is_null(args[VALUE]) && self->variant != COLLECT_ARRAY)
        return;
    if ((rows->width && rows->width != count) || (self->variant > COLLECT_MODE && count <= FRACTION))
        aggregate_raise_mismatch(arena, args[VALUE]);
    rows->width = count;
    for (uint32_t i = 0; i < count; i++)
        vector_push(arena, &rows->cells, datum_copy(arena, args[i]));
}

/* The width, then the cells. */
static SqlValue collect_partial(UNUSED const Aggregate *self, Arena *arena, const void *state)
{
    const Rows *rows = state;

    if (!rows->width)
        return datum_null(TYPE_ANYARRAY);

    SqlValue *parts = ARENA_ARRAY(arena, SqlValue, rows->cells.count + 1);
    parts[0] = datum_integer(TYPE_INT4, rows->width);
    for (uint32_t i = 0; i < rows->cells.count; i++)
        parts[i + 1] = datum_copy(arena, rows->cells.items[i]);
    return datum_array(arena, TYPE_ANYARRAY, 0, parts, rows->cells.count + 1);
}

static void collect_combine(const Aggregate *self, Arena *arena, void *state, SqlValue partial)
{
    const DatumArray *parts = aggregate_unpack(arena, partial, 1);
    int64_t width = aggregate_expect(arena, parts->items[0], DATUM_INTEGER).integer;

    for (int64_t start = 1; width > 0 && width <= parts->count - start; start += width)
        collect_step(self, arena, state, parts->items + start, (uint32_t)width);
}

static uint32_t row_count(const Rows *rows)
{
    return rows->cells.count / rows->width;
}

static const SqlValue *row_at(const Rows *rows, uint32_t index)
{
    return rows->cells.items + index * rows->width;
}

static SqlValue finish_array(const Aggregate *self, Arena *arena, const Rows *rows)
{
    const SqlValue *items = rows->cells.items;
    Oid type = datum_array_type(items[0].type);

    if (datum_kind_of(items[0].type) != DATUM_ARRAY)
        return datum_array(arena, type ? type : self->result, items[0].type, items, rows->cells.count);
    for (uint32_t i = 0; i < rows->cells.count; i++)
        if (items[i].kind != DATUM_ARRAY || !items[i].array->count)
            gpos_raise(arena->task, ERROR_DATA, "cannot accumulate null or empty arrays");
    return datum_array_of_arrays(arena, items[0].type, items, rows->cells.count);
}

static SqlValue finish_string(const Aggregate *self, Arena *arena, const Rows *rows)
{
    Text text = { .arena = arena };

    for (uint32_t i = 0; i < row_count(rows); i++) {
        const SqlValue *row = row_at(rows, i);
        const Bytes *value = aggregate_expect(arena, row[VALUE], DATUM_STRING).bytes;

        if (i && rows->width > SEPARATOR && row[SEPARATOR].kind == DATUM_STRING)
            text_append_bytes(&text, row[SEPARATOR].bytes->data, row[SEPARATOR].bytes->length);
        text_append_bytes(&text, value->data, value->length);
    }
    return datum_string(arena, self->result, text.bytes, text.length);
}

/* The first of the longest runs of equal values. */
static SqlValue finish_mode(const Rows *rows)
{
    uint32_t best = 0, best_length = 0;

    for (uint32_t i = 0, start = 0; i < row_count(rows); i++) {
        if (datum_compare(row_at(rows, i)[VALUE], row_at(rows, start)[VALUE]) != 0)
            start = i;
        if (i - start + 1 > best_length) {
            best = start;
            best_length = i - start + 1;
        }
    }
    return row_at(rows, best)[VALUE];
}

static double row_weight(const Rows *rows, uint32_t index)
{
    return rows->width > PEERS ? datum_to_double(row_at(rows, index)[PEERS]) : 1;
}

/* Counted from 0. */
static SqlValue value_at_rank(const Rows *rows, double rank)
{
    uint32_t index = 0;

    while (index + 1 < row_count(rows) && (rank -= row_weight(rows, index)) >= 0)
        index++;
    return row_at(rows, index)[VALUE];
}

static SqlValue interpolate(Arena *arena, SqlValue low, SqlValue high, double share)
{
    aggregate_expect(arena, high, low.kind);
    if (low.kind == DATUM_INTERVAL) {
        DatumInterval gap = interval_add(arena, *high.interval, *low.interval, -1);

        return datum_interval(arena,
                              interval_add(arena, interval_scale(arena, gap, share, 1), *low.interval, 1));
    }
    if (low.kind == DATUM_INTEGER && type_is_timestamp(low.type))
        return datum_checked_integer(arena, low.type,
                                     low.integer +
                                         (Int128)round(share * ((double)high.integer - (double)low.integer)));
    return datum_real(TYPE_FLOAT8,
                      datum_to_double(low) + share * (datum_to_double(high) - datum_to_double(low)));
}

static SqlValue percentile(const Aggregate *self, Arena *arena, const Rows *rows, SqlValue argument)
{
    double fraction = datum_to_double(argument), total = 0;

    if (datum_is_null(argument))
        return datum_null(row_at(rows, 0)[VALUE].type);
    if (!(fraction >= 0 && fraction <= 1))
        gpos_raise(arena->task, ERROR_DATA, "a percentile is not between 0 and 1");
    for (uint32_t i = 0; i < row_count(rows); i++)
        total += row_weight(rows, i);
    if (self->variant == COLLECT_DISCRETE_PERCENTILE)
        return value_at_rank(rows, ceil(fraction * total) - 1);

    double rank = fraction * (total - 1);
    SqlValue low = value_at_rank(rows, floor(rank));
    return rank == floor(rank) ? low
                               : interpolate(arena, low, value_at_rank(rows, ceil(rank)), rank - floor(rank));
}

/* An array of fractions gives an array of percentiles. */
static SqlValue finish_percentiles(const Aggregate *self, Arena *arena, const Rows *rows)
{
    SqlValue fractions = row_at(rows, 0)[FRACTION], *items;

    if (fractions.kind != DATUM_ARRAY)
        return percentile(self, arena, rows, fractions);

    DatumArray *array = array_new_like(arena, fractions.array, &items);
    array->element_type = row_at(rows, 0)[VALUE].type;
    for (uint32_t i = 0; i < array->count; i++)
        items[i] = percentile(self, arena, rows, fractions.array->items[i]);
    return datum_of_array(datum_array_type(array->element_type), array);
}

static SqlValue collect_finish(const Aggregate *self, Arena *arena, const void *state)
{
    const Rows *rows = state;

    if (!rows->width)
        return datum_null(self->result);
    switch ((Collection)self->variant) {
    case COLLECT_STRING:
        return finish_string(self, arena, rows);
    case COLLECT_ARRAY:
        return datum_copy(arena, finish_array(self, arena, rows));
    case COLLECT_MODE:
        return datum_copy(arena, finish_mode(rows));
    default:
        return datum_copy(arena, finish_percentiles(self, arena, rows));
    }
}

const AggregateMethods collection_methods = { .size = sizeof(Rows),
                                              .least_args = 1,
                                              .keeps_nulls = true,
                                              .step = collect_step,
                                              .combine = collect_combine,
                                              .partial = collect_partial,
                                              .finish = collect_finish };
