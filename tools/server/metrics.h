/* Counters of requests, in Prometheus's text format. Any thread may add to them. */
#pragma once

#include "gpos/text.h"

#include <stdatomic.h>

enum { METRIC_ROUTES = 20, METRIC_STATUSES = 600, METRIC_BUCKETS = 12 };

typedef struct RouteMetrics {
    atomic_ullong replies[METRIC_STATUSES];
    atomic_ullong durations[METRIC_BUCKETS + 1]; /* the last is for all that took longer */
    atomic_ullong microseconds;
} RouteMetrics;

/* A zeroed Metrics has counted nothing. */
typedef struct Metrics {
    RouteMetrics routes[METRIC_ROUTES]; /* as in ROUTES, whose last row stands for no route */
} Metrics;

void metrics_count(Metrics *metrics, size_t route, unsigned status, int64_t microseconds);

struct Server;
void metrics_append(Text *out, struct Server *server);
