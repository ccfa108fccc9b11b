#include "tests/stats/fixture.h"

#include "naucrates/scalar/eval.h"
#include "tests/scalar/notation.h"
#include "tests/stats/tables.h"

enum { MOST_TABLES = 8, OUTER_COLUMN = MOST_TABLES * MOST_COLUMNS };

/* A column's id is MOST_COLUMNS times its table's number, plus its place. */
struct Fixture {
    Notation *notation;
    ScalarPool *pool;
    NamedColumn columns[OUTER_COLUMN + 1];
    SqlValue *cells[MOST_TABLES];
    SqlValue row[OUTER_COLUMN + 1];
};

Fixture *fixture_open(Arena *arena, const DxlNode *metadata)
{
    Fixture *fixture = ARENA_NEW(arena, Fixture);
    Minidump *dump = ARENA_NEW(arena, Minidump);
    Text text = { .arena = arena };

    if (metadata)
        minidump_add(arena, dump, metadata);
    text_append(&text, "<Metadata>");
    for (uint32_t i = 0; test_tables[i].name; i++) {
        const TestTable *table = &test_tables[i];

        table_describe(&text, table);
        for (uint32_t place = 0; table->columns[place].name; place++)
            fixture->columns[i * MOST_COLUMNS + place] =
                (NamedColumn){ table->columns[place].name, table->columns[place].type };
        fixture->cells[i] = ARENA_ARRAY(arena, SqlValue, table->rows * MOST_COLUMNS);
        for (uint32_t row = 0; row < table->rows; row++)
            table->fill(arena, row, &fixture->cells[i][row * MOST_COLUMNS]);
        for (uint32_t place = 0; table->analyzed && table->columns[place].name; place++)
            vector_push(arena, &dump->metadata, table_analyze(arena, table, fixture->cells[i], place));
    }
    text_append(&text, "</Metadata>");
    minidump_add_text(arena, dump, "fixture", text.bytes, text.length);
    fixture->columns[OUTER_COLUMN] = (NamedColumn){ "$outer", TYPE_INT4 };
    fixture->notation =
        notation_open(arena, fixture->columns, OUTER_COLUMN + 1, md_provider_of_minidump(arena, dump));
    fixture->pool = &fixture->notation->pool;
    return fixture;
}

ScalarPool *fixture_pool(Fixture *fixture)
{
    return fixture->pool;
}

static uint32_t table_number(const char *name)
{
    uint32_t number = 0;

    while (strcmp(test_tables[number].name, name) != 0)
        number++;
    return number;
}

const MdRelation *fixture_relation(Fixture *fixture, const char *table)
{
    Mdid mdid = { .kind = MDID_RELATION, .oid = test_tables[table_number(table)].oid, .major = 1 };

    return md_relation(fixture->pool->catalog, mdid);
}

Stats *fixture_scan(Fixture *fixture, const char *table)
{
    const MdRelation *relation = fixture_relation(fixture, table);
    ColId *columns = ARENA_ARRAY(fixture->pool->arena, ColId, MOST_COLUMNS);
    uint32_t *places = ARENA_ARRAY(fixture->pool->arena, uint32_t, MOST_COLUMNS);

    for (uint32_t place = 0; place < relation->column_count; place++) {
        places[place] = place;
        columns[place] = table_number(table) * MOST_COLUMNS + place;
    }
    return stats_table(fixture->pool, relation, columns, places, relation->column_count);
}

const Scalar *fixture_scalar(Fixture *fixture, const char *text)
{
    return notation_read(fixture->notation, text);
}

ColSet fixture_columns(Fixture *fixture, const char *names)
{
    return notation_read_columns(fixture->notation, names);
}

static const CompiledScalar *compile(Fixture *fixture, const char *text)
{
    return scalar_compile(fixture->pool, fixture_scalar(fixture, text), UNKNOWN_REFUSE);
}

static void load_row(Fixture *fixture, uint32_t table, uint32_t row)
{
    memcpy(&fixture->row[table * MOST_COLUMNS], &fixture->cells[table][row * MOST_COLUMNS],
           MOST_COLUMNS * sizeof(SqlValue));
}

