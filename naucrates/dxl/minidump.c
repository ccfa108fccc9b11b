#include "naucrates/dxl/minidump.h"

#include "naucrates/dxl/grammar.h"
#include "naucrates/dxl/reader.h"

#include <glib.h>

static const struct {
    const char *name;
    Dialect dialect;
} dialects[] = {
    { "classic", DIALECT_CLASSIC },   { "gp6", DIALECT_GP6 },     { "gp7", DIALECT_GP7 },
    { "postgres", DIALECT_POSTGRES }, { "gp5", DIALECT_CLASSIC }, { "cloudberry", DIALECT_GP7 },
};

const char *dialect_name(Dialect dialect)
{
    return dialects[dialect].name;
}

bool dialect_from_name(const char *name, Dialect *dialect)
{
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        if (g_ascii_strcasecmp(name, dialects[i].name) == 0) {
            *dialect = dialects[i].dialect;
            return true;
        }
    }
    return false;
}

const DxlNode *minidump_config_part(const Minidump *dump, DxlTag tag)
{
    return dump->config ? dxl_find(dump->config, tag) : NULL;
}

/* DXL has no version mark. Only the GP7 family leaves DefaultValue out of columns, and since GP6 relations
 * have an Mdid kind of their own. Without a table, the configuration's newer parts have to tell. */
static Dialect detect_dialect(const Minidump *dump)
{
    for (uint32_t i = 0; i < dump->metadata.count; i++) {
        const DxlNode *object = dump->metadata.items[i];
        const DxlNode *columns = dxl_find(object, DXL_Columns);

        if (!columns || !columns->children.count)
            continue;
        if (!dxl_find(dxl_child(columns, 0), DXL_DefaultValue))
            return DIALECT_GP7;
        if (object->tag == DXL_Relation)
            return dxl_mdid(object, ATTR_Mdid).kind == MDID_RELATION ? DIALECT_GP6 : DIALECT_CLASSIC;
    }
    if (dump->plan_hint)
        return DIALECT_GP7;

    const DxlNode *statistics = minidump_config_part(dump, DXL_StatisticsConfig);
    return statistics && dxl_attr(statistics, ATTR_MaxStatsBuckets) ? DIALECT_GP6 : DIALECT_CLASSIC;
}

static uint32_t read_segments(Task *task, const Minidump *dump)
{
    const DxlNode *holder = minidump_config_part(dump, DXL_CostModelConfig);

    if (!holder)
        return DEFAULT_SEGMENTS;

    int64_t segments = dxl_int_or(holder, ATTR_SegmentsForCosting, DEFAULT_SEGMENTS);
    if (segments < 1 || segments > MAX_SEGMENTS)
        dxl_raise(task, holder, segments < 1 ? ERROR_INPUT : ERROR_LIMIT,
                  "SegmentsForCosting must be from 1 to %d", MAX_SEGMENTS);
    return (uint32_t)segments;
}

static void gather(Arena *arena, Minidump *dump, const DxlNode *node)
{
    gpos_check_stack(arena->task);
    switch (node->tag) {
    case DXL_OptimizerConfig:
        dump->config = node;
        /* fall through */
    case DXL_DXLMessage:
    case DXL_Thread:
    case DXL_Metadata:
        for (uint32_t i = 0; i < node->children.count; i++)
            gather(arena, dump, dxl_child(node, i));
        break;
    case DXL_Query:
        if (dump->query)
            dxl_raise(arena->task, node, ERROR_INPUT, "a second Query: the input may hold only one");
        dump->query = node;
        break;
    case DXL_Plan:
        dump->plan = node;
        dump->plan_defect = NULL;
        break;
    case DXL_TraceFlags:
        dump->trace_flags = node;
        break;
    case DXL_PlanHint:
        dump->plan_hint = node;
        break;
    case DXL_SearchStrategy:
        dump->search_strategy = node;
        break;
    case DXL_Setting:
        vector_push(arena, &dump->settings, node);
        break;
    case DXL_Evaluation:
        vector_push(arena, &dump->evaluations, node);
        break;
    case DXL_Stacktrace:
        dump->stacktrace = dxl_text(node, ATTR_Text);
        break;
    case DXL_Comment:
        dump->comment = dump->comment ? dump->comment : dxl_text(node, ATTR_Text);
        break;
    default:
        if (node->tag == DXL_Defect && !dxl_attr(node, ATTR_Mdid)) {
            dump->plan = NULL;
            dump->plan_defect = node;
        } else if (dxl_elements[node->tag].role == DXL_METADATA) {
            vector_push(arena, &dump->metadata, node);
        }
    }
}

