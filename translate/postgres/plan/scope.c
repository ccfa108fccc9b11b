/* Finds what a ColId stands for, and passes it as a parameter when it comes from another node. */
#include "translate/postgres/plan/builder.h"

void scope_add(Scope *scope, int column, void *value)
{
    scope->columns = lappend_int(scope->columns, column);
    scope->values = lappend(scope->values, value);
}

void scope_add_stream(Scope *scope, Stream stream, int varno)
{
    FOR_EACH (TargetEntry, target, stream.plan->targetlist)
        scope_add(scope, list_nth_int(stream.columns, PLACE_OF(target)),
                  makeVarFromTargetEntry(varno, target));
}

Scope scope_of(Stream input)
{
    Scope scope = { 0 };

    scope_add_stream(&scope, input, OUTER_VAR);
    return scope;
}

static Expr *look_up(const Scope *scope, int column)
{
    for (int i = 0; scope && i < list_length(scope->columns); i++)
        if (list_nth_int(scope->columns, i) == column)
            return list_nth(scope->values, i);
    return NULL;
}

Param *parameter_new(Builder *builder, const Expr *like)
{
    PlannerGlobal *plan = builder->root->glob;
    Param *parameter = makeNode(Param);

    parameter->paramkind = PARAM_EXEC;
    parameter->paramid = list_length(plan->paramExecTypes);
    parameter->location = -1;
    if (like) {
        parameter->paramtype = exprType((const Node *)like);
        parameter->paramtypmod = exprTypmod((const Node *)like);
        parameter->paramcollid = exprCollation((const Node *)like);
    }
    plan->paramExecTypes = lappend_oid(plan->paramExecTypes, parameter->paramtype);
    return parameter;
}

Expr *scope_find(Builder *builder, const Scope *scope, int column)
{
    Expr *value = look_up(scope, column);

    for (Boundary *boundary = builder->boundary; boundary && !value; boundary = boundary->outer) {
        Expr *argument = look_up(boundary->host, column);

        if (!argument)
            continue;
        boundary->reads++;
        value = look_up(&boundary->parameters, column);
        if (!value) {
            value = (Expr *)parameter_new(builder, argument);
            scope_add(&boundary->parameters, column, value);
            boundary->arguments = lappend(boundary->arguments, argument);
        }
    }
    if (!value)
        builder_refuse(builder, psprintf("column %d is read where it is not available", column));
    return value;
}

void boundary_enter(Builder *builder, Boundary *boundary, const Scope *host)
{
    *boundary = (Boundary){ builder->boundary, host };
    builder->boundary = boundary;
}

void boundary_leave(Builder *builder, Plan *top)
{
    top->initPlan = list_concat(top->initPlan, builder->boundary->init_plans);
    builder->boundary = builder->boundary->outer;
}

int boundary_count_reads(const Builder *builder)
{
    int reads = 0;

    for (const Boundary *boundary = builder->boundary; boundary; boundary = boundary->outer)
        reads += boundary->reads;
    return reads;
}
