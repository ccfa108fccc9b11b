/* name LIKE 'abc%' => name LIKE 'abc%' AND name >= 'abc' AND name < 'abd', where an index has that column.
 *
 * A function's own support function says what a call implies for an index's operator family. That serves
 * regular expressions, starts_with(), subnets and the functions of extensions alike. A comparison of rows
 * bounds its first column. */
#include "translate/postgres/catalog/catalog.h"
#include "translate/postgres/query/level.h"

#include <nodes/supportnodes.h>
#include <rewrite/rewriteManip.h>

/* As much of the planner's description as support functions read. */
static IndexOptInfo *describe_index(Relation index, int table)
{
    IndexOptInfo *described = makeNode(IndexOptInfo);

    described->rel = makeNode(RelOptInfo);
    described->rel->relid = table;
    described->rel->relids = bms_make_singleton(table);
    described->indexoid = RelationGetRelid(index);
    described->relam = index->rd_rel->relam;
    described->ncolumns = described->nkeycolumns = index->rd_index->indnkeyatts;
    described->opfamily = index->rd_opfamily;
    described->opcintype = index->rd_opcintype;
    described->indexcollations = index->rd_indcollation;
    return described;
}

/* A key of an index, that compares as its column does. */
typedef struct IndexKey {
    Relation index;
    int place;
} IndexKey;

static List *list_keys(Level *level, const Origin *origin)
{
    List *indexes = RelationGetIndexList(statement_open(level->statement, origin->table, NoLock));
    List *keys = NIL;

    for (int i = 0; i < list_length(indexes); i++) {
        Relation index = statement_open(level->statement, list_nth_oid(indexes, i), AccessShareLock);

        FOR_EACH (Node, column,
                  list_truncate(catalog_index_columns(index, 1), index->rd_index->indnkeyatts)) {
            if (!equal(expression_without_relabel(column), origin->value) ||
                !catalog_key_has_collation(index, PLACE_OF(column), exprCollation(column)))
                continue;
            keys = lappend(keys, PALLOC_NEW(IndexKey));
            *(IndexKey *)llast(keys) = (IndexKey){ index, PLACE_OF(column) };
        }
    }
    return keys;
}

bool index_terms_has_key(Level *level, Node *operand)
{
    Origin origin;

    return origin_find(level, operand, &origin) && list_keys(level, &origin);
}

static List *bound_rows(Level *level, const RowCompareExpr *test)
{
    if (contain_volatile_functions((Node *)test) || checkExprHasSubLink((Node *)test))
        return NIL;
    FOR_EACH (Node, operand, list_make2(linitial(test->largs), linitial(test->rargs)))
        if (index_terms_has_key(level, operand))
            return list_make1(row_comparison_bound(test));
    return NIL;
}

static List *list_implied(Level *level, Node *call)
{
    Oid function = IsA(call, OpExpr) ? ((OpExpr *)call)->opfuncid : ((FuncExpr *)call)->funcid;
    Oid support = get_func_support(function);
    List *terms = NIL;

    if (!support || contain_volatile_functions(call) || checkExprHasSubLink(call))
        return NIL;
    FOR_EACH (Node, operand, IsA(call, OpExpr) ? ((OpExpr *)call)->args : ((FuncExpr *)call)->args) {
        Origin origin;

        FOR_EACH (IndexKey, key, origin_find(level, operand, &origin) ? list_keys(level, &origin) : NIL) {
            SupportRequestIndexCondition request = {
                .type = T_SupportRequestIndexCondition,
                .root = level->statement->root,
                .funcid = function,
                .node = call,
                .indexarg = PLACE_OF(operand),
                .index = describe_index(key->index, origin.index),
                .indexcol = key->place,
                .opfamily = key->index->rd_opfamily[key->place],
                .indexcollation = key->index->rd_indcollation[key->place],
            };
            terms = list_concat_unique(
                terms, (List *)DatumGetPointer(OidFunctionCall1(support, PointerGetDatum(&request))));
        }
    }
    return terms;
}

Node *index_terms_add(Level *level, Node *condition)
{
    if (IsA(condition, OpExpr) || IsA(condition, FuncExpr) || IsA(condition, RowCompareExpr)) {
        List *implied = IsA(condition, RowCompareExpr) ? bound_rows(level, (RowCompareExpr *)condition)
                                                       : list_implied(level, condition);

        return implied ? (Node *)make_andclause(lappend(implied, condition)) : condition;
    }
    if (!is_andclause(condition) && !is_orclause(condition))
        return condition;

    List *terms = NIL;
    gpos_check_stack(level->arena->task);
    FOR_EACH (Node, term, ((BoolExpr *)condition)->args) {
        Node *whole = index_terms_add(level, term);

        terms = is_andclause(condition) ? list_concat(terms, make_ands_implicit((Expr *)whole))
                                        : lappend(terms, whole);
    }
    ((BoolExpr *)condition)->args = terms;
    return condition;
}
