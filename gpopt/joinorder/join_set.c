/* Makes the sets, and estimates their rows. */
#include "gpopt/joinorder/join_set.h"
#include "gpopt/rules/hints.h"

#include <math.h>

/* Bytes that a set carries for each condition which is still to be applied. */
static const double KEY_WIDTH = 6;
/* Makes a discouraged Motion dearer than any plan without one. */
static const double LAST_RESORT = 1e6;
/* Keeps RoleCosts within a float. */
static const double GREATEST_ROWS = 1e25;

/* With fewer edges, a set of them is one word. */
enum { FEW_EDGES = 64 };
/* Keys of one join that its estimate looks at. Far fewer already settle the row on either side. */
enum { ESTIMATED_KEY_LIMIT = 64 };

static bool set_matches(const void *item, const void *vertices)
{
    return bitset_equal(((const JoinSet *)item)->vertices, *(const Bitset *)vertices);
}

static uint32_t hash_of(Bitset vertices)
{
    return vertices.tail ? bitset_hash(vertices) : hash_mix(0, vertices.head);
}

JoinSet *join_set_find(const JoinGraph *graph, Bitset vertices)
{
    return hash_set_find(&graph->sets, hash_of(vertices), set_matches, &vertices);
}

static RoleCosts role_costs(const Optimizer *opt, const JoinSet *set)
{
    const CostModel *model = &opt->settings->cost;
    Volume whole = { fmin(set->rows, GREATEST_ROWS), set->width + KEY_WIDTH * bitset_count(set->open) };
    Volume part = { whole.rows * set->share, whole.width };
    Volume none = { 0 };
    RoleCosts costs = { .probe = (float)cost_hash_join(model, part, none, 1, none),
                        .build = (float)cost_hash_join(model, none, part, 1, none),
                        .output = (float)cost_hash_join(model, none, none, 1, part) };

    costs.build_whole = costs.build;
    if (set->share < 1) {
        bool no_broadcast = optimizer_discourages(opt, FEATURE_BROADCAST_MOTION) ||
                            set->rows > opt->settings->broadcast_threshold;

        costs.build_whole = (float)cost_hash_join(model, none, whole, 1, none);
        costs.broadcast = (float)(cost_broadcast(model, part, whole) * (no_broadcast ? LAST_RESORT : 1));
        costs.redistribute =
            (float)(cost_redistribute(model, part, part) *
                    (optimizer_discourages(opt, FEATURE_REDISTRIBUTE_MOTION) ? LAST_RESORT : 1));
    }
    return costs;
}

JoinSet *join_set_publish(JoinGraph *graph, JoinSet *set)
{
    hash_set_add(graph->memo->opt->arena, &graph->sets, hash_of(set->vertices), set);
    return set;
}

JoinSet *join_set_of_vertex(JoinGraph *graph, uint32_t index)
{
    Optimizer *opt = graph->memo->opt;
    const Vertex *vertex = &graph->vertices[index];
    const Plan *plan = vertex->group->cheapest;
    Bitset vertices = bitset_of(opt->arena, index);
    JoinSet *set = join_set_find(graph, vertices);
    bool everywhere =
        !opt->settings->can.motions || (plan && plan->distribution.placement <= PLACED_REPLICATED);

    if (set)
        return set;
    set = arena_alloc(opt->arena, sizeof *set);
    *set = (JoinSet){ vertices,
                      vertex->edges,
                      vertex,
                      group_props(vertex->group)->aliases,
                      vertex->group->rows,
                      columns_width(opt, bitset_intersect(opt->arena, vertex->group->needed,
                                                          graph->member->group->needed)),
                      everywhere ? 1 : 1.0 / opt->settings->segments,
                      .group = vertex->group,
                      .option_count = 1,
                      .options = { { plan ? plan->cost.total : 0, vertex->hashed, .in_memo = true } } };
    set->as = role_costs(opt, set);
    return join_set_publish(graph, set);
}

/* Each pair of a class's operands is estimated once, and kept with the earlier one. */
static JoinKeyEstimate estimate_key(JoinGraph *graph, const Edge *edge, const Terminal *left,
                                    const Terminal *right)
{
    if (left->rank > right->rank)
        return stats_commute_key(estimate_key(graph, edge, right, left));

    Arena *arena = graph->memo->opt->arena;
    Terminal *owner = edge->terminals.items[left->rank];
    if (!owner->estimates)
        owner->estimates = ARENA_ARRAY(arena, const JoinKeyEstimate *, edge->terminals.count);
    if (!owner->estimates[right->rank]) {
        JoinKeyEstimate estimate =
            stats_join_key(graph->vertices[left->vertex].group->stats, left->operand,
                           graph->vertices[right->vertex].group->stats, right->operand);

        owner->estimates[right->rank] = arena_copy(arena, &estimate, sizeof estimate);
    }
    return *owner->estimates[right->rank];
}

