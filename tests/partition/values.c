#include "tests/partition/values.h"

const Comparand COMPARANDS[] = {
    { TYPE_INT4, TYPE_INT4, 0, TYPE_INT4 },
    { TYPE_INT4, TYPE_INT4, 0, TYPE_INT8 },
    { TYPE_INT4, TYPE_INT4, 0, TYPE_INT2 },
    { TYPE_INT4, TYPE_INT8, 481, TYPE_INT8 },
    { TYPE_INT4, TYPE_NUMERIC, 1740, TYPE_NUMERIC },
    { TYPE_INT4, TYPE_FLOAT8, 316, TYPE_FLOAT8 },
    { TYPE_INT4, TYPE_FLOAT4, 318, TYPE_FLOAT4, true },
    { TYPE_INT2, TYPE_INT2, 0, TYPE_INT4 },
    { TYPE_INT2, TYPE_INT4, 313, TYPE_INT4 },
    { TYPE_INT8, TYPE_INT8, 0, TYPE_INT8 },
    { TYPE_INT8, TYPE_INT8, 0, TYPE_INT4 },
    { TYPE_INT8, TYPE_NUMERIC, 1781, TYPE_NUMERIC },
    { TYPE_INT8, TYPE_INT4, 480, TYPE_INT4, true },
    { TYPE_INT8, TYPE_FLOAT8, 482, TYPE_FLOAT8, true },
    { TYPE_NUMERIC, TYPE_NUMERIC, 0, TYPE_NUMERIC },
    { TYPE_NUMERIC, TYPE_INT4, 1744, TYPE_INT4, true },
    { TYPE_FLOAT8, TYPE_FLOAT8, 0, TYPE_FLOAT8 },
    { TYPE_FLOAT8, TYPE_FLOAT8, 0, TYPE_FLOAT4 },
    { TYPE_FLOAT8, TYPE_INT4, 317, TYPE_INT4, true },
    { TYPE_FLOAT4, TYPE_FLOAT4, 0, TYPE_FLOAT8 },
    { TYPE_FLOAT4, TYPE_FLOAT8, 311, TYPE_FLOAT8 },
    { TYPE_DATE, TYPE_DATE, 0, TYPE_DATE },
    { TYPE_DATE, TYPE_DATE, 0, TYPE_TIMESTAMP },
    { TYPE_DATE, TYPE_TIMESTAMP, 2024, TYPE_TIMESTAMP },
    { TYPE_TIMESTAMP, TYPE_TIMESTAMP, 0, TYPE_TIMESTAMP },
    { TYPE_TIMESTAMP, TYPE_TIMESTAMP, 0, TYPE_DATE },
    { TYPE_TIMESTAMP, TYPE_DATE, 2029, TYPE_DATE, true },
    { TYPE_TEXT, TYPE_TEXT, 0, TYPE_TEXT },
    { TYPE_VARCHAR, TYPE_TEXT, 0, TYPE_TEXT },
    { TYPE_VARCHAR, TYPE_BPCHAR, 0, TYPE_BPCHAR, true },
    { TYPE_BPCHAR, TYPE_BPCHAR, 0, TYPE_BPCHAR },
    { TYPE_BPCHAR, TYPE_TEXT, 401, TYPE_TEXT },
    { TYPE_BOOL, TYPE_BOOL, 0, TYPE_BOOL },
    { 0 },
};

SqlValue value_of_text(Arena *arena, Oid type, const char *text)
{
    return strcmp(text, "NULL") == 0 ? datum_null(type) : datum_parse(arena, type, -1, text, strlen(text));
}

SqlValue value_at_step(Arena *arena, Oid type, int step)
{
    int unit = (step + STEPS_PER_UNIT) / STEPS_PER_UNIT - 1, part = step - unit * STEPS_PER_UNIT;

    switch (type) {
    case TYPE_BOOL:
        return datum_bool(step > LAST_STEP / 2);
    case TYPE_NUMERIC:
        return datum_numeric(arena, step * 100 / STEPS_PER_UNIT, 2);
    case TYPE_FLOAT4:
    case TYPE_FLOAT8:
        return datum_real(type, (double)step / STEPS_PER_UNIT);
    case TYPE_TIMESTAMP:
        return datum_integer(type, step * INT64_C(86400000000) / STEPS_PER_UNIT);
    case TYPE_TEXT:
    case TYPE_VARCHAR:
    case TYPE_BPCHAR:
        return datum_string(arena, type, (char[]){ (char)('b' + unit), (char)('0' + part) }, part ? 2 : 1);
    default:
        return datum_integer(type, unit);
    }
}

SqlValueList awkward_values(Arena *arena, Oid type)
{
    static const struct {
        Oid type;
        const char *texts[8];
    } awkward[] = {
        { TYPE_BOOL, { "true", "false" } },
        { TYPE_INT2, { "-32768", "32767" } },
        { TYPE_INT4, { "-2147483648", "2147483647", "32768", "16777216", "16777217" } },
        { TYPE_INT8,
          { "-9223372036854775808", "9223372036854775807", "2147483648", "9007199254740992",
            "9007199254740993" } },
        { TYPE_NUMERIC, { "NaN", "-1e30", "9223372036854775807.5", "2147483647.5", "3.000", "1e-30" } },
        { TYPE_FLOAT4, { "NaN", "Infinity", "-Infinity", "-0", "0.1", "16777216" } },
        { TYPE_FLOAT8, { "NaN", "Infinity", "-Infinity", "-0", "0.1", "1e300", "9007199254740992" } },
        { TYPE_DATE, { "infinity", "-infinity", "5874897-12-31" } },
        { TYPE_TIMESTAMP, { "infinity", "-infinity", "2000-01-03 23:59:59.999999", "294276-12-31" } },
        { TYPE_TEXT, { "", " ", "c ", "c\t", "é" } },
        { TYPE_VARCHAR, { "", " ", "c ", "c\t", "é" } },
        { TYPE_BPCHAR, { "", " ", "c ", "c\t", "é" } },
    };
    SqlValueList values = { 0 };

    for (size_t i = 0; i < COUNT_OF(awkward); i++)
        for (const char *const *text = awkward[i].texts; awkward[i].type == type && *text; text++)
            vector_push(arena, &values, value_of_text(arena, type, *text));
    return values;
}
