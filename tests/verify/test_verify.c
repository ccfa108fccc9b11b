/* For each query, a plan that is right and one that is nearly so. */
#include "executor/verify/verify.h"
#include "naucrates/dxl/reader.h"
#include "tests/executor/fixture.h"

/* clang-format off */
#define QUERY(outputs, root) "<OutputColumns>" outputs "</OutputColumns><CTEList/>" root
#define GET(oid, n) NODE(LogicalGet, "", TABLE(oid, n))
#define WHERE(predicate, input) NODE(LogicalSelect, "", predicate input)
#define JOINED(type, left, right, on) NODE(LogicalJoin, "JoinType='" type "'", left right on)
#define PROJECT(out, input) NODE(LogicalProject, "", "<ProjList>" out "</ProjList>" input)
#define GROUP(keys, out, input) \
    NODE(LogicalGroupBy, "", "<GroupingColumns>" keys "</GroupingColumns><ProjList>" out "</ProjList>" input)
#define FIRST(count, keys, input) \
    NODE(LogicalLimit, "", ORDER(keys) "<LimitCount>" count "</LimitCount><LimitOffset/>" input)
#define MYSTERY(argument) NODE(FuncExpr, "FuncId='0.30002.1.0' FuncRetSet='false' TypeMdid=" INT4, argument)
#define VOLATILE NODE(FuncExpr, "FuncId='0.30009.1.0' FuncRetSet='false' TypeMdid=" INT4, "")

#define T1 SCAN(T, 1)
#define U2 SCAN(U, 2)
#define SELECT_A(root) QUERY(COL(11), root)
#define GATHER_A(input) GATHER(P(11), input)
#define A_WHERE(predicate) GATHER_A(SCAN_WHERE(T, 1, predicate))
#define JOIN_A(type, on, inner) GATHER_A(HASH_JOIN(type, P(11), on, T1, inner))
#define ON_B EQ(COL(11), COL(22))
#define TOP(count, keys) LIMIT(P(11), count, "", SORT(AB(1), keys, GATHER(AB(1), T1)))
#define B_OF_U NODE(TableScan, "", FILTERS(P(22), "") TABLE(U, 2))
#define COUNTS(input) GATHER(P(9), AGGREGATE("Hashed", BY(12), AS(9, COUNT_ALL), input))
#define DELETE_WHERE(predicate) NODE(DMLDelete, "Columns='11,12' CtidCol='13' SegmentIdCol='14' ActionCol='8'", \
    PROPERTIES "<DirectDispatchInfo/><ProjList/>" TABLE(T, 9) \
    NODE(TableScan, "", FILTERS(AB(1) P(13) P(14), predicate) TABLE(T, 1)))
#define INSERT_REPLICAS(input) NODE(DMLInsert, "Columns='11,9' CtidCol='0' SegmentIdCol='0' ActionCol='8'", \
    PROPERTIES "<DirectDispatchInfo/><ProjList/>" TABLE(REPLICATED, 3) input)
#define COUNT_OVER(spec) NODE(WindowFunc, "Mdid='0.2803.1.0' TypeMdid='0.20.1.0' WinSpecPos='" #spec "'", "")
#define WINDOW(keys, out, input) \
    NODE(Window, "PartitionColumns='" keys "'", FILTERS(out, "") input \
         NODE(WindowKeyList, "", NODE(WindowKey, "", ORDER(""))))
#define COUNTED_TWICE(keys) WINDOW(keys, P(11) P(8) AS(9, COUNT_OVER(0)), \
    WINDOW("", P(11) AS(8, COUNT_OVER(0)), SORT(P(11), ASC(11), GATHER_A(T1))))
#define LEAVES(leaves) GATHER_A(NODE(DynamicTableScan, "SelectorIds=''", \
    FILTERS(AB(1), GE(COL(12), INT(39))) "<Partitions>" leaves "</Partitions>" TABLE(LISTED, 1)))
#define LEAF(oid) "<Partition Mdid='0." #oid ".1.0'/>"
#define BY_FAMILY(out, key, input) \
    MOTION(RedistributeMotion, FROM_TO(ALL_SEGMENTS, ALL_SEGMENTS), out, HASHED("Opfamily='0.30003.1.0'", key) input)
#define FOREIGN_EQ COMPARE(30001, COL(11), COL(21))
#define RECORDS(tag, columns, argument) NODE(tag, "FuncId='0.30009.1.0' Name='f' TypeMdid='0.2249.1.0'", columns argument)

