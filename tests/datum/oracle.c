#include "tests/datum/oracle.h"

#include "gpos/hash.h"

#include <glib.h>
#include <libpq-fe.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    USUAL_TRIALS = 120, /* per question; DATUM_TRIALS asks for more */
    BATCH = 100,        /* calls that are sent before the first answer is read */
    SHOWN_PER_QUESTION = 3,
};

struct Oracle {
    Arena *arena;
    PGconn *connection;
    uint32_t most_trials, questions, differences;
};

typedef struct Trial {
    const Question *question;
    const char *arguments[MOST_ARGUMENTS];
    Text ours;
} Trial;

Oracle *oracle_open(Arena *arena)
{
    const char *trials = getenv("DATUM_TRIALS"), *host = getenv("PGHOST");
    Oracle *oracle = ARENA_NEW(arena, Oracle);

    ck_assert_msg(host && strstr(host, "/minke-postgres."), "run this under tests/support/with-postgres");
    *oracle =
        (Oracle){ arena,
                  PQconnectdb("options='-c log_min_messages=panic -c plan_cache_mode=force_generic_plan'"),
                  trials ? (uint32_t)strtoul(trials, NULL, 10) : USUAL_TRIALS };
    ck_assert_msg(PQstatus(oracle->connection) == CONNECTION_OK, "%s", PQerrorMessage(oracle->connection));
    return oracle;
}

Samples oracle_query(Oracle *oracle, const char *sql)
{
    PGresult *result = PQexec(oracle->connection, sql);
    Samples cells = { 0 };

    ck_assert_msg(PQresultStatus(result) == PGRES_TUPLES_OK, "%s", PQresultErrorMessage(result));
    for (int row = 0; row < PQntuples(result); row++)
        for (int column = 0; column < PQnfields(result); column++)
            vector_push(oracle->arena, &cells, arena_strdup(oracle->arena, PQgetvalue(result, row, column)));
    PQclear(result);
    return cells;
}

void oracle_add_row(Text *out, SqlValue value)
{
    text_append(out, datum_is_null(value) ? "NULL" : "<");
    datum_format(out, value);
    text_append(out, datum_is_null(value) ? "" : ">");
}

const char *oracle_type(Arena *arena, Oid type)
{
    return arena_printf(arena, "pg_catalog.\"%s\"", datum_type_name(type));
}

/* In the form that oracle_add_row() gives. NULL for an error. */
static const char *their_answer(Arena *arena, const PGresult *result)
{
    Text text = { .arena = arena };

    if (PQresultStatus(result) != PGRES_TUPLES_OK)
        return NULL;
    for (int row = 0; row < PQntuples(result); row++)
        text_printf(&text, PQgetisnull(result, row, 0) ? "NULL" : "<%s>", PQgetvalue(result, row, 0));
    return text_string(&text);
}

static void give_answer(void *argument)
{
    Trial *trial = argument;

    trial->question->answer(trial->question, trial->arguments, &trial->ours);
}

static bool are_close(const char *ours, const char *theirs, double tolerance)
{
    if (!tolerance || ours[0] != '<' || theirs[0] != '<')
        return false;

    double a = g_ascii_strtod(ours + 1, NULL), b = g_ascii_strtod(theirs + 1, NULL);
    return fabs(a - b) <= tolerance * fmax(1, fabs(b));
}

static bool judge(Trial *trial, const PGresult *result, bool show)
{
    const Question *question = trial->question;
    Arena *arena = trial->ours.arena;
    const char *theirs = their_answer(arena, result);
    Error error = { .kind = ERROR_NONE };
    const char *ours = gpos_try(arena->task, give_answer, trial, &error) ? text_string(&trial->ours) : NULL;

    if (error.kind == ERROR_UNSUPPORTED || (error.kind == ERROR_DATA && !theirs) ||
        (ours && theirs && (strcmp(ours, theirs) == 0 || are_close(ours, theirs, question->tolerance))))
        return true;
    for (uint32_t i = 0; show && i < question->count; i++)
        printf("%s%s '%s'", i ? "," : arena_printf(arena, "%s with", question->sql),
               arena_printf(arena, " %s", datum_type_name(question->types[i])),
               trial->arguments[i] ? trial->arguments[i] : "(NULL)");
    if (show)
        printf("\n    ours: %.200s\n  theirs: %.200s\n", ours ? ours : error.message,
               theirs ? theirs : PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    return false;
}

static void send_trial(Oracle *oracle, Trial *trial, uint32_t combination)
{
    const Question *question = trial->question;

    for (uint32_t i = 0; i < question->count; i++) {
        trial->arguments[i] = question->samples[i].items[combination % question->samples[i].count];
        combination /= question->samples[i].count;
    }
    if (!PQsendQueryPrepared(oracle->connection, "", (int)question->count, trial->arguments, NULL, NULL, 0) ||
        !PQpipelineSync(oracle->connection))
        ck_abort_msg("%s", PQerrorMessage(oracle->connection));
}

/* Each answer is followed by the end of its results, and by its synchronization point. */
static PGresult *receive(Oracle *oracle)
{
    PGresult *result = PQgetResult(oracle->connection);

    PQclear(PQgetResult(oracle->connection));
    PQclear(PQgetResult(oracle->connection));
    return result;
}

static void prepare(Oracle *oracle, const Question *question)
{
    PGresult *result =
        PQprepare(oracle->connection, "", question->sql, (int)question->count, question->types);

    ck_assert_msg(PQresultStatus(result) == PGRES_COMMAND_OK, "%s: %s", question->sql,
                  PQresultErrorMessage(result));
    PQclear(result);
}

void oracle_compare(Oracle *oracle, const Question *question)
{
    Arena scratch = { .task = oracle->arena->task };
    uint32_t combinations = 1, differences = 0;
    Trial batch[BATCH];

    for (uint32_t i = 0; i < question->count; i++)
        combinations *= question->samples[i].count;
    prepare(oracle, question);
    PQenterPipelineMode(oracle->connection);
    for (uint32_t done = 0, trials = MIN(combinations, oracle->most_trials); done < trials; done += BATCH) {
        for (uint32_t i = 0; i < MIN(BATCH, trials - done); i++) {
            batch[i] = (Trial){ question, .ours = { &scratch } };
            send_trial(oracle, &batch[i],
                       trials == combinations ? done + i
                                              : hash_mix(oracle->questions, hash_mix(1, done + i)));
        }
        for (uint32_t i = 0; i < MIN(BATCH, trials - done); i++) {
            PGresult *result = receive(oracle);

            differences += !judge(&batch[i], result, differences < SHOWN_PER_QUESTION);
            PQclear(result);
        }
        arena_release(&scratch);
    }
    PQexitPipelineMode(oracle->connection);
    oracle->differences += differences;
    oracle->questions++;
}

void oracle_close(Oracle *oracle, uint32_t least_questions)
{
    PQfinish(oracle->connection);
    (void)fflush(stdout);
    ck_assert_uint_eq(oracle->differences, 0);
    ck_assert_uint_ge(oracle->questions, least_questions);
}
