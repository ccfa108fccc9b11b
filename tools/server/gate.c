#include "tools/server/gate.h"

/* Microseconds between a waiter's checks for its deadline and its connection. */
enum { PATIENCE_INTERVAL = 10 * 1000 };

typedef struct Waiter {
    GCond called;
    bool has_turn;
} Waiter;

bool gate_admit(Gate *gate)
{
    g_mutex_lock(&gate->lock);
    bool has_room = !gate->closed && gate->admitted < gate->workers + gate->queue_length;
    gate->admitted += has_room;
    g_mutex_unlock(&gate->lock);
    return has_room;
}

void gate_leave(Gate *gate)
{
    g_mutex_lock(&gate->lock);
    if (--gate->admitted == 0 && gate->closed)
        g_cond_signal(&gate->emptied);
    g_mutex_unlock(&gate->lock);
}

bool gate_await_turn(Gate *gate, bool (*gives_up)(void *context), void *context)
{
    Waiter waiter = { 0 };
    GList place = { .data = &waiter };

    g_mutex_lock(&gate->lock);
    if (gate->working < gate->workers) {
        gate->working++;
        g_mutex_unlock(&gate->lock);
        return true;
    }
    g_cond_init(&waiter.called);
    g_queue_push_tail_link(&gate->line, &place);
    do
        g_cond_wait_until(&waiter.called, &gate->lock, g_get_monotonic_time() + PATIENCE_INTERVAL);
    while (!waiter.has_turn && !gives_up(context));
    if (!waiter.has_turn)
        g_queue_unlink(&gate->line, &place);
    g_mutex_unlock(&gate->lock);
    g_cond_clear(&waiter.called);
    return waiter.has_turn;
}

/* The turn passes straight to the first in line, so that no newcomer can take it. */
void gate_end_turn(Gate *gate)
{
    g_mutex_lock(&gate->lock);
    GList *first = g_queue_pop_head_link(&gate->line);
    if (first) {
        Waiter *waiter = first->data;

        waiter->has_turn = true;
        g_cond_signal(&waiter->called);
    } else {
        gate->working--;
    }
    g_mutex_unlock(&gate->lock);
}

void gate_drain(Gate *gate, int64_t deadline)
{
    g_mutex_lock(&gate->lock);
    gate->closed = true;
    while (gate->admitted && g_cond_wait_until(&gate->emptied, &gate->lock, deadline))
        ;
    g_mutex_unlock(&gate->lock);
}

GateLoad gate_load(Gate *gate)
{
    g_mutex_lock(&gate->lock);
    GateLoad load = { gate->admitted, gate->working, gate->closed };
    g_mutex_unlock(&gate->lock);
    return load;
}
