/* The operators without inputs. */
#include "gpopt/physical/scan.h"
#include "translate/emit/emitter.h"

const DxlNode *emit_table_descriptor(Emitter *emitter, const DxlNode *model, const MdRelation *relation,
                                     ColList columns, const uint32_t *places)
{
    DxlNode *descriptor = dxl_new_like(emitter->arena, model);
    DxlNode *list = dxl_add_new(emitter->arena, descriptor, DXL_Columns);

    for (uint32_t i = 0; i < columns.count; i++) {
        DxlNode *column = emit_column_as(emitter, DXL_Column, columns.items[i]);

        dxl_set_int(emitter->arena, column, ATTR_Attno, relation->columns[places[i]].attno);
        dxl_add(emitter->arena, list, column);
    }
    return descriptor;
}

static void add_index_descriptor(Emitter *emitter, DxlNode *node, const MdIndex *index)
{
    DxlNode *descriptor = dxl_add_new(emitter->arena, node, DXL_IndexDescriptor);

    dxl_set_mdid(emitter->arena, descriptor, ATTR_Mdid, index->mdid);
    dxl_set_text(emitter->arena, descriptor, ATTR_IndexName, index->name);
}

static void add_bitmap(Emitter *emitter, DxlNode *parent, const Plan *plan, const Bitmap *bitmap)
{
    gpos_check_stack(emitter->opt->task);
    if (!bitmap->operands[0]) {
        DxlNode *probe = dxl_add_new(emitter->arena, parent, DXL_BitmapIndexProbe);

        add_scalars(emitter, probe, DXL_IndexCondList, plan, bitmap->search.conditions);
        add_index_descriptor(emitter, probe, bitmap->search.index);
        return;
    }

    DxlNode *node =
        dxl_add_new(emitter->arena, parent, bitmap->connective == SCALAR_AND ? DXL_BitmapAnd : DXL_BitmapOr);
    const Bitmap *first = bitmap;
    while (first->operands[0])
        first = first->operands[0];
    dxl_set_oid(emitter->arena, node, ATTR_TypeMdid, first->search.index->item_type);
    add_bitmap(emitter, node, plan, bitmap->operands[0]);
    add_bitmap(emitter, node, plan, bitmap->operands[1]);
}

static DxlTag scan_tag(const Emitter *emitter, PhysicalOperator op, const Table *table)
{
    static const DxlTag tags[][2] = {
        [PLAN_TABLE_SCAN] = { DXL_TableScan, DXL_DynamicTableScan },
        [PLAN_INDEX_SCAN] = { DXL_IndexScan, DXL_DynamicIndexScan },
        [PLAN_INDEX_ONLY_SCAN] = { DXL_IndexOnlyScan, DXL_DynamicIndexOnlyScan },
        [PLAN_BITMAP_SCAN] = { DXL_BitmapTableScan, DXL_DynamicBitmapTableScan },
    };
    bool dynamic = table->relation->partition_columns.count;

    if (!table->foreign)
        return tags[op][dynamic];
    return dynamic                          ? DXL_DynamicForeignScan
           : emitter->dialect < DIALECT_GP7 ? DXL_ExternalScan
                                            : DXL_ForeignScan;
}

static DxlNode *emit_path(Emitter *emitter, const Plan *plan, const ScanPath *path, Outputs wanted)
{
    PhysicalOperator op = path->op;
    const Expr *get = path->facts->get;
    const Table *table = get->table;
    bool searches_index = op == PLAN_INDEX_SCAN || op == PLAN_INDEX_ONLY_SCAN;
    bool dynamic = table->relation->partition_columns.count;
    DxlNode *scan = emit_start_share(emitter, scan_tag(emitter, op, table), plan, path->facts->portion);

    if (scan_orders_leaves(plan))
        wanted = outputs_with(emitter, wanted, plan->order->columns);
    add_columns(emitter, scan, wanted.list);
    add_condition(emitter, scan, DXL_Filter, plan,
                  path->searched ? build_and(emitter->opt, path->filter) : get->predicate);
    if (searches_index) {
        dxl_set_text(emitter->arena, scan, ATTR_IndexScanDirection, plan->backward ? "Backward" : "Forward");
        add_scalars(emitter, scan, DXL_IndexCondList, plan, path->searched->search.conditions);
    } else if (op == PLAN_BITMAP_SCAN) {
        add_condition(emitter, scan, DXL_RecheckCond, plan, path->searched->condition);
        add_bitmap(emitter, scan, plan, path->searched);
    }
    if (dynamic)
        add_scan_partitions(emitter, scan, plan, path);
    else if (searches_index && emitter->opt->settings->can.listed_partitions)
        dxl_add_new(emitter->arena, scan, DXL_Partitions);
    if (dynamic && table->foreign)
        dxl_set_oid(emitter->arena, scan, ATTR_ForeignServerOid, table->foreign_server);
    if (scan_orders_leaves(plan))
        add_order(emitter, scan, plan->order);
    if (searches_index)
        add_index_descriptor(emitter, scan, path->searched->search.index);
    dxl_add(emitter->arena, scan,
            emit_table_descriptor(emitter, table->descriptor, table->relation, get->columns, table->places));
    return scan;
}

