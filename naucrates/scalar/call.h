/* What is known about the operator, function or element at the top of a scalar. */
#pragma once

#include "naucrates/datum/builtin.h"
#include "naucrates/scalar/collation.h"

/* Fills in the metadata, `comparison`, `strict` and `total`, and returns the call's own traits. */
unsigned call_describe(Catalog *catalog, Scalar *call);

/* From the metadata or, for the commonest built-ins, from memory; else NULL. */
const MdFunction *call_function(Catalog *catalog, Oid function);
/* NULL when neither the metadata nor the input names it. */
const char *call_operator_name(const Scalar *call);
/* The type as which an operator takes its left (0) or right (1) operand, or the elements of an ANY or ALL. */
Oid call_operand_type(const Scalar *call, uint32_t side);
/* The type of an array expression's elements; 0 when unknown. */
Oid call_element_type(const Scalar *array);

/* The built-in behind an operator, function, cast, NullIf or CoerceViaIO. It has no body if there is none. */
Builtin call_builtin(const Scalar *call);
/* The built-in behind a cast by `function`, which is 0 for a relabelling. */
Builtin call_cast_builtin(Oid function, const MdFunction *metadata, Oid source, Oid target);

/* IS NULL looks into the fields of such a value, so it is not the opposite of IS NOT NULL. */
bool call_is_row_type(Catalog *catalog, Oid type);

static inline bool call_is_element(const Scalar *scalar, DxlTag tag)
{
    return scalar->kind == SCALAR_ELEMENT && scalar->origin->tag == tag;
}

/* GROUPING() of a Rollup's keys: a bit for each that the row's set lacks, the first key's highest. */
static inline bool call_is_grouping_mask(const Scalar *scalar)
{
    return call_is_element(scalar, DXL_HostExpr) && dxl_flag(scalar->origin, ATTR_GroupingMask);
}

/* A comparison as the set of ways in which its left operand may stand to its right. */
enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4 };

static inline unsigned comparison_orders(Comparison comparison)
{
    static const uint8_t orders[CMP_COUNT] = {
        [CMP_EQ] = ORDER_EQUAL,   [CMP_NE] = ORDER_LESS | ORDER_GREATER,
        [CMP_LT] = ORDER_LESS,    [CMP_LE] = ORDER_LESS | ORDER_EQUAL,
        [CMP_GT] = ORDER_GREATER, [CMP_GE] = ORDER_GREATER | ORDER_EQUAL,
    };
    return orders[comparison];
}
