/* pthread_getattr_np() is a GNU function. */
#define _GNU_SOURCE

#include "gpos/task.h"

#include <assert.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

/* Bytes. Half of the 8 MiB that Linux gives a thread, which leaves the rest to the caller. */
static const size_t DEFAULT_STACK_LIMIT = (size_t)4 << 20;

/* Bytes left at the end of a thread's stack for what runs between two checks. GMP takes the most. */
static const size_t STACK_RESERVE = (size_t)128 << 10;

typedef struct StackBounds {
    uintptr_t low, high;
} StackBounds;

/* Remembered, because for the main thread the C library has to read /proc. Empty when unknown. */
static StackBounds thread_stack(void)
{
    static _Thread_local StackBounds bounds;
    static _Thread_local bool has_asked;
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;

    if (!has_asked && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        if (pthread_attr_getstack(&attributes, &low, &size) == 0)
            bounds = (StackBounds){ (uintptr_t)low, (uintptr_t)low + size };
        pthread_attr_destroy(&attributes);
    }
    has_asked = true;
    return bounds;
}

static uintptr_t find_stack_floor(const Task *task, uintptr_t here)
{
    size_t limit = task->stack_limit ? task->stack_limit : DEFAULT_STACK_LIMIT;
    uintptr_t floor = here > limit ? here - limit : 0;
    StackBounds stack = thread_stack();

    if (here <= stack.low || here > stack.high) /* a coroutine's stack, whose size only its owner knows */
        return floor;

    size_t half = (stack.high - stack.low) / 2;
    uintptr_t end = stack.low + (half < STACK_RESERVE ? half : STACK_RESERVE);
    return floor > end ? floor : end;
}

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
    if (!trap.outer)
        task->stack_floor = find_stack_floor(task, (uintptr_t)__builtin_frame_address(0));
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
