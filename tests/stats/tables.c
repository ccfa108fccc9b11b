#include "tests/stats/tables.h"

#include "gpos/hash.h"
#include "naucrates/datum/codec.h"

#include <stdlib.h>

enum { PARTS = 200, SUPPLIERS = 40, ITEMS = 2000, BUCKETS = 25 };

/* A number below `limit` that depends only on the row and the stream. */
static uint32_t draw(uint32_t row, uint32_t stream, uint32_t limit)
{
    return hash_mix(hash_mix(hash_mix(stream, row), stream), row) % limit;
}

static SqlValue number(int64_t value)
{
    return datum_integer(TYPE_INT4, value);
}

static SqlValue string(Arena *arena, const char *text)
{
    return datum_string(arena, TYPE_TEXT, text, strlen(text));
}

/* Half of the rows are 1, a sixth are 2, and so on. */
static SqlValue skewed(uint32_t row, uint32_t stream)
{
    return number(1000 / (1 + draw(row, stream, 1000)));
}

static void fill_item(Arena *arena, uint32_t row, SqlValue *values)
{
    static const char *const colors[] = { "red", "red", "red", "red", "blue", "blue", "green", "grey" };
    const char *color = colors[draw(row, 1, COUNT_OF(colors))];

    values[0] = number(row);
    values[1] = number(draw(row, 2, 100));
    values[2] = skewed(row, 3);
    values[3] = draw(row, 4, 10) < 3 ? datum_null(TYPE_INT4) : number(draw(row, 5, 20));
    values[4] = datum_integer(TYPE_DATE, draw(row, 6, 1461));
    values[5] = datum_bool(draw(row, 7, 10) == 0);
    values[6] = string(arena, color);
    values[7] = string(arena, arena_printf(arena, "%s %u", color, row));
    values[8] = datum_real(TYPE_FLOAT8, draw(row, 8, 100000) / 100.0);
    values[9] = number(draw(row, 9, 50));
    values[10] = number(values[9].integer / 5);
}

static SqlValue supplier_of(uint32_t part, uint32_t choice)
{
    return number((part + choice * 7) % SUPPLIERS);
}

static void fill_offer(Arena *arena, uint32_t row, SqlValue *values)
{
    (void)arena;
    values[0] = number(row / 4);
    values[1] = supplier_of(row / 4, row % 4);
    values[2] = skewed(row, 10);
}

static void fill_sale(Arena *arena, uint32_t row, SqlValue *values)
{
    uint32_t part = draw(row, 11, PARTS);

    (void)arena;
    values[0] = number(draw(row, 12, ITEMS / 4) * 4);
    values[1] = number(part);
    values[2] = supplier_of(part, draw(row, 13, 4));
    values[3] = number(1000 + draw(row, 14, 100));
    values[4] = number(draw(row, 15, 10));
}

static void fill_calendar(Arena *arena, uint32_t row, SqlValue *values)
{
    (void)arena;
    values[0] = number(row);
    values[1] = number(row / 20);
    values[2] = number(row % 7);
}

static void fill_raw(Arena *arena, uint32_t row, SqlValue *values)
{
    values[0] = number(row);
    values[1] = number(row % 10);
    values[2] = string(arena, "text");
}

const TestTable test_tables[] = {
    { "items",
      20001,
      ITEMS,
      "0",
      true,
      fill_item,
      { { "id", TYPE_INT4 },
        { "size", TYPE_INT4 },
        { "rank", TYPE_INT4 },
        { "grade", TYPE_INT4 },
        { "day", TYPE_DATE },
        { "sold", TYPE_BOOL },
        { "color", TYPE_TEXT },
        { "label", TYPE_TEXT },
        { "price", TYPE_FLOAT8 },
        { "city", TYPE_INT4 },
        { "region", TYPE_INT4 } } },
    { "offers",
      20002,
      4 * PARTS,
      NULL,
      true,
      fill_offer,
      { { "o_part", TYPE_INT4 }, { "o_supplier", TYPE_INT4 }, { "o_rank", TYPE_INT4 } } },
    { "sales",
      20003,
      3000,
      NULL,
      true,
      fill_sale,
      { { "s_item", TYPE_INT4 },
        { "s_part", TYPE_INT4 },
        { "s_supplier", TYPE_INT4 },
        { "s_date", TYPE_INT4 },
        { "s_count", TYPE_INT4 } } },
    { "calendar",
      20004,
      2000,
      "0",
      true,
      fill_calendar,
      { { "c_date", TYPE_INT4 }, { "c_period", TYPE_INT4 }, { "c_weekday", TYPE_INT4 } } },
    { "raw",
      20005,
      1000,
      "0",
      false,
      fill_raw,
      { { "r_id", TYPE_INT4 }, { "r_value", TYPE_INT4 }, { "r_text", TYPE_TEXT } } },
    { 0 },
};

