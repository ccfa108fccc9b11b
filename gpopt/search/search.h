/* The cost-based search for a normalized query's best plan. */
#pragma once

#include "gpopt/normalize/normalize.h"
#include "gpopt/physical/plan.h"
#include "naucrates/report.h"

typedef struct SearchResult {
    const Plan *plan; /* NULL if there is none */
    Memo *memo;
    Goal *goal; /* of the whole query */
    uint32_t jobs;
    uint64_t space_size;        /* 0 unless the settings ask for a plan by its number */
    const SearchReport *report; /* NULL without a trace */
} SearchResult;

SearchResult search_best_plan(Optimizer *opt, const LogicalQuery *query);
/* For the search whose plan is to be used. Raises if it found none, takes the plan that the settings ask for
 * by its number, and warns of the hints that it does not follow. */
void search_conclude(SearchResult *result);

/* The name of the index-th pass or rule that can be switched off, or NULL past the last. */
const char *search_rule_name(uint32_t index);
