/* Scalars over open values, their errors, and subqueries. */
#include "executor/verify/evaluation.h"

/* One try at an expression. */
typedef struct Attempt {
    Evaluation *evaluation;
    Expression expression;
    EvalContext context;
    bool excess_as_null; /* what a scalar subquery with several rows gives: NULL, else its first row */
    bool met_excess;
    bool met_open;
    SqlValue result;
    SqlValueList set;
} Attempt;

static SqlValue give_up(Attempt *attempt, Oid type)
{
    attempt->met_open = true;
    return datum_null(type);
}

static SqlValue run_scalar_subquery(Attempt *attempt, const Scalar *scalar, NaiveRows rows)
{
    Evaluation *evaluation = attempt->evaluation;
    const SubqueryBody *body = scalar->subquery->body;

    evaluation->may_fail |= rows.most > 1;
    attempt->met_excess |= rows.least > 1;
    if (!rows.most || (rows.least > 1 && attempt->excess_as_null))
        return datum_null(scalar->type);
    if (rows.least < 2 && (!rows.least || rows.count > 1))
        return give_up(attempt, scalar->type);
    naive_load_row(evaluation, body->root, rows.items[0].values);

    SqlValue value = evaluation->current[scalar->subquery->result];
    return value_is_open(value) ? give_up(attempt, scalar->type)
                                : datum_copy(attempt->context.scratch, value);
}

/* For `x = ANY (a subquery that is run only once)`, the rows that equal x. */
static Candidates find_quantified_rows(Evaluation *evaluation, const Subquery *subquery, NaiveRows rows)
{
    const SubqueryBody *body = subquery->body;
    OperatorMemory *memory = &evaluation->memory[body->root->serial];
    Expression probe = body->test.equal[0], key = body->test.equal[1];

    if (subquery->kind != SUBQUERY_ANY || !key.scalar || !bitset_is_empty(subquery->outer) ||
        datum_is_null(naive_value(evaluation, probe)))
        return (Candidates){ 0 };
    if (!memory->index)
        memory->index = naive_index_rows(evaluation, body->root, rows, (ExpressionList){ &key, 1, 0 }, true);
    return naive_find_candidates(evaluation, memory->index, (ExpressionList){ &probe, 1, 0 });
}

static SqlValue run_quantified_subquery(Attempt *attempt, const Subquery *subquery, NaiveRows rows)
{
    Evaluation *evaluation = attempt->evaluation;
    const SubqueryBody *body = subquery->body;
    bool decisive = subquery->kind == SUBQUERY_ANY, met_null = false, may_be_null = false, may_decide = false;

    for (Candidates at = find_quantified_rows(evaluation, subquery, rows); at.row < rows.count;
         naive_next_candidate(&at)) {
        bool is_certain = rows.items[at.row].presence == ROW_CERTAIN;

        naive_load_row(evaluation, body->root, rows.items[at.row].values);
        SqlValue verdict = naive_value(evaluation, body->test.test);
        bool decides = !datum_is_null(verdict) && verdict.integer == decisive;

        if (decides && is_certain)
            return verdict;
        may_decide |= decides || value_is_open(verdict);
        may_be_null |= datum_is_null(verdict);
        met_null |= datum_is_null(verdict) && is_certain;
    }
    if (may_decide || may_be_null != met_null)
        return give_up(attempt, TYPE_BOOL);
    return met_null ? datum_null(TYPE_BOOL) : datum_bool(!decisive);
}

static SqlValue run_subquery(EvalContext *context, const Scalar *scalar, const CompiledScalar *test)
{
    Attempt *attempt = context->owner;
    Evaluation *evaluation = attempt->evaluation;
    const Subquery *subquery = scalar->subquery;
    Arena *arena = evaluation->arena;
    SqlValue value;

    (void)test; /* the body has it as an Expression */
    evaluation->arena = &evaluation->subquery_arenas[subquery->serial];
    arena_reset(evaluation->arena);

    NaiveRows rows = naive_evaluate(evaluation, ((const SubqueryBody *)subquery->body)->root);
    if (subquery->kind == SUBQUERY_SCALAR)
        value = run_scalar_subquery(attempt, scalar, rows);
    else if (subquery->kind != SUBQUERY_EXISTS)
        value = run_quantified_subquery(attempt, subquery, rows);
    else
        value = rows.least || !rows.most ? datum_bool(rows.least) : give_up(attempt, TYPE_BOOL);
    evaluation->arena = arena;
    return value;
}

static SqlValue read_parameter(EvalContext *context, const Scalar *scalar)
{
    if (scalar->kind != SCALAR_PARAM)
        gpos_raise(context->scratch->task, ERROR_INPUT,
                   "the query has an aggregate, a window function or a part of a plan where none can stand");
    return ((Attempt *)context->owner)->evaluation->parameters[scalar->number - 1];
}

