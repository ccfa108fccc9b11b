/* The minidump of a job's last optimization. */
#include "gpos/text.h"
#include "naucrates/partition/layout.h"
#include "translate/config.h"
#include "translate/job.h"
#include "translate/redact.h"

/* Whoever runs the plan routes rows by the partitions' constraints, which planning may not have read. */
static void export_partition_bounds(MinkeJob *job, Minidump *dump)
{
    for (uint32_t i = 0; i < dump->metadata.count; i++) {
        const DxlNode *object = dump->metadata.items[i];

        if (object->tag == DXL_Relation)
            partition_layout_listed(job->catalog, md_relation(job->catalog, dxl_mdid(object, ATTR_Mdid)));
    }
    catalog_export(job->catalog, &job->plan_arena, dump);
}

static Minidump whole_dump(MinkeJob *job)
{
    Arena *arena = &job->plan_arena;
    Minidump dump = job->input;

    dump.plan = job->result.plan;
    dump.stacktrace = job->failure.kind ? job->failure.message : NULL;
    dump.metadata.capacity = dump.settings.capacity = 0;
    if (job->catalog && job->host.provider.fetch) {
        catalog_export(job->catalog, arena, &dump);
        if (dump.plan)
            export_partition_bounds(job, &dump);
        /* With those objects in it, the dump might be taken for another dialect. */
        vector_push(arena, &dump.settings, setting_new(arena, "dialect", dialect_name(dump.dialect)));
    }
    return dump;
}

/* The operators, the tables and partitions that they read, and how they nest. */
static void append_shape(Text *out, const DxlNode *node)
{
    static const DxlKey methods[] = { ATTR_JoinType, ATTR_AggregationStrategy };
    bool counts = dxl_is_physical(node) || node->tag == DXL_TableDescriptor || node->tag == DXL_Partition;

    gpos_check_stack(out->arena->task);
    if (counts)
        text_printf(out, "%d %u(", (int)node->tag, dxl_oid(node, ATTR_Mdid));
    for (size_t i = 0; counts && i < COUNT_OF(methods); i++)
        if (dxl_text(node, methods[i]))
            text_append(out, dxl_text(node, methods[i]));
    for (uint32_t i = 0; i < node->children.count; i++)
        append_shape(out, dxl_child(node, i));
    if (counts)
        text_append_char(out, ')');
}

typedef struct Replay {
    MinkeJob *job; /* its own */
    const Minidump *dump;
    uint32_t variant;
    const DxlNode *redacted;
    bool has_same_shape;
} Replay;

static void redact(void *argument)
{
    Replay *replay = argument;

    replay->redacted = redact_minidump(&replay->job->input_arena, replay->dump, replay->variant);
}

static void compare_shapes(void *argument)
{
    Replay *replay = argument;
    Text original = { .arena = &replay->job->plan_arena };
    Text replayed = original;

    append_shape(&original, replay->dump->plan);
    append_shape(&replayed, minke_plan_tree(replay->job));
    replay->has_same_shape = strcmp(original.bytes, replayed.bytes) == 0;
}

static bool keeps_shape(Task *task, const Minidump *dump, uint32_t variant)
{
    Replay replay = { minke_job_new(), dump, variant };

    minke_limit_memory(replay.job, task->memory_limit ? task->memory_limit - task->memory_used + 1 : 0,
                       task->stack_limit);
    minke_on_cancel(replay.job, task->is_cancelled, task->cancel_argument);
    job_run_input(replay.job, redact, &replay);
    minke_add_tree(replay.job, replay.redacted);

    MinkeStatus status = minke_optimize(replay.job);
    status = status == MINKE_OK ? job_run(replay.job, compare_shapes, &replay) : status;
    minke_job_free(replay.job);
    if (status == MINKE_CANCELLED)
        gpos_raise(task, ERROR_CANCELLED, "cancelled");
    if (status == MINKE_OUT_OF_MEMORY)
        gpos_raise(task, ERROR_MEMORY, "out of memory while checking the redacted minidump");
    return replay.has_same_shape;
}

/* Other values give other estimates, which may tip a close choice. So each variant is replayed. */
static uint32_t choose_variant(MinkeJob *job, const Minidump *dump)
{
    if (!dump->plan)
        return 0;
    for (uint32_t variant = 0; variant < REDACT_VARIANTS; variant++)
        if (keeps_shape(&job->task, dump, variant))
            return variant;
    vector_push(&job->plan_arena, &job->result.warnings,
                "the plan depends on values that redaction hides, so the minidump replays to another plan");
    return 0;
}

const DxlNode *job_minidump(MinkeJob *job, bool is_redacted)
{
    Minidump dump = whole_dump(job);

    return is_redacted ? redact_minidump(&job->plan_arena, &dump, choose_variant(job, &dump))
                       : minidump_to_tree(&job->plan_arena, &dump);
}
