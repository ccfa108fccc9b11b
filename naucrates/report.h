/* How a search went, in words, for `explain --why` and the plan explorer. The optimizer writes it only on
 * request. It refers to nothing of the optimizer's, so any layer may read it. */
#pragma once

#include "gpos/vector.h"

/* A goal: goals[goal] of groups[group]. */
typedef struct ReportLink {
    uint32_t group, goal;
} ReportLink;

/* One way to meet a goal. */
typedef struct ReportCandidate {
    const char *name; /* "HashJoin inner (a = b)", "Redistribute by (a)" */
    double cost;      /* with its inputs; only a lower bound if it was abandoned */
    /* Why it lost, when not simply by its whole cost: "abandoned at the bound", "discouraged"; else NULL. */
    const char *verdict;
    bool won;
    VECTOR(ReportLink) inputs; /* as far as it got */
} ReportCandidate;

/* One requirement that a group was optimized for. None of its candidates won if the search gave it up. */
typedef struct ReportGoal {
    const char *requirement; /* "hashed by (a), ordered by (b)", "any" */
    VECTOR(ReportCandidate) candidates;
} ReportGoal;

typedef struct ReportGroup {
    double rows;
    VECTOR(const char *) expressions; /* the logical ones, the original first: "Join inner [2, 5]" */
    VECTOR(ReportGoal) goals;
} ReportGroup;

/* One firing of a rule or pass. The trees are indented text, and either may be NULL. */
typedef struct ReportStep {
    const char *rule;
    const char *before, *after;
} ReportStep;

typedef struct ReportCounter {
    const char *name; /* "join pairs costed" */
    uint64_t count;
} ReportCounter;

typedef struct SearchReport {
    VECTOR(ReportGroup) groups;
    ReportLink root;
    VECTOR(ReportStep) trace; /* in order */
    VECTOR(ReportCounter) counters;
} SearchReport;
