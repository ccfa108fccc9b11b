/* Every path that the server answers, and the handlers of those that only describe it. */
#include "tools/explorer/page.h"
#include "tools/resource.h"
#include "tools/server/server.h"

extern const Resource server_resources[];
extern const Resource example_resources[];

static void handle_explorer(Exchange *exchange)
{
    json_t *data = json_session_object(&exchange->session);
    json_t *examples = json_array();
    json_t *settings = json_array();
    MinkeSetting setting;

    for (const Resource *example = example_resources; example->name; example++)
        json_array_append_new(examples, json_of_text(example->name));
    for (size_t i = 0; minke_describe_setting(i, &setting); i++)
        json_array_append_new(settings, json_of_setting(&setting));
    json_object_set_new(data, "server",
                        json_pack("{so so sb sb}", "examples", examples, "settings", settings, "needs_token",
                                  exchange->server->token != NULL, "has_mirror",
                                  exchange->server->mirror != NULL));
    exchange->content_type = MEDIA_HTML;
    explorer_append_page(&exchange->session, &exchange->reply, data);
}

static void handle_example(Exchange *exchange)
{
    const char *text = resource_find(example_resources, exchange->captures[0]);

    if (!text) {
        exchange_refuse(exchange, MHD_HTTP_NOT_FOUND, "no such example", 0);
        return;
    }
    exchange->content_type = MEDIA_XML;
    text_append(&exchange->reply, text);
}

static void handle_openapi(Exchange *exchange)
{
    text_append(&exchange->reply, resource_find(server_resources, "openapi.json"));
}

static void handle_health(Exchange *exchange)
{
    bool is_draining = gate_load(&exchange->server->gate).closed;

    exchange->status = is_draining ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_OK;
    exchange->content_type = MEDIA_PLAIN;
    text_append(&exchange->reply, is_draining ? "draining\n" : "ok\n");
}

static void handle_metrics(Exchange *exchange)
{
    exchange->content_type = "text/plain; version=0.0.4; charset=utf-8";
    metrics_append(&exchange->reply, exchange->server);
}

#define PLANNING_PARAMETERS "catalog", "complete", "segments", "dialect", "set"

static const char *const OPTIMIZE_PARAMETERS[] = { PLANNING_PARAMETERS, NULL };
static const char *const EXPLAIN_PARAMETERS[] = { PLANNING_PARAMETERS, "plan", "format",  "verbose",
                                                  "compare",           "why",  "explore", NULL };
static const char *const VERIFY_PARAMETERS[] = { PLANNING_PARAMETERS, "plan", "trials", "seed", NULL };
static const char *const RUN_PARAMETERS[] = { PLANNING_PARAMETERS, "plan", "param", NULL };
static const char *const MIRROR_VERIFY_PARAMETERS[] = { PLANNING_PARAMETERS, "plan", NULL };
static const char *const MIRROR_ROWS_PARAMETERS[] = { "table", "placement", NULL };

const Route ROUTES[] = {
    { "POST", "/v1/optimize", handle_optimize, OPTIMIZE_PARAMETERS, .is_work = true },
    { "POST", "/v1/explain", handle_explain, EXPLAIN_PARAMETERS, .is_work = true },
    { "POST", "/v1/verify", handle_verify, VERIFY_PARAMETERS, .is_work = true },
    { "POST", "/v1/run", handle_run, RUN_PARAMETERS, .is_work = true },
    { "GET", "/v1/mirror", handle_mirror_status },
    { "GET", "/v1/mirror/rows", handle_mirror_rows, MIRROR_ROWS_PARAMETERS, .is_work = true },
    { "POST", "/v1/mirror/verify", handle_mirror_verify, MIRROR_VERIFY_PARAMETERS, .is_work = true },
    { "GET", "/v1/catalogs", handle_list_catalogs },
    { "GET", "/v1/catalogs/*", handle_get_catalog, .is_work = true },
    { "PUT", "/v1/catalogs/*", handle_put_catalog, .is_work = true },
    { "PATCH", "/v1/catalogs/*", handle_patch_catalog, .is_work = true },
    { "DELETE", "/v1/catalogs/*", handle_drop_catalog, .is_work = true },
    { "DELETE", "/v1/catalogs/*/objects/*", handle_drop_object, .is_work = true },
    { "GET", "/metrics", handle_metrics },
    { "GET", "/healthz", handle_health, .is_public = true },
    { "GET", "/", handle_explorer, .is_public = true },
    { "GET", "/examples/*", handle_example, .is_public = true },
    { "GET", "/openapi.json", handle_openapi, .is_public = true },
    { 0 },
};

_Static_assert(COUNT_OF(ROUTES) <= METRIC_ROUTES, "every route needs its counters");
