/* Expressions as text, for traces and tests. */
#pragma once

#include "gpopt/algebra/expr.h"

void format_column(Optimizer *opt, Text *out, ColId id);
void format_scalar(Optimizer *opt, Text *out, const Scalar *scalar);
void format_order(Optimizer *opt, Text *out, const Order *order);
/* One line without its inputs: "Join left on (a = b)". */
void format_operator(Optimizer *opt, Text *out, const Expr *expr);
/* A line per operator, indented by depth. */
const char *format_tree(Optimizer *opt, const Expr *tree);
