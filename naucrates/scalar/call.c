#include "naucrates/scalar/call.h"

#include <math.h>

enum { MAX_ARGUMENTS = 100 };

#define KNOWN(number, function, result)                                              \
    {                                                                                \
        .oid = (number), .name = (function), .result_type = (result), .strict = true \
    }

/* Immutable functions whose oids are the same in every PostgreSQL and Greenplum. */
static const MdFunction known_functions[] = {
    KNOWN(235, "float8", TYPE_FLOAT8),
    KNOWN(311, "float8", TYPE_FLOAT8),
    KNOWN(312, "float4", TYPE_FLOAT4),
    KNOWN(313, "int4", TYPE_INT4),
    KNOWN(314, "int2", TYPE_INT2),
    KNOWN(316, "float8", TYPE_FLOAT8),
    KNOWN(317, "int4", TYPE_INT4),
    KNOWN(318, "float4", TYPE_FLOAT4),
    KNOWN(401, "text", TYPE_TEXT),
    KNOWN(480, "int4", TYPE_INT4),
    KNOWN(481, "int8", TYPE_INT8),
    KNOWN(482, "float8", TYPE_FLOAT8),
    KNOWN(668, "bpchar", TYPE_BPCHAR),
    KNOWN(669, "varchar", TYPE_VARCHAR),
    KNOWN(714, "int2", TYPE_INT2),
    KNOWN(754, "int8", TYPE_INT8),
    KNOWN(870, "lower", TYPE_TEXT),
    KNOWN(871, "upper", TYPE_TEXT),
    KNOWN(877, "substr", TYPE_TEXT),
    KNOWN(883, "substr", TYPE_TEXT),
    KNOWN(936, "substring", TYPE_TEXT),
    KNOWN(937, "substring", TYPE_TEXT),
    KNOWN(1317, "length", TYPE_INT4),
    KNOWN(1397, "abs", TYPE_INT4),
    KNOWN(1703, "numeric", TYPE_NUMERIC),
    KNOWN(1740, "numeric", TYPE_NUMERIC),
    KNOWN(1743, "numeric", TYPE_NUMERIC),
    KNOWN(1744, "int4", TYPE_INT4),
    KNOWN(1746, "float8", TYPE_FLOAT8),
    KNOWN(1779, "int8", TYPE_INT8),
    KNOWN(1781, "numeric", TYPE_NUMERIC),
    KNOWN(1782, "numeric", TYPE_NUMERIC),
    KNOWN(2024, "timestamp", TYPE_TIMESTAMP),
    KNOWN(2029, "date", TYPE_DATE),
};

const MdFunction *call_function(Catalog *catalog, Oid function)
{
    const MdFunction *found = function ? md_function(catalog, function) : NULL;

    for (size_t i = 0; !found && i < COUNT_OF(known_functions); i++)
        if (known_functions[i].oid == function)
            found = &known_functions[i];
    return found;
}

const char *call_operator_name(const Scalar *call)
{
    if (call->operator_md)
        return call->operator_md->name;
    if (!call->origin || dxl_oid(call->origin, ATTR_OperatorMdid) != call->op)
        return NULL;
    return dxl_text(call->origin,
                    call->origin->tag == DXL_Comparison ? ATTR_ComparisonOperator : ATTR_OperatorName);
}

Oid call_element_type(const Scalar *array)
{
    if (array->kind == SCALAR_ARRAY && array->op)
        return array->op;
    if (array->kind == SCALAR_CONST && array->value.kind == DATUM_ARRAY)
        return array->value.array->element_type;
    return datum_element_type(array->type);
}

/* Strings of one type are often passed as another with no cast, and it is the operator that says whether
 * trailing blanks count. */
Oid call_operand_type(const Scalar *call, uint32_t side)
{
    bool over_array = side == 1 && (call->kind == SCALAR_ANY || call->kind == SCALAR_ALL);
    Oid actual = over_array ? call_element_type(call->args[1]) : call->args[side]->type;
    const MdOperator *op = call->operator_md;

    if (!op || call->count != 2)
        return actual;

    Oid declared = side ? op->right_type : op->left_type;
    if (!actual || (actual != declared && datum_kind_of(actual) == DATUM_STRING &&
                    datum_kind_of(declared) == DATUM_STRING))
        return declared;
    return actual;
}

