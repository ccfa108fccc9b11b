#include "tests/stats/fixture.h"

#include "naucrates/md/cache.h"
#include "naucrates/scalar/eval.h"
#include "tests/stats/tables.h"

enum { MOST_TABLES = 8, OUTER_COLUMN = MOST_TABLES * MOST_COLUMNS };

/* A column's id is MOST_COLUMNS times its table's number, plus its place. */
struct Fixture {
    ScalarPool pool;
    SqlValue *cells[MOST_TABLES];
    SqlValue row[OUTER_COLUMN + 1];
};

static const struct {
    const char *name;
    Oid oid, result;
    ScalarKind kind;
    Oid operand; /* of an operator; 0 for a function */
} calls[] = {
    { "+", 551, TYPE_INT4, SCALAR_OPERATOR, TYPE_INT4 },
    { "%", 530, TYPE_INT4, SCALAR_OPERATOR, TYPE_INT4 },
    { "/", 528, TYPE_INT4, SCALAR_OPERATOR, TYPE_INT4 },
    { "~~", 1209, TYPE_BOOL, SCALAR_COMPARE, TYPE_TEXT },
    { "!~~", 1210, TYPE_BOOL, SCALAR_COMPARE, TYPE_TEXT },
    { "substr", 877, TYPE_TEXT, SCALAR_FUNCTION, 0 },
    { "date_part", 1384, TYPE_FLOAT8, SCALAR_FUNCTION, 0 },
    { "int8", 481, TYPE_INT8, SCALAR_CAST, 0 },
    { "generate_series", 1067, TYPE_INT4, SCALAR_FUNCTION, 0 },
};

static void describe_calls(Text *out)
{
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].operand)
            text_printf(
                out,
                "<GPDBScalarOp Mdid='0.%u.1.0' Name='%s' ComparisonType='Other' "
                "ReturnsNullOnNullInput='true'><LeftType Mdid='0.%u.1.0'/><RightType Mdid='0.%u.1.0'/>"
                "<ResultType Mdid='0.%u.1.0'/><OpFunc Mdid='0.0.0.0'/></GPDBScalarOp>",
                calls[i].oid, calls[i].name, calls[i].operand, calls[i].operand, calls[i].result);
        else
            text_printf(out,
                        "<GPDBFunc Mdid='0.%u.1.0' Name='%s' ReturnsSet='%s' Stability='Immutable' "
                        "IsStrict='true'><ResultType Mdid='0.%u.1.0'/></GPDBFunc>",
                        calls[i].oid, calls[i].name,
                        strcmp(calls[i].name, "generate_series") == 0 ? "true" : "false", calls[i].result);
    }
}

Fixture *fixture_open(Arena *arena, const DxlNode *metadata)
{
    Fixture *fixture = ARENA_NEW(arena, Fixture);
    Minidump *dump = ARENA_NEW(arena, Minidump);
    Text text = { .arena = arena };

    if (metadata)
        minidump_add(arena, dump, metadata);
    text_append(&text, "<Metadata>");
    describe_calls(&text);
    for (uint32_t i = 0; test_tables[i].name; i++) {
        const TestTable *table = &test_tables[i];

        table_describe(&text, table);
        fixture->cells[i] = ARENA_ARRAY(arena, SqlValue, table->rows * MOST_COLUMNS);
        for (uint32_t row = 0; row < table->rows; row++)
            table->fill(arena, row, &fixture->cells[i][row * MOST_COLUMNS]);
        for (uint32_t place = 0; table->analyzed && table->columns[place].name; place++)
            vector_push(arena, &dump->metadata, table_analyze(arena, table, fixture->cells[i], place));
    }
    text_append(&text, "</Metadata>");
    minidump_add_text(arena, dump, "fixture", text.bytes, text.length);
    fixture->pool.arena = arena;
    fixture->pool.catalog = catalog_open(arena, NULL, md_provider_of_minidump(arena, dump));
    return fixture;
}

ScalarPool *fixture_pool(Fixture *fixture)
{
    return &fixture->pool;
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

    return md_relation(fixture->pool.catalog, mdid);
}

Stats *fixture_scan(Fixture *fixture, const char *table)
{
    const MdRelation *relation = fixture_relation(fixture, table);
    ColId *columns = ARENA_ARRAY(fixture->pool.arena, ColId, MOST_COLUMNS);
    uint32_t *places = ARENA_ARRAY(fixture->pool.arena, uint32_t, MOST_COLUMNS);

    for (uint32_t place = 0; place < relation->column_count; place++) {
        places[place] = place;
        columns[place] = table_number(table) * MOST_COLUMNS + place;
    }
    return stats_table(&fixture->pool, relation, columns, places, relation->column_count);
}

static const Scalar *read_atom(ScalarPool *pool, const char *word)
{
    size_t length = strlen(word);

    if (word[0] == '\'')
        return scalar_const(pool, datum_string(pool->arena, TYPE_TEXT, word + 1, length - 2));
    if (word[0] == '@')
        return scalar_const(pool, datum_parse(pool->arena, TYPE_DATE, -1, word + 1, length - 1));
    if (word[0] == '$')
        return scalar_column(pool, OUTER_COLUMN, TYPE_INT4, -1, 0);
    if (strchr("-0123456789", word[0]))
        return scalar_const(
            pool, datum_parse(pool->arena, strchr(word, '.') ? TYPE_FLOAT8 : TYPE_INT4, -1, word, length));
    for (uint32_t i = 0; test_tables[i].name; i++)
        for (uint32_t place = 0; test_tables[i].columns[place].name; place++)
            if (strcmp(test_tables[i].columns[place].name, word) == 0)
                return scalar_column(pool, i * MOST_COLUMNS + place, test_tables[i].columns[place].type, -1,
                                     0);
    ck_assert_str_eq(word, "true");
    return scalar_bool(pool, true);
}

