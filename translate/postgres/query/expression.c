/* Scalar expressions. What the optimizer can reason about gets DXL's own element; the rest is opaque. */
#include "translate/postgres/opaque.h"
#include "translate/postgres/query/level.h"
#include "translate/postgres/spelling.h"
#include "translate/postgres/workers.h"

#include <common/string.h>
#include <mb/pg_wchar.h>
#include <optimizer/planmain.h>
#include <rewrite/rewriteManip.h>
#include <utils/fmgroids.h>

Node *expression_prepare(Level *level, Node *expression)
{
    if (level->grouping)
        expression = grouping_replace_keys(level, expression);
    if (IsA(expression, Var) || IsA(expression, Const))
        return expression;
    expression = eval_const_expressions(level->statement->root, expression);
    return level->grouping ? expression : table_replace_indexed(level, expression);
}

const DxlNode *expression_read(Level *level, Node *expression)
{
    return expression ? expression_to_dxl(level, expression_prepare(level, expression)) : NULL;
}

/* (a AND b) OR (a AND c) => a AND (b OR c), which shows the optimizer a join condition or a correlation. */
const DxlNode *expression_read_condition(Level *level, Node *condition)
{
    if (!condition)
        return NULL;
    condition = index_terms_add(level, eval_const_expressions(level->statement->root, condition));
    condition = table_replace_indexed(level, condition);
    level->statement->has_volatile_condition |= contain_volatile_functions(condition);
    if (IsA(condition, BoolExpr))
        condition = (Node *)canonicalize_qual((Expr *)condition, false);
    level->estimated = selectivity_list_terms(level, condition);
    return expression_to_dxl(level, condition);
}

void expression_add_all(Level *level, DxlNode *parent, List *prepared)
{
    FOR_EACH (Node, expression, prepared)
        dxl_add(level->arena, parent, expression_to_dxl(level, expression));
}

void expression_set_operator(Level *level, DxlNode *element, DxlKey name, Oid op)
{
    dxl_set_text(level->arena, element, name, arena_strdup(level->arena, get_opname(op)));
    dxl_set_oid(level->arena, element, ATTR_OperatorMdid, op);
}

/* Operands whose collations conflict leave none, which DXL would read as the default one. */
void expression_set_input_collation(Level *level, DxlNode *element, Oid collation, List *arguments)
{
    FOR_EACH (Node, argument, collation ? NIL : arguments)
        if (lookup_type_cache(exprType(argument), 0)->typcollation)
            statement_refuse(level->statement, FALLBACK_COLLATION, NULL);
    collation_write(level->statement, element, collation);
}

/* The optimizer counts characters and matches patterns in UTF-8. */
DxlNode *literal_to_dxl(Level *level, DxlTag tag, const Const *constant)
{
    if (GetDatabaseEncoding() != PG_UTF8 && !constant->constisnull && constant->constcollid) {
        Oid output;
        bool is_varlena;

        getTypeOutputInfo(constant->consttype, &output, &is_varlena);
        if (!pg_is_ascii(OidOutputFunctionCall(output, constant->constvalue)))
            statement_refuse(level->statement, FALLBACK_ENCODING, NULL);
    }
    return constant_to_dxl(level->statement, tag, constant);
}

static DxlNode *make_element(Level *level, DxlTag tag, List *operands)
{
    DxlNode *element = dxl_new(level->arena, tag);

    expression_add_all(level, element, operands);
    return element;
}

static DxlNode *make_typed(Level *level, DxlTag tag, const Node *expression, List *operands)
{
    DxlNode *element = make_element(level, tag, operands);
    int32 typmod = exprTypmod(expression);

    dxl_set_oid(level->arena, element, ATTR_TypeMdid, exprType(expression));
    if (typmod >= 0)
        dxl_set_int(level->arena, element, ATTR_TypeModifier, typmod);
    return element;
}

/* For an element whose Collation is that of its result. */
static DxlNode *make_collated(Level *level, DxlTag tag, const Node *expression, List *operands)
{
    DxlNode *element = make_typed(level, tag, expression, operands);

    collation_write(level->statement, element, exprCollation(expression));
    return element;
}

