#include "tests/executor/fixture.h"

#include "executor/load.h"
#include "naucrates/dxl/reader.h"
#include "naucrates/md/cache.h"

#include <stdlib.h>

#define COLUMN(name, attno, type) "<Column Name='" name "' Attno='" #attno "' Mdid=" type " Nullable='true'/>"
#define RELATION(oid, attributes, parts)                                                        \
    NODE(Relation, "Mdid='0." oid ".1.0' Name='t" oid "' " attributes,                          \
         "<Columns>" COLUMN("a", 1, INT4) COLUMN("b", 2, INT4) COLUMN("ctid", -1, "'0.27.1.0'") \
             COLUMN("gp_segment_id", -8, INT4) "</Columns>" parts)
#define POLICY(name) "DistributionPolicy='" name "' "
#define ON_A POLICY("Hash") "DistributionColumns='0' "
#define NAMES(tag, oid) "<" #tag " Mdid='0." oid ".1.0'/>"
#define INDEXES "<IndexInfoList>" NAMES(IndexInfo, INDEX_ON_B) NAMES(IndexInfo, INDEX_ON_A) "</IndexInfoList>"
#define INDEX(oid, keys, parts)                                                                  \
    NODE(Index,                                                                                  \
         "Mdid='0." oid ".1.0' Name='i' IndexType='B-tree' IncludedColumns='' KeyColumns='" keys \
         "' ReturnableColumns='" keys "'",                                                       \
         parts)
#define BOUNDS(predicate) "<PartConstraint>" predicate "</PartConstraint>"
#define FUNCTION(oid, name, attributes, type)                                                 \
    NODE(GPDBFunc, "Mdid='0." #oid ".1.0' Name='" name "' Stability='Immutable' " attributes, \
         NAMES(ResultType, type))
#define AGGREGATE_MD(oid, name, type)                      \
    NODE(GPDBAgg, "Mdid='0." #oid ".1.0' Name='" name "'", \
         NAMES(ResultType, type) NAMES(IntermediateResultType, type))
#define OPERATOR(oid, name, attributes, type)                                                             \
    NODE(GPDBScalarOp, "Mdid='0." #oid ".1.0' Name='" name "' ReturnsNullOnNullInput='true' " attributes, \
         NAMES(LeftType, "23") NAMES(RightType, "23") NAMES(ResultType, type))

/* clang-format off */
static const char METADATA[] = "<Metadata>"
    NODE(Type, "Mdid=" INT4 " Name='int4' Length='4' IsHashable='true'", NAMES(DistrOpfamily, "1977")
         NAMES(EqualityOp, "96") NAMES(InequalityOp, "518") NAMES(LessThanOp, "97") NAMES(LessThanEqualsOp, "523")
         NAMES(GreaterThanOp, "521") NAMES(GreaterThanEqualsOp, "525"))
    RELATION(T, ON_A, INDEXES)
    RELATION(U, ON_A, "")
    RELATION(LOCAL_T, POLICY("MasterOnly"), INDEXES)
    RELATION(LOCAL_U, POLICY("MasterOnly"), "")
    RELATION(REPLICATED, POLICY("Replicated"), "")
    RELATION(SCATTERED, POLICY("Random"), "")
    RELATION(LEGACY, ON_A, "<DistrOpfamilies>" NAMES(DistrOpfamily, "7100") "</DistrOpfamilies>")
    RELATION(RANGED, ON_A "PartitionColumns='1,0' PartitionTypes='r,l'",
             "<IndexInfoList><IndexInfo Mdid='0." PARTIAL_INDEX ".1.0' IsPartial='true'/></IndexInfoList>")
    RELATION(LISTED, ON_A "PartitionColumns='1' PartitionTypes='r'",
             "<Partitions>" NAMES(Partition, "20101") NAMES(Partition, "20102") NAMES(Partition, "20103") "</Partitions>")
    RELATION("20101", ON_A, BOUNDS(LT(COL(2), INT(20))))
    RELATION("20102", ON_A, BOUNDS("<And>" GE(COL(2), INT(20)) LT(COL(2), INT(40)) "</And>"))
    RELATION("20103", ON_A, BOUNDS(GE(COL(2), INT(40))))
    RELATION(LARGE, ON_A, "")
    INDEX(INDEX_ON_B, "1", "") INDEX(INDEX_ON_A, "0", "") INDEX(PARTIAL_INDEX, "1", BOUNDS(LT(COL(2), INT(20))))
    OPERATOR(528, "/", "ComparisonType='Other'", "23")
    NODE(GPDBScalarOp, "Mdid='0.30001.1.0' Name='|=|' ComparisonType='Eq' ReturnsNullOnNullInput='true'",
         NAMES(LeftType, "23") NAMES(RightType, "23") NAMES(ResultType, "16") NAMES(HashOpfamily, "30003"))
    FUNCTION(1067, "generate_series", "ReturnsSet='true' IsStrict='true'", "23")
    FUNCTION(30002, "mystery", "", "23")
    AGGREGATE_MD(2108, "sum", "20") AGGREGATE_MD(2335, "array_agg", "1007")
    "</Metadata>";
/* clang-format on */

static const char T_ROWS[] = "a,b\n1,10\n2,20\n3,20\n4,\n5,50\n,60\n";
static const char U_ROWS[] = "a,b\n1,2\n2,3\n2,4\n7,1\n,\n";

Catalog *fixture_catalog(Arena *arena)
{
    Minidump *dump = ARENA_NEW(arena, Minidump);

    minidump_add(arena, dump, dxl_read(arena, "metadata", METADATA, strlen(METADATA), DXL_STRICT));
    return catalog_open(arena, NULL, md_provider_of_minidump(arena, dump));
}

