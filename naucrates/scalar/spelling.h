/* The names that the reader and the writer of scalars share. Private to this folder. */
#pragma once

#include "naucrates/scalar/scalar.h"

static const DxlTag bool_test_tags[] = {
    [TEST_TRUE] = DXL_IsTrue,          [TEST_NOT_TRUE] = DXL_IsNotTrue, [TEST_FALSE] = DXL_IsFalse,
    [TEST_NOT_FALSE] = DXL_IsNotFalse, [TEST_UNKNOWN] = DXL_IsUnknown,  [TEST_NOT_UNKNOWN] = DXL_IsNotUnknown,
};

static const char *const stage_names[] = {
    [STAGE_NORMAL] = "Normal",
    [STAGE_PARTIAL] = "Partial",
    [STAGE_INTERMEDIATE] = "Intermediate",
    [STAGE_FINAL] = "Final",
};

/* An aggregate's ValuesList of this ParamType, or NULL. */
static inline const DxlNode *aggregate_list(const DxlNode *call, const char *param_type)
{
    for (uint32_t i = 0; i < call->children.count; i++)
        if (dxl_child(call, i)->tag == DXL_ValuesList &&
            dxl_text_is(dxl_child(call, i), ATTR_ParamType, param_type))
            return dxl_child(call, i);
    return NULL;
}

/* The type that the metadata gives a call of this stage; it may be polymorphic. */
static inline Oid aggregate_declared_type(const MdAggregate *aggregate, AggregateStage stage)
{
    return stage == STAGE_PARTIAL || stage == STAGE_INTERMEDIATE ? aggregate->state_type
                                                                 : aggregate->result_type;
}
