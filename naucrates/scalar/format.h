/* Scalars as SQL text, with constants decoded, in the manner of PostgreSQL's EXPLAIN. */
#pragma once

#include "naucrates/scalar/scalar.h"

/* Without hooks, a column is written as #ColId and a subquery as (SubPlan serial). */
typedef struct ScalarFormatter {
    ScalarPool *pool;
    void *context;
    void (*format_column)(void *context, Text *out, const Scalar *column);
    void (*format_subquery)(void *context, Text *out, const Scalar *subquery);
} ScalarFormatter;

void scalar_format(const ScalarFormatter *formatter, Text *out, const Scalar *scalar);
/* The same without hooks, in the pool's arena. */
const char *scalar_to_text(ScalarPool *pool, const Scalar *scalar);
/* A value as an SQL literal: 42, true, NULL, 'it''s'. */
void scalar_format_value(Text *out, SqlValue value);
