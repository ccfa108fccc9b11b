#include "naucrates/datum/sample.h"

#include "naucrates/datum/builtin.h"
#include "naucrates/datum/calendar.h"
#include "naucrates/datum/numeric.h"

#include <glib.h>
#include <math.h>

enum { LETTERS = 26 };

/* The most characters that a string may have. */
static size_t character_limit(Oid type, int32_t typmod)
{
    if (type == TYPE_CHAR || type == TYPE_NAME)
        return type == TYPE_CHAR ? 1 : NAME_BYTES - 1;
    return (type == TYPE_BPCHAR || type == TYPE_VARCHAR) && typmod >= VARLENA_HEADER
               ? (size_t)typmod - VARLENA_HEADER
               : STRING_LIMIT;
}

/* a, b, ... z, aa, ab, ... cut from the front where the type is too short. */
static SqlValue sample_string(Arena *arena, Oid type, int32_t typmod, uint32_t n)
{
    char letters[8];
    size_t count = 0;

    for (uint64_t rest = (uint64_t)n + 1; rest && count < character_limit(type, typmod);
         rest = (rest - 1) / LETTERS)
        letters[sizeof letters - ++count] = (char)('a' + (rest - 1) % LETTERS);
    return datum_apply_typmod(arena, datum_string(arena, type, letters + sizeof letters - count, count),
                              typmod, true);
}

static SqlValue sample_numeric(Arena *arena, int32_t typmod, uint32_t n)
{
    if (typmod < VARLENA_HEADER)
        return datum_numeric(arena, n, 0);

    NumericLimits limits = numeric_limits(typmod);
    const Numeric *whole = numeric_small(arena, n, 0);
    if (limits.scale >= 0 && numeric_is_within(whole, limits))
        return datum_of_numeric(numeric_round(arena, whole, limits.scale, ROUND_NEAREST));

    /* Too large, so it counts in the last decimal place instead. */
    const char *digits = numeric_digits(arena, whole);
    size_t excess = strlen(digits) - MIN(strlen(digits), (size_t)limits.precision);
    return datum_of_numeric(numeric_from_digits(arena, false, digits + excess, limits.scale));
}

static SqlValue sample_integer(const TypeFacts *facts, uint32_t n)
{
    int64_t step = type_is_timestamp(facts->oid) ? DAY : facts->oid == TYPE_TIME ? MINUTE : 1;

    return datum_integer(facts->oid, (int64_t)((Int128)n * step % ((Int128)facts->greatest + 1)));
}

SqlValue datum_sample(Arena *arena, Oid type, int32_t typmod, uint32_t n)
{
    switch (datum_kind_of(type)) {
    case DATUM_INTEGER:
        return sample_integer(type_facts(type), n);
    case DATUM_REAL:
        return datum_real(type, type == TYPE_FLOAT4 ? (double)(float)n : n);
    case DATUM_NUMERIC:
        return sample_numeric(arena, typmod, n);
    case DATUM_STRING:
        return sample_string(arena, type, typmod, n);
    case DATUM_INTERVAL:
        return datum_interval(arena, (DatumInterval){ .days = (int32_t)(n % INT32_MAX) });
    case DATUM_ARRAY: {
        Oid element = type == TYPE_ANYARRAY ? TYPE_INT4 : datum_element_type(type);
        uint32_t count = 1 + n % 3;
        SqlValue *items = ARENA_ARRAY(arena, SqlValue, count);

        for (uint32_t i = 0; i < count; i++)
            items[i] = datum_sample(arena, element, typmod, n + i);
        return datum_array(arena, type, element, items, count);
    }
    default: {
        const char *digits = arena_printf(arena, "%0*u", type == TYPE_UUID ? UUID_BYTES : 1, n);

        return datum_opaque(arena, type, digits, strlen(digits));
    }
    }
}

static SqlValue integer_neighbour(SqlValue value, int32_t typmod, int sign)
{
    const TypeFacts *facts = type_facts(value.type);
    bool has_fraction = value.type == TYPE_TIME || type_is_timestamp(value.type);
    Int128 next = (Int128)value.integer + sign * (has_fraction ? calendar_precision_step(typmod) : 1);

    if (!facts || next < facts->least || next > facts->greatest)
        return datum_null(value.type);
    return datum_integer(value.type, (int64_t)next);
}

static SqlValue numeric_neighbour(Arena *arena, const Numeric *numeric, int32_t typmod, int sign)
{
    NumericLimits limits = { .precision = NUMERIC_MAX_DIGITS,
                             .scale = MIN(numeric->scale + 1, NUMERIC_MAX_SCALE) };

    if (typmod >= VARLENA_HEADER)
        limits = numeric_limits(typmod);

    const Numeric *step = numeric_from_digits(arena, sign < 0, "1", limits.scale);
    const Numeric *next = numeric_add(
        arena, numeric_round(arena, numeric, limits.scale, sign < 0 ? ROUND_UP : ROUND_DOWN), step);
    return numeric_is_within(next, limits) ? datum_of_numeric(next) : datum_null(TYPE_NUMERIC);
}

/* Above: one more character, if there is room. Otherwise the last character moves, or is dropped. */
static SqlValue string_neighbour(Arena *arena, SqlValue value, int32_t typmod, int sign)
{
    size_t limit = character_limit(value.type, typmod);
    size_t length = utf8_offset(value.bytes->data, string_significant_length(value), (int64_t)limit);
    Bytes *next = bytes_new(arena, length + 1);

    memcpy(next->data, value.bytes->data, length);
    if (sign > 0 && length < limit) {
        next->data[length++] = '!';
    } else if (length && g_ascii_isgraph(next->data[length - 1]) &&
               g_ascii_isgraph(next->data[length - 1] + sign)) {
        next->data[length - 1] = (char)(next->data[length - 1] + sign);
    } else {
        length = utf8_offset(next->data, length, (int64_t)utf8_count(next->data, length) - 1);
    }
    return datum_apply_typmod(arena, datum_string(arena, value.type, next->data, length), typmod, true);
}

static SqlValue guess_neighbour(Arena *arena, SqlValue value, int32_t typmod, int sign)
{
    switch (value.kind) {
    case DATUM_INTEGER:
        return integer_neighbour(value, typmod, sign);
    case DATUM_REAL:
        return datum_real(value.type, value.type == TYPE_FLOAT4
                                          ? nextafterf((float)value.real, (float)sign * HUGE_VALF)
                                          : nextafter(value.real, sign * HUGE_VAL));
    case DATUM_NUMERIC:
        return numeric_neighbour(arena, value.numeric, typmod, sign);
    case DATUM_STRING:
        return string_neighbour(arena, value, typmod, sign);
    case DATUM_INTERVAL: {
        DatumInterval next = *value.interval;

        next.microseconds = (int64_t)((uint64_t)next.microseconds + (uint64_t)(sign * SECOND));
        return datum_interval(arena, next);
    }
    case DATUM_OPAQUE:
        if (value.bytes->length) {
            char *bytes = arena_copy(arena, value.bytes->data, value.bytes->length);

            bytes[value.bytes->length - 1] = (char)(bytes[value.bytes->length - 1] + sign);
            return datum_opaque(arena, value.type, bytes, value.bytes->length);
        }
        return value;
    default:
        return value;
    }
}

SqlValue datum_neighbour(Arena *arena, SqlValue value, int32_t typmod, int direction)
{
    int sign = direction > 0 ? 1 : -1;
    SqlValue next = guess_neighbour(arena, value, typmod, sign);

    return datum_compare(next, value) == sign ? next : datum_null(value.type);
}
