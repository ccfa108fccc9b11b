/* Command-line options through GLib, with help that reads the same in every locale. */
#pragma once

#include "tools/session.h"

/* Rows for a table of options, which ends with { 0 }. Text is taken as the bytes that were typed. */
#define OPTION_FLAG(name, letter, gboolean_pointer, help)                        \
    {                                                                            \
        (name), (letter), 0, G_OPTION_ARG_NONE, (gboolean_pointer), (help), NULL \
    }
#define OPTION_TEXT(name, letter, string_pointer, placeholder, help)                        \
    {                                                                                       \
        (name), (letter), 0, G_OPTION_ARG_FILENAME, (string_pointer), (help), (placeholder) \
    }
/* May be repeated. Fills a `char **` that ends with NULL, or leaves it NULL. */
#define OPTION_LIST(name, letter, list_pointer, placeholder, help)                              \
    {                                                                                           \
        (name), (letter), 0, G_OPTION_ARG_FILENAME_ARRAY, (list_pointer), (help), (placeholder) \
    }

typedef struct Usage {
    const char *program;  /* "minke explain" */
    const char *operands; /* "FILE..." */
    const char *summary;
    const char *details;           /* follows the options; may be NULL */
    const GOptionEntry *tables[3]; /* up to two, then NULL */
} Usage;

/* Fills in the options, whose variables start as NULL or false, and returns the operands, which end with
 * NULL. All belong to the session. Bad usage raises ERROR_INPUT; --help and --version print and exit. */
char **options_parse(Session *session, const Usage *usage, char **arguments);

/* The value of an option that takes a whole number, or `absent` when its text is NULL. */
uint32_t option_number(Session *session, const char *name, const char *text, uint32_t least, uint32_t most,
                       uint32_t absent);