bool edge_closes(const Edge *edge, const JoinSet *a, const JoinSet *b)
{
    BITSET_FOREACH (vertex, edge->vertices)
        if (!bitset_has(a->vertices, vertex) && !bitset_has(b->vertices, vertex))
            return false;
    return true;
}

double join_set_estimate(JoinGraph *graph, const JoinSet *a, const JoinSet *b)
{
    if (join_set_is_dependent(a) || (a->lone && !b->lone))
        return join_set_estimate(graph, b, a);

    bool dependent = join_set_is_dependent(b);
    double residual = 1;
    JoinKeyEstimate keys[ESTIMATED_KEY_LIMIT];
    uint32_t key_count = 0;

    BITSET_FOREACH (id, b->open) {
        const Edge *edge = graph->edges.items[id];

        if (!bitset_has(a->open, id))
            continue;
        if (edge->kind == EDGE_FILTER && edge_closes(edge, a, b))
            residual *= edge->selectivity;
        if (edge->kind == EDGE_CLASS && !dependent && key_count < ESTIMATED_KEY_LIMIT)
            keys[key_count++] = estimate_key(graph, edge, edge_terminal_in(edge, a->vertices),
                                             edge_terminal_in(edge, b->vertices));
    }

    double rows = dependent ? fmax(1, a->rows * b->lone->fanout * residual)
                            : stats_join_rows(JOIN_INNER, a->rows, b->rows, keys, key_count, residual);
    return hints_adjust_rows(graph->memo->opt, a->aliases | b->aliases, fmin(rows, GREATEST_ROWS));
}

static Bitset open_edges(const JoinGraph *graph, const JoinSet *a, const JoinSet *b, Bitset vertices)
{
    Arena *arena = graph->memo->opt->arena;
    Bitset crossing = bitset_intersect(arena, a->open, b->open);
    uint64_t few;
    size_t word_count = graph->edges.count / 64 + 1;
    uint64_t *closed = word_count == 1 ? &few : arena_alloc(arena, word_count * sizeof *closed);

    memset(closed, 0, word_count * sizeof *closed);
    BITSET_FOREACH (id, crossing)
        if (bitset_is_subset(graph->edges.items[id]->vertices, vertices))
            closed[id / 64] |= (uint64_t)1 << id % 64;
    return bitset_minus(arena, bitset_union(arena, a->open, b->open),
                        bitset_from_words(arena, closed, word_count));
}

JoinSet *join_set_fill(JoinGraph *graph, JoinSet *set, const JoinSet *a, const JoinSet *b)
{
    Bitset vertices = bitset_union(graph->memo->opt->arena, a->vertices, b->vertices);

    set->vertices = vertices;
    set->open = open_edges(graph, a, b, vertices);
    set->lone = NULL;
    set->aliases = a->aliases | b->aliases;
    set->rows = join_set_estimate(graph, a, b);
    set->width = a->width + b->width;
    set->share = a->share < b->share ? a->share : b->share;
    set->group = NULL;
    set->option_count = set->best = 0;
    set->as = role_costs(graph->memo->opt, set);
    return set;
}

JoinSet *join_set_unite(JoinGraph *graph, const JoinSet *a, const JoinSet *b)
{
    Arena *arena = graph->memo->opt->arena;
    JoinSet *set = join_set_find(graph, bitset_union(arena, a->vertices, b->vertices));

    return set ? set : join_set_publish(graph, join_set_fill(graph, arena_alloc(arena, sizeof *set), a, b));
}

bool join_sets_prepare_for_threads(JoinGraph *graph)
{
    if (graph->edges.count >= FEW_EDGES || graph->memo->opt->hints)
        return false;
    for (uint32_t id = 0; id < graph->edges.count; id++) {
        const Edge *edge = graph->edges.items[id];

        for (uint32_t i = 0; edge->kind == EDGE_CLASS && i < edge->terminals.count; i++)
            for (uint32_t j = i + 1; j < edge->terminals.count; j++)
                estimate_key(graph, edge, edge->terminals.items[i], edge->terminals.items[j]);
    }
    return true;
}
