/* The jobs that find each goal's cheapest plan. */
#include "gpopt/physical/subplan.h"
#include "gpopt/physical/workers.h"
#include "gpopt/search/job.h"

#include <math.h>

/* Every plan has room for two inputs, so that the memory of one that lost serves most others. */
enum { SPARE_INPUTS_SIZE = 2 * sizeof(Plan *) };

/* Goals per group beyond which a new one settles for an enforcer. Each join of a long chain asks for another
 * distribution, and the first to ask are the nearest, which have the most to gain. */
enum { GOAL_LIMIT = 24 };
/* And beyond which a join adds no selector to those above it. Each that does doubles the goals below. */
enum { SELECTING_GOAL_LIMIT = 64 };

static const Physical enforcers[] = {
    { PLAN_MOTION, .input_count = 1 },
    { PLAN_SORT, .input_count = 1 },
    { PLAN_INCREMENTAL_SORT, .input_count = 1 },
    { PLAN_MATERIALIZE, .input_count = 1 },
};

Goal *goal_find(Memo *memo, Group *group, const Requirement *requirement)
{
    for (Goal *goal = group->goals; goal; goal = goal->next)
        if (requirement_equal(&goal->requirement, requirement))
            return goal;

    Goal *goal = arena_alloc(memo->opt->arena, sizeof *goal);
    *goal =
        (Goal){ *requirement, .number = group->goals ? group->goals->number + 1 : 0, .next = group->goals };
    group->goals = goal;
    return goal;
}

static bool wants_all_rows(const Requirement *requirement)
{
    return requirement->read == 1 && bitset_is_empty(requirement->selections);
}

/* On a single node, the only Motion is the one that gathers from parallel workers. */
static bool motion_reaches(const Settings *settings, const DistributionGoal *goal)
{
    return settings->can.motions ? goal->kind != GOAL_ANY
                                 : goal->kind == GOAL_SINGLE && settings_have_workers(settings);
}

static bool enforcer_helps(const Settings *settings, PhysicalOperator op, const Requirement *requirement)
{
    if (op == PLAN_MOTION)
        return motion_reaches(settings, requirement->distribution) && requirement->rewind == REWIND_NONE;
    if (op == PLAN_MATERIALIZE)
        return requirement->rewind != REWIND_NONE;
    return requirement->order && (op == PLAN_SORT || settings->can.incremental_sort);
}

/* With workers, each order may be asked for under three distributions. */
static bool enforcer_will_do(const Memo *memo, const Job *job)
{
    uint32_t limit = settings_have_workers(memo->opt->settings) ? 3 * GOAL_LIMIT : GOAL_LIMIT;

    return job->goal->requirement.rewind == REWIND_STORED || (job->goal->winner && job->goal->number > limit);
}

static bool is_worth_trying(const Goal *goal, const Physical *physical)
{
    if (physical->parallel && goal->requirement.distribution->kind != GOAL_SPREAD)
        return false;
    if (physical->for_first_rows && (!goal->requirement.order || goal->requirement.read == 1))
        return false;
    return goal->number <= SELECTING_GOAL_LIMIT || bitset_is_empty(physical->selections) ||
           bitset_is_empty(goal->requirement.selections);
}

/* Enforcers go first: they build on plans that are known, and so give the others a bound at once. */
static const Physical *next_physical(const Memo *memo, Job *job)
{
    const Requirement *requirement = &job->goal->requirement;

    for (; job->step < COUNT_OF(enforcers); job->step++)
        if (enforcer_helps(memo->opt->settings, enforcers[job->step].op, requirement))
            return &enforcers[job->step++];

    while (job->step - COUNT_OF(enforcers) < job->group->physicals.count && !enforcer_will_do(memo, job)) {
        const Physical *physical = job->group->physicals.items[job->step++ - COUNT_OF(enforcers)];

        if (is_worth_trying(job->goal, physical))
            return physical;
    }
    return NULL;
}

/* The same rows in any order, and in any place unless that would rule out parallel workers. */
static Requirement easier_than(const Memo *memo, const Requirement *requirement)
{
    Requirement easier = requirement_weakest(requirement);

    if (goal_uses_workers(memo, requirement->distribution) && (requirement->order || requirement->rewind))
        easier.distribution = requirement->distribution;
    return easier;
}

/* Workers may beat the best plan of one process, but only if that costs more than it does to start them. */
static bool may_be_beaten(const Memo *memo, const Goal *goal)
{
    return goal_uses_workers(memo, goal->requirement.distribution) && !goal->requirement.order &&
           !goal->requirement.rewind && goal->winner->cost.total > memo_cost_model(memo)->motion_start;
}

static bool keeps_losers(const Optimizer *opt)
{
    return opt->trace || opt->settings->plan_number;
}

