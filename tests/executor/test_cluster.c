/* Motions, gangs and DML: what makes a wrong distributed plan give wrong rows. */
#include "tests/executor/fixture.h"

#include <stdatomic.h>

/* clang-format off */
#define T1 SCAN(T, 1)
#define U2 SCAN(U, 2)
#define COUNTED(input) AGGREGATE("Plain", "", AS(9, COUNT_ALL), GATHER("", input))
#define DISPATCH(attributes, value) \
    NODE(DirectDispatchInfo, attributes, NODE(KeyValue, "", "<Datum TypeMdid=" INT4 " Value='" #value "'/>"))
#define JOINED(key, inner) GATHER(P(11) P(22), HASH_JOIN("Inner", P(11) P(22), EQ(COL(11), key), T1, inner))
#define BY_FAMILY(family, input) MOTION(RedistributeMotion, FROM_TO(ALL_SEGMENTS, ALL_SEGMENTS), AB(1), \
    HASHED("Opfamily='0." #family ".1.0'", COL(11)) input)
#define SELF_JOINED(outer, table) COUNTED(HASH_JOIN("In", "", EQ(COL(11), COL(21)), outer, SCAN(table, 2)))

static const PlanCase MOTIONS[] = {
    { "the coordinator has no rows", T1, "" },
    { "a segment has none of the coordinator's", COUNTED(SCAN(LOCAL_T, 1)), "0" },
    { "another collation", GATHER(AS(9, "<Ident ColId='11' ColName='c' TypeMdid=" INT4 " Collation='0.12345.1.0'/>"), T1),
      "collation with oid 12345", ERROR_UNSUPPORTED },
    { "gather", GATHER(P(11), T1), "1 2 3 4 5 NULL" },
    { "merge", MERGE(P(12), DESC(12), SORT(P(12), DESC(12), T1)), "NULL 60 50 20 20 10", .ordered = true },
    { "each replica is gathered", COUNTED(SCAN(REPLICATED, 1)), "15" },
    { "one replica", GATHER_FROM("1", P(11), SCAN(REPLICATED, 1)), "1 2 2 7 NULL" },
    { "co-located", JOINED(COL(21), U2), "1,2 2,3 2,4" },
    { "redistributed", JOINED(COL(22), REDISTRIBUTE(AB(2), COL(22), U2)), "1,1 2,2 3,3 4,4" },
    { "broadcast", JOINED(COL(22), BROADCAST(AB(2), U2)), "1,1 2,2 3,3 4,4" },
    { "duplicate-sensitive", JOINED(COL(21), KEEP_OWN(AB(2), COL(21), SCAN(REPLICATED, 2))), "1,2 2,3 2,4" },
    { "duplicate-sensitive at random", COUNTED(MOTION(RandomMotion, "DuplicateSensitive='true'" FROM_TO("0", ALL_SEGMENTS),
      "", ORDER("") SCAN(REPLICATED, 1))), "5" },
    { "random", COUNTED(MOTION(RandomMotion, FROM_TO(ALL_SEGMENTS, ALL_SEGMENTS), "", ORDER("") T1)), "6" },
    { "only the named receivers", COUNTED(MOTION(BroadcastMotion, FROM_TO(ALL_SEGMENTS, "0,2"), "", ORDER("") T1)), "12" },
    { "the default family by name", SELF_JOINED(BY_FAMILY(1977, SCAN(LEGACY, 1)), U), "4" },
    { "another family", SELF_JOINED(BY_FAMILY(7100, SCAN(U, 1)), LEGACY), "4" },
    { "a rescan", COUNTED(LOOP("Inner", "", YES, SCAN(REPLICATED, 1), BROADCAST(AB(2), U2))), "rescanned", ERROR_INTERNAL },
    { "a buffered rescan", COUNTED(LOOP("Inner", "", YES, T1, MATERIALIZE("false", "", BROADCAST("", U2)))), "30" },
    { "an outer reference", COUNTED(LOOP("Inner", "", YES, T1, BROADCAST("", SCAN_WHERE(U, 2, EQ(COL(21), COL(11)))))),
      "crosses a Motion", ERROR_INTERNAL },
    { "a segment that is not there", GATHER_FROM("0,3", P(11), T1), "segment 3", ERROR_INPUT },
    { "direct dispatch", GATHER(AB(1), SCAN_WHERE(T, 1, EQ(COL(11), INT(3)))) DISPATCH("", 3), "3,20" },
    { "direct dispatch runs one segment", COUNTED(SCAN(REPLICATED, 1)) DISPATCH("IsRaw='true'", 2), "5" },
    { "a CTE across slices", GATHER(P(31) P(41), SEQUENCE(P(31) P(41), PRODUCER(AB(2), "21,22", U2)
      HASH_JOIN("Inner", P(31) P(41), EQ(COL(31), COL(42)), CONSUMER(AB(3), "31,32"),
                REDISTRIBUTE(AB(4), COL(42), CONSUMER(AB(4), "41,42"))))), "1,7 2,1 2,1" },
    { "a CTE on other segments", SEQUENCE(P(31), PRODUCER(AB(2), "21,22", SCAN(LOCAL_U, 2))
      GATHER(P(31), CONSUMER(AB(3), "31,32"))), "its producer does not run", ERROR_INTERNAL },
    { "a CTE without a producer", CONSUMER(AB(3), "31,32"), "has no producer", ERROR_INTERNAL },
};

#define WRITE(tag, attributes, table, input) NODE(tag, attributes " CtidCol='13' SegmentIdCol='14' ActionCol='8'", \
    PROPERTIES "<DirectDispatchInfo/><ProjList/>" TABLE(table, 9) input)
#define INSERT(table, input) WRITE(DMLInsert, "Columns='11,12'", table, input)
#define DELETE(table, input) WRITE(DMLDelete, "Columns='11,12'", table, input)
#define WHOLE AB(1) P(13) P(14)
#define TARGET(table, filter) NODE(TableScan, "", FILTERS(WHOLE, filter) TABLE(table, 1))
#define NEW_ROW ROW(AS(11, INT(8)) AS(12, INT(80)))
#define SPLIT(input) NODE(Split, "DeleteColumns='11,12' InsertColumns='12,11' ActionCol='8'", \
    PROJECTS(WHOLE AS(8, "<DMLAction/>")) input)
#define SWAP(table, input) WRITE(DMLUpdate, "Columns='11,12'", table, input)
#define MOVED(input) REDISTRIBUTE(WHOLE P(8), COL(11), input)
#define CREATE(input) NODE(PhysicalCTAS, "Name='n' DistributionPolicy='Hash' DistributionColumns='1' InsertColumns='11,12'", \
    PROPERTIES NODE(Columns, "", DESCRIBED(9, 1, 1, "x", INT4) DESCRIBED(9, 2, 2, "y", INT4)) "<CTASOptions/><ProjList/>" input)

