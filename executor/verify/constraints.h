/* What a table demands of each of its rows. */
#pragma once

#include "executor/verify/query.h"

typedef struct TableRules {
    const MdRelation *relation;
    ExpressionList checks;  /* their columns are numbered by place */
    Expression leaf_bounds; /* of a partition that is used as a table */
} TableRules;

TableRules table_rules_of(ScalarPool *pool, const MdRelation *relation);

/* Does a row, given by place, satisfy NOT NULL and the checks? A check may raise ERROR_DATA. */
bool table_rules_accept(const TableRules *rules, Arena *scratch, const SqlValue *row);
bool table_rules_fit_leaf(const TableRules *rules, Arena *scratch, const SqlValue *row);

/* Do two rows share the value of a key? */
bool table_rules_conflict(const TableRules *rules, const SqlValue *a, const SqlValue *b);
