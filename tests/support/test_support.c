#include "tests/support/test.h"

static void refuse(Arena *arena, const void *feature)
{
    gpos_raise(arena->task, ERROR_UNSUPPORTED, "%s is not supported", (const char *)feature);
}

TEST(a_raise_is_caught)
{
    assert_raises(arena, refuse, "flying", ERROR_UNSUPPORTED, "flying is not");
}

TEST(files_are_listed_in_order)
{
    const char **paths = test_list_files(arena, test_source_path(arena, "tests/support"), ".c");

    assert_contains(paths[0], "/files.c");
    assert_contains(test_read_file(arena, paths[1], NULL), "int main(void)");
}

TEST(the_corpus_is_found_when_it_is_there)
{
    const char *folder = test_corpus_path(arena, "classic/tpch");

    ck_assert(!folder == !test_list_files(arena, folder, ".mdp")[0]);
}
