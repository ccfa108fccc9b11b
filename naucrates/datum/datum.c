/* Making, copying and measuring values. */
#include "naucrates/datum/numeric.h"

Bytes *bytes_new(Arena *arena, size_t length)
{
    if (length > STRING_LIMIT)
        gpos_raise(arena->task, ERROR_DATA, "a value is longer than one gigabyte");

    Bytes *bytes = arena_alloc(arena, sizeof(Bytes) + length + 1);
    bytes->length = (uint32_t)length;
    bytes->data[length] = '\0';
    return bytes;
}

SqlValue datum_string(Arena *arena, Oid type, const char *bytes, size_t length)
{
    Bytes *copy = bytes_new(arena, length);

    if (length)
        memcpy(copy->data, bytes, length);
    return datum_of_bytes(type, copy);
}

SqlValue datum_opaque(Arena *arena, Oid type, const void *bytes, size_t length)
{
    SqlValue value = datum_string(arena, type, bytes, length);

    value.kind = DATUM_OPAQUE;
    return value;
}

SqlValue datum_numeric(Arena *arena, int64_t coefficient, uint32_t scale)
{
    return datum_of_numeric(numeric_small(arena, coefficient, (int32_t)scale));
}

SqlValue datum_interval(Arena *arena, DatumInterval interval)
{
    return (SqlValue){ .type = TYPE_INTERVAL,
                       .kind = DATUM_INTERVAL,
                       .interval = arena_copy(arena, &interval, sizeof interval) };
}

size_t datum_block_size(SqlValue value)
{
    switch (value.kind) {
    case DATUM_NUMERIC:
        return numeric_size(value.numeric);
    case DATUM_STRING:
    case DATUM_OPAQUE:
        return sizeof(Bytes) + value.bytes->length + 1;
    case DATUM_INTERVAL:
        return sizeof(DatumInterval);
    default:
        return 0;
    }
}

static const DatumArray *copy_array(Arena *arena, const DatumArray *array)
{
    DatumArray *copy = arena_copy(arena, array, sizeof *array);
    SqlValue *items = ARENA_ARRAY(arena, SqlValue, array->count);

    for (uint32_t i = 0; i < array->count; i++)
        items[i] = datum_copy(arena, array->items[i]);
    copy->items = items;
    return copy;
}

SqlValue datum_copy(Arena *arena, SqlValue value)
{
    size_t size = datum_block_size(value);

    if (size)
        value.bytes = arena_copy(arena, value.bytes, size);
    else if (value.kind == DATUM_ARRAY)
        value.array = copy_array(arena, value.array);
    return value;
}

size_t datum_size(SqlValue value)
{
    enum { USUAL_NUMERIC = 8, ARRAY_HEADER = 24 };

    if (datum_is_null(value))
        return 0;
    if (value.kind == DATUM_STRING || value.kind == DATUM_OPAQUE)
        return value.bytes->length + 1;
    if (value.kind == DATUM_NUMERIC)
        return USUAL_NUMERIC + numeric_size(value.numeric) - sizeof(Numeric);
    if (value.kind == DATUM_ARRAY) {
        size_t size = ARRAY_HEADER;

        for (uint32_t i = 0; i < value.array->count; i++)
            size += datum_size(value.array->items[i]);
        return size;
    }

    const TypeFacts *facts = type_facts(value.type);
    return facts && facts->length > 0 ? (size_t)facts->length : sizeof(int64_t);
}

double datum_to_double(SqlValue value)
{
    switch (value.kind) {
    case DATUM_INTEGER:
        return (double)value.integer;
    case DATUM_REAL:
        return value.real;
    case DATUM_NUMERIC:
        return numeric_to_double(value.numeric);
    default:
        return 0;
    }
}

size_t utf8_count(const char *text, size_t length)
{
    size_t count = 0;

    for (size_t i = 0; i < length; i++)
        count += !utf8_continues(text[i]);
    return count;
}

size_t utf8_offset(const char *text, size_t length, int64_t characters)
{
    size_t offset = 0;

    for (; characters > 0 && offset < length; characters--)
        do
            offset++;
        while (offset < length && utf8_continues(text[offset]));
    return offset;
}
