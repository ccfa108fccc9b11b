/* extract, date_part and date_trunc. */
#include "naucrates/datum/calendar.h"
#include "naucrates/datum/numeric.h"
#include "naucrates/datum/signature.h"

#include <math.h>

static _Noreturn void raise_bad_unit(Arena *arena, const SqlValue *args)
{
    gpos_raise(arena->task, ERROR_DATA, "unit \"%.60s\" is not supported for type %s", args[0].bytes->data,
               datum_type_name(args[1].type) ? datum_type_name(args[1].type) : "unknown");
}

static TimeUnit read_unit(Arena *arena, const SqlValue *args)
{
    TimeUnit unit = calendar_find_unit(args[0].bytes->data, args[0].bytes->length);

    if (unit == UNIT_NONE)
        raise_bad_unit(arena, args);
    return unit;
}

/* The first year of the year, decade, century or millennium. The last two start in a year that ends in 1. */
static int64_t first_year(int64_t year, TimeUnit unit)
{
    int64_t years = calendar_unit_length(unit).months / 12;

    return year - floor_modulo(year - (unit > UNIT_DECADE), years);
}

BUILTIN(truncate_to_unit)
{
    SqlValue value = args[1];

    if (value.kind != DATUM_INTERVAL && calendar_infinite_sign(value))
        return value;

    TimeUnit unit = read_unit(arena, args);
    if (unit > UNIT_MILLENNIUM || (value.kind == DATUM_INTERVAL && unit == UNIT_WEEK))
        raise_bad_unit(arena, args);
    if (value.kind == DATUM_INTERVAL)
        return datum_interval(arena, interval_truncate(*value.interval, unit));

    DatumInterval length = calendar_unit_length(unit);
    int64_t date = floor_divide(value.integer, DAY);
    if (length.microseconds)
        return datum_checked_integer(
            arena, value.type, (Int128)value.integer - floor_modulo(value.integer, length.microseconds));
    if (unit == UNIT_WEEK)
        date -= calendar_weekday(date);
    if (length.months) {
        CivilDate civil = calendar_civil(date);

        date = calendar_date((CivilDate){ unit >= UNIT_YEAR ? first_year(civil.year, unit) : civil.year,
                                          civil.month - (civil.month - 1) % length.months, 1 });
    }
    return datum_checked_integer(arena, value.type, (Int128)date * DAY);
}

typedef struct Field {
    Int128 coefficient;
    int32_t scale;
} Field;

/* For units up to UNIT_HOUR. Seconds keep their fraction. */
static Field clock_field(int64_t microseconds, TimeUnit unit)
{
    if (unit > UNIT_SECOND)
        return (Field){ .coefficient =
                            unit == UNIT_HOUR ? microseconds / HOUR : microseconds % HOUR / MINUTE };
    return (Field){ .coefficient = microseconds % MINUTE, .scale = 3 * (int32_t)(unit - UNIT_MICROSECOND) };
}

static Field in_seconds(Int128 microseconds)
{
    return (Field){ .coefficient = microseconds, .scale = 6 };
}

static Field interval_field(DatumInterval interval, TimeUnit unit)
{
    const int64_t year = 365 * DAY + 6 * HOUR;
    int32_t years = interval.months / 12, months = interval.months % 12;

    if (unit <= UNIT_HOUR)
        return clock_field(interval.microseconds, unit);
    if (unit == UNIT_EPOCH)
        return in_seconds((Int128)years * year +
                          interval_span((DatumInterval){ interval.microseconds, interval.days, months }));
    if (unit >= UNIT_YEAR)
        return (Field){ .coefficient = interval.months / calendar_unit_length(unit).months };
    return (Field){ .coefficient = unit == UNIT_DAY     ? interval.days
                                   : unit == UNIT_MONTH ? months
                                                        : months / 3 + 1 };
}

static Field dated_field(SqlValue value, TimeUnit unit)
{
    bool is_date = value.type == TYPE_DATE;

    if (unit == UNIT_EPOCH) {
        Int128 since = calendar_instant(value) - UNIX_EPOCH_DATE * DAY;

        return is_date ? (Field){ .coefficient = since / SECOND } : in_seconds(since);
    }
    if (unit == UNIT_ZONE)
        return (Field){ 0 };
    if (unit <= UNIT_HOUR)
        return clock_field(is_date ? 0 : floor_modulo(value.integer, DAY), unit);
    return (Field){ .coefficient =
                        calendar_field(is_date ? value.integer : floor_divide(value.integer, DAY), unit) };
}

