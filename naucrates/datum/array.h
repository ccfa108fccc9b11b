/* What the built-ins need of arrays, beyond datum.h. */
#pragma once

#include "gpos/vector.h"
#include "naucrates/datum/type.h"

typedef VECTOR(SqlValue) ValueList;

/* An array shaped like `model`, whose items the caller writes through `*items`. */
DatumArray *array_new_like(Arena *arena, const DatumArray *model, SqlValue **items);
/* Do they have the same bounds, leaving out the first `a_from` and `b_from` dimensions? */
bool array_shapes_match(const DatumArray *a, uint32_t a_from, const DatumArray *b, uint32_t b_from);
/* Raises unless every upper bound is below the greatest int4. */
void array_check_bounds(Arena *arena, const DatumArray *array);