/* No plan beats the winner of the weakest requirement, so that one is found first, and often suffices. */
JobStatus job_optimize_group(Search *search, Job *job)
{
    Group *group = job->group;
    Goal *goal = job->goal;
    bool is_settled = false;

    if (group->state != GROUP_IMPLEMENTED)
        return job_wait_for(search, (Job){ JOB_IMPLEMENT_GROUP, .group = group });
    if (!job->step) {
        Requirement weaker = easier_than(search->memo, &goal->requirement);
        Goal *easier = goal_find(search->memo, group, &weaker);

        if (easier != goal && !easier->done)
            return job_wait_for_goal(search, group, easier);
        if (easier->winner && plan_satisfies(search->memo, easier->winner, &goal->requirement))
            goal->winner = easier->winner;
        is_settled = goal->winner && !may_be_beaten(search->memo, goal);
        if (goal->winner && !is_settled && keeps_losers(search->memo->opt))
            vector_push(search->memo->opt->arena, &goal->attempts, (Attempt){ goal->winner });
    }

    const Physical *physical = is_settled ? NULL : next_physical(search->memo, job);
    if (physical)
        return job_wait_for(
            search, (Job){ JOB_OPTIMIZE_PHYSICAL, .group = group, .goal = goal, .physical = physical });
    if (goal->requirement.distribution->kind == GOAL_ANY && !goal->requirement.order &&
        !goal->requirement.rewind && wants_all_rows(&goal->requirement))
        group->cheapest = goal->winner;
    goal->done = true;
    return JOB_DONE;
}

static Group *input_group(const Plan *plan, uint32_t index)
{
    const Physical *physical = plan->physical;

    if (!physical->member)
        return plan->group;
    if (index < physical->input_count)
        return physical->inputs[index];
    return physical->member->inputs[index];
}

static double input_share(const Memo *memo, const Plan *plan)
{
    const PhysicalOps *ops = physical_ops(plan->physical->op);

    return ops->input_share ? ops->input_share(memo, plan->physical) : 1;
}

/* Each selector reaches its scan through the one input that can have its rows dropped. */
static void route_selections(Memo *memo, const Plan *plan, const Group *input, Requirement *requirement)
{
    BITSET_FOREACH (id, plan->requirement->selections)
        if (group_can_select(input, memo->selections.items[id].get))
            requirement->selections = bitset_add(memo->opt->arena, requirement->selections, id);
}

static bool selections_have_arrived(const Plan *plan)
{
    BITSET_FOREACH (id, plan->requirement->selections) {
        bool arrived = !plan->physical->input_count;

        for (uint32_t i = 0; i < plan->physical->input_count && !arrived; i++)
            arrived = bitset_has(plan->inputs[i]->requirement->selections, id);
        if (!arrived)
            return false;
    }
    return true;
}

static bool make_request(Memo *memo, const Plan *plan, uint32_t step, Request *request)
{
    const Physical *physical = plan->physical;

    *request = (Request){ step, requirement_of(goal_plain(GOAL_ANY), NULL) };
    if (step >= physical->input_count) {
        subplan_require(memo, plan, step - physical->input_count, &request->requirement);
        return true;
    }
    if (!physical_ops(physical->op)->require(memo, plan, step, request))
        return false;

    /* What is correlated runs again for each outer row, and with it the inputs that are not. */
    const Group *input = input_group(plan, request->input);
    if (group_is_correlated(plan->group) && !group_is_correlated(input) && input_share(memo, plan) &&
        !request->requirement.rewind)
        request->requirement.rewind =
            group_first(input)->expr->op == OP_GET ? REWIND_POSSIBLE : REWIND_STORED;
    route_selections(memo, plan, input, &request->requirement);
    request_break_ties(memo, plan, &request->requirement);
    return true;
}

/* What the plan will cost at least: its inputs so far, and the cheapest plans of the others. */
static Cost lower_bound(const Memo *memo, const Plan *plan)
{
    const Physical *physical = plan->physical;
    Cost bound = plan->cost;

    if (physical->input_count <= 2 && input_share(memo, plan) &&
        !goal_uses_workers(memo, plan->requirement->distribution) && wants_all_rows(plan->requirement) &&
        bitset_is_empty(physical->selections) && physical->op != PLAN_LIMIT) {
        for (uint32_t i = 0; i < physical->input_count; i++) {
            const Plan *cheapest = plan->inputs[i] ? NULL : input_group(plan, i)->cheapest;

            bound.penalties += cheapest ? cheapest->cost.penalties : 0;
            bound.total += cheapest ? cheapest->cost.total : 0;
        }
    }
    return bound;
}

static bool cannot_win(const Memo *memo, const Job *job)
{
    return job->goal->winner && !memo->opt->settings->plan_number &&
           !cost_is_less(lower_bound(memo, job->plan), job->goal->winner->cost);
}

static void take_input(const Memo *memo, Plan *plan, uint32_t index, const Plan *input)
{
    double share = input_share(memo, plan);

    plan->inputs[index] = input;
    if (!share)
        return;
    plan->cost.penalties += input->cost.penalties;
    plan->cost.total += share * input->cost.total;
    plan->rescan_cost += input->rescan_cost;
    plan->has_motion |= input->has_motion;
    if (input->rewind == REWIND_NONE && index < plan->physical->input_count)
        plan->rewind = REWIND_NONE;
}