DxlNode *emit_scan(Emitter *emitter, const Plan *plan, Outputs wanted)
{
    const ScanPath *path = plan->physical->scan;
    DxlNode *scan =
        path->next ? emit_start_append(emitter, plan, wanted.list) : emit_path(emitter, plan, path, wanted);

    for (const ScanPath *part = path; part && path->next; part = part->next)
        dxl_add(emitter->arena, scan, emit_path(emitter, plan, part, wanted));
    return path->facts->leaf_count ? emit_static_selector(emitter, plan, scan) : scan;
}

/* No row or one is a Result without an input. */
static DxlNode *emit_constants(Emitter *emitter, const Plan *plan, Outputs wanted, uint32_t row_count)
{
    Optimizer *opt = emitter->opt;
    const Expr *expr = plan_expr(plan);
    ProjectionList items = { 0 };

    for (uint32_t i = 0; i < expr->columns.count; i++) {
        ColId column = expr->columns.items[i];

        if (bitset_has(wanted.set, column))
            vector_push(emitter->arena, &items,
                        (Projection){ column, row_count
                                                  ? expr->args.items[i]
                                                  : build_null(opt, column_scalar(opt, column)->type) });
    }
    return emit_result(emitter, plan, wanted.list, items, scalar_bool(opt->pool, row_count), NULL);
}

DxlNode *emit_values(Emitter *emitter, const Plan *plan, Outputs wanted)
{
    const Expr *expr = plan_expr(plan);
    uint32_t row_count =
        expr->op == OP_VALUES ? expr->row_count : 0; /* else a table with no partition left */
    uint32_t width = expr->columns.count;

    if (row_count <= 1)
        return emit_constants(emitter, plan, wanted, row_count);

    /* A row needs a column. */
    DxlNode *values = emit_start(emitter, DXL_Values, plan);
    const Scalar *filler = scalar_bool(emitter->opt->pool, true);
    ColId unused = width ? NO_COLUMN : column_for(emitter->opt, "row", filler);
    add_columns(emitter, values, width ? expr->columns : (ColList){ &unused, 1 });
    for (size_t row = 0; row < row_count; row++)
        add_scalars(emitter, values, DXL_ValuesList, plan,
                    width ? (ScalarList){ expr->args.items + row * width, width }
                          : (ScalarList){ &filler, 1 });
    return values;
}

DxlNode *emit_function(Emitter *emitter, const Plan *plan, Outputs wanted)
{
    const Expr *expr = plan_expr(plan);
    const Scalar *call = expr->args.items[0];
    DxlNode *function = emit_start(emitter, DXL_TableValuedFunction, plan);

    (void)wanted;
    function->attrs = dxl_new_like(emitter->arena, expr->element)->attrs;
    add_columns(emitter, function, expr->columns);
    for (uint32_t i = 0; i < call->count; i++)
        dxl_add(emitter->arena, function, emit_scalar(emitter, plan, call->args[i]));
    return function;
}

DxlNode *emit_consumer(Emitter *emitter, const Plan *plan, Outputs wanted)
{
    const Expr *expr = plan_expr(plan);

    (void)wanted;
    return emit_cte_end(emitter, DXL_CTEConsumer, plan, expr->cte->id,
                        cte_pick_used(emitter->opt, expr->cte, expr->columns));
}
