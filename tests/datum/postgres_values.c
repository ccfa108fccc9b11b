/* Text forms, type modifiers, subscripts and hashes, against the server's. */
#include "naucrates/datum/codec.h"
#include "tests/datum/oracle.h"

static void answer_parse(const Question *question, const char *const *arguments, Text *out)
{
    oracle_add_row(out, samples_parse(out->arena, *(const Oid *)question->subject, arguments[0]));
}

/* Good and bad texts alike. */
static const char *const spellings[][2] = {
    { "bool", "true| T |yes|of|on|o|1|0|2|tru|truex|" },
    { "int2", " 12 |+3|-32768|32768|1.0|1 2||-|1e2|00000000000000000000000000001" },
    { "int8", "-9223372036854775808|9223372036854775808|99999999999999999999999999999999999999999999" },
    { "oid", "-1|4294967296|-2147483649" },
    { "tid", "(1,2)|(1,65536)|(1)|(4294967296,0)" },
    { "float4",
      "1e39|1e-46|1e-40|.5|5.|-inf|+Infinity|nan|1.17549435e-38|123456.7|1234567|0.0001|0.00001|1e|." },
    { "float8", "1e309|1e-400|4.9e-324|0.1e1| 1 "
                "|1e22|1e23|123456789012345|1234567890123456|2.2250738585072014e-308|infinit" },
    { "numeric",
      "1e3|1.50e1|1.5e-3|-0|-0.00|.5|5.|+1|1e131072|1e131071|1e-16384|inf|-Inf|nan|1e|1.2.3|.|00012.3400" },
    { "date",
      "1999-01-08|January 8, 1999|8 Jan 1999|1999-Jan-08|1999/01/08|19990108|1999-1-8|1999-02-29|1900-02-29|"
      "0000-01-01|1999-13-01|epoch|1999-01-08 25:00|1999-01-08 AD|4714-11-23 BC|5874898-01-01|1999|x" },
    { "time", "04:05|4:5:6|04:05 PM|12:00 am|12:30 pm|13:00 "
              "pm|24:00:01|23:59:60|04:05:06.7890129|04:05:06+02|04:60|05:06.5" },
    { "timestamp", "1999-01-08T04:05:06|1999-01-08 04:05:06+05|1999-01-08 24:00|1999-01-08 23:59:59.9999999|"
                   "Jan 8 1999 4:05 pm|294277-01-01|epoch" },
    { "timestamptz", "1999-01-08 04:05:06Z|1999-01-08 04:05 UTC|1999-01-08 04:05-0830|1999-01-08 04:05+8|"
                     "1999-01-08 04:05+16|1999-01-08 04:05+05:30:15" },
    { "interval",
      "1|1.5 days|1.5 years|1.55 months|0.5 weeks|1-2|-1-2|3 4:05:06|-3 -4:05|@ 1 day 2 hours ago|1 day 1 "
      "day|"
      "P1Y2M3DT4H5M6.5S|PT1M|P2W|1 decade 1 century|5 ms 7 us|1 h 2 m 3 s|1d|2147483648 days|1 quarter|"
      "1 fortnight||1:2.5|.5 s|1 day, 1 hour" },
    { "bytea", "\\x 00 ff|\\x0|\\xzz|a\\\\b\\001|\\400|\\" },
    { "uuid", "A0EEBC999C0B4EF8BB6D6BB9BD380A11|{a0eebc99-9c0b4ef8-bb6d6bb9-bd380a11}|a0eebc99|a0e-"
              "ebc999c0b4ef8bb6d6bb9bd380a11" },
    { "name", "a123456789b123456789c123456789d123456789e123456789f123456789g1żż" },
    { "_int4",
      " { 1 , 2 } |{null}|{\"1\"}|{1,}|{,}|{1|{1}x|{{1},{2,3}}|{{1},2}|[2:3]={1,2}|[1:3]={1,2}|[2]={1,2}|"
      "[0:0][5:6]={{1,2}}|{{{{{{1}}}}}}|{{{{{{{1}}}}}}}|1|{x}" },
    { "_text", "{ a b ,\\ c\\ }|{\"a\"b}|{\"NULL\",NU\\LL,null}|{\"{}\",\",\"}|{\"a}|{a\"b\"}" },
};

