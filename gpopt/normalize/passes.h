/* The passes. Each takes one tree, the query's or a CTE's, and also treats the subqueries in it. */
#pragma once

#include "gpopt/normalize/normalize.h"

const Expr *unnest_subqueries(Optimizer *opt, const Expr *tree);
const Expr *push_predicates(Optimizer *opt, const Expr *tree);
const Expr *lift_fallible_columns(Optimizer *opt, const Expr *tree);
const Expr *sink_constant_subqueries(Optimizer *opt, const Expr *tree);
const Expr *filter_groups_sideways(Optimizer *opt, const Expr *tree);
const Expr *prepare_full_joins(Optimizer *opt, const Expr *tree);
const Expr *apply_local_rules(Optimizer *opt, const Expr *tree);
const Expr *gather_joins(Optimizer *opt, const Expr *tree);

/* Also notes in each CTE the columns that this tree's consumers need. */
const Expr *prune_columns(Optimizer *opt, const Expr *tree, ColSet needed);

typedef VECTOR(Cte *) CteList;

/* The CTEs that the tree reads, directly or not, each before those that it reads; counts their consumers. */
CteList ctes_in_use(Optimizer *opt, const Expr *tree);
/* Inlines those with outer references, from the inside out. No copy of a tree around one could rename them.
 */
const Expr *inline_correlated_ctes(Optimizer *opt, const Expr *tree);
/* Inlines the CTEs that there is no reason, or no way, to share. */
const Expr *inline_plain_ctes(Optimizer *opt, const Expr *tree);
/* Inlines those that cost more to share, and filters the rest by what their consumers keep. */
const Expr *inline_ctes_by_cost(Optimizer *opt, const Expr *tree);
/* Makes one CTE of aggregates that read the same tables. */
const Expr *fuse_aggregates(Optimizer *opt, const Expr *tree);
/* Makes CTEs of subtrees that stand twice, where that saves much. */
const Expr *share_repeated_trees(Optimizer *opt, const Expr *tree);
/* Puts a With for each CTE at the lowest operator above all of its consumers. */
const Expr *place_ctes(Optimizer *opt, const Expr *tree);

/* A rewrite of one operator. `apply` returns NULL when it does not apply. */
typedef struct NormalizeRule {
    const char *name;
    Operator root;
    const Expr *(*apply)(Optimizer *opt, const Expr *expr);
} NormalizeRule;

extern const NormalizeRule local_rules[]; /* ends with a zeroed entry */

/* Those of them that are in rankings.c. */
const Expr *limit_numbered_rows(Optimizer *opt, const Expr *select);
const Expr *stop_window_early(Optimizer *opt, const Expr *select);

/* Steps within passes that have names of their own. The first is also a pass. */
#define PASS_LIFT "lift_fallible_columns"
#define RULE_INFER_PREDICATES "infer_predicates"
#define RULE_SIMPLIFY_OUTER_JOIN "simplify_outer_join"
#define RULE_LEFT_JOIN_TO_ANTI_JOIN "left_join_to_anti_join"
#define RULE_DETECT_CONTRADICTION "detect_contradiction"
#define RULE_REMOVE_UNUSED_JOIN "remove_unused_join"
#define RULE_SEARCH_BY_SUBQUERY "search_by_subquery"
#define RULE_JOIN_BY_SUBQUERY "join_by_subquery"
#define RULE_PULL_UP_CORRELATION "pull_up_correlation"
#define RULE_JOIN_WITH_DOMAIN "join_with_domain"
