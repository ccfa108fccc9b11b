/* Calls the optimizer, with the session's settings and the statement's hints. */
#pragma once

#include "translate/postgres/statement.h"

/* A job that is ready to run, and is freed with the statement. */
MinkeJob *optimize_prepare(Statement *statement, const DxlNode *query);
/* Throws again an error of PostgreSQL's that made the job fail, and serves a request to cancel. */
MinkeStatus optimize_run(Statement *statement, MinkeJob *job);
/* Both. Returns the Plan element, or refuses the statement. */
const DxlNode *optimize_query(Statement *statement, const DxlNode *query);

/* The PlanHint element for the statement's hint comment, or NULL. */
const DxlNode *hints_to_dxl(Statement *statement);

/* minke.settings: "name=value" pairs with commas between them. */
extern char *optimize_overrides;
/* Returns NULL, or what is wrong with them. */
const char *optimize_check_overrides(const char *overrides);
