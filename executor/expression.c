/* Scalars of a plan, with their columns resolved to slots. */
#include "executor/operators/operators.h"
#include "naucrates/scalar/dxl.h"

typedef struct Reading {
    Builder *builder;
    Scope *scope;
} Reading;

const Column *scope_find(Scope *scope, uint32_t id)
{
    for (; scope; scope = scope->next) {
        for (uint32_t tried = 0, i = scope->hint; tried < scope->columns.count; tried++) {
            if (scope->columns.items[i].id == id) {
                scope->hint = i;
                return &scope->columns.items[i];
            }
            i = i + 1 < scope->columns.count ? i + 1 : 0;
        }
    }
    return NULL;
}

Column builder_column(Builder *builder, Scope *scope, const DxlNode *node, int64_t id)
{
    const Column *column = scope_find(scope, (uint32_t)id);

    if (!column && (column = scope_find(builder->outer, (uint32_t)id)))
        vector_push(builder->arena, &builder->outer_reads, *column);
    if (column) {
        builder->slice->slot_is_read.items[column->slot] = true;
        return *column;
    }
    for (const Builder *host = builder->host; host; host = host->host)
        if (scope_find(host->outer, (uint32_t)id))
            builder_reject(builder, node, "the outer reference to column %lld crosses a Motion",
                           (long long)id);
    builder_reject(builder, node, "no input supplies column %lld", (long long)id);
}

Columns builder_columns(Builder *builder, Scope *scope, const DxlNode *node, DxlInts ids)
{
    Columns columns = { 0 };

    for (uint32_t i = 0; i < ids.count; i++)
        vector_push(builder->arena, &columns, builder_column(builder, scope, node, ids.items[i]));
    return columns;
}

static const Scalar *read_column(void *context, const DxlNode *ident)
{
    const Reading *reading = context;
    Column column = builder_column(reading->builder, reading->scope, ident, dxl_int(ident, ATTR_ColId));
    Oid type = dxl_oid(ident, ATTR_TypeMdid);

    return scalar_column(reading->builder->pool, column.slot, type ? type : column.type,
                         (int32_t)dxl_int_or(ident, ATTR_TypeModifier, -1), dxl_oid(ident, ATTR_Collation));
}

static const Scalar *read_subquery(void *context, const DxlNode *node)
{
    const Reading *reading = context;

    if (node->tag != DXL_SubPlan)
        builder_reject(reading->builder, node, "%s belongs in a query, not in a plan",
                       dxl_tag_name(node->tag));
    return subplan_read(reading->builder, reading->scope, node);
}

const Scalar *builder_read(Builder *builder, Scope *scope, const DxlNode *node)
{
    Reading reading = { builder, scope };

    return scalar_from_dxl(&(ScalarReader){ builder->pool, &reading, read_column, read_subquery }, node);
}

const Scalar *builder_read_all(Builder *builder, Scope *scope, const DxlNode *list)
{
    ScalarList terms = { 0 };

    for (uint32_t i = 0; list && i < list->children.count; i++) {
        const Scalar *term = builder_read(builder, scope, dxl_child(list, i));

        if (!scalar_is_true(term))
            vector_push(builder->arena, &terms, term);
    }
    if (terms.count < 2)
        return terms.count ? terms.items[0] : NULL;
    return scalar_and(builder->pool, terms.items, terms.count);
}

const CompiledScalar *builder_compile(Builder *builder, const Scalar *scalar)
{
    return scalar ? scalar_compile(builder->pool, scalar, builder->program->unknown) : NULL;
}

const CompiledScalar *builder_compile_inside(Builder *builder, Scope *scope, const DxlNode *wrapper)
{
    if (!wrapper || !wrapper->children.count)
        return NULL;
    return builder_compile(builder, builder_read(builder, scope, dxl_child(wrapper, 0)));
}

CompiledList builder_compile_each(Builder *builder, Scope *scope, const DxlNode *list)
{
    CompiledList compiled = { 0 };

    for (uint32_t i = 0; i < list->children.count; i++)
        vector_push(builder->arena, &compiled,
                    builder_compile(builder, builder_read(builder, scope, dxl_child(list, i))));
    return compiled;
}

ColSet builder_slots(Builder *builder, Columns columns)
{
    Slot *slots = ARENA_ARRAY(builder->arena, Slot, columns.count);

    for (uint32_t i = 0; i < columns.count; i++)
        slots[i] = columns.items[i].slot;
    return bitset_from_members(builder->arena, slots, columns.count);
}

Columns builder_columns_in(Builder *builder, Columns columns, ColSet slots)
{
    Columns kept = { 0 };

    for (uint32_t i = 0; i < columns.count; i++)
        if (bitset_has(slots, columns.items[i].slot))
            vector_push(builder->arena, &kept, columns.items[i]);
    return kept;
}
