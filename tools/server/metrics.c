#include "tools/server/server.h"

#include <unistd.h>

/* Microseconds. */
static const int64_t BUCKET_BOUNDS[METRIC_BUCKETS] = { 100,   250,   500,    1000,   2500,    5000,
                                                       10000, 25000, 100000, 500000, 2500000, 10000000 };

void metrics_count(Metrics *metrics, size_t route, unsigned status, int64_t microseconds)
{
    RouteMetrics *counters = &metrics->routes[route];
    size_t bucket = 0;

    while (bucket < METRIC_BUCKETS && microseconds > BUCKET_BOUNDS[bucket])
        bucket++;
    counters->replies[status]++;
    counters->durations[bucket]++;
    counters->microseconds += (unsigned long long)microseconds;
}

static void declare(Text *out, const char *name, const char *type, const char *help)
{
    text_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void append_gauge(Text *out, const char *name, const char *help, size_t value)
{
    declare(out, name, "gauge", help);
    text_printf(out, "%s %zu\n", name, value);
}

static void append_replies(Text *out, const char *labels, RouteMetrics *counters)
{
    for (unsigned status = 0; status < METRIC_STATUSES; status++) {
        unsigned long long count = counters->replies[status];

        if (count)
            text_printf(out, "minke_requests_total{%s,code=\"%u\"} %llu\n", labels, status, count);
    }
}

static void append_durations(Text *out, const char *labels, RouteMetrics *counters)
{
    unsigned long long count = 0;

    for (size_t i = 0; counters->microseconds && i <= METRIC_BUCKETS; i++) {
        count += counters->durations[i];
        text_printf(out, "minke_request_duration_seconds_bucket{%s,le=\"", labels);
        if (i < METRIC_BUCKETS)
            text_append_fixed(out, (double)BUCKET_BOUNDS[i] / G_USEC_PER_SEC, 5);
        text_printf(out, "%s\"} %llu\n", i < METRIC_BUCKETS ? "" : "+Inf", count);
    }
    if (!count)
        return;
    text_printf(out, "minke_request_duration_seconds_sum{%s} ", labels);
    text_append_fixed(out, (double)counters->microseconds / G_USEC_PER_SEC, 6);
    text_printf(out, "\nminke_request_duration_seconds_count{%s} %llu\n", labels, count);
}

static void append_each_route(Text *out, Metrics *metrics,
                              void (*append)(Text *, const char *, RouteMetrics *))
{
    size_t i = 0;

    for (; ROUTES[i].method; i++)
        append(out, arena_printf(out->arena, "route=\"%s %s\"", ROUTES[i].method, ROUTES[i].path),
               &metrics->routes[i]);
    append(out, "route=\"none\"", &metrics->routes[i]);
}

/* 0 where the system does not say. */
static size_t resident_bytes(void)
{
    g_autofree char *sizes = NULL;
    const char *second =
        g_file_get_contents("/proc/self/statm", &sizes, NULL, NULL) ? strchr(sizes, ' ') : NULL;

    return second ? g_ascii_strtoull(second, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE) : 0;
}

static void count_catalog(void *count, const Snapshot *snapshot)
{
    (void)snapshot;
    ++*(size_t *)count;
}

void metrics_append(Text *out, Server *server)
{
    GateLoad load = gate_load(&server->gate);
    size_t catalogs = 0;

    store_visit(&server->store, count_catalog, &catalogs);
    declare(out, "minke_requests_total", "counter", "Requests that have ended.");
    append_each_route(out, &server->metrics, append_replies);
    declare(out, "minke_request_duration_seconds", "histogram", "Time from a request's headers to its end.");
    append_each_route(out, &server->metrics, append_durations);
    append_gauge(out, "minke_requests_working", "Requests being worked on.", load.working);
    append_gauge(out, "minke_requests_waiting", "Other requests that were admitted.",
                 load.admitted - load.working);
    append_gauge(out, "minke_catalogs", "Named catalogs held.", catalogs);
    append_gauge(out, "process_resident_memory_bytes", "Resident memory size in bytes.", resident_bytes());
}
