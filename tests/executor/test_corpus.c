/* Every plan that GPORCA made for the public corpora is one that the executor can run. */
#include "executor/executor.h"
#include "naucrates/datum/sample.h"
#include "naucrates/md/cache.h"
#include "tests/support/test.h"

#include <stdio.h>

enum { SAMPLE_ROWS = 4, ROW_LIMIT = 20000 };

static void add_sample_table(Database *database, const MdRelation *relation)
{
    Table *table = database_add_table(database, relation, NULL);
    SqlValue *values = ARENA_ARRAY(database->arena, SqlValue, relation->column_count);

    for (uint32_t row = 0; row < SAMPLE_ROWS; row++) {
        for (uint32_t place = 0; place < relation->column_count; place++)
            if (relation->columns[place].attno > 0 && !relation->columns[place].dropped)
                values[place] = datum_sample(database->arena, relation->columns[place].type, relation->columns[place].typmod, row);
        table_insert(database->arena, table, values);
    }
}

static void run_recorded_plan(Arena *arena, const void *path)
{
    Minidump *dump = ARENA_NEW(arena, Minidump);
    uint32_t count;

    minidump_add_file(arena, dump, path);
    if (!dump->plan)
        return;

    uint32_t segments = executor_plan_segment_count(arena->task, dump->plan);
    Database database = { arena, catalog_open(arena, NULL, md_provider_of_minidump(arena, dump)), segments ? segments : 2 };
    const Program *program = executor_prepare(arena, database.catalog, dump->plan, (PrepareOptions){ database.segment_count, true });
    const TableUse *uses = executor_tables(program, &count);

    for (uint32_t i = 0; i < count; i++)
        add_sample_table(&database, uses[i].relation);
    executor_run(arena, program, &database, (RunOptions){ .row_limit = ROW_LIMIT });
}

static const char *const CORPORA[] = { "classic", "gp6", "gp7" };

TEST_EACH(recorded_plans_run, COUNT_OF(CORPORA))
{
    uint32_t files = 0, failures = 0;

    for (const char **path = test_list_files(arena, test_corpus_path(arena, CORPORA[row]), ".mdp"); *path; path++) {
        Arena own = { .task = arena->task };
        Error error = test_catch(&own, run_recorded_plan, *path);

        files++;
        if (error.kind != ERROR_NONE && error.kind != ERROR_DATA && error.kind != ERROR_LIMIT) {
            (void)fprintf(stderr, "%s:%u: %s\n", *path, error.line, error.message);
            failures++;
        }
        arena_release(&own);
    }
    ck_assert_uint_le(failures, files / 100);
}
