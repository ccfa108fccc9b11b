/* Rows as CSV, quoted where COPY would quote them. */
#include "executor/load.h"

#include <csv.h>

/* Quotes what has been appended since `start`, if it would otherwise read as something else. */
static void finish_field(Text *out, size_t start)
{
    const char *field = text_string(out) + start;
    size_t length = out->length - start;

    if (length && !strpbrk(field, ",\"\r\n") && strcmp(field, "\\.") != 0)
        return;

    size_t size = csv_write(NULL, 0, field, length);
    char *quoted = arena_alloc(out->arena, size);

    csv_write(quoted, size, field, length);
    out->length = start;
    text_append_bytes(out, quoted, size);
}

void csv_append_names(Text *out, const char *const *names, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        text_append(out, i ? "," : "");
        text_append(out, names[i]);
        finish_field(out, out->length - strlen(names[i]));
    }
    text_append_char(out, '\n');
}

void csv_append_values(Text *out, const SqlValue *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        text_append(out, i ? "," : "");
        if (datum_is_null(values[i]))
            continue;

        size_t start = out->length;
        datum_format(out, values[i]);
        finish_field(out, start);
    }
    text_append_char(out, '\n');
}

bool csv_holds_column(const MdColumn *column)
{
    return column->attno < 0 ? strcmp(column->name, "oid") == 0 : !column->dropped;
}

void csv_append_table(Text *out, const Table *table)
{
    const MdRelation *relation = table->relation;
    VECTOR(const char *) names = { 0 };
    VECTOR(uint32_t) places = { 0 };

    for (uint32_t place = 0; place < relation->column_count; place++) {
        if (!csv_holds_column(&relation->columns[place]))
            continue;
        vector_push(out->arena, &names, relation->columns[place].name);
        vector_push(out->arena, &places, place);
    }
    csv_append_names(out, names.items, names.count);

    SqlValue *values = ARENA_ARRAY(out->arena, SqlValue, places.count);
    for (uint32_t i = 0; i < table->rows.count; i++) {
        if (table_is_replicated(table) && table->rows.items[i].segment > 0)
            continue;
        for (uint32_t j = 0; j < places.count; j++)
            values[j] = table->rows.items[i].values[places.items[j]];
        csv_append_values(out, values, places.count);
    }
}
