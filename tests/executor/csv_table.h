/* The table into which the CSV tests and the fuzzer load. */
#pragma once

#include "executor/load.h"

static const MdColumn CSV_COLUMNS[] = {
    { "id", 1, TYPE_INT4, .typmod = -1 },
    { "Name", 2, TYPE_TEXT, .typmod = -1, .nullable = true },
    { "price", 3, TYPE_NUMERIC, .typmod = -1, .nullable = true },
    { "day", 4, TYPE_DATE, .typmod = -1, .nullable = true },
};

static const MdRelation CSV_RELATION = {
    { .oid = 20000 }, "items", CSV_COLUMNS, COUNT_OF(CSV_COLUMNS), .policy = POLICY_RANDOM
};

/* The table that the text makes, written out again. */
static inline const char *csv_reload(Arena *arena, const MdRelation *relation, const char *text,
                                     size_t length)
{
    Database database = { .arena = arena, .segment_count = 2 };
    Table *table = database_add_table(&database, relation, NULL);
    Text out = { .arena = arena };

    load_csv(arena, table, NULL, "items.csv", text, length);
    csv_append_table(&out, table);
    return text_string(&out);
}
