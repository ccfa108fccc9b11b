/* Checks a plan by running it: its rows must be those that a naive evaluation of its query gives. */
#pragma once

#include "executor/database.h"

typedef enum VerifyStatus {
    VERIFY_OK,           /* some trials were compared, and none differed */
    VERIFY_DIFFERS,      /* on some data the plan gives wrong rows or a wrong error, or cannot run */
    VERIFY_INCONCLUSIVE, /* no trial determined anything */
} VerifyStatus;

enum { VERIFY_DEFAULT_TRIALS = 200 };

typedef struct VerifyOptions {
    uint32_t segment_count; /* as executor_segment_count() gives it */
    uint64_t seed;
    uint32_t trials;            /* 0 for the default. Up to four times as many run while none gives rows. */
    const char *data_directory; /* one trial on these tables instead of generated ones; or NULL */
    /* Or one trial on the tables that this adds, as load_table() would; or NULL. */
    void (*load)(const void *data, Database *database, const MdRelation *relation, const bool *reads);
    const void *data;
    bool host_checks_constraints; /* the plan of an INSERT or UPDATE need not assert them */
    bool skip_shrinking;
} VerifyOptions;

typedef struct VerifyReport {
    VerifyStatus status;
    const char *reason; /* one line; NULL when ok */
    uint32_t rows;      /* the most that any compared trial selected or wrote */
    uint32_t trials, compared;
    uint64_t partitions_scanned; /* by the plan, over the compared trials */

    /* Where a trial differs: the shrunk data that shows it, if there was any shrinking, and the tables and
     * rows for people. Else NULL. */
    const Database *database;
    const char *details;
} VerifyReport;

/* `query` is a Query element and `plan` a Plan. The report lives in the arena, and borrows the catalog's
 * objects. Bad input and what cannot be evaluated raise as usual. */
VerifyReport verify_plan(Arena *arena, Catalog *catalog, const DxlNode *query, const DxlNode *plan,
                         const VerifyOptions *options);

/* "ok", "differs" or "inconclusive". */
const char *verify_status_name(VerifyStatus status);