/* A dump of ours states what an override made of the dialect and the segments. */
static void apply_settings(Minidump *dump)
{
    for (uint32_t i = 0; i < dump->settings.count; i++) {
        const DxlNode *setting = dump->settings.items[i];
        const char *value = dxl_text(setting, ATTR_Value);
        guint64 segments = 0;

        if (dxl_text_is(setting, ATTR_Name, "dialect"))
            (void)dialect_from_name(value, &dump->dialect);
        else if (dxl_text_is(setting, ATTR_Name, "segments") &&
                 g_ascii_string_to_unsigned(value, 10, 1, MAX_SEGMENTS, &segments, NULL))
            dump->segments = (uint32_t)segments;
    }
}

void minidump_add(Arena *arena, Minidump *dump, const DxlNode *root)
{
    DxlRole role = dxl_elements[root->tag].role;

    if (root->tag != DXL_DXLMessage && role != DXL_SECTION && role != DXL_METADATA)
        dxl_raise(
            arena->task, root, ERROR_INPUT,
            "the document is a bare %s; it must be a DXLMessage, Query, Metadata, OptimizerConfig or Plan",
            dxl_tag_name(root->tag));
    gather(arena, dump, root);
    dump->file = dump->file ? dump->file : root->file;
    dump->dialect = detect_dialect(dump);
    dump->segments = read_segments(arena->task, dump);
    apply_settings(dump);
}

void minidump_add_text(Arena *arena, Minidump *dump, const char *name, const char *bytes, size_t length)
{
    minidump_add(arena, dump, dxl_read(arena, name, bytes, length, DXL_DEFER_DEFECTS));
}

void minidump_add_file(Arena *arena, Minidump *dump, const char *path)
{
    minidump_add(arena, dump, dxl_read_file(arena, path, DXL_DEFER_DEFECTS));
}

static const DxlNode *require(Task *task, const Minidump *dump, const DxlNode *section, DxlTag tag)
{
    if (section)
        return section;
    if (dump->plan_defect)
        dxl_raise_defect(task, dump->plan_defect);
    dxl_raise(task, &(DxlNode){ .file = dump->file }, ERROR_INPUT, "the input holds no %s",
              dxl_tag_name(tag));
}

const DxlNode *minidump_require_query(Task *task, const Minidump *dump)
{
    return require(task, dump, dump->query, DXL_Query);
}

const DxlNode *minidump_require_plan(Task *task, const Minidump *dump)
{
    return require(task, dump, dump->plan, DXL_Plan);
}

static void add_if_any(Arena *arena, DxlNode *parent, const DxlNode *child)
{
    if (child)
        dxl_add(arena, parent, child);
}

const DxlNode *minidump_to_tree(Arena *arena, const Minidump *dump)
{
    DxlNode *message = dxl_new(arena, DXL_DXLMessage);

    if (dump->comment)
        dxl_set_text(arena, dxl_add_new(arena, message, DXL_Comment), ATTR_Text, dump->comment);

    DxlNode *thread = dxl_add_new(arena, message, DXL_Thread);
    dxl_set_int(arena, thread, ATTR_Id, 0);
    if (dump->stacktrace)
        dxl_set_text(arena, dxl_add_new(arena, thread, DXL_Stacktrace), ATTR_Text, dump->stacktrace);
    add_if_any(arena, thread, dump->config);
    if (dump->plan_hint != minidump_config_part(dump, DXL_PlanHint))
        add_if_any(arena, thread, dump->plan_hint);
    if (dump->trace_flags != minidump_config_part(dump, DXL_TraceFlags))
        add_if_any(arena, thread, dump->trace_flags);
    add_if_any(arena, thread, dump->search_strategy);
    for (uint32_t i = 0; i < dump->settings.count; i++)
        dxl_add(arena, thread, dump->settings.items[i]);
    for (uint32_t i = 0; i < dump->evaluations.count; i++)
        dxl_add(arena, thread, dump->evaluations.items[i]);

    DxlNode *metadata = dxl_add_new(arena, thread, DXL_Metadata);
    dxl_set_text(arena, metadata, ATTR_SystemIds, "0.GPDB");
    metadata->children.items = dump->metadata.items;
    metadata->children.count = dump->metadata.count;
    add_if_any(arena, thread, dump->query);
    add_if_any(arena, thread, dump->plan);
    return message;
}
