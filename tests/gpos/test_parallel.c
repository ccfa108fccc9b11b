#include "gpos/parallel.h"
#include "tests/support/test.h"

static void count_visit(void *visits, size_t index)
{
    ((uint8_t *)visits)[index]++;
}

TEST(each_index_is_visited_once_on_any_number_of_threads)
{
    static const uint32_t threads[] = { 0, 1, 2, 7, 256 };
    static const size_t counts[] = { 0, 1, 5, 10007 };

    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        for (size_t j = 0; j < COUNT_OF(counts); j++) {
            uint8_t *visits = ARENA_ARRAY(arena, uint8_t, counts[j] + 1);
            size_t once = 0;

            gpos_parallel_for(threads[i], counts[j], count_visit, visits);
            while (once < counts[j] && visits[once] == 1)
                once++;
            ck_assert(once == counts[j] && !visits[once]);
        }
    }
}