static const struct {
    const char *name, *query, *right, *wrong, *reason;
} CASES[] = {
    { "a constant's neighbour", SELECT_A(WHERE(GT(COL(12), INT(123456)), GET(T, 1))),
      A_WHERE(GT(COL(12), INT(123456))), A_WHERE(GE(COL(12), INT(123456))), "has extra rows" },
    { "a missing Motion", SELECT_A(JOINED("Inner", GET(T, 1), GET(U, 2), ON_B)),
      JOIN_A("Inner", ON_B, BROADCAST(AB(2), U2)), JOIN_A("Inner", ON_B, U2), "lacks rows" },
    { "an outer join", SELECT_A(JOINED("Left", GET(T, 1), GET(U, 2), ON_B)),
      JOIN_A("Left", ON_B, BROADCAST(AB(2), U2)), JOIN_A("Inner", ON_B, BROADCAST(AB(2), U2)), "lacks rows" },
    { "duplicates under EXISTS", SELECT_A(WHERE(NODE(SubqueryExists, "", WHERE(ON_B, GET(U, 2))), GET(T, 1))),
      JOIN_A("In", ON_B, BROADCAST(AB(2), U2)), JOIN_A("Inner", ON_B, BROADCAST(AB(2), U2)), "has extra rows" },
    { "NULLs under NOT IN", SELECT_A(WHERE(
          NODE(SubqueryAll, "OperatorName='?' OperatorMdid='0.518.1.0' ColId='22'", COL(11) GET(U, 2)), GET(T, 1))),
      JOIN_A("LeftAntiSemiJoinNotIn", ON_B, BROADCAST(AB(2), U2)),
      JOIN_A("LeftAntiSemiJoin", ON_B, BROADCAST(AB(2), U2)), "has extra rows" },
    { "a group on two segments", QUERY(COL(9), GROUP(BY(12), AS(9, COUNT_ALL), GET(T, 1))),
      COUNTS(REDISTRIBUTE(AB(1), COL(12), T1)), COUNTS(T1), "the result has" },
    { "replicas", SELECT_A(GET(REPLICATED, 1)),
      GATHER_FROM("1", P(11), SCAN(REPLICATED, 1)), GATHER_A(SCAN(REPLICATED, 1)), "has extra rows" },
    { "order", SELECT_A(FIRST("", ASC(11), GET(T, 1))), TOP("", ASC(11)), TOP("", DESC(11)), "in the wrong order" },
    { "ties under LIMIT", SELECT_A(FIRST(INT(2), ASC(12), GET(T, 1))),
      TOP(INT(2), ASC(12) DESC(11)), TOP(INT(2), ASC(11)), "the result " },
    { "LIMIT without order", SELECT_A(FIRST(INT(2), "", GET(T, 1))),
      TOP(INT(2), DESC(12)), GATHER_A(LIMIT(P(11), INT(2), "", T1)), "has extra rows" },
    { "an unknown function", SELECT_A(WHERE(EQ(MYSTERY(COL(11)), COL(12)), GET(T, 1))),
      A_WHERE(EQ(COL(12), MYSTERY(COL(11)))), A_WHERE(EQ(COL(11), MYSTERY(COL(12)))), "the result " },
    { "an unknown equality", SELECT_A(JOINED("Inner", GET(T, 1), GET(U, 2), FOREIGN_EQ)),
      GATHER_A(HASH_JOIN("Inner", P(11), FOREIGN_EQ, BY_FAMILY(AB(1), COL(11), T1), BY_FAMILY(AB(2), COL(21), U2))),
      JOIN_A("Inner", FOREIGN_EQ, U2), "lacks rows" },
    { "an unknown table function", QUERY(COL(11) COL(12), RECORDS(LogicalTVF, "<Columns>" DESCRIBED(1, 1, 1, "a", INT4)
          DESCRIBED(1, 2, 2, "b", INT4) "</Columns>", INT(1))),
      RECORDS(TableValuedFunction, PROJECTS(AB(1)), INT(1)),
      RESULT(P(12) P(11), "", RECORDS(TableValuedFunction, PROJECTS(AB(1)), INT(1))), "has wrong rows" },
    { "beside a volatile value", QUERY(COL(11) COL(9), PROJECT(AS(9, VOLATILE), GET(T, 1))),
      GATHER(P(11) AS(9, VOLATILE), T1), GATHER(P(12) AS(9, VOLATILE), T1), "has wrong rows" },
    { "an error that the query cannot raise", SELECT_A(GET(T, 1)),
      GATHER_A(T1), GATHER(AS(11, DIVIDE(COL(11), DIVIDE(COL(11), COL(11)))), T1), "fails where the query cannot" },
    { "an error that it must", QUERY(COL(9), PROJECT(AS(9, NODE(ScalarSubquery, "ColId='22'", GET(U, 2))), GET(T, 1))),
      RESULT(AS(9, VALUE_OF("", GATHER(P(22), B_OF_U))), "", GATHER_A(T1)),
      RESULT(AS(9, VALUE_OF("", LIMIT(P(22), INT(1), "", GATHER(P(22), B_OF_U)))), "", GATHER_A(T1)),
      "misses an error" },
    { "a partition's bound", SELECT_A(WHERE(GE(COL(12), INT(39)), GET(LISTED, 1))),
      LEAVES(LEAF(20102) LEAF(20103)), LEAVES(LEAF(20103)), "lacks rows" },
    { "the table after DML", QUERY("", NODE(LogicalDelete, "DeleteColumns='11,12' CtidCol='13' SegmentIdCol='14'",
          TABLE(T, 9) WHERE(EQ(COL(12), INT(7)), GET(T, 1)))),
      DELETE_WHERE(EQ(COL(12), INT(7))), DELETE_WHERE(GE(COL(12), INT(7))), "the written table lacks rows" },
    { "a volatile value on each replica",
      QUERY("", NODE(LogicalInsert, "InsertColumns='11,9'", TABLE(REPLICATED, 3) PROJECT(AS(9, VOLATILE), GET(T, 1)))),
      INSERT_REPLICAS(BROADCAST(P(11) P(9), RESULT(P(11) AS(9, VOLATILE), "", T1))),
      INSERT_REPLICAS(RESULT(P(11) AS(9, VOLATILE), "", BROADCAST(P(11), T1))), "one replica" },
    { "one function over two windows", QUERY(COL(11) COL(8) COL(9), NODE(LogicalWindow, "",
          "<WindowSpecList><WindowSpec PartitionColumns=''/><WindowSpec PartitionColumns='11'/></WindowSpecList>"
          "<ProjList>" AS(8, COUNT_OVER(0)) AS(9, COUNT_OVER(1)) "</ProjList>" GET(T, 1))),
      COUNTED_TWICE("11"), COUNTED_TWICE(""), "has wrong rows" },
    { "a plan that cannot run", SELECT_A(GET(T, 1)), GATHER_A(T1), GATHER_A(U2), "no input supplies column 11" },
};
/* clang-format on */

