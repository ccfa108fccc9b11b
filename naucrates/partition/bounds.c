/* A partition's bounds, as the filters of a selector see them. */
#include "naucrates/partition/layout.h"

/* A list's bounds are its least and greatest value. A default partition has none. */
static RangeEnd end_of(const PartitionNode *node, bool lower)
{
    if (!node || node->is_default || !node->values.count)
        return (RangeEnd){ 0 };

    PartitionBound bound = lower ? node->low : node->high;
    if (bound.count && node->parent->key_count == 1)
        return (RangeEnd){ bound.values[0], bound.inclusive };
    return lower ? node->values.ranges[0].low : node->values.ranges[node->values.count - 1].high;
}

static SqlValue list_values(Arena *arena, const PartitionNode *node, const Scalar *element)
{
    SqlValueList values = { 0 };

    if (node && !node->is_default && !value_set_list(arena, node->values, &values)) {
        values.count = 0;
        for (uint32_t i = 0; i < node->list.count; i++)
            if (!datum_is_null(node->list.items[i]))
                vector_push(arena, &values, node->list.items[i]);
    }
    return datum_array(arena, element->type, dxl_oid(element->origin, ATTR_ElementType), values.items,
                       values.count);
}

SqlValue partition_element_value(Arena *arena, const PartitionNode *candidate, const Scalar *element)
{
    const DxlNode *origin = element->origin;
    int64_t level = dxl_int(origin, ATTR_Level);
    const PartitionNode *node = candidate;

    while (node && (!node->parent || node->depth - 1 != level))
        node = node->parent;

    /* A partition that is not divided at this level may hold anything there, like a default one. */
    RangeEnd end = end_of(node, dxl_flag(origin, ATTR_LowerBound));
    bool is_default = !node || node->is_default;
    switch (origin->tag) {
    case DXL_PartBound:
        return datum_is_null(end.value) ? datum_null(element->type) : end.value;
    case DXL_PartBoundInclusion:
        return datum_bool(!datum_is_null(end.value) && end.inclusive);
    case DXL_PartBoundOpen:
        return datum_bool(datum_is_null(end.value) && (is_default || node->values.count));
    case DXL_DefaultPart:
        return datum_bool(is_default);
    case DXL_PartListValues:
        return list_values(arena, node, element);
    case DXL_PartListNullTest:
        return datum_bool(!is_default &&
                          (dxl_flag(origin, ATTR_IsNull) ? node->values.has_null : node->values.count > 0));
    case DXL_PartOid:
        return candidate ? datum_integer(TYPE_OID, (node ? node : candidate)->mdid.oid)
                         : datum_null(TYPE_OID);
    default:
        dxl_raise(arena->task, origin, ERROR_INPUT, "%s says nothing about a partition",
                  dxl_tag_name(origin->tag));
    }
}