const MdRelation *fixture_relation(Catalog *catalog, const char *oid)
{
    return md_relation(catalog, mdid_of_oid((Oid)strtoul(oid, NULL, 10)));
}

static PartitionNode *add_child(Arena *arena, PartitionNode *parent, Oid oid)
{
    PartitionNode *child = ARENA_NEW(arena, PartitionNode);

    *child = (PartitionNode){ .name = arena_printf(arena, "p%u", oid), .mdid = mdid_of_oid(oid) };
    vector_push(arena, &parent->children, child);
    return child;
}

/* Its leaves have the oids 20311, 20312, 20321, ... 20332. */
static const PartitionLayout *ranged_layout(Arena *arena)
{
    static const PartitionKey KEYS[] = { { 1, TYPE_INT4 }, { 0, TYPE_INT4 } };
    SqlValue *cuts = ARENA_ARRAY(arena, SqlValue, 3);
    PartitionNode *root = ARENA_NEW(arena, PartitionNode);

    *root = (PartitionNode){ .name = "root", .kind = PARTITION_RANGE, .keys = KEYS, .key_count = 1 };
    for (int i = 0; i < 3; i++)
        cuts[i] = datum_integer(TYPE_INT4, 20 * i);
    for (Oid i = 0; i < 3; i++) {
        PartitionNode *range = add_child(arena, root, 20310 + 10 * i);
        PartitionNode *listed = add_child(arena, range, range->mdid.oid + 1);

        range->is_default = i == 2;
        if (!range->is_default) {
            range->low = (PartitionBound){ &cuts[i], 1, .inclusive = true };
            range->high = (PartitionBound){ &cuts[i + 1], 1 };
        }
        range->kind = PARTITION_LIST;
        range->keys = KEYS + 1;
        range->key_count = 1;
        vector_push(arena, &listed->list, datum_integer(TYPE_INT4, 1));
        vector_push(arena, &listed->list, datum_integer(TYPE_INT4, 2));
        add_child(arena, range, range->mdid.oid + 2)->is_default = true;
    }
    return partition_layout_finish(arena, root);
}

static void add_table(Database *database, const MdRelation *relation)
{
    Arena *arena = database->arena;
    const char *oid = relation->name + 1;
    Table *table =
        database_add_table(database, relation, strcmp(oid, RANGED) == 0 ? ranged_layout(arena) : NULL);
    const char *rows = strstr(T " " LOCAL_T " " RANGED, oid) ? T_ROWS : U_ROWS;

    if (strcmp(oid, LISTED) == 0)
        rows = "a,b\n1,10\n2,20\n3,20\n5,50\n";
    if (strcmp(oid, LARGE) != 0)
        load_csv(arena, table, NULL, oid, rows, strlen(rows));
    for (int i = 0; strcmp(oid, LARGE) == 0 && i < LARGE_ROWS; i++)
        table_insert(arena, table,
                     (SqlValue[4]){ datum_integer(TYPE_INT4, i), datum_integer(TYPE_INT4, i % 100) });
}

RunResult fixture_run(Arena *arena, const char *plan, uint32_t segments, RunOptions options)
{
    const char *text = arena_printf(arena, "<Plan>%s</Plan>", plan);
    Database database = { arena, fixture_catalog(arena), segments };
    const DxlNode *tree = dxl_read(arena, "plan", text, strlen(text), DXL_STRICT);
    const Program *program = executor_prepare(arena, database.catalog, tree, (PrepareOptions){ segments });
    uint32_t count;
    const TableUse *uses = executor_tables(program, &count);

    for (uint32_t i = 0; i < count; i++)
        add_table(&database, uses[i].relation);
    return executor_run(arena, program, &database, options);
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *fixture_rows(Arena *arena, const RunResult *result, bool sorted)
{
    uint32_t count = result->written ? result->written->rows.count : result->rows.count;
    const char **lines = ARENA_ARRAY(arena, const char *, count);
    Text all = { .arena = arena };

    for (uint32_t i = 0; i < count; i++) {
        const SqlValue *row = result->written ? result->written->rows.items[i].values : result->rows.items[i];
        Text line = { .arena = arena };

        for (uint32_t j = 0; j < (result->written ? 2 : result->column_count); j++) {
            text_printf(&line, "%s%s", j ? "," : "", datum_is_null(row[j]) ? "NULL" : "");
            datum_format(&line, row[j]);
        }
        lines[i] = text_string(&line);
    }
    if (sorted)
        qsort(lines, count, sizeof *lines, compare_lines);
    for (uint32_t i = 0; i < count; i++)
        text_printf(&all, "%s%s", i ? " " : "", lines[i]);
    return text_string(&all);
}

static void check_rows(Arena *arena, const void *argument)
{
    const PlanCase *test = argument;
    RunResult result = fixture_run(arena, test->plan, 3, (RunOptions){ 0 });
    const char *rows = fixture_rows(arena, &result, !test->ordered);

    ck_assert_msg(strcmp(rows, test->expected) == 0, "%s: got \"%.500s\", not \"%s\"", test->name, rows,
                  test->expected);
    ck_assert_msg(!test->partitions || result.totals.partitions_scanned == test->partitions,
                  "%s: scanned %u partitions", test->name, (unsigned)result.totals.partitions_scanned);
}

void fixture_check(Arena *arena, const PlanCase *test)
{
    Error error = test_catch(arena, check_rows, test);

    ck_assert_msg(error.kind == test->error && (!error.kind || strstr(error.message, test->expected)),
                  "%s: error %d, \"%s\"", test->name, (int)error.kind, error.message);
}
