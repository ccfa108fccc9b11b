/* The text forms of dates, times and intervals. We write ISO dates and PostgreSQL's own interval style. We
 * also read the dates that cannot be misread: "January 8, 1999", "8 Jan 1999", "1999/01/08", "19990108". */
#include "naucrates/datum/calendar.h"
#include "naucrates/datum/text_form.h"

#include <math.h>

static void format_clock(Text *out, uint64_t microseconds)
{
    uint64_t fraction = microseconds % SECOND;
    int digits = 6;

    format_padded(out, microseconds / HOUR, 2);
    text_append_char(out, ':');
    format_padded(out, microseconds % HOUR / MINUTE, 2);
    text_append_char(out, ':');
    format_padded(out, microseconds % MINUTE / SECOND, 2);
    if (!fraction)
        return;
    for (; fraction % 10 == 0; digits--)
        fraction /= 10;
    text_append_char(out, '.');
    format_padded(out, fraction, digits);
}

void format_moment(Text *out, SqlValue value)
{
    if (value.type == TYPE_TIME) {
        format_clock(out, (uint64_t)value.integer);
        return;
    }
    if (calendar_infinite_sign(value)) {
        text_append(out, value.integer < 0 ? "-infinity" : "infinity");
        return;
    }

    CivilDate civil =
        calendar_civil(value.type == TYPE_DATE ? value.integer : floor_divide(value.integer, DAY));
    format_padded(out, (uint64_t)(civil.year > 0 ? civil.year : 1 - civil.year), 4);
    text_append_char(out, '-');
    format_padded(out, (uint64_t)civil.month, 2);
    text_append_char(out, '-');
    format_padded(out, (uint64_t)civil.day, 2);
    if (value.type != TYPE_DATE) {
        text_append_char(out, ' ');
        format_clock(out, (uint64_t)floor_modulo(value.integer, DAY));
    }
    text_append(out, value.type == TYPE_TIMESTAMPTZ ? "+00" : "");
    text_append(out, civil.year > 0 ? "" : " BC");
}

void format_interval(Text *out, DatumInterval interval)
{
    static const char *const names[] = { "year", "mon", "day" };
    const int32_t fields[] = { interval.months / 12, interval.months % 12, interval.days };
    int64_t time = interval.microseconds;
    int32_t previous = 0;

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i]) {
            text_printf(out, "%s%s%d %s%s", previous ? " " : "", previous < 0 && fields[i] > 0 ? "+" : "",
                        fields[i], names[i], fields[i] == 1 ? "" : "s");
            previous = fields[i];
        }
    if (time || !previous) {
        text_append(out, previous ? " " : "");
        text_append(out, time < 0 ? "-" : previous < 0 ? "+" : "");
        format_clock(out, time < 0 ? -(uint64_t)time : (uint64_t)time);
    }
}

static int32_t scan_at_most(Scanner *scanner, int32_t greatest)
{
    Int128 number = scan_digits(scanner);

    if (number > greatest)
        scan_fail(scanner);
    return (int32_t)number;
}

/* What follows "hours:". With a fraction and no second colon, those were minutes. */
static Int128 scan_rest_of_clock(Scanner *scanner, Int128 first)
{
    Int128 microseconds = first * HOUR + scan_at_most(scanner, 59) * MINUTE;

    if (scan_char(scanner, ':'))
        microseconds += scan_at_most(scanner, 60) * SECOND;
    else if (scan_peek(scanner) == '.')
        microseconds /= 60;
    return microseconds + (int64_t)rint(scan_fraction(scanner) * SECOND);
}

static int64_t scan_time_of_day(Scanner *scanner)
{
    int32_t hours = scan_at_most(scanner, 24);

    scan_expect(scanner, ':');

    int64_t time = (int64_t)scan_rest_of_clock(scanner, hours);
    scan_blanks(scanner);

    bool afternoon = scan_word(scanner, "pm");
    if (afternoon || scan_word(scanner, "am")) {
        if (hours > 12)
            scan_fail(scanner);
        time = time % (12 * HOUR) + (afternoon ? 12 * HOUR : 0);
    }
    if (time > DAY)
        scan_fail(scanner);
    return time;
}