static const PlanCase WRITES[] = {
    { "insert", INSERT(U, KEEP_OWN(AB(1), COL(11), NEW_ROW)), "1,2 2,3 2,4 7,1 8,80 NULL,NULL" },
    { "insert on the wrong segment", INSERT(U, NEW_ROW), "does not belong", ERROR_INTERNAL },
    { "insert on the coordinator", INSERT(LOCAL_U, NEW_ROW), "1,2 2,3 2,4 7,1 8,80 NULL,NULL" },
    { "delete", DELETE(U, TARGET(U, EQ(COL(11), INT(2)))), "1,2 7,1 NULL,NULL" },
    { "delete in each replica", DELETE(REPLICATED, TARGET(REPLICATED, GT(COL(11), INT(0)))), "NULL,NULL NULL,NULL NULL,NULL" },
    { "delete in a partition", DELETE(RANGED, TARGET(RANGED, GT(COL(11), INT(2)))), "1,10 2,20 NULL,60" },
    { "delete on the wrong segment", DELETE(U, BROADCAST(WHOLE, TARGET(U, ""))), "for deletion", ERROR_INTERNAL },
    { "a routed delete", DELETE(SCATTERED, MOTION(RoutedDistributeMotion, "SegmentIdCol='14'" FROM_TO("0", ALL_SEGMENTS), WHOLE,
      ORDER("") BROADCAST(WHOLE, TARGET(SCATTERED, GT(COL(11), INT(1)))))), "1,2 NULL,NULL" },
    { "a split update", SWAP(U, MOVED(SPLIT(TARGET(U, "")))), "1,7 2,1 3,2 4,2 NULL,NULL" },
    { "a split update across partitions", SWAP(RANGED, MOVED(SPLIT(TARGET(RANGED, GT(COL(11), INT(2)))))),
      "1,10 2,20 20,3 50,5 NULL,4 NULL,60" },
    { "one row updated twice", SWAP(U, MOVED(SPLIT(APPEND(WHOLE, TARGET(U, "") TARGET(U, ""))))), "more than once", ERROR_DATA },
    { "an update in place", WRITE(DMLUpdate, "Columns='11,11' IsSplitUpdate='false'", U, TARGET(U, LT(COL(11), INT(7)))),
      "1,1 2,2 2,2 7,1 NULL,NULL" },
    { "create", CREATE(REDISTRIBUTE(AB(1), COL(12), SCAN(U, 1))), "1,2 2,3 2,4 7,1 NULL,NULL" },
    { "create on the wrong segment", CREATE(NEW_ROW), "does not belong", ERROR_INTERNAL },
};

