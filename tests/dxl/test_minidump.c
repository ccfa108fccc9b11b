#include "naucrates/dxl/reader.h"
#include "tests/dxl/trees.h"

static Minidump dump_of(Arena *arena, const char *xml)
{
    Minidump dump = { 0 };

    minidump_add_text(arena, &dump, "test.mdp", xml, strlen(xml));
    return dump;
}

static void gather(Arena *arena, const void *xml)
{
    dump_of(arena, xml);
}

static void require_query(Arena *arena, const void *dump)
{
    minidump_require_query(arena->task, dump);
}

static void require_plan(Arena *arena, const void *dump)
{
    minidump_require_plan(arena->task, dump);
}

#define TABLE(element, kind, inside)                                                              \
    "<Metadata><" element " Mdid='" kind ".9.1.0' Name='t' DistributionPolicy='Random'><Columns>" \
    "<Column Name='a' Attno='1' Mdid='23'>" inside "</Column></Columns></" element "></Metadata>"
#define BUCKETS "<OptimizerConfig><StatisticsConfig MaxStatsBuckets='100'/></OptimizerConfig>"
#define QUERY "<Query><OutputColumns/><CTEList/><LogicalConstTable><Columns/></LogicalConstTable></Query>"
#define PLAN "<Plan><Values><Properties><Cost/></Properties><ProjList/></Values></Plan>"

