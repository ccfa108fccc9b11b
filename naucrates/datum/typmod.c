/* Type modifiers: varchar(20), numeric(15,2), timestamp(3), interval day. */
#include "naucrates/datum/array.h"
#include "naucrates/datum/builtin.h"
#include "naucrates/datum/calendar.h"
#include "naucrates/datum/numeric.h"

static SqlValue fit_string(Arena *arena, SqlValue value, size_t characters, bool is_explicit)
{
    const Bytes *bytes = value.bytes;
    size_t count = utf8_count(bytes->data, bytes->length);

    if (count > characters) {
        size_t kept = utf8_offset(bytes->data, bytes->length, (int64_t)characters);

        if (!is_explicit && kept + strspn(bytes->data + kept, " ") < bytes->length)
            gpos_raise(arena->task, ERROR_DATA, "value too long for type character%s(%zu)",
                       value.type == TYPE_VARCHAR ? " varying" : "", characters);
        return datum_string(arena, value.type, bytes->data, kept);
    }
    if (count == characters || value.type == TYPE_VARCHAR)
        return value;

    Bytes *padded = bytes_new(arena, bytes->length + characters - count);
    memcpy(padded->data, bytes->data, bytes->length);
    memset(padded->data + bytes->length, ' ', characters - count);
    return datum_of_bytes(value.type, padded);
}

static const Numeric *fit_numeric(Arena *arena, const Numeric *numeric, NumericLimits limits)
{
    numeric = numeric_round(arena, numeric, limits.scale, ROUND_NEAREST);
    if (!numeric_is_within(numeric, limits))
        gpos_raise(arena->task, ERROR_DATA, "numeric field overflow: the value does not fit numeric(%d,%d)",
                   limits.precision, limits.scale);
    return numeric;
}

static Int128 round_microseconds(int64_t microseconds, int32_t digits)
{
    int64_t step = calendar_precision_step(digits);

    return ((Int128)microseconds + (microseconds < 0 ? -step : step) / 2) / step * step;
}

static SqlValue fit_interval(Arena *arena, DatumInterval interval, int32_t typmod)
{
    TimeUnit last = interval_last_field(typmod);

    if (last != UNIT_SECOND)
        return datum_interval(arena, interval_truncate(interval, last));
    return datum_interval(arena, interval_make(arena, interval.months, interval.days,
                                               round_microseconds(interval.microseconds, typmod & 0xFFFF)));
}

static SqlValue fit_array(Arena *arena, SqlValue value, int32_t typmod, bool is_explicit)
{
    SqlValue *items;
    const DatumArray *fitted = array_new_like(arena, value.array, &items);

    for (uint32_t i = 0; i < fitted->count; i++)
        items[i] = datum_apply_typmod(arena, value.array->items[i], typmod, is_explicit);
    return datum_of_array(value.type, fitted);
}

SqlValue datum_apply_typmod(Arena *arena, SqlValue value, int32_t typmod, bool is_explicit)
{
    if (typmod < 0)
        return value;
    switch (value.kind) {
    case DATUM_STRING:
        if (typmod < VARLENA_HEADER || (value.type != TYPE_BPCHAR && value.type != TYPE_VARCHAR))
            return value;
        return fit_string(arena, value, (size_t)typmod - VARLENA_HEADER, is_explicit);
    case DATUM_NUMERIC:
        if (typmod >= VARLENA_HEADER)
            value.numeric = fit_numeric(arena, value.numeric, numeric_limits(typmod));
        return value;
    case DATUM_INTEGER:
        if (value.type != TYPE_TIME && (!type_is_timestamp(value.type) || calendar_infinite_sign(value)))
            return value;
        return datum_checked_integer(arena, value.type, round_microseconds(value.integer, typmod));
    case DATUM_INTERVAL:
        return fit_interval(arena, *value.interval, typmod);
    case DATUM_ARRAY:
        return fit_array(arena, value, typmod, is_explicit);
    default:
        return value;
    }
}