static bool passes(Fixture *fixture, const CompiledScalar *predicate)
{
    return scalar_passes(predicate,
                         &(EvalContext){ .scratch = fixture->pool->arena, .columns = fixture->row });
}

typedef VECTOR(uint32_t) Numbers;

static Numbers select_rows(Fixture *fixture, uint32_t table, const char *filter)
{
    const CompiledScalar *predicate = compile(fixture, filter);
    Numbers rows = { 0 };

    for (uint32_t row = 0; row < test_tables[table].rows; row++) {
        load_row(fixture, table, row);
        if (passes(fixture, predicate))
            vector_push(fixture->pool->arena, &rows, row);
    }
    return rows;
}

double fixture_count(Fixture *fixture, const char *table, const char *filter)
{
    return select_rows(fixture, table_number(table), filter).count;
}

static bool is_same_text(const void *item, const void *key)
{
    return strcmp(item, key) == 0;
}

double fixture_count_groups(Fixture *fixture, const char *table, const char *filter, const char *keys)
{
    Arena *arena = fixture->pool->arena;
    Numbers rows = select_rows(fixture, table_number(table), filter);
    VECTOR(const CompiledScalar *) compiled = { 0 };
    HashSet groups = { 0 };
    ScalarList expressions = notation_read_list(fixture->notation, keys);

    for (uint32_t i = 0; i < expressions.count; i++)
        vector_push(arena, &compiled, scalar_compile(fixture->pool, expressions.items[i], UNKNOWN_REFUSE));
    for (uint32_t i = 0; i < rows.count; i++) {
        Text key = { .arena = arena };

        load_row(fixture, table_number(table), rows.items[i]);
        for (uint32_t j = 0; j < compiled.count; j++) {
            datum_format(&key, scalar_eval(compiled.items[j], &(EvalContext){ arena, fixture->row }));
            text_append_char(&key, '|');
        }

        uint32_t hash = hash_mix_bytes(0, key.bytes, key.length);
        if (!hash_set_find(&groups, hash, is_same_text, key.bytes))
            hash_set_add(arena, &groups, hash, key.bytes);
    }
    return groups.count;
}

double fixture_count_join(Fixture *fixture, const JoinCase *join)
{
    uint32_t left = table_number(join->left);
    uint32_t right = table_number(join->right);
    Numbers outer = select_rows(fixture, left, join->left_filter);
    Numbers inner = select_rows(fixture, right, join->right_filter);
    const CompiledScalar *condition = compile(fixture, join->condition);
    bool *inner_matched = ARENA_ARRAY(fixture->pool->arena, bool, inner.count);
    double pairs = 0;
    double outer_alone = 0;
    double inner_alone = inner.count;

    for (uint32_t i = 0; i < outer.count; i++) {
        double before = pairs;

        load_row(fixture, left, outer.items[i]);
        for (uint32_t j = 0; j < inner.count; j++) {
            load_row(fixture, right, inner.items[j]);
            if (passes(fixture, condition)) {
                pairs++;
                inner_alone -= !inner_matched[j];
                inner_matched[j] = true;
            }
        }
        outer_alone += pairs == before;
    }

    const double counts[] = {
        [JOIN_INNER] = pairs,
        [JOIN_LEFT] = pairs + outer_alone,
        [JOIN_FULL] = pairs + outer_alone + inner_alone,
        [JOIN_SEMI] = outer.count - outer_alone,
        [JOIN_ANTI] = outer_alone,
    };
    return counts[join->kind];
}

Stats *fixture_estimate(Fixture *fixture, const char *table, const char *filter)
{
    return stats_filter(fixture_scan(fixture, table), fixture_scalar(fixture, filter));
}

Stats *fixture_estimate_join(Fixture *fixture, const JoinCase *join)
{
    return stats_join(join->kind, fixture_estimate(fixture, join->left, join->left_filter),
                      fixture_estimate(fixture, join->right, join->right_filter),
                      fixture_scalar(fixture, join->condition));
}
