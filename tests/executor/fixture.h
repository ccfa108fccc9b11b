/* A small catalog and its data, and cases that run a plan over them. */
#pragma once

#include "executor/executor.h"
#include "tests/executor/plans.h"
#include "tests/support/test.h"

/* The tables, by oid. Each has two int4 columns, a and b. */
#define T "20001"          /* hashed on a: 1,10 2,20 3,20 4,NULL 5,50 NULL,60; indexed on b and on a */
#define U "20002"          /* hashed on a: 1,2 2,3 2,4 7,1 NULL,NULL */
#define LOCAL_T "20003"    /* T's rows, in that order, on the coordinator; with T's indexes */
#define LOCAL_U "20004"    /* likewise U's */
#define REPLICATED "20005" /* U's rows */
#define SCATTERED "20006"  /* U's rows, distributed randomly */
#define LEGACY "20007"     /* U's rows, hashed on a by another operator family */
#define RANGED \
    "20008" /* T's rows, hashed on a; b in [0, 20), [20, 40) or default, then a in (1, 2) or default */
#define LISTED "20009" /* 1,10 2,20 3,20 5,50; its leaves 20101 to 20103 hold b < 20, b < 40 and the rest */
#define LARGE "20010"  /* hashed on a: i, i % 100 for i below LARGE_ROWS */

#define INDEX_ON_B "20201"
#define INDEX_ON_A "20202"
#define PARTIAL_INDEX "20203" /* on RANGED's b, where b < 20 */

enum { LARGE_ROWS = 30000 };

Catalog *fixture_catalog(Arena *arena);
const MdRelation *fixture_relation(Catalog *catalog, const char *oid);
/* `plan` is the content of a Plan element. */
RunResult fixture_run(Arena *arena, const char *plan, uint32_t segments, RunOptions options);
/* Like "1,10 4,NULL": the rows returned or, after a write, those of the table. */
const char *fixture_rows(Arena *arena, const RunResult *result, bool sorted);

typedef struct PlanCase {
    const char *name;
    const char *plan;
    const char *expected; /* the rows, sorted as text unless `ordered`; or a part of the error's message */
    ErrorKind error;
    bool ordered;
    uint32_t partitions; /* scanned; 0 is not checked */
} PlanCase;

void fixture_check(Arena *arena, const PlanCase *test);
