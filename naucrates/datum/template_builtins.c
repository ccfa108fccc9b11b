/* to_char, to_date and to_timestamp, with the usual templates for dates and times. Other templates, and text
 * that does not follow its template exactly, are refused. */
#include "naucrates/datum/calendar.h"
#include "naucrates/datum/signature.h"
#include "naucrates/datum/text_form.h"

typedef enum Style { AS_NUMBER, AS_LAST_DIGITS, AS_CLOCK_HOUR, AS_NAME, AS_HALF_OF_DAY, AS_REFUSED } Style;

typedef struct Keyword {
    const char *word;
    TimeUnit unit;
    int width;
    Style style;
} Keyword;

/* A keyword stands before those that are its prefixes. */
static const Keyword keywords[] = {
    { "YYYY", UNIT_YEAR, 4 },
    { "YYY", UNIT_YEAR, 3, AS_LAST_DIGITS },
    { "YY", UNIT_YEAR, 2, AS_LAST_DIGITS },
    { "IYYY", UNIT_ISO_YEAR, 4 },
    { "IW", UNIT_WEEK, 2 },
    { "Q", UNIT_QUARTER, 1 },
    { "MONTH", UNIT_MONTH, 9, AS_NAME },
    { "MON", UNIT_MONTH, 3, AS_NAME },
    { "MM", UNIT_MONTH, 2 },
    { "DDD", UNIT_DAY_OF_YEAR, 3 },
    { "DD", UNIT_DAY, 2 },
    { "DAY", UNIT_DAY_OF_WEEK, 9, AS_NAME },
    { "DY", UNIT_DAY_OF_WEEK, 3, AS_NAME },
    { "HH24", UNIT_HOUR, 2 },
    { "HH12", UNIT_HOUR, 2, AS_CLOCK_HOUR },
    { "HH", UNIT_HOUR, 2, AS_CLOCK_HOUR },
    { "AM", UNIT_HOUR, 2, AS_HALF_OF_DAY },
    { "PM", UNIT_HOUR, 2, AS_HALF_OF_DAY },
    { "MI", UNIT_MINUTE, 2 },
    { "SSSS", .style = AS_REFUSED },
    { "SS", UNIT_SECOND, 2 },
    { "MS", UNIT_MILLISECOND, 3, AS_LAST_DIGITS },
    { "US", UNIT_MICROSECOND, 6, AS_LAST_DIGITS },
};

static _Noreturn void refuse(Arena *arena, const SqlValue *args)
{
    gpos_raise(arena->task, ERROR_UNSUPPORTED, "this use of the template \"%.100s\"", args[1].bytes->data);
}

/* The keyword at `next`, or NULL for a character that stands for itself. Only names may mix their cases. */
static const Keyword *keyword_at(Arena *arena, const SqlValue *args, const char *next)
{
    if (!g_ascii_isalpha(*next) && *next != '\\')
        return NULL;
    for (const Keyword *keyword = keywords; keyword < keywords + COUNT_OF(keywords); keyword++) {
        size_t length = strlen(keyword->word), capitals = 0, letters = strcspn(keyword->word, "12");

        if (g_ascii_strncasecmp(next, keyword->word, length) != 0)
            continue;
        for (size_t i = 0; i < letters; i++)
            capitals += g_ascii_isupper(next[i]);
        if (keyword->style != AS_REFUSED &&
            (capitals % letters == 0 ||
             (keyword->style == AS_NAME && capitals == 1 && g_ascii_isupper(*next))))
            return keyword;
        break;
    }
    refuse(arena, args);
}

/* Smaller units count within the next: 59,999 milliseconds is the most. */
static int64_t field_of(int64_t moment, TimeUnit unit)
{
    if (unit > UNIT_HOUR)
        return ABS(calendar_field(floor_divide(moment, DAY), unit));
    return floor_modulo(moment, unit == UNIT_HOUR     ? DAY
                                : unit == UNIT_MINUTE ? HOUR
                                                      : MINUTE) /
           calendar_unit_length(unit).microseconds;
}

/* Each letter takes the case of the template's first or, after that, its second. */
static void write_name(Text *out, const char *name, const char *written, int width, bool padded)
{
    int i = 0;

    for (; name[i] && i < width; i++)
        text_append_char(out, g_ascii_isupper(written[i > 0]) ? g_ascii_toupper(name[i])
                                                              : g_ascii_tolower(name[i]));
    for (; padded && i < width; i++)
        text_append_char(out, ' ');
}