#define BIG(n) SCAN(LARGE, n)
#define SHUFFLED(n) REDISTRIBUTE(AB(n), COL(n##2), BIG(n))

/* Plans that fill queues, stop early or skip a side. */
static const PlanCase HAZARDS[] = {
    { "an early limit", AGGREGATE("Plain", "", AS(9, COUNT_ALL), LIMIT("", INT(5), "", GATHER("", SHUFFLED(1)))), "5" },
    { "a skipped side", COUNTED(HASH_JOIN("Inner", "", EQ(COL(12), COL(21)), SHUFFLED(1), SCAN(U, 2))), "1200" },
    { "Motions on both sides of a loop", COUNTED(LOOP("In", "", LT(COL(12), COL(21)), SHUFFLED(1),
      MATERIALIZE("false", AB(2), BROADCAST(AB(2), U2)))), "2100" },
    { "a merge over a redistribution", LIMIT(P(11), INT(2), INT(20000), MERGE(P(11), ASC(11), SORT(P(11), ASC(11), SHUFFLED(1)))),
      "20000 20001" },
    { "a shared CTE", COUNTED(SEQUENCE("", PRODUCER(AB(1), "11,12", SHUFFLED(1)) HASH_JOIN("Inner", "", EQ(COL(31), COL(41)),
      REDISTRIBUTE(AB(3), COL(31), CONSUMER(AB(3), "31,32")), REDISTRIBUTE(AB(4), COL(41), CONSUMER(AB(4), "41,42"))))), "30000" },
};

static const char ENDLESS[] = COUNTED(LOOP("Inner", "", YES, BIG(1), LOOP("Inner", "", YES, BIG(2), BIG(3))));
static const char FAILS_LATE[] = GATHER(P(5), RESULT(AS(5, IF(EQ(COL(11), INT(29000)), DIVIDE(COL(11), INT(0)), INT(1))), "", SHUFFLED(1)));
/* clang-format on */

TEST_EACH(motions, COUNT_OF(MOTIONS))
{
    fixture_check(arena, &MOTIONS[row]);
}

TEST_EACH(writes, COUNT_OF(WRITES))
{
    fixture_check(arena, &WRITES[row]);
}

static uint32_t row_count(Arena *arena, const char *plan)
{
    return fixture_run(arena, plan, 3, (RunOptions){ 0 }).rows.count;
}

