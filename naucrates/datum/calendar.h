/* The proleptic Gregorian calendar, and arithmetic on dates, timestamps and intervals. All in UTC.
 * A date counts days from 2000-01-01, and a moment microseconds. */
#pragma once

#include "naucrates/datum/type.h"

#define SECOND INT64_C(1000000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* PostgreSQL's limits: 4714-11-24 BC, the end of 5874897, and the end of 294276. */
#define FIRST_DATE INT64_C(-2451545)
#define LAST_DATE INT64_C(2145031948)
#define FIRST_MOMENT (FIRST_DATE * DAY)
#define LAST_MOMENT (106751983 * DAY - 1)

enum { UNIX_EPOCH_DATE = -10957, MONTH_DAYS = 30 /* where an interval's months must become days */ };

/* The year before 1 is 0. */
typedef struct CivilDate {
    int64_t year;
    int month, day;
} CivilDate;

/* Smallest first; those after UNIT_MILLENNIUM can only be extracted. */
typedef enum TimeUnit {
    UNIT_NONE,
    UNIT_MICROSECOND,
    UNIT_MILLISECOND,
    UNIT_SECOND,
    UNIT_MINUTE,
    UNIT_HOUR,
    UNIT_DAY,
    UNIT_WEEK,
    UNIT_MONTH,
    UNIT_QUARTER,
    UNIT_YEAR,
    UNIT_DECADE,
    UNIT_CENTURY,
    UNIT_MILLENNIUM,
    UNIT_EPOCH,
    UNIT_DAY_OF_WEEK,
    UNIT_ISO_DAY_OF_WEEK,
    UNIT_DAY_OF_YEAR,
    UNIT_ISO_YEAR,
    UNIT_JULIAN_DAY,
    UNIT_ZONE, /* how far from UTC: always 0 */
} TimeUnit;

/* By any of its names, in any case. */
TimeUnit calendar_find_unit(const char *name, size_t length);
/* One of a unit up to UNIT_MILLENNIUM. */
DatumInterval calendar_unit_length(TimeUnit unit);
/* From 1 to 12 for an English name or its first three letters, else 0. */
int calendar_find_month(const char *name, size_t length);
const char *calendar_month_name(int month);

static inline int64_t floor_divide(int64_t dividend, int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

static inline int64_t floor_modulo(int64_t dividend, int64_t divisor)
{
    return dividend % divisor + (dividend % divisor < 0 ? divisor : 0);
}

CivilDate calendar_civil(int64_t date);
int64_t calendar_date(CivilDate civil);
int calendar_month_length(int64_t year, int month);
bool calendar_is_valid(CivilDate civil);
/* Monday is 0. */
int calendar_weekday(int64_t date);
/* What extract() gives for a unit from UNIT_DAY on, other than UNIT_EPOCH and UNIT_ZONE. */
int64_t calendar_field(int64_t date, TimeUnit unit);

/* Of a date or timestamp: 1 for infinity, -1 for -infinity, else 0. */
static inline int calendar_infinite_sign(SqlValue value)
{
    int64_t greatest = value.type == TYPE_DATE ? INT32_MAX : INT64_MAX;

    return (value.integer == greatest) - (value.integer == -greatest - 1);
}

SqlValue calendar_infinity(Oid type, int sign);

/* A date or timestamp in microseconds, on a line where they compare rightly. */
static inline Int128 calendar_instant(SqlValue value)
{
    int infinite = calendar_infinite_sign(value);

    if (infinite)
        return infinite * ((Int128)1 << 100);
    return value.type == TYPE_DATE ? (Int128)value.integer * DAY : value.integer;
}

/* From a date or timestamp to another such type. */
SqlValue calendar_convert(Arena *arena, SqlValue value, Oid type);
/* A timestamp plus an interval: months first, keeping within the month, then days, then the rest. */
SqlValue calendar_add(Arena *arena, SqlValue timestamp, DatumInterval interval);

/* The length by which intervals compare. */
static inline Int128 interval_span(DatumInterval interval)
{
    return ((Int128)interval.months * MONTH_DAYS + interval.days) * DAY + interval.microseconds;
}

/* These raise when a field overflows. */
DatumInterval interval_make(Arena *arena, Int128 months, Int128 days, Int128 microseconds);
/* a + times * b */
DatumInterval interval_add(Arena *arena, DatumInterval a, DatumInterval b, int64_t times);
/* interval * multiplier / divisor. Fractions of months become days, and those of days, time. */
DatumInterval interval_scale(Arena *arena, DatumInterval interval, double multiplier, double divisor);
/* The smallest field that a type modifier keeps: UNIT_DAY for INTERVAL DAY; UNIT_SECOND when it names none.
 */
TimeUnit interval_last_field(int32_t typmod);
/* Drops all that is less than the unit. */
DatumInterval interval_truncate(DatumInterval interval, TimeUnit unit);

/* Microseconds between the values of a type that keeps this many digits of a second; all, if negative. */
static inline int64_t calendar_precision_step(int32_t digits)
{
    int64_t step = 1;

    for (; digits >= 0 && digits < 6; digits++)
        step *= 10;
    return step;
}
