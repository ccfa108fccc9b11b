/* /v1/optimize, /v1/explain and /v1/verify. */
#include "naucrates/dxl/writer.h"
#include "tools/explain/explain.h"
#include "tools/options.h"
#include "tools/server/server.h"
#include "tools/server/wanted.h"
#include "tools/verdict.h"

/* What one request may ask for. */
enum { MAX_COMPARISONS = 8, MAX_TRIALS = 1000 };

/* As the command calls its "-", so that the two give the same bytes. */
static const char BODY_NAME[] = "standard input";

static void apply_settings(Exchange *exchange)
{
    static const char *const shorthands[] = { "segments", "dialect" };
    Arena *arena = &exchange->session.arena;
    char **more = exchange_parameters(exchange, "set");
    Assignments settings = { 0 };

    exchange->session.keeps_to_one_thread = true;
    for (size_t i = 0; i < COUNT_OF(shorthands); i++) {
        const char *value = exchange_parameter(exchange, shorthands[i]);

        if (value)
            vector_push(arena, &settings, arena_printf(arena, "%s=%s", shorthands[i], value));
    }
    for (; *more; more++)
        vector_push(arena, &settings, *more);
    session_configure(&exchange->session, settings);
}

/* Planning alone can share the snapshot's decoded objects. Other work needs them in the input itself. */
static void attach_catalog(Session *session, const Snapshot *snapshot, bool only_plans)
{
    const Minidump *input = session_input(session);

    if (!only_plans || !snapshot->has_tables || input->metadata.count || input->settings.count) {
        session_check(session, minke_add_tree(session->job, snapshot->metadata));
        return;
    }
    minke_use_provider(session->job, snapshot->cache, &snapshot->provider);
    session_check(session, minke_set(session->job, "dialect", dialect_name(snapshot->dialect)));
}

static void ask_for(Exchange *exchange, Wanted wanted)
{
    exchange->status = MHD_HTTP_CONFLICT;
    exchange->content_type = MEDIA_XML;
    exchange->reply = (Text){ .arena = &exchange->session.arena };
    dxl_write_document(&exchange->reply, wanted.request);
}

static void answer_from_catalog(Exchange *exchange, const Snapshot *snapshot, SessionBody *answer)
{
    Session *session = &exchange->session;
    Error error;

    if (exchange_flag(exchange, "complete")) {
        Wanted wanted = wanted_metadata(session, snapshot);

        if (wanted.request->children.count) {
            ask_for(exchange, wanted);
            return;
        }
    }
    if (session_try(session, answer, exchange, &error))
        return;

    Wanted wanted = error.kind == ERROR_INPUT ? wanted_metadata(session, snapshot) : (Wanted){ 0 };
    if (!wanted.has_table)
        gpos_rethrow(&session->task, &error);
    ask_for(exchange, wanted);
}

/* A catalog that does not exist is an empty one, so a client fills a new server as it refills any other. */
void serve_query(Exchange *exchange, SessionBody *answer, bool only_plans)
{
    Session *session = &exchange->session;
    const char *name = exchange_parameter(exchange, "catalog");
    const Snapshot *snapshot =
        name ? store_find(&exchange->server->store, session, catalog_name_checked(exchange, name)) : NULL;

    session_check(session, minke_add_text(session->job, BODY_NAME, exchange->body->str, exchange->body->len));
    if (snapshot)
        attach_catalog(session, snapshot, only_plans);
    apply_settings(exchange);
    if (name)
        answer_from_catalog(exchange, snapshot, answer);
    else
        answer(session, exchange);
}

/* A request never names a file. */
const char *exchange_plan_choice(Exchange *exchange)
{
    const char *choice = exchange_parameter(exchange, "plan");

    if (choice && strcmp(choice, "recorded") != 0)
        gpos_raise(&exchange->session.task, ERROR_INPUT, "the parameter 'plan' can only be 'recorded'");
    return choice;
}

static void answer_optimize(Session *session, void *context)
{
    Exchange *exchange = context;
    const char *text;
    size_t length;

    session_plan(session, NULL);
    session_check(session, minke_plan_text(session->job, &text, &length));
    exchange->content_type = MEDIA_XML;
    exchange->reply = (Text){ .bytes = (char *)text, .length = length };
}

static void answer_explain(Session *session, void *context)
{
    static const char *const types[] = { [EXPLAIN_TEXT] = MEDIA_PLAIN,
                                         [EXPLAIN_JSON] = MEDIA_JSON,
                                         [EXPLAIN_DOT] = "text/vnd.graphviz; charset=utf-8",
                                         [EXPLAIN_HTML] = MEDIA_HTML };
    Exchange *exchange = context;
    ExplainOptions options = { .format =
                                   explain_format_from_name(session, exchange_parameter(exchange, "format")),
                               .why = exchange_flag(exchange, "why"),
                               .verbose = exchange_flag(exchange, "verbose"),
                               .comparisons = exchange_parameters(exchange, "compare") };

    options.explores = exchange_flag(exchange, "explore");
    if (g_strv_length(options.comparisons) > MAX_COMPARISONS)
        gpos_raise(&session->task, ERROR_INPUT, "a request may ask for at most %d comparisons",
                   MAX_COMPARISONS);
    exchange->content_type = types[options.format];
    explain_plan(session, &exchange->reply,
                 session_plan(session, explain_choice(session, exchange_plan_choice(exchange))), &options);
}

static void answer_verify(Session *session, void *context)
{
    Exchange *exchange = context;
    VerdictRequest request = { .plan = exchange_plan_choice(exchange) };

    request.options.trials =
        option_number(session, "trials", exchange_parameter(exchange, "trials"), 1, MAX_TRIALS, 0);
    request.options.seed =
        option_number(session, "seed", exchange_parameter(exchange, "seed"), 0, UINT32_MAX, 0);

    Verdict verdict = verdict_reach(session, &request);
    json_append_line(session, &exchange->reply, verdict_to_json(session, "-", &verdict, NULL), 0);
}

void handle_optimize(Exchange *exchange)
{
    serve_query(exchange, answer_optimize, true);
}

void handle_explain(Exchange *exchange)
{
    serve_query(exchange, answer_explain, false);
}

void handle_verify(Exchange *exchange)
{
    serve_query(exchange, answer_verify, false);
}
