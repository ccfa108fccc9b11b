/* The DXL boundary: a query tree in, a plan tree out. */
#pragma once

#include "gpopt/settings.h"
#include "naucrates/md/catalog.h"

typedef struct PlanRequest {
    const DxlNode *query; /* a valid Query element */
    Catalog *catalog;
    const Settings *settings;
    Dialect dialect; /* of the plan */
} PlanRequest;

typedef struct PlanResult {
    const DxlNode *plan; /* a Plan element, which may share nodes with the query and the catalog */
    VECTOR(const char *) warnings;
    uint32_t groups, expressions, jobs;
} PlanResult;

/* Allocates everything in the arena, and raises on its task. */
PlanResult translate_plan_query(Arena *arena, const PlanRequest *request);
