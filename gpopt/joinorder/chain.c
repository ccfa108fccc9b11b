/* The join order for a Limit's first rows.
 *
 * The cheapest tree for all rows may be one that cannot start early or keep an order. A chain can: it starts
 * from the input that has the Limit's order, and searches an index of each other. */
#include "gpopt/joinorder/join_set.h"
#include "gpopt/physical/sorted.h"

/* Rows of a join below which it costs less to compute them all than to plan a chain. */
static const double FEW_ROWS = 100;

/* The input that has the order. Without one it is the largest, which the others most likely describe. */
static JoinSet *chain_start(JoinGraph *graph, ColId column)
{
    JoinSet *start = NULL;

    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        const Group *group = graph->vertices[i].group;

        if (graph->vertices[i].kind != JOIN_INNER)
            continue;
        if (column == NO_COLUMN ? !start || group->rows > start->rows
                                : bitset_has(group_props(group)->outputs, column) &&
                                      group_may_come_sorted(graph->memo->opt, group, column, true))
            start = join_set_of_vertex(graph, i);
    }
    return start;
}

/* Of the inputs that may join the chain now, one that an index can search comes before one that makes fewer
 * rows. */
static JoinSet *chain_next(JoinGraph *graph, const JoinSet *chain)
{
    JoinSet *best = NULL;
    Cost least = { 0 };

    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        const Vertex *vertex = &graph->vertices[i];
        JoinSet *next = join_set_of_vertex(graph, i);

        if (bitset_has(chain->vertices, i) || !bitset_overlaps(vertex->neighbors, chain->vertices) ||
            !join_sets_may_join(chain, next))
            continue;

        Cost cost = { !(vertex->indexed & chain->open.head), join_set_estimate(graph, chain, next) };
        if (!best || cost_is_less(cost, least)) {
            best = next;
            least = cost;
        }
    }
    return best;
}

JoinSet **join_order_chain(JoinGraph *graph)
{
    JoinSet *chain = chain_start(graph, graph->member->group->first_by);

    if (!chain)
        return NULL;

    JoinSet **inputs = ARENA_ARRAY(graph->memo->opt->arena, JoinSet *, graph->vertex_count);
    inputs[0] = chain;
    for (uint32_t i = 1; i < graph->vertex_count; i++) {
        inputs[i] = chain_next(graph, chain);
        if (!inputs[i])
            return NULL;
        chain = join_set_unite(graph, chain, inputs[i]);
    }
    return chain->rows > FEW_ROWS ? inputs : NULL;
}
