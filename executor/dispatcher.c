#include "executor/operators/operators.h"

enum {
    ROWS_PER_STEP = 1024, /* makes the locking negligible, while a batch still fits the cache */
    QUEUE_BOUND = 4,      /* batches. A sender with a queue this long is not run ahead. */
    TICKS_BEFORE_THREADS = 16 * TICKS_PER_POLL, /* a shorter run ends before a thread has paid for itself */
    HELPER_STACK = 8 << 20,                     /* bytes; what a Task expects */
};

static bool run_is_stopped(void *argument)
{
    Dispatcher *dispatcher = argument;
    const Task *caller = dispatcher->caller;

    return dispatcher->stopped || (caller->is_cancelled && caller->is_cancelled(caller->cancel_argument));
}

static void gang_create(Arena *arena, Dispatcher *dispatcher, const Slice *slice)
{
    Gang *gang = &dispatcher->gangs[slice->number];
    const Slice *placed = slice;

    while (placed->parent && !placed->motion)
        placed = placed->parent;
    gang->slice = slice;
    gang->size = placed->segments.count;
    gang->workers = ARENA_ARRAY(arena, Worker, gang->size);
    gang->by_segment = ARENA_ARRAY(arena, Worker *, dispatcher->program->segment_count + 1);
    for (uint32_t i = 0; i < gang->size; i++) {
        Worker *worker = &gang->workers[i];

        worker->dispatcher = dispatcher;
        worker->gang = gang;
        worker->segment = placed->segments.items[i];
        worker->task = (Task){ .memory_limit = dispatcher->memory_limit,
                               .is_cancelled = run_is_stopped,
                               .cancel_argument = dispatcher };
        worker->arena.task = &worker->task;
        worker->queues = ARENA_ARRAY(arena, Queue, slice->route.receivers.count);
        gang->by_segment[worker->segment + 1] = worker;
    }
}

Dispatcher *dispatcher_new(Arena *arena, const Program *program, const Database *database, RunOptions options)
{
    Dispatcher *dispatcher = ARENA_NEW(arena, Dispatcher);
    Task *caller = arena->task;

    dispatcher->program = program;
    dispatcher->database = database;
    dispatcher->options = options;
    dispatcher->caller = caller;
    dispatcher->memory_limit = caller->memory_limit;
    dispatcher->memory_used = caller->memory_used;
    dispatcher->helpers = ARENA_ARRAY(arena, pthread_t, options.threads);
    dispatcher->gangs = ARENA_ARRAY(arena, Gang, program->slices.count);
    for (uint32_t i = 0; i < program->slices.count; i++)
        gang_create(arena, dispatcher, program->slices.items[i]);
    pthread_mutex_init(&dispatcher->lock, NULL);
    pthread_cond_init(&dispatcher->changed, NULL);
    return dispatcher;
}

static void batch_free(Dispatcher *dispatcher, Batch *batch)
{
    if (!batch)
        return;

    Arena arena = batch->arena;
    if (!arena.task)
        dispatcher->memory_used -= arena.size;
    arena_release(&arena);
}

static void enqueue_row(Worker *worker, Queue *queue, Columns columns)
{
    if (!queue->filling) {
        Arena arena = { .task = &worker->task };

        queue->filling = ARENA_NEW(&arena, Batch);
        queue->filling->arena = arena;
    }

    Arena *arena = &queue->filling->arena;
    vector_push(arena, &queue->filling->rows, row_save(arena, columns, worker->slots));
}

static void send_row(Worker *worker, Cursor *root)
{
    const Route *route = &worker->gang->slice->route;
    Columns columns = root->op->output;
    int32_t receiver = route_row(route, root);
    uint32_t first = receiver == TO_EVERY_RECEIVER ? 0 : (uint32_t)receiver;
    uint32_t count = receiver == TO_EVERY_RECEIVER ? route->receivers.count : 1;

    for (uint32_t i = 0; i < columns.count; i++)
        worker->bytes_sent += count * datum_size(worker->slots[columns.items[i].slot]);
    for (uint32_t i = first; i < first + count; i++)
        enqueue_row(worker, &worker->queues[i], columns);
}

