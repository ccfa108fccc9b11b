/* What EXPLAIN says of each operator. Internal to the plan description. */
#pragma once

#include "tools/explain/phrase.h"

/* Fills in the name, title, relation and index, and the partitions kept. */
void operator_set_title(Phraser *phraser, PlanOperator *op);

/* Fills in the details and outputs. The operator's inputs must have theirs, which name their columns. */
void operator_set_details(Phraser *phraser, PlanOperator *op);
