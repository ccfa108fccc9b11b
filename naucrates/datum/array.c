#include "naucrates/datum/array.h"

#include <glib.h>

enum { ARRAY_MAX_ITEMS = (1 << 27) - 1 }; /* as in PostgreSQL */

static void check_count(Arena *arena, uint64_t count)
{
    if (count > ARRAY_MAX_ITEMS)
        gpos_raise(arena->task, ERROR_DATA, "array size exceeds the maximum allowed (%d)", ARRAY_MAX_ITEMS);
}

SqlValue datum_array(Arena *arena, Oid type, Oid element_type, const SqlValue *items, uint32_t count)
{
    DatumArray *array = arena_alloc(arena, sizeof *array);

    check_count(arena, count);
    *array = (DatumArray){ .element_type = element_type,
                           .count = count,
                           .dimensions = count > 0,
                           .lengths = { (int32_t)count },
                           .lower_bounds = { 1 },
                           .items = items };
    return datum_of_array(type, array);
}

DatumArray *array_new_like(Arena *arena, const DatumArray *model, SqlValue **items)
{
    DatumArray *array = arena_copy(arena, model, sizeof *model);
    uint64_t count = model->dimensions > 0;

    for (uint32_t i = 0; i < model->dimensions; i++) {
        count *= (uint32_t)model->lengths[i];
        check_count(arena, count);
    }
    array_check_bounds(arena, array);
    array->count = (uint32_t)count;
    array->dimensions = count ? model->dimensions : 0;
    array->items = *items = ARENA_ARRAY(arena, SqlValue, count);
    return array;
}

void array_check_bounds(Arena *arena, const DatumArray *array)
{
    for (uint32_t i = 0; i < array->dimensions; i++)
        if ((int64_t)array->lower_bounds[i] + array->lengths[i] > INT32_MAX)
            gpos_raise(arena->task, ERROR_DATA, "array lower bound is too large: %d", array->lower_bounds[i]);
}

bool array_shapes_match(const DatumArray *a, uint32_t a_from, const DatumArray *b, uint32_t b_from)
{
    if (a->dimensions - a_from != b->dimensions - b_from)
        return false;

    size_t size = (a->dimensions - a_from) * sizeof(int32_t);
    return memcmp(a->lengths + a_from, b->lengths + b_from, size) == 0 &&
           memcmp(a->lower_bounds + a_from, b->lower_bounds + b_from, size) == 0;
}

/* NULL counts as empty. */
static const DatumArray *as_part(Arena *arena, SqlValue value)
{
    static const DatumArray empty = { 0 };

    if (value.kind != DATUM_ARRAY && !datum_is_null(value))
        gpos_raise(arena->task, ERROR_UNSUPPORTED, "a multidimensional array of type %u", value.type);
    return datum_is_null(value) ? &empty : value.array;
}

SqlValue datum_array_of_arrays(Arena *arena, Oid type, const SqlValue *arrays, uint32_t count)
{
    const DatumArray *first = as_part(arena, count ? arrays[0] : datum_null(type));
    DatumArray shape = { .element_type = first->element_type ? first->element_type : datum_element_type(type),
                         .dimensions = first->count ? first->dimensions + 1 : 0,
                         .lengths = { (int32_t)count },
                         .lower_bounds = { 1 } };
    SqlValue *items;

    if (first->dimensions == ARRAY_MAX_DIMENSIONS)
        gpos_raise(arena->task, ERROR_DATA, "an array has more than %d dimensions", ARRAY_MAX_DIMENSIONS);
    memcpy(shape.lengths + 1, first->lengths, first->dimensions * sizeof(int32_t));
    memcpy(shape.lower_bounds + 1, first->lower_bounds, first->dimensions * sizeof(int32_t));

    const DatumArray *whole = array_new_like(arena, &shape, &items);
    for (uint32_t i = 0; i < count; i++) {
        const DatumArray *part = as_part(arena, arrays[i]);

        if (!array_shapes_match(part, 0, first, 0))
            gpos_raise(arena->task, ERROR_DATA,
                       "multidimensional arrays must have array expressions with matching dimensions");
        for (uint32_t j = 0; j < part->count; j++)
            *items++ = part->items[j];
    }
    return datum_of_array(type, whole);
}

SqlValue datum_array_element(SqlValue array, Oid element_type, const SqlValue *subscripts, uint32_t count)
{
    int64_t place = 0;

    if (array.kind != DATUM_ARRAY || !count || array.array->dimensions != count)
        return datum_null(element_type);
    for (uint32_t i = 0; i < count; i++) {
        int64_t lower = array.array->lower_bounds[i], length = array.array->lengths[i];

        if (subscripts[i].kind != DATUM_INTEGER || subscripts[i].integer < lower ||
            subscripts[i].integer >= lower + length)
            return datum_null(element_type);
        place = place * length + subscripts[i].integer - lower;
    }
    return array.array->items[place];
}

/* Where a slice's item stands in its source. `skipped` says how far in each dimension the slice starts. */
static uint32_t source_place(const DatumArray *source, const DatumArray *slice, const uint32_t *skipped,
                             uint32_t place)
{
    uint32_t result = 0, stride = 1;

    for (uint32_t i = source->dimensions; i-- > 0;) {
        result += (skipped[i] + place % (uint32_t)slice->lengths[i]) * stride;
        place /= (uint32_t)slice->lengths[i];
        stride *= (uint32_t)source->lengths[i];
    }
    return result;
}

SqlValue datum_array_slice(Arena *arena, SqlValue array, const SqlValue *lower, const SqlValue *upper,
                           uint32_t count)
{
    uint32_t skipped[ARRAY_MAX_DIMENSIONS] = { 0 };
    SqlValue *items;

    if (datum_is_null(array))
        return array;
    for (uint32_t i = 0; i < count; i++)
        if (lower[i].kind != DATUM_INTEGER || upper[i].kind != DATUM_INTEGER)
            return datum_null(array.type);

    const DatumArray *source = as_part(arena, array);
    DatumArray shape = *source;
    if (count > source->dimensions)
        shape.dimensions = 0;
    for (uint32_t i = 0; i < shape.dimensions; i++) {
        int64_t first = source->lower_bounds[i], last = first + source->lengths[i] - 1;

        if (i < count) {
            int64_t from = CLAMP(lower[i].integer, first, last + 1),
                    to = CLAMP(upper[i].integer, from - 1, last);

            skipped[i] = (uint32_t)(from - first);
            shape.lengths[i] = (int32_t)(to - from + 1);
        }
        shape.lower_bounds[i] = 1;
    }

    const DatumArray *slice = array_new_like(arena, &shape, &items);
    for (uint32_t i = 0; i < slice->count; i++)
        items[i] = source->items[source_place(source, slice, skipped, i)];
    return datum_of_array(array.type, slice);
}
