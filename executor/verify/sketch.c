#include "executor/verify/sketch.h"

enum {
    MOST_SCANS = 2000,     /* nested CTEs could multiply them without end */
    MOST_TERMS = 64,       /* in an expression that stands for a column, since substitution can double them */
    MOST_CONSTANTS = 1024, /* per family */
};

#define NO_SCAN UINT32_MAX

typedef struct Sketcher {
    Arena *arena;
    ScalarPool *pool;
    const BoundQuery *query;
    const TableRules *tables;
    Dice *dice;
    Sketch *sketch;
    const Scalar **meanings; /* by ColId: the column as an expression over variables */
    uint32_t scope;
    bool wanted; /* of the predicate being read */
} Sketcher;

static void sketch_operator(Sketcher *sketcher, const Logical *logical);

static ColId find_family(const Sketch *sketch, ColId variable)
{
    while (sketch->variables.items[variable].family != variable)
        variable = sketch->variables.items[variable].family;
    return variable;
}

SqlValueList sketch_constants(const Sketch *sketch, ColId variable)
{
    return sketch->variables.items[find_family(sketch, variable)].constants;
}

static void add_constants(Sketcher *sketcher, ColId family, SqlValueList constants)
{
    SqlValueList *known = &sketcher->sketch->variables.items[family].constants;

    for (uint32_t i = 0; i < constants.count && known->count < MOST_CONSTANTS; i++)
        vector_push(sketcher->arena, known, constants.items[i]);
}

/* Lets the goal's variables share their constants and its own. */
static void relate_variables(Sketcher *sketcher, const Goal *goal)
{
    Variable *variables = sketcher->sketch->variables.items;
    ColId family = find_family(sketcher->sketch, goal->variables.items[0]);

    for (uint32_t i = 0; i < goal->variables.count; i++) {
        ColId other = find_family(sketcher->sketch, goal->variables.items[i]);

        variables[goal->variables.items[i]].is_constrained = true;
        if (other != family)
            add_constants(sketcher, family, variables[other].constants);
        variables[other].family = variables[goal->variables.items[i]].family = family;
    }
    add_constants(sketcher, family, goal->constants);
}

static const Scalar *add_variable(Sketcher *sketcher, Variable variable)
{
    variable.scope = sketcher->scope;
    variable.family = sketcher->sketch->variables.count;
    vector_push(sketcher->arena, &sketcher->sketch->variables, variable);
    return scalar_column(sketcher->pool, variable.family, variable.type, -1, 0);
}

static const Scalar *add_computed_variable(Sketcher *sketcher, Oid type)
{
    return add_variable(sketcher,
                        (Variable){ .type = type, .typmod = -1, .nullable = true, .scan = NO_SCAN });
}

static Goal *add_goal(Sketcher *sketcher, Goal *parent, GoalKind kind)
{
    Goal *goal = ARENA_NEW(sketcher->arena, Goal);

    goal->kind = kind;
    goal->is_constraint = parent->is_constraint;
    vector_push(sketcher->arena, &parent->parts, goal);
    return goal;
}

static const Scalar *strip_casts(const Scalar *scalar)
{
    while (scalar->kind == SCALAR_CAST)
        scalar = scalar->args[0];
    return scalar;
}

static void add_sameness(Sketcher *sketcher, Goal *parent, const Scalar *a, const Scalar *b)
{
    a = strip_casts(a);
    b = strip_casts(b);
    if (a->kind != SCALAR_COLUMN || b->kind != SCALAR_COLUMN || a == b)
        return;

    Goal *goal = add_goal(sketcher, parent, GOAL_SAME);
    goal->equates = true;
    vector_push(sketcher->arena, &goal->variables, a->column);
    vector_push(sketcher->arena, &goal->variables, b->column);
    relate_variables(sketcher, goal);
}

/* The expression, if it has the type; else a new variable that tends to equal it. */
static const Scalar *with_type(Sketcher *sketcher, const Scalar *scalar, Oid type)
{
    if (scalar && scalar->type == type)
        return scalar;

    const Scalar *variable = add_computed_variable(sketcher, type);
    if (scalar)
        add_sameness(sketcher, &sketcher->sketch->goal, variable, scalar);
    return variable;
}

static void sketch_optional(Sketcher *sketcher, const Logical *logical, bool is_negated)
{
    uint32_t scope = sketcher->scope;
    bool wanted = sketcher->wanted;

    sketcher->scope = sketcher->sketch->scopes.count;
    vector_push(sketcher->arena, &sketcher->sketch->scopes, (Scope){ scope, is_negated });
    sketch_operator(sketcher, logical);
    sketcher->scope = scope;
    sketcher->wanted = wanted;
}

static const Scalar *meaning_of_column(Sketcher *sketcher, ColId column)
{
    return sketcher->meanings[column] =
               with_type(sketcher, sketcher->meanings[column], sketcher->query->columns.items[column].type);
}

