/* Which operator compares two types, and whether it can be trusted to agree with their own order. */
#include "naucrates/datum/datum.h"
#include "naucrates/md/decode.h"

const ComparisonSpelling md_comparison_spellings[CMP_COUNT] = {
    [CMP_OTHER] = { "", "Other", DXL_ComparisonOp, CMP_OTHER, CMP_OTHER },
    [CMP_EQ] = { "=", "Eq", DXL_EqualityOp, CMP_EQ, CMP_NE },
    [CMP_NE] = { "<>", "NEq", DXL_InequalityOp, CMP_NE, CMP_EQ },
    [CMP_LT] = { "<", "LT", DXL_LessThanOp, CMP_GT, CMP_GE },
    [CMP_LE] = { "<=", "LEq", DXL_LessThanEqualsOp, CMP_GE, CMP_GT },
    [CMP_GT] = { ">", "GT", DXL_GreaterThanOp, CMP_LT, CMP_LE },
    [CMP_GE] = { ">=", "GEq", DXL_GreaterThanEqualsOp, CMP_LE, CMP_LT },
};

Comparison md_comparison_of(const DxlNode *node)
{
    for (Comparison comparison = CMP_EQ; comparison < CMP_COUNT; comparison++)
        if (dxl_text_is(node, ATTR_ComparisonType, md_comparison_spellings[comparison].type))
            return comparison;
    return CMP_OTHER;
}

static const void *decode_comparison(Arena *arena, Catalog *catalog, const DxlNode *node)
{
    (void)arena;
    return md_operator(catalog, dxl_oid(node, ATTR_OperatorMdid));
}

static Oid own_comparison(Catalog *catalog, Oid type, Comparison comparison)
{
    const MdType *object = md_type(catalog, type);

    return object ? object->operators[comparison] : 0;
}

const MdOperator *md_comparison(Catalog *catalog, Oid left, Oid right, Comparison comparison)
{
    static const MdDecoder decoder = { "comparison", decode_comparison, DXL_MDScalarComparison };

    if (comparison == CMP_OTHER)
        return NULL;

    Oid op = own_comparison(catalog, left, comparison);
    if (left != right && op != own_comparison(catalog, right, comparison)) /* varchar has text's */
        op = md_builtin_comparison(left, right, comparison);
    if (op)
        return md_operator(catalog, op);

    Mdid mdid = { left, right, .major = 1, .kind = MDID_COMPARISON,
                  .comparison = (uint8_t)(comparison - CMP_EQ) };
    return md_decoded(catalog, mdid, &decoder);
}

static bool is_member(const MdOperator *op, Oid family)
{
    for (uint32_t i = 0; op && i < op->families.count; i++)
        if (op->families.items[i] == family)
            return true;
    return false;
}

/* A family that holds a type's own < and = orders the type as it orders itself. */
static bool orders_by_default(Catalog *catalog, Oid family, Oid type)
{
    return is_member(md_operator(catalog, own_comparison(catalog, type, CMP_LT)), family) &&
           is_member(md_operator(catalog, own_comparison(catalog, type, CMP_EQ)), family);
}

bool md_is_default_comparison(Catalog *catalog, const MdOperator *op)
{
    if (!op || op->comparison == CMP_OTHER)
        return false;
    if (op->oid == md_builtin_comparison(op->left_type, op->right_type, op->comparison))
        return true;
    if (op->left_type == op->right_type)
        return op->oid == own_comparison(catalog, op->left_type, op->comparison);

    /* A timestamptz shares a family with dates, but how they compare depends on the session's time zone. */
    if (op->left_type == TYPE_TIMESTAMPTZ || op->right_type == TYPE_TIMESTAMPTZ)
        return false;
    if (op->comparison == CMP_NE) { /* no family lists <> */
        op = md_operator(catalog, op->negator);
        if (!op || op->comparison != CMP_EQ)
            return false;
    }
    for (uint32_t i = 0; i < op->families.count; i++)
        if (orders_by_default(catalog, op->families.items[i], op->left_type) &&
            orders_by_default(catalog, op->families.items[i], op->right_type))
            return true;
    return false;
}
