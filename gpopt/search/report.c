#include "gpopt/search/report.h"

#include "gpopt/algebra/format.h"
#include "gpopt/physical/enforcers.h"
#include "gpopt/physical/join.h"
#include "gpopt/physical/scan.h"

static void describe_keys(Optimizer *opt, Text *out, const DistributionGoal *goal)
{
    for (uint32_t i = 0; i < goal->key_count; i++) {
        text_append(out, i ? ", " : " by (");
        format_column(opt, out, goal->keys[i].term);
    }
    text_append(out, goal->key_count ? ")" : "");
}

static const char *describe_requirement(Optimizer *opt, const Requirement *requirement)
{
    static const char *const places[] = {
        [GOAL_ANY] = "any",          [GOAL_ONCE] = "no copies",
        [GOAL_SINGLE] = "singleton", [GOAL_REPLICATED] = "replicated",
        [GOAL_SPREAD] = "spread",    [GOAL_HASHED] = "hashed",
        [GOAL_GROUPED] = "together",
    };
    Text text = { opt->arena };

    text_append(&text, places[requirement->distribution->kind]);
    describe_keys(opt, &text, requirement->distribution);
    text_append(&text, requirement->distribution->home == NO_COLUMN ? "" : ", where stored");
    if (requirement->order) {
        text_append(&text, ", ordered by ");
        format_order(opt, &text, requirement->order);
    }
    text_append(&text, requirement->rewind == REWIND_STORED ? ", stored"
                       : requirement->rewind                ? ", rewindable"
                                                            : "");
    BITSET_FOREACH (id, requirement->selections)
        text_printf(&text, ", under selector %u", id);
    text_append(&text, requirement->read < 1 ? ", first rows only" : "");
    return text_string(&text);
}

static const char *describe_plan(Optimizer *opt, const Plan *plan)
{
    static const char *const motions[] = { "Gather", "Broadcast", "Redistribute", "Random Motion",
                                           "Routed Motion" };
    const Physical *physical = plan->physical;
    const DistributionGoal *goal = plan->requirement->distribution;
    Text text = { opt->arena };

    text_append(&text,
                physical->op == PLAN_MOTION ? motions[motion_kind(goal)] : physical_name(physical->op));
    if (physical->op == PLAN_MOTION)
        describe_keys(opt, &text, goal);
    if (physical_ops(physical->op) == &scan_ops && physical->scan->searched &&
        physical->scan->searched->search.index)
        text_printf(&text, " using %s", physical->scan->searched->search.index->name);
    if (physical_ops(physical->op) == &join_ops)
        text_printf(&text, " [%u, %u]%s", physical->inputs[0]->id, physical->inputs[1]->id,
                    bitset_is_empty(physical->selections) ? "" : " selecting partitions");
    if (physical->member && physical->member != plan->group->members.items[0]) {
        text_append(&text, " for ");
        format_operator(opt, &text, plan_expr(plan));
    }
    return text_string(&text);
}

static ReportLink link_to(const Group *group, const Requirement *requirement)
{
    const Goal *goal = group->goals;

    while (&goal->requirement != requirement)
        goal = goal->next;
    return (ReportLink){ group->id, goal->number };
}

static ReportCandidate report_attempt(Optimizer *opt, const Goal *goal, Attempt attempt)
{
    const Plan *plan = attempt.plan;
    ReportCandidate candidate = { describe_plan(opt, plan), plan->cost.total, .won = plan == goal->winner };

    if (goal->winner && plan->cost.penalties > goal->winner->cost.penalties)
        candidate.verdict = "discouraged";
    else if (attempt.abandoned)
        candidate.verdict = "abandoned at the bound";
    for (uint32_t i = 0; i < plan->physical->input_count + physical_subplan_count(plan->physical); i++)
        if (plan->inputs[i])
            vector_push(opt->arena, &candidate.inputs,
                        link_to(plan->inputs[i]->group, plan->inputs[i]->requirement));
    return candidate;
}

static void report_goals(Optimizer *opt, ReportGroup *report, const Group *group)
{
    for (const Goal *goal = group->goals; goal; goal = goal->next)
        vector_push(opt->arena, &report->goals, (ReportGoal){ 0 });

    ReportGoal *entry = report->goals.items + report->goals.count;
    for (const Goal *goal = group->goals; goal; goal = goal->next) {
        (--entry)->requirement = describe_requirement(opt, &goal->requirement);
        if (goal->winner && !goal->attempts.count) /* it took over the weakest requirement's winner */
            vector_push(opt->arena, &entry->candidates, report_attempt(opt, goal, (Attempt){ goal->winner }));
        for (uint32_t i = 0; i < goal->attempts.count; i++)
            vector_push(opt->arena, &entry->candidates, report_attempt(opt, goal, goal->attempts.items[i]));
    }
}

static ReportGroup report_group(Optimizer *opt, const Group *group)
{
    ReportGroup report = { group->rows };

    for (uint32_t i = 0; i < group->members.count; i++) {
        const Member *member = group->members.items[i];
        Text text = { opt->arena };

        format_operator(opt, &text, member->expr);
        for (uint32_t input = 0; input < member->input_count; input++)
            text_printf(&text, "%s%u", input ? ", " : " [", member->inputs[input]->id);
        text_append(&text, member->input_count ? "]" : "");
        vector_push(opt->arena, &report.expressions, text_string(&text));
    }
    report_goals(opt, &report, group);
    return report;
}

const SearchReport *search_report(const Search *search, const Group *root, const Goal *goal)
{
    const Memo *memo = search->memo;
    Optimizer *opt = memo->opt;
    SearchReport *report = ARENA_NEW(opt->arena, SearchReport);
    const ReportCounter counters[] = {
        { "groups", memo->groups.count },
        { "expressions", memo->members.count },
        { "jobs", search->job_count },
        { "join pairs costed", memo->join_pairs },
        { "plans costed", search->plans_costed },
        { "plans abandoned at the bound", search->plans_pruned },
    };

    for (uint32_t i = 0; i < memo->groups.count; i++)
        vector_push(opt->arena, &report->groups, report_group(opt, memo->groups.items[i]));
    report->root = link_to(root, &goal->requirement);
    for (uint32_t i = 0; i < opt->firings.count; i++) {
        Firing firing = opt->firings.items[i];

        vector_push(opt->arena, &report->trace,
                    (ReportStep){ firing.rule, firing.before ? format_tree(opt, firing.before) : NULL,
                                  firing.after ? format_tree(opt, firing.after) : NULL });
    }
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        vector_push(opt->arena, &report->counters, counters[i]);
    return report;
}

static bool has_plan(const Group *group)
{
    for (const Goal *goal = group->goals; goal; goal = goal->next)
        if (goal->winner)
            return true;
    return !group->goals;
}

/* Inputs come before their parents, so the first group without a plan is where the trouble begins. */
const char *search_explain_failure(const Memo *memo)
{
    Text text = { memo->opt->arena };
    uint32_t id = 0;

    while (id + 1 < memo->groups.count && has_plan(memo->groups.items[id]))
        id++;

    const Expr *expr = group_first(memo->groups.items[id])->expr;
    if (expr->op == OP_WRITE)
        return "a change to a replicated table whose rows cannot be found on every segment alike";
    text_append(&text, expr->op == OP_GROUP_BY || expr->op == OP_WINDOW
                           ? "keys that can be neither hashed nor sorted, in "
                           : "an operator that the host cannot run: ");
    format_operator(memo->opt, &text, expr);
    return text_string(&text);
}
