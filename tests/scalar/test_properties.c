/* Whatever is claimed about a random expression is held against the evaluator, on random rows with NULLs.
 * SCALAR_SEED moves all the seeds, for a longer search. */
#include "naucrates/scalar/format.h"
#include "naucrates/scalar/logic.h"
#include "naucrates/scalar/ranges.h"
#include "tests/scalar/world.h"

#include <stdlib.h>

enum { SEEDS = 4, EXPRESSIONS = 1500, ROWS = 40, DEPTH = 4 };

/* An expression, ready to be run and to be shown. */
typedef struct Sample {
    const char *text;
    const Scalar *scalar;
    const CompiledScalar *compiled;
} Sample;

static Sample sample_of(World *world, const Scalar *scalar, const char *text)
{
    return (Sample){ text, scalar, scalar_compile(world->pool, scalar, UNKNOWN_HASH) };
}

static Sample random_sample(World *world, Oid type, int depth)
{
    const char *text = world_random_expression(world, type, (int)world_roll(world, (uint32_t)depth + 1));

    return sample_of(world, world_read(world, text), text);
}

static Sample random_value_sample(World *world)
{
    return random_sample(
        world, world_roll(world, 2) ? TYPE_BOOL : notation_column(world->notation, world->focus)->type,
        DEPTH);
}

static bool is_true(SqlValue value)
{
    return !datum_is_null(value) && value.integer;
}

static bool passes(World *world, Sample sample)
{
    SqlValue value;

    return world_evaluate(world, sample.compiled, &value) && is_true(value);
}

static bool fails_to_pass(World *world, Sample sample)
{
    SqlValue value;

    return world_evaluate(world, sample.compiled, &value) && !is_true(value);
}

/* Check's own assertions write to a pipe each time that they hold. */
#define require(condition, world, sample, claim)                               \
    do {                                                                       \
        if (!(condition))                                                      \
            ck_abort_msg("%s\n  %s\n  not so for%s", (sample).text, (claim),   \
                         world_format_row((world), (sample).scalar->columns)); \
    } while (0)

/* Runs a trial, which says whether there was a claim to check. A prover that never claims anything fails. */
static void run_trials(Arena *arena, int row, bool (*trial)(World *), uint32_t least_percent)
{
    const char *offset = getenv("SCALAR_SEED");
    World *world =
        world_open(arena, (uint32_t)row + (offset ? SEEDS * (uint32_t)strtoul(offset, NULL, 10) : 0));
    uint32_t claims = 0;

    for (uint32_t i = 0; i < EXPRESSIONS; i++) {
        world_refocus(world);
        claims += trial(world);
    }
    ck_assert_uint_ge(claims, EXPRESSIONS * least_percent / 100);
}

