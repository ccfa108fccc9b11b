/* Any bytes either load or raise an input error, and what loads is written in a form that loads the same. */
#include "tests/executor/csv_table.h"

#include <stdlib.h>

typedef struct Trial {
    Arena *arena;
    const char *text;
    size_t length;
    const char *written;
} Trial;

static void reload(void *argument)
{
    Trial *trial = argument;

    trial->written = csv_reload(trial->arena, &CSV_RELATION, trial->text, trial->length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Task task = { 0 };
    Arena arena = { .task = &task };
    Trial first = { &arena, size ? (const char *)data : "", size };
    Error error;

    if (gpos_try(&task, reload, &first, &error)) {
        Trial second = { &arena, first.written, strlen(first.written) };

        if (!gpos_try(&task, reload, &second, &error) || strcmp(first.written, second.written) != 0)
            abort();
    } else if (error.kind == ERROR_INTERNAL) {
        abort();
    }
    arena_release(&arena);
    return 0;
}
