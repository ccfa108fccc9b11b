/* Removes runs of rows, ever shorter, for as long as the plan still differs. */
#include "executor/verify/trial.h"

/* A trial costs about as much as each of its tables does, plus a fixed part. In all about a second. */
enum { MOST_WORK = 200000, WORK_PER_TRIAL = 100 };

typedef struct Shrinker {
    const Subject *subject;
    const Database *original;
    ValueRows *kept; /* per table */
    Arena scratch;
    uint64_t trials_left;
} Shrinker;

/* The kept rows, less `count` from `first` on in one table. */
static Database *rebuild(Arena *arena, const Shrinker *shrinker, uint32_t table, uint32_t first,
                         uint32_t count)
{
    const Database *original = shrinker->original;
    Database *database = ARENA_NEW(arena, Database);

    *database =
        (Database){ .arena = arena, .catalog = original->catalog, .segment_count = original->segment_count };
    for (uint32_t i = 0; i < original->tables.count; i++) {
        Table *copy = database_add_table(database, original->tables.items[i]->relation,
                                         original->tables.items[i]->layout);

        for (uint32_t row = 0; row < shrinker->kept[i].count; row++)
            if (i != table || row < first || row >= first + count)
                table_insert(arena, copy, shrinker->kept[i].items[row]);
    }
    return database;
}

static bool shrink_table(Shrinker *shrinker, uint32_t table)
{
    ValueRows *rows = &shrinker->kept[table];
    uint32_t before = rows->count;

    for (uint32_t length = rows->count; length; length /= 2) {
        for (uint32_t first = 0; first < rows->count && shrinker->trials_left; shrinker->trials_left--) {
            uint32_t count = length < rows->count - first ? length : rows->count - first;

            arena_reset(&shrinker->scratch);
            const Database *database = rebuild(&shrinker->scratch, shrinker, table, first, count);
            if (trial_run(&shrinker->scratch, shrinker->subject, database).outcome != OUTCOME_DIFFERS) {
                first += count;
                continue;
            }
            rows->count -= count;
            memmove(rows->items + first, rows->items + first + count,
                    (rows->count - first) * sizeof *rows->items);
        }
    }
    return rows->count < before;
}

static void shrink_all(void *argument)
{
    Shrinker *shrinker = argument;

    for (bool shrank = true; shrank;) {
        shrank = false;
        for (uint32_t table = 0; table < shrinker->original->tables.count; table++)
            shrank |= shrink_table(shrinker, table);
    }
}

static const SqlValue *copy_values(Arena *arena, const SqlValue *values, uint32_t count)
{
    SqlValue *copies = ARENA_ARRAY(arena, SqlValue, count);

    for (uint32_t i = 0; i < count; i++)
        copies[i] = datum_copy(arena, values[i]);
    return copies;
}

const Database *trial_shrink(Arena *arena, const Subject *subject, const Database *database)
{
    Shrinker shrinker = { subject, database, ARENA_ARRAY(arena, ValueRows, database->tables.count),
                          .scratch = { .task = arena->task },
                          .trials_left = MOST_WORK / (WORK_PER_TRIAL + database->tables.count) };
    Error error;

    for (uint32_t i = 0; i < database->tables.count; i++)
        for (uint32_t row = 0; row < database->tables.items[i]->rows.count; row++)
            vector_push(arena, &shrinker.kept[i], database->tables.items[i]->rows.items[row].values);

    bool finished = gpos_try(arena->task, shrink_all, &shrinker, &error);
    arena_release(&shrinker.scratch);
    if (!finished)
        gpos_rethrow(arena->task, &error);
    for (uint32_t i = 0; i < database->tables.count; i++)
        for (uint32_t row = 0; row < shrinker.kept[i].count; row++)
            shrinker.kept[i].items[row] = copy_values(arena, shrinker.kept[i].items[row],
                                                      database->tables.items[i]->relation->column_count);
    return rebuild(arena, &shrinker, 0, 0, 0);
}
