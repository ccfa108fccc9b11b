/* A MultiJoin as a graph: its inputs are the vertices, and its conditions the edges.
 *
 * The right side of a left, semi or anti join is a dependent vertex. It joins alone and by its own condition,
 * to any set that holds the vertices which that condition reads. That one rule keeps every order legal. */
#pragma once

#include "gpopt/physical/plan.h"

/* A set of the first 64 edges. Placement, indexes and partition keys are tracked for those only. */
typedef uint64_t EdgeMask;

typedef struct Vertex {
    Group *group;
    JoinKind kind;
    const Scalar *condition; /* of a dependent vertex */
    Bitset required;         /* the vertices that it reads */
    double fanout;           /* the rows that it makes of each row */

    Bitset neighbors, edges;
    EdgeMask hashed;      /* the classes by which its cheapest plan is placed */
    EdgeMask indexed;     /* those by which an index can search it */
    EdgeMask partitioned; /* those that select its partitions */
    Bitset selected_by;   /* the vertices whose rows select its partitions by a filter */
    double probe_cost;    /* per search of such an index */
    double fetch_cost;    /* per row that such searches return and its own filter keeps */
} Vertex;

typedef struct Edge Edge;

/* One vertex's operand in a class of equal values. */
typedef struct Terminal {
    uint32_t vertex;
    const Scalar *operand;
    Edge *edge;
    double distinct;
    uint32_t rank;                     /* among its edge's terminals */
    const JoinKeyEstimate **estimates; /* by the other operand's rank, as far as they have been needed */
    bool dependent;                    /* its equality is part of its vertex's condition */
} Terminal;

typedef enum EdgeKind {
    EDGE_CLASS,     /* operands that are all equal: it applies whenever a join has some on each side */
    EDGE_FILTER,    /* any other conjunct: it applies once all of its vertices are joined */
    EDGE_DEPENDENT, /* a dependent vertex's condition */
} EdgeKind;

struct Edge {
    EdgeKind kind;
    Bitset vertices;
    const Scalar *conjunct;       /* a class's is one of its equalities */
    VECTOR(Terminal *) terminals; /* fewest distinct values first */
    bool transitive;              /* any two operands can stand in that equality */
    double selectivity;           /* of a filter */
};

typedef struct JoinGraph {
    Memo *memo;
    const Member *member;
    Vertex *vertices;
    uint32_t vertex_count;
    VECTOR(Edge *) edges; /* classes first */
    EdgeMask classes;
    EdgeMask visible; /* the classes that a parent of the MultiJoin can see */

    HashSet sets;
} JoinGraph;

/* The graph is connected: parts that no condition links become neighbors at their smallest vertices. */
JoinGraph *join_graph_build(Memo *memo, const Member *multi_join);

/* The operand that stands for a class within these vertices, or NULL. */
const Terminal *edge_terminal_in(const Edge *edge, Bitset vertices);
