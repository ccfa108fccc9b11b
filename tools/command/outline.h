/* A plan's outline is its operators, one indented line each, with nothing that depends on ids or estimates.
 * Outlines are what `replay` compares. */
#pragma once

#include "tools/explain/description.h"

Strings outline_of_description(Arena *arena, const PlanDescription *description);
bool outline_equal(Strings before, Strings after);

/* "+2 Sort, -1 Hash Join", or that only the arrangement differs. */
void outline_append_summary(Text *out, Strings before, Strings after);
/* Every line, marked "-", "+" or neither. */
void outline_append_diff(Text *out, Strings before, Strings after);
