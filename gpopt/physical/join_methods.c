/* The rule that lists the ways to run a join. */
#include "gpopt/physical/join.h"
#include "gpopt/physical/probe.h"
#include "gpopt/rules/hints.h"
#include "gpopt/rules/rule.h"

/* Keys by which a join may place its rows. Any one would do, and comparing lists of them is quadratic. */
enum { PLACING_KEY_LIMIT = 32 };

/* Rows that a loop may compare with each of a Limit's few, to spare the sort of them all. */
static const double SMALL_INNER_ROWS = 10000;

const Scalar *join_condition(Optimizer *opt, PhysicalOperator op, bool swapped, const JoinKey *key)
{
    SortKey unused;
    bool usable = op == PLAN_HASH_JOIN ? key->hashable
                                       : op == PLAN_MERGE_JOIN && join_key_sort_key(opt, key, 0, &unused) &&
                                             join_key_sort_key(opt, key, 1, &unused);

    return usable ? join_key_oriented(opt, key, swapped) : NULL;
}

static bool is_not_in(const Expr *join)
{
    return join->join_kind == JOIN_ANTI && join->predicate->kind == SCALAR_BOOL_TEST &&
           join->predicate->number == TEST_NOT_FALSE && join->predicate->args[0]->kind == SCALAR_COMPARE;
}

static const JoinFacts *join_facts(Optimizer *opt, const Expr *join)
{
    JoinFacts *facts = ARENA_NEW(opt->arena, JoinFacts);
    HashKeyList sides[2] = { 0 };

    facts->not_in = is_not_in(join);
    facts->keys = join_keys_find(opt, facts->not_in ? join->predicate->args[0] : join->predicate,
                                 expr_input(join, 0)->props.outputs, expr_input(join, 1)->props.outputs);

    /* NOT IN must see a NULL wherever that lies. */
    for (uint32_t i = 0; i < facts->keys.keys.count && !facts->not_in && opt->settings->can.motions; i++) {
        const JoinKey *key = &facts->keys.keys.items[i];

        for (uint32_t side = 0; side < 2 && key->colocating && sides[1].count < PLACING_KEY_LIMIT; side++)
            vector_push(opt->arena, &sides[side],
                        (HashKey){ column_term(opt, key->operands[side]), key->family });
    }
    for (uint32_t side = 0; side < 2; side++)
        facts->grouped[side] = goal_with_keys(opt, GOAL_GROUPED, sides[side]);
    return facts;
}

static Physical *add_join(Memo *memo, const Member *member, PhysicalOperator op, JoinMethod method,
                          Group *inner)
{
    Arena *arena = memo->opt->arena;
    Physical *physical = physical_add(memo, member, op);
    Group *inputs[] = { member->inputs[method.swapped], inner ? inner : member->inputs[!method.swapped] };

    physical->join = arena_copy(arena, &method, sizeof method);
    physical->inputs = arena_copy(arena, inputs, sizeof inputs);
    physical->penalties = hints_against(memo->opt, physical);
    return physical;
}

static bool has_condition(Optimizer *opt, PhysicalOperator op, bool swapped, const JoinFacts *facts)
{
    for (uint32_t i = 0; i < facts->keys.keys.count; i++)
        if (join_condition(opt, op, swapped, &facts->keys.keys.items[i]))
            return true;
    return false;
}

/* Returns whether it added one that nothing advises against. */
static bool add_hash_join(Memo *memo, const Member *member, const JoinFacts *facts, bool swapped)
{
    static const Feature features[] = {
        [JOIN_INNER] = FEATURE_INNER_HASH_JOIN, [JOIN_LEFT] = FEATURE_LEFT_HASH_JOIN,
        [JOIN_FULL] = FEATURE_FULL_HASH_JOIN,   [JOIN_SEMI] = FEATURE_SEMI_HASH_JOIN,
        [JOIN_ANTI] = FEATURE_ANTI_HASH_JOIN,
    };
    const Capabilities *can = &memo->opt->settings->can;
    JoinKind kind = member->expr->join_kind;
    bool is_right = kind == JOIN_LEFT && swapped;

    if ((is_right && !can->right_hash_join) || (kind == JOIN_FULL && !can->full_hash_join) ||
        (facts->not_in && !can->not_in_hash_join) || (swapped && (kind == JOIN_SEMI || kind == JOIN_ANTI)) ||
        !has_condition(memo->opt, PLAN_HASH_JOIN, swapped, facts))
        return false;

    Physical *join = add_join(memo, member, PLAN_HASH_JOIN, (JoinMethod){ facts, swapped }, NULL);
    physical_uses(memo, join,
                  is_right        ? FEATURE_RIGHT_HASH_JOIN
                  : facts->not_in ? FEATURE_NOT_IN_HASH_JOIN
                                  : features[kind]);
    join_add_selecting_copy(memo, join);
    return !join->penalties;
}

