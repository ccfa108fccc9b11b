#include "tools/session.h"

#include "naucrates/md/cache.h"

struct SessionCleanup {
    void *resource;
    void (*release)(void *);
    SessionCleanup *next;
};

typedef struct SessionCall {
    Session *session;
    SessionBody *body;
    void *context;
} SessionCall;

static void call_body(void *argument)
{
    const SessionCall *call = argument;

    call->body(call->session, call->context);
}

bool session_try(Session *session, SessionBody *body, void *context, Error *error)
{
    session->arena.task = &session->task;
    if (!session->job)
        session->job = minke_job_new();
    return gpos_try(&session->task, call_body, &(SessionCall){ session, body, context }, error);
}

void session_close(Session *session)
{
    minke_job_free(session->job); /* first, as it may borrow from the rest */
    while (session->cleanups) {
        SessionCleanup *cleanup = session->cleanups;

        session->cleanups = cleanup->next;
        cleanup->release(cleanup->resource);
        g_free(cleanup);
    }
    arena_release(&session->arena);
    *session = (Session){ 0 };
}

void *session_own(Session *session, void *resource, void (*release)(void *))
{
    SessionCleanup *cleanup = g_new(SessionCleanup, 1);

    *cleanup = (SessionCleanup){ resource, release, session->cleanups };
    session->cleanups = cleanup;
    return resource;
}

static void release_table(void *table)
{
    g_hash_table_unref(table);
}

GHashTable *session_hash_table(Session *session, GHashFunc hash, GEqualFunc equal)
{
    return session_own(session, g_hash_table_new(hash, equal), release_table);
}

static void close_stream(void *stream)
{
    (void)fclose(stream);
}

FILE *session_open_file(Session *session, const char *path, const char *mode)
{
    FILE *stream = fopen(path, mode);

    return stream ? session_own(session, stream, close_stream) : NULL;
}

static void check_job(Session *session, const MinkeJob *job, MinkeStatus status)
{
    static const ErrorKind kinds[] = {
        [MINKE_BAD_INPUT] = ERROR_INPUT,     [MINKE_UNSUPPORTED] = ERROR_UNSUPPORTED,
        [MINKE_PAST_LIMIT] = ERROR_LIMIT,    [MINKE_OUT_OF_MEMORY] = ERROR_MEMORY,
        [MINKE_CANCELLED] = ERROR_CANCELLED, [MINKE_HOST_FAILED] = ERROR_HOST,
        [MINKE_DATA_ERROR] = ERROR_DATA,     [MINKE_INTERNAL_ERROR] = ERROR_INTERNAL,
    };

    if (status == MINKE_OK)
        return;

    MinkeError cause = minke_error(job);
    Error error = { .kind = kinds[status], .line = cause.line };

    error.file = cause.file ? session_own(session, g_strdup(cause.file), g_free) : NULL;
    g_strlcpy(error.message, cause.message, sizeof error.message);
    gpos_rethrow(&session->task, &error);
}

void session_check(Session *session, MinkeStatus status)
{
    check_job(session, session->job, status);
}

static void configure_job(Session *session, MinkeJob *job, Assignments assignments)
{
    for (uint32_t i = 0; i < assignments.count; i++) {
        const char *assignment = assignments.items[i];
        const char *equals = strchr(assignment, '=');

        if (!equals)
            gpos_raise(&session->task, ERROR_INPUT, "the setting '%s' is not of the form NAME=VALUE",
                       assignment);

        const char *name = arena_strndup(&session->arena, assignment, (size_t)(equals - assignment));
        check_job(session, job, minke_set(job, name, equals + 1));
    }
    if (session->keeps_to_one_thread)
        check_job(session, job, minke_set(job, "threads", "1"));
}

void session_configure(Session *session, Assignments assignments)
{
    configure_job(session, session->job, assignments);
    for (uint32_t i = 0; i < assignments.count; i++)
        vector_push(&session->arena, &session->settings, assignments.items[i]);
}

void session_add_file(Session *session, const char *path)
{
    session_check(session, minke_add_file(session->job, path));
}

const Minidump *session_input(Session *session)
{
    return minke_input(session->job);
}

Catalog *session_catalog(Session *session)
{
    Arena *arena = &session->arena;

    if (!session->catalog)
        session->catalog = catalog_open(arena, NULL, md_provider_of_minidump(arena, session_input(session)));
    return session->catalog;
}

const DxlNode *session_plan(Session *session, const char *choice)
{
    if (!choice) {
        session_check(session, minke_optimize(session->job));
        return minke_plan_tree(session->job);
    }
    if (strcmp(choice, "recorded") == 0)
        return minidump_require_plan(&session->task, session_input(session));

    Minidump other = { 0 };
    minidump_add_file(&session->arena, &other, choice);
    return minidump_require_plan(&session->task, &other);
}

static void release_job(void *job)
{
    minke_job_free(job);
}

static MinkeJob *clone_job(Session *session, Assignments more)
{
    MinkeJob *job = session_own(session, minke_job_new(), release_job);

    minke_limit_memory(job, session->task.memory_limit, 0);
    minke_on_cancel(job, session->task.is_cancelled, session->task.cancel_argument);
    check_job(session, job, minke_use_minidump(job, session_input(session)));
    configure_job(session, job, more);
    return job;
}

const SearchReport *session_report(Session *session)
{
    MinkeJob *job = clone_job(session, (Assignments){ 0 });
    const SearchReport *report;

    check_job(session, job, minke_optimize_with_report(job, &report));
    return report;
}

const DxlNode *session_plan_with(Session *session, Assignments more)
{
    MinkeJob *job = clone_job(session, more);

    check_job(session, job, minke_optimize(job));
    return minke_plan_tree(job);
}

char *error_describe(const Error *error)
{
    g_autoptr(GString) text = g_string_new(error->file);

    if (error->line)
        g_string_append_printf(text, error->file ? ":%u" : "line %u", error->line);
    g_string_append_printf(text, text->len ? ": %s" : "%s", error->message);
    for (char *c = text->str; *c; c++) {
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    }
    return g_utf8_make_valid(text->str, -1);
}

void append_printable(Text *out, const char *text)
{
    while (*text) {
        gunichar c = g_utf8_get_char_validated(text, -1);

        if (!g_unichar_validate(c) || g_unichar_iscntrl(c)) {
            text_printf(out, "\\x%02x", (unsigned char)*text++);
        } else {
            text_append_bytes(out, text, (size_t)(g_utf8_next_char(text) - text));
            text = g_utf8_next_char(text);
        }
    }
}
