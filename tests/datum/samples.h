/* The texts of values worth trying: ordinary ones, the limits, and those next to a rounding boundary. */
#pragma once

#include "naucrates/datum/datum.h"

/* NULL stands for SQL's NULL. */
typedef VECTOR(const char *) Samples;

/* Splits a list with | between its items. */
Samples samples_split(Arena *arena, const char *list);
/* The last is NULL. There are none for a type that is not tried. */
Samples samples_of_type(Arena *arena, Oid type);
/* Those of the type, unless this routine gives the argument a meaning, such as a unit or a pattern. */
Samples samples_of_argument(Arena *arena, const char *routine, uint32_t position, Oid type);
SqlValue samples_parse(Arena *arena, Oid type, const char *text);
/* The n-th type that is tried, or 0 past the last. */
Oid samples_type(uint32_t n);
