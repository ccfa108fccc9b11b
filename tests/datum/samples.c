#include "tests/datum/samples.h"

#include <glib.h>

#define STRINGS "|a|b|ab|a |  ab c  |Ab_c%|abcabc|a,b,,c|hELLO wORLD 1x|żółć ab|12|-1.5|it's \\"
#define MOMENTS                                                                                          \
    "2000-01-01|1999-12-31 23:59:59.999999|2000-02-29 12:30:45.5|2001-01-31 01:02:03.456789|1970-01-01 " \
    "00:00:01|"                                                                                          \
    "2004-12-31 18:00|2010-01-03|1582-10-10|0001-01-01|0001-12-31 10:00 BC|0101-03-31 BC|4714-11-24 BC|" \
    "294276-12-31 23:59:59|infinity|-infinity"

static const struct {
    const char *type, *samples;
} by_type[] = {
    { "bool", "t|f" },
    { "int2", "0|1|-1|2|3|-7|100|32767|-32768" },
    { "int4", "0|1|-1|2|3|-2|7|12|31|65|-100|2000|32768|2147483647|-2147483648" },
    { "int8", "0|1|-1|2|-7|64|2147483648|9007199254740993|9223372036854775807|-9223372036854775808" },
    { "oid", "0|1|2147483648|4294967295" },
    { "tid", "(0,1)|(1,0)|(4294967295,65535)" },
    { "float4",
      "0|-0|1|-1|0.1|0.5|2.5|-1.5|32767.5|16777216|2147483648|1e-45|3.4e38|Infinity|-Infinity|NaN" },
    { "float8",
      "0|-0|1|-1|0.1|0.5|2.5|-1.5|3|0.333333333333333315|1e15|123456.789|2147483647.5|9223372036854775808|"
      "1e-5|5e-324|1e-300|1.7e308|Infinity|-Infinity|NaN" },
    { "numeric",
      "0|0.00|1|-1|1.10|0.5|-2.5|2|3|17|10|9999|10000|0.0001234|52.84|-1234567.891|32767.5|"
      "9223372036854775807.5|0.333333333333333333333333|170141183460469231731687303715884105727|"
      "-98765432109876543210987654321098765432109876543210.0123456789|1e-50|1e400|Infinity|-Infinity|NaN" },
    { "text", STRINGS },
    { "varchar", STRINGS },
    { "bpchar", STRINGS },
    { "name", STRINGS },
    { "char", "|a|B|1" },
    { "bytea", "|a|ab|\\x00ff|\\x80|abcabc" },
    { "uuid", "00000000-0000-0000-0000-000000000000|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11" },
    { "date", MOMENTS "|5874897-12-31" },
    { "timestamp", MOMENTS },
    { "timestamptz", MOMENTS "|2000-06-30 23:00-02:30" },
    { "time", "00:00|00:00:00.000001|01:02:03.456789|12:00|23:59:59.999999|24:00" },
    { "interval",
      "0|1 day|24 hours|1 mon|30 days|-1 mon|1 year 2 mons 3 days 04:05:06.789|-1 year +2 days -00:00:00.5|"
      "90 days|100:00:01|1234 years 11 mons|-14 mons 40 days|178000000 years|2147483647 days|2000000000:00" },
    { "_int4", "{}|{1}|{1,2,3}|{3,NULL,1,1}|{NULL}|[0:1]={2,3}|{{1,2},{3,4}}|{{1,2,3}}" },
    { "_text", "{}|{a}|{a,b,\"\"}|{\"a b\",NULL,\"NULL\",\"q\\\"\\\\\"}|{{a,b},{ab,12}}" },
    { "_numeric", "{}|{1.10,NULL,-2.5}|{NaN,1e40}" },
    { "_float8", "{}|{0,0.5,1}|{0.25,NULL}" },
};

#define UNITS                                                                                             \
    "microseconds|milliseconds|second|minute|HOUR|day|week|month|quarter|year|decade|century|millennium|" \
    "epoch|"                                                                                              \
    "dow|isodow|doy|isoyear|julian|timezone|timezone_hour|mons|yr|fortnight"
