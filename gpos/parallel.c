#include "gpos/parallel.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

enum { THREAD_LIMIT = 64 };
/* Each thread takes about this many turns: enough to even out their loads, and too few to contend. */
enum { TURNS_PER_THREAD = 16 };

typedef struct Loop {
    void (*work)(void *, size_t);
    void *context;
    size_t count, stride;
    atomic_size_t next;
} Loop;

static void *take_turns(void *argument)
{
    Loop *loop = argument;

    for (size_t first; (first = atomic_fetch_add(&loop->next, loop->stride)) < loop->count;)
        for (size_t i = first; i < first + loop->stride && i < loop->count; i++)
            loop->work(loop->context, i);
    return NULL;
}

/* A host's signal handlers must not run on our threads. */
static uint32_t start_workers(pthread_t *workers, uint32_t count, Loop *loop)
{
    sigset_t all, before;
    uint32_t started = 0;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (started < count && !pthread_create(&workers[started], NULL, take_turns, loop))
        started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void gpos_parallel_for(uint32_t threads, size_t count, void (*work)(void *context, size_t index),
                       void *context)
{
    pthread_t workers[THREAD_LIMIT];
    Loop loop = { work, context, count, threads > 1 ? count / threads / TURNS_PER_THREAD + 1 : count + 1 };
    uint32_t started =
        threads > 1 ? start_workers(workers, threads < THREAD_LIMIT ? threads - 1 : THREAD_LIMIT, &loop) : 0;

    take_turns(&loop);
    while (started)
        pthread_join(workers[--started], NULL);
}
