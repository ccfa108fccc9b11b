/* A DXL query as algebra. */
#pragma once

#include "gpopt/normalize/normalize.h"

/* `hints` is a PlanHint element or NULL; they become the optimizer's. */
LogicalQuery bind_query(Optimizer *opt, const DxlNode *query, const DxlNode *hints);
