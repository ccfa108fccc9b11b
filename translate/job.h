/* The insides of a MinkeJob, for the files that implement minke.h. */
#pragma once

#include "gpos/hash.h"
#include "minke_source.h"
#include "naucrates/md/cache.h"
#include "translate/planner.h"

/* Where a job's metadata comes from, besides its input. */
typedef struct Host {
    MdCache *cache;
    MdProvider provider; /* its function is NULL when there is no host */
    MinkeFetch *fetch;   /* what that provider calls, for a host that speaks text */
    void *context;
} Host;

/* The constants that a host computed: for this job, or for the one that wrote its minidump. */
typedef struct Constants {
    MinkeEvaluate *evaluate; /* or NULL */
    void *context;
    MdEvaluator evaluator;
    HashSet answers; /* in the plan's arena */
} Constants;

/* One question to a host's callback. */
struct MinkeRequest {
    Arena *arena;
    /* Returns the answer that a valid tree holds, or raises. */
    const DxlNode *(*accept)(const MinkeRequest *request, const DxlNode *root);
    Mdid mdid; /* of the object wanted, if that is the question */

    const char *text; /* the reply in progress */
    size_t length;
    const DxlNode *tree;

    const DxlNode *answer;
    Error error;
};

/* The answer, or NULL for none, once the callback has returned. `subject` names what was asked for. */
const DxlNode *request_finish(const MinkeRequest *request, bool succeeded, const char *subject,
                              const char *name);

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
    Constants constants;
    bool wants_report;
    PlanResult result;
    Error failure; /* why the last optimization has no plan */
    MinkeStatistics statistics;
};

/* Runs one call's work, and turns what it raises into the job's error. */
MinkeStatus job_run(MinkeJob *job, void (*work)(void *), void *argument);
/* The same for work on the input, whose failure is final. */
MinkeStatus job_run_input(MinkeJob *job, void (*work)(void *), void *argument);

/* Readies job->catalog for an optimization. */
void job_open_catalog(MinkeJob *job);
void job_close_catalog(MinkeJob *job);
/* Lets the open catalog compute constants, if there is a host or a record of one. */
void job_offer_constants(MinkeJob *job);

/* A DXLMessage in the plan's arena. */
const DxlNode *job_minidump(MinkeJob *job, bool is_redacted);
