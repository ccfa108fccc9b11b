/* Made-up values, for generating test data. */
#pragma once

#include "naucrates/datum/datum.h"

/* The n-th small value of any type, fitted to `typmod`. They differ for as long as the type has room, and
 * numbers of different types meet: sample n of int4, numeric and float8 is n; of text, "a", "b", ... */
SqlValue datum_sample(Arena *arena, Oid type, int32_t typmod, uint32_t n);

/* A value of the same type just above (`direction` > 0) or just below this one, within `typmod`. For a
 * discrete type it is the very next one. NULL when there is none. */
SqlValue datum_neighbour(Arena *arena, SqlValue value, int32_t typmod, int direction);
