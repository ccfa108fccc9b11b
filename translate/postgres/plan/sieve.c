/* Where sieves go. Only a join that runs once gets one, so whatever a node between it and the scan has stored
 * was sieved by the keys that the join still has. */
#include "translate/postgres/plan/sieve.h"

#include <access/tableam.h>
#include <optimizer/clauses.h>
#include <utils/fmgroids.h>

#include <math.h>

/* A test costs a tenth of what it saves on a row that it drops. Estimates are rough, so this is far above
 * that. */
static const double MOST_KEPT = 0.6;
/* Rows of a table below which there is nothing to save. */
static const double LEAST_ROWS = 1000;
/* Bits per expected key, and the bounds of a sieve's size: 16 kB fit the fastest cache, and 2 MB the next. */
static const double BITS_PER_KEY = 32;
enum { LEAST_SIZE_LOG = 17, MOST_SIZE_LOG = 24 };

bool sieve_is_enabled = true;

static bool compares_integers(const OpExpr *condition)
{
    static const Oid functions[] = { F_INT2EQ,  F_INT4EQ,  F_INT8EQ,       F_INT24EQ,
                                     F_INT42EQ, F_INT28EQ, F_INT82EQ,      F_INT48EQ,
                                     F_INT84EQ, F_DATE_EQ, F_TIMESTAMP_EQ, F_TIMESTAMPTZ_EQ };

    for (size_t i = 0; IsA(condition, OpExpr) && i < COUNT_OF(functions); i++)
        if (condition->opfuncid == functions[i])
            return true;
    return false;
}

static bool is_sieve(const Plan *plan)
{
    return IsA(plan, CustomScan) && ((const CustomScan *)plan)->methods == &sieve_methods;
}

/* The scan at *link may have a Sieve already. */
static bool sieve_scan(Builder *builder, Plan **link, AttrNumber attribute, int parameter)
{
    const Scan *scan = (Scan *)(is_sieve(*link) ? (*link)->lefttree : *link);
    Relation table = statement_open(builder->statement,
                                    statement_entry(builder->statement, scan->scanrelid)->relid, NoLock);

    if (attribute <= 0 || table->rd_tableam != GetHeapamTableAmRoutine() ||
        Max(table->rd_rel->reltuples, scan->plan.plan_rows) < LEAST_ROWS)
        return false;
    if (!is_sieve(*link)) {
        CustomScan *sieve = makeNode(CustomScan);

        sieve->methods = &sieve_methods;
        sieve->custom_private = list_make2(NIL, NIL);
        *link = plan_wrap(sieve, *link);
    }

    List *items = ((CustomScan *)*link)->custom_private;
    linitial(items) = lappend_int(linitial(items), parameter);
    lsecond(items) = lappend_int(lsecond(items), attribute);
    return true;
}

static bool groups_by(const Agg *agg, AttrNumber position)
{
    for (int i = 0; i < agg->numCols && !agg->groupingSets; i++)
        if (agg->grpColIdx[i] == position)
            return true;
    return false;
}

/* Does dropping an input row by this column drop just the node's rows that have its value? Not where they
 * would come back padded with NULLs, nor below a limit or a window. A Gather's input runs in other processes.
 */
static bool passes_sieve(const Plan *plan, const Var *column)
{
    switch (nodeTag(plan)) {
    case T_HashJoin:
    case T_MergeJoin:
    case T_NestLoop: {
        JoinType kind = ((const Join *)plan)->jointype;

        return column->varno == OUTER_VAR ? kind != JOIN_RIGHT && kind != JOIN_FULL
                                          : kind == JOIN_INNER && !IsA(plan, NestLoop);
    }
    case T_Agg:
        return groups_by((const Agg *)plan, column->varattno);
    default:
        return IsA(plan, Hash) || IsA(plan, Sort) || IsA(plan, IncrementalSort) || IsA(plan, Material) ||
               IsA(plan, Result) || IsA(plan, CustomScan) || IsA(plan, Append) || IsA(plan, MergeAppend) ||
               IsA(plan, SubqueryScan);
    }
}

/* Sieves the scans that a column of the plan at *link comes from, and returns whether there were any. */
static bool sieve_column(Builder *builder, Plan **link, AttrNumber position, int parameter)
{
    Plan *plan = is_sieve(*link) ? (*link)->lefttree : *link;
    const Var *column = (Var *)list_nth_node(TargetEntry, plan->targetlist, position - 1)->expr;
    bool found = false;

    gpos_check_stack(builder->statement->arena->task);
    if (!IsA(column, Var) || contain_volatile_functions((Node *)plan_list_expressions(plan)))
        return false;
    if (IsA(plan, SeqScan))
        return sieve_scan(builder, link, column->varattno, parameter);
    if (!passes_sieve(plan, column))
        return false;
    if (!IsA(plan, Append) && !IsA(plan, MergeAppend)) {
        link = IsA(plan, SubqueryScan)      ? &((SubqueryScan *)plan)->subplan
               : column->varno == INNER_VAR ? &plan->righttree
                                            : &plan->lefttree;
        return sieve_column(builder, link, column->varattno, parameter);
    }

    List *inputs = plan_list_inputs(plan);
    for (int i = 0; i < list_length(inputs); i++)
        found |= sieve_column(builder, (Plan **)&lfirst(list_nth_cell(inputs, i)), position, parameter);
    return found;
}

static void add_builder(Hash *table, const Var *key, int parameter)
{
    CustomScan *node = makeNode(CustomScan);
    double size_log = ceil(log2(BITS_PER_KEY * Max(table->plan.plan_rows, table->rows_total)));

    node->methods = &sieve_builder_methods;
    node->custom_private =
        list_make4(makeInteger(parameter), makeInteger(key->varattno), makeInteger(get_typlen(key->vartype)),
                   makeInteger((int)Min(Max(size_log, LEAST_SIZE_LOG), MOST_SIZE_LOG)));
    table->plan.lefttree = plan_wrap(node, table->plan.lefttree);
    node->scan.plan.parallel_aware = table->plan.parallel_aware;
}

void sieves_add(Builder *builder, HashJoin *join)
{
    Plan *plan = &join->join.plan;
    JoinType kind = join->join.jointype;

    if (!sieve_is_enabled || (kind != JOIN_INNER && kind != JOIN_SEMI && kind != JOIN_RIGHT) ||
        plan->plan_rows > MOST_KEPT * plan->lefttree->plan_rows)
        return;
    FOR_EACH (OpExpr, condition, join->hashclauses) {
        if (!compares_integers(condition) || !IsA(linitial(condition->args), Var) ||
            !IsA(lsecond(condition->args), Var))
            continue;

        int parameter = parameter_new(builder, NULL)->paramid;
        if (sieve_column(builder, &plan->lefttree, linitial_node(Var, condition->args)->varattno, parameter))
            add_builder((Hash *)plan->righttree, lsecond(condition->args), parameter);
    }
}
