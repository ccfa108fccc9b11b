#include "translate/postgres/optimize.h"

#include "translate/postgres/catalog/catalog.h"

#include <executor/nodeHash.h>
#include <optimizer/cost.h>
#include <optimizer/paths.h>
#include <utils/guc.h>
#include <utils/varlena.h>

/* Bytes for one optimization. Past this the statement goes to PostgreSQL's planner. */
static const size_t MEMORY_LIMIT = (size_t)1 << 30;

/* The default of both min_parallel_table_scan_size and the optimizer's worker_pages. */
enum { DEFAULT_WORKER_PAGES = 1024 };

char *optimize_overrides;

static DxlNode *make_setting(Arena *arena, DxlTag tag, const char *name, const char *value)
{
    DxlNode *setting = dxl_new(arena, tag);

    dxl_set_text(arena, setting, ATTR_Name, name);
    dxl_set_text(arena, setting, ATTR_Value, value);
    return setting;
}

/* The optimizer assumes PostgreSQL's defaults, so only what differs is spelled out. */
static const DxlNode *describe_costs(Arena *arena)
{
    const struct {
        const char *name;
        double value, standard;
    } costs[] = {
        { "seq_page_cost", seq_page_cost, DEFAULT_SEQ_PAGE_COST },
        { "random_page_cost", random_page_cost, DEFAULT_RANDOM_PAGE_COST },
        { "cpu_tuple_cost", cpu_tuple_cost, DEFAULT_CPU_TUPLE_COST },
        { "cpu_index_tuple_cost", cpu_index_tuple_cost, DEFAULT_CPU_INDEX_TUPLE_COST },
        { "cpu_operator_cost", cpu_operator_cost, DEFAULT_CPU_OPERATOR_COST },
        { "parallel_setup_cost", parallel_setup_cost, DEFAULT_PARALLEL_SETUP_COST },
        { "parallel_tuple_cost", parallel_tuple_cost, DEFAULT_PARALLEL_TUPLE_COST },
        { "hash_memory", (double)get_hash_memory_limit(), 8 << 20 },
        { "page_size", BLCKSZ, 8192 },
    };
    DxlNode *config = dxl_new(arena, DXL_OptimizerConfig);
    DxlNode *model = dxl_add_new(arena, config, DXL_CostModelConfig);
    DxlNode *list = dxl_add_new(arena, model, DXL_CostParams);

    dxl_set_int(arena, model, ATTR_SegmentsForCosting, 1);
    for (size_t i = 0; i < COUNT_OF(costs); i++)
        if (costs[i].value != costs[i].standard)
            dxl_add(arena, list,
                    make_setting(arena, DXL_CostParam, costs[i].name, psprintf("%.17g", costs[i].value)));
    return config;
}

static const DxlNode *describe_cluster(Arena *arena, int segments)
{
    DxlNode *config = dxl_new(arena, DXL_OptimizerConfig);
    DxlNode *model = dxl_add_new(arena, config, DXL_CostModelConfig);

    dxl_set_int(arena, model, ATTR_CostModelType, 1);
    dxl_set_int(arena, model, ATTR_SegmentsForCosting, segments);
    return config;
}

static void add_switches(const Statement *statement, Minidump *input)
{
    Arena *arena = statement->arena;
    const struct {
        const char *name;
        bool is_on;
    } switches[] = {
        { "enable_table_scan", enable_seqscan },
        { "enable_dynamic_table_scan", enable_seqscan },
        { "enable_index_scan", enable_indexscan },
        { "enable_dynamic_index_scan", enable_indexscan },
        { "enable_btree_index_join", enable_indexscan && enable_nestloop },
        { "enable_index_only_scan", enable_indexscan && enable_indexonlyscan },
        { "enable_bitmap_scan", enable_bitmapscan },
        { "enable_dynamic_bitmap_scan", enable_bitmapscan },
        { "enable_bitmap_index_join", enable_bitmapscan && enable_nestloop },
        { "enable_hash_join", enable_hashjoin },
        { "enable_nested_loop", enable_nestloop },
        { "enable_merge_join", enable_mergejoin },
        { "enable_hash_aggregate", enable_hashagg },
        { "enable_sort", enable_sort },
        { "enable_incremental_sort", enable_incremental_sort },
        { "enable_materialize", enable_material },
        { "enable_partition_propagation", enable_partition_pruning },
        { "enable_partition_selection", enable_partition_pruning },
    };

    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (!switches[i].is_on)
            vector_push(arena, &input->settings, make_setting(arena, DXL_Setting, switches[i].name, "off"));
}

