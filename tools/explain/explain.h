/* A plan for people, in any of four formats. */
#pragma once

#include "executor/executor.h"
#include "tools/session.h"

typedef enum ExplainFormat { EXPLAIN_TEXT, EXPLAIN_JSON, EXPLAIN_DOT, EXPLAIN_HTML } ExplainFormat;

typedef struct ExplainOptions {
    ExplainFormat format;
    bool verbose; /* text and DOT also list each operator's output columns */
    /* Plans to show beside it, ending with NULL: "recorded", or settings such as "segments=8 threads=2". */
    char **comparisons;
    bool why;      /* add the search's report; the plan must be the session's own */
    bool explores; /* include all that the explorer shows, as the HTML format always does */
    /* A run of this plan, whose actual figures are shown beside the estimates; or NULL. */
    const RunResult *run;
    double execute_ms;
} ExplainOptions;

/* NULL is "text". An unknown name raises ERROR_INPUT. */
ExplainFormat explain_format_from_name(Session *session, const char *name);

/* A choice for session_plan(). Where none was made and the input has a plan but no query, it is that plan. */
const char *explain_choice(Session *session, const char *choice);

/* `plan` is a Plan element for the session's input, from Minke or from anywhere else. */
void explain_plan(Session *session, Text *out, const DxlNode *plan, const ExplainOptions *options);
