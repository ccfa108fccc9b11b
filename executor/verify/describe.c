/* A trial that differs, for people. */
#include "executor/verify/trial.h"
#include "naucrates/partition/layout.h"
#include "naucrates/scalar/format.h"

enum { MOST_ROWS_SHOWN = 30 };

static void describe_values(Text *out, const SqlValue *values, uint32_t count)
{
    text_append(out, "  (");
    for (uint32_t i = 0; i < count; i++) {
        text_append(out, i ? ", " : "");
        if (value_is_open(values[i]))
            text_append(out, "?");
        else
            scalar_format_value(out, values[i]);
    }
    text_append(out, ")");
}

static uint32_t rows_shown(uint32_t count)
{
    return count < MOST_ROWS_SHOWN ? count : MOST_ROWS_SHOWN;
}

static void describe_rest(Text *out, uint32_t count)
{
    if (!count)
        text_append(out, "  no rows\n");
    if (count > MOST_ROWS_SHOWN)
        text_printf(out, "  and %u more\n", count - MOST_ROWS_SHOWN);
}

static void describe_rows(Text *out, const char *title, ValueRows rows, uint32_t width)
{
    text_printf(out, "%s:\n", title);
    for (uint32_t i = 0; i < rows_shown(rows.count); i++) {
        describe_values(out, rows.items[i], width);
        text_append(out, "\n");
    }
    describe_rest(out, rows.count);
}

static void describe_table(Text *out, const Table *table)
{
    const MdRelation *relation = table->relation;
    uint32_t width = 0;

    text_printf(out, "Table %s (", relation->name);
    for (uint32_t place = 0; place < relation->column_count; place++)
        if (column_is_live(&relation->columns[place]))
            text_printf(out, "%s%s", width++ ? ", " : "", relation->columns[place].name);
    text_append(out, "):\n");
    for (uint32_t i = 0; i < rows_shown(table->rows.count); i++) {
        const StoredRow *row = &table->rows.items[i];

        describe_values(out, live_values(out->arena, relation, row->values), width);
        if (row->segment >= 0)
            text_printf(out, "  on segment %d", row->segment);
        if (table->layout && table->layout->leaves[row->leaf]->name)
            text_printf(out, "  in partition %s", table->layout->leaves[row->leaf]->name);
        text_append(out, "\n");
    }
    describe_rest(out, table->rows.count);
}

static void describe_answer(Text *out, const Answer *answer)
{
    text_append(out, "Expected (");
    for (uint32_t i = 0; i < answer->names.count; i++)
        text_printf(out, "%s%s", i ? ", " : "", answer->names.items[i]);
    text_append(out, ")");
    if (answer->rows.least != answer->rows.count)
        text_printf(out, ", %u to %u of", answer->rows.least, answer->rows.most);
    text_append(out, ":\n");
    for (uint32_t i = 0; i < rows_shown(answer->rows.count); i++) {
        describe_values(out, answer->rows.items[i].values, answer->names.count);
        text_append(out, answer->rows.items[i].presence == ROW_CERTAIN ? "\n" : "  perhaps\n");
    }
    describe_rest(out, answer->rows.count);
}

void trial_describe(Text *out, const Subject *subject, const Trial *trial, const Database *tables)
{
    uint32_t width = trial->answer.names.count;

    for (uint32_t i = 0; tables && i < tables->tables.count; i++)
        describe_table(out, tables->tables.items[i]);
    if (subject->query->parameter_types.count) {
        text_append(out, "Parameters:\n");
        describe_values(out, subject->parameters, subject->query->parameter_types.count);
        text_append(out, "\n");
    }
    if (trial->answer.required_error) {
        text_printf(out, "Expected an error: %s\n", trial->answer.required_error);
        return;
    }
    describe_answer(out, &trial->answer);
    if (!mismatch_is_none(&trial->mismatch))
        describe_rows(out, "Actual", trial->actual, width);
    if (trial->mismatch.missing.count)
        describe_rows(out, "Missing or out of place", trial->mismatch.missing, width);
    if (trial->mismatch.extra.count)
        describe_rows(out, "Not expected there", trial->mismatch.extra, width);
}
