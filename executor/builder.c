#include "executor/operators/operators.h"

static OperatorBuilder *const BUILDERS[DXL_TAG_COUNT] = {
    [DXL_Aggregate] = aggregate_build,
    [DXL_Append] = append_build,
    [DXL_Assert] = assert_build,
    [DXL_BitmapTableScan] = scan_build,
    [DXL_BroadcastMotion] = motion_build,
    [DXL_CTEConsumer] = cte_consumer_build,
    [DXL_CTEProducer] = cte_producer_build,
    [DXL_DMLDelete] = write_build,
    [DXL_DMLInsert] = write_build,
    [DXL_DMLUpdate] = write_build,
    [DXL_DynamicBitmapTableScan] = scan_build,
    [DXL_DynamicForeignScan] = scan_build,
    [DXL_DynamicIndexOnlyScan] = scan_build,
    [DXL_DynamicIndexScan] = scan_build,
    [DXL_DynamicTableScan] = scan_build,
    [DXL_ExternalScan] = scan_build,
    [DXL_ForeignScan] = scan_build,
    [DXL_GatherMotion] = motion_build,
    [DXL_HashJoin] = hash_join_build,
    [DXL_IndexOnlyScan] = scan_build,
    [DXL_IndexScan] = scan_build,
    [DXL_Limit] = limit_build,
    [DXL_Materialize] = materialize_build,
    [DXL_MergeJoin] = merge_join_build,
    [DXL_NestedLoopJoin] = nested_loop_build,
    [DXL_PartitionSelector] = selector_build,
    [DXL_PhysicalCTAS] = write_build,
    [DXL_RandomMotion] = motion_build,
    [DXL_RedistributeMotion] = motion_build,
    [DXL_Result] = result_build,
    [DXL_RoutedDistributeMotion] = motion_build,
    [DXL_RowTrigger] = result_build, /* a dump has no trigger bodies to run */
    [DXL_Rollup] = aggregate_build,
    [DXL_Sequence] = sequence_build,
    [DXL_Sort] = sort_build,
    [DXL_Split] = split_build,
    [DXL_SubPlan] = subplan_build,
    [DXL_SubqueryScan] = append_build, /* it renames its one input's columns */
    [DXL_TableScan] = scan_build,
    [DXL_TableValuedFunction] = function_scan_build,
    [DXL_Values] = values_build,
    [DXL_Window] = window_build,
};

/* Slots are numbered as they are made, so the outer references of an operator are its reads of older ones. */
Operator *operator_build(Builder *builder, const DxlNode *node)
{
    uint32_t first_read = builder->outer_reads.count;
    Slot first_slot = builder->slice->slot_is_read.count;

    gpos_check_stack(builder->arena->task);
    if (!BUILDERS[node->tag])
        builder_refuse(builder, node, "the executor cannot run a %s", dxl_tag_name(node->tag));

    Operator *op = BUILDERS[node->tag](builder, node);
    ColSet seen = BITSET_EMPTY;
    uint32_t end = builder->outer_reads.count;

    builder->outer_reads.count = first_read;
    for (uint32_t i = first_read; i < end; i++) {
        Column column = builder->outer_reads.items[i];

        if (column.slot >= first_slot || bitset_has(seen, column.slot))
            continue;
        seen = bitset_add(builder->arena, seen, column.slot);
        vector_push(builder->arena, &op->outer, column);
        builder->outer_reads.items[builder->outer_reads.count++] = column;
    }
    return op;
}

void *operator_new(Builder *builder, const DxlNode *node, const OperatorMethods *methods)
{
    Operator *op = arena_zero(builder->arena, methods->operator_size);

    *op = (Operator){ methods, node, builder->slice, builder->slice->operators.count };
    vector_push(builder->arena, &builder->slice->operators, op);
    return op;
}

const DxlNode *operator_input_node(const DxlNode *node, uint32_t n)
{
    for (uint32_t i = 0; i < node->children.count; i++)
        if (dxl_is_physical(dxl_child(node, i)) && !n--)
            return dxl_child(node, i);
    return NULL;
}

Scope operator_add_input(Builder *builder, Operator *op, uint32_t n)
{
    const DxlNode *node = operator_input_node(op->node, n);

    if (!node)
        dxl_raise(builder->arena->task, op->node, ERROR_INPUT, "%s lacks an input",
                  dxl_tag_name(op->node->tag));

    const Operator *input = operator_build(builder, node);
    vector_push(builder->arena, &op->inputs, input);
    return (Scope){ input->output };
}

