/* Exact join ordering: every split of every connected set into two connected sets, small sets first.
 * The sets of one size depend only on smaller ones, so threads can share them out. */
#include "gpopt/joinorder/join_set.h"
#include "gpos/parallel.h"

/* Pairs that may be costed by default: about a third of a millisecond. A star of 10 tables has 2,304. */
enum { DEFAULT_PAIR_BUDGET = 4000 };
/* Pairs below which starting a thread costs more than it saves. */
enum { PARALLEL_THRESHOLD = 20000 };
/* Pairs between two checks for cancellation. */
enum { BATCH_PAIRS = 1000000 };

/* Where one in this many subsets is connected, an array by subset is no larger than the sets themselves. */
enum { DENSE_SPACING = 16 };

typedef uint64_t VertexMask;

typedef struct Level {
    VECTOR(VertexMask) masks;
    double pairs;
} Level;

typedef struct Enumeration {
    JoinGraph *graph;
    VertexMask neighbors[64];
    Level *levels;          /* by size */
    double budget;          /* what is left of it */
    JoinSet **by_mask;      /* in a dense graph; else NULL, and the sets are in the graph's hash table */
    bool threads_make_sets; /* as well as cost them */

    /* The sets that are being costed. */
    const VertexMask *masks;
    JoinSet *sets;
} Enumeration;

static inline VertexMask lowest(VertexMask mask)
{
    return mask & -mask;
}

static inline VertexMask neighbors_of(const Enumeration *enumeration, VertexMask mask)
{
    VertexMask neighbors = 0;

    for (; mask; mask &= mask - 1)
        neighbors |= enumeration->neighbors[__builtin_ctzll(mask)];
    return neighbors;
}

/* Exact for a tree and for a clique. In between, each cycle is taken to double the splits. */
static double count_splits(const Enumeration *enumeration, VertexMask mask, int size)
{
    int ends = 0;

    for (VertexMask rest = mask; rest; rest &= rest - 1)
        ends += __builtin_popcountll(enumeration->neighbors[__builtin_ctzll(rest)] & mask & ~lowest(rest));

    int cycles = ends / 2 - (size - 1);
    double all = (double)((VertexMask)1 << (size - 1));
    double some = cycles < size ? (size - 1) * (double)((VertexMask)1 << cycles) : all;
    return some < all ? some : all;
}

/* Lists each connected set that grows from `mask` without the `excluded` vertices, until the budget ends. */
static void list_connected(Enumeration *enumeration, VertexMask mask, VertexMask excluded)
{
    int size = __builtin_popcountll(mask);
    Level *level = &enumeration->levels[size];
    double pairs = count_splits(enumeration, mask, size);
    VertexMask frontier = neighbors_of(enumeration, mask) & ~excluded;

    vector_push(enumeration->graph->memo->opt->arena, &level->masks, mask);
    level->pairs += pairs;
    enumeration->budget -= pairs;
    for (VertexMask added = lowest(frontier); added && enumeration->budget >= 0;
         added = (added - frontier) & frontier)
        list_connected(enumeration, mask | added, excluded | frontier);
}

static inline JoinSet *set_of(const Enumeration *enumeration, VertexMask mask)
{
    return enumeration->by_mask ? enumeration->by_mask[mask]
                                : join_set_find(enumeration->graph, (Bitset){ mask });
}

static inline VertexMask component_of(const Enumeration *enumeration, VertexMask start, VertexMask within)
{
    VertexMask reached = start;

    for (VertexMask fresh = start; fresh && reached != within; reached |= fresh)
        fresh = neighbors_of(enumeration, fresh) & within & ~reached;
    return reached;
}

/* Grows one side from `side` by a neighbor at a time. Where that would cut the rest into pieces, each piece
 * in turn stays as the other side (Fender and Moerkotte's conservative partitioning). */
static void consider_splits(const Enumeration *enumeration, JoinSet *set, VertexMask side,
                            VertexMask excluded)
{
    VertexMask all = set->vertices.head;
    VertexMask candidates = side ? neighbors_of(enumeration, side) & all & ~side & ~excluded : lowest(all);

    for (; candidates; excluded |= lowest(candidates), candidates &= candidates - 1) {
        for (VertexMask rest = all & ~side & ~lowest(candidates); rest;) {
            VertexMask other = component_of(enumeration, lowest(rest), rest);

            rest &= ~other;
            if (all & ~other & excluded)
                continue;

            JoinSet *a = set_of(enumeration, all & ~other);
            JoinSet *b = a ? set_of(enumeration, other) : NULL;
            if (b && join_sets_may_join(a, b))
                join_set_consider(enumeration->graph, set, a, b);
            if (other & (other - 1))
                consider_splits(enumeration, set, all & ~other, excluded);
        }
    }
}

