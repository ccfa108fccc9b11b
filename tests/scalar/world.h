/* The columns that this folder's tests share, with random predicates over them and random rows. */
#pragma once

#include "naucrates/scalar/eval.h"
#include "tests/scalar/notation.h"
#include "tests/support/test.h"

/* i, j: int4. h: int2. k: int8. n: numeric. r: float4. x: float8. p, q: bool. d: date. ts: timestamp.
 * s: text in the default collation. t: text, v: varchar and c: bpchar in "C". u: text in a user's collation.
 * a: int4[]. */
enum { WORLD_COLUMNS = 17 };

typedef struct World {
    Notation *notation;
    ScalarPool *pool;
    uint32_t seed;
    uint32_t focus; /* the columns that random expressions prefer, so that their tests meet */
    SqlValueList values[WORLD_COLUMNS];
    SqlValue row[WORLD_COLUMNS];
} World;

World *world_open(Arena *arena, uint32_t seed);
const Scalar *world_read(World *world, const char *text);
/* As SQL, with the columns' names. */
const char *world_format(World *world, const Scalar *scalar);

uint32_t world_roll(World *world, uint32_t sides);
/* Chooses other columns to prefer. */
void world_refocus(World *world);
/* In notation. */
const char *world_random_expression(World *world, Oid type, int depth);
ColSet world_random_columns(World *world, ColSet among);
void world_random_row(World *world, ColSet null_columns, ColSet not_null);
/* The row's values in these columns. */
const char *world_format_row(World *world, ColSet shown);

/* Over the current row. False when it raises one of SQL's run-time errors. */
bool world_evaluate(World *world, const CompiledScalar *compiled, SqlValue *value);
