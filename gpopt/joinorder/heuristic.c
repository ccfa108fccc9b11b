/* Join ordering for graphs that are too large for an exact search. A greedy tree fixes an order of the
 * vertices, and a dynamic program then finds the best tree over ranges of that order (Neumann and Radke,
 * "Adaptive Optimization of Very Large Join Queries"). */
#include "gpopt/joinorder/join_set.h"
#include "gpopt/rules/hints.h"

/* Vertices up to which the dynamic program runs. It takes cubic time. */
enum { LINEARIZED_LIMIT = 128 };

/* A tree that the greedy search has built so far. */
typedef struct Part {
    JoinSet *set; /* NULL once it has been joined to another */
    Bitset neighbors;
    VECTOR(uint32_t) order;
} Part;

typedef struct Candidate {
    Part *a, *b;
    double rows;
} Candidate;

typedef struct Greedy {
    JoinGraph *graph;
    Arena *arena;
    VECTOR(Part *) parts;
    VECTOR(Candidate) candidates;
} Greedy;

static void add_candidate(Greedy *greedy, Part *a, Part *b)
{
    if (join_sets_may_join(a->set, b->set))
        vector_push(greedy->arena, &greedy->candidates,
                    (Candidate){ a, b, join_set_estimate(greedy->graph, a->set, b->set) });
}

static void add_part(Greedy *greedy, Part model)
{
    Part *part = arena_copy(greedy->arena, &model, sizeof model);
    uint32_t kept = 0;

    for (uint32_t i = 0; i < greedy->parts.count; i++) {
        Part *other = greedy->parts.items[i];

        if (!other->set)
            continue;
        greedy->parts.items[kept++] = other;
        if (bitset_overlaps(part->neighbors, other->set->vertices))
            add_candidate(greedy, other, part);
    }
    greedy->parts.count = kept;
    vector_push(greedy->arena, &greedy->parts, part);
}

static void join_parts(Greedy *greedy, Part *a, Part *b)
{
    Part *larger = a->order.count >= b->order.count ? a : b;
    Part *smaller = larger == a ? b : a;
    Part joined = *larger;

    joined.set = join_set_unite(greedy->graph, a->set, b->set);
    joined.neighbors = bitset_union(greedy->arena, a->neighbors, b->neighbors);
    for (uint32_t i = 0; i < smaller->order.count; i++)
        vector_push(greedy->arena, &joined.order, smaller->order.items[i]);
    join_set_consider(greedy->graph, joined.set, a->set, b->set);
    a->set = b->set = NULL;
    add_part(greedy, joined);
}

/* The join with the fewest rows. Returns false if no neighbors may be joined. */
static bool join_best_candidate(Greedy *greedy)
{
    Candidate *candidates = greedy->candidates.items;
    uint32_t kept = 0;
    uint32_t best = 0;

    for (uint32_t i = 0; i < greedy->candidates.count; i++) {
        if (!candidates[i].a->set || !candidates[i].b->set)
            continue;
        candidates[kept] = candidates[i];
        if (candidates[kept].rows < candidates[best].rows)
            best = kept;
        kept++;
    }
    greedy->candidates.count = kept;
    if (kept)
        join_parts(greedy, candidates[best].a, candidates[best].b);
    return kept;
}

static Part *part_named(const Greedy *greedy, uint64_t aliases)
{
    for (uint32_t i = 0; i < greedy->parts.count; i++)
        if (greedy->parts.items[i]->set->aliases == aliases)
            return greedy->parts.items[i];
    return NULL;
}

static void follow_hints(Greedy *greedy)
{
    const Hints *hints = greedy->graph->memo->opt->hints;

    for (uint32_t i = 0; hints && i < hints->count; i++) {
        const Hint *hint = &hints->items[i];
        Part *a = hint->kind == HINT_ORDER ? part_named(greedy, hint->outer) : NULL;
        Part *b = a ? part_named(greedy, hint->aliases & ~hint->outer) : NULL;

        if (b && join_sets_may_join(a->set, b->set))
            join_parts(greedy, a, b);
    }
}

static void cost_ranges(JoinGraph *graph, const uint32_t *order)
{
    Arena *arena = graph->memo->opt->arena;
    size_t count = graph->vertex_count;
    JoinSet **ranges = ARENA_ARRAY(arena, JoinSet *, count * count); /* by first and last place */

    for (size_t first = count; first-- > 0;) {
        JoinSet **row = &ranges[first * count];

        row[first] = join_set_of_vertex(graph, order[first]);
        for (size_t last = first + 1; last < count; last++) {
            for (size_t cut = last; cut > first; cut--) {
                JoinSet *a = row[cut - 1];
                JoinSet *b = ranges[cut * count + last];

                if (!a || !b || !bitset_overlaps(a->open, b->open) || !join_sets_may_join(a, b))
                    continue;
                if (!row[last])
                    row[last] = join_set_unite(graph, a, b);
                join_set_consider(graph, row[last], a, b);
                graph->memo->join_pairs++;
            }
        }
        gpos_check_cancelled(arena->task);
    }
}

JoinSet *join_order_heuristic(JoinGraph *graph)
{
    Optimizer *opt = graph->memo->opt;
    Greedy greedy = { graph, opt->arena };

    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        Part part = { join_set_of_vertex(graph, i), graph->vertices[i].neighbors };

        vector_push(opt->arena, &part.order, i);
        add_part(&greedy, part);
    }
    follow_hints(&greedy);

    bool is_hinted = greedy.parts.count < graph->vertex_count;
    while (greedy.parts.count > 1) {
        gpos_check_cancelled(opt->task);
        if (join_best_candidate(&greedy))
            continue;
        for (uint32_t i = 0; i < greedy.parts.count; i++) /* a cross product it must be */
            for (uint32_t j = 0; j < i; j++)
                add_candidate(&greedy, greedy.parts.items[j], greedy.parts.items[i]);
    }
    if (!is_hinted && graph->vertex_count <= LINEARIZED_LIMIT)
        cost_ranges(graph, greedy.parts.items[0]->order.items);
    return greedy.parts.items[0]->set;
}