/* A connected set is no join at all if a dependent vertex in it lacks one that it reads. */
static JoinSet *make_set(const Enumeration *enumeration, VertexMask mask, JoinSet *set)
{
    for (VertexMask rest = mask; rest;) {
        VertexMask last = (VertexMask)1 << (63 - __builtin_clzll(rest));
        const JoinSet *others = set_of(enumeration, mask & ~last);

        if (others && join_sets_may_join(others, set_of(enumeration, last))) {
            join_set_fill(enumeration->graph, set, others, set_of(enumeration, last));
            return enumeration->by_mask ? enumeration->by_mask[mask] = set
                                        : join_set_publish(enumeration->graph, set);
        }
        rest &= ~last;
    }
    return NULL;
}

static void cost_set(void *context, size_t index)
{
    const Enumeration *enumeration = context;
    VertexMask mask = enumeration->masks[index];
    JoinSet *set = enumeration->threads_make_sets ? make_set(enumeration, mask, &enumeration->sets[index])
                                                  : set_of(enumeration, mask);

    if (set)
        consider_splits(enumeration, set, 0, 0);
}

static uint32_t threads_for(const Optimizer *opt, const Level *level)
{
    return level->pairs < PARALLEL_THRESHOLD ? 1 : opt->settings->threads;
}

static void cost_level(Enumeration *enumeration, const Level *level)
{
    Memo *memo = enumeration->graph->memo;
    uint32_t count = level->masks.count;
    uint32_t stride = count / (uint32_t)(1 + level->pairs / BATCH_PAIRS) + 1;
    uint32_t threads = threads_for(memo->opt, level);
    JoinSet *sets = arena_alloc(memo->opt->arena, count * sizeof *sets);

    for (uint32_t i = 0; i < count && !enumeration->threads_make_sets; i++)
        make_set(enumeration, level->masks.items[i], &sets[i]);
    for (uint32_t first = 0; first < count; first += stride) {
        enumeration->masks = level->masks.items + first;
        enumeration->sets = sets + first;
        gpos_parallel_for(threads, count - first < stride ? count - first : stride, cost_set, enumeration);
        gpos_check_cancelled(memo->opt->task);
    }
    memo->join_pairs += (uint64_t)level->pairs;
}

JoinSet *join_order_exhaustive(JoinGraph *graph)
{
    Optimizer *opt = graph->memo->opt;
    uint32_t count = graph->vertex_count;
    Enumeration enumeration = { graph, .budget = opt->settings->join_pair_budget
                                                     ? opt->settings->join_pair_budget
                                                     : DEFAULT_PAIR_BUDGET };

    if (count >= 64)
        return NULL;
    enumeration.levels = ARENA_ARRAY(opt->arena, Level, count + 1);
    for (uint32_t i = 0; i < count; i++)
        enumeration.neighbors[i] = graph->vertices[i].neighbors.head;
    for (uint32_t i = 0; i < count && enumeration.budget >= 0; i++)
        list_connected(&enumeration, (VertexMask)1 << i, ((VertexMask)2 << i) - 1);
    if (enumeration.budget < 0)
        return NULL;

    uint64_t set_count = 0;
    bool uses_threads = false;
    for (uint32_t size = 1; size <= count; size++) {
        set_count += enumeration.levels[size].masks.count;
        uses_threads |= threads_for(opt, &enumeration.levels[size]) > 1;
    }
    if (set_count * DENSE_SPACING >= (VertexMask)1 << count)
        enumeration.by_mask = ARENA_ARRAY(opt->arena, JoinSet *, (VertexMask)1 << count);
    enumeration.threads_make_sets =
        uses_threads && enumeration.by_mask && join_sets_prepare_for_threads(graph);
    for (uint32_t i = 0; i < count; i++) {
        JoinSet *set = join_set_of_vertex(graph, i);

        if (enumeration.by_mask)
            enumeration.by_mask[set->vertices.head] = set;
    }
    for (uint32_t size = 2; size <= count; size++)
        cost_level(&enumeration, &enumeration.levels[size]);
    return set_of(&enumeration, ((VertexMask)1 << count) - 1);
}
