/* Where a condition is tested, and in what order. The optimizer leaves a volatile one where the query has it
 * and knows nothing of a function's COST. PostgreSQL's users expect both to be heeded as its planner does. */
#include "translate/postgres/plan/builder.h"

#include <catalog/pg_proc.h>
#include <optimizer/clauses.h>
#include <optimizer/cost.h>

/* In operators: as in PostgreSQL, a leakproof condition that costs less comes before those that may leak. */
static const double CHEAP_CONDITION = 10;

typedef struct Costed {
    Expr *condition;
    bool is_late;
    Cost cost;
    int place;
} Costed;

static int compare_costs(const void *a, const void *b)
{
    const Costed *left = a, *right = b;

    if (left->is_late != right->is_late)
        return left->is_late - right->is_late;
    return left->cost == right->cost ? left->place - right->place : left->cost < right->cost ? -1 : 1;
}

static void sort_by_cost(List *conditions, bool has_row_security)
{
    Costed *all = PALLOC_ARRAY(Costed, list_length(conditions));

    FOR_EACH (Expr, condition, conditions) {
        QualCost cost;

        cost_qual_eval_node(&cost, (Node *)condition, NULL);

        bool is_late = has_row_security && (cost.per_tuple >= CHEAP_CONDITION * cpu_operator_cost ||
                                            contain_leaked_vars((Node *)condition));
        all[PLACE_OF(condition)] = (Costed){ condition, is_late, cost.per_tuple, PLACE_OF(condition) };
    }
    qsort(all, list_length(conditions), sizeof *all, compare_costs);
    for (int i = 0; i < list_length(conditions); i++)
        lfirst(list_nth_cell(conditions, i)) = all[i].condition;
}

/* The terms of one element never lie on both sides of a security barrier. */
List *conditions_from_dxl(Builder *builder, const Scope *scope, const DxlNode *holder)
{
    List *conditions = NIL;

    FOR_EACH (Expr, predicate, expressions_from_dxl(builder, scope, holder))
        conditions = list_concat(conditions, make_ands_implicit(predicate));
    if (list_length(conditions) > 1 && (holder->tag == DXL_Filter || holder->tag == DXL_JoinFilter))
        sort_by_cost(conditions, builder->statement->has_row_security);
    return conditions;
}

static List *list_index_conditions(const Plan *plan)
{
    switch (nodeTag(plan)) {
    case T_IndexScan:
        return ((const IndexScan *)plan)->indexqualorig;
    case T_IndexOnlyScan:
        return ((const IndexOnlyScan *)plan)->recheckqual;
    case T_BitmapHeapScan:
        return ((const BitmapHeapScan *)plan)->bitmapqualorig;
    default:
        return NIL;
    }
}

/* A leakproof term stands on both sides of a security barrier, and the two may meet in one node. */
void conditions_add(Plan *plan, List *conditions)
{
    List *tested = list_concat_copy(list_index_conditions(plan), plan->qual);

    FOR_EACH (Node, condition, conditions)
        if (!list_member(tested, condition) || contain_volatile_functions(condition))
            plan->qual = lappend(plan->qual, condition);
}

typedef struct Term {
    const DxlNode *element;
    List *columns;
    bool is_volatile, has_subplan;
} Term;

static bool is_volatile_call(const DxlNode *node)
{
    Oid function = node->tag == DXL_Comparison || node->tag == DXL_OpExpr
                       ? get_opcode(dxl_oid(node, ATTR_OperatorMdid))
                       : dxl_oid(node, ATTR_FuncId);

    return dxl_text_is(node, ATTR_Stability, "Volatile") ||
           (function && func_volatile(function) == PROVOLATILE_VOLATILE);
}

static void examine(Term *term, const DxlNode *node)
{
    check_stack_depth();
    term->has_subplan |= node->tag == DXL_SubPlan;
    if (term->has_subplan)
        return;
    if (node->tag == DXL_Ident)
        term->columns = lappend_int(term->columns, (int)dxl_int(node, ATTR_ColId));
    term->is_volatile = term->is_volatile || is_volatile_call(node);
    FOR_EACH_CHILD (child, node)
        examine(term, child);
}

static bool has_all(const DxlNode *listed, List *columns)
{
    FOR_EACH_CHILD (item, listed)
        columns = list_difference_int(columns, list_make1_int((int)dxl_int(item, ATTR_ColId)));
    return !columns;
}

