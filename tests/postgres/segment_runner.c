/* `minke run - --data DIR` for one minidump after another, without a process for each.
 *
 * A request is a minidump that ends with a NUL. The reply is a line with "rows" or "error" and a length, and
 * then that many bytes of CSV or of the message. */
#include "executor/load.h"
#include "tools/execution.h"
#include "tools/session.h"

typedef struct Request {
    const char *directory;
    char *minidump;
} Request;

static void reply(const char *kind, const char *text)
{
    printf("%s %zu\n%s", kind, strlen(text), text);
    (void)fflush(stdout);
}

static void run(Session *session, void *context)
{
    const Request *request = context;
    Arena *arena = &session->arena;
    Text out = { .arena = arena };
    uint32_t count;

    session_check(session, minke_add_text(session->job, "-", request->minidump, strlen(request->minidump)));

    const DxlNode *plan = session_plan(session, NULL);
    Database database = { arena, session_catalog(session),
                          executor_segment_count(&session->task, plan, session_input(session)) };
    const Program *program =
        executor_prepare(arena, database.catalog, plan, (PrepareOptions){ database.segment_count });
    const TableUse *uses = executor_tables(program, &count);

    for (uint32_t i = 0; i < count; i++)
        load_table(&database, uses[i].relation, request->directory, uses[i].reads);

    RunResult result = executor_run(arena, program, &database, (RunOptions){ 0 });
    execution_append_rows(&out, &result);
    reply("rows", text_string(&out));
}

int main(int count, char **arguments)
{
    Request request = { .directory = count > 1 ? arguments[1] : "." };
    size_t capacity = 0;

    while (getdelim(&request.minidump, &capacity, '\0', stdin) > 0) {
        Session session = { 0 };
        Error error;

        if (!session_try(&session, run, &request, &error))
            reply("error", error.message);
        session_close(&session);
    }
    free(request.minidump);
    return 0;
}