/* A subquery is taken to have one row. */
static const Scalar *substitute(void *context, const Scalar *scalar)
{
    Sketcher *sketcher = context;

    if (scalar->kind == SCALAR_COLUMN)
        return meaning_of_column(sketcher, scalar->column);
    if (scalar->kind != SCALAR_SUBQUERY)
        return NULL;

    const Subquery *subquery = scalar->subquery;
    sketch_optional(sketcher, ((const SubqueryBody *)subquery->body)->root,
                    subquery->kind != SUBQUERY_SCALAR && !sketcher->wanted);
    if (subquery->kind == SUBQUERY_SCALAR)
        return meaning_of_column(sketcher, subquery->result);
    if (subquery->kind == SUBQUERY_EXISTS)
        return scalar_bool(sketcher->pool, true);
    return scalar_rewrite(sketcher->pool, scalar->args[0], substitute, sketcher);
}

static void collect_constants(Arena *arena, const Scalar *scalar, SqlValueList *constants)
{
    gpos_check_stack(arena->task);
    if (scalar->kind == SCALAR_CONST && !datum_is_null(scalar->value))
        vector_push(arena, constants, scalar->value);
    for (uint32_t i = 0; i < scalar->count; i++)
        collect_constants(arena, scalar->args[i], constants);
}

static bool wants_equal_variables(const Scalar *test, bool wanted)
{
    Comparison comparison = test->operator_md ? test->operator_md->comparison : CMP_OTHER;

    if (test->kind == SCALAR_DISTINCT
            ? wanted
            : test->kind != SCALAR_COMPARE || comparison != (wanted ? CMP_EQ : CMP_NE))
        return false;
    return strip_casts(test->args[0])->kind == SCALAR_COLUMN &&
           strip_casts(test->args[1])->kind == SCALAR_COLUMN;
}

static Expression compile(Sketcher *sketcher, const Scalar *scalar)
{
    return (Expression){ scalar, scalar_compile(sketcher->pool, scalar, UNKNOWN_HASH) };
}

/* `test` is over variables. */
static void add_test(Sketcher *sketcher, Goal *parent, const Scalar *test, bool wanted)
{
    if (bitset_is_empty(test->columns) || test->traits & (TRAIT_VOLATILE | TRAIT_RETURNS_SET))
        return;

    Goal *goal = add_goal(sketcher, parent, GOAL_TEST);
    goal->test = compile(sketcher, test);
    goal->wanted = wanted;
    BITSET_FOREACH (variable, test->columns)
        vector_push(sketcher->arena, &goal->variables, variable);
    goal->equates = goal->variables.count == 2 && wants_equal_variables(test, wanted);
    for (uint32_t i = 0; (test->kind == SCALAR_COMPARE || test->kind == SCALAR_DISTINCT) && i < test->count;
         i++)
        vector_push(sketcher->arena, &goal->sides, compile(sketcher, test->args[i]));
    collect_constants(sketcher->arena, test, &goal->constants);
    relate_variables(sketcher, goal);
}

/* `translate` turns the predicate's columns into variables. */
static void add_predicate(Sketcher *sketcher, Goal *parent, const Scalar *predicate, bool wanted,
                          ScalarReplacer *translate)
{
    gpos_check_stack(sketcher->arena->task);
    if (predicate->kind == SCALAR_NOT) {
        add_predicate(sketcher, parent, predicate->args[0], !wanted, translate);
    } else if (predicate->kind == SCALAR_AND || predicate->kind == SCALAR_OR) {
        Goal *goal =
            add_goal(sketcher, parent, (predicate->kind == SCALAR_AND) == wanted ? GOAL_ALL : GOAL_ANY);

        for (uint32_t i = 0; i < predicate->count; i++)
            add_predicate(sketcher, goal, predicate->args[i], wanted, translate);
    } else {
        sketcher->wanted = wanted;
        add_test(sketcher, parent, scalar_rewrite(sketcher->pool, predicate, translate, sketcher), wanted);
    }
}

/* For a constraint, whose columns are places in the newest scan. */
static const Scalar *substitute_place(void *context, const Scalar *scalar)
{
    Sketcher *sketcher = context;
    ColId first = sketcher->sketch->scans.items[sketcher->sketch->scans.count - 1].first;

    return scalar->kind == SCALAR_COLUMN
               ? scalar_column(sketcher->pool, first + scalar->column, scalar->type, -1, 0)
               : NULL;
}

