/* Physical operators, and the plans that the search builds from them. */
#pragma once

#include "gpopt/memo/memo.h"

/* One way to run a member, whatever is required of it. The last four operators are enforcers: they have no
 * member, and their input is their own group under a weaker requirement. */
struct Physical {
    PhysicalOperator op;
    const Member *member;
    Group *const *inputs; /* in the order of the plan's; the member's subqueries are not among them */
    uint32_t input_count;
    uint32_t penalties;  /* how many settings and hints advise against it */
    Bitset selections;   /* the partition selectors that it runs */
    bool parallel;       /* parallel workers share its scan, its hash table or its branches */
    bool for_first_rows; /* it can win only where a Limit wants an order */
    union {
        const void *detail;
        const struct ScanPath *scan;
        const struct JoinMethod *join;
    };
};

/* Any plan with fewer penalties wins. */
typedef struct Cost {
    uint32_t penalties;
    double total;
} Cost;

struct Plan {
    const Physical *physical;
    Group *group;
    const Requirement *requirement;
    uint32_t variant;
    const Plan **inputs; /* the operator's, then a plan for each of the member's subqueries */

    Distribution distribution;
    const Order *order;
    Rewind rewind;
    bool has_motion;
    bool backward; /* an index scan's direction */

    double rows; /* on the busiest segment */
    Cost cost;
    double rescan_cost; /* of each execution after the first */
};

/* What an operator asks of one input. */
typedef struct Request {
    uint32_t input;
    Requirement requirement;
} Request;

/* An operator may have several variants: ways to place its inputs. The search tries each by asking
 * `require` once per input, and planning that input before it asks again. */
typedef struct PhysicalOps {
    uint32_t variants;
    /* The request comes filled in: input `step`, in any place and order. Returns false to give up. */
    bool (*require)(Memo *memo, const Plan *plan, uint32_t step, Request *request);
    /* Sets the distribution and order, which start as the first input's. Returns false to give up. */
    bool (*deliver)(Memo *memo, Plan *plan);
    /* The operator's own cost. It may also add penalties, and replace what it knows better. */
    double (*cost)(Memo *memo, Plan *plan);
    /* The share of its inputs' costs that it bears, where that is not all. */
    double (*input_share)(const Memo *memo, const Physical *physical);
} PhysicalOps;

#define X(id, name, behaviour, writer) extern const PhysicalOps behaviour;
PHYSICAL_OPERATORS(X) // NOLINT(readability-redundant-declaration)
#undef X

const PhysicalOps *physical_ops(PhysicalOperator op);
const char *physical_name(PhysicalOperator op);

/* Adds an operator over the member's own inputs to its group, and returns it for any further details. */
Physical *physical_add(Memo *memo, const Member *member, PhysicalOperator op);
void physical_uses(Memo *memo, Physical *physical, Feature feature);

static inline bool cost_is_less(Cost a, Cost b)
{
    return a.penalties != b.penalties ? a.penalties < b.penalties : a.total < b.total;
}

static inline const CostModel *memo_cost_model(const Memo *memo)
{
    return &memo->opt->settings->cost;
}

static inline const Expr *plan_expr(const Plan *plan)
{
    return plan->physical->member->expr;
}

static inline Volume plan_volume(const Plan *plan)
{
    return (Volume){ plan->rows, plan->group->width };
}

static inline uint32_t physical_subplan_count(const Physical *physical)
{
    return physical->member ? physical->member->subqueries.count : 0;
}

/* The share of its rows that the selectors leave a group. */
double selections_kept(const Memo *memo, Bitset selections);
bool plan_satisfies(Memo *memo, const Plan *plan, const Requirement *requirement);
/* The plan's required distribution, order and share of rows, for the input whose rows it hands on. Returns
 * false when that input cannot deliver them. */
bool request_pass_down(Memo *memo, const Plan *plan, Request *request);
/* The required distribution, if it keeps equal `keys` together; with none required, any that does. A step
 * that each segment takes alone needs nothing, and leaves any Motion to its parent. */
bool request_together(Memo *memo, const Plan *plan, ColList keys, bool per_segment, Request *request);
/* The share of a group's rows that is read by what stops after this many. */
float read_first_rows(const Group *group, double count);
/* A share of rows, rounded up to a power of two: each other value would be another goal to solve. */
float read_rounded(double read);
/* The share of its input that it reads, if it must finish the run of rows that agree on these columns. */
float read_whole_runs(const Plan *plan, ColSet columns);
/* A `deliver` function: a step that is meant for each segment is of no use on rows that are not spread. */
bool plan_runs_where_asked(Memo *memo, Plan *plan);
/* A `cost` function for an operator that only hands rows on. */
double plan_pass_cost(Memo *memo, Plan *plan);
/* An input's distribution in terms of `to`, whose columns stand where those of `from` do. */
Distribution plan_renamed_distribution(Optimizer *opt, const Plan *input, const ColId *from, ColList to);
/* Roughly how many columns a predicate tests per row. */
double predicate_weight(const Scalar *predicate);
