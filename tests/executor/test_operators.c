/* The operators that work within one segment. */
#include "tests/executor/fixture.h"

/* clang-format off */
#define T1 SCAN(LOCAL_T, 1)
#define U2 SCAN(LOCAL_U, 2)
#define A_IS_A EQ(COL(11), COL(21))
#define U_ABOVE(value) SCAN_WHERE(LOCAL_U, 2, GT(COL(21), value))

static const PlanCase SIMPLE[] = {
    { "filter and projection", RESULT(AS(5, DIVIDE(COL(12), COL(11))), GT(COL(11), INT(2)), T1), "10 6 NULL" },
    { "a filter guards the projection",
      RESULT(AS(5, DIVIDE(INT(1), INT(0))), GT(COL(11), INT(9)), T1), "" },
    { "a run-time error", RESULT(AS(5, DIVIDE(COL(11), INT(0))), "", T1), "division by zero", ERROR_DATA },
    { "a false one-time filter", NODE(Result, "", FILTERS(P(11), "") NODE(OneTimeFilter, "", BOOL("false")) T1), "" },
    { "an unknown function", ROW(AS(1, "<FuncExpr FuncId='0.30002.1.0' TypeMdid=" INT4 "/>")),
      "mystery", ERROR_UNSUPPORTED },
    { "a column that no input has", RESULT(P(99), "", T1), "no input supplies column 99", ERROR_INTERNAL },
    { "sets advance together", ROW(AS(1, SERIES(INT(1), INT(3))) AS(2, SERIES(INT(7), INT(8))) AS(3, INT(0))),
      "1,7,0 2,8,0 3,NULL,0" },
    { "a table function",
      NODE(TableValuedFunction, "FuncId='0.1067.1.0' Name='f' TypeMdid=" INT4, PROJECTS(P(1)) INT(4) INT(6)), "4 5 6" },
    { "values", NODE(Values, "", PROJECTS(P(1)) NODE(ValuesList, "", INT(4)) NODE(ValuesList, "", NULL_INT)), "4 NULL" },
    { "append goes by position", APPEND(P(1) P(2), ROW(AS(1, INT(1)) AS(2, INT(2))) ROW(AS(2, INT(3)) AS(1, INT(4)))),
      "1,2 3,4" },
    { "limit and offset", LIMIT(P(11), INT(2), INT(1), T1), "2 3" },
    { "a NULL limit", LIMIT(P(11), NULL_INT, INT(4), T1), "5 NULL" },
    { "limit 0 reads nothing", LIMIT(P(1), INT(0), INT(1), ROW(AS(1, DIVIDE(INT(1), INT(0))))), "" },
    { "a negative limit", LIMIT(P(11), INT(-1), "", T1), "LIMIT must not be negative", ERROR_DATA },
    { "sort", SORT(AB(1), DESC(12) DESC(11), T1), "4,NULL NULL,60 5,50 3,20 2,20 1,10", .ordered = true },
    { "an unknown sort operator", SORT(AB(1), KEY(11, 30001, "false"), T1), "cannot sort", ERROR_UNSUPPORTED },
    { "an assertion takes NULL as a failure",
      NODE(Assert, "ErrorCode='23514'", PROJECTS(P(11))
           NODE(AssertConstraintList, "", NODE(AssertConstraint, "ErrorMessage='too big'", LT(COL(11), INT(9)))) T1),
      "too big", ERROR_DATA },
};

#define BOTH P(11) P(22)
#define SORTED_JOIN(type, out) MERGE_JOIN(type, out, A_IS_A, SORT(AB(1), ASC(11), T1), SORT(AB(2), ASC(21), U2))
#define EACH_JOIN(type, out, rows) \
    { "hash " type, HASH_JOIN(type, out, A_IS_A, T1, U2), rows }, { "merge " type, SORTED_JOIN(type, out), rows }