static void fill_batches(void *argument)
{
    Worker *worker = argument;

    gpos_check_stack(&worker->task);
    gpos_check_cancelled(&worker->task);
    if (!worker->cursors)
        cursors_create(worker);

    Cursor *root = worker->cursors[worker->gang->slice->root->number];
    for (uint32_t i = 0; i < ROWS_PER_STEP && !worker->exhausted; i++) {
        if (cursor_next(root))
            send_row(worker, root);
        else
            worker->exhausted = true;
    }
}

static bool receiver_is_listening(const Worker *sender, uint32_t receiver)
{
    const Slice *slice = sender->gang->slice;

    if (!slice->parent)
        return true;

    const Worker *worker = sender->dispatcher->gangs[slice->parent->number]
                               .by_segment[slice->route.receivers.items[receiver] + 1];
    return worker && worker->state != WORKER_DONE;
}

static void publish_batches(Worker *worker)
{
    for (uint32_t i = 0; i < worker->gang->slice->route.receivers.count; i++) {
        Queue *queue = &worker->queues[i];
        Batch *batch = queue->filling;

        queue->filling = NULL;
        if (!batch || !receiver_is_listening(worker, i)) {
            batch_free(worker->dispatcher, batch);
            continue;
        }
        arena_hand_over(&batch->arena, NULL);
        worker->dispatcher->memory_used += batch->arena.size;
        *(queue->first ? &queue->last->next : &queue->first) = batch;
        queue->last = batch;
        worker->full_queues += ++queue->length == QUEUE_BOUND;
    }
}

/* Takes one step of an idle worker. The lock is held on entry and on return, but not meanwhile. */
static void worker_step(const Task *driver, Worker *worker)
{
    Dispatcher *dispatcher = worker->dispatcher;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    Error error;

    worker->state = WORKER_RUNNING;
    pthread_mutex_unlock(&dispatcher->lock);
    worker->task.stack_limit = frame > driver->stack_floor ? frame - driver->stack_floor : 1;
    bool succeeded = gpos_try(&worker->task, fill_batches, worker, &error);
    pthread_mutex_lock(&dispatcher->lock);

    if (!succeeded && !dispatcher->stopped) {
        dispatcher->error = error;
        dispatcher->stopped = true;
    }
    publish_batches(worker);
    worker->state = worker->exhausted ? WORKER_DONE : WORKER_IDLE;
    worker->gang->finished += worker->exhausted;
    pthread_cond_broadcast(&dispatcher->changed);
}

static Worker *gang_find_runnable(const Gang *gang)
{
    for (uint32_t i = 0; gang->wanted && gang->finished < gang->size && i < gang->size; i++)
        if (gang->workers[i].state == WORKER_IDLE && !gang->workers[i].full_queues)
            return &gang->workers[i];
    return NULL;
}

/* With the lock held: steps the worker, or a sibling while another thread has it, or else waits. */
static void make_progress(Task *task, Worker *worker)
{
    Dispatcher *dispatcher = worker->dispatcher;

    if (dispatcher->stopped) {
        Error error = dispatcher->error;

        pthread_mutex_unlock(&dispatcher->lock);
        gpos_rethrow(task, &error);
    }
    if (!worker->gang->wanted) {
        worker->gang->wanted = true;
        pthread_cond_broadcast(&dispatcher->changed);
    }

    Worker *runnable = worker->state == WORKER_IDLE ? worker : gang_find_runnable(worker->gang);
    if (runnable)
        worker_step(task, runnable);
    else
        pthread_cond_wait(&dispatcher->changed, &dispatcher->lock);
}

const Batch *worker_receive(Task *task, Worker *sender, uint32_t receiver)
{
    Dispatcher *dispatcher = sender->dispatcher;
    Queue *queue = &sender->queues[receiver];

    batch_free(dispatcher, queue->reading);
    queue->reading = NULL;
    pthread_mutex_lock(&dispatcher->lock);
    while (!queue->first && sender->state != WORKER_DONE)
        make_progress(task, sender);
    if (queue->first) {
        queue->reading = queue->first;
        queue->first = queue->first->next;
        if (queue->length-- == QUEUE_BOUND && !--sender->full_queues)
            pthread_cond_broadcast(&dispatcher->changed);
    }
    pthread_mutex_unlock(&dispatcher->lock);
    return queue->reading;
}

void worker_await(Task *task, Worker *worker)
{
    pthread_mutex_lock(&worker->dispatcher->lock);
    while (worker->state != WORKER_DONE)
        make_progress(task, worker);
    pthread_mutex_unlock(&worker->dispatcher->lock);
}

