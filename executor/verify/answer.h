/* What a statement must give: the rows that it selects, or its target's rows afterwards. */
#pragma once

#include "executor/verify/constraints.h"
#include "executor/verify/evaluation.h"

typedef struct Answer {
    NaiveRows rows;
    VECTOR(const char *) names; /* of the columns */
    uint32_t size;              /* the most rows that it selects or writes */
    const char *required_error; /* what no plan may fail to report, or NULL */
} Answer;

/* `target` describes the table of an INSERT or UPDATE. Unless `plan_checks_rows`, the host and not the plan
 * reports a row that breaks a constraint. */
Answer naive_answer(Evaluation *evaluation, const TableRules *target, bool plan_checks_rows);

/* After naive_answer(): might some other order of evaluation raise an error? It tries each expression that
 * can fail on all combinations of its columns' values, and says yes where those are too many. */
bool naive_could_fail(Evaluation *evaluation);

/* The live columns of a stored row. */
const SqlValue *live_values(Arena *arena, const MdRelation *relation, const SqlValue *by_place);
