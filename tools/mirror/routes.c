/* /v1/run and the paths under /v1/mirror. */
#include "tools/execution.h"
#include "tools/server/server.h"
#include "tools/verdict.h"

#define MEDIA_CSV "text/csv; charset=utf-8; header=present"

typedef VECTOR(const MdRelation *) Relations;

static Mirror *mirror_of(const Exchange *exchange)
{
    return exchange->server->mirror;
}

/* A mirror that is not current is a passing state of the service, not a fault of the request. */
static void serve_mirror(Exchange *exchange, SessionBody *answer)
{
    Error error;

    if (!mirror_of(exchange)) {
        exchange_refuse(exchange, MHD_HTTP_NOT_FOUND, "this server has no mirror; start it with --subscribe",
                        0);
    } else if (!session_try(&exchange->session, answer, exchange, &error)) {
        if (error.kind != ERROR_HOST)
            gpos_rethrow(&exchange->session.task, &error);
        exchange_refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, error.message, 0);
    }
}

static bool writes(const DxlNode *node)
{
    static const DxlTag writers[] = { DXL_LogicalInsert, DXL_LogicalUpdate, DXL_LogicalDelete,
                                      DXL_LogicalCTAS,   DXL_DMLInsert,     DXL_DMLUpdate,
                                      DXL_DMLDelete,     DXL_PhysicalCTAS };

    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (node->tag == writers[i])
            return true;
    return false;
}

static void add_relation(Session *session, Mdid mdid, Relations *relations)
{
    const MdRelation *relation = md_relation(session_catalog(session), mdid);

    for (uint32_t i = 0; i < relations->count; i++)
        if (relations->items[i] == relation)
            return;
    if (relation)
        vector_push(&session->arena, relations, relation);
}

static void find_relations(Session *session, const DxlNode *node, Relations *relations)
{
    gpos_check_stack(&session->task);
    if (writes(node))
        gpos_raise(&session->task, ERROR_UNSUPPORTED,
                   "the mirror is read-only: it runs no INSERT, UPDATE, DELETE or CTAS");
    if (node->tag == DXL_TableDescriptor || node->tag == DXL_PartitionSelector)
        add_relation(session,
                     dxl_mdid(node, node->tag == DXL_TableDescriptor ? ATTR_Mdid : ATTR_RelationMdid),
                     relations);
    for (uint32_t i = 0; i < node->children.count; i++)
        find_relations(session, dxl_child(node, i), relations);
}

/* Of the tables that the query, or a plan that takes its place, reads. */
static const MirrorView *take_view(Exchange *exchange, bool with_query)
{
    Session *session = &exchange->session;
    const Minidump *input = session_input(session);
    bool is_recorded = exchange_plan_choice(exchange);
    Relations relations = { 0 };

    if (is_recorded)
        find_relations(session, minidump_require_plan(&session->task, input), &relations);
    if (with_query || !is_recorded)
        find_relations(session, minidump_require_query(&session->task, input), &relations);
    return mirror_view(mirror_of(exchange), session, relations.items, relations.count);
}

static void answer_run(Session *session, void *context)
{
    Exchange *exchange = context;
    Arena *arena = &session->arena;
    const MirrorView *view = take_view(exchange, false);
    const DxlNode *plan = session_plan(session, exchange_plan_choice(exchange));
    Database database = { arena, session_catalog(session),
                          executor_segment_count(&session->task, plan, session_input(session)) };
    const Program *program =
        executor_prepare(arena, database.catalog, plan, (PrepareOptions){ database.segment_count });
    RunOptions options = execution_options(arena, plan, exchange_parameters(exchange, "param"));

    mirror_view_load_all(view, &database, program);

    RunResult result = executor_run(arena, program, &database, options);
    exchange->content_type = MEDIA_CSV;
    execution_append_rows(&exchange->reply, &result);
}

static void load_for_verifier(const void *view, Database *database, const MdRelation *relation,
                              const bool *reads)
{
    mirror_view_load(view, database, relation, reads);
}

static void answer_verify(Session *session, void *context)
{
    Exchange *exchange = context;
    VerdictRequest request = { .plan = exchange_plan_choice(exchange) };

    request.options.load = load_for_verifier;
    request.options.data = take_view(exchange, true);

    Verdict verdict = verdict_reach(session, &request);
    json_append_line(session, &exchange->reply, verdict_to_json(session, "-", &verdict, NULL), 0);
}

static void plan_on_mirror(Exchange *exchange, SessionBody *answer)
{
    const char *segments =
        arena_printf(&exchange->session.arena, "segments=%u", mirror_segment_count(mirror_of(exchange)));

    session_configure(&exchange->session, (Assignments){ &segments, 1, 0 });
    serve_query(exchange, answer, false);
}

static void serve_run(Session *session, void *exchange)
{
    (void)session;
    plan_on_mirror(exchange, answer_run);
}

static void serve_verify(Session *session, void *exchange)
{
    (void)session;
    plan_on_mirror(exchange, answer_verify);
}

static void serve_status(Session *session, void *context)
{
    Exchange *exchange = context;

    json_append_line(session, &exchange->reply, mirror_status(mirror_of(exchange), session), 0);
}

static void serve_rows(Session *session, void *context)
{
    Exchange *exchange = context;
    const MdRelation *relation = &(MdRelation){ .name = exchange_parameter(exchange, "table") };
    bool with_placement = exchange_flag(exchange, "placement");

    if (!relation->name)
        gpos_raise(&session->task, ERROR_INPUT, "the parameter 'table' is missing");
    mirror_view_append_csv(&exchange->reply, mirror_view(mirror_of(exchange), session, &relation, 1),
                           with_placement);
    exchange->content_type = MEDIA_CSV;
}

void handle_run(Exchange *exchange)
{
    serve_mirror(exchange, serve_run);
}

void handle_mirror_verify(Exchange *exchange)
{
    serve_mirror(exchange, serve_verify);
}

void handle_mirror_status(Exchange *exchange)
{
    serve_mirror(exchange, serve_status);
}

void handle_mirror_rows(Exchange *exchange)
{
    serve_mirror(exchange, serve_rows);
}
