/* The share of rows that pass an operator of which the optimizer knows nothing, such as `tags && '{a}'` or
 * `words @@ 'a'`, or a bound that it cannot compute, as in `time > now() - '1 day'`. The operator's own
 * estimator says, from statistics that only it can read. */
#include "translate/postgres/query/level.h"

#include <optimizer/pathnode.h>
#include <optimizer/plancat.h>
#include <parser/parse_relation.h>
#include <utils/fmgroids.h>

static bool is_bound(Oid estimator)
{
    return estimator == F_SCALARLTSEL || estimator == F_SCALARLESEL || estimator == F_SCALARGTSEL ||
           estimator == F_SCALARGESEL;
}

/* The optimizer estimates comparisons and patterns itself. */
static bool is_special(Oid estimator)
{
    static const Oid known[] = { InvalidOid,   F_EQSEL,        F_NEQSEL,       F_LIKESEL,
                                 F_NLIKESEL,   F_ICLIKESEL,    F_ICNLIKESEL,   F_REGEXEQSEL,
                                 F_REGEXNESEL, F_ICREGEXEQSEL, F_ICREGEXNESEL, F_PREFIXSEL };

    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (estimator == known[i])
            return false;
    return !is_bound(estimator);
}

/* Makes the table the planner's first and only one. Its statistics are read with the user's own rights. */
static void plan_table(PlannerInfo *root, Oid table)
{
    RangeTblEntry *entry = makeNode(RangeTblEntry);

    entry->rtekind = RTE_RELATION;
    entry->relid = table;
    entry->relkind = get_rel_relkind(table);
    entry->rellockmode = AccessShareLock;
    entry->inh = entry->relkind == RELKIND_PARTITIONED_TABLE;
    entry->eref = makeAlias(get_rel_name(table), NIL);
#if PG_VERSION_NUM >= 160000
    addRTEPermissionInfo(&root->parse->rteperminfos, entry);
#endif
    root->parse->rtable = list_make1(entry);
    setup_simple_rel_arrays(root);
    build_simple_rel(root, 1, NULL);
}

/* An estimator folds what it can of any other operand, such as to_tsquery('a'). */
static bool reads_rows(Node *node, void *context)
{
    return node && (IsA(node, Var) || IsA(node, SubLink) || IsA(node, Aggref) || IsA(node, GroupingFunc) ||
                    expression_tree_walker(node, reads_rows, context));
}

/* Does it compare rows with a value that is no constant, and yet can be computed now? */
static bool has_stable_operand(Level *level, const OpExpr *call)
{
    bool is_first = !reads_rows(linitial(call->args), NULL);
    Node *operand = list_nth(call->args, !is_first);

    return is_first == reads_rows(lsecond(call->args), NULL) && contain_mutable_functions(operand) &&
           IsA(estimate_expression_value(level->statement->root, operand), Const);
}

/* As in PostgreSQL, nothing within a CASE or the like is computed ahead, where it might fail needlessly. */
List *selectivity_list_terms(Level *level, Node *condition)
{
    const OpExpr *call = (OpExpr *)condition;
    List *terms = NIL;

    gpos_check_stack(level->arena->task);
    FOR_EACH (Node, term, IsA(condition, BoolExpr) ? ((BoolExpr *)condition)->args : NIL)
        terms = list_concat(terms, selectivity_list_terms(level, term));
    if (!IsA(condition, OpExpr) || list_length(call->args) != 2 || statement_is_portable(level->statement))
        return terms;

    Oid estimator = get_oprrest(call->opno);
    return is_special(estimator) || (is_bound(estimator) && has_stable_operand(level, call))
               ? list_make1(condition)
               : NIL;
}

static Node *unknown_value(const Node *operand)
{
    return column_as_expression(&(Column){
        .type = exprType(operand), .typmod = exprTypmod(operand), .collation = exprCollation(operand) });
}

/* An estimator may run the operator on a column's common values, so it sees no column that a barrier hides.
 */
void selectivity_state(Level *level, DxlNode *element, const OpExpr *call)
{
    PlannerInfo *root = statement_make_root(level->statement->root->glob);
    List *operands = NIL;

    FOR_EACH (Node, operand, call->args) {
        Origin origin;

        if (!root->parse->rtable && origin_find(level, operand, &origin) && origin.table &&
            !origin.is_guarded) {
            plan_table(root, origin.table);
            operands = lappend(operands, origin.value);
        } else {
            operands = lappend(operands, reads_rows(operand, NULL) ? unknown_value(operand) : operand);
        }
    }
    if (root->parse->rtable || !is_bound(get_oprrest(call->opno)))
        dxl_set_real(level->arena, element, ATTR_Selectivity,
                     restriction_selectivity(root, call->opno, operands, call->inputcollid, 0));
}
