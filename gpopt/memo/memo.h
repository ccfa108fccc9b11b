/* The memo: groups of equivalent expressions, whose inputs are groups. */
#pragma once

#include "gpopt/algebra/rewrite.h"
#include "gpopt/props/requirement.h"

typedef struct Goal Goal;
typedef struct Physical Physical;
typedef struct Plan Plan;
typedef struct Rule Rule;

/* A logical expression in a group. */
typedef struct Member {
    const Expr *expr;
    Group *group;
    /* The expression's inputs; then the body of a With's or Consumer's CTE; then that of each subquery. */
    Group **inputs;
    uint32_t input_count;
    ScalarList subqueries;
    const Rule *made_by; /* NULL for a part of the normalized query */
} Member;

/* An output column that carries a partition key, so that dropping rows by it can drop partitions. */
typedef struct KeySource {
    ColId column;
    ColId key;
    const Expr *get;
    bool pads; /* dropping partitions does not drop those rows, but leaves them without their matches */
} KeySource;

/* Rows that lack their matches must reach no expression that could fail on them, as on a count of 0. */
static inline bool key_source_suits(KeySource source, const Expr *expr)
{
    return !source.pads || !(expr->props.own_traits & (TRAIT_MAY_FAIL | TRAIT_VOLATILE));
}

typedef VECTOR(KeySource) KeySourceList;

typedef enum GroupState { GROUP_NEW, GROUP_EXPLORED, GROUP_IMPLEMENTED } GroupState;

struct Group {
    uint32_t id;
    GroupState state;
    Expr reference; /* stands for the group in new expressions, and has its logical properties */
    ColSet needed;  /* the outputs that some parent reads */
    VECTOR(const Member *) members;

    bool is_limited; /* a Limit above this MultiJoin reads only its first rows... */
    ColId first_by;  /* ...in the order of this column, or of NO_COLUMN */

    /* Derived as it is explored. */
    Stats *stats;
    double rows, width;
    Equivalences equivalences;
    KeySourceList key_sources;

    VECTOR(const Physical *) physicals;
    Goal *goals;
    const Plan *cheapest; /* for all its rows, in any place and order; NULL until that is known */
};

/* A join's offer to choose a scan's partitions from the rows of the input that runs first. */
typedef struct Selection {
    const Expr *get;
    const Scalar *predicate;
    double kept; /* the expected share of the partitions */
} Selection;

typedef struct Memo {
    Optimizer *opt;
    VECTOR(Group *) groups;
    HashSet members;
    Group **cte_bodies; /* by the CTE's id */
    VECTOR(Selection) selections;
    const Rule *firing; /* the rule that is being applied */
    uint64_t join_pairs;
} Memo;

Memo *memo_new(Optimizer *opt);

/* The group of a tree, of which a parent reads `needed`. Known subtrees keep their groups. */
Group *memo_insert(Memo *memo, const Expr *tree, ColSet needed);
/* Adds an equivalent tree to a group, unless the memo has it. */
void memo_add(Memo *memo, Group *group, const Expr *tree);

static inline const Member *group_first(const Group *group)
{
    return group->members.items[0];
}

static inline const Props *group_props(const Group *group)
{
    return &group->reference.props;
}

static inline bool group_is_correlated(const Group *group)
{
    return expr_is_correlated(&group->reference);
}

/* A reference to the member's input group. */
static inline const Expr *member_input(const Member *member, uint32_t index)
{
    return &member->inputs[index]->reference;
}

/* Derives a group's statistics and the like from a member whose inputs have theirs. */
void group_derive(Memo *memo, const Member *member);
/* Can a selector for this scan drop rows of the group? */
bool group_can_select(const Group *group, const Expr *get);

/* The column that an input of the member's operator gives for this output, or NO_COLUMN. */
ColId member_source_column(const Member *member, uint32_t input, ColId column);
/* Sets `is_limited` for the MultiJoins whose rows stream to this Limit, or to a Window that stops early. */
void memo_announce_limit(Memo *memo, const Member *limit);
