#include "tests/support/test.h"

#include <limits.h>

static void raise_long_message(Arena *arena, const void *argument)
{
    (void)argument;
    gpos_raise(arena->task, ERROR_DATA, "overflow %2000d", 1);
}

static void catch_and_rethrow(Arena *arena, const void *argument)
{
    Error error = test_catch(arena, raise_long_message, argument);

    error.line = 7;
    gpos_rethrow(arena->task, &error);
}

TEST(an_error_unwinds_to_the_innermost_try)
{
    Error error = test_catch(arena, catch_and_rethrow, NULL);

    ck_assert(error.kind == ERROR_DATA && error.line == 7);
    ck_assert_uint_eq(strlen(error.message), sizeof error.message - 1);
}

static bool read_flag(void *flag)
{
    return *(bool *)flag;
}

static void poll(Arena *arena, const void *argument)
{
    (void)argument;
    gpos_check_cancelled(arena->task);
}

TEST(a_task_ends_once_it_is_cancelled)
{
    bool cancelled = false;

    poll(arena, NULL);
    arena->task->is_cancelled = read_flag;
    arena->task->cancel_argument = &cancelled;
    poll(arena, NULL);
    cancelled = true;
    assert_raises(arena, poll, NULL, ERROR_CANCELLED, "cancelled");
}

typedef struct Descent {
    Task task;
    Error error;
    size_t depth;
} Descent;

enum { FRAME_BYTES = 256 };

static void descend(void *argument)
{
    Descent *descent = argument;
    volatile char frame[FRAME_BYTES] = { 0 };

    gpos_check_stack(&descent->task);
    if (++descent->depth < INT_MAX)
        descend(descent);
    frame[1] = frame[0];
}

static void *try_descending(void *argument)
{
    Descent *descent = argument;

    (void)gpos_try(&descent->task, descend, descent, &descent->error);
    return NULL;
}

TEST(recursion_stops_at_the_stated_limit)
{
    Descent descent = { .task.stack_limit = 100 * FRAME_BYTES };

    try_descending(&descent);
    ck_assert_int_eq(descent.error.kind, ERROR_LIMIT);
    ck_assert(descent.depth > 10 && descent.depth <= 100);
}

TEST_EACH(recursion_stops_before_a_small_stack_ends, 2)
{
    Descent descent = { .task.stack_limit = row ? SIZE_MAX : 0 };

    test_on_thread(128 << 10, try_descending, &descent);
    ck_assert_int_eq(descent.error.kind, ERROR_LIMIT);
    ck_assert_uint_gt(descent.depth, 10);
}
