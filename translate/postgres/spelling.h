/* How DXL spells truth tests and the options of a window frame. */
#pragma once

#include "translate/postgres/host.h"

#include "naucrates/dxl/node.h"

static const DxlTag TRUTH_TESTS[] = {
    [IS_TRUE] = DXL_IsTrue,          [IS_NOT_TRUE] = DXL_IsNotTrue, [IS_FALSE] = DXL_IsFalse,
    [IS_NOT_FALSE] = DXL_IsNotFalse, [IS_UNKNOWN] = DXL_IsUnknown,  [IS_NOT_UNKNOWN] = DXL_IsNotUnknown,
};

typedef struct FrameWord {
    DxlKey key;
    int option;
    const char *word;
} FrameWord;

static const FrameWord FRAME_WORDS[] = {
    { ATTR_FrameSpec, FRAMEOPTION_ROWS, "Row" },
    { ATTR_FrameSpec, FRAMEOPTION_RANGE, "Range" },
    { ATTR_FrameSpec, FRAMEOPTION_GROUPS, "Groups" },
    { ATTR_ExclusionStrategy, FRAMEOPTION_EXCLUDE_CURRENT_ROW, "CurrentRow" },
    { ATTR_ExclusionStrategy, FRAMEOPTION_EXCLUDE_GROUP, "Group" },
    { ATTR_ExclusionStrategy, FRAMEOPTION_EXCLUDE_TIES, "Ties" },
};

/* The option for a boundary at the start of a frame, and at its end. */
static const struct {
    int start, end;
    const char *word;
} FRAME_BOUNDARIES[] = {
    { FRAMEOPTION_START_UNBOUNDED_PRECEDING, 0, "UnboundedPreceding" },
    { FRAMEOPTION_START_OFFSET_PRECEDING, FRAMEOPTION_END_OFFSET_PRECEDING, "BoundedPreceding" },
    { FRAMEOPTION_START_CURRENT_ROW, FRAMEOPTION_END_CURRENT_ROW, "CurrentRow" },
    { FRAMEOPTION_START_OFFSET_FOLLOWING, FRAMEOPTION_END_OFFSET_FOLLOWING, "BoundedFollowing" },
    { 0, FRAMEOPTION_END_UNBOUNDED_FOLLOWING, "UnboundedFollowing" },
};