static void write_field(Text *out, const Keyword *keyword, const char *written, int64_t moment, bool padded)
{
    static const char *const weekdays[] = { "Sunday",   "Monday", "Tuesday", "Wednesday",
                                            "Thursday", "Friday", "Saturday" };
    int64_t field = field_of(moment, keyword->unit);

    if (keyword->style == AS_NAME || keyword->style == AS_HALF_OF_DAY) {
        const char *name = keyword->unit == UNIT_MONTH  ? calendar_month_name((int)field)
                           : keyword->unit == UNIT_HOUR ? (field < 12 ? "am" : "pm")
                                                        : weekdays[field];

        write_name(out, name, written, keyword->width, padded);
        return;
    }
    if (keyword->style == AS_LAST_DIGITS)
        field %= SECOND / calendar_precision_step(keyword->width);
    if (keyword->style == AS_CLOCK_HOUR)
        field = (field + 11) % 12 + 1;
    format_padded(out, (uint64_t)field, padded || keyword->unit < UNIT_SECOND ? keyword->width : 1);
}

BUILTIN(to_char)
{
    Text text = { .arena = arena };
    bool quoted = false;

    if (calendar_infinite_sign(args[0]) || !args[1].bytes->length)
        return datum_null(TYPE_TEXT);
    for (const char *next = args[1].bytes->data; *next;) {
        bool padded = quoted || !(g_str_has_prefix(next, "FM") || g_str_has_prefix(next, "fm"));

        next += padded ? 0 : strlen("FM");

        const Keyword *keyword = quoted && *next != '\\' ? NULL : keyword_at(arena, args, next);
        if (keyword)
            write_field(&text, keyword, next, args[0].integer, padded);
        else if (!padded)
            refuse(arena, args);
        else if (*next == '"')
            quoted = !quoted;
        else
            text_append_char(&text, *next);
        next += keyword ? strlen(keyword->word) : 1;
    }
    return datum_string(arena, TYPE_TEXT, text.bytes, text.length);
}

/* Negative unless the text has the field in full at the cursor. */
static int read_field(Scanner *text, const Keyword *keyword)
{
    size_t letters = scan_peek_letters(text);
    int field = 0;

    if (keyword->unit == UNIT_MONTH && keyword->style == AS_NAME) {
        field = calendar_find_month(text->next, letters);
        text->next += letters;
        return field && letters == MIN(strlen(calendar_month_name(field)), (size_t)keyword->width) ? field
                                                                                                   : -1;
    }
    if (keyword->style != AS_NUMBER || keyword->unit > UNIT_YEAR || keyword->unit == UNIT_WEEK ||
        keyword->unit == UNIT_QUARTER)
        return -1;
    for (int i = 0; i < keyword->width; i++, text->next++) {
        if (!g_ascii_isdigit(scan_peek(text)))
            return -1;
        field = field * 10 + *text->next - '0';
    }
    return field;
}

BUILTIN(from_template)
{
    const char *start = args[0].bytes->data;
    Scanner text = { arena, self->result, start, start, start + args[0].bytes->length };
    int fields[UNIT_YEAR + 1] = { [UNIT_DAY] = 1, [UNIT_MONTH] = 1 };
    unsigned seen = 0;

    for (const char *next = args[1].bytes->data; *next;) {
        const Keyword *keyword = keyword_at(arena, args, next);
        int field = keyword ? read_field(&text, keyword) : 0;

        if (keyword ? field < 0 || seen & 1U << keyword->unit
                    : !strchr(" -/.:,", *next) || !scan_char(&text, *next))
            refuse(arena, args);
        if (keyword) {
            seen |= 1U << keyword->unit;
            fields[keyword->unit] = field;
        }
        next += keyword ? strlen(keyword->word) : 1;
    }

    CivilDate civil = { fields[UNIT_YEAR], fields[UNIT_MONTH], fields[UNIT_DAY] };
    if (text.next < text.end || !civil.year || !civil.month || !civil.day)
        refuse(arena, args);
    if (!calendar_is_valid(civil) || fields[UNIT_HOUR] > 23 || fields[UNIT_MINUTE] > 59 ||
        fields[UNIT_SECOND] > 59)
        gpos_raise(arena->task, ERROR_DATA, "date/time field value out of range: \"%.100s\"", start);

    int64_t time = fields[UNIT_HOUR] * HOUR + fields[UNIT_MINUTE] * MINUTE + fields[UNIT_SECOND] * SECOND;
    return datum_integer(self->result, self->result == TYPE_DATE ? calendar_date(civil)
                                                                 : calendar_date(civil) * DAY + time);
}

const Signature template_signatures[] = {
    { "to_char", { TIMESTAMPS, TEXTS }, TYPE_TEXT, to_char, FAILS | SESSION | NULLABLE },
    { "to_date", { TEXTS, TEXTS }, TYPE_DATE, from_template, FAILS | SESSION },
    { "to_timestamp", { TEXTS, TEXTS }, TYPE_TIMESTAMPTZ, from_template, FAILS | SESSION },
    { 0 },
};
