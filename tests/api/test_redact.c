#include "naucrates/datum/codec.h"
#include "tests/api/jobs.h"
#include "translate/redact.h"

static const DxlNode *redacted(Arena *arena, const char *xml)
{
    Minidump dump = { 0 };

    minidump_add_text(arena, &dump, "test.mdp", xml, strlen(xml));
    return tree_of(arena, text_of(arena, redact_minidump(arena, &dump, 0)));
}

TEST_EACH(a_redacted_dump_has_no_names_and_replays_to_the_same_shape, EXAMPLE_COUNT)
{
    static const char *const secrets[] = { "customer", "region", "order", "date_",
                                           "review",   "SELECT", "stars", "amount" };
    const char *xml = example_text(arena, EXAMPLES[row]);
    const char *dump = finish_minidump(arena, job_of(xml), true);

    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        ck_assert_msg(
            !strstr(replaced(arena, arena_printf(arena, "aggorder%s", dump), "aggorder", ""), secrets[i]),
            "%s", secrets[i]);
    ck_assert_str_eq(shape_of(arena, finish_plan(arena, job_of(dump))),
                     shape_of(arena, finish_plan(arena, job_of(xml))));
}

TEST(hints_name_the_same_tables_as_before)
{
    const char *text =
        text_of(arena, redacted(arena, "<Thread><PlanHint><JoinHint Leading='(pay (boss staff))'/>"
                                       "<RowHint Alias='staff,boss' Rows='5' Kind='Add'/></PlanHint>"
                                       "<Metadata><GPDBTrigger Mdid='1' Name='pay'/></Metadata></Thread>"));

    assert_contains(text, "Leading=\"(n2 (n1 n3))\"");
    assert_contains(text, "Alias=\"n3,n1\"");
    assert_contains(text, "Name=\"n2\"");
}

typedef struct Literal {
    Oid type;
    const char *text;
} Literal;

static const char *constant(Arena *arena, Literal literal)
{
    SqlValue value = datum_parse(arena, literal.type, -1, literal.text, strlen(literal.text));

    return text_of(arena, datum_to_dxl(arena, DXL_ConstValue, value, -1, (DatumEncoding){ 0 }));
}

/* The element that holds these scalars, once they have been redacted. */
static const DxlNode *redacted_scalars(Arena *arena, const char *scalars)
{
    const DxlNode *root = redacted(
        arena, arena_printf(arena,
                            "<Query><OutputColumns/><CTEList/><LogicalTVF FuncId='1' Name='f' TypeMdid='23'>"
                            "<Columns/>%s</LogicalTVF></Query>",
                            scalars));

    return dxl_last_child(dxl_find(dxl_child(root, 0), DXL_Query));
}

static const char *value_of(Arena *arena, const DxlNode *node)
{
    Text text = { .arena = arena };

    datum_format(&text, datum_from_dxl(arena, node));
    return text_string(&text);
}

static const struct {
    Literal literal;
    const char *replacement;
} values[] = {
    { { TYPE_INT8, "-9223372036854775807" }, "-4611686018427388928" },
    { { TYPE_INT4, "-1000" }, "-1024" },
    { { TYPE_INT2, "0" }, "0" },
    { { TYPE_INT4, "1000" }, "1024" },
    { { TYPE_NUMERIC, "1000.00" }, "1024.000000" },
    { { TYPE_FLOAT8, "1000.9" }, "1024.25" },
    { { 1007, "{1100,NULL}" }, "{1152,NULL}" },
    { { TYPE_INT2, "30000" }, "32767" },
    { { TYPE_INT4, "30001" }, "33921" },
    { { TYPE_FLOAT4, "NaN" }, "NaN" },
    { { TYPE_DATE, "2000-02-11" }, "2000-03-05" },
    { { TYPE_TIMESTAMP, "2000-02-11 01:02:03" }, "2000-03-05 08:00:00" },
    { { TYPE_DATE, "infinity" }, "infinity" },
    { { TYPE_TIME, "00:00:05" }, "00:00:08.388608" },
    { { TYPE_INTERVAL, "3 mons" }, "2 days" },
    { { TYPE_INTERVAL, "5 hours" }, "1 day" },
    { { TYPE_TEXT, "Smith" }, "v2" },
    { { TYPE_BPCHAR, "Smith  " }, "v2" },
    { { TYPE_VARCHAR, "Jones" }, "v1" },
    { { TYPE_BOOL, "true" }, "t" },
    { { TYPE_UUID, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11" }, "00000000-0000-0000-0000-000000000001" },
};

TEST(values_keep_their_order_across_types_and_little_else)
{
    Text scalars = { .arena = arena };

    for (size_t i = 0; i < COUNT_OF(values); i++)
        text_append(&scalars, constant(arena, values[i].literal));

    const DxlNode *holder = redacted_scalars(arena, scalars.bytes);
    for (uint32_t i = 0; i < COUNT_OF(values); i++)
        ck_assert_str_eq(value_of(arena, dxl_child(holder, i + 1)), values[i].replacement);
}

TEST(a_pattern_keeps_its_wildcards_and_a_field_its_name)
{
    const DxlNode *holder = redacted_scalars(
        arena, arena_printf(arena,
                            "<Comparison ComparisonOperator='!~~' OperatorMdid='1210'>%s%s</Comparison>"
                            "<FuncExpr FuncId='2021' TypeMdid='701'>%s</FuncExpr>",
                            constant(arena, (Literal){ TYPE_TEXT, "50%" }),
                            constant(arena, (Literal){ TYPE_TEXT, "%go\\%ld_" }),
                            constant(arena, (Literal){ TYPE_TEXT, "year" })));

    ck_assert_str_eq(value_of(arena, dxl_child(dxl_child(holder, 1), 0)), "v1");
    ck_assert_str_eq(value_of(arena, dxl_child(dxl_child(holder, 1), 1)), "%baaaa_");
    ck_assert_str_eq(value_of(arena, dxl_child(dxl_child(holder, 2), 0)), "year");
}

TEST(what_cannot_be_decoded_is_hidden_too)
{
    const char *text = text_of(
        arena,
        redacted_scalars(arena, "<ConstValue TypeMdid='70000' Value='AAAACnNlY3JldA==' LintValue='987654'/>"
                                "<ConstValue TypeMdid='1700' Value='secret' DoubleValue='987654'/>"
                                "<ConstValue TypeMdid='701' DoubleValue='987654'/>"));

    ck_assert(!strstr(text, "987654") && !strstr(text, "secret"));
    assert_contains(text, "Value=\"AAAACgAAAAAAAg==\"");
}
