/* Operators and functions of dates, times and intervals. */
#include "naucrates/datum/calendar.h"
#include "naucrates/datum/numeric.h"
#include "naucrates/datum/signature.h"

#include <glib.h>
#include <math.h>

/* The variants of the arithmetic: a + b, a - b, and a + b written as b + a. */
enum { PLUS, MINUS, SWAPPED };

static SqlValue base_of(const Builtin *self, const SqlValue *args)
{
    return args[self->variant == SWAPPED];
}

static SqlValue offset_of(const Builtin *self, const SqlValue *args)
{
    return args[self->variant != SWAPPED];
}

static int sign_of(const Builtin *self)
{
    return self->variant == MINUS ? -1 : 1;
}

BUILTIN(shift_date)
{
    SqlValue date = base_of(self, args);

    if (calendar_infinite_sign(date))
        return date;
    return datum_checked_integer(arena, TYPE_DATE,
                                 (Int128)date.integer + sign_of(self) * offset_of(self, args).integer);
}

/* By an interval, or by a time of day. */
BUILTIN(shift_timestamp)
{
    SqlValue offset = offset_of(self, args),
             base = calendar_convert(arena, base_of(self, args), self->result);
    DatumInterval interval =
        offset.kind == DATUM_INTERVAL ? *offset.interval : (DatumInterval){ .microseconds = offset.integer };

    if (calendar_infinite_sign(base))
        return base;
    return calendar_add(arena, base, interval_add(arena, (DatumInterval){ 0 }, interval, sign_of(self)));
}

BUILTIN(shift_time)
{
    int64_t offset = offset_of(self, args).interval->microseconds % DAY;

    return datum_integer(TYPE_TIME, floor_modulo(base_of(self, args).integer + sign_of(self) * offset, DAY));
}

BUILTIN(subtract_moments)
{
    Int128 difference = (Int128)args[0].integer - args[1].integer;

    if (args[0].type == TYPE_TIME)
        return datum_interval(arena, interval_make(arena, 0, 0, difference));
    if (calendar_infinite_sign(args[0]) || calendar_infinite_sign(args[1]))
        gpos_raise(arena->task, ERROR_DATA, "cannot subtract infinite dates or timestamps");
    if (self->result != TYPE_INTERVAL)
        return datum_checked_integer(arena, self->result, difference);
    return datum_interval(arena, interval_make(arena, 0, difference / DAY, difference % DAY));
}

BUILTIN(add_intervals)
{
    DatumInterval base = self->count > 1 ? *args[0].interval : (DatumInterval){ 0 };

    return datum_interval(arena, interval_add(arena, base, *args[self->count - 1].interval, sign_of(self)));
}

BUILTIN(multiply_interval)
{
    return datum_interval(
        arena, interval_scale(arena, *base_of(self, args).interval, offset_of(self, args).real, 1));
}

BUILTIN(divide_interval)
{
    return datum_interval(arena, interval_scale(arena, *args[0].interval, 1, args[1].real));
}

BUILTIN(is_finite)
{
    return datum_bool(!calendar_infinite_sign(args[0]));
}

BUILTIN(make_date)
{
    CivilDate civil = { args[0].integer + (args[0].integer < 0), (int)args[1].integer, (int)args[2].integer };

    if (!args[0].integer || !calendar_is_valid(civil))
        gpos_raise(arena->task, ERROR_DATA, "date field value out of range");
    return datum_checked_integer(arena, TYPE_DATE, calendar_date(civil));
}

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
    TimeUnit unit = read_unit(arena, args);
    SqlValue value = args[1];

    if (unit > UNIT_MILLENNIUM || (value.kind == DATUM_INTERVAL && unit == UNIT_WEEK))
        raise_bad_unit(arena, args);
    if (value.kind == DATUM_INTERVAL)
        return datum_interval(arena, interval_truncate(*value.interval, unit));
    if (calendar_infinite_sign(value))
        return value;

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

/* There is no year, century or millennium 0. */
static int64_t skipping_zero(int64_t number)
{
    return number - (number <= 0);
}

static int64_t date_field(int64_t date, TimeUnit unit)
{
    CivilDate civil = calendar_civil(date);
    int64_t thursday = date - calendar_weekday(date) + 3; /* an ISO week belongs to its Thursday's year */

    switch (unit) {
    case UNIT_DAY:
        return civil.day;
    case UNIT_WEEK:
        return (date_field(thursday, UNIT_DAY_OF_YEAR) - 1) / 7 + 1;
    case UNIT_MONTH:
        return civil.month;
    case UNIT_QUARTER:
        return (civil.month + 2) / 3;
    case UNIT_DECADE:
        return floor_divide(civil.year, 10);
    case UNIT_DAY_OF_WEEK:
        return (calendar_weekday(date) + 1) % 7;
    case UNIT_ISO_DAY_OF_WEEK:
        return calendar_weekday(date) + 1;
    case UNIT_DAY_OF_YEAR:
        return date - calendar_date((CivilDate){ civil.year, 1, 1 }) + 1;
    case UNIT_ISO_YEAR:
        return date_field(thursday, UNIT_YEAR);
    default:
        return skipping_zero(floor_divide(civil.year - 1, calendar_unit_length(unit).months / 12) + 1);
    }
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
    if (unit <= UNIT_HOUR)
        return clock_field(is_date ? 0 : floor_modulo(value.integer, DAY), unit);
    return (Field){ .coefficient =
                        date_field(is_date ? value.integer : floor_divide(value.integer, DAY), unit) };
}