/* How far ahead of UTC. Zones that go by a place's name are not known. */
static int64_t scan_zone(Scanner *scanner)
{
    enum { MOST_HOURS = 15 };

    scan_blanks(scanner);
    if (scan_word(scanner, "z") || scan_word(scanner, "utc") || scan_word(scanner, "gmt") ||
        (scan_peek(scanner) != '+' && scan_peek(scanner) != '-'))
        return 0;

    int sign = scan_minus(scanner) ? -1 : 1;
    const char *start = scanner->next;
    int32_t hours = scan_at_most(scanner, MOST_HOURS * 100 + 59);
    if (scanner->next - start > 2 && hours % 100 < 60)
        return sign * (hours / 100 * HOUR + hours % 100 * MINUTE);
    if (hours > MOST_HOURS)
        scan_fail(scanner);
    return sign * (scan_char(scanner, ':') ? (int64_t)scan_rest_of_clock(scanner, hours) : hours * HOUR);
}

typedef struct DateField {
    int32_t number;
    size_t digits; /* 0 for a month's name */
} DateField;

static DateField scan_date_field(Scanner *scanner)
{
    const char *start = scanner->next;
    size_t letters = scan_peek_letters(scanner);

    if (letters) {
        scanner->next += letters;
        return (DateField){ .number = calendar_find_month(start, letters) };
    }

    int32_t number = scan_at_most(scanner, INT32_MAX);
    return (DateField){ number, (size_t)(scanner->next - start) };
}

static CivilDate scan_civil_date(Scanner *scanner)
{
    DateField fields[3] = { scan_date_field(scanner) };
    int32_t first = fields[0].number;

    if (fields[0].digits == 8)
        return (CivilDate){ first / 10000, first / 100 % 100, first % 100 };
    for (size_t i = 1; i < COUNT_OF(fields); i++) {
        if (scan_peek(scanner) && strchr("-/.,", scan_peek(scanner)))
            scanner->next++;
        scan_blanks(scanner);
        fields[i] = scan_date_field(scanner);
    }
    if (fields[0].digits > 2 && fields[2].digits)
        return (CivilDate){ first, fields[1].number, fields[2].number };
    if (fields[2].digits <= 2 || !fields[0].digits == !fields[1].digits)
        gpos_raise(scanner->arena->task, ERROR_DATA, "the date \"%.*s\" is ambiguous: write it as YYYY-MM-DD",
                   (int)(scanner->next - scanner->start), scanner->start);
    if (fields[0].digits)
        return (CivilDate){ fields[2].number, fields[1].number, first };
    return (CivilDate){ fields[2].number, first, fields[1].number };
}

static SqlValue scan_finite_moment(Scanner *scanner)
{
    CivilDate civil = scan_civil_date(scanner);
    int64_t time = 0;

    scan_blanks(scanner);
    if (scan_word(scanner, "t") || g_ascii_isdigit(scan_peek(scanner)))
        time = scan_time_of_day(scanner);

    int64_t zone = scan_zone(scanner);
    if (!civil.year)
        scan_fail(scanner);
    scan_blanks(scanner);
    if (!scan_word(scanner, "ad") && scan_word(scanner, "bc"))
        civil.year = 1 - civil.year;
    if (!calendar_is_valid(civil))
        scan_fail(scanner);

    Int128 count = calendar_date(civil);
    if (scanner->type != TYPE_DATE)
        count = count * DAY + time - (scanner->type == TYPE_TIMESTAMPTZ ? zone : 0);
    return datum_checked_integer(scanner->arena, scanner->type, count);
}

SqlValue scan_moment(Scanner *scanner)
{
    if (scanner->type == TYPE_TIME) {
        int64_t time = scan_time_of_day(scanner);

        scan_zone(scanner);
        return datum_integer(TYPE_TIME, time);
    }

    bool negative = scan_char(scanner, '-');
    if (scan_word(scanner, "infinity"))
        return calendar_infinity(scanner->type, negative ? -1 : 1);
    if (negative)
        scan_fail(scanner);
    if (scan_word(scanner, "epoch"))
        return calendar_convert(scanner->arena, datum_integer(TYPE_DATE, UNIX_EPOCH_DATE), scanner->type);
    return scan_finite_moment(scanner);
}

/* A signed number with a fraction, as an interval's text has before each unit. */
typedef struct Quantity {
    int sign;
    Int128 whole;
    double fraction;
} Quantity;