static void add_table_goals(Sketcher *sketcher, const TableRules *rules, ColId first)
{
    const MdRelation *relation = rules->relation;
    Goal *constraints = add_goal(sketcher, &sketcher->sketch->goal, GOAL_ALL);

    constraints->is_constraint = true;
    for (uint32_t i = 0; i < rules->checks.count; i++)
        add_predicate(sketcher, constraints, rules->checks.items[i].scalar, true, substitute_place);
    if (rules->leaf_bounds.scalar)
        add_predicate(sketcher, constraints, rules->leaf_bounds.scalar, true, substitute_place);
    if (relation->partition_columns.count) {
        Goal *route = add_goal(sketcher, constraints, GOAL_ROUTE);

        route->scan = sketcher->sketch->scans.count - 1;
        for (uint32_t i = 0; i < relation->partition_columns.count; i++)
            vector_push(sketcher->arena, &route->variables,
                        first + (ColId)relation->partition_columns.items[i]);
    }
    for (uint32_t i = 0; i < relation->keys.count; i++)
        for (uint32_t j = 0; j < relation->keys.items[i].count; j++)
            sketcher->sketch->variables.items[first + (ColId)relation->keys.items[i].items[j]].is_key = true;
}

/* Returns the scan's first variable. */
static ColId add_scan(Sketcher *sketcher, const MdRelation *relation)
{
    Sketch *sketch = sketcher->sketch;
    SketchScan scan = { .scope = sketcher->scope, .first = sketch->variables.count };

    while (sketcher->tables[scan.table].relation != relation)
        scan.table++;
    for (uint32_t place = 0; place < relation->column_count; place++) {
        const MdColumn *column = &relation->columns[place];
        vector_push(sketcher->arena, &sketch->variables,
                    (Variable){ .type = column->type,
                                .typmod = column->typmod,
                                .nullable = column->nullable,
                                .scope = scan.scope,
                                .scan = column_is_live(column) ? sketch->scans.count : NO_SCAN,
                                .family = scan.first + place });
    }
    vector_push(sketcher->arena, &sketch->scans, scan);
    add_table_goals(sketcher, &sketcher->tables[scan.table], scan.first);
    return scan.first;
}

static void sketch_get(Sketcher *sketcher, const Logical *get)
{
    ColId first = add_scan(sketcher, get->relation);

    for (uint32_t i = 0; i < get->columns.count; i++) {
        uint32_t place = get->places.items[i];

        if (place != PLACE_OF_ROW_INDEX)
            sketcher->meanings[get->columns.items[i]] =
                scalar_column(sketcher->pool, first + place, get->relation->columns[place].type, -1, 0);
    }
}

static uint32_t count_terms(const Scalar *scalar, uint32_t count)
{
    for (uint32_t i = 0; i < scalar->count && count <= MOST_TERMS; i++)
        count = count_terms(scalar->args[i], count + 1);
    return count;
}

/* The constants of a projection, such as a CASE's, are worth trying although no goal asks for them. */
static const Scalar *meaning_of(Sketcher *sketcher, Expression expression)
{
    sketcher->wanted = true;

    const Scalar *meaning = scalar_rewrite(sketcher->pool, expression.scalar, substitute, sketcher);
    if (meaning->kind != SCALAR_COLUMN && !bitset_is_empty(meaning->columns)) {
        Goal relation = { 0 };

        BITSET_FOREACH (variable, meaning->columns)
            vector_push(sketcher->arena, &relation.variables, variable);
        collect_constants(sketcher->arena, meaning, &relation.constants);
        relate_variables(sketcher, &relation);
    }
    if (count_terms(meaning, 0) > MOST_TERMS || meaning->traits & (TRAIT_VOLATILE | TRAIT_RETURNS_SET))
        return NULL;
    return meaning;
}

static void sketch_subqueries(Sketcher *sketcher, Expression expression)
{
    if (expression.scalar)
        meaning_of(sketcher, expression);
}

/* A group is taken to have one row, so most aggregates are their argument, and the others are 1. */
static void sketch_calls(Sketcher *sketcher, const Logical *logical)
{
    for (uint32_t i = 0; i < logical->calls.count; i++) {
        const Call *call = &logical->calls.items[i];
        const char *name = sketcher->query->columns.items[call->column].name;
        const Scalar *meaning = NULL;

        sketch_subqueries(sketcher, call->filter);
        for (uint32_t j = call->args.count; j--;)
            meaning = meaning_of(sketcher, call->args.items[j]);
        if (call->type == TYPE_INT8 && (!meaning || !strcmp(name, "count")))
            meaning = scalar_const(sketcher->pool, datum_integer(TYPE_INT8, 1));
        sketcher->meanings[call->column] = meaning;
    }
}

static void sketch_join(Sketcher *sketcher, const Logical *join)
{
    for (uint32_t i = 0; i < join->inputs.count; i++) {
        if (join->kind == LOGICAL_FULL_JOIN || (join->kind == LOGICAL_LEFT_JOIN && i))
            sketch_optional(sketcher, join->inputs.items[i], false);
        else
            sketch_operator(sketcher, join->inputs.items[i]);
    }
    for (uint32_t i = 0; i < join->conditions.count; i++)
        add_predicate(sketcher, &sketcher->sketch->goal, join->conditions.items[i].test.scalar, true,
                      substitute);
}

