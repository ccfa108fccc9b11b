/* Long and deep expressions go through every pass in memory that grows with their size, or are refused for
 * their depth. As a benchmark (SCALE_SIZE=n) it prints each pass's time at n and 10 n. */
#include "naucrates/scalar/eval.h"
#include "naucrates/scalar/format.h"
#include "naucrates/scalar/logic.h"
#include "naucrates/scalar/ranges.h"
#include "tests/stats/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { USUAL_SIZE = 150, GROWTH = 10, MOST_MEMORY_GROWTH = 2 * GROWTH };

/* The head, then `before` n times, the middle, and `after` n times. # counts up. */
typedef struct Shape {
    const char *name, *head, *before, *middle, *after;
} Shape;

static const Shape shapes[] = {
    { "IN list", "(in id ", "# ", ")", "" },
    { "IN list of strings", "(in label ", "'red #' ", ")", "" },
    { "NOT IN list", "(not (in id ", "#0 ", "))", "" },
    { "IN list of expressions", "(in id ", "(+ size #) ", ")", "" },
    { "wide OR", "(or ", "(= id #0) ", ")", "" },
    { "wide AND", "(and ", "(<> id #0) ", ")", "" },
    { "OR of pairs", "(or ", "(and (= id #) (= size #) sold) ", ")", "" },
    { "AND of pairs", "(and ", "(or (<> id #) (<> size #)) ", ")", "" },
    { "AND of expressions", "(and ", "(> (+ id #) 0) ", ")", "" },
    { "deep AND", "", "(and ", "sold", " (<> id #0))" },
    { "deep OR", "", "(or (= id #0) ", "sold", ")" },
    { "deep AND and OR", "", "(and (> id #) (or (= id #0) ", "(= id 0)", "))" },
    { "deep AND and OR, mixed", "", "(and (> id #) (or (= size #) ", "sold", "))" },
    { "deep NOT", "", "(not (and (> id #) ", "sold", "))" },
    { "deep IS NOT TRUE", "", "(is-not-true (and (> size #) ", "sold", "))" },
    { "deep sum", "(< 0 ", "(+ # ", "id", ")" },
    { "deep stable sum", "(< id ", "(+ # ", "(/ 1 0)", ")" },
    { "deep CASE", "(< 0 ", "(if (= id #) # ", "size", ")" },
    { "deep COALESCE", "(< 0 ", "(coalesce (+ # ", "grade", ") rank)" },
};

static void repeat(Text *out, const char *pattern, uint32_t times)
{
    for (uint32_t i = 1; i <= times; i++)
        for (const char *next = pattern; *next; next++)
            if (*next == '#')
                text_append_int(out, i);
            else
                text_append_char(out, *next);
}

typedef struct Run {
    const Shape *shape;
    uint32_t size;
    Fixture *fixture;
    Text report;
    clock_t start;
} Run;

static void lap(Run *run, const char *pass)
{
    text_printf(&run->report, " %s %ld", pass, (long)((clock() - run->start) / (CLOCKS_PER_SEC / 1000)));
    run->start = clock();
}

static void run_passes(Arena *arena, const void *argument)
{
    Run *run = (Run *)argument;
    ScalarPool *pool = fixture_pool(run->fixture);
    const Scalar *id = fixture_scalar(run->fixture, "id");
    Text text = { .arena = arena };
    ScalarList pinned;

    text_append(&text, run->shape->head);
    repeat(&text, run->shape->before, run->size);
    text_append(&text, run->shape->middle);
    repeat(&text, run->shape->after, run->size);
    text_append(&text, *run->shape->head && *run->shape->after ? ")" : "");

    const Scalar *given = fixture_scalar(run->fixture, text.bytes);
    run->start = clock();

    const Scalar *predicate = scalar_simplify_filter(pool, given, BITSET_EMPTY);
    lap(run, "simplify");
    scalar_not_null_columns(pool, predicate);
    scalar_rejects_nulls(pool, predicate, id->columns);
    lap(run, "nulls");
    scalar_pinned_values(pool, predicate, id, &pinned);
    lap(run, "ranges");
    scalar_is_contradiction(pool, predicate, (ScalarList){ 0 });
    lap(run, "contradict");
    scalar_implies(pool, predicate, given);
    lap(run, "imply");
    stats_of(stats_filter(fixture_scan(run->fixture, "items"), predicate), id);
    lap(run, "estimate");
    scalar_compile(pool, predicate, UNKNOWN_HASH);
    scalar_to_text(pool, predicate);
    lap(run, "compile");
}

/* Bytes that the passes took; 0 if the expression was refused. */
static size_t measure(Arena *arena, const Shape *shape, uint32_t size)
{
    Arena own = { .task = arena->task };
    Run run = { shape, size, fixture_open(&own, NULL), { arena } };
    size_t before = own.size - own.room;
    Error error = test_catch(&own, run_passes, &run);
    size_t used = own.size - own.room - before;

    ck_assert_msg(error.kind == ERROR_NONE || error.kind == ERROR_LIMIT, "%s", error.message);
    if (getenv("SCALE_SIZE"))
        printf("%-23s %7u %4zu MB, ms:%s %s\n", shape->name, size, used >> 20, text_string(&run.report),
               error.message);
    arena_release(&own);
    return error.kind == ERROR_NONE ? used : 0;
}

TEST_EACH(memory_grows_with_the_size, COUNT_OF(shapes))
{
    const char *given = getenv("SCALE_SIZE");
    uint32_t size = given ? (uint32_t)strtoul(given, NULL, 10) : USUAL_SIZE;
    size_t small = measure(arena, &shapes[row], size), large = measure(arena, &shapes[row], GROWTH * size);

    (void)fflush(stdout);
    ck_assert_msg(large <= MOST_MEMORY_GROWTH * small, "%s: %zu bytes, then %zu", shapes[row].name, small,
                  large);
}
