/* Jobs over the project's minidumps, and a host that serves such a dump piece by piece. */
#pragma once

#include "minke_source.h"
#include "naucrates/md/provider.h"
#include "tests/dxl/trees.h"

enum { EXAMPLE_COUNT = 5 };
extern const char *const EXAMPLES[EXAMPLE_COUNT];

MinkeJob *job_of(const char *xml);
/* Each optimizes, which must succeed, frees the job and returns a text in the arena. */
const char *finish_plan(Arena *arena, MinkeJob *job);
const char *finish_minidump(Arena *arena, MinkeJob *job, bool redact);
/* Optimizes and frees a job that must fail so. */
void assert_fails(MinkeJob *job, MinkeStatus status, const char *cause);

/* A plan document's operators, nested as they are, with their join types, stages and partition counts. */
const char *shape_of(Arena *arena, const char *plan);

typedef struct TestHost {
    Minidump dump;
    MdProvider provider;
    Arena *arena;
    bool replies_with_trees;
    int fetches;
    int failing_fetch; /* counted from 1; 0 for none */
} TestHost;

TestHost host_of(Arena *arena, const char *xml);
/* A job with the dump's query and configuration, which asks the host for all metadata. */
MinkeJob *host_job(TestHost *host, MinkeCache *cache);