Builtin call_cast_builtin(Oid function, const MdFunction *metadata, Oid source, Oid target)
{
    if (!function)
        return builtin_relabel(source, target);
    if (function >= FIRST_USER_OID)
        return (Builtin){ 0 };
    if (target == TYPE_NAME && datum_kind_of(source) == DATUM_OPAQUE) /* so it is a domain over strings */
        return builtin_relabel(source, target);

    Builtin cast = builtin_cast(source, target);
    return cast.body || !metadata ? cast : builtin_function(function, metadata->name, &source, 1, target);
}

static Builtin function_builtin(const Scalar *call)
{
    Oid types[MAX_ARGUMENTS];

    if (!call->function_md || call->number || call->count > MAX_ARGUMENTS)
        return (Builtin){ 0 };
    for (uint32_t i = 0; i < call->count; i++)
        types[i] = call->args[i]->type;
    return builtin_function(call->op, call->function_md->name, types, call->count, call->type);
}

Builtin call_builtin(const Scalar *call)
{
    if (call->kind == SCALAR_FUNCTION)
        return function_builtin(call);
    if (call->kind == SCALAR_CAST)
        return call_cast_builtin(call->op, call->function_md, call->args[0]->type, call->type);
    if (call_is_element(call, DXL_CoerceViaIO))
        return builtin_io_cast(call->args[0]->type, call->type);

    const char *name = call_operator_name(call);
    Oid result = call->kind == SCALAR_OPERATOR ? call->type : TYPE_BOOL;
    if (call->count == 2)
        return builtin_operator(call->op, name, call_operand_type(call, 0), call_operand_type(call, 1),
                                result);
    return call->count == 1 ? builtin_operator(call->op, name, 0, call->args[0]->type, result)
                            : (Builtin){ 0 };
}

bool call_is_row_type(Catalog *catalog, Oid type)
{
    if (datum_kind_of(type) != DATUM_OPAQUE)
        return false;

    const MdType *metadata = md_type(catalog, type);
    return type == TYPE_RECORD || (metadata && metadata->composite);
}

static unsigned volatility_traits(Volatility volatility)
{
    return volatility == VOLATILITY_VOLATILE ? TRAIT_VOLATILE
           : volatility == VOLATILITY_STABLE ? TRAIT_STABLE
                                             : 0;
}

static unsigned function_traits(const MdFunction *function)
{
    if (!function)
        return 0;
    return volatility_traits(function->volatility) | (function->returns_set ? TRAIT_RETURNS_SET : 0) |
           (function->leader_only ? TRAIT_LEADER_ONLY : 0);
}

/* An error message may show an argument, so what can fail can leak. */
static unsigned builtin_traits(const Builtin *builtin)
{
    unsigned traits = builtin->traits & BUILTIN_RETURNS_SET ? TRAIT_RETURNS_SET : 0;
    return !builtin->body || builtin->traits & BUILTIN_MAY_FAIL ? traits | TRAIT_MAY_FAIL | TRAIT_LEAKY
                                                                : traits;
}

static bool builtin_is_strict(const Builtin *builtin)
{
    return builtin->body && !(builtin->traits & BUILTIN_ACCEPTS_NULL);
}

static bool builtin_is_total(const Builtin *builtin)
{
    return builtin_is_strict(builtin) && !(builtin->traits & (BUILTIN_MAY_BE_NULL | BUILTIN_RETURNS_SET));
}

static unsigned describe_builtin_comparison(Scalar *call)
{
    const MdOperator *op = call->operator_md;
    bool reads_time_zone = (op->left_type == TYPE_TIMESTAMPTZ) != (op->right_type == TYPE_TIMESTAMPTZ);
    DatumKind kind = datum_kind_of(op->left_type);

    return (reads_time_zone ? TRAIT_STABLE : 0) |
           (kind == DATUM_OPAQUE || kind == DATUM_ARRAY ? TRAIT_LEAKY : 0);
}

static bool is_moderate(const Scalar *constant)
{
    double magnitude = constant->kind == SCALAR_CONST ? fabs(datum_to_double(constant->value)) : 0;

    return magnitude > 1e-100 && magnitude < 1e100;
}

