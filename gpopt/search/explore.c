/* The jobs that fill the memo. */
#include "gpopt/search/job.h"

/* Rules add members as it goes, and those are explored in turn. */
JobStatus job_explore_group(Search *search, Job *job)
{
    Group *group = job->group;

    if (job->step < group->members.count)
        return job_wait_for(search, (Job){ JOB_EXPLORE_MEMBER, .member = group->members.items[job->step++] });
    group->state = GROUP_EXPLORED;
    return JOB_DONE;
}

static JobStatus apply_next_rule(Search *search, Job *job, RuleStage stage)
{
    for (const Rule *rule; (rule = rule_next_for(&job->rules, stage, job->member->expr->op));)
        if (rule->essential || rule_is_enabled(search->memo->opt, rule->name))
            return job_wait_for(search, (Job){ JOB_APPLY_RULE, .member = job->member, .rule = rule });
    return JOB_DONE;
}

JobStatus job_explore_member(Search *search, Job *job)
{
    const Member *member = job->member;
    bool orders_joins = member->expr->op == OP_MULTI_JOIN;

    for (; job->step < member->input_count; job->step++) {
        Group *input = member->inputs[job->step];

        if (input->state == GROUP_NEW)
            return job_wait_for(search, (Job){ JOB_EXPLORE_GROUP, .group = input });
        if (orders_joins) { /* which starts from what each input costs, and where its rows lie */
            Requirement anything = requirement_of(goal_plain(GOAL_ANY), NULL);
            Goal *goal = goal_find(search->memo, input, &anything);

            if (!goal->done)
                return job_wait_for_goal(search, input, goal);
        }
    }
    if (!member->group->rows && !orders_joins)
        group_derive(search->memo, member);
    return apply_next_rule(search, job, RULE_EXPLORES);
}

JobStatus job_implement_group(Search *search, Job *job)
{
    Group *group = job->group;

    if (group->state == GROUP_NEW)
        return job_wait_for(search, (Job){ JOB_EXPLORE_GROUP, .group = group });
    if (job->step < group->members.count)
        return job_wait_for(search,
                            (Job){ JOB_IMPLEMENT_MEMBER, .member = group->members.items[job->step++] });
    group->state = GROUP_IMPLEMENTED;
    return JOB_DONE;
}

JobStatus job_implement_member(Search *search, Job *job)
{
    return apply_next_rule(search, job, RULE_IMPLEMENTS);
}

JobStatus job_apply_rule(Search *search, Job *job)
{
    Memo *memo = search->memo;
    const Group *group = job->member->group;
    uint32_t members = group->members.count;
    uint32_t physicals = group->physicals.count;

    memo->firing = job->rule;
    job->rule->apply(memo, job->member);
    if (group->members.count > members)
        rule_note_change(memo->opt, job->rule->name, job->member->expr, group->members.items[members]->expr);
    else if (group->physicals.count > physicals)
        rule_note_fired(memo->opt, job->rule->name);
    return JOB_DONE;
}
