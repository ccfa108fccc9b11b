/* Arithmetic on dates, times and intervals. */
#include "naucrates/datum/calendar.h"
#include "naucrates/datum/signature.h"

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

/* Before version 16, PostgreSQL answers these with nonsense rather than an error. */
static _Noreturn void refuse_endless_interval(Arena *arena)
{
    gpos_raise(arena->task, ERROR_UNSUPPORTED, "an interval between timestamps this far apart");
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
    if (difference != (int64_t)difference)
        refuse_endless_interval(arena);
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

static _Noreturn void raise_bad_field(Arena *arena)
{
    gpos_raise(arena->task, ERROR_DATA, "date or time field value out of range");
}

BUILTIN(make_time)
{
    double seconds = rint(args[2].real * SECOND);

    if ((uint64_t)args[0].integer > 24 || (uint64_t)args[1].integer > 59 ||
        !(seconds >= 0 && seconds <= MINUTE))
        raise_bad_field(arena);
    return datum_checked_integer(arena, TYPE_TIME,
                                 args[0].integer * HOUR + args[1].integer * MINUTE + (int64_t)seconds);
}

BUILTIN(from_unix_time)
{
    double microseconds = rint((args[0].real + UNIX_EPOCH_DATE * 86400.0) * SECOND);

    if (isinf(args[0].real))
        return calendar_infinity(self->result, microseconds < 0 ? -1 : 1);
    if (!(fabs(microseconds) < 0x1p63))
        datum_raise_out_of_range(arena, self->result);
    return datum_checked_integer(arena, self->result, (int64_t)microseconds);
}

enum { HOURS_TO_DAYS = 1, DAYS_TO_MONTHS = 2 };

/* Carries whole days or months upward, so that the fields that take part agree in sign. */
BUILTIN(justify)
{
    Int128 months = args[0].interval->months, days = args[0].interval->days,
           time = args[0].interval->microseconds;

    if (self->variant & DAYS_TO_MONTHS)
        days += months * MONTH_DAYS;
    if (self->variant & HOURS_TO_DAYS) {
        time += days * DAY;
        days = time / DAY;
        time %= DAY;
    }
    if (self->variant & DAYS_TO_MONTHS) {
        months = days / MONTH_DAYS;
        days %= MONTH_DAYS;
    }
    return datum_interval(arena, interval_make(arena, months, days, time));
}

BUILTIN(make_date)
{
    CivilDate civil = { args[0].integer + (args[0].integer < 0), (int)args[1].integer, (int)args[2].integer };

    if (!args[0].integer || !calendar_is_valid(civil))
        raise_bad_field(arena);
    return datum_checked_integer(arena, TYPE_DATE, calendar_date(civil));
}

/* Years, months and days between two timestamps. A borrowed month has the days of the earlier one's month. */
BUILTIN(age)
{
    if (calendar_infinite_sign(args[0]) || calendar_infinite_sign(args[1]))
        refuse_endless_interval(arena);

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
    { "justify_hours", { TYPE_INTERVAL }, TYPE_INTERVAL, justify, FAILS, HOURS_TO_DAYS },
    { "justify_days", { TYPE_INTERVAL }, TYPE_INTERVAL, justify, FAILS, DAYS_TO_MONTHS },
    { "justify_interval", { TYPE_INTERVAL }, TYPE_INTERVAL, justify, FAILS, HOURS_TO_DAYS | DAYS_TO_MONTHS },
    { "timestamp", { TYPE_DATE, TYPE_TIME }, TYPE_TIMESTAMP, shift_timestamp, FAILS, PLUS },
    { "to_timestamp", { TYPE_FLOAT8 }, TYPE_TIMESTAMPTZ, from_unix_time, FAILS },
    { "make_time", { TYPE_INT4, TYPE_INT4, TYPE_FLOAT8 }, TYPE_TIME, make_time, FAILS },
    { "make_date", { TYPE_INT4, TYPE_INT4, TYPE_INT4 }, TYPE_DATE, make_date, FAILS },
    { 0 },
};
