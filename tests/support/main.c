/* The main of every C test program, and the fixture around each test. */
#include "tests/support/test.h"

#include <pthread.h>
#include <stdlib.h>

/* Seconds. Only a hang takes this long, even under sanitizers on a busy machine. */
static const double TEST_TIMEOUT = 300;

static Suite *suite;

void test_register(const TTest *test, int rows)
{
    TCase *own_case = tcase_create(test->name);

    if (!suite)
        suite = suite_create("minke");
    tcase_set_timeout(own_case, TEST_TIMEOUT);
    tcase_add_loop_test(own_case, test, 0, rows);
    suite_add_tcase(suite, own_case);
}

typedef struct Call {
    void (*body)(Arena *arena, const void *argument);
    Arena *arena;
    const void *argument;
} Call;

static void make_call(void *argument)
{
    const Call *call = argument;

    call->body(call->arena, call->argument);
}

Error test_catch(Arena *arena, void (*body)(Arena *arena, const void *argument), const void *argument)
{
    Error error = { .kind = ERROR_NONE };

    (void)gpos_try(arena->task, make_call, &(Call){ body, arena, argument }, &error);
    return error;
}

void test_on_thread(size_t stack, void *(*body)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;

    ck_assert(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, stack) == 0);
    ck_assert(pthread_create(&thread, &attributes, body, argument) == 0 && pthread_join(thread, NULL) == 0);
    pthread_attr_destroy(&attributes);
}

typedef struct Row {
    TestBody *body;
    int number;
} Row;

static void run_row(Arena *arena, const void *argument)
{
    const Row *row = argument;

    row->body(arena, row->number);
}

void test_run(TestBody *body, int row)
{
    Task task = { 0 };
    Arena arena = { .task = &task };
    Error error = test_catch(&arena, run_row, &(Row){ body, row });

    ck_assert_msg(error.kind == ERROR_NONE, "raised at %s:%u: %s", error.file ? error.file : "", error.line,
                  error.message);
    arena_release(&arena);
}

int main(void)
{
    SRunner *runner = srunner_create(suite);

    srunner_run_all(runner, CK_ENV);

    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
