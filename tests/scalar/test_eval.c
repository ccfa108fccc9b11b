/* The evaluator's own steps. tests/datum covers the built-ins that it calls. */
#include "naucrates/scalar/format.h"
#include "tests/scalar/world.h"

/* Every column is NULL but j = 2, t = 'a ', c = 'a ' and a = {1,NULL,3}. */
static const char *evaluate(Arena *arena, const char *text, UnknownPolicy policy)
{
    World *world = world_open(arena, 0);
    ScalarList columns = notation_read_list(world->notation, "j t c a");
    ScalarList values = notation_read_list(world->notation, "2 'a ' 'a '::bpchar '{1,NULL,3}'::_int4");
    Text out = { .arena = arena };

    world_random_row(world, bitset_first(arena, WORLD_COLUMNS), BITSET_EMPTY);
    for (uint32_t i = 0; i < columns.count; i++)
        world->row[columns.items[i]->column] = values.items[i]->value;

    SqlValueList results = scalar_eval_set(scalar_compile(world->pool, world_read(world, text), policy),
                                           &(EvalContext){ .scratch = arena, .columns = world->row });
    for (uint32_t i = 0; i < results.count; i++) {
        text_append(&out, i ? " " : "");
        scalar_format_value(&out, results.items[i]);
    }
    return text_string(&out);
}

static const char *const answers[][2] = {
    { "(and p (= j 1))", "false" },
    { "(and p (= j 2))", "NULL" },
    { "(or p (= j 2))", "true" },
    { "(or p (= j 1))", "NULL" },
    { "(not p)", "NULL" },
    { "(is-not-false p)", "true" },
    { "(is-unknown p)", "true" },
    { "(distinct i j)", "true" },
    { "(distinct i k)", "false" },
    { "(any= 3 a)", "true" },
    { "(any= j a)", "NULL" },
    { "(all< j a)", "false" },
    { "(any= i '{}'::_int4)", "false" },
    { "(in j 9 8 7 6 5 4 3 2 1)", "true" },
    { "(in j 9 8 7 6 5 4 3 1 null::int4)", "NULL" },
    { "(all<> j (array 9 8 7 6 5 4 3 1 0))", "true" },
    { "(= c 'a'::bpchar)", "true" },
    { "(= t 'a')", "false" },
    { "(= (::text c) t)", "false" },
    { "(if p (/ j 0) j)", "2" },
    { "(coalesce i j (/ j 0))", "2" },
    { "(nullif j 2)", "NULL" },
    { "(nullif j i)", "2" },
    { "(least i j 5)", "2" },
    { "(greatest i j 5)", "5" },
    { "(switch j 1 'one' 2 'two' 'other')", "'two'" },
    { "(switch i 1 'one' 'other')", "'other'" },
    { "(switch j (switch 5 5 1) 'one')", "NULL" },
    { "(item a 3)", "3" },
    { "(item a 4)", "NULL" },
    { "(slice a j 9)", "'{NULL,3}'" },
    { "(item (array a a) j 1)", "1" },
    { "(each::numeric a)", "'{1,NULL,3}'" },
    { "(concat j i t j j)", "'2a 22'" },
    { "(+ (generate_series 1 j) 10)", "11 12" },
    { "(array (generate_series 1 j) (unnest a))", "'{1,1}' '{2,NULL}' '{NULL,3}'" },
    { "(generate_series 1 (generate_series 1 j))", "1 1 2" },
    { "(generate_series 1 i)", "" },
    { "(= (random) (random))", "false" },
};

TEST_EACH(evaluates, COUNT_OF(answers))
{
    ck_assert_str_eq(evaluate(arena, answers[row][0], UNKNOWN_REFUSE), answers[row][1]);
}

static const char *const stand_ins[][2] = {
    { "(= (f j) (f (+ j 0)))", "true" }, { "(f i)", "NULL" },
    { "(null (lax i))", "false" },       { "(= (volatile j) (volatile j))", "true" },
    { "(= (random) (random))", "true" }, { "(and (= (~= j 5) (~= 5 j)) (<> (~= j 5) (!~= j 5)))", "true" },
    { "(null (io::int4 t))", "false" },  { "(several i)", "" },
};

TEST_EACH(stands_in_for_what_it_does_not_know, COUNT_OF(stand_ins))
{
    ck_assert_str_eq(evaluate(arena, stand_ins[row][0], UNKNOWN_HASH), stand_ins[row][1]);
}

TEST(an_unknown_set_has_rows)
{
    ck_assert_str_ne(evaluate(arena, "(several j)", UNKNOWN_HASH), "");
}

static const struct {
    const char *given;
    ErrorKind kind;
    const char *message;
} errors[] = {
    { "(/ j 0)", ERROR_DATA, "division by zero" },
    { "(io::int4 t)", ERROR_DATA, "invalid input syntax for type integer" },
    { "(f j t)", ERROR_UNSUPPORTED, "cannot evaluate function f (int4, text)" },
    { "(~= j j)", ERROR_UNSUPPORTED, "cannot evaluate operator ~= (int4, int4)" },
    { "(+ j $1)", ERROR_UNSUPPORTED, "parameter $1 has no value" },
    { "(count j)", ERROR_UNSUPPORTED, "an aggregate cannot be evaluated here" },
};

static void evaluate_strictly(Arena *arena, const void *text)
{
    evaluate(arena, text, UNKNOWN_REFUSE);
}

TEST_EACH(raises, COUNT_OF(errors))
{
    assert_raises(arena, evaluate_strictly, errors[row].given, errors[row].kind, errors[row].message);
}