/* A numeric overflows at 131,072 digits. A declared one has at most 1,000, so no sum or product of a hundred
 * such operands can. Nor can their quotient by a constant. */
static bool has_bounded_digits(const Scalar *scalar, uint32_t *operands)
{
    const char *name =
        scalar->kind == SCALAR_OPERATOR && scalar->op < FIRST_USER_OID ? call_operator_name(scalar) : NULL;

    if (scalar->type != TYPE_NUMERIC || ++*operands > 100)
        return false;
    if (scalar->kind == SCALAR_CAST && scalar->op && scalar->op < FIRST_USER_OID)
        return datum_is_discrete(scalar->args[0]->type);
    if (!name)
        return (scalar->kind == SCALAR_COLUMN && scalar->typmod > 0) || is_moderate(scalar);
    return scalar->count == 2 && name[0] && !name[1] &&
           (strchr("+-*", name[0]) || (name[0] == '/' && is_moderate(scalar->args[1]))) &&
           has_bounded_digits(scalar->args[0], operands) && has_bounded_digits(scalar->args[1], operands);
}

static unsigned describe_operator(Catalog *catalog, Scalar *call)
{
    const MdOperator *op = md_operator(catalog, call->op);

    call->operator_md = op;
    if (op && call->count == 2 && op->comparison != CMP_OTHER && md_is_default_comparison(catalog, op)) {
        call->comparison = op->comparison;
        call->strict = call->total = true;
        if (call->op < FIRST_USER_OID)
            return describe_builtin_comparison(call);
    }

    const MdFunction *function = op ? call_function(catalog, op->function) : NULL;
    unsigned traits = function_traits(function);
    if (traits & TRAIT_VOLATILE)
        call->comparison = CMP_OTHER;
    if (call->total)
        return traits | TRAIT_LEAKY;

    Builtin builtin = call_builtin(call);
    call->strict = (op && op->strict) || (function ? function->strict : builtin_is_strict(&builtin));
    call->total = call->strict && builtin_is_total(&builtin);
    traits |= builtin_traits(&builtin) | TRAIT_LEAKY;
    if (!function && builtin.traits & BUILTIN_SESSION)
        traits |= TRAIT_STABLE;
    if (has_bounded_digits(call, &(uint32_t){ 0 }))
        traits &= ~(unsigned)TRAIT_MAY_FAIL;
    /* A constant pattern that is malformed fails on the first row, wherever the test is made. */
    if (call->kind != SCALAR_OPERATOR && call->op < FIRST_USER_OID && bitset_is_empty(call->args[1]->columns))
        traits &= ~(unsigned)TRAIT_MAY_FAIL;
    return traits;
}

static unsigned describe_function(Catalog *catalog, Scalar *call)
{
    const MdFunction *function = call->function_md = call_function(catalog, call->op);
    Builtin builtin = call_builtin(call);
    unsigned traits = function_traits(function) | builtin_traits(&builtin);

    call->strict = function ? function->strict : builtin_is_strict(&builtin);
    call->total = call->strict && builtin_is_total(&builtin);
    if (!function)
        traits |= !builtin.body ? TRAIT_VOLATILE : builtin.traits & BUILTIN_SESSION ? TRAIT_STABLE : 0;
    if (call->kind == SCALAR_FUNCTION)
        traits |= TRAIT_LEAKY;
    return call->origin && dxl_flag(call->origin, ATTR_FuncRetSet) ? traits | TRAIT_RETURNS_SET : traits;
}

/* The built-in aggregates and window functions that reject some input. Integers and numerics are added up
 * in a type that no table can overflow. */
static const Oid fallible_aggregates[] = {
    2104, 2105, 2106,                   /* avg of floats and intervals: overflow */
    2110, 2111, 2112, 2113,             /* sum of those, and of money */
    2151, 2152, 2644, 2645, 2721, 2722, /* the variances of floats */
    2157, 2158, 2715, 2716, 2727, 2728, /* their standard deviations */
    2819, 2820, 2821, 2822, 2823, 2824, /* regressions */
    2825, 2826, 2827, 2828, 2829,       /* more of them, covariances and corr */
    2242, 2243, 6167,                   /* bit_and, bit_or and bit_xor: strings of different lengths */
    3105, 3114,                         /* ntile and nth_value: a number below 1 */
    3197, 6280, 6281, 6282,             /* json_object_agg: a NULL key */
    3270, 6288, 6289, 6290,             /* jsonb_object_agg */
    3972, 3974, 3976, 3978, 3980, 3982, /* percentile_disc and percentile_cont: a fraction above 1 */
    4053,                               /* array_agg: arrays of different shapes */
};