static const Scalar *make(ScalarPool *pool, ScalarKind kind, Oid type, Oid op, ScalarList args)
{
    Scalar model = {
        .kind = kind, .type = type, .typmod = -1, .op = op, .count = args.count, .args = args.items
    };

    return scalar_intern(pool, &model);
}

static const Scalar *make_comparison(ScalarPool *pool, const char *name, ScalarList args)
{
    static const char *const names[CMP_COUNT] = { "in", "=", "<>", "<", "<=", ">", ">=" };
    const Scalar *left = args.items[0];
    const Scalar *right = args.items[1];

    for (Comparison comparison = CMP_EQ; comparison < CMP_COUNT; comparison++)
        if (strcmp(name, names[comparison]) == 0)
            return scalar_compare(
                pool, md_comparison(pool->catalog, left->type, right->type, comparison)->oid, 0, left, right);

    Oid equality = md_comparison(pool->catalog, left->type, right->type, CMP_EQ)->oid;
    if (strcmp(name, "same") == 0)
        return scalar_not_distinct(pool, equality, 0, left, right);
    ck_assert_str_eq(name, "in");

    const Scalar *operands[] = { left, make(pool, SCALAR_ARRAY, datum_array_type(right->type), 0,
                                            (ScalarList){ args.items + 1, args.count - 1 }) };
    return make(pool, SCALAR_ANY, TYPE_BOOL, equality, (ScalarList){ operands, 2 });
}

static const Scalar *make_call(ScalarPool *pool, const char *name, ScalarList args)
{
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (strcmp(name, calls[i].name) == 0)
            return make(pool, calls[i].kind, calls[i].result, calls[i].oid, args);
    if (strcmp(name, "and") == 0)
        return scalar_and(pool, args.items, args.count);
    if (strcmp(name, "or") == 0)
        return scalar_or(pool, args.items, args.count);
    if (strcmp(name, "not") == 0)
        return scalar_not(pool, args.items[0]);
    if (strcmp(name, "null") == 0)
        return scalar_is_null(pool, args.items[0]);
    if (strcmp(name, "if") == 0)
        return scalar_if(pool, args.items[0], args.items[1], args.items[2]);
    if (strcmp(name, "coalesce") == 0)
        return scalar_coalesce(pool, args.items[0], args.items[1]);
    return make_comparison(pool, name, args);
}

static const char *read_word(Arena *arena, const char **text)
{
    size_t length = strcspn(*text, " )");

    *text += length;
    return arena_strndup(arena, *text - length, length);
}

static const Scalar *read_scalar(ScalarPool *pool, const char **text)
{
    ScalarList args = { 0 };

    while (**text == ' ')
        ++*text;
    if (**text != '(')
        return read_atom(pool, read_word(pool->arena, text));
    ++*text;

    const char *name = read_word(pool->arena, text);
    while (**text != ')')
        vector_push(pool->arena, &args, read_scalar(pool, text));
    ++*text;
    ck_assert_uint_gt(args.count, 0);
    return make_call(pool, name, args);
}

const Scalar *fixture_scalar(Fixture *fixture, const char *text)
{
    return read_scalar(&fixture->pool, &text);
}

ColSet fixture_columns(Fixture *fixture, const char *names)
{
    ColSet columns = BITSET_EMPTY;

    while (*names)
        columns = bitset_add(fixture->pool.arena, columns, read_scalar(&fixture->pool, &names)->column);
    return columns;
}

static const CompiledScalar *compile(Fixture *fixture, const char *text)
{
    return scalar_compile(&fixture->pool, fixture_scalar(fixture, text), UNKNOWN_REFUSE);
}

static void load_row(Fixture *fixture, uint32_t table, uint32_t row)
{
    memcpy(&fixture->row[table * MOST_COLUMNS], &fixture->cells[table][row * MOST_COLUMNS],
           MOST_COLUMNS * sizeof(SqlValue));
}

static bool passes(Fixture *fixture, const CompiledScalar *predicate)
{
    return scalar_passes(predicate,
                         &(EvalContext){ .scratch = fixture->pool.arena, .columns = fixture->row });
}

typedef VECTOR(uint32_t) Numbers;

static Numbers select_rows(Fixture *fixture, uint32_t table, const char *filter)
{
    const CompiledScalar *predicate = compile(fixture, filter);
    Numbers rows = { 0 };

    for (uint32_t row = 0; row < test_tables[table].rows; row++) {
        load_row(fixture, table, row);
        if (passes(fixture, predicate))
            vector_push(fixture->pool.arena, &rows, row);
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
    Arena *arena = fixture->pool.arena;
    Numbers rows = select_rows(fixture, table_number(table), filter);
    VECTOR(const CompiledScalar *) compiled = { 0 };
    HashSet groups = { 0 };

    while (*keys)
        vector_push(arena, &compiled,
                    scalar_compile(&fixture->pool, read_scalar(&fixture->pool, &keys), UNKNOWN_REFUSE));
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
    bool *inner_matched = ARENA_ARRAY(fixture->pool.arena, bool, inner.count);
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
