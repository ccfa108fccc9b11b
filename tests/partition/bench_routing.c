/* Rows routed per second of CPU time, through two levels to 1,000 leaves. */
#include "naucrates/partition/layout.h"

#include <stdio.h>
#include <time.h>

enum { UPPER = 100, LOWER = 10, DAYS = 30, ROWS = 1 << 16, ROUNDS = 100 };

static const MdColumn COLUMNS[] = {
    { "day", 1, TYPE_DATE },
    { "shop", 2, TYPE_INT4 },
    { "region", 3, TYPE_TEXT, COLLATION_C },
};
static const MdRelation SALES = { .name = "sales", .columns = COLUMNS, .column_count = COUNT_OF(COLUMNS) };

static const struct {
    const char *key, *bound;
} SHAPES[] = {
    { "LIST (shop)", "IN (%u)" },
    { "LIST (region)", "IN ('region %u')" },
    { "HASH (shop)", "WITH (MODULUS 10, REMAINDER %u)" },
};

static const PartitionLayout *make_layout(Arena *arena, size_t shape)
{
    Text text = { .arena = arena };

    text_append(&text, "PARTITION BY RANGE (day)\n");
    for (uint32_t upper = 0; upper < UPPER; upper++) {
        text_append(&text, "month FOR VALUES FROM (");
        datum_format(&text, datum_integer(TYPE_DATE, upper * DAYS));
        text_append(&text, ") TO (");
        datum_format(&text, datum_integer(TYPE_DATE, (upper + 1) * DAYS));
        text_printf(&text, ") PARTITION BY %s", SHAPES[shape].key);
        for (uint32_t lower = 0; lower < LOWER; lower++) {
            text_append(&text, "\n  leaf FOR VALUES ");
            text_printf(&text, SHAPES[shape].bound, lower);
        }
        text_append_char(&text, '\n');
    }
    return partition_layout_parse(arena, &SALES, "sales", text.bytes, text.length);
}

static const SqlValue *make_rows(Arena *arena, bool in_order)
{
    SqlValue *rows = ARENA_ARRAY(arena, SqlValue, ROWS * COUNT_OF(COLUMNS));

    for (uint32_t i = 0; i < ROWS; i++) {
        SqlValue *row = rows + i * COUNT_OF(COLUMNS);
        uint32_t shop = hash_mix(hash_mix(1, i), 0) % LOWER;
        const char *region = arena_printf(arena, "region %u", shop);

        row[0] = datum_integer(TYPE_DATE, in_order ? i * UPPER * DAYS / ROWS
                                                   : hash_mix(hash_mix(2, i), 0) % (UPPER * DAYS));
        row[1] = datum_integer(TYPE_INT4, shop);
        row[2] = datum_string(arena, TYPE_TEXT, region, strlen(region));
    }
    return rows;
}

static double millions_per_second(Arena *arena, const PartitionLayout *layout, const SqlValue *rows)
{
    PartitionRouter *router = partition_router_new(&(ScalarPool){ .arena = arena }, &SALES, layout);
    clock_t start = clock();

    for (uint32_t i = 0; i < ROUNDS * ROWS; i++)
        partition_route(router, arena, rows + i % ROWS * COUNT_OF(COLUMNS));
    return ROUNDS * ROWS / 1e6 / ((double)(clock() - start) / CLOCKS_PER_SEC);
}

static void measure(void *arena)
{
    const SqlValue *shuffled = make_rows(arena, false), *ordered = make_rows(arena, true);

    printf("%-32s %14s %14s\n", "million rows a second", "random days", "days in order");
    for (size_t shape = 0; shape < COUNT_OF(SHAPES); shape++) {
        const PartitionLayout *layout = make_layout(arena, shape);

        printf("RANGE (day), then %-14s %14.1f", SHAPES[shape].key,
               millions_per_second(arena, layout, shuffled));
        printf(" %14.1f\n", millions_per_second(arena, layout, ordered));
    }
}

int main(void)
{
    Task task = { 0 };
    Arena arena = { .task = &task };
    Error error;
    bool done = gpos_try(&task, measure, &arena, &error);

    if (!done)
        (void)fprintf(stderr, "%s\n", error.message);
    arena_release(&arena);
    return !done;
}