static const DxlNode *parse(Arena *arena, const char *tag, const char *content)
{
    const char *text = arena_printf(arena, "<%s>%s</%s>", tag, content, tag);

    return dxl_read(arena, tag, text, strlen(text), DXL_STRICT);
}

static VerifyReport verify(Arena *arena, const char *query, const char *plan)
{
    return verify_plan(arena, fixture_catalog(arena), parse(arena, "Query", query),
                       parse(arena, "Plan", plan), &(VerifyOptions){ .segment_count = 3 });
}

TEST_EACH(a_right_plan_is_ok, COUNT_OF(CASES))
{
    VerifyReport report = verify(arena, CASES[row].query, CASES[row].right);

    ck_assert_msg(report.status == VERIFY_OK, "%s: %s", CASES[row].name, report.reason);
    ck_assert_msg(report.rows, "%s: no trial gave rows", CASES[row].name);
}

TEST_EACH(a_wrong_plan_differs, COUNT_OF(CASES))
{
    VerifyReport report = verify(arena, CASES[row].query, CASES[row].wrong);

    ck_assert_msg(report.status == VERIFY_DIFFERS, "%s: not caught", CASES[row].name);
    assert_contains(report.reason, CASES[row].reason);
}

TEST(the_data_is_shrunk_to_the_rows_that_show_the_fault)
{
    VerifyReport report =
        verify(arena, SELECT_A(JOINED("Inner", GET(T, 1), GET(U, 2), ON_B)), JOIN_A("Inner", ON_B, U2));

    ck_assert_uint_eq(report.database->tables.count, 2);
    ck_assert_uint_eq(report.database->tables.items[0]->rows.count, 1);
    ck_assert_uint_eq(report.database->tables.items[1]->rows.count, 1);
}

TEST(a_single_server_holds_every_row)
{
    VerifyReport report =
        verify_plan(arena, fixture_catalog(arena), parse(arena, "Query", SELECT_A(GET(REPLICATED, 1))),
                    parse(arena, "Plan", RESULT(P(11), "", SCAN(REPLICATED, 1))), &(VerifyOptions){ 0 });

    ck_assert_int_eq(report.status, VERIFY_OK);
    ck_assert_uint_gt(report.rows, 0);
}

TEST(a_query_that_determines_nothing_is_inconclusive)
{
    const char *query = QUERY(COL(9), WHERE(EQ(COL(9), INT(1)), PROJECT(AS(9, VOLATILE), GET(T, 1))));

    ck_assert_int_eq(verify(arena, query, ROW(AS(9, INT(1)))).status, VERIFY_DIFFERS);
    ck_assert_int_eq(verify(arena, query, GATHER(AS(9, INT(1)), T1)).status, VERIFY_INCONCLUSIVE);
}

TEST(rows_need_no_columns)
{
    const char *query = QUERY(COL(9), PROJECT(AS(9, INT(1)), PROJECT("", GET(T, 1))));

    ck_assert_int_eq(verify(arena, query, GATHER(AS(9, INT(1)), T1)).status, VERIFY_OK);
}
