/* Where a plan's operators agree with our own order and equality of values, and where they may not. */
#include "executor/builder.h"

static const char *type_name(Builder *builder, Oid type)
{
    const MdType *described = md_type(builder->pool->catalog, type);

    return described ? described->name : arena_printf(builder->arena, "%u", type);
}

/* An array's own operators are declared for all arrays, so only its type says that they are its own. */
static bool is_default_order(Catalog *catalog, Oid op, Oid type)
{
    const MdOperator *described = md_operator(catalog, op);
    const MdType *sorted = md_type(catalog, type);

    if (sorted && (op == sorted->operators[CMP_LT] || op == sorted->operators[CMP_GT]))
        return true;
    return described ? md_is_default_comparison(catalog, described) : op < FIRST_USER_OID;
}

bool builder_sorts_descending(Builder *builder, const DxlNode *node, Oid op, const char *name, Oid type)
{
    const MdOperator *described = md_operator(builder->pool->catalog, op);

    if (builder->program->unknown == UNKNOWN_REFUSE &&
        (!is_default_order(builder->pool->catalog, op, type) ||
         !(datum_knows_order(type) || datum_knows_equality(type))))
        builder_refuse(builder, node, "cannot sort values of type %s by the operator with oid %u",
                       type_name(builder, type), op);
    if (described && described->comparison != CMP_OTHER)
        return described->comparison == CMP_GT || described->comparison == CMP_GE;
    name = described ? described->name : name;
    return name && strchr(name, '>');
}

uint32_t builder_position(Builder *builder, Scope *scope, const DxlNode *node, int64_t id)
{
    const Column *column = scope_find(scope, (uint32_t)id);

    if (!column)
        builder_reject(builder, node, "no input supplies column %lld", (long long)id);
    return (uint32_t)(column - scope->columns.items);
}

Ordering builder_ordering(Builder *builder, Columns columns, const DxlNode *list)
{
    Scope scope = { columns };
    Ordering ordering = { 0 };

    for (uint32_t i = 0; list && i < list->children.count; i++) {
        const DxlNode *key = dxl_child(list, i);
        uint32_t index = builder_position(builder, &scope, key, dxl_int(key, ATTR_ColId));
        bool descending =
            builder_sorts_descending(builder, key, dxl_oid(key, ATTR_SortOperatorMdid),
                                     dxl_text(key, ATTR_SortOperatorName), columns.items[index].type);

        vector_push(builder->arena, &ordering,
                    (OrderKey){ index, descending, dxl_flag(key, ATTR_SortNullsFirst),
                                collation_open(builder->pool, columns.items[index].type,
                                               dxl_oid(key, ATTR_Collation)) });
    }
    return ordering;
}

static bool is_unknown_collation(Catalog *catalog, Oid collation)
{
    return collation && collation != COLLATION_DEFAULT && !collation_is_bytewise(catalog, collation) &&
           !md_collation(catalog, collation);
}

static bool has_unknown_collation(const DxlNode *node, void *catalog)
{
    return is_unknown_collation(catalog, dxl_oid(node, ATTR_Collation));
}

/* Partitions that the metadata does not list are laid out in the order of bytes. */
static bool can_partition(Builder *builder, const MdRelation *relation, uint32_t level)
{
    const MdColumn *key = &relation->columns[relation->partition_columns.items[level]];

    return !is_unknown_collation(builder->pool->catalog, key->collation) &&
           (relation->partitions.count || relation->partition_kinds[level] != PARTITION_RANGE ||
            !collation_open(builder->pool, key->type, key->collation));
}

void builder_require_known_collations(Builder *builder)
{
    const DxlNode *user =
        builder_search(builder, builder->plan, has_unknown_collation, builder->pool->catalog);

    if (user)
        builder_refuse(builder, user, "cannot compare strings by the collation with oid %u",
                       dxl_oid(user, ATTR_Collation));
    for (uint32_t i = 0; i < builder->program->tables.count; i++) {
        const MdRelation *relation = builder->program->tables.items[i].relation;

        for (uint32_t level = 0; level < relation->partition_columns.count; level++)
            if (!can_partition(builder, relation, level))
                builder_refuse(builder, builder->plan, "cannot partition \"%s\" by the collation with oid %u",
                               relation->name,
                               relation->columns[relation->partition_columns.items[level]].collation);
    }
}

void builder_require_equality(Builder *builder, const DxlNode *node, Oid type)
{
    if (builder->program->unknown == UNKNOWN_REFUSE && !datum_knows_equality(type) && type != TYPE_UNKNOWN)
        builder_refuse(builder, node, "cannot tell which values of type %s are equal",
                       type_name(builder, type));
}

Ordering builder_grouping(Builder *builder, Columns columns, const DxlNode *node, DxlInts ids)
{
    Scope scope = { columns };
    Ordering keys = { 0 };

    for (uint32_t i = 0; i < ids.count; i++) {
        uint32_t index = builder_position(builder, &scope, node, ids.items[i]);

        builder_require_equality(builder, node, columns.items[index].type);
        vector_push(builder->arena, &keys, (OrderKey){ index });
    }
    return keys;
}

/* Types with one representative compare and hash alike. */
static Oid representative(Oid type)
{
    switch (type) {
    case TYPE_INT2:
    case TYPE_INT4:
        return TYPE_INT8;
    case TYPE_FLOAT4:
        return TYPE_FLOAT8;
    case TYPE_VARCHAR:
        return TYPE_TEXT;
    default:
        return type;
    }
}

Comparison builder_plain_comparison(const Scalar *comparison)
{
    if ((comparison->kind != SCALAR_COMPARE && comparison->kind != SCALAR_DISTINCT) ||
        !comparison->operator_md)
        return CMP_OTHER;

    Oid type = representative(comparison->args[0]->type);
    bool alike = type == representative(comparison->args[1]->type) &&
                 type == representative(comparison->operator_md->left_type);

    return alike && datum_knows_equality(type) ? comparison->comparison : CMP_OTHER;
}
