#include "naucrates/datum/calendar.h"

#include <glib.h>
#include <math.h>

/* The calendar repeats every 400 years. Counting from March puts each leap day at the end of its year. */
enum { ERA_YEARS = 400, ERA_DAYS = 146097, DAYS_FROM_MARCH_OF_YEAR_0 = 730425 };

static const struct {
    const char *names; /* each ends in a blank */
    DatumInterval length;
} units[] = {
    [UNIT_MICROSECOND] = { "microsecond microseconds us usec usecs ", { .microseconds = 1 } },
    [UNIT_MILLISECOND] = { "millisecond milliseconds ms msec msecs ", { .microseconds = 1000 } },
    [UNIT_SECOND] = { "second seconds s sec secs ", { .microseconds = SECOND } },
    [UNIT_MINUTE] = { "minute minutes m min mins ", { .microseconds = MINUTE } },
    [UNIT_HOUR] = { "hour hours h hr hrs ", { .microseconds = HOUR } },
    [UNIT_DAY] = { "day days d ", { .days = 1 } },
    [UNIT_WEEK] = { "week weeks w ", { .days = 7 } },
    [UNIT_MONTH] = { "month months mon mons ", { .months = 1 } },
    [UNIT_QUARTER] = { "quarter qtr ", { .months = 3 } },
    [UNIT_YEAR] = { "year years y yr yrs ", { .months = 12 } },
    [UNIT_DECADE] = { "decade decades dec decs ", { .months = 120 } },
    [UNIT_CENTURY] = { "century centuries c cent ", { .months = 1200 } },
    [UNIT_MILLENNIUM] = { "millennium millennia mil mils ", { .months = 12000 } },
    [UNIT_EPOCH] = { "epoch " },
    [UNIT_DAY_OF_WEEK] = { "dow " },
    [UNIT_ISO_DAY_OF_WEEK] = { "isodow " },
    [UNIT_DAY_OF_YEAR] = { "doy " },
    [UNIT_ISO_YEAR] = { "isoyear " },
    [UNIT_JULIAN_DAY] = { "julian j " },
    [UNIT_ZONE] = { "timezone timezone_hour timezone_minute " },
};

TimeUnit calendar_find_unit(const char *name, size_t length)
{
    for (TimeUnit unit = UNIT_MICROSECOND; length && unit < COUNT_OF(units); unit++)
        for (const char *word = units[unit].names, *end; *word; word = end + 1) {
            end = strchr(word, ' ');
            if ((size_t)(end - word) == length && g_ascii_strncasecmp(word, name, length) == 0)
                return unit;
        }
    return UNIT_NONE;
}

DatumInterval calendar_unit_length(TimeUnit unit)
{
    return units[unit].length;
}

const char *calendar_month_name(int month)
{
    static const char *const names[] = {
        "January", "February", "March",     "April",   "May",      "June",
        "July",    "August",   "September", "October", "November", "December"
    };

    return names[month - 1];
}

int calendar_find_month(const char *name, size_t length)
{
    for (int month = 1; month <= 12; month++) {
        const char *full = calendar_month_name(month);

        if ((length == 3 || length == strlen(full)) && g_ascii_strncasecmp(full, name, length) == 0)
            return month;
    }
    return 0;
}

CivilDate calendar_civil(int64_t date)
{
    int64_t days = date + DAYS_FROM_MARCH_OF_YEAR_0;
    int day_of_era = (int)floor_modulo(days, ERA_DAYS);
    int year = (day_of_era - day_of_era / 1460 + day_of_era / 36524 - day_of_era / (ERA_DAYS - 1)) / 365;
    int day_of_year = day_of_era - (365 * year + year / 4 - year / 100);
    int month = (5 * day_of_year + 2) / 153;

    return (CivilDate){ .year = floor_divide(days, ERA_DAYS) * ERA_YEARS + year + (month >= 10),
                        .month = (month + 2) % 12 + 1,
                        .day = day_of_year - (153 * month + 2) / 5 + 1 };
}

int64_t calendar_date(CivilDate civil)
{
    int64_t years = civil.year - (civil.month <= 2), year = floor_modulo(years, ERA_YEARS);
    int day_of_year = (153 * ((civil.month + 9) % 12) + 2) / 5 + civil.day - 1;

    return floor_divide(years, ERA_YEARS) * ERA_DAYS + 365 * year + year / 4 - year / 100 + day_of_year -
           DAYS_FROM_MARCH_OF_YEAR_0;
}

