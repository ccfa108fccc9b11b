/* DXL trees for hosts that have only minke.h, and so go by names and text. */
#include "naucrates/dxl/grammar.h"
#include "naucrates/dxl/value.h"
#include "naucrates/dxl/writer.h"
#include "translate/job.h"

typedef struct NodeCall {
    MinkeJob *job;
    const char *name;
    const char *value;
    DxlNode *node;
    const DxlNode *source;
} NodeCall;

static void require_argument(const NodeCall *call, const void *argument, const char *what)
{
    if (!argument)
        gpos_raise(&call->job->task, ERROR_INPUT, "the %s is a null pointer", what);
}

static void make_node(void *argument)
{
    NodeCall *call = argument;
    Arena *arena = &call->job->input_arena;

    require_argument(call, call->name, "element's name");

    DxlTag tag = dxl_tag_named(call->name);
    if (tag == DXL_TAG_COUNT)
        gpos_raise(arena->task, ERROR_INPUT, "unknown element %s", call->name);
    call->node = call->node ? dxl_add_new(arena, call->node, tag) : dxl_new(arena, tag);
}

MinkeNode *minke_node_new(MinkeJob *job, MinkeNode *parent, const char *name)
{
    NodeCall call = { job, name, .node = parent };

    return job_run_input(job, make_node, &call) == MINKE_OK ? call.node : NULL;
}

static void set_attribute(void *argument)
{
    NodeCall *call = argument;
    Arena *arena = &call->job->input_arena;

    require_argument(call, call->node, "node");
    require_argument(call, call->name, "attribute's name");
    require_argument(call, call->value, "attribute's value");

    DxlKey key = dxl_key_named(call->name);
    if (key == DXL_KEY_COUNT)
        gpos_raise(arena->task, ERROR_INPUT, "unknown attribute %s", call->name);
    dxl_set(arena, call->node, dxl_read_attribute(arena, call->node, key, call->value, strlen(call->value)));
}

MinkeStatus minke_node_set(MinkeJob *job, MinkeNode *node, const char *name, const char *value)
{
    return job_run_input(job, set_attribute, &(NodeCall){ job, name, value, node });
}

const char *minke_node_name(const MinkeNode *node)
{
    return node ? dxl_tag_name(node->tag) : NULL;
}

const MinkeNode *minke_node_child(const MinkeNode *node, size_t index)
{
    return node && index < node->children.count ? dxl_child(node, (uint32_t)index) : NULL;
}

static void get_attribute(void *argument)
{
    NodeCall *call = argument;
    const DxlAttr *attr = dxl_attr(call->source, dxl_key_named(call->name));
    Text text = { .arena = &call->job->plan_arena };

    if (attr) {
        dxl_format_value(&text, attr, dxl_kind_of(call->source->tag, attr->key));
        call->value = text_string(&text);
    }
}

const char *minke_node_get(MinkeJob *job, const MinkeNode *node, const char *name)
{
    NodeCall call = { job, name, .source = node };

    return node && name && job_run_input(job, get_attribute, &call) == MINKE_OK ? call.value : NULL;
}

static void write_node(void *argument)
{
    NodeCall *call = argument;
    Text text = { .arena = &call->job->plan_arena };

    dxl_write_element(&text, call->source);
    call->value = text.bytes;
}

const char *minke_node_text(MinkeJob *job, const MinkeNode *node)
{
    NodeCall call = { job, .source = node };

    return node && job_run_input(job, write_node, &call) == MINKE_OK ? call.value : NULL;
}
