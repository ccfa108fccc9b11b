/* Pure work on several threads. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Calls work(context, i) for each i below `count`, on up to `threads` threads with the caller's among them,
 * and returns when all are done. The calls must be independent, and must not allocate, raise or call a host.
 * A thread that cannot be started leaves its share to the others. */
void gpos_parallel_for(uint32_t threads, size_t count, void (*work)(void *context, size_t index),
                       void *context);