static void add_merge_join(Memo *memo, const Member *member, const JoinFacts *facts)
{
    Optimizer *opt = memo->opt;
    bool full = member->expr->join_kind == JOIN_FULL;
    SortKeyList keys[2] = { 0 };

    if (facts->not_in || (full ? facts->keys.others.count : !opt->settings->can.inner_merge_join))
        return;
    for (uint32_t i = 0; i < facts->keys.keys.count; i++) {
        const JoinKey *key = &facts->keys.keys.items[i];
        bool merges = join_condition(opt, PLAN_MERGE_JOIN, false, key);

        if (!merges && full)
            return;
        for (uint32_t side = 0; side < 2 && merges; side++) {
            vector_push(opt->arena, &keys[side], (SortKey){ 0 });
            join_key_sort_key(opt, key, side, &keys[side].items[keys[side].count - 1]);
        }
    }
    if (!keys[0].count)
        return;

    JoinMethod method = { facts, .orders = { order_intern(opt, keys[0].items, keys[0].count),
                                             order_intern(opt, keys[1].items, keys[1].count) } };
    physical_uses(memo, add_join(memo, member, PLAN_MERGE_JOIN, method, NULL), FEATURE_MERGE_JOIN);
}

static Physical *add_nested_loop(Memo *memo, const Member *member, const JoinFacts *facts, bool swapped)
{
    static const Feature features[] = {
        [JOIN_INNER] = FEATURE_INNER_NESTED_LOOP,
        [JOIN_LEFT] = FEATURE_LEFT_NESTED_LOOP,
        [JOIN_SEMI] = FEATURE_SEMI_NESTED_LOOP,
        [JOIN_ANTI] = FEATURE_ANTI_NESTED_LOOP,
    };
    Physical *join = add_join(memo, member, PLAN_NESTED_LOOP, (JoinMethod){ facts, swapped }, NULL);

    physical_uses(memo, join, facts->not_in ? FEATURE_NOT_IN_NESTED_LOOP : features[member->expr->join_kind]);
    return join;
}

/* A nested loop that searches an index of its inner table with each outer row. */
static void add_index_join(Memo *memo, const Member *member, const JoinFacts *facts, bool swapped)
{
    Optimizer *opt = memo->opt;
    const Expr *join = member->expr;
    JoinMethod method = { facts, swapped, true };

    if (join->props.own_traits & (TRAIT_VOLATILE | TRAIT_SUBQUERY) || !rule_is_enabled(opt, RULE_INDEX_JOIN))
        return;

    const Expr *probe = probe_build(opt, member, !swapped, &method.filter);
    if (!probe)
        return;
    rule_note_fired(opt, RULE_INDEX_JOIN);

    Group *inner =
        memo_insert(memo, probe, bitset_union(opt->arena, member->group->needed, method.filter->columns));
    join_add_selecting_copy(memo, add_join(memo, member, PLAN_NESTED_LOOP, method, inner));
}

/* A plain nested loop costs more than a hash join of the same inputs. So it is listed only in place of one,
 * or to keep the order of its outer rows for a Limit. */
void implement_join(Memo *memo, const Member *member)
{
    const Expr *join = member->expr;
    const JoinFacts *facts = join_facts(memo->opt, join);
    bool may_swap = !optimizer_discourages(memo->opt, FEATURE_JOIN_REORDERING);
    uint32_t loop_orders = join->join_kind == JOIN_FULL ? 0 : 1 + (join->join_kind == JOIN_INNER && may_swap);

    if (join_is_lateral(join)) {
        join_add_selecting_copy(memo, add_nested_loop(memo, member, facts, false));
        return;
    }

    bool hashes = add_hash_join(memo, member, facts, false);
    if (may_swap)
        hashes |= add_hash_join(memo, member, facts, true);
    add_merge_join(memo, member, facts);
    for (uint32_t swapped = 0; swapped < loop_orders; swapped++) {
        if (!hashes)
            join_add_selecting_copy(memo, add_nested_loop(memo, member, facts, swapped));
        else if (!memo->opt->settings->can.motions && member->inputs[!swapped]->rows <= SMALL_INNER_ROWS)
            add_nested_loop(memo, member, facts, swapped)->for_first_rows = true;
        add_index_join(memo, member, facts, swapped);
    }
}
