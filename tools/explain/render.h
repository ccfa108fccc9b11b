/* The formats of `explain`. Each draws the same descriptions. */
#pragma once

#include "naucrates/report.h"
#include "tools/explain/description.h"
#include "tools/explain/explain.h"
#include "tools/json.h"

typedef struct LabelledPlan {
    const char *label; /* "Minke", "Recorded", a file's name or the settings that differ */
    PlanDescription description;
} LabelledPlan;

typedef struct Explanation {
    Session *session;
    const ExplainOptions *options;
    VECTOR(LabelledPlan) plans; /* the one asked for, then those that it is compared with */
    Strings warnings;
    const SearchReport *report; /* of the first plan, or NULL */
} Explanation;

void render_text(Text *out, const Explanation *explanation);
void render_dot(Text *out, const Explanation *explanation);
/* The value belongs to the session. */
json_t *render_json(const Explanation *explanation);

void render_report_text(Text *out, const SearchReport *report, bool verbose);
json_t *render_report_json(const SearchReport *report);

/* "cost=0.00..431.00 rows=12 width=8" and "actual rows=10 loops=3"; nothing when the operator has none. */
void append_estimates(Text *out, const PlanOperator *op);
void append_actuals(Text *out, const PlanOperator *op);
