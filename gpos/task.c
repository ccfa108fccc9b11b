#include "gpos/task.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

/* Bytes. Half of the 8 MiB that Linux gives a thread, which leaves the rest to the caller. */
static const size_t DEFAULT_STACK_LIMIT = (size_t)4 << 20;

struct Trap {
    jmp_buf landing;
    Error *error;
    Trap *outer;
};

bool gpos_try(Task *task, void (*body)(void *), void *argument, Error *error)
{
    Trap trap;

    trap.error = error;
    trap.outer = task->trap;
    if (!trap.outer) {
        size_t limit = task->stack_limit ? task->stack_limit : DEFAULT_STACK_LIMIT;
        task->stack_floor = (uintptr_t)__builtin_frame_address(0) - limit;
    }
    if (setjmp(trap.landing))
        return false;
    task->trap = &trap;
    body(argument);
    task->trap = trap.outer;
    return true;
}

void gpos_rethrow(Task *task, const Error *error)
{
    Trap *trap = task->trap;

    assert(trap && "an error was raised outside gpos_try()");
    *trap->error = *error;
    task->trap = trap->outer;
    longjmp(trap->landing, 1);
}

void gpos_raise(Task *task, ErrorKind kind, const char *format, ...)
{
    Error error = { .kind = kind };
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    gpos_rethrow(task, &error);
}

void gpos_check_cancelled(Task *task)
{
    if (task->is_cancelled && task->is_cancelled(task->cancel_argument))
        gpos_raise(task, ERROR_CANCELLED, "cancelled");
}