DxlNode *expression_opaque(Level *level, Node *prepared)
{
    List *operands = NIL;
    Node *template = opaque_take_apart(prepared, &operands);
    DxlNode *element = make_collated(level, DXL_HostExpr, prepared, operands);
    const char *stability = "Immutable";

    /* Even a constant template must not be evaluated before the plan runs. */
    if (contain_volatile_functions(template))
        stability = "Volatile";
    else if (!operands || contain_mutable_functions(template))
        stability = "Stable";
    dxl_set_text(level->arena, element, ATTR_Stability, stability);
    if (IsA(prepared, CoerceViaIO) && operands && linitial(operands) == ((CoerceViaIO *)prepared)->arg)
        dxl_set_flag(level->arena, element, ATTR_IsStrict, true);
    if (level->statement->workers && workers_cannot_evaluate(template))
        dxl_set_flag(level->arena, element, ATTR_LeaderOnly, true);
    extract_query_dependencies_walker(template, level->statement->root);
    statement_attach(level->statement, element, template);
    return element;
}

static const DxlNode *own_column_to_dxl(Level *level, const Var *var)
{
    const RangeTblEntry *entry = rt_fetch(var->varno, level->query->rtable);
    Column *column;

    if (entry->rtekind == RTE_JOIN && var->varattno > 0)
        return expression_read(level, list_nth(entry->joinaliasvars, var->varattno - 1));
#if PG_VERSION_NUM >= 180000
    if (entry->rtekind == RTE_GROUP) {
        Node *key = list_nth(entry->groupexprs, var->varattno - 1);

        column = grouping_key(level, key);
        return column ? column->ident : expression_read(level, key);
    }
#endif
    column = from_column(level, var);
    if (level->grouping)
        column = grouping_column(level, column);
    else if (level->renaming)
        column = grouping_rename(level, column);
    return column->ident;
}

static const DxlNode *column_to_dxl(Level *reader, const Var *var)
{
    Level *level = level_above(reader, var->varlevelsup);

    return cte_import(reader, level->unit, own_column_to_dxl(level, var), (const Node *)var);
}

static const DxlNode *parameter_to_dxl(Level *level, const Param *parameter)
{
    DxlNode *element;

    switch (parameter->paramkind) {
    case PARAM_EXEC:
        return ((Column *)list_nth(level->unit->columns, parameter->paramid - 1))->ident;
    case PARAM_SUBLINK:
        return ((Column *)list_nth(level->subquery_columns, parameter->paramid - 1))->ident;
    case PARAM_EXTERN:
        element = make_collated(level, DXL_ExtParam, (const Node *)parameter, NIL);
        dxl_set_int(level->arena, element, ATTR_ParamId, parameter->paramid);
        return element;
    default:
        statement_refuse(level->statement, FALLBACK_ROW_SUBQUERY, NULL);
    }
}

static DxlNode *operator_to_dxl(Level *level, Node *expression)
{
    const OpExpr *call = (OpExpr *)expression;
    bool compares = call->opresulttype == BOOLOID && list_length(call->args) == 2;
    DxlNode *element = make_element(level, compares ? DXL_Comparison : DXL_OpExpr, call->args);

    expression_set_operator(level, element, compares ? ATTR_ComparisonOperator : ATTR_OperatorName,
                            call->opno);
    if (!compares)
        dxl_set_oid(level->arena, element, ATTR_OperatorType, call->opresulttype);
    else if (list_member_ptr(level->estimated, call))
        selectivity_state(level, element, call);
    expression_set_input_collation(level, element, call->inputcollid, call->args);
    return element;
}

static DxlNode *function_to_element(Level *level, Node *expression)
{
    const FuncExpr *call = (FuncExpr *)expression;
    bool is_cast = list_length(call->args) == 1 && !call->funcretset &&
                   (call->funcformat == COERCE_IMPLICIT_CAST || call->funcformat == COERCE_EXPLICIT_CAST);
    DxlNode *element = make_typed(level, is_cast ? DXL_Cast : DXL_FuncExpr, expression, call->args);

    dxl_set_oid(level->arena, element, ATTR_FuncId, call->funcid);
    if (!is_cast)
        dxl_set_flag(level->arena, element, ATTR_FuncRetSet, call->funcretset);
    if (call->funcvariadic)
        dxl_set_flag(level->arena, element, ATTR_FuncVariadic, true);
    expression_set_input_collation(level, element, call->inputcollid, call->args);
    return element;
}

static const DxlNode *call_to_dxl(Level *level, FuncExpr *call)
{
    if (call->funcretset)
        return projection_lift_set(level, (Node *)call, function_to_element);
    /* These look at how they were called, not only at their arguments' values. */
    if (call->funcid == F_PG_COLLATION_FOR ||
        (call->funcvariadic && !statement_is_portable(level->statement)))
        return expression_opaque(level, (Node *)call);
    return function_to_element(level, (Node *)call);
}