TEST(the_dialect_is_told_by_relations_and_else_by_the_configuration)
{
    static const struct {
        const char *sections, *dialect;
    } cases[] = {
        { "", "classic" },
        { BUCKETS, "gp6" },
        { BUCKETS "<PlanHint/>", "gp7" },
        { BUCKETS TABLE("Relation", "0", "<DefaultValue/>"), "classic" },
        { TABLE("Relation", "6", "<DefaultValue/>"), "gp6" },
        { TABLE("Relation", "6", ""), "gp7" },
        { TABLE("CTASRelation", "5", ""), "gp7" },
        { TABLE("CTASRelation", "5", "<DefaultValue/>"), "classic" },
        { BUCKETS TABLE("CTASRelation", "5", "<DefaultValue/>"), "gp6" },
        { "<Setting Name='dialect' Value='Cloudberry'/>" BUCKETS, "gp7" },
        { "<Setting Name='dialect' Value='postgres'/>", "postgres" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(
            dialect_name(
                dump_of(arena, arena_printf(arena, "<Thread>%s</Thread>", cases[i].sections)).dialect),
            cases[i].dialect);
}

static const char *with_segments(Arena *arena, int segments)
{
    return arena_printf(
        arena, "<OptimizerConfig><CostModelConfig SegmentsForCosting='%d'/></OptimizerConfig>", segments);
}

TEST(segments_default_to_two_and_are_bounded)
{
    ck_assert_uint_eq(dump_of(arena, QUERY).segments, 2);
    ck_assert_uint_eq(dump_of(arena, with_segments(arena, MAX_SEGMENTS)).segments, MAX_SEGMENTS);
    ck_assert_uint_eq(dump_of(arena, "<Setting Name='segments' Value='5'/>").segments, 5);
    assert_raises(arena, gather, with_segments(arena, 0), ERROR_INPUT, "from 1 to 10000");
    assert_raises(arena, gather, with_segments(arena, MAX_SEGMENTS + 1), ERROR_LIMIT, "from 1 to 10000");
}

TEST(sections_pasted_from_a_log_add_up_to_the_whole)
{
    static const char *const sections[] = { "Query", "Metadata", "OptimizerConfig" };
    const char *xml = example_text(arena, "orders_by_date");
    Minidump whole = dump_of(arena, xml);
    Minidump pieces = { .comment = whole.comment };

    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const char *closing = arena_printf(arena, "</dxl:%s>", sections[i]);
        const char *start = strstr(xml, arena_printf(arena, "<dxl:%s", sections[i]));

        minidump_add_text(arena, &pieces, sections[i], start,
                          (size_t)(strstr(xml, closing) - start) + strlen(closing));
    }
    ck_assert(trees_equal(minidump_to_tree(arena, &pieces), minidump_to_tree(arena, &whole)));
    ck_assert(pieces.dialect == DIALECT_GP7 && pieces.segments == whole.segments);
    ck_assert_str_eq(pieces.file, "Query");
}

TEST(a_dump_keeps_every_section)
{
    const DxlNode *tree = tree_of(
        arena, "<DXLMessage><Comment>SELECT</Comment><Thread Id='0'><Stacktrace>why</Stacktrace>" BUCKETS
               "<PlanHint/><TraceFlags Value='1'/><SearchStrategy/><Setting Name='a' Value='b'/>"
               "<Evaluation><DMLAction/><ConstValue TypeMdid='23' Value='1'/></Evaluation>"
               "<Metadata SystemIds='0.GPDB'><Type Mdid='23' Name='int4'/></Metadata>" QUERY PLAN
               "</Thread></DXLMessage>");
    Minidump dump = { 0 };

    minidump_add(arena, &dump, tree);
    ck_assert_str_eq(text_of(arena, minidump_to_tree(arena, &dump)), text_of(arena, tree));
}

TEST(the_sql_may_stand_in_an_xml_comment)
{
    ck_assert_str_eq(dump_of(arena, "<!--SELECT 1--><DXLMessage><!--later--></DXLMessage>").comment,
                     "SELECT 1");
    ck_assert_ptr_null(dump_of(arena, "<DXLMessage><Metadata><!--a note--></Metadata></DXLMessage>").comment);
}

TEST(what_is_no_dump_is_refused)
{
    Minidump empty = dump_of(arena, "<Thread/>");

    assert_raises(arena, gather, "<Thread>" QUERY QUERY "</Thread>", ERROR_INPUT, "a second Query");
    assert_raises(arena, gather, "<DMLAction/>", ERROR_INPUT, "the document is a bare DMLAction");
    assert_raises(arena, require_query, &empty, ERROR_INPUT, "the input holds no Query");
    assert_raises(arena, require_plan, &empty, ERROR_INPUT, "the input holds no Plan");
}

TEST(a_faulty_plan_hurts_only_those_who_ask_for_it)
{
    Minidump dump = dump_of(
        arena, "<Thread><Plan><Values>\n<Teleport><Deeper/></Teleport></Values></Plan>" QUERY "</Thread>");

    require_query(arena, &dump);
    assert_raises(arena, require_plan, &dump, ERROR_INPUT, "unknown element Teleport");
    ck_assert_uint_eq(test_catch(arena, require_plan, &dump).line, 2);
    minidump_add(arena, &dump, tree_of(arena, PLAN));
    require_plan(arena, &dump);
}

TEST(a_faulty_object_leaves_the_others_whole)
{
    Minidump dump = dump_of(arena, "<Metadata><Type Mdid='1' Name='a' Length='long'><MinAgg Mdid='5'/></Type>"
                                   "<Type Mdid='2'/><Type Mdid='3' Name='c'/></Metadata>");

    ck_assert_uint_eq(dump.metadata.count, 3);
    assert_contains(text_of(arena, dump.metadata.items[0]),
                    "Defect Name=\"Type\" ErrorMessage=\"Type@Length is");
    assert_contains(text_of(arena, dump.metadata.items[1]), "lacks the attribute Name\" Mdid=\"0.2.1.0\"");
    ck_assert_int_eq(dump.metadata.items[2]->tag, DXL_Type);
    assert_raises(arena, gather, "<Metadata><Type Name='a'/></Metadata>", ERROR_INPUT,
                  "lacks the attribute Mdid");
    assert_raises(arena, gather, "<Thread><Plan><Values></Plan></Thread>", ERROR_INPUT, "malformed XML");
}
