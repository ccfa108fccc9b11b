/* Work whose failure costs only some accuracy. */
#pragma once

#include "gpos/task.h"

/* Returns false when `body` met a value that it could not read or compute. Other errors go on unwinding. */
static inline bool stats_attempt(Task *task, void (*body)(void *), void *argument)
{
    Error error;

    if (gpos_try(task, body, argument, &error))
        return true;
    if (error.kind != ERROR_INPUT && error.kind != ERROR_DATA && error.kind != ERROR_UNSUPPORTED)
        gpos_rethrow(task, &error);
    return false;
}
