#include "tests/scalar/world.h"

#include "naucrates/scalar/format.h"

#include <glib.h>

enum { TYPE_INT4_ARRAY = 1007, MOST_FORMS = 28 };

static const NamedColumn columns[WORLD_COLUMNS] = {
    { "i", TYPE_INT4 },
    { "j", TYPE_INT4 },
    { "h", TYPE_INT2 },
    { "k", TYPE_INT8 },
    { "n", TYPE_NUMERIC },
    { "r", TYPE_FLOAT4 },
    { "x", TYPE_FLOAT8 },
    { "p", TYPE_BOOL },
    { "q", TYPE_BOOL },
    { "d", TYPE_DATE },
    { "ts", TYPE_TIMESTAMP },
    { "s", TYPE_TEXT },
    { "t", TYPE_TEXT, COLLATION_C },
    { "v", TYPE_VARCHAR, COLLATION_C },
    { "c", TYPE_BPCHAR, COLLATION_C },
    { "u", TYPE_TEXT, FIRST_USER_OID },
    { "a", TYPE_INT4_ARRAY },
};

#define STRINGS "'' 'a' 'a ' 'A' 'ab' 'b' 'b  '"

/* A type's values, which lie close together or at its limits, and the ways to compute one. In a form, %X
 * stands for an expression of the type with the letter X, and #X for a constant. %= is any comparison. */
static const struct Grammar {
    char letter;
    Oid type;
    const char *values;
    const char *compares_with;
    const char *forms[MOST_FORMS];
} grammars[] = {
    { 'B',
      TYPE_BOOL,
      "true false",
      "B",
      { "(and %B %B)",
        "(and %B %B %B)",
        "(or %B %B)",
        "(or %B %B %B)",
        "(and %B %B)",
        "(or %B %B)",
        "(not %B)",
        "(not %B)",
        "(is-true %B)",
        "(is-not-true %B)",
        "(is-false %B)",
        "(is-not-false %B)",
        "(is-unknown %B)",
        "(is-not-unknown %B)",
        "(or (and p %B) (and %B p))",
        "(if %B true false)",
        "(coalesce %B #B)",
        "(~= %I %I)",
        "(?= %I %I)",
        "(any?= %I %A)",
        "(all~= %I %A)",
        "(~~ %T 'a%')",
        "(any%= %I %A)",
        "(all%= %I %A)",
        "(any%= %K (each::int8 %A))",
        "(null (::time %M))" } },
    { 'H', TYPE_INT2, "-32768 -1 0 1 2 3 32767", "HIK", { "(::int2 %I)", "(::int2 %N)", "(::int2 %R)" } },
    { 'I',
      TYPE_INT4,
      "-2147483648 -1 0 1 2 3 32768 16777217 2147483647",
      "IIHK",
      { "(+ %I %I)", "(/ %I %I)", "(- %I)", "(::int4 %H)", "(::int4 %K)", "(::int4 %N)", "(::int4 %X)",
        "(::int4 %R)", "(f %I)", "(lax %I)", "(stable %I)", "(length %T)", "(item %A %I)",
        "(array_length %A 1)", "(switch %I #I %I %I %I)", "(switch %B #B %I #I)" } },
    { 'K',
      TYPE_INT8,
      "-9223372036854775808 -1 0 1 2 2147483648 9007199254740993 9223372036854775807",
      "KIH",
      { "(::int8 %I)", "(::int8 %H)", "(::int8 %N)", "(::int8 %X)" } },
    { 'N',
      TYPE_NUMERIC,
      "-Infinity -0.5 0 0.5 1 1.00 1.5 2.5 32767.5 9007199254740992.5 1e30 NaN",
      "N",
      { "(::numeric %I)", "(::numeric %H)", "(::numeric %K)", "(::numeric %X)", "(* %N %N)" } },
    { 'R',
      TYPE_FLOAT4,
      "-Infinity -0 0 0.1 0.5 1 1.5 16777216 3e38 Infinity NaN",
      "RX",
      { "(::float4 %H)", "(::float4 %I)", "(::float4 %X)" } },
    { 'X',
      TYPE_FLOAT8,
      "-Infinity -0.5 -0 0 1e-60 0.1 1 2.5 16777217 9007199254740992 1e300 Infinity NaN",
      "XR",
      { "(::float8 %H)", "(::float8 %I)", "(::float8 %K)", "(::float8 %R)", "(::float8 %N)" } },
    { 'D',
      TYPE_DATE,
      "-infinity 1999-12-31 2000-01-01 2000-01-02 300000-01-01 infinity",
      "DM",
      { "(::date %M)", "(+ %D %I)" } },
    { 'M',
      TYPE_TIMESTAMP,
      "-infinity '1999-12-31 12:00' 2000-01-01 '2000-01-01 12:00' 2000-01-02 infinity",
      "MD",
      { "(::timestamp %D)" } },
    { 'T',
      TYPE_TEXT,
      STRINGS,
      "TTV",
      { "(::text %V)", "(::text %C)", "(|| %T %T)", "(lower %T)", "(io::text %I)" } },
    { 'V', TYPE_VARCHAR, STRINGS, "VT", { "(::varchar %T)", "(::varchar %C)" } },
    { 'C', TYPE_BPCHAR, STRINGS, "C", { "(::bpchar %V)" } },
    { 'A',
      TYPE_INT4_ARRAY,
      "{} {1} {NULL} {0,2} {1,NULL} {3,2,1,0,-1,5,6,7,8} {2,NULL,4,5,6,7,8,9,10} "
      "{3,2,1,0,-1,5,6,7,8,9,9,12,13,14,15,16,32768}",
      "",
      { "(array %I)", "(array %I %I)", "(array #I #I #I)", "(slice %A %I %I)", "(|| %A %I)" } },
};