static void add_workers(const Statement *statement, Minidump *input)
{
    const struct {
        const char *name, *value;
        bool applies;
    } settings[] = {
        { "workers", psprintf("%d", statement->workers), true },
        { "worker_pages", psprintf("%d", min_parallel_table_scan_size),
          min_parallel_table_scan_size != DEFAULT_WORKER_PAGES },
        { "leader_helps", "off", !parallel_leader_participation },
        { "enable_gather_merge", "off", !enable_gathermerge },
        { "disable_rule", "parallel_hash_join", !enable_parallel_hash },
        { "disable_rule", "parallel_append", !enable_parallel_append },
    };

    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i].applies)
            vector_push(statement->arena, &input->settings,
                        make_setting(statement->arena, DXL_Setting, settings[i].name, settings[i].value));
}

/* Returns false when they are not a list of pairs. The job remembers a pair that it refuses. */
static bool apply_overrides(MinkeJob *job, const char *overrides)
{
    List *pairs;

    if (!SplitGUCList(pstrdup(overrides), ',', &pairs))
        return false;
    FOR_EACH (char, name, pairs) {
        char *equals = strchr(name, '=');

        if (!equals)
            return false;
        *equals = '\0';
        minke_set(job, name, equals + 1);
    }
    return true;
}

const char *optimize_check_overrides(const char *overrides)
{
    MinkeJob *job = minke_job_new();
    const char *fault = apply_overrides(job, overrides) ? NULL : "Write name=value, name=value, ...";

    if (!fault && minke_error(job).status != MINKE_OK)
        fault = pstrdup(minke_error(job).message);
    minke_job_free(job);
    return fault;
}

static bool is_cancelled(void *unused)
{
    (void)unused;
    return (QueryCancelPending || ProcDiePending) && INTERRUPTS_CAN_BE_PROCESSED();
}

MinkeJob *optimize_prepare(Statement *statement, const DxlNode *query)
{
    Arena *arena = statement->arena;
    Minidump input = {
        .query = query,
        .config = statement_is_portable(statement) ? describe_cluster(arena, statement->segments)
                                                   : describe_costs(arena),
        .plan_hint = hints_to_dxl(statement),
        .comment = statement->is_exported ? statement->source_text : NULL,
        .dialect = statement->dialect,
        .segments = Max(statement->segments, 1),
    };

    for (int i = 0; i < list_length(statement->collations); i++)
        vector_push(arena, &input.metadata,
                    catalog_describe_collation(statement, list_nth_oid(statement->collations, i)));
    add_switches(statement, &input);
    if (statement->workers)
        add_workers(statement, &input);
    statement->jobs = lappend(statement->jobs, NULL);

    MinkeJob *job = llast(statement->jobs) = minke_job_new();
    minke_limit_memory(job, MEMORY_LIMIT, arena->task->stack_limit);
    minke_on_cancel(job, is_cancelled, NULL);
    catalog_serve(statement, job);
    minke_use_minidump(job, &input);
    if (*optimize_overrides) {
        apply_overrides(job, optimize_overrides);
        minke_set(job, "threads", "1"); /* a backend's signal handlers expect no others */
        minke_set(job, "workers", psprintf("%d", statement->workers));
    }
    if (*optimize_overrides || (statement->is_exported && !statement_is_portable(statement))) {
        minke_set(job, "dialect", dialect_name(statement->dialect));
    }
    return job;
}

MinkeStatus optimize_run(Statement *statement, MinkeJob *job)
{
    MinkeStatus status = minke_optimize(job);

    if (statement->host_failure)
        ReThrowError(statement->host_failure);
    CHECK_FOR_INTERRUPTS();
    return status;
}

const DxlNode *optimize_query(Statement *statement, const DxlNode *query)
{
    MinkeJob *job = optimize_prepare(statement, query);
    MinkeStatus status = optimize_run(statement, job);

    if (status != MINKE_OK)
        statement_refuse(statement,
                         status == MINKE_PAST_LIMIT || status == MINKE_OUT_OF_MEMORY ? FALLBACK_LIMIT
                                                                                     : FALLBACK_OPTIMIZER,
                         minke_error(job).message);
    for (size_t i = 0; minke_warning(job, i); i++)
        ereport(WARNING, errmsg_internal("%s", minke_warning(job, i)));
    return minke_plan_tree(job);
}
