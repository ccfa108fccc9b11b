/* A DXL plan in the words of Greenplum's EXPLAIN: the one form that every format is drawn from. */
#pragma once

#include "executor/executor.h"
#include "tools/session.h"

typedef VECTOR(const char *) Strings;

typedef struct PlanDetail {
    const char *label; /* "Hash Cond"; unique within an operator */
    const char *text;  /* "(a.x = b.x)" */
} PlanDetail;

typedef struct PlanOperator PlanOperator;
struct PlanOperator {
    const DxlNode *node;
    uint32_t id; /* its place in the description */
    uint32_t depth;
    const PlanOperator *parent;

    const char *name;     /* "Index Scan" */
    const char *title;    /* "Index Scan using orders_pkey on orders orders_1" */
    const char *relation; /* or NULL */
    const char *index;    /* or NULL */
    const char *subplan;  /* "SubPlan 1" when it is the root of one, else NULL */

    /* A Motion belongs to the slice that it sends from. Slice 0 receives the result. */
    uint32_t slice;
    uint32_t senders, receivers; /* 0 for any other operator */

    bool has_estimates;
    double startup_cost, total_cost, width;
    double rows;                    /* over all segments */
    const OperatorCounters *actual; /* or NULL */

    Strings outputs;
    VECTOR(PlanDetail) details;

    /* After static pruning, where the plan lists partitions. The total is 0 when unknown. */
    uint32_t partitions_kept, partitions_total;
    VECTOR(const PlanOperator *) selectors; /* that choose a dynamic scan's partitions */
};

typedef struct PlanDescription {
    VECTOR(PlanOperator *) operators; /* each one before its inputs, and those before its subplans */
    uint32_t slice_count;
    const char *direct_dispatch; /* the keys that choose the segments, or NULL */
} PlanDescription;

/* Describes a Plan element, with the figures of a run of it if there is one. It lives in the session. */
PlanDescription plan_describe(Session *session, const DxlNode *plan, const RunResult *run);
