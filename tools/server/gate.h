/* Admission: so many requests work at once, so many more wait in line, and the rest are turned away. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Set the two limits in a zeroed Gate. */
typedef struct Gate {
    uint32_t workers;
    uint32_t queue_length;

    GMutex lock;
    GCond emptied;
    GQueue line;
    uint32_t admitted; /* sending their body, waiting, working or being answered */
    uint32_t working;
    bool closed;
} Gate;

/* Returns false when the gate is full or closed. Otherwise gate_leave() must follow. */
bool gate_admit(Gate *gate);
void gate_leave(Gate *gate);

/* Waits for a turn, first come first served. Returns false once gives_up(context), which is asked every few
 * milliseconds. Otherwise gate_end_turn() must follow. */
bool gate_await_turn(Gate *gate, bool (*gives_up)(void *context), void *context);
void gate_end_turn(Gate *gate);

/* Admits no more, and waits until all have left or the monotonic clock reaches `deadline`. */
void gate_drain(Gate *gate, int64_t deadline);

typedef struct GateLoad {
    uint32_t admitted, working;
    bool closed;
} GateLoad;

GateLoad gate_load(Gate *gate);