static bool deliver(Memo *memo, Plan *plan)
{
    const PhysicalOps *ops = physical_ops(plan->physical->op);

    if (plan->physical->input_count) {
        plan->distribution = plan->inputs[0]->distribution;
        plan->order = plan->inputs[0]->order;
    }
    if (!selections_have_arrived(plan) || (ops->deliver && !ops->deliver(memo, plan)))
        return false;
    if (plan->physical->member)
        plan_settle_placement(memo, plan);
    return true;
}

/* A factor between 1/1000 and 1000. */
static double cost_noise(const Memo *memo, const Plan *plan)
{
    uint32_t hash = hash_mix(memo->opt->settings->cost_noise_seed,
                             (uint64_t)plan->group->id << 32 | plan->physical->op << 8 | plan->variant);

    if (plan->physical->input_count)
        hash = hash_mix(hash, (uint64_t)plan->inputs[0]->group->id << 32 |
                                  bitset_count(plan->physical->selections));
    return pow(1000, hash % 2001 / 1000.0 - 1);
}

static void add_own_cost(Memo *memo, Plan *plan)
{
    const Requirement *requirement = plan->requirement;

    plan->rows = plan->group->rows * requirement->read * selections_kept(memo, requirement->selections) *
                 plan->distribution.share;

    double own = physical_ops(plan->physical->op)->cost(memo, plan) + subplans_cost(memo, plan);
    if (memo->opt->settings->cost_noise_seed)
        own *= cost_noise(memo, plan);
    plan->cost.total += own;
    plan->rescan_cost = plan->rewind == REWIND_STORED ? cost_reread(memo_cost_model(memo), plan_volume(plan))
                                                      : plan->rescan_cost + own;
}

static void record(Search *search, Job *job, bool abandoned)
{
    Optimizer *opt = search->memo->opt;
    Goal *goal = job->goal;
    Plan *plan = job->plan;
    bool wins = !abandoned && (!goal->winner || cost_is_less(plan->cost, goal->winner->cost));
    bool keeps_all = keeps_losers(opt);

    search->plans_pruned += abandoned;
    search->plans_costed += !abandoned;
    if (wins)
        goal->winner = plan;
    if (keeps_all)
        vector_push(opt->arena, &goal->attempts, (Attempt){ plan, .abandoned = abandoned });
    if (wins || keeps_all)
        job->plan = NULL; /* it is kept, so the next variant needs its own */
}

static void start_variant(Search *search, Job *job, uint32_t variant)
{
    size_t inputs_size =
        (job->physical->input_count + physical_subplan_count(job->physical)) * sizeof(Plan *);
    Plan *plan = job->plan;

    if (!plan && inputs_size <= SPARE_INPUTS_SIZE) {
        plan = search->spare;
        search->spare = NULL;
    }
    if (!plan)
        plan =
            arena_alloc(search->memo->opt->arena,
                        sizeof *plan + (inputs_size > SPARE_INPUTS_SIZE ? inputs_size : SPARE_INPUTS_SIZE));
    *plan = (Plan){ job->physical,
                    job->group,
                    &job->goal->requirement,
                    variant,
                    memset(plan + 1, 0, inputs_size),
                    .rewind = REWIND_POSSIBLE,
                    .cost = { job->physical->penalties } };
    job->plan = plan;
    job->step = 0;
}

/* Plans the variant's inputs one by one, and then costs it. */
static JobStatus continue_variant(Search *search, Job *job)
{
    Memo *memo = search->memo;
    Plan *plan = job->plan;
    uint32_t own_inputs = job->physical->input_count;
    uint32_t all_inputs = own_inputs + physical_subplan_count(job->physical);

    for (;; job->step++) {
        Request request;

        if (job->step == own_inputs && !job->awaited && !deliver(memo, plan))
            return JOB_DONE;
        if (job->step == all_inputs)
            break;
        if (!job->awaited) {
            if (!make_request(memo, plan, job->step, &request))
                return JOB_DONE;
            if (cannot_win(memo, job)) {
                plan->cost = lower_bound(memo, plan);
                record(search, job, true);
                return JOB_DONE;
            }
            job->input = request.input;
            job->awaited = goal_find(memo, input_group(plan, job->input), &request.requirement);
            if (!job->awaited->done)
                return job_wait_for_goal(search, input_group(plan, job->input), job->awaited);
        }

        const Plan *winner = job->awaited->winner;
        job->awaited = NULL;
        if (!winner)
            return JOB_DONE;
        take_input(memo, plan, job->input, winner);
    }
    subplans_taint(plan);
    if (plan_satisfies(memo, plan, plan->requirement)) {
        add_own_cost(memo, plan);
        record(search, job, false);
    }
    return JOB_DONE;
}

JobStatus job_optimize_physical(Search *search, Job *job)
{
    uint32_t variants =
        search->memo->opt->settings->can.motions ? physical_ops(job->physical->op)->variants : 1;

    for (; job->variant < variants; job->variant++) {
        if (!job->awaited)
            start_variant(search, job, job->variant);
        if (continue_variant(search, job) == JOB_SUSPENDED)
            return JOB_SUSPENDED;
    }
    if (job->plan)
        search->spare = job->plan;
    return JOB_DONE;
}
