/* Makes EXPLAIN say who planned a statement. */
#pragma once

#include "translate/postgres/fallback.h"

void explain_install(void);

/* Records the outcome in the plan, where it survives copying and caching. */
void explain_remember(PlannedStmt *plan, Fallback outcome);