static unsigned describe_aggregate(Oid aggregate)
{
    for (size_t i = 0; i < COUNT_OF(fallible_aggregates); i++)
        if (fallible_aggregates[i] == aggregate)
            return TRAIT_MAY_FAIL;
    return aggregate >= FIRST_USER_OID ? TRAIT_MAY_FAIL : 0;
}

/* A host may state the volatility of any element. */
static unsigned stated_volatility(const DxlNode *node)
{
    if (dxl_text_is(node, ATTR_Stability, "Immutable") ||
        (node->tag != DXL_HostExpr && !dxl_attr(node, ATTR_Stability)))
        return 0;
    return dxl_text_is(node, ATTR_Stability, "Stable") ? TRAIT_STABLE : TRAIT_VOLATILE;
}

static unsigned describe_host_expression(Scalar *call)
{
    const DxlNode *node = call->origin;

    call->strict = dxl_flag(node, ATTR_IsStrict);
    return (dxl_flag(node, ATTR_ReturnsSet) ? TRAIT_RETURNS_SET : 0) |
           (dxl_flag(node, ATTR_LeaderOnly) ? TRAIT_LEADER_ONLY : 0) |
           (dxl_flag(node, ATTR_IsLeakproof) ? 0 : TRAIT_MAY_FAIL | TRAIT_LEAKY);
}

static unsigned describe_element(Catalog *catalog, Scalar *call)
{
    const unsigned fallible = TRAIT_MAY_FAIL | TRAIT_LEAKY;

    switch (call->origin->tag) {
    case DXL_CaseTest:
        return TRAIT_CASE_TEST;
    case DXL_HostExpr:
        return describe_host_expression(call);
    case DXL_NullIf:
        return describe_operator(catalog, call);
    case DXL_CoerceViaIO: {
        bool is_unknown =
            datum_kind_of(call->type) == DATUM_OPAQUE || datum_kind_of(call->args[0]->type) == DATUM_OPAQUE;
        call->strict = call->total = true;
        return is_unknown || call_builtin(call).traits & BUILTIN_SESSION ? fallible | TRAIT_STABLE : fallible;
    }
    case DXL_ArrayCoerceExpr:
        call->function_md = call_function(catalog, call->op);
        return call->op ? fallible | function_traits(call->function_md) : 0;
    case DXL_CoerceToDomain: /* whose checks may call anything */
        return fallible | TRAIT_LEADER_ONLY;
    case DXL_ArrayRef:
        return fallible;
    case DXL_FIELDSELECT:
        call->strict = true;
        return 0;
    case DXL_Switch:
    case DXL_SwitchCase:
    case DXL_Minimum:
    case DXL_Maximum:
    case DXL_ArrayIndexList:
    case DXL_RefExpr:
    case DXL_AssignExpr:
        return 0;
    default: /* the executor supplies it */
        return TRAIT_STABLE;
    }
}

unsigned call_describe(Catalog *catalog, Scalar *call)
{
    switch (call->kind) {
    case SCALAR_PARAM:
        return TRAIT_STABLE;
    case SCALAR_COMPARE:
    case SCALAR_DISTINCT:
    case SCALAR_ANY:
    case SCALAR_ALL:
    case SCALAR_OPERATOR:
        return describe_operator(catalog, call);
    case SCALAR_FUNCTION:
    case SCALAR_CAST:
        return describe_function(catalog, call);
    case SCALAR_AGGREGATE:
    case SCALAR_WINDOW:
        return describe_aggregate(call->op);
    case SCALAR_SUBQUERY:
        return (call->subquery->traits & ~(unsigned)(TRAIT_RETURNS_SET | TRAIT_CASE_TEST)) | TRAIT_SUBQUERY |
               (call->subquery->kind == SUBQUERY_SCALAR ? TRAIT_MAY_FAIL : 0);
    case SCALAR_ELEMENT:
        return describe_element(catalog, call) | stated_volatility(call->origin);
    default:
        return 0;
    }
}
