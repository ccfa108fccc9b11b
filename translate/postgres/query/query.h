/* PostgreSQL's Query as a DXL Query. The input is never changed, so that it can still fall back. */
#pragma once

#include "translate/postgres/statement.h"

/* A recursive CTE. Its two terms are optimized on their own; to other queries it is a table function. */
typedef struct Recursion {
    const char *name;
    const SetOperationStmt *operation;
    const DxlNode *seed, *step; /* Query elements */
    DxlNode *last_rows;         /* the function by which the step reads them */
} Recursion;

/* The kind of Param that stands, in the terms, for an operand of that function. No other outlives its
 * subquery. */
#define RECURSION_ARGUMENT PARAM_SUBLINK

/* What the HostId of a LogicalTVF stands for. */
typedef struct HostTable {
    RangeTblEntry *entry; /* its functions are templates over the element's children */
    List *columns;        /* a Var for each column of the element */
    const Recursion *recursion;
} HostTable;

/* The output columns are the target entries that are not junk. */
const DxlNode *query_to_dxl(Statement *statement, Query *query);

/* A predicate over one table, numbered as DXL numbers a constraint. Terms that need the host are left out;
 * the result is NULL when none remains. */
const DxlNode *constraint_to_dxl(Statement *statement, Relation table, List *terms);
