/* Runs each slice as a gang of workers, and carries rows between them.
 *
 * A worker is not a thread. It advances in steps of one batch, on whichever thread wants its rows or has
 * nothing else to do. Idle threads run it ahead until one of its queues is full. A receiver that lacks rows
 * runs the sender itself, full queues or not. So a thread only ever waits for a slice below the one that it
 * is running, and no plan can deadlock. */
#pragma once

#include "executor/program.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Dispatcher Dispatcher;
typedef struct Gang Gang;

/* Rows between looks at the limits and at cancellation: some tens of microseconds. */
enum { TICKS_PER_POLL = 1024 };

typedef enum DmlAction { ACTION_DELETE, ACTION_INSERT } DmlAction;

typedef struct Batch {
    Arena arena; /* holds the batch itself */
    RowList rows;
    struct Batch *next;
} Batch;

/* From one sender to one receiver. */
typedef struct Queue {
    Batch *filling; /* the sender's own */
    Batch *first, *last;
    uint32_t length;
    Batch *reading; /* the receiver's own */
} Queue;

typedef struct Worker {
    Dispatcher *dispatcher;
    Gang *gang;
    int32_t segment;

    /* These belong to the thread that is running the worker. */
    Task task;
    Arena arena;
    SqlValue *slots;
    Cursor **cursors; /* by operator number; NULL until the first step */
    uint32_t ticks;
    size_t memory_reported;
    uint64_t bytes_sent;
    bool exhausted;
    DmlAction action;               /* what a DMLAction reads */
    const PartitionNode *candidate; /* what a PartBound and its kin read */

    /* These are under the dispatcher's lock. */
    enum { WORKER_IDLE, WORKER_RUNNING, WORKER_DONE } state;
    Queue *queues; /* one per receiver of the slice's route */
    uint32_t full_queues;
} Worker;

struct Gang {
    const Slice *slice;
    Worker *workers;
    uint32_t size;
    Worker **by_segment; /* indexed by segment + 1; NULL where the gang has none */
    bool wanted;         /* someone has asked for its rows, so it may run ahead */
    uint32_t finished;
};

struct Dispatcher {
    const Program *program;
    const Database *database;
    RunOptions options;
    Task *caller;
    size_t memory_limit; /* bytes; 0 for none */
    Gang *gangs;         /* by slice number */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t *helpers;
    uint32_t helper_count;
    bool helpers_started;
    atomic_bool stopped;
    atomic_uint_fast64_t ticks;
    atomic_size_t memory_used;
    Error error; /* the first */
};

Dispatcher *dispatcher_new(Arena *arena, const Program *program, const Database *database,
                           RunOptions options);
/* Stops the run and joins its threads. The workers' cursors may still be read. */
void dispatcher_stop(Dispatcher *dispatcher);
void dispatcher_release(Dispatcher *dispatcher);

/* The sender's next batch for one of its receivers, or NULL after the last; the one before is freed.
 * `task` is the receiver's, on which the run's first error is raised. */
const Batch *worker_receive(Task *task, Worker *sender, uint32_t receiver);
/* Runs a worker that has no receivers to its end. */
void worker_await(Task *task, Worker *worker);
/* Raises if the run is over, cancelled or past a limit. */
void worker_poll(Worker *worker);

/* Takes one batch from each of a gang's workers in turn, so that the order never depends on timing. */
typedef struct Inbox {
    Gang *senders;
    uint32_t receiver;
    uint32_t turn;
    const Batch *batch;
    uint32_t position;
} Inbox;

/* The next row, valid until the next call, or NULL after the last. */
const SqlValue *inbox_next(Task *task, Inbox *inbox);