static bool may_filter_input(const DxlNode *node, bool is_last, const Term *term)
{
    switch (node->tag) {
    case DXL_Result:
        return !projection_has_set_call(dxl_find(node, DXL_ProjList));
    case DXL_Sort:
    case DXL_Materialize:
        return true;
    case DXL_HashJoin:
    case DXL_MergeJoin:
    case DXL_NestedLoopJoin:
        if (!term->columns || dxl_text_is(node, ATTR_JoinType, "Full"))
            return false;
        return dxl_text_is(node, ATTR_JoinType, "Inner") ||
               is_last == dxl_text_is(node, ATTR_JoinType, "Right");
    default:
        return false;
    }
}

/* The input that the term may filter instead of the element's rows, or NULL. */
static const DxlNode *find_input(const DxlNode *node, const Term *term)
{
    FOR_EACH_CHILD (child, node)
        if (dxl_is_physical(child) && may_filter_input(node, child == dxl_last_child(node), term) &&
            has_all(dxl_find(child, DXL_ProjList), term->columns))
            return child;
    return NULL;
}

static bool is_scan_of(const DxlNode *node, const Term *term)
{
    const DxlNode *table = dxl_find(node, DXL_TableDescriptor);

    return table && has_all(dxl_find(table, DXL_Columns), term->columns);
}

static bool reaches_join_or_scan(const DxlNode *node, const Term *term)
{
    for (const DxlNode *input; (input = find_input(node, term)); node = input)
        if (dxl_attr(node, ATTR_JoinType) || is_scan_of(input, term))
            return true;
    return false;
}

static const DxlNode *replace_child(Arena *arena, const DxlNode *node, const DxlNode *old, const DxlNode *new)
{
    DxlNode *copy = arena_copy(arena, node, sizeof *node);

    memset(&copy->children, 0, sizeof copy->children);
    FOR_EACH_CHILD (child, node)
        dxl_add(arena, copy, child == old ? new : child);
    return copy;
}

/* A Result that hands on all of its input. */
static const DxlNode *make_result(Arena *arena, const DxlNode *input)
{
    DxlNode *result = dxl_new(arena, DXL_Result);

    dxl_add(arena, result, dxl_child(input, 0));

    DxlNode *list = dxl_add_new(arena, result, DXL_ProjList);
    FOR_EACH_CHILD (item, dxl_find(input, DXL_ProjList)) {
        DxlNode *ident = dxl_new(arena, DXL_Ident);

        dxl_set_int(arena, ident, ATTR_ColId, dxl_int(item, ATTR_ColId));
        dxl_add(arena, list, replace_child(arena, item, dxl_child(item, 0), ident));
    }
    dxl_add_new(arena, result, DXL_Filter);
    dxl_add(arena, result, input);
    return result;
}

static const DxlNode *apply_below(Arena *arena, const DxlNode *node, const Term *term)
{
    const DxlNode *input = find_input(node, term);

    gpos_check_stack(arena->task);
    if (input && (node->tag != DXL_Result || reaches_join_or_scan(node, term)))
        return replace_child(arena, node, input, apply_below(arena, input, term));
    if (!input && !is_scan_of(node, term))
        node = make_result(arena, node);

    const DxlNode *filter = dxl_find(node, DXL_Filter);
    DxlNode *longer = (DxlNode *)replace_child(arena, filter, NULL, NULL);
    dxl_add(arena, longer, term->element);
    return replace_child(arena, node, filter, longer);
}

static List *list_terms(List *terms, const DxlNode *parent)
{
    FOR_EACH_CHILD (child, parent)
        terms = child->tag == DXL_And ? list_terms(terms, child) : lappend(terms, (void *)child);
    return terms;
}

const DxlNode *conditions_lower_volatile(Builder *builder, const DxlNode *node)
{
    Arena *arena = builder->statement->arena;
    const DxlNode *filter = dxl_find(node, DXL_Filter);

    if (!builder->statement->has_volatile_condition || !filter)
        return node;

    DxlNode *rest = dxl_new(arena, DXL_Filter);
    FOR_EACH (const DxlNode, element, list_terms(NIL, filter)) {
        Term term = { element };

        examine(&term, element);
        if (term.is_volatile && !term.has_subplan && reaches_join_or_scan(node, &term))
            node = apply_below(arena, node, &term);
        else
            dxl_add(arena, rest, element);
    }
    return replace_child(arena, node, filter, rest);
}