#define AND_LOOP(type, out, rows) EACH_JOIN(type, out, rows), { "loop " type, LOOP(type, out, A_IS_A, T1, U2), rows }
#define NOT_IN(inner, rows) \
    { "hash NOT IN", HASH_JOIN("LeftAntiSemiJoinNotIn", P(11), A_IS_A, T1, inner), rows }, \
    { "loop NOT IN", LOOP("LeftAntiSemiJoinNotIn", P(11), A_IS_A, T1, inner), rows }

static const PlanCase JOINS[] = {
    AND_LOOP("Inner", BOTH, "1,2 2,3 2,4"),
    AND_LOOP("Left", BOTH, "1,2 2,3 2,4 3,NULL 4,NULL 5,NULL NULL,NULL"),
    AND_LOOP("In", P(11), "1 2"),
    AND_LOOP("LeftAntiSemiJoin", P(11), "3 4 5 NULL"),
    EACH_JOIN("Right", BOTH, "1,2 2,3 2,4 NULL,1 NULL,NULL"),
    EACH_JOIN("Full", BOTH, "1,2 2,3 2,4 3,NULL 4,NULL 5,NULL NULL,1 NULL,NULL NULL,NULL"),
    EACH_JOIN("RightAntiSemiJoin", P(22), "1 NULL"),
    NOT_IN(U2, ""),
    NOT_IN(U_ABOVE(INT(0)), "3 4 5"),
    NOT_IN(U_ABOVE(INT(9)), "1 2 3 4 5 NULL"),
    { "NULLs match when not distinct", HASH_JOIN("In", P(11), SAME(COL(11), COL(21)), T1, U2), "1 2 NULL" },
    { "a join filter decides a match",
      JOIN(HashJoin, "Left", BOTH, GT(COL(22), INT(3)), NODE(HashCondList, "", A_IS_A)
           SCAN_WHERE(LOCAL_T, 1, LT(COL(11), INT(3))) U2), "1,NULL 2,4" },
    { "a merge trusts its inputs' order", MERGE_JOIN("Inner", BOTH, A_IS_A, SORT(AB(1), DESC(11), T1), U2), "" },
    { "a user's equality is not ours", HASH_JOIN("Inner", BOTH, COMPARE(30001, COL(11), COL(21)), T1, U2),
      "|=|", ERROR_UNSUPPORTED },
    { "swapped keys", HASH_JOIN("Inner", BOTH, EQ(COL(21), COL(11)), T1, U2), "its first input", ERROR_INTERNAL },
    { "a full nested loop", LOOP("Full", BOTH, A_IS_A, T1, U2), "cannot be of type Full", ERROR_INTERNAL },
    { "a lazy buffer goes on where it stopped",
      LOOP("In", P(11), A_IS_A, T1, MATERIALIZE("false", AB(2), U2)), "1 2" },
    { "a buffer follows its outer reference",
      LOOP("Inner", P(11) P(21), YES, SCAN_WHERE(LOCAL_T, 1, LT(COL(11), INT(3))),
           MATERIALIZE("true", AB(2), U_ABOVE(COL(11)))), "1,2 1,2 1,7 2,7" },
    { "a hash table follows its outer reference",
      LOOP("Inner", P(11) P(32), YES, T1,
           HASH_JOIN("Inner", P(32), EQ(COL(31), COL(21)), SCAN(LOCAL_T, 3), U_ABOVE(COL(11)))), "1,20 1,20" },
};

#define SUMS P(12) AS(5, SUM("Normal", COL(11)))
#define NOTHING SCAN_WHERE(LOCAL_T, 1, GT(COL(11), INT(9)))
#define DESCENDING NODE(ValuesList, "ParamType='aggargs'", COL(21)) NODE(ValuesList, "ParamType='aggdirectargs'", "") \
    NODE(ValuesList, "ParamType='aggorder'", "<SortGroupClause Index='0' SortOperatorMdid='521' SortNullsFirst='true'/>") \
    NODE(ValuesList, "ParamType='aggdistinct'", "")