void table_describe(Text *out, const TestTable *table)
{
    text_printf(out,
                "<Relation Mdid='6.%u.1.0' Name='%s' IsTemporary='false' StorageType='Heap' "
                "DistributionPolicy='Random'",
                table->oid, table->name);
    if (table->keys)
        text_printf(out, " Keys='%s'", table->keys);
    text_append(out, "><Columns>");
    for (uint32_t i = 0; table->columns[i].name; i++)
        text_printf(out, "<Column Name='%s' Attno='%u' Mdid='0.%u.1.0' Nullable='true'/>",
                    table->columns[i].name, i + 1, table->columns[i].type);
    text_append(out, "</Columns><IndexInfoList/><CheckConstraints/></Relation>");
    if (table->analyzed)
        text_printf(out,
                    "<RelationStatistics Mdid='2.%u.1.0' Name='%s' Rows='%u' RelPages='8' "
                    "RelAllVisible='6'/>",
                    table->oid, table->name, table->rows);
}

static int compare_values(const void *a, const void *b)
{
    return datum_compare(*(const SqlValue *)a, *(const SqlValue *)b);
}

static void add_bound(Arena *arena, DxlNode *bucket, DxlTag tag, SqlValue value)
{
    DxlNode *bound = datum_to_dxl(arena, tag, value, -1, (DatumEncoding){ 0 });

    dxl_set_flag(arena, bound, ATTR_Closed, true);
    dxl_add(arena, bucket, bound);
}

static uint32_t end_of_run(const SqlValue *sorted, uint32_t first, uint32_t count)
{
    uint32_t end = first;

    while (end < count && datum_compare(sorted[end], sorted[first]) == 0)
        end++;
    return end;
}

/* Buckets of about equal depth. A value that fills half of one gets its own. */
static void add_buckets(Arena *arena, DxlNode *column, const SqlValue *sorted, uint32_t count, double rows)
{
    uint32_t depth = count / BUCKETS;

    for (uint32_t first = 0, end; first < count; first = end) {
        uint32_t distinct = 1;

        end = end_of_run(sorted, first, count);
        if (end - first < depth / 2)
            for (; end < count && end - first < depth && end_of_run(sorted, end, count) - end < depth / 2;
                 distinct++)
                end = end_of_run(sorted, end, count);

        DxlNode *bucket = dxl_add_new(arena, column, DXL_StatsBucket);
        dxl_set_real(arena, bucket, ATTR_Frequency, (end - first) / rows);
        dxl_set_real(arena, bucket, ATTR_DistinctValues, distinct);
        add_bound(arena, bucket, DXL_LowerBound, sorted[first]);
        add_bound(arena, bucket, DXL_UpperBound, sorted[end - 1]);
    }
}

const DxlNode *table_analyze(Arena *arena, const TestTable *table, const SqlValue *cells, uint32_t place)
{
    SqlValue *sorted = ARENA_ARRAY(arena, SqlValue, table->rows);
    uint32_t count = 0;
    DxlNode *column = dxl_new(arena, DXL_ColumnStatistics);

    for (uint32_t row = 0; row < table->rows; row++)
        if (!datum_is_null(cells[row * MOST_COLUMNS + place]))
            sorted[count++] = cells[row * MOST_COLUMNS + place];

    bool is_stored_in_order = true;
    for (uint32_t i = 1; i < count; i++)
        is_stored_in_order &= datum_compare(sorted[i - 1], sorted[i]) <= 0;
    qsort(sorted, count, sizeof *sorted, compare_values);
    dxl_set_mdid(arena, column, ATTR_Mdid,
                 (Mdid){ .kind = MDID_COLUMN_STATS, .oid = table->oid, .major = 1, .second = place });
    dxl_set_real(arena, column, ATTR_Width, 11);
    dxl_set_real(arena, column, ATTR_NullFreq, 1 - (double)count / table->rows);
    if (is_stored_in_order)
        dxl_set_real(arena, column, ATTR_Correlation, 1);
    add_buckets(arena, column, sorted, count, table->rows);
    return column;
}