/* For any type: %S is of that type, and %O of one that it compares with. */
static const char *const choices[] = { "(if %B %S %S)", "(coalesce %S %S)", "(coalesce %S #S)",
                                       "(nullif %S %S)", "(least %S %S)" };
static const char *const tests[] = {
    "(%= %S #O)",
    "(%= %S #O)",
    "(%= %S #O)",
    "(%= #O %S)",
    "(%= %S %O)",
    "(%= %S %S)",
    "(null %S)",
    "(not-null %S)",
    "(same %S #O)",
    "(distinct #O %S)",
    "(distinct %S %O)",
    "(in %S #O #O #O)",
    "(in %S %O #O)",
    "(in %S #O)",
    "(any%= %S (array #O #O))",
    "(all%= %S (array #O #O))",
};

typedef struct Grammar Grammar;

static const Grammar *grammar_of(char letter, Oid type)
{
    const Grammar *grammar = grammars;

    while (grammar->letter != letter && grammar->type != type)
        grammar++;
    return grammar;
}

static SqlValueList read_values(Arena *arena, const Grammar *grammar)
{
    SqlValueList values = { 0 };

    for (const char *next = grammar->values; *next; next += strspn(next, " ")) {
        bool quoted = *next == '\'';
        size_t length = strcspn(next + quoted, quoted ? "'" : " ");

        vector_push(arena, &values, datum_parse(arena, grammar->type, -1, next + quoted, length));
        next += length + 2 * (size_t)quoted;
    }
    return values;
}

World *world_open(Arena *arena, uint32_t seed)
{
    World *world = ARENA_NEW(arena, World);

    world->notation = notation_open(arena, columns, WORLD_COLUMNS, (MdProvider){ 0 });
    world->pool = &world->notation->pool;
    world->seed = seed << 20;
    for (ColId column = 0; column < WORLD_COLUMNS; column++)
        world->values[column] = read_values(arena, grammar_of(0, columns[column].type));
    return world;
}

const Scalar *world_read(World *world, const char *text)
{
    return notation_read(world->notation, text);
}

static void format_column(void *context, Text *out, const Scalar *column)
{
    (void)context;
    text_append(out, columns[column->column].name);
}

const char *world_format(World *world, const Scalar *scalar)
{
    Text text = { .arena = world->pool->arena };

    scalar_format(&(ScalarFormatter){ world->pool, .format_column = format_column }, &text, scalar);
    return text.bytes;
}

uint32_t world_roll(World *world, uint32_t sides)
{
    return hash_mix(1, hash_mix(2, world->seed++)) % sides;
}

void world_refocus(World *world)
{
    world->focus = world_roll(world, WORLD_COLUMNS - 1);
}

static ColId random_column(World *world, Oid type)
{
    ColId column = world_roll(world, 4) ? world->focus : world_roll(world, WORLD_COLUMNS);

    while (type && columns[column].type != type)
        column = world_roll(world, WORLD_COLUMNS);
    return column;
}

static SqlValue random_value(World *world, ColId column)
{
    return world->values[column].items[world_roll(world, world->values[column].count)];
}

