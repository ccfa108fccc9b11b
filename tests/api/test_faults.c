/* Each allocation, check for cancellation and host call fails in turn. The job must end with that error, hold
 * no memory once it is freed (which ASan checks), and work again afterwards. */
#include "tests/api/jobs.h"
#include "translate/job.h"

/* Each turn repeats the work before its failure, so under sanitizers only every few allocations fail. */
enum { STRIDE = CORPUS_STRIDE == 1 ? 1 : 11 };

static void assert_plans_again(MinkeJob *job, const char *expected)
{
    const char *text = NULL;

    if (minke_optimize(job) != MINKE_OK || minke_plan_text(job, &text, NULL) != MINKE_OK ||
        strcmp(text, expected) != 0)
        ck_abort_msg("no recovery from: %s", minke_error(job).message);
    minke_job_free(job);
}

/* True when the failure was never reached. */
static bool came_through(MinkeJob *job, MinkeStatus status, uint64_t turn)
{
    bool is_through = job->task.allocations_to_failure > 0;

    if (status != (is_through ? MINKE_OK : MINKE_OUT_OF_MEMORY))
        ck_abort_msg("allocation %d gave status %d: %s", (int)turn, (int)status, minke_error(job).message);
    return is_through;
}

TEST(any_allocation_may_fail_in_reading_and_in_writing_a_minidump)
{
    const char *xml = example_text(arena, "customer_lookup");
    bool is_through = false;

    for (uint64_t turn = 1; !is_through; turn += STRIDE) {
        MinkeJob *job = minke_job_new();
        const char *text = NULL;

        job->task.allocations_to_failure = turn;
        minke_set(job, "disable_rule", "prune_columns");
        minke_add_text(job, "test.mdp", xml, strlen(xml));
        is_through = came_through(job, minke_minidump_text(job, true, &text, NULL), turn);
        minke_job_free(job);
    }
}

TEST_EACH(any_allocation_may_fail_in_planning, 2 * EXAMPLE_COUNT)
{
    const char *xml = example_text(arena, EXAMPLES[row / 2]);
    const char *expected = finish_plan(arena, job_of(xml));
    Arena scratch = { .task = arena->task };
    TestHost host = host_of(arena, xml);
    bool is_hosted = row % 2;
    bool is_through = false;

    host.arena = &scratch;
    host.replies_with_trees = true;
    for (uint64_t turn = 1; !is_through; turn += is_hosted ? 7 * STRIDE : STRIDE) {
        MinkeCache *cache = minke_cache_new(1 << 20);
        MinkeJob *job = is_hosted ? host_job(&host, cache) : minke_job_new();

        if (!is_hosted)
            minke_use_minidump(job, &host.dump);
        job->task.allocations_to_failure = turn;
        is_through = came_through(job, minke_optimize(job), turn);
        job->task.allocations_to_failure = 0;
        assert_plans_again(job, expected);
        minke_cache_free(cache);
        arena_release(&scratch);
    }
}

TEST(a_budget_is_kept_and_can_be_raised)
{
    const char *xml = example_text(arena, "top_customers");
    MinkeJob *job = job_of(xml);
    size_t budget = minke_statistics(job).peak_bytes;

    minke_limit_memory(job, budget, 0);
    ck_assert_int_eq(minke_optimize(job), MINKE_OUT_OF_MEMORY);
    ck_assert_uint_le(minke_statistics(job).peak_bytes, budget);
    minke_limit_memory(job, 0, 0);
    assert_plans_again(job, finish_plan(arena, job_of(xml)));
}

static bool count_down(void *checks)
{
    return --*(int *)checks == 0;
}

TEST_EACH(any_check_may_find_the_job_cancelled, EXAMPLE_COUNT)
{
    const char *xml = example_text(arena, EXAMPLES[row]);
    const char *expected = finish_plan(arena, job_of(xml));
    TestHost host = host_of(arena, xml);
    int checks = 0;

    for (int turn = 1; checks <= 0; turn++) {
        MinkeJob *job = minke_job_new();

        checks = turn;
        minke_use_minidump(job, &host.dump);
        minke_on_cancel(job, count_down, &checks);

        MinkeStatus status = minke_optimize(job);
        ck_assert_int_eq(status, checks > 0 ? MINKE_OK : MINKE_CANCELLED);
        minke_on_cancel(job, NULL, NULL);
        assert_plans_again(job, expected);
    }
}

TEST_EACH(any_call_of_the_host_may_fail, EXAMPLE_COUNT)
{
    const char *xml = example_text(arena, EXAMPLES[row]);
    const char *expected = finish_plan(arena, job_of(xml));
    TestHost host = host_of(arena, xml);
    bool is_through = false;

    while (!is_through) {
        MinkeCache *cache = minke_cache_new(1 << 20);
        MinkeJob *job = host_job(&host, cache);

        host.fetches = 0;
        host.failing_fetch++;

        MinkeStatus status = minke_optimize(job);
        is_through = host.fetches < host.failing_fetch;
        ck_assert_int_eq(status, is_through ? MINKE_OK : MINKE_HOST_FAILED);
        assert_plans_again(job, expected);
        minke_cache_free(cache);
    }
}

/* The examples use few of the optimizer's parts. So a sample of the public minidumps fail too, each at a few
 * allocations spread over its run. */
TEST(allocations_may_fail_all_over_the_corpus)
{
    enum { FILE_STRIDE = 7 * CORPUS_STRIDE, TURNS = 12, MOST_ALLOCATIONS = 20000 };
    const char **paths = test_list_files(arena, test_corpus_path(arena, ""), ".mdp");

    for (size_t i = 0; paths[i]; i++) {
        MinkeJob *job = i % FILE_STRIDE ? NULL : minke_job_new();

        if (!job)
            continue;
        minke_add_file(job, paths[i]);
        job->task.allocations_to_failure = MOST_ALLOCATIONS;

        uint64_t count =
            minke_optimize(job) == MINKE_OK ? MOST_ALLOCATIONS - job->task.allocations_to_failure : 0;
        for (uint64_t turn = 1 + i % 11; turn < count; turn += 1 + count / TURNS) {
            job->catalog_is_stale = true;
            arena_release(&job->plan_arena);
            job->task.allocations_to_failure = turn;
            came_through(job, minke_optimize(job), turn);
        }
        minke_job_free(job);
    }
}
