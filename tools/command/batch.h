/* Many minidumps, several at a time, reported in order, with progress on a terminal. */
#pragma once

#include "tools/command/command.h"

typedef struct Batch {
    const char *jobs; /* the text of --jobs, or NULL for one job per core */
    void *context;

    /* Does one file's work, on any thread. The session has the invocation's settings and no input yet. It may
     * raise. `result` is `result_size` zeroed bytes. */
    void (*work)(void *context, Session *session, const char *path, void *result);
    size_t result_size;

    /* Called for one file at a time, in order, while its session still lives; it may print. The error's kind
     * is ERROR_NONE if `work` returned. */
    void (*report)(void *context, Session *session, const char *path, void *result, const Error *error);
} Batch;

#define OPTION_JOBS(batch) \
    OPTION_TEXT("jobs", 'j', &(batch).jobs, "N", "work on N files at once; one per core by default")

/* Works on the invocation's operands. A folder stands for the *.mdp files at any depth in it, sorted.
 * With --sql there is one piece of work, which has that for its path. */
void batch_run(Invocation *invocation, const Batch *batch);
