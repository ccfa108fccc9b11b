/* Window functions over one window. */
#include "translate/postgres/plan/builder.h"
#include "translate/postgres/spelling.h"

#include "naucrates/dxl/frame.h"

#include <optimizer/clauses.h>
#include <utils/fmgroids.h>

Expr *window_call_from_dxl(Builder *builder, const Scope *scope, const DxlNode *node)
{
    List *filter = expressions_from_dxl(builder, scope, aggregate_part(node, "aggfilter"));
    WindowFunc *call = makeNode(WindowFunc);

    FOR_EACH_CHILD (argument, node)
        if (dxl_is_scalar(argument))
            call->args = lappend(call->args, expression_from_dxl(builder, scope, argument));
    call->winfnoid = dxl_oid(node, ATTR_Mdid);
    call->wintype = dxl_oid(node, ATTR_TypeMdid);
    call->inputcollid = expression_input_collation(node, call->args);
    call->wincollid = expression_result_collation(call->wintype, call->inputcollid);
    call->aggfilter = filter ? linitial(filter) : NULL;
    call->winstar = dxl_flag(node, ATTR_WindowStarArg);
    call->winagg = dxl_flag(node, ATTR_WindowSimpleAgg);
    call->location = -1;
    return (Expr *)call;
}

static int read_options(const DxlNode *element)
{
    int options = 0;

    for (size_t i = 0; i < COUNT_OF(FRAME_WORDS); i++)
        if (dxl_text_is(element, FRAME_WORDS[i].key, FRAME_WORDS[i].word))
            options |= FRAME_WORDS[i].option;
    return options;
}

static Node *read_offset(Builder *builder, const DxlNode *edge)
{
    return edge->children.count ? (Node *)expression_from_dxl(builder, NULL, dxl_child(edge, 0)) : NULL;
}

static void set_frame(Builder *builder, WindowAgg *window, const DxlNode *frame)
{
    DxlFrameEdges edges = dxl_frame_edges(frame);

    window->frameOptions = FRAMEOPTION_NONDEFAULT | FRAMEOPTION_BETWEEN | read_options(frame);
    for (size_t i = 0; i < COUNT_OF(FRAME_BOUNDARIES); i++) {
        if (strcmp(dxl_frame_boundary(edges.start), FRAME_BOUNDARIES[i].word) == 0)
            window->frameOptions |= FRAME_BOUNDARIES[i].start;
        if (strcmp(dxl_frame_boundary(edges.end), FRAME_BOUNDARIES[i].word) == 0)
            window->frameOptions |= FRAME_BOUNDARIES[i].end;
    }
    window->startOffset = read_offset(builder, edges.start);
    window->endOffset = read_offset(builder, edges.end);
    window->startInRangeFunc = dxl_oid(frame, ATTR_StartInRange);
    window->endInRangeFunc = dxl_oid(frame, ATTR_EndInRange);
    window->inRangeColl = dxl_oid(frame, ATTR_InRangeColl);
    window->inRangeAsc = dxl_flag(frame, ATTR_InRangeAsc);
    window->inRangeNullsFirst = dxl_flag(frame, ATTR_InRangeNullsFirst);
    if (window->frameOptions & FRAMEOPTION_RANGE && (window->startOffset || window->endOffset) &&
        window->ordNumCols != 1)
        builder_refuse(builder, "a RANGE frame without its one sort key");
}

static void set_keys(Builder *builder, WindowAgg *window, Stream input, List *partition, const DxlNode *order)
{
    Keys keys = keys_for_grouping(builder, input, partition);

    window->partNumCols = keys.count;
    window->partColIdx = keys.positions;
    window->partOperators = keys.operators;
    window->partCollations = keys.collations;
    keys = keys_for_sorting(builder, input, order);
    for (int i = 0; i < keys.count; i++)
        keys.operators[i] = get_equality_op_for_ordering_op(keys.operators[i], NULL);
    window->ordNumCols = keys.count;
    window->ordColIdx = keys.positions;
    window->ordOperators = keys.operators;
    window->ordCollations = keys.collations;
}

