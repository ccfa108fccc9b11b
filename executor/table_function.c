#include "executor/table_function.h"

#include "gpos/hash.h"

const DxlNode *table_function_call(ScalarPool *pool, const DxlNode *node)
{
    const MdFunction *known = md_function(pool->catalog, dxl_oid(node, ATTR_FuncId));
    DxlNode *call = dxl_new(pool->arena, DXL_FuncExpr);

    dxl_set_mdid(pool->arena, call, ATTR_FuncId, dxl_mdid(node, ATTR_FuncId));
    dxl_set_mdid(pool->arena, call, ATTR_TypeMdid, dxl_mdid(node, ATTR_TypeMdid));
    dxl_set_flag(pool->arena, call, ATTR_FuncRetSet, !known || known->returns_set);
    for (uint32_t i = 0; i < node->children.count; i++)
        if (dxl_is_scalar(dxl_child(node, i)))
            dxl_add(pool->arena, call, dxl_child(node, i));
    return call;
}

SqlValue table_function_field(Arena *arena, SqlValue result, uint32_t index, uint32_t count, Oid type)
{
    if (datum_is_null(result))
        return datum_null(type);
    if (count == 1 && datum_kind_of(result.type) == datum_kind_of(type))
        return result;
    return scalar_invent_value(arena, type, hash_mix(datum_hash(result), index));
}
