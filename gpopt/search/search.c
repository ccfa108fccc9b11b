/* The scheduler. */
#include "gpopt/search/search.h"

#include "gpopt/rules/hints.h"
#include "gpopt/search/report.h"
#include "gpopt/search/space.h"

/* Steps between two checks for cancellation. A step takes well under a microsecond. */
enum { CANCEL_INTERVAL = 256 };

static void run_jobs(Search *search)
{
    static JobStatus (*const functions[])(Search *, Job *) = {
#define X(id, function) job_##function,
        JOBS(X)
#undef X
    };

    for (uint32_t steps = 1; search->stack.count; steps++) {
        Job *job = &search->stack.items[search->stack.count - 1];

        if (functions[job->kind](search, job) == JOB_DONE)
            search->stack.count--;
        if (steps % CANCEL_INTERVAL == 0)
            gpos_check_cancelled(search->memo->opt->task);
    }
}

SearchResult search_best_plan(Optimizer *opt, const LogicalQuery *query)
{
    Job first_jobs[32];
    Search search = { memo_new(opt), { first_jobs, 0, COUNT_OF(first_jobs) } };
    Group *root = memo_insert(search.memo, query->root, query_needs(opt, query));
    Requirement requirement =
        requirement_of(goal_plain(query_writes(query) ? GOAL_ANY : GOAL_SINGLE), query->order);
    Goal *goal = goal_find(search.memo, root, &requirement);

    job_wait_for_goal(&search, root, goal);
    run_jobs(&search);
    return (SearchResult){ goal->winner, search.memo, goal, search.job_count,
                           .report = opt->trace && goal->winner ? search_report(&search, root, goal) : NULL };
}

static void choose_by_number(SearchResult *result, uint32_t number)
{
    result->space_size = space_size(result->memo, result->goal);
    if (number > result->space_size)
        gpos_raise(result->memo->opt->task, ERROR_INPUT, "plan_number is %u, but there are only %u plans",
                   number, (uint32_t)result->space_size);
    result->plan = space_plan(result->memo, result->goal, number - 1);
}

void search_conclude(SearchResult *result)
{
    Optimizer *opt = result->memo->opt;

    if (!result->plan)
        gpos_raise(opt->task, ERROR_UNSUPPORTED, "%s", search_explain_failure(result->memo));
    if (opt->settings->plan_number)
        choose_by_number(result, opt->settings->plan_number);
    hints_check(opt, result->plan);
}

const char *search_rule_name(uint32_t index)
{
    static const char *const steps[] = { RULE_INDEX_JOIN, RULE_SELECT_PARTITIONS, RULE_PARTIAL_INDEXES };
    RuleCursor cursor = { 0 };

    for (uint32_t i = 0; normalize_rule_name(i); i++)
        if (!index--)
            return normalize_rule_name(i);
    for (const Rule *rule; (rule = rule_next(&cursor));)
        if (!rule->essential && !index--)
            return rule->name;
    return index < COUNT_OF(steps) ? steps[index] : NULL;
}
