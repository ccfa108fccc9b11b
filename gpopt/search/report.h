/* The search in words. */
#pragma once

#include "gpopt/search/job.h"
#include "naucrates/report.h"

const SearchReport *search_report(const Search *search, const Group *root, const Goal *goal);
/* Names what has no plan, when the query has none. */
const char *search_explain_failure(const Memo *memo);
