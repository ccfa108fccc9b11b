#include "naucrates/dxl/rollup.h"

DxlInts dxl_rollup_sizes(Task *task, const DxlNode *rollup)
{
    int64_t key_count = dxl_find(rollup, DXL_GroupingColumns)->children.count;
    DxlInts sizes = dxl_ints(rollup, ATTR_SetSizes);
    bool is_sound = key_count && sizes.count && sizes.items[0] == key_count;

    for (uint32_t i = 1; i < sizes.count; i++)
        is_sound &= sizes.items[i] >= 0 && sizes.items[i] < sizes.items[i - 1];
    if (!is_sound)
        dxl_raise(task, rollup, ERROR_INPUT, "a %s needs keys, and SetSizes that fall from their count",
                  dxl_tag_name(rollup->tag));
    return sizes;
}