static void write_constant(World *world, Text *out, const Grammar *grammar)
{
    if (world_roll(world, 12)) {
        text_append_char(out, '\'');
        datum_format(out, random_value(world, random_column(world, grammar->type)));
        text_append_char(out, '\'');
    } else {
        text_append(out, "null");
    }
    text_printf(out, "::%s", datum_type_name(grammar->type));
}

static void write_expression(World *world, Text *out, const Grammar *grammar, int depth);

static void write_form(World *world, Text *out, const char *form, const Grammar *same, int depth)
{
    static const char *const comparisons[] = { "=", "=", "<>", "<", "<=", ">", ">=" };
    char other = same->compares_with[world_roll(world, MAX(strlen(same->compares_with), 1))];

    for (; *form; form++) {
        if (form[0] == '%' && form[1] == '=') {
            text_append(out, comparisons[world_roll(world, COUNT_OF(comparisons))]);
        } else if ((form[0] == '%' || form[0] == '#') && g_ascii_isupper(form[1])) {
            const Grammar *grammar = form[1] == 'S' ? same : grammar_of(form[1] == 'O' ? other : form[1], 0);

            if (form[0] == '#')
                write_constant(world, out, grammar);
            else
                write_expression(world, out, grammar, depth - 1);
        } else {
            text_append_char(out, *form);
            continue;
        }
        form++;
    }
}

/* Usually of the preferred column, or of a type to which it may be cast. */
static void write_test(World *world, Text *out, int depth)
{
    const Grammar *tested = grammar_of(0, columns[random_column(world, 0)].type);

    if (!world_roll(world, 3) || !tested->compares_with[0])
        tested = &grammars[world_roll(world, COUNT_OF(grammars) - 1)];
    write_form(world, out, tests[world_roll(world, COUNT_OF(tests))], tested, depth);
}

static void write_expression(World *world, Text *out, const Grammar *grammar, int depth)
{
    bool is_bool = grammar->type == TYPE_BOOL;
    uint32_t form_count = 0;

    while (grammar->forms[form_count])
        form_count++;
    if (is_bool && depth >= 0 && (!depth || !world_roll(world, 3)) && world_roll(world, 8))
        write_test(world, out, MAX(depth, (int)world_roll(world, 3)));
    else if (depth > 0 && grammar->compares_with[0] && !world_roll(world, 8))
        write_form(world, out, choices[world_roll(world, COUNT_OF(choices))], grammar, depth);
    else if (depth > 0 && world_roll(world, is_bool ? 16 : 2))
        write_form(world, out, grammar->forms[world_roll(world, form_count)], grammar, depth);
    else if (world_roll(world, 6))
        text_append(out, columns[random_column(world, grammar->type)].name);
    else
        write_constant(world, out, grammar);
}

const char *world_random_expression(World *world, Oid type, int depth)
{
    Text text = { .arena = world->pool->arena };

    write_expression(world, &text, grammar_of(0, type), depth);
    return text.bytes;
}

ColSet world_random_columns(World *world, ColSet among)
{
    uint64_t mask = world_roll(world, 1U << WORLD_COLUMNS);

    return (ColSet){ among.head & mask };
}

void world_random_row(World *world, ColSet null_columns, ColSet not_null)
{
    for (ColId column = 0; column < WORLD_COLUMNS; column++) {
        bool is_null =
            bitset_has(null_columns, column) || (!bitset_has(not_null, column) && !world_roll(world, 5));

        world->row[column] = is_null ? datum_null(columns[column].type) : random_value(world, column);
    }
}

const char *world_format_row(World *world, ColSet shown)
{
    Text text = { .arena = world->pool->arena };

    BITSET_FOREACH (column, shown) {
        text_printf(&text, " %s=", columns[column].name);
        scalar_format_value(&text, world->row[column]);
    }
    return text_string(&text);
}

typedef struct Evaluation {
    const CompiledScalar *compiled;
    EvalContext context;
    SqlValue value;
} Evaluation;

static void evaluate(void *argument)
{
    Evaluation *evaluation = argument;

    evaluation->value = scalar_eval(evaluation->compiled, &evaluation->context);
}

bool world_evaluate(World *world, const CompiledScalar *compiled, SqlValue *value)
{
    Arena *arena = world->pool->arena;
    Evaluation evaluation = { compiled, { .scratch = arena, .columns = world->row } };
    Error error;
    bool succeeded = gpos_try(arena->task, evaluate, &evaluation, &error);

    if (!succeeded && error.kind != ERROR_DATA)
        gpos_rethrow(arena->task, &error);
    *value = evaluation.value;
    return succeeded;
}