static Column project(Builder *builder, Operator *op, Scope *scope, const DxlNode *element,
                      const Scalar *value)
{
    uint32_t id = (uint32_t)dxl_int(element, ATTR_ColId);
    const DxlNode *source = dxl_child(element, 0);
    const Column *passed =
        source->tag == DXL_Ident ? scope_find(scope, (uint32_t)dxl_int(source, ATTR_ColId)) : NULL;

    if (passed)
        return (Column){ id, passed->slot, value->type, passed->lasting };

    Column column = builder_new_column(builder, id, value->type, false);
    Projection projection = { builder_compile(builder, value), column.slot,
                              value->traits & TRAIT_RETURNS_SET };

    vector_push(builder->arena, &op->projections, projection);
    op->returns_set |= projection.returns_set;
    return column;
}

static const Scalar *replaced(Builder *builder, const Scalar *scalar, ScalarReplacer *replace, void *context)
{
    return scalar && replace ? scalar_rewrite(builder->pool, scalar, replace, context) : scalar;
}

void operator_finish_replacing(Builder *builder, Operator *op, Scope *scope, ScalarReplacer *replace,
                               void *context)
{
    const DxlNode *list = dxl_find(op->node, DXL_ProjList);

    for (uint32_t i = 0; i < list->children.count; i++) {
        const DxlNode *element = dxl_child(list, i);
        const Scalar *value =
            replaced(builder, builder_read(builder, scope, dxl_child(element, 0)), replace, context);

        vector_push(builder->arena, &op->output, project(builder, op, scope, element, value));
    }

    /* The Filter may also name the ProjList's columns, where the input has none of that id. */
    Scope own = { .next = scope };
    for (uint32_t i = 0; i < op->output.count; i++)
        if (!scope_find(scope, op->output.items[i].id))
            vector_push(builder->arena, &own.columns, op->output.items[i]);

    const Scalar *filter =
        replaced(builder, builder_read_all(builder, &own, dxl_find(op->node, DXL_Filter)), replace, context);
    if (filter && bitset_overlaps(filter->columns, builder_slots(builder, own.columns)))
        op->late_filter = builder_compile(builder, filter);
    else
        op->filter = builder_compile(builder, filter);
}

void operator_finish(Builder *builder, Operator *op, Scope *scope)
{
    operator_finish_replacing(builder, op, scope, NULL, NULL);
}

void operator_finish_defining(Builder *builder, Operator *op)
{
    const DxlNode *list = dxl_find(op->node, DXL_ProjList);

    for (uint32_t i = 0; i < list->children.count; i++) {
        const DxlNode *element = dxl_child(list, i);
        Oid type = dxl_oid(dxl_child(element, 0), ATTR_TypeMdid);

        vector_push(builder->arena, &op->output,
                    builder_new_column(builder, (uint32_t)dxl_int(element, ATTR_ColId), type, false));
    }
    op->filter = builder_compile(
        builder, builder_read_all(builder, &(Scope){ op->output }, dxl_find(op->node, DXL_Filter)));
}

Builder builder_for_slice(const Builder *host)
{
    Slice *slice = ARENA_NEW(host->arena, Slice);

    slice->number = host->program->slices.count;
    slice->parent = host->slice;
    vector_push(host->arena, &host->program->slices, slice);
    return (Builder){ host->arena, host->pool, host->plan, host->program, slice, .host = host };
}

Column builder_new_column(Builder *builder, uint32_t id, Oid type, bool lasting)
{
    vector_push(builder->arena, &builder->slice->slot_is_read, false);
    return (Column){ id, builder->slice->slot_is_read.count - 1, type, lasting };
}

Columns builder_copy_columns(Builder *builder, Columns columns)
{
    Columns copies = { 0 };

    for (uint32_t i = 0; i < columns.count; i++) {
        Column column = columns.items[i];

        vector_push(builder->arena, &copies,
                    builder_new_column(builder, column.id, column.type, column.lasting));
    }
    return copies;
}

const MdRelation *builder_relation(Builder *builder, const DxlNode *node, Mdid mdid)
{
    const MdRelation *relation = md_relation(builder->pool->catalog, mdid);

    if (!relation)
        dxl_raise(builder->arena->task, node, ERROR_INPUT, "the metadata has no relation with oid %u",
                  mdid.oid);
    return relation;
}

TableUse *builder_use_table(Builder *builder, const MdRelation *relation)
{
    Program *program = builder->program;

    for (uint32_t i = 0; i < program->tables.count; i++)
        if (program->tables.items[i].relation->mdid.oid == relation->mdid.oid)
            return &program->tables.items[i];
    vector_push(builder->arena, &program->tables,
                (TableUse){ relation, ARENA_ARRAY(builder->arena, bool, relation->column_count) });
    return &program->tables.items[program->tables.count - 1];
}

const DxlNode *builder_search(const Builder *builder, const DxlNode *node,
                              bool (*matches)(const DxlNode *node, void *context), void *context)
{
    const DxlNode *found = matches(node, context) ? node : NULL;

    gpos_check_stack(builder->arena->task);
    for (uint32_t i = 0; !found && i < node->children.count; i++)
        found = builder_search(builder, dxl_child(node, i), matches, context);
    return found;
}
