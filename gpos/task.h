/* A task is one thread's share of one call: where its errors go and what it may consume. */
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GPOS_PRINTF(format_index) \
    __attribute__((format(printf, format_index, format_index + 1), nonnull(format_index)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef enum ErrorKind {
    ERROR_NONE,
    ERROR_INPUT,       /* malformed or inconsistent input */
    ERROR_UNSUPPORTED, /* valid input that uses something we cannot do; the message names it */
    ERROR_LIMIT,       /* input past a stated limit */
    ERROR_MEMORY,      /* the memory budget, or the machine's memory, ran out */
    ERROR_CANCELLED,
    ERROR_HOST,     /* a host's callback failed */
    ERROR_DATA,     /* SQL's run-time errors: overflow, division by zero, a failed assertion */
    ERROR_INTERNAL, /* our own bug, or a plan that cannot run */
} ErrorKind;

typedef struct Error {
    ErrorKind kind;
    const char *file; /* borrowed from the document at fault; NULL when unknown */
    uint32_t line;    /* 0 when unknown */
    char message[400];
} Error;

typedef struct Trap Trap;

/* A zeroed Task is ready for use and has no limits but the stack's. */
typedef struct Task {
    size_t memory_limit; /* bytes over all of the task's arenas; 0 for none */
    size_t memory_used;
    size_t memory_peak;
    size_t stack_limit; /* bytes below the outermost gpos_try(), if the thread has them; 0 for the default */
    bool (*is_cancelled)(void *argument);
    void *cancel_argument;
    /* For tests. Unless it is 0, each allocation counts it down and has a block to itself, which a sanitizer
     * can guard. The one that reaches 0 fails. */
    uint64_t allocations_to_failure;

    Trap *trap;
    uintptr_t stack_floor;
} Task;

/* Runs body(argument). Returns false, with *error filled, if it raised. Calls nest. */
bool gpos_try(Task *task, void (*body)(void *), void *argument, Error *error);

/* Unwinds to the innermost gpos_try(). Never raise across a foreign frame or a held lock. */
_Noreturn void gpos_raise(Task *task, ErrorKind kind, const char *format, ...) GPOS_PRINTF(3);
_Noreturn void gpos_rethrow(Task *task, const Error *error);

void gpos_check_cancelled(Task *task);

/* Every function whose recursion follows the input's depth calls this first. */
static inline void gpos_check_stack(Task *task)
{
    if ((uintptr_t)__builtin_frame_address(0) < task->stack_floor)
        gpos_raise(task, ERROR_LIMIT, "the input is nested too deeply");
}
