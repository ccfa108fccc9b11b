/* Small databases that are built to break plans of one query. */
#pragma once

#include "executor/database.h"
#include "executor/verify/constraints.h"

typedef struct Generator Generator;

/* `tables` has the rules of each of the query's relations. The generator lives in the query's arena. */
Generator *generator_new(const BoundQuery *query, const TableRules *tables, uint64_t seed);

/* Adds the query's tables to an empty database. Their rows respect keys, NOT NULL, checks and partitions, and
 * depend only on the seed and on the calls so far. */
void generator_fill(Generator *generator, Database *database, const SqlValue *parameters);

/* Makes later databases smaller, after one on which the query did too much work. */
void generator_restrain(Generator *generator);