TEST(text_forms_agree)
{
    Oracle *oracle = oracle_open(arena);

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        Oid type = datum_type_by_name(spellings[i][0]);

        oracle_compare(oracle, &(Question){ arena_printf(arena, "SELECT $1::%s", oracle_type(arena, type)),
                                            1,
                                            { TYPE_TEXT },
                                            { samples_split(arena, spellings[i][1]) },
                                            answer_parse,
                                            &type });
    }
    oracle_close(oracle, COUNT_OF(spellings));
}

static void answer_subscript(const Question *question, const char *const *arguments, Text *out)
{
    SqlValue values[MOST_ARGUMENTS];

    for (uint32_t i = 0; i < question->count; i++)
        values[i] = samples_parse(out->arena, question->types[i], arguments[i]);
    if (!arguments[0])
        oracle_add_row(out, values[0]);
    else if (strchr(question->sql, ':'))
        oracle_add_row(out, datum_array_slice(out->arena, values[0], values + 1,
                                              values + 1 + question->count / 2, question->count / 2));
    else
        oracle_add_row(out, datum_array_element(values[0], TYPE_INT4, values + 1, question->count - 1));
}

TEST(subscripts_agree)
{
    static const struct {
        const char *sql;
        uint32_t count;
    } forms[] = { { "SELECT $1[$2]", 2 },
                  { "SELECT $1[$2][$3]", 3 },
                  { "SELECT $1[$2:$3]", 3 },
                  { "SELECT $1[$2:$4][$3:$5]", 5 } };
    Oracle *oracle = oracle_open(arena);
    Oid array = datum_array_type(TYPE_INT4);

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        Question question = {
            forms[i].sql, forms[i].count, { array }, { samples_of_type(arena, array) }, answer_subscript
        };

        for (uint32_t j = 1; j < question.count; j++) {
            question.types[j] = TYPE_INT4;
            question.samples[j] = samples_split(arena, "0|1|2|9");
        }
        oracle_compare(oracle, &question);
    }
    oracle_close(oracle, COUNT_OF(forms));
}

static void answer_hash(const Question *question, const char *const *arguments, Text *out)
{
    SqlValue value = samples_parse(out->arena, question->types[0], arguments[0]);
    uint64_t seed = (uint64_t)samples_parse(out->arena, TYPE_INT8, arguments[1]).integer;

    oracle_add_row(out, arguments[0]
                            ? datum_integer(TYPE_INT8, (int64_t)datum_hash_extended(out->arena, value, seed))
                            : value);
}

TEST(partition_hashes_agree)
{
    Oracle *oracle = oracle_open(arena);
    Samples cells =
        oracle_query(oracle, "SELECT typname, amproc FROM pg_amproc JOIN pg_type t ON t.oid = amproclefttype "
                             "WHERE amprocnum = 2 AND amproc::text LIKE '%extended' AND typname NOT IN "
                             "('bool', 'date', 'timestamptz', 'bytea') ORDER BY 1, 2");

    for (uint32_t i = 0; i < cells.count; i += 2) {
        Oid type = datum_type_by_name(cells.items[i]);
        Question question = { arena_printf(arena, "SELECT %s($1, $2)", cells.items[i + 1]),
                              2,
                              { type, TYPE_INT8 },
                              { samples_of_type(arena, type), samples_split(arena, "0|8816678312871386365") },
                              answer_hash };

        if (question.samples[0].count)
            oracle_compare(oracle, &question);
    }
    oracle_close(oracle, 12);
}
