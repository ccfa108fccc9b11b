/* The DXL boundary: a query tree in, a plan tree out. */
#pragma once

#include "gpopt/settings.h"
#include "naucrates/md/catalog.h"
#include "naucrates/report.h"

typedef struct PlanRequest {
    const DxlNode *query; /* a valid Query element */
    const DxlNode *hints; /* a valid PlanHint element, or NULL */
    Catalog *catalog;
    const Settings *settings;
    Dialect dialect; /* of the plan */
    bool wants_report;
} PlanRequest;

typedef struct PlanResult {
    const DxlNode *plan; /* a Plan element, which may share nodes with the query and the catalog */
    VECTOR(const char *) warnings;
    uint32_t groups, expressions, jobs;
    const SearchReport *report; /* NULL unless it was wanted */
} PlanResult;

/* Allocates everything in the arena, and raises on its task. */
PlanResult translate_plan_query(Arena *arena, const PlanRequest *request);

/* The name of the index-th rule or pass that can be switched off, or NULL past the last. */
const char *translate_rule_name(uint32_t index);
