/* Puts the same questions to us and to the PostgreSQL server that tests/support/with-postgres starts. */
#pragma once

#include "tests/datum/samples.h"
#include "tests/support/test.h"

enum { MOST_ARGUMENTS = 6, MOST_ROWS = 20 };

typedef struct Oracle Oracle;

typedef struct Question Question;
struct Question {
    const char *sql; /* with $1, $2, ..., and one column */
    uint32_t count;
    Oid types[MOST_ARGUMENTS];
    Samples samples[MOST_ARGUMENTS];
    /* Our answer, which may raise: it passes each row to oracle_add_row(). */
    void (*answer)(const Question *question, const char *const *arguments, Text *out);
    const void *subject;
    double tolerance; /* relative, for a float whose last digits depend on the order of its operations */
};

Oracle *oracle_open(Arena *arena);
/* The cells of a query's answer, row after row. */
Samples oracle_query(Oracle *oracle, const char *sql);
/* Tries every combination of the samples or, where they are many, a seeded choice of them. An error must
 * meet an error. What we refuse as unsupported is passed over. */
void oracle_compare(Oracle *oracle, const Question *question);
/* Fails the test if any answers differed, or if fewer than this many questions were put. */
void oracle_close(Oracle *oracle, uint32_t least_questions);

void oracle_add_row(Text *out, SqlValue value);
/* The type's name in SQL. */
const char *oracle_type(Arena *arena, Oid type);