static const PlanCase AGGREGATES[] = {
    { "hashed", AGGREGATE("Hashed", BY(12), SUMS, T1), "10,1 20,5 50,5 60,NULL NULL,4" },
    { "sorted", AGGREGATE("Sorted", BY(12), SUMS, SORT(AB(1), ASC(12), T1)),
      "10,1 20,5 50,5 60,NULL NULL,4", .ordered = true },
    { "sorted trusts its input's order", AGGREGATE("Sorted", BY(1), P(1),
      APPEND(P(1), ROW(AS(1, INT(1))) ROW(AS(1, INT(2))) ROW(AS(1, INT(1))))), "1 1 2" },
    { "stream-safe repeats a group", AGGREGATE_WITH("AggregationStrategy='Hashed' StreamSafe='true'", BY(12), SUMS, "", T1),
      "10,1 20,2 20,3 50,5 60,NULL NULL,4" },
    { "plain over nothing", AGGREGATE("Plain", "", AS(5, COUNT_ALL) AS(6, SUM("Normal", COL(11))), NOTHING), "0,NULL" },
    { "grouped over nothing", AGGREGATE("Sorted", BY(12), SUMS, NOTHING), "" },
    { "distinct", AGGREGATE("Plain", "", AS(5, CALL(2108, "Normal", "AggDistinct='true'", COL(12))), T1), "140" },
    { "ordered", AGGREGATE("Plain", "", AS(5, CALL(2335, "Normal", "", DESCENDING)), U2), "{NULL,7,2,2,1}" },
    { "a filter on its result",
      AGGREGATE_WITH("AggregationStrategy='Hashed'", BY(12), SUMS, GT(COL(5), INT(4)), T1), "20,5 50,5" },
    { "two stages", AGGREGATE("Plain", "", AS(6, SUM("Final", COL(5))),
      GATHER(P(5), AGGREGATE("Plain", "", AS(5, SUM("Partial", COL(12))), SCAN(T, 1)))), "160" },
};

#define B_WHERE(filter) RESULT(P(22), filter, U2)

static const PlanCase SUBPLANS[] = {
    { "scalar", RESULT(P(11) AS(5, VALUE_OF(PARAM(11), B_WHERE(A_IS_A))), NE(COL(11), INT(2)), T1),
      "1,2 3,NULL 4,NULL 5,NULL" },
    { "two rows", RESULT(AS(5, VALUE_OF(PARAM(11), B_WHERE(A_IS_A))), "", T1), "more than one row", ERROR_DATA },
    { "only when needed", ROW(AS(5, IF(YES, INT(1), VALUE_OF("", U2)))), "1" },
    { "exists", RESULT(P(11), TEST_OF("Exists", "", PARAM(11), B_WHERE(A_IS_A)), T1), "1 2" },
    { "not exists", RESULT(P(11), TEST_OF("NotExists", "", PARAM(11), B_WHERE(A_IS_A)), T1), "3 4 5 NULL" },
    { "any", RESULT(AS(5, TEST_OF("Any", A_IS_A, "", U2)), "", T1), "t t NULL NULL NULL NULL", .ordered = true },
    { "all", RESULT(AS(5, TEST_OF("All", NE(COL(11), COL(21)), "", U_ABOVE(INT(0)))), "", T1),
      "f f t t t NULL", .ordered = true },
    { "without parameters it may hold a Motion",
      RESULT(P(11), TEST_OF("Any", A_IS_A, "", GATHER(AB(2), SCAN(U, 2))), T1), "1 2" },
    { "an undeclared parameter", RESULT(AS(5, VALUE_OF("", B_WHERE(A_IS_A))), "", T1), "column 11", ERROR_INTERNAL },
    { "a CTE follows its outer reference", RESULT(P(11) AS(5, VALUE_OF(PARAM(11), SEQUENCE(P(6),
      PRODUCER(P(21), "21", U_ABOVE(COL(11))) AGGREGATE("Plain", "", AS(6, COUNT_ALL),
      MATERIALIZE("true", P(31), CONSUMER(P(31), "31")))))), LT(COL(11), INT(3)), T1), "1,3 2,1" },
};

