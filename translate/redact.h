/* A minidump without its owner's secrets. */
#pragma once

#include "naucrates/dxl/minidump.h"

enum { REDACT_VARIANTS = 8 };

/* Returns the dump as a DXLMessage with other names and values, and no comment or plan.
 *
 * Names and strings keep only their order. Numbers and dates keep their order, their sign, and each gap to
 * within a factor of two, so that estimates stay close. Row counts, frequencies, oids, LIMIT counts and the
 * names of system columns and built-in objects stay as they are. The variants hide as much as each other,
 * but round differently. */
const DxlNode *redact_minidump(Arena *arena, const Minidump *dump, uint32_t variant);

/* Its two passes. Each rewrites a tree that no one else holds. */
void redact_names(Arena *arena, DxlNode *root);
void redact_values(Arena *arena, DxlNode *root, Dialect dialect, uint32_t variant);

/* The prefix and the rank, padded so that the texts for ranks up to `count` sort as the ranks do. */
const char *redact_stand_in(Arena *arena, char prefix, uint32_t rank, uint32_t count);