#define PROPERTY(name, least_percent)                          \
    static bool name##_trial(World *world);                    \
    TEST_EACH(name, SEEDS)                                     \
    {                                                          \
        run_trials(arena, row, name##_trial, (least_percent)); \
    }                                                          \
    static bool name##_trial(World *world)

/* A rewrite may lose an error. It may gain one only by moving a term past the one that guarded it, which
 * SQL allows. */
static void require_equivalent(World *world, Sample given, const Scalar *rewritten, ColSet not_null,
                               bool filter)
{
    const CompiledScalar *compiled = scalar_compile(world->pool, rewritten, UNKNOWN_HASH);
    SqlValue before, after;

    require(rewritten->type == given.scalar->type, world, given, "changes its type");
    for (int i = 0; i < ROWS; i++) {
        world_random_row(world, BITSET_EMPTY, not_null);
        if (world_evaluate(world, given.compiled, &before) && world_evaluate(world, compiled, &after))
            require(filter ? is_true(before) == is_true(after) : datum_identical(before, after), world, given,
                    world_format(world, rewritten));
    }
}

PROPERTY(simplifying_keeps_the_value, 20)
{
    Sample given = random_value_sample(world);
    ColSet not_null = world_random_columns(world, given.scalar->columns);
    const Scalar *simple = scalar_simplify(world->pool, given.scalar, not_null);

    require_equivalent(world, given, simple, not_null, false);
    return simple != given.scalar;
}

PROPERTY(simplifying_a_filter_keeps_its_rows, 30)
{
    Sample given = random_sample(world, TYPE_BOOL, DEPTH);
    ColSet not_null = world_random_columns(world, given.scalar->columns);
    const Scalar *simple = scalar_simplify_filter(world->pool, given.scalar, not_null);

    require_equivalent(world, given, simple, not_null, true);
    return simple != given.scalar;
}

PROPERTY(pushing_not_inward_keeps_the_value, 50)
{
    const char *text = world_random_expression(world, TYPE_BOOL, DEPTH);
    const char *negated = arena_printf(world->pool->arena, "(not %s)", text);
    const Scalar *pushed = scalar_not(world->pool, world_read(world, text));

    require_equivalent(world, sample_of(world, world_read(world, negated), negated), pushed, BITSET_EMPTY,
                       false);
    return pushed->kind != SCALAR_NOT;
}

PROPERTY(commuting_keeps_the_value, 15)
{
    Sample given = random_sample(world, TYPE_BOOL, 1);
    const Scalar *commuted =
        given.scalar->kind == SCALAR_COMPARE ? scalar_commute(world->pool, given.scalar) : NULL;

    if (commuted)
        require_equivalent(world, given, commuted, BITSET_EMPTY, false);
    return commuted;
}

static const Scalar *replace_by_row(void *context, const Scalar *scalar)
{
    World *world = context;

    return scalar->kind == SCALAR_COLUMN ? scalar_const(world->pool, world->row[scalar->column]) : NULL;
}

PROPERTY(folding_gives_what_a_row_of_those_constants_gives, 50)
{
    Sample given = random_value_sample(world);
    SqlValue expected;

    world_random_row(world, BITSET_EMPTY, BITSET_EMPTY);

    const Scalar *folded = scalar_simplify(
        world->pool, scalar_rewrite(world->pool, given.scalar, replace_by_row, world), BITSET_EMPTY);
    if (folded->kind != SCALAR_CONST || !world_evaluate(world, given.compiled, &expected))
        return false;
    require(datum_identical(folded->value, expected), world, given, world_format(world, folded));
    return true;
}

PROPERTY(null_columns_have_the_claimed_effect, 20)
{
    Sample given = random_value_sample(world);
    ColSet nulls = world_random_columns(world, given.scalar->columns);
    bool is_null = scalar_is_null_when(world->pool, given.scalar, nulls);
    bool rejects = given.scalar->type == TYPE_BOOL && scalar_rejects_nulls(world->pool, given.scalar, nulls);
    SqlValue value;

    for (int i = 0; i < ROWS && (is_null || rejects); i++) {
        world_random_row(world, nulls, BITSET_EMPTY);
        if (world_evaluate(world, given.compiled, &value))
            require(is_null ? datum_is_null(value) : !is_true(value), world, given,
                    is_null ? "is NULL" : "rejects NULLs");
    }
    return is_null || rejects;
}

PROPERTY(what_is_never_null_is_not_null, 20)
{
    Sample given = random_value_sample(world);
    ColSet not_null =
        world_roll(world, 2) ? given.scalar->columns : world_random_columns(world, given.scalar->columns);
    SqlValue value;

    if (!scalar_is_never_null(world->pool, given.scalar, not_null))
        return false;
    for (int i = 0; i < ROWS; i++) {
        world_random_row(world, BITSET_EMPTY, not_null);
        require(!world_evaluate(world, given.compiled, &value) || !datum_is_null(value), world, given,
                "is never NULL");
    }
    return true;
}

PROPERTY(a_passing_row_has_its_required_columns, 30)
{
    Sample given = random_sample(world, TYPE_BOOL, DEPTH);
    ColSet required = scalar_not_null_columns(world->pool, given.scalar);

    BITSET_FOREACH (column, required) {
        for (int i = 0; i < ROWS; i++) {
            world_random_row(world, bitset_of(world->pool->arena, column), BITSET_EMPTY);
            require(!passes(world, given), world, given, "needs a column that is not NULL");
        }
    }
    return !bitset_is_empty(required);
}

/* The one exception is a date beyond the timestamps, whose cast is not worth keeping filters in place for. */
PROPERTY(what_cannot_fail_does_not, 30)
{
    Sample given = random_value_sample(world);
    SqlValue value;

    if (given.scalar->traits & TRAIT_MAY_FAIL || strstr(given.text, "(::timestamp"))
        return false;
    for (int i = 0; i < ROWS; i++) {
        world_random_row(world, BITSET_EMPTY, BITSET_EMPTY);
        require(world_evaluate(world, given.compiled, &value), world, given, "cannot fail");
    }
    return true;
}

static const char *format_ranges(World *world, const Scalar *column, ColumnRanges ranges)
{
    Text text = { .arena = world->pool->arena };

    text_printf(&text, "%s is %s ", world_format(world, column), ranges.exact ? "exactly" : "within");
    value_set_format(&text, ranges.values);
    return text.bytes;
}

PROPERTY(ranges_hold_the_passing_values_and_exact_ones_no_others, 30)
{
    Sample given = random_sample(world, TYPE_BOOL, DEPTH - 1);
    unsigned options = world_roll(world, (RANGES_NOT_FALSE | RANGES_BYTE_ORDER) + 1);
    bool claimed = false;
    SqlValue value;

    BITSET_FOREACH (id, given.scalar->columns) {
        const Scalar *column = notation_column(world->notation, id);
        ColumnRanges ranges = scalar_ranges(world->pool, given.scalar, column, options);

        claimed |= !value_set_has_every_value(ranges.values);
        for (int i = 0; i < ROWS && (ranges.exact || !value_set_is_all(ranges.values)); i++) {
            world_random_row(world, BITSET_EMPTY, BITSET_EMPTY);
            if (!world_evaluate(world, given.compiled, &value))
                continue;

            bool passing = datum_is_null(value) ? options & RANGES_NOT_FALSE : value.integer;
            require(value_set_contains(ranges.values, world->row[id]) ? passing || !ranges.exact : !passing,
                    world, given, format_ranges(world, column, ranges));
        }
    }
    return claimed;
}

static Sample joined(World *world, const char *connective, Sample a, Sample b)
{
    const char *text = arena_printf(world->pool->arena, "(%s %s %s)", connective, a.text, b.text);

    return sample_of(world, world_read(world, text), text);
}

static Sample random_conjunction(World *world)
{
    Sample first = random_sample(world, TYPE_BOOL, 2);

    return joined(world, "and", first, random_sample(world, TYPE_BOOL, 1));
}

PROPERTY(no_row_passes_a_contradiction, 10)
{
    Sample given = random_conjunction(world), check = random_sample(world, TYPE_BOOL, 2);
    const char *text = arena_printf(world->pool->arena, "(is-not-false %s)", check.text);
    Sample both = joined(world, "and", given, (Sample){ text });

    if (!scalar_is_contradiction(world->pool, given.scalar, (ScalarList){ &check.scalar, 1 }))
        return false;
    for (int i = 0; i < 4 * ROWS; i++) {
        world_random_row(world, BITSET_EMPTY, BITSET_EMPTY);
        require(!passes(world, both), world, both, "is a contradiction");
    }
    return true;
}

PROPERTY(a_passing_row_passes_what_is_implied, 3)
{
    Sample given = random_conjunction(world), consequence = random_sample(world, TYPE_BOOL, 2);

    if (!scalar_implies(world->pool, given.scalar, consequence.scalar))
        return false;
    for (int i = 0; i < 4 * ROWS; i++) {
        world_random_row(world, BITSET_EMPTY, BITSET_EMPTY);
        require(!passes(world, given) || !fails_to_pass(world, consequence), world,
                joined(world, "and", given, consequence), "has a first half that implies the second");
    }
    return true;
}

PROPERTY(a_passing_row_has_one_of_the_pinned_values, 15)
{
    Sample given = random_conjunction(world);
    ScalarList values;

    if (!scalar_pinned_values(world->pool, given.scalar, notation_column(world->notation, world->focus),
                              &values))
        return false;
    for (int i = 0; i < ROWS; i++) {
        bool listed = false;

        world_random_row(world, BITSET_EMPTY, BITSET_EMPTY);
        for (uint32_t j = 0; j < values.count; j++)
            listed |= values.items[j]->type == world->row[world->focus].type &&
                      !datum_compare(values.items[j]->value, world->row[world->focus]);
        require(listed || !passes(world, given), world, given, "pins its column");
    }
    return true;
}
