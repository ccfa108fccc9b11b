/* Picks one arm of each OR, ties together the variables that must be equal, and then repairs the goals that
 * do not hold: each repair gives one variable the value that meets most of the goals it takes part in. */
#include "executor/verify/witness.h"

enum {
    REPAIR_ROUNDS = 3,
    REPAIR_TRIES = 12,     /* values per repair */
    CONSTRAINT_WEIGHT = 8, /* a row that misses a constraint is lost, with all that joins to it */
};

typedef VECTOR(const Goal *) GoalList;

typedef struct Search {
    ValueSource *source;
    Witness witness;
    GoalList goals;
    const Goal *missed; /* the one that must not hold, or NULL */
    ColId *next_equal;  /* rings of variables that are tied together */
    GoalList *goals_of; /* by variable */
    Expression pending; /* what evaluate_pending() evaluates, and its result */
    SqlValue result;
} Search;

static SqlValue read_parameter(EvalContext *context, const Scalar *scalar)
{
    const Search *search = context->owner;
    return scalar->kind == SCALAR_PARAM ? search->source->parameters[scalar->number - 1]
                                        : datum_null(scalar->type);
}

static void evaluate_pending(void *argument)
{
    Search *search = argument;
    EvalContext context = { .scratch = search->source->arena,
                            .columns = search->witness.values,
                            .owner = search,
                            .input = read_parameter };

    search->result = scalar_eval(search->pending.code, &context);
}

/* Returns false if the expression raises an error. */
static bool evaluate(Search *search, Expression expression)
{
    Error error;

    search->pending = expression;
    return gpos_try(search->source->arena->task, evaluate_pending, search, &error);
}

static bool goal_holds(Search *search, const Goal *goal)
{
    const ValueSource *source = search->source;

    if (goal->kind == GOAL_SAME)
        return true;
    if (goal->kind == GOAL_ROUTE) {
        SketchScan scan = source->sketch->scans.items[goal->scan];
        return partition_try_route(source->routers[scan.table], source->arena,
                                   search->witness.values + scan.first);
    }
    if (!evaluate(search, goal->test))
        return false;

    bool holds =
        datum_is_null(search->result) ? goal->is_constraint : !!search->result.integer == goal->wanted;
    return holds != (goal == search->missed);
}

static void choose_goals(Search *search, const Goal *goal, WitnessKind kind)
{
    const Sketch *sketch = search->source->sketch;

    gpos_check_stack(search->source->arena->task);
    if (goal->kind == GOAL_ANY && goal->parts.count)
        choose_goals(search, goal->parts.items[dice_roll(search->source->dice, goal->parts.count)], kind);
    for (uint32_t i = 0; goal->kind == GOAL_ALL && i < goal->parts.count; i++)
        choose_goals(search, goal->parts.items[i], kind);
    for (uint32_t i = 0; i < goal->variables.count; i++)
        if (search->witness.omitted[sketch->variables.items[goal->variables.items[i]].scope])
            return;
    if (goal->variables.count && (goal->is_constraint || kind != WITNESS_NOISE))
        vector_push(search->source->arena, &search->goals, goal);
}

static void tie_variables(Search *search, ColId a, ColId b)
{
    ColId *next = search->next_equal, after_a = next[a];

    for (ColId member = after_a; member != a; member = next[member])
        if (member == b)
            return;
    next[a] = next[b];
    next[b] = after_a;
}

/* Gives the value to all the variables that are tied to this one, as far as they can take it. */
static void assign(Search *search, ColId variable, SqlValue value)
{
    ValueSource *source = search->source;
    ColId member = variable;

    do {
        const Variable *target = &source->sketch->variables.items[member];
        SqlValue converted = value_convert(source->arena, value, target);

        if (datum_is_null(converted) && (!target->nullable || !datum_is_null(value)))
            converted = value_draw_near(source, member, converted);
        search->witness.values[member] = converted;
        member = search->next_equal[member];
    } while (member != variable);
}

/* The weight of the goals of these tied variables that do not hold. Among equals, `focus` should. */
static uint32_t count_conflicts(Search *search, ColId variable, const Goal *focus)
{
    uint32_t conflicts = 0;
    ColId member = variable;

    do {
        for (uint32_t i = 0; i < search->goals_of[member].count; i++) {
            const Goal *goal = search->goals_of[member].items[i];

            if (!goal_holds(search, goal))
                conflicts +=
                    (goal->is_constraint ? CONSTRAINT_WEIGHT : 2) + (goal == focus || goal == search->missed);
        }
        member = search->next_equal[member];
    } while (member != variable);
    return conflicts;
}

