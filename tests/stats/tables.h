/* The fixture's data, and its metadata. */
#pragma once

#include "naucrates/datum/datum.h"

enum { MOST_COLUMNS = 12 };

typedef struct TestColumn {
    const char *name;
    Oid type;
} TestColumn;

typedef struct TestTable {
    const char *name;
    Oid oid;
    uint32_t rows;
    const char *keys; /* as a Relation spells them, or NULL */
    bool analyzed;
    void (*fill)(Arena *arena, uint32_t row, SqlValue *values);
    TestColumn columns[MOST_COLUMNS + 1];
} TestTable;

/* Ends with a zeroed table. */
extern const TestTable test_tables[];

/* The Relation, with its RelationStatistics if it is analyzed, as DXL text. */
void table_describe(Text *out, const TestTable *table);
/* The ColumnStatistics of a column. `cells` holds MOST_COLUMNS values a row. */
const DxlNode *table_analyze(Arena *arena, const TestTable *table, const SqlValue *cells, uint32_t place);