/* extract() gives a numeric, and the older date_part() a float8. */
static SqlValue as_result(const Builtin *self, const Numeric *numeric)
{
    return self->result == TYPE_NUMERIC ? datum_of_numeric(numeric)
                                        : datum_real(self->result, numeric_to_double(numeric));
}

BUILTIN(extract_field)
{
    TimeUnit unit = read_unit(arena, args);
    SqlValue value = args[1];
    Field field;

    if (value.kind == DATUM_INTERVAL) {
        if (unit == UNIT_WEEK || unit > UNIT_EPOCH)
            raise_bad_unit(arena, args);
        field = interval_field(*value.interval, unit);
    } else if (value.type == TYPE_TIME) {
        if (unit > UNIT_HOUR && unit != UNIT_EPOCH)
            raise_bad_unit(arena, args);
        field = unit == UNIT_EPOCH ? in_seconds(value.integer) : clock_field(value.integer, unit);
    } else if (value.type == TYPE_DATE && unit <= UNIT_HOUR && self->result == TYPE_NUMERIC) {
        raise_bad_unit(arena, args);
    } else if (calendar_infinite_sign(value)) {
        if (unit < UNIT_YEAR || (unit > UNIT_EPOCH && unit != UNIT_ISO_YEAR))
            return datum_null(self->result); /* these go round and round */
        return as_result(self, numeric_infinity(calendar_infinite_sign(value)));
    } else {
        field = dated_field(value, unit);
    }
    return as_result(self, numeric_small(arena, field.coefficient, field.scale));
}

/* Years, months and days between two timestamps. A borrowed month has the days of the earlier one's month. */
BUILTIN(age)
{
    if (calendar_infinite_sign(args[0]) || calendar_infinite_sign(args[1]))
        datum_raise_out_of_range(arena, TYPE_TIMESTAMP);

    int sign = args[0].integer < args[1].integer ? -1 : 1;
    int64_t late = args[sign < 0].integer, early = args[sign > 0].integer;
    CivilDate to = calendar_civil(floor_divide(late, DAY)), from = calendar_civil(floor_divide(early, DAY));
    int64_t time = floor_modulo(late, DAY) - floor_modulo(early, DAY);
    int64_t days = to.day - from.day - (time < 0),
            months = (to.year - from.year) * 12 + to.month - from.month;

    for (; days < 0; months--)
        days += calendar_month_length(from.year, from.month);
    return datum_interval(arena,
                          interval_make(arena, sign * months, sign * days, sign * floor_modulo(time, DAY)));
}

const Signature time_signatures[] = {
    { "+", { TYPE_DATE, TYPE_INT4 }, TYPE_DATE, shift_date, FAILS, PLUS },
    { "-", { TYPE_DATE, TYPE_INT4 }, TYPE_DATE, shift_date, FAILS, MINUS },
    { "+", { TYPE_INT4, TYPE_DATE }, TYPE_DATE, shift_date, FAILS, SWAPPED },
    { "+", { DATED, TYPE_INTERVAL }, AS_TIMESTAMP, shift_timestamp, FAILS | ZONED, PLUS },
    { "-", { DATED, TYPE_INTERVAL }, AS_TIMESTAMP, shift_timestamp, FAILS | ZONED, MINUS },
    { "+", { TYPE_INTERVAL, DATED }, AS_TIMESTAMP, shift_timestamp, FAILS | ZONED, SWAPPED },
    { "+", { TYPE_DATE, TYPE_TIME }, TYPE_TIMESTAMP, shift_timestamp, FAILS, PLUS },
    { "+", { TYPE_TIME, TYPE_DATE }, TYPE_TIMESTAMP, shift_timestamp, FAILS, SWAPPED },
    { "+", { TYPE_TIME, TYPE_INTERVAL }, TYPE_TIME, shift_time, 0, PLUS },
    { "-", { TYPE_TIME, TYPE_INTERVAL }, TYPE_TIME, shift_time, 0, MINUS },
    { "+", { TYPE_INTERVAL, TYPE_TIME }, TYPE_TIME, shift_time, 0, SWAPPED },
    { "-", { TYPE_DATE, TYPE_DATE }, TYPE_INT4, subtract_moments, FAILS },
    { "-", { TYPE_TIME, TYPE_TIME }, TYPE_INTERVAL, subtract_moments },
    { "-", { TIMESTAMPS, TIMESTAMPS }, TYPE_INTERVAL, subtract_moments, FAILS },
    { "+", { TYPE_INTERVAL, TYPE_INTERVAL }, TYPE_INTERVAL, add_intervals, FAILS, PLUS },
    { "-", { TYPE_INTERVAL, TYPE_INTERVAL }, TYPE_INTERVAL, add_intervals, FAILS, MINUS },
    { "-", { TYPE_INTERVAL }, TYPE_INTERVAL, add_intervals, FAILS, MINUS },
    { "*", { TYPE_INTERVAL, TYPE_FLOAT8 }, TYPE_INTERVAL, multiply_interval, FAILS },
    { "*", { TYPE_FLOAT8, TYPE_INTERVAL }, TYPE_INTERVAL, multiply_interval, FAILS, SWAPPED },
    { "/", { TYPE_INTERVAL, TYPE_FLOAT8 }, TYPE_INTERVAL, divide_interval, FAILS },
    { "age", { TIMESTAMPS, TIMESTAMPS }, TYPE_INTERVAL, age, FAILS | ZONED },
    { "isfinite", { DATED }, TYPE_BOOL, is_finite },
    { "make_date", { TYPE_INT4, TYPE_INT4, TYPE_INT4 }, TYPE_DATE, make_date, FAILS },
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