/* The columns mean those of one input. The other inputs' rows sometimes equal its row. */
static void sketch_set_operation(Sketcher *sketcher, const Logical *set)
{
    uint32_t count = set->inputs.count,
             chosen = set->kind == LOGICAL_UNION ? dice_roll(sketcher->dice, count) : 0;

    sketcher->sketch->has_choices |= set->kind == LOGICAL_UNION && count > 1;
    for (uint32_t n = 0; n < count; n++) {
        uint32_t i = (chosen + n) % count;
        Goal *either = add_goal(sketcher, &sketcher->sketch->goal, GOAL_ANY);
        Goal *equal = add_goal(sketcher, either, GOAL_ALL);

        if (set->kind != LOGICAL_INTERSECT)
            add_goal(sketcher, either, GOAL_ALL);
        if (n)
            sketch_optional(sketcher, set->inputs.items[i], set->kind == LOGICAL_EXCEPT);
        else
            sketch_operator(sketcher, set->inputs.items[i]);
        for (uint32_t j = 0; j < set->columns.count; j++) {
            const Scalar *meaning = meaning_of(sketcher, set->renamings.items[i].items[j]);

            if (!n)
                sketcher->meanings[set->columns.items[j]] = meaning;
            else if (meaning && sketcher->meanings[set->columns.items[j]])
                add_sameness(sketcher, equal, meaning, sketcher->meanings[set->columns.items[j]]);
        }
    }
}

static void sketch_values(Sketcher *sketcher, const Logical *values)
{
    const SqlValue *tuple = values->tuples.items[dice_roll(sketcher->dice, values->tuples.count)];

    sketcher->sketch->has_choices |= values->tuples.count > 1;
    for (uint32_t i = 0; i < values->columns.count; i++)
        sketcher->meanings[values->columns.items[i]] = scalar_const(sketcher->pool, tuple[i]);
}

static void sketch_operator(Sketcher *sketcher, const Logical *logical)
{
    gpos_check_stack(sketcher->arena->task);
    if (sketcher->sketch->scans.count > MOST_SCANS || sketcher->sketch->scopes.count > MOST_SCANS)
        return;
    if (logical->kind == LOGICAL_GET) {
        sketch_get(sketcher, logical);
    } else if (logical->conditions.count) {
        sketch_join(sketcher, logical);
    } else if (logical->renamings.count) {
        sketch_set_operation(sketcher, logical);
    } else if (logical->tuples.count) {
        sketch_values(sketcher, logical);
    } else {
        uint32_t first = logical->columns.count - logical->expressions.count;

        for (uint32_t i = 0; i < logical->inputs.count; i++)
            sketch_operator(sketcher, logical->inputs.items[i]);
        for (uint32_t i = 0; i < logical->expressions.count; i++)
            sketcher->meanings[logical->columns.items[first + i]] =
                meaning_of(sketcher, logical->expressions.items[i]);
        sketch_calls(sketcher, logical);
        sketch_subqueries(sketcher, logical->function);
        sketch_subqueries(sketcher, logical->count);
        sketch_subqueries(sketcher, logical->offset);
    }
}

/* The rows of an INSERT should mostly be fit for the target, which also gets rows of its own. */
static void sketch_target(Sketcher *sketcher)
{
    const BoundQuery *query = sketcher->query;

    sketcher->scope = sketcher->sketch->scopes.count;
    vector_push(sketcher->arena, &sketcher->sketch->scopes, (Scope){ 0 });

    ColId first = add_scan(sketcher, query->target);
    for (uint32_t place = 0, i = 0; place < query->target->column_count && i < query->outputs.count; place++)
        if (column_is_live(&query->target->columns[place]))
            add_sameness(
                sketcher, &sketcher->sketch->goal, meaning_of_column(sketcher, query->outputs.items[i++]),
                scalar_column(sketcher->pool, first + place, query->target->columns[place].type, -1, 0));
}

const Sketch *sketch_query(const BoundQuery *query, const TableRules *tables, Dice *dice)
{
    Arena *arena = query->pool->arena;
    Sketcher sketcher = { .arena = arena,
                          .pool = query->pool,
                          .query = query,
                          .tables = tables,
                          .dice = dice,
                          .sketch = ARENA_NEW(arena, Sketch),
                          .meanings = ARENA_ARRAY(arena, const Scalar *, query->columns.count) };

    vector_push(arena, &sketcher.sketch->scopes, (Scope){ 0 });
    sketch_operator(&sketcher, query->root);
    if (query->command == COMMAND_INSERT)
        sketch_target(&sketcher);
    return sketcher.sketch;
}