static void attempt_body(void *argument)
{
    Attempt *attempt = argument;

    if (attempt->expression.scalar->traits & TRAIT_RETURNS_SET)
        attempt->set = scalar_eval_set(attempt->expression.code, &attempt->context);
    else
        attempt->result = scalar_eval(attempt->expression.code, &attempt->context);
}

/* An error such as a division by zero is never required of a plan, which may have simplified it away. */
static void run_attempt(Attempt *attempt, Arena *results)
{
    Evaluation *evaluation = attempt->evaluation;
    Arena *arena = evaluation->arena;
    Error error;

    attempt->context = (EvalContext){ .scratch = results,
                                      .columns = evaluation->current,
                                      .owner = attempt,
                                      .subquery = run_subquery,
                                      .input = read_parameter };
    if (!(attempt->expression.scalar->traits & (TRAIT_MAY_FAIL | TRAIT_SUBQUERY))) {
        attempt_body(attempt);
    } else if (!gpos_try(arena->task, attempt_body, attempt, &error)) {
        evaluation->arena = arena;
        if (error.kind != ERROR_DATA)
            gpos_rethrow(arena->task, &error);
        evaluation->may_fail = attempt->met_open = true;
    }
}

static bool reads_open_value(const Evaluation *evaluation, const Scalar *scalar)
{
    BITSET_FOREACH (column, scalar->columns)
        if (value_is_open(evaluation->current[column]))
            return true;
    return false;
}

/* `*example` is set with a failing result: the value if the subquery at fault had only its first row. */
static SqlValue evaluate(Evaluation *evaluation, Expression expression, Arena *results, SqlValue *example)
{
    const Scalar *scalar = expression.scalar;
    Attempt first = { evaluation, expression };

    if (scalar->traits & TRAIT_VOLATILE || reads_open_value(evaluation, scalar)) {
        evaluation->may_fail |= !!(scalar->traits & (TRAIT_MAY_FAIL | TRAIT_SUBQUERY));
        return VALUE_OPEN;
    }
    run_attempt(&first, results);
    if (first.met_open || !first.met_excess)
        return first.met_open ? VALUE_OPEN : first.result;

    /* A plan need not run a subquery on whose value the result does not depend. */
    Attempt second = { evaluation, expression, .excess_as_null = true };
    run_attempt(&second, results);
    *example = first.result;
    return second.met_open || datum_identical(first.result, second.result) ? VALUE_OPEN : VALUE_FAILING;
}

SqlValue naive_value(Evaluation *evaluation, Expression expression)
{
    SqlValue example;

    if (expression.scalar->kind == SCALAR_COLUMN)
        return evaluation->current[expression.scalar->column];
    return evaluate(evaluation, expression, evaluation->arena, &example);
}

const SqlValue *naive_values(Evaluation *evaluation, ExpressionList expressions)
{
    SqlValue *values = arena_alloc(evaluation->arena, expressions.count * sizeof *values);

    for (uint32_t i = 0; i < expressions.count; i++)
        values[i] = naive_value(evaluation, expressions.items[i]);
    return values;
}

static bool is_true(SqlValue value)
{
    return !datum_is_null(value) && value.integer;
}

Presence naive_test(Evaluation *evaluation, Expression predicate)
{
    /* A subquery's own tests would empty the scratch arena under this one. */
    bool has_subquery = predicate.scalar->traits & TRAIT_SUBQUERY;
    SqlValue example = datum_bool(false);

    arena_reset(&evaluation->scratch);
    SqlValue value =
        evaluate(evaluation, predicate, has_subquery ? evaluation->arena : &evaluation->scratch, &example);
    if (value_is_failing(value) && is_true(example))
        return ROW_FAILING;
    if (value_is_open(value))
        return ROW_POSSIBLE;
    return is_true(value) ? ROW_CERTAIN : ROW_ABSENT;
}

static const Scalar *find_volatile_value(void *found, const Scalar *scalar)
{
    *(bool *)found |= (scalar->traits & (TRAIT_VOLATILE | TRAIT_RETURNS_SET)) == TRAIT_VOLATILE;
    return NULL;
}

/* Old catalogs call generate_series volatile, but a set here depends on its arguments alone. */
SqlValueList naive_value_set(Evaluation *evaluation, Expression expression)
{
    Attempt attempt = { evaluation, expression, .met_open = reads_open_value(evaluation, expression.scalar) };

    if (expression.scalar->traits & TRAIT_VOLATILE)
        scalar_rewrite(evaluation->query->pool, expression.scalar, find_volatile_value, &attempt.met_open);
    if (!attempt.met_open)
        run_attempt(&attempt, evaluation->arena);
    if (attempt.met_open || attempt.met_excess)
        gpos_raise(evaluation->arena->task, ERROR_DATA,
                   "the rows of a set-returning function are not determined");
    naive_spend(evaluation, attempt.set.count);
    return attempt.set;
}