static Quantity scan_quantity(Scanner *scanner)
{
    Quantity quantity = { .sign = scan_minus(scanner) ? -1 : 1 };

    scan_blanks(scanner);
    if (scan_peek(scanner) != '.')
        quantity.whole = scan_digits(scanner);
    quantity.fraction = scan_fraction(scanner);
    return quantity;
}

/* A fraction of a year becomes whole months; of anything less, days and time. */
static DatumInterval quantity_of_unit(Scanner *scanner, Quantity quantity, TimeUnit unit)
{
    if (unit == UNIT_NONE || unit == UNIT_QUARTER || unit > UNIT_MILLENNIUM)
        scan_fail(scanner);

    DatumInterval length = calendar_unit_length(unit);
    Int128 months = quantity.whole * length.months, days = quantity.whole * length.days;
    double time = quantity.fraction * (double)length.microseconds;
    if (unit >= UNIT_YEAR) {
        months += (int64_t)rint(quantity.fraction * length.months);
    } else if (unit >= UNIT_DAY) {
        double more_days = quantity.fraction * (length.months ? MONTH_DAYS : length.days);

        days += (int64_t)more_days;
        time = (more_days - trunc(more_days)) * DAY;
    }
    return interval_make(scanner->arena, quantity.sign * months, quantity.sign * days,
                         quantity.sign * (quantity.whole * length.microseconds + (int64_t)rint(time)));
}

/* What follows the P of "P1Y2M3DT4H5M6S". */
static DatumInterval scan_iso_interval(Scanner *scanner)
{
    DatumInterval total = { 0 };
    bool in_time = false;

    do {
        in_time = in_time || scan_char(scanner, 'T');

        Quantity quantity = scan_quantity(scanner);
        TimeUnit unit = calendar_find_unit(scanner->next, scanner->next < scanner->end);
        if (unit == UNIT_MINUTE && !in_time)
            unit = UNIT_MONTH;
        total = interval_add(scanner->arena, total, quantity_of_unit(scanner, quantity, unit), 1);
        scanner->next++;
    } while (scanner->next < scanner->end);
    return total;
}

static bool at_clock(Scanner scanner)
{
    scan_minus(&scanner);
    while (g_ascii_isdigit(scan_peek(&scanner)))
        scanner.next++;
    return scan_peek(&scanner) == ':';
}

/* "3 days", "04:05:06", "1-2" (years and months), or a bare number. Adds its units to the set `seen`. */
static DatumInterval scan_interval_term(Scanner *scanner, int32_t typmod, unsigned *seen)
{
    Quantity quantity = scan_quantity(scanner);
    DatumInterval term;
    unsigned units;

    if (scan_char(scanner, ':')) {
        term =
            interval_make(scanner->arena, 0, 0, quantity.sign * scan_rest_of_clock(scanner, quantity.whole));
        units = 1U << UNIT_HOUR | 1U << UNIT_MINUTE | 1U << UNIT_SECOND;
    } else if (scan_char(scanner, '-')) {
        term = interval_make(scanner->arena,
                             quantity.sign * (quantity.whole * 12 + scan_at_most(scanner, 11)), 0, 0);
        units = 1U << UNIT_MONTH;
    } else {
        scan_blanks(scanner);

        size_t letters = scan_peek_letters(scanner);
        TimeUnit unit = calendar_find_unit(scanner->next, letters);
        scanner->next += letters;
        if (!letters)
            unit = at_clock(*scanner) ? UNIT_DAY : interval_last_field(typmod);
        term = quantity_of_unit(scanner, quantity, unit);
        units = 1U << unit;
    }
    if (*seen & units)
        scan_fail(scanner);
    *seen |= units;
    return term;
}

DatumInterval scan_interval(Scanner *scanner, int32_t typmod)
{
    DatumInterval total = { 0 };
    unsigned seen = 0;

    if (scan_char(scanner, 'P'))
        return scan_iso_interval(scanner);
    scan_char(scanner, '@');
    do {
        scan_blanks(scanner);
        total = interval_add(scanner->arena, total, scan_interval_term(scanner, typmod, &seen), 1);
        scan_char(scanner, ',');
        scan_blanks(scanner);
        if (scan_word(scanner, "ago"))
            return interval_add(scanner->arena, (DatumInterval){ 0 }, total, -1);
    } while (scanner->next < scanner->end);
    return total;
}
