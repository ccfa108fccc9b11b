/* Verifying the query that a session holds, for the command and the server alike. Nothing here prints. */
#pragma once

#include "executor/verify/verify.h"
#include "tools/json.h"

typedef struct VerdictRequest {
    const char *plan;      /* as for session_plan() */
    bool without_each;     /* also try the plan with each rule and each feature switched off */
    uint32_t losing_plans; /* and this many of those that the search rejected */
    VerifyOptions options; /* the segments and who checks constraints come from the session's input */
} VerdictRequest;

typedef struct Verdict {
    VerifyReport report; /* of the first plan that differs, else of the chosen plan */
    const DxlNode *plan; /* likewise */
    const char *variant; /* the setting that gave that plan, or NULL */
    uint32_t plans;      /* how many different ones were tried */
} Verdict;

Verdict verdict_reach(Session *session, const VerdictRequest *request);

/* What `minke verify --json` prints. `error` is NULL, or why there is no verdict. The session owns it. */
json_t *verdict_to_json(Session *session, const char *file, const Verdict *verdict, const Error *error);

/* "ok", "differs", "inconclusive", "unsupported" or "error". */
const char *verdict_status_name(const Verdict *verdict, const Error *error);

/* Writes the minidump with the plan, the tables and the report of a verdict that has a database, into a new
 * folder under `parent`. Returns the folder's path. */
const char *verdict_save_reproducer(Session *session, const Verdict *verdict, const char *parent);
