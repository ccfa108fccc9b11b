/* The service: its limits, its shared state, and one exchange of a request for a reply. */
#pragma once

#include "tools/mirror/mirror.h"
#include "tools/server/gate.h"
#include "tools/server/metrics.h"
#include "tools/server/store.h"

#include <microhttpd.h>

typedef struct Server {
    const char *token;    /* that requests must bear, or NULL */
    char **allowed_hosts; /* names besides localhost; may be NULL */
    size_t body_limit;    /* bytes */
    size_t memory_limit;  /* bytes for a request's planning, and again for the rest of its work */
    int64_t deadline;     /* microseconds from a request's headers to its reply */
    bool quiet;

    Gate gate;
    Store store;
    Metrics metrics;
    Mirror *mirror; /* or NULL */
} Server;

typedef struct Route Route;

typedef struct Exchange {
    Server *server;
    struct MHD_Connection *connection;
    const Route *route;
    const char *captures[2]; /* what the route's stars matched */
    GPtrArray *parameters;   /* use exchange_parameter() */
    GString *body;
    Session session;

    unsigned status;
    const char *content_type;
    Text reply;
} Exchange;

/* A handler appends to the reply, and may change its status and type. A raise becomes an error reply. */
typedef void Handler(Exchange *exchange);

struct Route {
    const char *method;
    const char *path; /* a "*" matches one segment */
    Handler *handle;
    const char *const *parameters; /* those that it accepts, then NULL; or NULL */
    bool is_public;                /* needs no token */
    bool is_work;                  /* has a body or takes time, so it passes through the gate */
};

/* Ends with a NULL method. */
extern const Route ROUTES[];

#define MEDIA_JSON "application/json"
#define MEDIA_XML "application/xml"
#define MEDIA_HTML "text/html; charset=utf-8"
#define MEDIA_PLAIN "text/plain; charset=utf-8"

/* A query parameter's last value, or NULL; all of its values, then NULL; whether it is "true". */
const char *exchange_parameter(Exchange *exchange, const char *name);
char **exchange_parameters(Exchange *exchange, const char *name);
bool exchange_flag(Exchange *exchange, const char *name);
/* Raises on a parameter that the route does not take. */
void exchange_check_parameters(Exchange *exchange);

/* Makes the reply an error. `line` is 0 when there is none. It does not raise. */
void exchange_refuse(Exchange *exchange, unsigned status, const char *message, uint32_t line);

/* Gives the job the body, the catalog and the settings of a request, then calls answer(session, exchange). */
void serve_query(Exchange *exchange, SessionBody *answer, bool only_plans);
/* The parameter "plan", for session_plan(). */
const char *exchange_plan_choice(Exchange *exchange);

Handler handle_run, handle_mirror_status, handle_mirror_rows, handle_mirror_verify;
Handler handle_optimize, handle_explain, handle_verify;
Handler handle_list_catalogs, handle_get_catalog, handle_put_catalog, handle_patch_catalog,
    handle_drop_catalog, handle_drop_object;
/* Raises unless it may name a catalog. */
const char *catalog_name_checked(Exchange *exchange, const char *name);
