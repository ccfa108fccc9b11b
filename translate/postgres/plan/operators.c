/* The operators that only produce, store or concatenate rows. */
#include "translate/postgres/opaque.h"
#include "translate/postgres/plan/builder.h"
#include "translate/postgres/query/query.h"

#include <optimizer/planmain.h>

Stream stream_from_result(Builder *builder, const DxlNode *node)
{
    List *gate = conditions_from_dxl(builder, NULL, dxl_find(node, DXL_OneTimeFilter));

    if (dxl_is_physical(dxl_last_child(node))) {
        Stream stream = stream_refine(builder, stream_build(builder, dxl_last_child(node)), node);

        if (gate)
            stream.plan = plan_gate(stream.plan, gate);
        return stream;
    }

    Result *row = makeNode(Result);
    row->resconstantqual = (Node *)gate;
    plan_set_estimates(&row->plan, node);
    return stream_refine(builder, (Stream){ &row->plan, NIL }, node);
}

Stream stream_from_materialize(Builder *builder, const DxlNode *node)
{
    Stream stream = stream_build(builder, dxl_last_child(node));

    stream.plan = plan_wrap(makeNode(Material), stream.plan);
    plan_set_estimates(stream.plan, node);
    return stream_refine(builder, stream, node);
}

/* Is it a partition-wise join or aggregate? Then its first and last branch scan the same partitioned table.
 * The numbers are where their scans begin among builder->expansions. */
static bool unites_parts(const Builder *builder, int first_branch, int last_branch)
{
    for (int i = last_branch; first_branch < last_branch && i < list_length(builder->expansions); i++)
        if (((Expansion *)list_nth(builder->expansions, i))->table ==
            ((Expansion *)list_nth(builder->expansions, first_branch))->table)
            return true;
    return false;
}

Stream stream_from_append(Builder *builder, const DxlNode *node)
{
    const DxlNode *filter = dxl_find(node, DXL_Filter);
    Stream stream = { NULL, stream_listed_columns(node) };
    List *inputs = NIL;
    int first_branch = list_length(builder->expansions), last_branch = first_branch;

    FOR_EACH_CHILD (child, node) {
        if (!dxl_is_physical(child))
            continue;
        last_branch = list_length(builder->expansions);
        inputs = lappend(inputs, stream_build_exactly(builder, child).plan);
        if (list_length(((Plan *)llast(inputs))->targetlist) != list_length(stream.columns))
            builder_refuse(builder, "an Append whose inputs have other columns");
    }
    FOR_EACH (Plan, input, unites_parts(builder, first_branch, last_branch) ? inputs : NIL)
        lfirst(list_nth_cell(inputs, PLACE_OF(input))) = plan_release_memory(input);
    stream.plan = linitial(inputs);
    stream.plan =
        plan_append(inputs, keys_for_sorting(builder, stream, dxl_find(node, DXL_SortingColumnList)));
    if (dxl_flag(node, ATTR_Parallel))
        parallel_share_branches((Append *)stream.plan);
    plan_set_estimates(stream.plan, node);
    if (filter->children.count) {
        Scope scope;

        stream.plan = stream_open(builder, stream, true, &scope);
        stream.plan->qual = conditions_from_dxl(builder, &scope, filter);
    }
    return stream;
}

Stream stream_scan_whole(Scan *scan, Index entry, List *columns, const DxlNode *node)
{
    List *variables = NIL;

    FOR_EACH (TargetEntry, column, columns)
        variables = lappend(variables, makeVarFromTargetEntry((int)entry, column));
    scan->scanrelid = entry;
    scan->plan.targetlist = plan_make_targets(variables);
    plan_set_estimates(&scan->plan, node);
    return (Stream){ &scan->plan, stream_listed_columns(node) };
}

Stream stream_from_values(Builder *builder, const DxlNode *node)
{
    ValuesScan *scan = makeNode(ValuesScan);

    FOR_EACH_CHILD (row, node)
        if (row->tag == DXL_ValuesList)
            scan->values_lists = lappend(scan->values_lists, expressions_from_dxl(builder, NULL, row));
    if (!scan->values_lists ||
        list_length(linitial(scan->values_lists)) != list_length(stream_listed_columns(node)))
        builder_refuse(builder, "Values whose rows do not match its columns");

    List *columns = plan_make_targets(linitial(scan->values_lists));
    return stream_scan_whole(&scan->scan, plan_add_entry(builder, RTE_VALUES, "*VALUES*", columns), columns,
                             node);
}

Stream stream_from_function(Builder *builder, const DxlNode *node)
{
    const HostTable *table = statement_attached(builder->statement, node);
    List *operands = NIL, *columns = NIL;

    if (list_length(table->columns) != list_length(stream_listed_columns(node)))
        builder_refuse(builder, "a table function without all of its columns");
    FOR_EACH_CHILD (child, node)
        if (dxl_is_scalar(child))
            operands = lappend(operands, expression_from_dxl(builder, NULL, child));
    if (table->recursion)
        return stream_from_recursion(builder, node, operands);

    FunctionScan *scan = makeNode(FunctionScan);
    scan->functions = (List *)opaque_fill((Node *)table->entry->functions, operands);
    scan->funcordinality = table->entry->funcordinality;
    extract_query_dependencies_walker((Node *)scan->functions, builder->root);
    FOR_EACH (Var, column, table->columns)
        columns = lappend(columns, makeTargetEntry((Expr *)column, column->varattno, NULL, false));

    RangeTblEntry *entry = makeNode(RangeTblEntry);
    entry->rtekind = RTE_FUNCTION;
    entry->eref = table->entry->eref;
    entry->alias = table->entry->alias;
    return stream_scan_whole(&scan->scan, statement_add_entry(builder->statement, entry), columns, node);
}