#define INDEXED(index, conditions) NODE(IndexCondList, "", conditions) "<IndexDescriptor Mdid='0." index ".1.0' IndexName='i'/>"
#define INDEX_SCAN(tag, direction, out, conditions) \
    NODE(tag, "IndexScanDirection='" direction "'", FILTERS(out, "") INDEXED(INDEX_ON_B, conditions) TABLE(LOCAL_T, 1))
#define PROBES NODE(BitmapIndexProbe, "", INDEXED(INDEX_ON_B, EQ(COL(12), INT(20)))) \
    NODE(BitmapIndexProbe, "", INDEXED(INDEX_ON_A, GE(COL(11), INT(3))))
#define BITMAP_SCAN(recheck, bitmap) \
    NODE(BitmapTableScan, "", FILTERS(P(11), "") NODE(RecheckCond, "", recheck) bitmap TABLE(LOCAL_T, 1))

static const PlanCase INDEXES[] = {
    { "forward", INDEX_SCAN(IndexScan, "Forward", P(12), ""), "10 20 20 50 60 NULL", .ordered = true },
    { "backward", INDEX_SCAN(IndexScan, "Backward", P(11), GT(COL(12), INT(10)) LT(COL(12), INT(60))),
      "5 3 2", .ordered = true },
    { "NULL equals nothing", INDEX_SCAN(IndexScan, "Forward", P(11), EQ(COL(12), NULL_INT)), "" },
    { "as a join's inner side", LOOP("Inner", P(21) P(11), YES, APPEND(P(21), ROW(AS(1, INT(20))) ROW(AS(1, INT(50)))),
      INDEX_SCAN(IndexScan, "Forward", P(11), EQ(COL(12), COL(21)))), "20,2 20,3 50,5" },
    { "index-only", INDEX_SCAN(IndexOnlyScan, "Forward", P(12), GE(COL(12), INT(50))), "50 60" },
    { "a column that the index lacks", INDEX_SCAN(IndexOnlyScan, "Forward", P(11), ""), "cannot return", ERROR_INTERNAL },
    { "a condition off the key", INDEX_SCAN(IndexScan, "Forward", P(11), EQ(COL(11), INT(1))), "not a key", ERROR_INTERNAL },
    { "bitmap and", BITMAP_SCAN("", NODE(BitmapAnd, "", PROBES)), "3" },
    { "bitmap or, rechecked", BITMAP_SCAN(NE(COL(11), INT(4)), NODE(BitmapOr, "", PROBES)), "2 3 5", .ordered = true },
};

#define OVER(oid, type, arguments) NODE(WindowFunc, "Mdid='0." #oid ".1.0' TypeMdid='0." #type ".1.0'", arguments)
#define WINDOW(partition, out, keys, frame, input) NODE(Window, "PartitionColumns='" partition "'", \
    FILTERS(out, "") input NODE(WindowKeyList, "", NODE(WindowKey, "", ORDER(keys) frame)))
#define FRAME(unit, exclusion, start, start_offset, end, end_offset) \
    NODE(WindowFrame, "FrameSpec='" unit "' ExclusionStrategy='" exclusion "'", \
         NODE(TrailingEdge, "TrailingBoundary='" start "'", start_offset) NODE(LeadingEdge, "LeadingBoundary='" end "'", end_offset))
#define AROUND(unit, exclusion, n) FRAME(unit, exclusion, "BoundedPreceding", INT(n), "BoundedFollowing", INT(n))
/* Over b = 10 20 20 50 60 NULL, where a = 1 2 3 5 NULL 4. */
#define ALONG_B(name, function, frame, rows) \
    { name, WINDOW("", AS(5, function), ASC(12), frame, SORT(AB(1), ASC(12), T1)), rows, .ordered = true }
#define SUM_A OVER(2108, 20, COL(11))

