#include "translate/postgres/opaque.h"

/* A hole is a Param of a kind that no expression holds once its subquery has been translated. */
static const ParamKind HOLE = PARAM_MULTIEXPR;

Node *opaque_make_hole(Node *operand, List **operands)
{
    Param *hole = makeNode(Param);

    hole->paramkind = HOLE;
    hole->paramid = list_length(*operands);
    hole->paramtype = exprType(operand);
    hole->paramtypmod = exprTypmod(operand);
    hole->paramcollid = exprCollation(operand);
    hole->location = -1;
    *operands = lappend(*operands, operand);
    return (Node *)hole;
}

static bool is_self_contained(const Node *node)
{
    return IsA(node, SubLink) || IsA(node, Aggref) || IsA(node, WindowFunc) ||
           (IsA(node, FuncExpr) && ((const FuncExpr *)node)->funcretset) ||
           (IsA(node, OpExpr) && ((const OpExpr *)node)->opretset);
}

static bool reads_test_value(Node *node, void *context)
{
    if (!node || is_self_contained(node))
        return false;
    return IsA(node, CaseTestExpr) || expression_tree_walker(node, reads_test_value, context);
}

/* What reads a value that the enclosing expression supplies cannot be moved away from it. */
static Node *cut_operands(Node *node, void *operands)
{
    if (!node)
        return NULL;
    if (IsA(node, List) || IsA(node, CaseWhen) || IsA(node, Const) ||
#if PG_VERSION_NUM >= 160000
        IsA(node, JsonValueExpr) || IsA(node, JsonReturning) || IsA(node, JsonFormat) ||
#endif
#if PG_VERSION_NUM >= 170000
        IsA(node, JsonBehavior) ||
#endif
        reads_test_value(node, NULL))
        return expression_tree_mutator(node, cut_operands, operands);
    return opaque_make_hole(node, operands);
}

Node *opaque_take_apart(Node *expression, List **operands)
{
    return expression_tree_mutator(expression, cut_operands, operands);
}

static Node *fill_holes(Node *node, void *operands)
{
    if (node && IsA(node, Param) && ((Param *)node)->paramkind == HOLE)
        return list_nth(operands, ((Param *)node)->paramid);
    return expression_tree_mutator(node, fill_holes, operands);
}

Node *opaque_fill(Node *template, List *operands)
{
    return fill_holes(template, operands);
}