static bool has_field(SqlValue value, TimeUnit unit)
{
    if (value.kind == DATUM_INTERVAL)
        return unit != UNIT_WEEK && unit <= UNIT_EPOCH;
    if (value.type == TYPE_TIME)
        return unit <= UNIT_HOUR || unit == UNIT_EPOCH;
    if (value.type == TYPE_DATE)
        return unit > UNIT_HOUR && unit != UNIT_ZONE;
    return unit != UNIT_ZONE || value.type == TYPE_TIMESTAMPTZ || calendar_infinite_sign(value);
}

static Field finite_field(SqlValue value, TimeUnit unit)
{
    if (value.kind == DATUM_INTERVAL)
        return interval_field(*value.interval, unit);
    if (value.type == TYPE_TIME)
        return unit == UNIT_EPOCH ? in_seconds(value.integer) : clock_field(value.integer, unit);
    return dated_field(value, unit);
}

/* The float's last bit depends on the order of these steps, and a folded constant must match the host's. */
static double as_real(SqlValue value, TimeUnit unit, Field field)
{
    int64_t per_unit = SECOND / calendar_precision_step(field.scale);

    if (unit == UNIT_JULIAN_DAY)
        return (double)field.coefficient +
               as_real(value, UNIT_SECOND, in_seconds(floor_modulo(value.integer, DAY))) / 86400;
    if (unit == UNIT_EPOCH && value.kind == DATUM_INTERVAL) {
        int32_t years = value.interval->months / 12, months = value.interval->months % 12;

        return (double)value.interval->microseconds / SECOND + 365.25 * 86400 * years +
               MONTH_DAYS * 86400.0 * months + 86400.0 * value.interval->days;
    }

    int64_t fraction = unit <= UNIT_SECOND ? (int64_t)(field.coefficient % SECOND) : 0;
    return (double)(field.coefficient - fraction) / (double)per_unit + (double)fraction / (double)per_unit;
}

/* extract() gives a numeric. The older date_part() gives a float8, and takes a date as a timestamp. */
BUILTIN(extract_field)
{
    bool is_real = self->result != TYPE_NUMERIC;
    SqlValue value =
        is_real && args[1].type == TYPE_DATE ? calendar_convert(arena, args[1], TYPE_TIMESTAMP) : args[1];
    TimeUnit unit = read_unit(arena, args);
    int infinite = type_is_dated(value.type) ? calendar_infinite_sign(value) : 0;

    if (!has_field(value, unit))
        raise_bad_unit(arena, args);
    if (infinite &&
        (unit < UNIT_YEAR || (unit > UNIT_EPOCH && unit != UNIT_ISO_YEAR && unit != UNIT_JULIAN_DAY)))
        return datum_null(self->result); /* these go round and round */
    if (infinite)
        return is_real ? datum_real(self->result, infinite * HUGE_VAL)
                       : datum_of_numeric(numeric_infinity(infinite));

    Field field = finite_field(value, unit);
    if (is_real)
        return datum_real(self->result, as_real(value, unit, field));

    const Numeric *numeric = numeric_small(arena, field.coefficient, field.scale);
    if (unit == UNIT_JULIAN_DAY && value.type != TYPE_DATE)
        numeric = numeric_add(arena, numeric,
                              numeric_divide(arena, numeric_small(arena, floor_modulo(value.integer, DAY), 0),
                                             numeric_small(arena, DAY, 0)));
    return datum_of_numeric(numeric);
}

const Signature field_signatures[] = {
    { "date_trunc", { TEXTS, TIMESTAMPS }, AS_SECOND, truncate_to_unit, FAILS | ZONED },
    { "date_trunc", { TEXTS, TYPE_INTERVAL }, TYPE_INTERVAL, truncate_to_unit, FAILS },
    { "date_part", { TEXTS, DATED }, TYPE_FLOAT8, extract_field, NULLABLE | FAILS | ZONED },
    { "date_part", { TEXTS, TYPE_TIME }, TYPE_FLOAT8, extract_field, FAILS },
    { "date_part", { TEXTS, TYPE_INTERVAL }, TYPE_FLOAT8, extract_field, FAILS },
    { "extract", { TEXTS, DATED }, TYPE_NUMERIC, extract_field, NULLABLE | FAILS | ZONED },
    { "extract", { TEXTS, TYPE_TIME }, TYPE_NUMERIC, extract_field, FAILS },
    { "extract", { TEXTS, TYPE_INTERVAL }, TYPE_NUMERIC, extract_field, FAILS },
    { 0 },
};
