/* All that a C test needs. A test file only defines tests, which register themselves with the shared main:
 *
 *     TEST(an_empty_set_has_no_member)
 *     {
 *         ck_assert(!bitset_has(bitset_first(arena, 0), 0));
 *     }
 *
 * Each test runs in its own process, with a fresh `arena` and its task (`arena->task`). An error that it
 * raises and does not expect fails it. CK_RUN_CASE=name runs one test, and CK_FORK=no suits a debugger. */
#pragma once

#include "gpos/arena.h"

#include <check.h>

typedef void TestBody(Arena *arena, int row);

void test_register(const TTest *test, int rows);
void test_run(TestBody *body, int row);

/* Runs once for each `row` below `rows`, for tables of cases and for seeds. */
#define TEST_EACH(name, rows)                                      \
    static TestBody name##_body;                                   \
    START_TEST(name)                                               \
    {                                                              \
        test_run(name##_body, _i);                                 \
    }                                                              \
    END_TEST                                                       \
    __attribute__((constructor)) static void name##_register(void) \
    {                                                              \
        test_register(name, (int)(rows));                          \
    }                                                              \
    static void name##_body(__attribute__((unused)) Arena *arena, __attribute__((unused)) int row)

#define TEST(name) TEST_EACH(name, 1)

/* What body(arena, argument) raises; its kind is ERROR_NONE if it returns. */
Error test_catch(Arena *arena, void (*body)(Arena *arena, const void *argument), const void *argument);

/* Runs body(argument) to its end on a new thread whose stack has this many bytes. */
void test_on_thread(size_t stack, void *(*body)(void *), void *argument);

#define assert_contains(text, fragment)                                                        \
    do {                                                                                       \
        const char *text_ = (text), *fragment_ = (fragment);                                   \
        ck_assert_msg(strstr(text_, fragment_), "\"%.1500s\" lacks \"%s\"", text_, fragment_); \
    } while (0)

#define assert_raises(arena, body, argument, error_kind, fragment)                               \
    do {                                                                                         \
        Error raised_ = test_catch((arena), (body), (argument));                                 \
        ck_assert_msg(raised_.kind == (error_kind), "expected %s, got kind %d: %s", #error_kind, \
                      (int)raised_.kind, raised_.message);                                       \
        assert_contains(raised_.message, (fragment));                                            \
    } while (0)

/* The path of something in the checkout, such as "data/minidumps". */
const char *test_source_path(Arena *arena, const char *relative);

/* The path of something in ../shared, or in its unpacked corpus ("" for the whole). Where ../shared is
 * absent these say so and return NULL, and the test should return. */
const char *test_shared_path(Arena *arena, const char *relative);
const char *test_corpus_path(Arena *arena, const char *relative);

/* The files at any depth under a folder whose names end in `suffix`, sorted, then NULL. A NULL folder has
 * none. */
const char **test_list_files(Arena *arena, const char *folder, const char *suffix);

/* A file's bytes, terminated. `length` may be NULL. */
const char *test_read_file(Arena *arena, const char *path, size_t *length);