static const DxlNode *any_operator_to_dxl(Level *level, OpExpr *call)
{
    if (!call->opretset)
        return operator_to_dxl(level, (Node *)call);
    set_opfuncid(call);

    FuncExpr *function = makeFuncExpr(call->opfuncid, call->opresulttype, call->args, call->opcollid,
                                      call->inputcollid, COERCE_EXPLICIT_CALL);
    function->funcretset = true;
    return call_to_dxl(level, function);
}

static const DxlNode *array_test_to_dxl(Level *level, const ScalarArrayOpExpr *test)
{
    DxlNode *element = make_element(level, DXL_ArrayComp, test->args);

    expression_set_operator(level, element, ATTR_OperatorName, test->opno);
    dxl_set_text(level->arena, element, ATTR_OperatorType, test->useOr ? "Any" : "All");
    expression_set_input_collation(level, element, test->inputcollid, test->args);
    return element;
}

static const DxlNode *array_to_dxl(Level *level, const ArrayExpr *array)
{
    DxlNode *element = make_element(level, DXL_Array, array->elements);

    dxl_set_oid(level->arena, element, ATTR_ArrayType, array->array_typeid);
    dxl_set_oid(level->arena, element, ATTR_ElementType, array->element_typeid);
    dxl_set_flag(level->arena, element, ATTR_MultiDimensional, array->multidims);
    collation_write(level->statement, element, array->array_collid);
    return element;
}

static const DxlNode *equality_to_dxl(Level *level, DxlNode *element, const OpExpr *call)
{
    dxl_set_oid(level->arena, element, ATTR_OperatorMdid, call->opno);
    expression_set_input_collation(level, element, call->inputcollid, call->args);
    return element;
}

static bool is_costly_to_repeat(Node *node, void *context)
{
    if (!node)
        return false;
    return IsA(node, CaseExpr) || IsA(node, SubLink) || IsA(node, WindowFunc) ||
           expression_tree_walker(node, is_costly_to_repeat, context);
}

/* The test value stands first in the comparison, perhaps under casts, and never in a nested CASE. */
static Node *supply_test_value(Node *node, void *value)
{
    if (!node || IsA(node, CaseExpr))
        return node;
    if (IsA(node, CaseTestExpr))
        return value;
    if (IsA(node, ArrayCoerceExpr)) {
        ArrayCoerceExpr *cast = memcpy(PALLOC_NEW(ArrayCoerceExpr), node, sizeof *cast);

        cast->arg = (Expr *)supply_test_value((Node *)cast->arg, value);
        return (Node *)cast;
    }
    return expression_tree_mutator(node, supply_test_value, value);
}

static bool can_repeat_test_value(const CaseExpr *choice)
{
    if (is_costly_to_repeat((Node *)choice->arg, NULL) || contain_volatile_functions((Node *)choice->arg))
        return false;
    /* An operator written in SQL may have been inlined, and have moved the test value into a CASE. */
    FOR_EACH (CaseWhen, arm, choice->args)
        if (!IsA(arm->expr, OpExpr) || is_costly_to_repeat(linitial(((OpExpr *)arm->expr)->args), NULL))
            return false;
    return true;
}

static const DxlNode *case_to_dxl(Level *level, CaseExpr *choice)
{
    DxlNode *first = NULL, *last = NULL;

    if (choice->arg && !can_repeat_test_value(choice))
        return expression_opaque(level, (Node *)choice);
    FOR_EACH (CaseWhen, arm, choice->args) {
        Node *test = choice->arg ? supply_test_value((Node *)arm->expr, choice->arg) : (Node *)arm->expr;
        DxlNode *next = make_collated(level, DXL_If, (Node *)choice, list_make2(test, arm->result));

        if (last)
            dxl_add(level->arena, last, next);
        else
            first = next;
        last = next;
    }
    dxl_add(level->arena, last, expression_to_dxl(level, (Node *)choice->defresult));
    return first;
}

static const DxlNode *relabel_to_dxl(Level *level, RelabelType *relabel)
{
    DxlNode *element = make_collated(level, DXL_Cast, (Node *)relabel, list_make1(relabel->arg));

    dxl_set_oid(level->arena, element, ATTR_FuncId, InvalidOid);
    return element;
}

static DxlNode *coercion_to_dxl(Level *level, DxlTag tag, const Node *cast, List *operands, CoercionForm form)
{
    DxlNode *element = make_collated(level, tag, cast, operands);

    dxl_set_int(level->arena, element, ATTR_CoercionForm, form);
    dxl_set_int(level->arena, element, ATTR_Location, -1);
    return element;
}