const SqlValue *inbox_next(Task *task, Inbox *inbox)
{
    for (uint32_t silent = 0; !inbox->batch || inbox->position == inbox->batch->rows.count; silent++) {
        if (silent == inbox->senders->size)
            return NULL;
        inbox->batch = worker_receive(task, &inbox->senders->workers[inbox->turn], inbox->receiver);
        inbox->position = 0;
        inbox->turn = (inbox->turn + 1) % inbox->senders->size;
    }
    return inbox->batch->rows.items[inbox->position++];
}

static void *help(void *argument)
{
    Dispatcher *dispatcher = argument;
    Task driver = { .stack_floor = (uintptr_t)__builtin_frame_address(0) - HELPER_STACK / 2 };

    pthread_mutex_lock(&dispatcher->lock);
    while (!dispatcher->stopped) {
        Worker *worker = NULL;

        for (uint32_t i = 0; !worker && i < dispatcher->program->slices.count; i++)
            worker = gang_find_runnable(&dispatcher->gangs[i]);
        if (worker)
            worker_step(&driver, worker);
        else
            pthread_cond_wait(&dispatcher->changed, &dispatcher->lock);
    }
    pthread_mutex_unlock(&dispatcher->lock);
    return NULL;
}

/* Only the calling thread gets here first. The run needs no helper, so one that cannot start is no error. */
static void start_helpers(Dispatcher *dispatcher)
{
    pthread_attr_t attributes;

    dispatcher->helpers_started = true;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, HELPER_STACK);
    while (dispatcher->helper_count + 1 < dispatcher->options.threads &&
           !pthread_create(&dispatcher->helpers[dispatcher->helper_count], &attributes, help, dispatcher))
        dispatcher->helper_count++;
    pthread_attr_destroy(&attributes);
}

void worker_poll(Worker *worker)
{
    Dispatcher *dispatcher = worker->dispatcher;
    size_t growth = worker->task.memory_used - worker->memory_reported;
    uint64_t ticks = atomic_fetch_add(&dispatcher->ticks, worker->ticks) + worker->ticks;
    size_t memory = atomic_fetch_add(&dispatcher->memory_used, growth) + growth;

    worker->ticks = 0;
    worker->memory_reported = worker->task.memory_used;
    gpos_check_cancelled(&worker->task);
    if (dispatcher->options.row_limit && ticks > dispatcher->options.row_limit)
        gpos_raise(&worker->task, ERROR_LIMIT, "the plan processes more than %llu rows",
                   (unsigned long long)dispatcher->options.row_limit);
    if (dispatcher->memory_limit && memory > dispatcher->memory_limit)
        gpos_raise(&worker->task, ERROR_MEMORY, "the memory budget of %zu bytes is used up",
                   dispatcher->memory_limit);
    if (ticks >= TICKS_BEFORE_THREADS && !dispatcher->helpers_started)
        start_helpers(dispatcher);
}

void dispatcher_stop(Dispatcher *dispatcher)
{
    pthread_mutex_lock(&dispatcher->lock);
    if (!dispatcher->stopped)
        dispatcher->error = (Error){ .kind = ERROR_CANCELLED, .message = "cancelled" };
    dispatcher->stopped = true;
    pthread_cond_broadcast(&dispatcher->changed);
    pthread_mutex_unlock(&dispatcher->lock);
    while (dispatcher->helper_count)
        pthread_join(dispatcher->helpers[--dispatcher->helper_count], NULL);
}

static void worker_release(Worker *worker)
{
    for (uint32_t i = 0; i < worker->gang->slice->route.receivers.count; i++) {
        batch_free(worker->dispatcher, worker->queues[i].reading);
        for (Batch *batch = worker->queues[i].first, *next; batch; batch = next) {
            next = batch->next;
            batch_free(worker->dispatcher, batch);
        }
    }
    cursors_release(worker);
    arena_release(&worker->arena);
}

void dispatcher_release(Dispatcher *dispatcher)
{
    dispatcher_stop(dispatcher);
    for (uint32_t i = 0; i < dispatcher->program->slices.count; i++)
        for (uint32_t j = 0; j < dispatcher->gangs[i].size; j++)
            worker_release(&dispatcher->gangs[i].workers[j]);
    pthread_cond_destroy(&dispatcher->changed);
    pthread_mutex_destroy(&dispatcher->lock);
}