#define LIKE_PATTERNS "|%|_|a|a%|%b|%b%|_b|%a%c|a_ |%c\\%|AB\\_%|%ó_ć%|%%_|\\a|%\\\\"
#define REGULAR_EXPRESSIONS "|a|^a$|^ab?c*|[A-Z]|(abc){2}|b.*C|\\d+|\\s$|[^a-c]|ó.ć|a?(ab)?|b*|,|a+?"
#define TEMPLATES "|YYYY-MM-DD|YYYYMMDD|DD Mon YYYY|Month YYYY|YYYY-MM-DD HH24:MI:SS"
#define FLOAT_AGGREGATES "sum|avg|var.*|stddev.*|regr_.*|covar_.*|corr"
#define MODEST_FLOATS "0|-0|1|-1|0.1|2.5|-1.5|3|100|Infinity|-Infinity|NaN"

static const struct {
    const char *routines; /* a regular expression for their whole names */
    uint32_t position;
    Oid type;
    const char *samples;
} by_argument[] = {
    { "date_part|date_trunc|extract", 0, TYPE_TEXT, UNITS },
    { "!?~~\\*?|.*like", 1, TYPE_TEXT, LIKE_PATTERNS },
    { "!?~\\*?|.*regex.*|substring", 1, TYPE_TEXT, REGULAR_EXPRESSIONS },
    { "regexp_(like|split.*)", 2, TYPE_TEXT, "|i|x" },
    { "regexp_replace", 2, TYPE_TEXT, "|<>|\\1" },
    { "regexp_replace", 3, TYPE_TEXT, "|g|gi" },
    { "to_char", 1, TYPE_TEXT,
      TEMPLATES "|yyyy-mm-dd\"T\"hh24:mi:ss.us|FMMonth FMDD, FMYYYY|Day DY dy MONTH mon|HH12:MI am, FMHH "
                "PM|Q IW IYYY DDD YY YYY FMMS|SSSS|Mm|FM-" },
    { "to_date|to_timestamp", 0, TYPE_TEXT,
      "2001-02-03|2001-02-29|0000-00-00|20010203|03 feb 2001|March 2001|2001-02-03 04:05:06|2001-02-03 "
      "24:00:00|2001-2-3" },
    { "to_date|to_timestamp", 1, TYPE_TEXT, TEMPLATES },
    { "make_time", 2, TYPE_FLOAT8, "0|59.9999999|60|60.1|-1|NaN" },
    /* Huge or tiny floats overflow, or cancel out, in one order of summing and not in another. */
    { FLOAT_AGGREGATES, 0, TYPE_FLOAT8, MODEST_FLOATS },
    { FLOAT_AGGREGATES, 0, TYPE_FLOAT4, MODEST_FLOATS },
    { "date_part", 1, TYPE_DATE, MOMENTS }, /* it is cast to a timestamp even when the unit is NULL */
    { "like_escape", 1, TYPE_TEXT, "|_|\\|ó|ab" },
    { "repeat", 1, TYPE_INT4, "-1|0|1|3" },
    { "numeric", 1, TYPE_INT4, "-1|65540|327686|655364|329735" },
    { "bpchar|varchar", 1, TYPE_INT4, "-1|5|6|12" },
    { "time|timestamp|timestamptz", 1, TYPE_INT4, "-1|0|3|6" },
    { "interval", 1, TYPE_INT4, "-1|2147418112|2147418115|327679|196607|589823|67174399|134283263" },
};

Samples samples_split(Arena *arena, const char *list)
{
    Samples samples = { 0 };

    do {
        size_t length = strcspn(list, "|");

        vector_push(arena, &samples, arena_strndup(arena, list, length));
        list += length;
    } while (*list++);
    return samples;
}

static Samples with_null(Arena *arena, const char *list)
{
    Samples samples = samples_split(arena, list);

    vector_push(arena, &samples, NULL);
    return samples;
}

Oid samples_type(uint32_t n)
{
    return n < COUNT_OF(by_type) ? datum_type_by_name(by_type[n].type) : 0;
}

Samples samples_of_type(Arena *arena, Oid type)
{
    for (uint32_t i = 0; samples_type(i); i++)
        if (samples_type(i) == type)
            return with_null(arena, by_type[i].samples);
    return (Samples){ 0 };
}

Samples samples_of_argument(Arena *arena, const char *routine, uint32_t position, Oid type)
{
    for (size_t i = 0; i < COUNT_OF(by_argument); i++)
        if (by_argument[i].position == position && by_argument[i].type == type &&
            g_regex_match_simple(arena_printf(arena, "^(%s)$", by_argument[i].routines), routine, 0, 0))
            return with_null(arena, by_argument[i].samples);
    return samples_of_type(arena, type);
}

SqlValue samples_parse(Arena *arena, Oid type, const char *text)
{
    return text ? datum_parse(arena, type, -1, text, strlen(text)) : datum_null(type);
}
