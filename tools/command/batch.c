#include "tools/command/batch.h"

#include <stdio.h>
#include <unistd.h>

enum {
    MAX_JOBS = 256,
    BACKLOG_PER_JOB = 16, /* finished files that may wait, memory held, behind a slow one */
};

typedef struct Runner Runner;

typedef struct Item {
    const Runner *runner;
    const char *path;
    Session session;
    void *result;
    Error error;
    bool finished;
} Item;

struct Runner {
    const Batch *batch;
    Assignments settings;
    VECTOR(const char *) paths;
    Item *items; /* a ring: file i uses item i % backlog */
    uint32_t backlog;

    GMutex lock;
    GCond progressed;
    uint32_t started, reported;
    bool shows_progress;
    Error report_error;
};

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Links to folders are not followed, since they may form a cycle. */
static void add_folder(Session *session, Runner *runner, const char *folder)
{
    GDir *entries = g_dir_open(folder, 0, NULL);
    const char *separator = g_str_has_suffix(folder, "/") ? "" : "/";
    VECTOR(const char *) paths = { 0 };

    if (!entries)
        gpos_raise(&session->task, ERROR_INPUT, "cannot list the folder %s", folder);
    for (const char *name; (name = g_dir_read_name(entries));)
        vector_push(&session->arena, &paths,
                    arena_printf(&session->arena, "%s%s%s", folder, separator, name));
    g_dir_close(entries);

    for (uint32_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        const char *suffix = strrchr(path, '.');

        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (suffix && g_ascii_strcasecmp(suffix, ".mdp") == 0)
                vector_push(&session->arena, &runner->paths, path);
        } else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            add_folder(session, runner, path);
        }
    }
}

static void add_operand(Session *session, Runner *runner, const char *path)
{
    uint32_t first = runner->paths.count;

    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        vector_push(&session->arena, &runner->paths, path);
        return;
    }
    add_folder(session, runner, path);
    if (runner->paths.count == first)
        gpos_raise(&session->task, ERROR_INPUT, "the folder %s holds no .mdp file", path);
    qsort(runner->paths.items + first, runner->paths.count - first, sizeof(const char *), compare_paths);
}

static void work_on_item(Session *session, void *context)
{
    Item *item = context;
    const Batch *batch = item->runner->batch;

    session_configure(session, item->runner->settings);
    batch->work(batch->context, session, item->path, item->result);
}

static void report_item(Session *session, void *context)
{
    Item *item = context;
    const Batch *batch = item->runner->batch;

    batch->report(batch->context, session, item->path, item->result, &item->error);
}

static void erase_progress(const Runner *runner)
{
    if (runner->shows_progress)
        (void)fputs("\r\033[K", stderr);
}

/* The lock is held. */
static void report_finished_items(Runner *runner)
{
    Item *item;

    erase_progress(runner);
    while ((item = &runner->items[runner->reported % runner->backlog])->finished) {
        session_try(&item->session, report_item, item, &runner->report_error);
        session_close(&item->session);
        g_free(item->result);
        item->finished = false;
        runner->reported++;
    }
    if (runner->shows_progress) {
        (void)fflush(stdout);
        (void)fprintf(stderr, "%u of %u files", runner->reported, runner->paths.count);
    }
    g_cond_broadcast(&runner->progressed);
}

static void *work_on_items(void *context)
{
    Runner *runner = context;

    g_mutex_lock(&runner->lock);
    while (runner->started < runner->paths.count) {
        if (runner->started - runner->reported == runner->backlog) {
            g_cond_wait(&runner->progressed, &runner->lock);
            continue;
        }

        Item *item = &runner->items[runner->started % runner->backlog];
        *item = (Item){ runner, runner->paths.items[runner->started++],
                        .result = g_malloc0(runner->batch->result_size) };
        g_mutex_unlock(&runner->lock);
        session_try(&item->session, work_on_item, item, &item->error);
        g_mutex_lock(&runner->lock);
        item->finished = true;
        report_finished_items(runner);
    }
    g_mutex_unlock(&runner->lock);
    return NULL;
}

void batch_run(Invocation *invocation, const Batch *batch)
{
    Session *session = invocation->session;
    uint32_t jobs =
        option_number(session, "--jobs", batch->jobs, 1, MAX_JOBS, MIN(g_get_num_processors(), MAX_JOBS));
    Runner runner = { .batch = batch, .settings = invocation->settings };
    GThread *helpers[MAX_JOBS];

    if (invocation->sql)
        vector_push(&session->arena, &runner.paths, "--sql");
    for (char **path = invocation->operands; *path; path++)
        add_operand(session, &runner, *path);
    if (!runner.paths.count)
        gpos_raise(&session->task, ERROR_INPUT, "no input file; see 'minke %s --help'",
                   invocation->command->name);

    jobs = MIN(jobs, runner.paths.count);
    runner.backlog = jobs * BACKLOG_PER_JOB;
    runner.items = ARENA_ARRAY(&session->arena, Item, runner.backlog);
    runner.shows_progress =
        runner.paths.count > 1 && isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;

    /* A thread that cannot start only leaves more to the others. */
    for (uint32_t i = 1; i < jobs; i++)
        helpers[i] = g_thread_try_new("batch", work_on_items, &runner, NULL);
    work_on_items(&runner);
    for (uint32_t i = 1; i < jobs; i++) {
        if (helpers[i])
            g_thread_join(helpers[i]);
    }
    erase_progress(&runner);
    if (runner.report_error.kind != ERROR_NONE)
        gpos_raise(&session->task, runner.report_error.kind, "%s", runner.report_error.message);
}