/* Elements that the optimizer takes as opaque anyway, but that other executors know. */
static const DxlNode *portable_to_dxl(Level *level, Node *node)
{
    const MinMaxExpr *extreme = (MinMaxExpr *)node;
    const CoerceViaIO *via_text = (CoerceViaIO *)node;
    const ArrayCoerceExpr *each = (ArrayCoerceExpr *)node;

    switch (nodeTag(node)) {
    case T_NullIfExpr:
        return equality_to_dxl(level, make_typed(level, DXL_NullIf, node, ((OpExpr *)node)->args),
                               (OpExpr *)node);
    case T_MinMaxExpr:
        return make_collated(level, extreme->op == IS_GREATEST ? DXL_Maximum : DXL_Minimum, node,
                             extreme->args);
    case T_CoerceViaIO:
        return coercion_to_dxl(level, DXL_CoerceViaIO, node, list_make1(via_text->arg),
                               via_text->coerceformat);
    case T_ArrayCoerceExpr:
        return coercion_to_dxl(level, DXL_ArrayCoerceExpr, node, list_make2(each->arg, each->elemexpr),
                               each->coerceformat);
    case T_RowCompareExpr:
        return contain_volatile_functions(node)
                   ? expression_opaque(level, node)
                   : expression_to_dxl(level, (Node *)row_comparison_spell_out((RowCompareExpr *)node));
    case T_CaseTestExpr:
        return make_typed(level, DXL_CaseTest, node, NIL);
    default:
        return expression_opaque(level, node);
    }
}

const DxlNode *expression_to_dxl(Level *level, Node *prepared)
{
    static const DxlTag connectives[] = { [AND_EXPR] = DXL_And, [OR_EXPR] = DXL_Or, [NOT_EXPR] = DXL_Not };
    const NullTest *null_test = (NullTest *)prepared;
    const BooleanTest *truth_test = (BooleanTest *)prepared;

    gpos_check_stack(level->arena->task);
    switch (nodeTag(prepared)) {
    case T_Var:
        return column_to_dxl(level, (Var *)prepared);
    case T_Const:
        return literal_to_dxl(level, DXL_ConstValue, (Const *)prepared);
    case T_Param:
        return parameter_to_dxl(level, (Param *)prepared);
    case T_OpExpr:
        return any_operator_to_dxl(level, (OpExpr *)prepared);
    case T_FuncExpr:
        return call_to_dxl(level, (FuncExpr *)prepared);
    case T_DistinctExpr:
        return equality_to_dxl(level, make_element(level, DXL_IsDistinctFrom, ((OpExpr *)prepared)->args),
                               (OpExpr *)prepared);
    case T_ScalarArrayOpExpr:
        return array_test_to_dxl(level, (ScalarArrayOpExpr *)prepared);
    case T_ArrayExpr:
        return array_to_dxl(level, (ArrayExpr *)prepared);
    case T_BoolExpr:
        return make_element(level, connectives[((BoolExpr *)prepared)->boolop], ((BoolExpr *)prepared)->args);
    case T_NullTest:
        if (null_test->argisrow)
            return expression_opaque(level, prepared);
        return make_element(level, null_test->nulltesttype == IS_NULL ? DXL_IsNull : DXL_IsNotNull,
                            list_make1(null_test->arg));
    case T_BooleanTest:
        return make_element(level, TRUTH_TESTS[truth_test->booltesttype], list_make1(truth_test->arg));
    case T_RelabelType:
        return relabel_to_dxl(level, (RelabelType *)prepared);
    case T_CaseExpr:
        return case_to_dxl(level, (CaseExpr *)prepared);
    case T_CoalesceExpr:
        return make_collated(level, DXL_Coalesce, prepared, ((CoalesceExpr *)prepared)->args);
    case T_Aggref:
    case T_GroupingFunc:
        return grouping_aggregate(level, prepared)->ident;
    case T_WindowFunc:
        return window_call_to_dxl(level, (WindowFunc *)prepared);
    case T_SubLink:
        return subquery_to_dxl(level, (SubLink *)prepared);
    case T_CurrentOfExpr:
        statement_refuse(level->statement, FALLBACK_CURRENT_OF, NULL);
    default:
        return statement_is_portable(level->statement) ? portable_to_dxl(level, prepared)
                                                       : expression_opaque(level, prepared);
    }
}