static const PlanCase WINDOWS[] = {
    ALONG_B("row_number", OVER(3100, 20, ""), "", "1 2 3 4 5 6"),
    ALONG_B("rank", OVER(3101, 20, ""), "", "1 2 2 4 5 6"),
    ALONG_B("dense_rank", OVER(3102, 20, ""), "", "1 2 2 3 4 5"),
    ALONG_B("percent_rank", OVER(3103, 701, ""), "", "0 0.2 0.2 0.6 0.8 1"),
    ALONG_B("cume_dist", OVER(3104, 701, ""), "", "0.16666666666666666 0.5 0.5 0.6666666666666666 0.8333333333333334 1"),
    ALONG_B("ntile", OVER(3105, 23, INT(4)), "", "1 1 2 2 3 4"),
    ALONG_B("lag", OVER(3106, 23, COL(11)), "", "NULL 1 2 3 5 NULL"),
    ALONG_B("lead", OVER(3109, 23, COL(11) INT(2) INT(0)), "", "3 5 NULL 4 0 0"),
    ALONG_B("first_value", OVER(3112, 23, COL(11)), AROUND("Row", "CurrentRow", 1), "2 1 2 3 5 NULL"),
    ALONG_B("last_value", OVER(3113, 23, COL(11)), "", "1 3 3 5 NULL 4"),
    ALONG_B("nth_value", OVER(3114, 23, COL(11) INT(2)), "", "NULL 2 2 2 2 2"),
    ALONG_B("the default frame has the peers", SUM_A, "", "1 6 6 11 11 15"),
    ALONG_B("rows", SUM_A, AROUND("Row", "None", 1), "3 6 10 8 9 4"),
    ALONG_B("range", SUM_A, AROUND("Range", "None", 10), "6 6 6 5 5 4"),
    ALONG_B("groups", SUM_A, AROUND("Groups", "None", 1), "6 11 11 10 9 4"),
    ALONG_B("exclude group", SUM_A, AROUND("Groups", "Group", 1), "5 6 6 5 9 NULL"),
    ALONG_B("exclude ties", SUM_A, AROUND("Groups", "Ties", 1), "6 8 9 10 9 4"),
    ALONG_B("edges as Greenplum 7 writes them", SUM_A,
            FRAME("Row", "None", "UnboundedFollowing", "", "CurrentRow", ""), "15 14 12 9 4 4"),
    { "range, descending", WINDOW("", AS(5, SUM_A), DESC(12), FRAME("Range", "None", "BoundedPreceding", INT(10), "CurrentRow", ""),
      SORT(AB(1), DESC(12), T1)), "4 NULL 5 5 5 6", .ordered = true },
    { "partitions", WINDOW("12", P(11) AS(5, SUM_A), "", "", T1), "1,1 2,5 3,5 4,4 5,5 NULL,NULL" },
    { "a negative offset", WINDOW("", AS(5, SUM_A), "", AROUND("Row", "None", -1), T1), "negative", ERROR_DATA },
};
/* clang-format on */

TEST_EACH(simple_operators, COUNT_OF(SIMPLE))
{
    fixture_check(arena, &SIMPLE[row]);
}

TEST_EACH(joins, COUNT_OF(JOINS))
{
    fixture_check(arena, &JOINS[row]);
}

TEST_EACH(aggregates, COUNT_OF(AGGREGATES))
{
    fixture_check(arena, &AGGREGATES[row]);
}

TEST_EACH(subplans, COUNT_OF(SUBPLANS))
{
    fixture_check(arena, &SUBPLANS[row]);
}

TEST_EACH(indexes, COUNT_OF(INDEXES))
{
    fixture_check(arena, &INDEXES[row]);
}

TEST_EACH(windows, COUNT_OF(WINDOWS))
{
    fixture_check(arena, &WINDOWS[row]);
}

TEST(parameters_come_from_the_options)
{
    SqlValue values[] = { datum_integer(TYPE_INT4, 9), datum_integer(TYPE_INT4, 3) };
    RunResult result =
        fixture_run(arena, SCAN_WHERE(LOCAL_T, 1, EQ(COL(11), "<ExtParam ParamId='2' TypeMdid=" INT4 "/>")),
                    3, (RunOptions){ .parameters = values, .parameter_count = 2 });

    ck_assert_str_eq(fixture_rows(arena, &result, false), "3,20");
}
