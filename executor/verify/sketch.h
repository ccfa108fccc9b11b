/* A query reduced to what rows must look like to get through it: one row per scan, with a variable for each
 * of its columns, and the query's predicates as goals over those variables. A sketch only guides the making
 * of data, so it may be as rough as it likes. */
#pragma once

#include "executor/verify/constraints.h"
#include "executor/verify/dice.h"

/* Scans that need not contribute a row: a subquery, or the padded side of an outer join. */
typedef struct Scope {
    uint32_t parent;
    bool is_negated; /* the result has more rows without it, as under NOT EXISTS */
} Scope;

typedef struct Variable {
    Oid type;
    int32_t typmod;
    bool nullable, is_key, is_constrained;
    uint32_t scope;
    uint32_t scan; /* UINT32_MAX for a value that the query computes */
    ColId family;  /* leads to the variable that holds the constants of all those compared with it */
    SqlValueList constants;
} Variable;

typedef struct SketchScan {
    uint32_t table; /* an index into the query's relations */
    uint32_t scope;
    ColId first; /* the variable of place 0; the others follow */
} SketchScan;

typedef enum GoalKind { GOAL_ALL, GOAL_ANY, GOAL_TEST, GOAL_SAME, GOAL_ROUTE } GoalKind;

typedef struct Goal Goal;
struct Goal {
    GoalKind kind;
    VECTOR(const Goal *) parts; /* ALL, ANY */
    ColList variables;          /* the others */
    bool is_constraint;         /* NULL satisfies it, and no row may miss it */

    Expression test;
    bool wanted;
    bool equates;           /* it holds if its two variables are equal */
    ExpressionList sides;   /* of a comparison; their values suggest values for the other side */
    SqlValueList constants; /* in it */
    uint32_t scan;          /* ROUTE: this scan's row must fit a partition */
};

typedef struct Sketch {
    VECTOR(Variable) variables;
    VECTOR(SketchScan) scans;
    VECTOR(Scope) scopes; /* the first is the whole query */
    Goal goal;
    bool has_choices; /* another sketch of the query may follow other branches of its unions */
} Sketch;

/* `tables` has the rules of each of the query's relations. */
const Sketch *sketch_query(const BoundQuery *query, const TableRules *tables, Dice *dice);

/* The constants that the query compares with the variable, or with those that it is compared with. */
SqlValueList sketch_constants(const Sketch *sketch, ColId variable);