int calendar_month_length(int64_t year, int month)
{
    static const int lengths[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };

    return lengths[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

bool calendar_is_valid(CivilDate civil)
{
    return civil.month >= 1 && civil.month <= 12 && civil.day >= 1 &&
           civil.day <= calendar_month_length(civil.year, civil.month);
}

int calendar_weekday(int64_t date)
{
    enum { SATURDAY = 5 }; /* 2000-01-01 */

    return (int)floor_modulo(date + SATURDAY, 7);
}

SqlValue calendar_infinity(Oid type, int sign)
{
    int64_t greatest = type == TYPE_DATE ? INT32_MAX : INT64_MAX;

    return datum_integer(type, sign < 0 ? -greatest - 1 : greatest);
}

SqlValue calendar_convert(Arena *arena, SqlValue value, Oid type)
{
    if (calendar_infinite_sign(value))
        return calendar_infinity(type, calendar_infinite_sign(value));
    if (type != TYPE_DATE)
        return datum_checked_integer(arena, type, calendar_instant(value));
    return value.type == TYPE_DATE ? value : datum_integer(type, floor_divide(value.integer, DAY));
}

SqlValue calendar_add(Arena *arena, SqlValue timestamp, DatumInterval interval)
{
    Oid type = timestamp.type;

    if (calendar_infinite_sign(timestamp))
        return timestamp;
    if (interval.months) {
        CivilDate civil = calendar_civil(floor_divide(timestamp.integer, DAY));
        int64_t months = civil.year * 12 + civil.month - 1 + interval.months;

        civil.year = floor_divide(months, 12);
        civil.month = (int)floor_modulo(months, 12) + 1;
        civil.day = MIN(civil.day, calendar_month_length(civil.year, civil.month));
        timestamp = datum_checked_integer(
            arena, type, (Int128)calendar_date(civil) * DAY + floor_modulo(timestamp.integer, DAY));
    }
    timestamp = datum_checked_integer(arena, type, timestamp.integer + (Int128)interval.days * DAY);
    return datum_checked_integer(arena, type, (Int128)timestamp.integer + interval.microseconds);
}

DatumInterval interval_make(Arena *arena, Int128 months, Int128 days, Int128 microseconds)
{
    if (months != (int32_t)months || days != (int32_t)days || microseconds != (int64_t)microseconds)
        datum_raise_out_of_range(arena, TYPE_INTERVAL);
    return (DatumInterval){ (int64_t)microseconds, (int32_t)days, (int32_t)months };
}

DatumInterval interval_add(Arena *arena, DatumInterval a, DatumInterval b, int64_t times)
{
    return interval_make(arena, a.months + (Int128)times * b.months, a.days + (Int128)times * b.days,
                         a.microseconds + (Int128)times * b.microseconds);
}

static double round_to_millionths(double value)
{
    return rint(value * 1e6) / 1e6;
}

static Int128 whole_part(Arena *arena, double value)
{
    if (!(fabs(value) < 0x1p64))
        datum_raise_out_of_range(arena, TYPE_INTERVAL);
    return (Int128)value;
}

DatumInterval interval_scale(Arena *arena, DatumInterval interval, double multiplier, double divisor)
{
    const double day_seconds = 86400;

    if (divisor == 0)
        datum_raise_division_by_zero(arena);

    double months = interval.months * multiplier / divisor, days = interval.days * multiplier / divisor;
    double month_days = round_to_millionths((months - trunc(months)) * MONTH_DAYS);
    double seconds = round_to_millionths((days - trunc(days) + month_days - trunc(month_days)) * day_seconds);
    double second_days = trunc(seconds / day_seconds);
    double time = (double)interval.microseconds * multiplier / divisor;

    return interval_make(arena, whole_part(arena, months),
                         whole_part(arena, trunc(days) + trunc(month_days) + second_days),
                         whole_part(arena, rint(time + (seconds - second_days * day_seconds) * 1e6)));
}

TimeUnit interval_last_field(int32_t typmod)
{
    /* The modifier's upper half has a bit for each field. */
    static const struct {
        int bit;
        TimeUnit unit;
    } fields[] = { { 12, UNIT_SECOND }, { 11, UNIT_MINUTE }, { 10, UNIT_HOUR },
                   { 3, UNIT_DAY },     { 1, UNIT_MONTH },   { 2, UNIT_YEAR } };

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if ((uint32_t)typmod >> (16 + fields[i].bit) & 1)
            return fields[i].unit;
    return UNIT_SECOND;
}

DatumInterval interval_truncate(DatumInterval interval, TimeUnit unit)
{
    DatumInterval length = calendar_unit_length(unit);

    if (length.months)
        return (DatumInterval){ .months = interval.months - interval.months % length.months };
    interval.microseconds -=
        length.days ? interval.microseconds : interval.microseconds % length.microseconds;
    return interval;
}

/* There is no year, century or millennium 0. */
static int64_t skipping_zero(int64_t number)
{
    return number - (number <= 0);
}

int64_t calendar_field(int64_t date, TimeUnit unit)
{
    CivilDate civil = calendar_civil(date);
    int64_t thursday = date - calendar_weekday(date) + 3; /* an ISO week belongs to its Thursday's year */

    switch (unit) {
    case UNIT_DAY:
        return civil.day;
    case UNIT_WEEK:
        return (calendar_field(thursday, UNIT_DAY_OF_YEAR) - 1) / 7 + 1;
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
        return calendar_field(thursday, UNIT_YEAR);
    case UNIT_JULIAN_DAY:
        return date - FIRST_DATE;
    default:
        return skipping_zero(floor_divide(civil.year - 1, calendar_unit_length(unit).months / 12) + 1);
    }
}
