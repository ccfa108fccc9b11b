/* The table of the dynamic program: for each set of vertices, its size and its few best join trees. */
#pragma once

#include "gpopt/joinorder/graph.h"

typedef struct JoinSet JoinSet;

/* One way to join a set. A dearer one is kept if its rows lie where a later join may want them. */
typedef struct JoinOption {
    double cost;
    EdgeMask hashed;
    JoinSet *sides[2];
    uint8_t inputs[2]; /* the option of each side */
    bool in_memo;
} JoinOption;

enum { OPTION_LIMIT = 3 };

/* What a set costs in each role, worked out once so that costing a pair is a few additions. */
typedef struct RoleCosts {
    float broadcast, redistribute;
    float probe, build, build_whole, output;
} RoleCosts;

struct JoinSet {
    Bitset vertices;
    Bitset open;        /* the edges that lead out of it */
    const Vertex *lone; /* its vertex, if it has only one */
    uint64_t aliases;   /* for hints */
    double rows, width;
    double share; /* 1 when every segment has all of its rows */
    RoleCosts as;
    Group *group; /* once it is in the memo */

    uint8_t option_count, best;
    JoinOption options[OPTION_LIMIT];
};

JoinSet *join_set_of_vertex(JoinGraph *graph, uint32_t index);
JoinSet *join_set_find(const JoinGraph *graph, Bitset vertices);
/* Makes `set` that of two that may be joined, without any option. Once it is published, it can be found. */
JoinSet *join_set_fill(JoinGraph *graph, JoinSet *set, const JoinSet *a, const JoinSet *b);
/* Estimates every key now, and returns whether filling a set of the first 64 vertices then changes nothing
 * else. */
bool join_sets_prepare_for_threads(JoinGraph *graph);
JoinSet *join_set_publish(JoinGraph *graph, JoinSet *set);
/* The same set, made and published only if it is new. */
JoinSet *join_set_unite(JoinGraph *graph, const JoinSet *a, const JoinSet *b);
double join_set_estimate(JoinGraph *graph, const JoinSet *a, const JoinSet *b);

/* Costs one split of a set whose sides may be joined. Changes only `set` and allocates nothing. */
void join_set_consider(const JoinGraph *graph, JoinSet *set, JoinSet *a, JoinSet *b);

static inline bool join_set_is_dependent(const JoinSet *set)
{
    return set->lone && set->lone->kind != JOIN_INNER;
}

static inline bool join_sets_may_join(const JoinSet *a, const JoinSet *b)
{
    if (join_set_is_dependent(a))
        return !join_set_is_dependent(b) && bitset_is_subset(a->lone->required, b->vertices);
    return !join_set_is_dependent(b) || bitset_is_subset(b->lone->required, a->vertices);
}

/* Is the edge's last vertex among these two sets? */
bool edge_closes(const Edge *edge, const JoinSet *a, const JoinSet *b);

/* The ways to fill the table. Each returns the set of all vertices. */
JoinSet *join_order_exhaustive(JoinGraph *graph); /* NULL when that would take more than the budget */
JoinSet *join_order_heuristic(JoinGraph *graph);

/* The vertices in the order in which a chain joins them for a Limit, or NULL where none would gain. */
JoinSet **join_order_chain(JoinGraph *graph);
