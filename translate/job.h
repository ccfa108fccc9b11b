/* The insides of a MinkeJob, for the files that implement minke.h. */
#pragma once

#include "minke.h"
#include "naucrates/md/cache.h"
#include "translate/planner.h"

/* Where a job's metadata comes from, besides its input. */
typedef struct Host {
    MdCache *cache;
    MdProvider provider; /* its function is NULL when there is no host */
    MinkeFetch *fetch;   /* what that provider calls, for a host that speaks text */
    void *context;
} Host;

struct MinkeJob {
    Task task;
    Error error;
    bool refused; /* an input was, so every call fails with its error */

    Arena input_arena;
    Minidump documents;
    VECTOR(const DxlNode *) overrides; /* Setting elements */
    Minidump input;                    /* the two together */

    Arena metadata_arena; /* outlasts an optimization, unless a shared cache does that job */
    Host host;
    MdProvider own_metadata;
    Catalog *catalog;
    bool catalog_is_stale;

    Arena plan_arena;
    bool wants_report;
    PlanResult result;
    const char *failure; /* why the last optimization has no plan */
    MinkeStatistics statistics;
};

/* Runs one call's work, and turns what it raises into the job's error. */
MinkeStatus job_run(MinkeJob *job, void (*work)(void *), void *argument);
/* The same for work on the input, whose failure is final. */
MinkeStatus job_run_input(MinkeJob *job, void (*work)(void *), void *argument);

/* Readies job->catalog for an optimization. */
void job_open_catalog(MinkeJob *job);
void job_close_catalog(MinkeJob *job);
