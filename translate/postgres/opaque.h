/* Expressions that DXL has no word for. The optimizer sees only their operands; the rest waits here as a
 * template with a hole for each. */
#pragma once

#include "translate/postgres/host.h"

/* The template of an expression, whose operands are appended to *operands. */
Node *opaque_take_apart(Node *expression, List **operands);

/* Appends the operand, and returns the hole that stands for it. */
Node *opaque_make_hole(Node *operand, List **operands);

/* A copy of the template with these operands in its holes. */
Node *opaque_fill(Node *template, List *operands);
