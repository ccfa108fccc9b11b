/* The cost-based search for a normalized query's best plan. */
#pragma once

#include "gpopt/normalize/normalize.h"
#include "gpopt/physical/plan.h"
#include "naucrates/report.h"

typedef struct SearchResult {
    const Plan *plan;
    Memo *memo;
    uint32_t jobs;
    uint64_t space_size;        /* 0 unless the settings ask for a plan by its number */
    const SearchReport *report; /* NULL without a trace */
} SearchResult;

SearchResult search_best_plan(Optimizer *opt, const LogicalQuery *query);

/* The name of the index-th pass or rule that can be switched off, or NULL past the last. */
const char *search_rule_name(uint32_t index);
