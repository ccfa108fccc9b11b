/* One trial: the query and the plan on one database. */
#pragma once

#include "executor/executor.h"
#include "executor/verify/answer.h"
#include "executor/verify/compare.h"

/* What all trials of one plan share. */
typedef struct Subject {
    const BoundQuery *query;
    const Program *program;
    const TableRules *target; /* or NULL */
    const SqlValue *parameters;
    bool plan_checks_rows;
    uint64_t work_limit; /* in rows, for each of the query, the plan and their comparison */
} Subject;

typedef enum Outcome {
    OUTCOME_AGREES,
    OUTCOME_DIFFERS,
    OUTCOME_UNDETERMINED,
    OUTCOME_TOO_LARGE,
    OUTCOME_UNSUPPORTED,
} Outcome;

typedef struct Trial {
    Outcome outcome;
    const char *reason; /* unless it agrees */
    Answer answer;
    ValueRows actual; /* on one segment, where the plan writes a replicated table */
    Mismatch mismatch;
    uint64_t partitions_scanned;
} Trial;

/* Allocates in the arena. */
Trial trial_run(Arena *arena, const Subject *subject, const Database *database);

/* A database in `arena` with as few of these rows as still make the plan differ. */
const Database *trial_shrink(Arena *arena, const Subject *subject, const Database *database);

/* The tables, the expected and actual rows, and their difference. `tables` may be NULL. */
void trial_describe(Text *out, const Subject *subject, const Trial *trial, const Database *tables);