static SqlValue suggest_value(Search *search, const Goal *goal, ColId variable)
{
    ValueSource *source = search->source;
    uint32_t way = dice_roll(source->dice, 8);

    if (!way && source->sketch->variables.items[variable].nullable)
        return datum_null(source->sketch->variables.items[variable].type);
    if (way < 5 && goal->sides.count) {
        Expression side = goal->sides.items[bitset_has(goal->sides.items[0].scalar->columns, variable)];

        if (evaluate(search, side))
            return value_draw_near(source, variable, search->result);
    }
    if (way < 6 && goal->constants.count)
        return value_draw_near(source, variable,
                               goal->constants.items[dice_roll(source->dice, goal->constants.count)]);
    return value_draw(source, variable);
}

static void repair(Search *search, const Goal *goal)
{
    ColId variable = goal->variables.items[dice_roll(search->source->dice, goal->variables.count)];
    SqlValue best = search->witness.values[variable];
    uint32_t least = count_conflicts(search, variable, goal);

    for (uint32_t i = 0; i < REPAIR_TRIES && least; i++) {
        SqlValue value = suggest_value(search, goal, variable);

        assign(search, variable, value);
        uint32_t conflicts = count_conflicts(search, variable, goal);
        if (conflicts < least) {
            least = conflicts;
            best = value;
        }
    }
    if (least)
        assign(search, variable, best);
}

static void omit_scopes(Search *search)
{
    const ValueSource *source = search->source;

    for (uint32_t i = 1; i < source->sketch->scopes.count; i++) {
        Scope scope = source->sketch->scopes.items[i];
        search->witness.omitted[i] =
            search->witness.omitted[scope.parent] ||
            dice_chance(source->dice, scope.is_negated ? 50 : source->style.omit_chance);
    }
}

static void draw_first_values(Search *search)
{
    const Sketch *sketch = search->source->sketch;

    /* The first of a ring's variables draws for them all, so start at any. */
    for (uint32_t n = 0, start = dice_roll(search->source->dice, sketch->variables.count);
         n < sketch->variables.count; n++) {
        ColId variable = (start + n) % sketch->variables.count;
        const Variable *described = &sketch->variables.items[variable];

        if (search->witness.values[variable].type)
            continue;
        if (described->scan == UINT32_MAX && !described->is_constrained)
            search->witness.values[variable] = datum_null(described->type);
        else
            assign(search, variable, value_draw(search->source, variable));
    }
}

Witness witness_find(ValueSource *source, WitnessKind kind)
{
    Arena *arena = source->arena;
    const Sketch *sketch = source->sketch;
    Search search = { .source = source,
                      .witness = { ARENA_ARRAY(arena, SqlValue, sketch->variables.count),
                                   ARENA_ARRAY(arena, bool, sketch->scopes.count) },
                      .next_equal = ARENA_ARRAY(arena, ColId, sketch->variables.count),
                      .goals_of = ARENA_ARRAY(arena, GoalList, sketch->variables.count) };

    omit_scopes(&search);
    choose_goals(&search, &sketch->goal, kind);
    for (uint32_t i = 0, seen = 0; kind == WITNESS_NEAR_MISS && i < search.goals.count; i++)
        if (!search.goals.items[i]->is_constraint && !dice_roll(source->dice, ++seen))
            search.missed = search.goals.items[i];
    for (ColId variable = 0; variable < sketch->variables.count; variable++)
        search.next_equal[variable] = variable;
    for (uint32_t i = 0; i < search.goals.count; i++) {
        const Goal *goal = search.goals.items[i];

        if (goal->equates && goal != search.missed)
            tie_variables(&search, goal->variables.items[0], goal->variables.items[1]);
        for (uint32_t j = 0; j < goal->variables.count; j++)
            vector_push(arena, &search.goals_of[goal->variables.items[j]], goal);
    }
    draw_first_values(&search);
    for (uint32_t round = 0; round < REPAIR_ROUNDS; round++)
        for (uint32_t i = 0; i < search.goals.count; i++)
            if (!goal_holds(&search, search.goals.items[i]))
                repair(&search, search.goals.items[i]);
    return search.witness;
}