TEST(a_missing_motion_loses_rows)
{
#define MATCHES(key, outer) GATHER("", HASH_JOIN("Inner", "", EQ(key, COL(21)), outer, BIG(2)))
    ck_assert_uint_eq(row_count(arena, MATCHES(COL(12), SHUFFLED(1))), LARGE_ROWS);
    ck_assert_uint_lt(row_count(arena, MATCHES(COL(12), BIG(1))), LARGE_ROWS / 2);
    ck_assert_uint_lt(row_count(arena, MATCHES(COL(11), BY_FAMILY(7100, BIG(1)))), LARGE_ROWS / 2);
}

static const char *on_segments(Arena *arena, const char *plan, uint32_t count)
{
    Text out = { .arena = arena };

    for (const char *found; (found = strstr(plan, "'" ALL_SEGMENTS "'"));
         plan = found + strlen("'" ALL_SEGMENTS)) {
        text_append_bytes(&out, plan, (size_t)(found - plan));
        for (uint32_t i = 0; i < count; i++)
            text_printf(&out, "%s%u", i ? "," : "'", i);
    }
    text_append(&out, plan);
    return text_string(&out);
}

TEST_EACH(no_plan_deadlocks, 4 * COUNT_OF(HAZARDS))
{
    const PlanCase *test = &HAZARDS[row / 4];
    uint32_t segments = row & 1 ? 70 : 3;
    RunResult result = fixture_run(arena, on_segments(arena, test->plan, segments), segments,
                                   (RunOptions){ .threads = row & 2 ? 4 : 1 });

    ck_assert_str_eq(fixture_rows(arena, &result, false), test->expected);
}

TEST(the_order_of_rows_does_not_depend_on_threads)
{
    RunResult serial = fixture_run(arena, GATHER(AB(1), SHUFFLED(1)), 3, (RunOptions){ 0 });
    RunResult parallel = fixture_run(arena, GATHER(AB(1), SHUFFLED(1)), 3, (RunOptions){ .threads = 4 });

    ck_assert_uint_eq(serial.rows.count, LARGE_ROWS);
    ck_assert(strcmp(fixture_rows(arena, &serial, false), fixture_rows(arena, &parallel, false)) == 0);
}

static void run_on_threads(Arena *arena, const void *plan)
{
    fixture_run(arena, plan, 3, (RunOptions){ .threads = 4, .row_limit = 1000000 });
}

static bool after_many_polls(void *polls)
{
    return ++*(atomic_int *)polls > 200;
}

TEST(an_error_a_limit_or_cancellation_stops_every_gang)
{
    atomic_int polls = 0;

    assert_raises(arena, run_on_threads, FAILS_LATE, ERROR_DATA, "division by zero");
    assert_raises(arena, run_on_threads, ENDLESS, ERROR_LIMIT, "more than 1000000 rows");
    arena->task->is_cancelled = after_many_polls;
    arena->task->cancel_argument = &polls;
    assert_raises(arena, run_on_threads, ENDLESS, ERROR_CANCELLED, "cancelled");
    arena->task->is_cancelled = NULL;
    arena->task->memory_limit = arena->task->memory_used + (12 << 20);
    assert_raises(arena, run_on_threads,
                  GATHER("", SORT("", ASC(11), LOOP("Inner", AB(1), YES, BIG(1), BIG(2)))), ERROR_MEMORY,
                  "budget");
}

TEST(counters_add_up)
{
    RunResult result =
        fixture_run(arena, GATHER(AB(1), SCAN_WHERE(T, 1, LT(COL(11), INT(3)))), 3, (RunOptions){ 0 });

    ck_assert_uint_eq(result.totals.rows_scanned, 6);
    ck_assert_uint_eq(result.totals.rows_processed, 6 + 2);
    ck_assert_uint_eq(result.totals.bytes_moved, 2 * 2 * sizeof(int32_t));
    ck_assert_uint_eq(result.operators.count, 2);
    ck_assert_uint_eq(result.operators.items[0].bytes_moved, result.totals.bytes_moved);
    ck_assert_uint_eq(result.operators.items[1].rows, 2);
    ck_assert_uint_eq(result.operators.items[1].segments, 3);
}
