#include "translate/postgres/fallback.h"

#include <access/transam.h>
#include <funcapi.h>
#include <port/atomics.h>
#include <storage/ipc.h>
#include <storage/lwlock.h>
#include <storage/shmem.h>
#include <utils/builtins.h>

typedef struct Counter {
    pg_atomic_uint64 statements;
    pg_atomic_uint64 table_selects;
} Counter;

static Counter session_counters[FALLBACK_COUNT];
static Counter *counters = session_counters;
static shmem_request_hook_type next_request_hook;
static shmem_startup_hook_type next_startup_hook;

const char *fallback_name(Fallback reason)
{
    static const char *const names[FALLBACK_COUNT] = {
#define X(id, name) [FALLBACK_##id] = name,
        FALLBACKS(X)
#undef X
    };
    return names[reason];
}

static void start_counters(void)
{
    for (int reason = 0; reason < FALLBACK_COUNT; reason++) {
        pg_atomic_init_u64(&counters[reason].statements, 0);
        pg_atomic_init_u64(&counters[reason].table_selects, 0);
    }
}

static void request_shared_memory(void)
{
    if (next_request_hook)
        next_request_hook();
    RequestAddinShmemSpace(sizeof session_counters);
}

static void attach_shared_memory(void)
{
    bool found;

    if (next_startup_hook)
        next_startup_hook();
    LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
    counters = ShmemInitStruct("pg_minke counters", sizeof session_counters, &found);
    if (!found)
        start_counters();
    LWLockRelease(AddinShmemInitLock);
}

void fallback_install_counters(void)
{
    start_counters();
    if (!process_shared_preload_libraries_in_progress)
        return;
    next_request_hook = shmem_request_hook;
    shmem_request_hook = request_shared_memory;
    next_startup_hook = shmem_startup_hook;
    shmem_startup_hook = attach_shared_memory;
}

static bool reads_user_table(Node *node, void *context)
{
    if (!node)
        return false;
    if (IsA(node, RangeTblEntry)) {
        const RangeTblEntry *entry = (RangeTblEntry *)node;
        return entry->rtekind == RTE_RELATION && entry->relid >= FirstNormalObjectId;
    }
    if (IsA(node, Query))
        return query_tree_walker((Query *)node, reads_user_table, context, QTW_EXAMINE_RTES_BEFORE);
    return expression_tree_walker(node, reads_user_table, context);
}

static bool is_table_select(const Query *query)
{
    if (query->commandType != CMD_SELECT)
        return false;
    FOR_EACH (Node, entry, query->rtable)
        if (reads_user_table(entry, NULL))
            return true;
    return reads_user_table((Node *)query, NULL);
}

void fallback_count(Fallback reason, const Query *query)
{
    pg_atomic_fetch_add_u64(&counters[reason].statements, 1);
    if (is_table_select(query))
        pg_atomic_fetch_add_u64(&counters[reason].table_selects, 1);
}

SQL_FUNCTION(minke_outcomes)
{
    const ReturnSetInfo *result = (ReturnSetInfo *)fcinfo->resultinfo;

    InitMaterializedSRF(fcinfo, 0);
    for (Fallback reason = 0; reason < FALLBACK_COUNT; reason++) {
        bool nulls[] = { reason == FALLBACK_NONE, false, false };
        Datum values[] = {
            nulls[0] ? 0 : CStringGetTextDatum(fallback_name(reason)),
            Int64GetDatum((int64)pg_atomic_read_u64(&counters[reason].statements)),
            Int64GetDatum((int64)pg_atomic_read_u64(&counters[reason].table_selects)),
        };
        tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
    }
    return 0;
}
