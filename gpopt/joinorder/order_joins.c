/* The rules that turn a MultiJoin into the few join trees that are worth planning. */
#include "gpopt/joinorder/join_set.h"
#include "gpopt/physical/sorted.h"
#include "gpopt/rules/hints.h"
#include "gpopt/rules/rule.h"

/* Vertices up to which the memo gets a tree for each useful placement of the result, and not just the best.
 */
enum { ALTERNATIVE_LIMIT = 12 };
/* Vertices up to which it gets a chain for a Limit, which takes quadratic time to find. */
enum { CHAIN_LIMIT = 64 };

static const Scalar *class_equality(Optimizer *opt, const Edge *edge, const JoinSet *left,
                                    const JoinSet *right)
{
    if (!edge->transitive)
        return edge->conjunct;

    const Scalar *operands[] = { edge_terminal_in(edge, left->vertices)->operand,
                                 edge_terminal_in(edge, right->vertices)->operand };
    return scalar_with_args(opt->pool, edge->conjunct, operands);
}

/* The conjuncts that become applicable at this join, apart from a dependent vertex's own condition. */
static const Scalar *applicable(const JoinGraph *graph, const JoinSet *left, const JoinSet *right)
{
    Optimizer *opt = graph->memo->opt;
    Bitset crossing = bitset_intersect(opt->arena, left->open, right->open);
    ScalarList conjuncts = { 0 };

    BITSET_FOREACH (id, crossing) {
        const Edge *edge = graph->edges.items[id];

        if (edge->kind == EDGE_CLASS && !join_set_is_dependent(right))
            vector_push(opt->arena, &conjuncts, class_equality(opt, edge, left, right));
        else if (edge->kind == EDGE_FILTER && edge_closes(edge, left, right))
            vector_push(opt->arena, &conjuncts, edge->conjunct);
    }
    return build_and(opt, conjuncts);
}

static ColSet needed_of(const JoinGraph *graph, const JoinSet *set)
{
    Arena *arena = graph->memo->opt->arena;
    ColList columns = { 0 };

    BITSET_FOREACH (id, set->open) {
        const Edge *edge = graph->edges.items[id];
        const Terminal *terminal = edge->transitive ? edge_terminal_in(edge, set->vertices) : NULL;

        if (terminal || edge->conjunct) {
            ColSet read = terminal ? terminal->operand->columns : edge->conjunct->columns;

            BITSET_FOREACH (column, read)
                vector_push(arena, &columns, column);
        }
    }
    return bitset_union(arena, graph->member->group->needed, columns_as_set(graph->memo->opt, columns));
}

/* Sides get one order, so that the memo knows a split that it has. */
static bool sides_are_turned(JoinSet *const *sides)
{
    return join_set_is_dependent(sides[0]) ||
           (!join_set_is_dependent(sides[1]) &&
            bitset_next(sides[1]->vertices, 0) < bitset_next(sides[0]->vertices, 0));
}

/* Both sides are in the memo already. */
static void insert_join(const JoinGraph *graph, JoinSet *set, JoinSet *const *sides)
{
    Memo *memo = graph->memo;
    Optimizer *opt = memo->opt;
    bool turn = sides_are_turned(sides);
    Group *left = sides[turn]->group;
    Group *right = sides[!turn]->group;
    const Vertex *dependent = join_set_is_dependent(sides[!turn]) ? sides[!turn]->lone : NULL;
    const Scalar *filter = applicable(graph, sides[turn], sides[!turn]);
    const Expr *join = build_join(opt, dependent ? dependent->kind : JOIN_INNER, &left->reference,
                                  &right->reference, dependent ? dependent->condition : filter);
    const Expr *tree = dependent ? build_select(opt, join, filter) : join;

    if (set->group)
        memo_add(memo, set->group, tree);
    else
        set->group = memo_insert(memo, tree, needed_of(graph, set));
    if (!set->group->stats)
        set->group->stats =
            stats_join_with_rows(join->join_kind, left->stats, right->stats, join->predicate, set->rows);
}

static void insert_option(const JoinGraph *graph, JoinSet *set, uint32_t index)
{
    JoinOption *option = &set->options[index];

    if (option->in_memo)
        return;
    gpos_check_stack(graph->memo->opt->task);
    option->in_memo = true;

    bool turn = sides_are_turned(option->sides);
    insert_option(graph, option->sides[turn], option->inputs[turn]);
    insert_option(graph, option->sides[!turn], option->inputs[!turn]);
    insert_join(graph, set, option->sides);
}

static void order_joins(Memo *memo, const Member *member)
{
    JoinGraph *graph = join_graph_build(memo, member);
    JoinSet *all =
        hints_give_order(memo->opt, member->expr->props.aliases) ? NULL : join_order_exhaustive(graph);

    if (!all)
        all = join_order_heuristic(graph);
    all->group = member->group;
    insert_option(graph, all, all->best);
    for (uint32_t i = 0; i < all->option_count && graph->vertex_count <= ALTERNATIVE_LIMIT; i++)
        if (all->options[i].cost < all->options[all->best].cost + all->as.redistribute)
            insert_option(graph, all, i);
}

static bool may_gain_from_chain(Optimizer *opt, const Member *member)
{
    const Group *group = member->group;

    return group->is_limited && member->expr->inputs.count <= CHAIN_LIMIT &&
           (group->first_by == NO_COLUMN || group_may_come_sorted(opt, group, group->first_by, true)) &&
           !hints_give_order(opt, member->expr->props.aliases);
}

/* Limit(a JOIN (b JOIN c)) => Limit((a JOIN b) JOIN c), where `a` has the order and indexes lead to the
 * others. */
static void chain_joins_for_limit(Memo *memo, const Member *member)
{
    if (!may_gain_from_chain(memo->opt, member))
        return;

    JoinGraph *graph = join_graph_build(memo, member);
    JoinSet **inputs = join_order_chain(graph);
    JoinSet *chain = inputs ? inputs[0] : NULL;

    for (uint32_t i = 1; chain && i < graph->vertex_count; i++) {
        JoinSet *sides[] = { chain, inputs[i] };

        chain = join_set_unite(graph, chain, inputs[i]);
        if (i + 1 == graph->vertex_count)
            chain->group = member->group;
        insert_join(graph, chain, sides);
    }
}

const Rule join_order_rules[] = {
    { "order_joins", RULE_EXPLORES, OP_MULTI_JOIN, order_joins, true },
    { "chain_joins_for_limit", RULE_EXPLORES, OP_MULTI_JOIN, chain_joins_for_limit },
    { 0 },
};
