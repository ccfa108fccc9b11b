/* The search's jobs. A job runs until it needs another, starts that one, and is resumed when it is done.
 * The stack of suspended jobs takes the place of recursion. */
#pragma once

#include "gpopt/rules/rule.h"

#define JOBS(X)                             \
    X(EXPLORE_GROUP, explore_group)         \
    X(EXPLORE_MEMBER, explore_member)       \
    X(IMPLEMENT_GROUP, implement_group)     \
    X(IMPLEMENT_MEMBER, implement_member)   \
    X(OPTIMIZE_GROUP, optimize_group)       \
    X(OPTIMIZE_PHYSICAL, optimize_physical) \
    X(APPLY_RULE, apply_rule)

typedef enum JobKind {
#define X(id, function) JOB_##id,
    JOBS(X)
#undef X
} JobKind;

/* A plan that was tried for a goal. They are kept only for a trace, or to count the plans. */
typedef struct Attempt {
    const Plan *plan;
    uint64_t variations; /* the plans that differ from it only in their inputs; 0 until counted */
    bool abandoned;      /* at the bound, with only a lower bound for its cost */
} Attempt;

/* A group under one requirement. */
struct Goal {
    Requirement requirement;
    const Plan *winner; /* NULL when there is no plan */
    bool done;
    uint32_t number; /* of its group's older goals */
    Goal *next;
    VECTOR(Attempt) attempts;
};

typedef struct Job {
    JobKind kind;
    uint32_t step; /* how far it has come */
    Group *group;
    union {
        const Member *member;
        Goal *goal;
    };
    union {
        RuleCursor rules;
        const Rule *rule;
        const Physical *physical;
    };

    /* The plan under construction, and the goal that it awaits for one of its inputs. */
    Plan *plan;
    uint32_t variant, input;
    Goal *awaited;
} Job;

typedef struct Search {
    Memo *memo;
    VECTOR(Job) stack;
    Plan *spare; /* the memory of a plan that lost */
    uint32_t job_count;
    uint64_t plans_costed, plans_pruned;
} Search;

typedef enum JobStatus { JOB_DONE, JOB_SUSPENDED } JobStatus;

#define X(id, function) JobStatus job_##function(Search *search, Job *job);
JOBS(X)
#undef X

/* Starts a job, which moves the stack: the caller must return what this returns at once. */
static inline JobStatus job_wait_for(Search *search, Job job)
{
    search->job_count++;
    vector_push(search->memo->opt->arena, &search->stack, job);
    return JOB_SUSPENDED;
}

/* The group's goal for the requirement, which is new and not done when it has had none. */
Goal *goal_find(Memo *memo, Group *group, const Requirement *requirement);

static inline JobStatus job_wait_for_goal(Search *search, Group *group, Goal *goal)
{
    return job_wait_for(search, (Job){ JOB_OPTIMIZE_GROUP, .group = group, .goal = goal });
}
