#include "naucrates/dxl/value.h"
#include "tests/dxl/trees.h"

#include <glib.h>
#include <math.h>

static const struct {
    DxlKind kind;
    const char *text;
    const char *written; /* NULL when the text is refused */
} spellings[] = {
    { DXL_KIND_FLAG, " TRUE ", "true" },
    { DXL_KIND_FLAG, "False", "false" },
    { DXL_KIND_FLAG, "maybe" },
    { DXL_KIND_FLAG, "" },
    { DXL_KIND_INT, "-9223372036854775808", "-9223372036854775808" },
    { DXL_KIND_INT, "18446744073709551615", "9223372036854775807" },
    { DXL_KIND_INT, "-9223372036854775809" },
    { DXL_KIND_INT, "18446744073709551616" },
    { DXL_KIND_INT, "1.0" },
    { DXL_KIND_INT, "-" },
    { DXL_KIND_ID, "-1" },
    { DXL_KIND_ID, "2147483648" },
    { DXL_KIND_REAL, "10", "10.000000" },
    { DXL_KIND_REAL, "-0.0400", "-0.040000" },
    { DXL_KIND_REAL, "20E6", "20000000.000000" },
    { DXL_KIND_REAL, "0.00000095367431640625", "9.5367431640625e-07" },
    { DXL_KIND_REAL, "1e20", "100000000000000000000.000000" },
    { DXL_KIND_REAL, "0,5" },
    { DXL_KIND_REAL, "nan" },
    { DXL_KIND_REAL, "" },
    { DXL_KIND_ROUNDED, "0.12345678", "0.123457" },
    { DXL_KIND_MDID, "0.0.0.0", "0.0.0.0" },
    { DXL_KIND_MDID, "23", "0.23.1.0" },
    { DXL_KIND_MDID, "1.16400.1.1.7", "1.16400.1.1.7" },
    { DXL_KIND_MDID, "3.23.1.0;20.1.0", "3.23.1.0;20.1.0" },
    { DXL_KIND_MDID, "4.23.1.0;20.1.0;2", "4.23.1.0;20.1.0;2" },
    { DXL_KIND_MDID, "6.36394823001.1.1", "6.2035084633.1.1" },
    { DXL_KIND_MDID, "0.-2.1.0", "0.4294967294.1.0" },
    { DXL_KIND_MDID, "0.23.1" },
    { DXL_KIND_MDID, "0.23.1.0.5" },
    { DXL_KIND_MDID, "11.23.1.0" },
    { DXL_KIND_MDID, "0.23.65536.0" },
    { DXL_KIND_MDID, "3.23.1.0" },
    { DXL_KIND_MDID, "4.23.1.0;20.1.0" },
    { DXL_KIND_OID, "0.96.1.0", "96" },
    { DXL_KIND_INTS, "", "" },
    { DXL_KIND_INTS, "-1, 2,3", "-1,2,3" },
    { DXL_KIND_INTS, "1," },
    { DXL_KIND_INTS, "1;2" },
    { DXL_KIND_INTS, "2147483648" },
    { DXL_KIND_INT_LISTS, "", "" },
    { DXL_KIND_INT_LISTS, "1,2;;3", "1,2;;3" },
    { DXL_KIND_INT_LISTS, "1;x" },
    { DXL_KIND_OIDS, "0.23.1.0,4294967295", "23,4294967295" },
    { DXL_KIND_MDIDS, "23,0.25.1.0", "0.23.1.0,0.25.1.0" },
};

static const char *spelled(Arena *arena, DxlAttr attr, DxlKind kind)
{
    Text text = { .arena = arena };

    dxl_format_value(&text, &attr, kind);
    return text_string(&text);
}

TEST(values_are_read_or_refused_and_written_one_way)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const char *text = spellings[i].text;
        DxlAttr attr;
        bool is_read = dxl_parse_value(arena, text, strlen(text), spellings[i].kind, &attr);

        ck_assert_msg(is_read == !!spellings[i].written, "\"%s\"", text);
        if (is_read)
            ck_assert_str_eq(spelled(arena, attr, spellings[i].kind), spellings[i].written);
    }
}

static double real_of(Arena *arena, const char *text)
{
    DxlAttr attr;

    return dxl_parse_value(arena, text, strlen(text), DXL_KIND_REAL, &attr) ? attr.real : NAN;
}

TEST(reals_are_read_as_strtod_does_and_written_without_loss)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int i = 0; i < 30000; i++) {
        Text text = { .arena = arena };

        text_append_fixed(&text, g_rand_double_range(random, -1, 1) * pow(10, i % 23), i % 13);

        DxlAttr attr = { .kind = DXL_KIND_REAL, .real = real_of(arena, text.bytes) };
        if (attr.real != g_ascii_strtod(text.bytes, NULL) ||
            attr.real != real_of(arena, spelled(arena, attr, DXL_KIND_REAL)))
            ck_abort_msg("%s", text.bytes);
    }
}

TEST(what_is_not_finite_becomes_greenplums_stand_in)
{
    ck_assert(real_of(arena, "-inf") == -1e250);
    ck_assert(real_of(arena, spelled(arena, (DxlAttr){ .kind = DXL_KIND_REAL, .real = NAN },
                                     DXL_KIND_REAL)) == 1e250);
}

TEST(numbers_convert_to_the_kind_that_the_vocabulary_wants)
{
    DxlAttr integer = { .kind = DXL_KIND_INT, .integer = 23 };

    ck_assert_str_eq(spelled(arena, integer, DXL_KIND_REAL), "23.000000");
    ck_assert_str_eq(spelled(arena, integer, DXL_KIND_MDID), "0.23.1.0");
    ck_assert_str_eq(spelled(arena, integer, DXL_KIND_FLAG), "23");
    ck_assert_str_eq(spelled(arena, (DxlAttr){ .kind = DXL_KIND_REAL, .real = -1e30 }, DXL_KIND_INT),
                     "-9223372036854775808");
}