/* The condition names its calls itself, so it holds whatever becomes of the target list. PostgreSQL looks for
 * a node's parameters in its quals but not here, so a term that has one stands in both. */
static void set_run_condition(WindowAgg *window, List *terms)
{
    window->runCondition = window->runConditionOrig = terms;
    FOR_EACH (Expr, term, terms)
        if (pull_paramids(term))
            window->plan.qual = lappend(window->plan.qual, term);
}

static bool is_row_number(const Node *node)
{
    return IsA(node, WindowFunc) && ((const WindowFunc *)node)->winfnoid == F_ROW_NUMBER;
}

static bool keeps_first_rows(const WindowAgg *window, List *found)
{
    const OpExpr *test = list_length(window->runCondition) == 1 ? linitial(window->runCondition) : NULL;

    FOR_EACH (Node, node, found)
        if (IsA(node, WindowFunc) && !is_row_number(node))
            return false;
    if (!window->partNumCols || !test || !IsA(test, OpExpr) || get_opcode(test->opno) != F_INT8LE)
        return false;

    const Const *bound = lsecond(test->args);
    return is_row_number(linitial(test->args)) && IsA(bound, Const) && !bound->constisnull &&
           DatumGetInt64(bound->constvalue) == 1;
}

static Node *replace_row_number(Node *node, void *value)
{
    return node && is_row_number(node) ? value : expression_tree_mutator(node, replace_row_number, value);
}

/* row_number() <= 1, as of DISTINCT ON, needs no rows to be stored. */
static Plan *as_unique(const WindowAgg *window)
{
    Unique *unique = makeNode(Unique);
    Node *one = lsecond(linitial_node(OpExpr, window->runCondition)->args);

    plan_wrap(unique, window->plan.lefttree);
    plan_copy_estimates(&unique->plan, &window->plan);
    unique->numCols = window->partNumCols;
    unique->uniqColIdx = window->partColIdx;
    unique->uniqOperators = window->partOperators;
    unique->uniqCollations = window->partCollations;

    Plan *result = plan_gate(&unique->plan, NIL);
    result->targetlist = (List *)replace_row_number((Node *)window->plan.targetlist, one);
    return result;
}

WindowAgg *window_new(Builder *builder)
{
    WindowAgg *window = makeNode(WindowAgg);

    window->winref = ++builder->window_count;
#if PG_VERSION_NUM >= 180000
    window->winname = psprintf("w%u", window->winref);
#endif
    window->topWindow = true;
    window->frameOptions = FRAMEOPTION_DEFAULTS;
    return window;
}

Stream stream_from_window(Builder *builder, const DxlNode *node)
{
    const DxlNode *keys = dxl_find(node, DXL_WindowKeyList);
    const DxlNode *key = keys->children.count ? dxl_child(keys, 0) : NULL;
    Stream input = stream_build(builder, dxl_child(node, 3));
    Scope scope = scope_of(input);
    WindowAgg *window = window_new(builder);

    if (keys->children.count > 1 || dxl_find(node, DXL_Filter)->children.count)
        builder_refuse(builder, "a Window with several keys or a filter");
    window->plan.lefttree = input.plan;
    set_keys(builder, window, input, list_of_ints(dxl_ints(node, ATTR_PartitionColumns)),
             key ? dxl_child(key, 0) : NULL);
    if (key && dxl_find(key, DXL_WindowFrame))
        set_frame(builder, window, dxl_find(key, DXL_WindowFrame));

    Stream stream = stream_finish(builder, &window->plan, &scope, node);
    set_run_condition(window, conditions_from_dxl(builder, &scope, dxl_find(node, DXL_RunCondition)));

    List *expressions = list_make2(window->plan.targetlist, window->runCondition);
    List *found = pull_var_clause((Node *)expressions, PVC_INCLUDE_WINDOWFUNCS);
    FOR_EACH (Node, call, found)
        if (IsA(call, WindowFunc))
            ((WindowFunc *)call)->winref = window->winref;
    if (keeps_first_rows(window, found))
        stream.plan = as_unique(window);
    return stream;
}
