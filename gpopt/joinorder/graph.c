#include "gpopt/joinorder/graph.h"

#include "gpopt/algebra/estimate.h"
#include "gpopt/algebra/join_keys.h"
#include "gpopt/physical/index.h"
#include "gpopt/physical/probe.h"

/* In a larger class, only the vertices that the query compares are neighbors. */
enum { IMPLIED_NEIGHBOR_LIMIT = 24 };

/* A cross product is considered if it has at most this many rows for each of the table that it searches. */
static const double PAIRS_PER_ROW = 0.01;
static const uint32_t NO_VERTEX = UINT32_MAX;

typedef struct Builder {
    Optimizer *opt;
    JoinGraph *graph;
    HashSet terminals; /* of transitive classes, by operand */
    VECTOR(Edge *) classes, others;
} Builder;

const Terminal *edge_terminal_in(const Edge *edge, Bitset vertices)
{
    for (uint32_t i = 0; i < edge->terminals.count; i++)
        if (!edge->terminals.items[i]->dependent && bitset_has(vertices, edge->terminals.items[i]->vertex))
            return edge->terminals.items[i];
    return NULL;
}

static Bitset vertices_read(const Builder *builder, ColSet columns)
{
    Bitset vertices = BITSET_EMPTY;

    for (uint32_t i = 0; i < builder->graph->vertex_count; i++)
        if (bitset_overlaps(columns, group_props(builder->graph->vertices[i].group)->outputs))
            vertices = bitset_add(builder->opt->arena, vertices, i);
    return vertices;
}

/* The one vertex that an operand reads, or BITSET_END. */
static uint32_t vertex_of(const Builder *builder, const Scalar *operand, Bitset candidates)
{
    BITSET_FOREACH (i, candidates)
        if (bitset_is_subset(operand->columns, group_props(builder->graph->vertices[i].group)->outputs))
            return bitset_is_empty(operand->columns) ? BITSET_END : i;
    return BITSET_END;
}

static void link_all(const Builder *builder, Bitset vertices)
{
    BITSET_FOREACH (i, vertices)
        builder->graph->vertices[i].neighbors =
            bitset_union(builder->opt->arena, builder->graph->vertices[i].neighbors, vertices);
}

static void link_pair(const Builder *builder, uint32_t a, uint32_t b)
{
    link_all(builder, bitset_add(builder->opt->arena, bitset_of(builder->opt->arena, a), b));
}

/* The statistics of the vertices' cross product. */
static Stats *cross_stats(const Builder *builder, Bitset vertices)
{
    Stats *product = NULL;

    BITSET_FOREACH (i, vertices) {
        Stats *stats = builder->graph->vertices[i].group->stats;

        product =
            product ? stats_join(JOIN_INNER, product, stats, scalar_bool(builder->opt->pool, true)) : stats;
    }
    return product;
}

static Edge *new_edge(Builder *builder, Edge model)
{
    Edge *edge = arena_copy(builder->opt->arena, &model, sizeof model);

    if (model.kind == EDGE_CLASS)
        vector_push(builder->opt->arena, &builder->classes, edge);
    else
        vector_push(builder->opt->arena, &builder->others, edge);
    return edge;
}

static bool terminal_matches(const void *item, const void *operand)
{
    return ((const Terminal *)item)->operand == operand;
}

static void attach(Builder *builder, Edge *edge, Terminal *terminal)
{
    terminal->edge = edge;
    edge->vertices = bitset_add(builder->opt->arena, edge->vertices, terminal->vertex);
    vector_push(builder->opt->arena, &edge->terminals, terminal);
}

static Terminal *add_terminal(Builder *builder, Edge *edge, uint32_t vertex, const Scalar *operand,
                              bool dependent)
{
    Terminal *terminal = ARENA_NEW(builder->opt->arena, Terminal);

    *terminal = (Terminal){ vertex, operand, .dependent = dependent };
    attach(builder, edge, terminal);
    return terminal;
}

/* The transitive class that has this operand; a new one if none does. */
static Edge *class_of(Builder *builder, uint32_t vertex, const Scalar *operand)
{
    Terminal *terminal = hash_set_find(&builder->terminals, operand->hash, terminal_matches, operand);

    if (!terminal) {
        terminal = add_terminal(builder, new_edge(builder, (Edge){ EDGE_CLASS, .transitive = true }), vertex,
                                operand, false);
        hash_set_add(builder->opt->arena, &builder->terminals, operand->hash, terminal);
    }
    return terminal->edge;
}

static bool compares_alike(const Edge *edge, const Scalar *conjunct)
{
    return !edge->conjunct ||
           (edge->conjunct->op == conjunct->op && edge->conjunct->collation == conjunct->collation);
}

/* A class has one operand per vertex. A second would imply a filter on that vertex, which nobody applies. */
static bool merge_classes(Builder *builder, Edge *a, Edge *b, const Scalar *conjunct)
{
    if (!compares_alike(a, conjunct) || !compares_alike(b, conjunct) ||
        (a != b && bitset_overlaps(a->vertices, b->vertices)))
        return false;

    Edge *kept = a->terminals.count >= b->terminals.count ? a : b;
    Edge *emptied = kept == a ? b : a;
    for (; a != b && emptied->terminals.count; emptied->terminals.count--)
        attach(builder, kept, emptied->terminals.items[emptied->terminals.count - 1]);
    kept->conjunct = conjunct;
    return true;
}

static bool add_equality(Builder *builder, const Scalar *conjunct, Bitset vertices)
{
    Equality equality;

    if (!equality_read(builder->opt, conjunct, &equality))
        return false;

    uint32_t left = vertex_of(builder, equality.left, vertices);
    uint32_t right = vertex_of(builder, equality.right, vertices);
    if (left == BITSET_END || right == BITSET_END || builder->graph->vertices[left].kind != JOIN_INNER ||
        builder->graph->vertices[right].kind != JOIN_INNER)
        return false;
    if (equality.is_default && !equality.null_safe && equality.left->type == equality.right->type &&
        merge_classes(builder, class_of(builder, left, equality.left),
                      class_of(builder, right, equality.right), conjunct))
        return true;

    Edge *edge = new_edge(builder, (Edge){ EDGE_CLASS, .conjunct = conjunct });
    add_terminal(builder, edge, left, equality.left, false);
    add_terminal(builder, edge, right, equality.right, false);
    return true;
}

static void add_conjunct(Builder *builder, const Scalar *conjunct)
{
    Bitset vertices = vertices_read(builder, conjunct->columns);

    link_all(builder, vertices);
    if (!add_equality(builder, conjunct, vertices))
        new_edge(builder,
                 (Edge){ EDGE_FILTER, vertices, conjunct,
                         .selectivity = stats_selectivity(cross_stats(builder, vertices), conjunct) });
}

static void add_dependent(Builder *builder, uint32_t index)
{
    Optimizer *opt = builder->opt;
    Vertex *vertex = &builder->graph->vertices[index];
    Bitset own = bitset_of(opt->arena, index);
    ScalarList conjuncts = scalar_conjuncts(opt->pool, vertex->condition);

    vertex->required = bitset_minus(opt->arena, vertices_read(builder, vertex->condition->columns), own);

    Stats *left =
        cross_stats(builder, bitset_is_empty(vertex->required) ? bitset_of(opt->arena, 0) : vertex->required);
    vertex->fanout = stats_rows(stats_join(vertex->kind, left, vertex->group->stats, vertex->condition)) /
                     stats_rows(left);
    link_all(builder,
             new_edge(builder, (Edge){ EDGE_DEPENDENT, bitset_union(opt->arena, vertex->required, own),
                                       vertex->condition })
                 ->vertices);

    for (uint32_t i = 0; i < conjuncts.count; i++) {
        const Scalar *conjunct = conjuncts.items[i];
        Equality equality;

        if (conjunct->kind == SCALAR_BOOL_TEST && conjuncts.count == 1) /* NOT IN hashes too */
            conjunct = conjunct->args[0];
        if (!equality_read_between(opt, conjunct, group_props(vertex->group)->outputs, &equality))
            continue;

        uint32_t partner = vertex_of(builder, equality.right, vertex->required);
        if (partner != BITSET_END && vertex_of(builder, equality.left, own) == index)
            add_terminal(builder, class_of(builder, partner, equality.right), index, equality.left, true);
    }
}

static bool is_partition_key(const Group *group, ColId column)
{
    for (uint32_t i = 0; i < group->key_sources.count; i++)
        if (group->key_sources.items[i].column == column)
            return true;
    return false;
}

static void note_access(Builder *builder, const Terminal *terminal, EdgeMask edge)
{
    Optimizer *opt = builder->opt;
    Vertex *vertex = &builder->graph->vertices[terminal->vertex];
    ProbeTarget target = probe_target(opt, vertex->group);
    const Expr *get = target.get;
    ColId column = operand_column(terminal->operand);

    if (bitset_overlaps(terminal->operand->columns, builder->graph->member->group->needed))
        builder->graph->visible |= edge;
    if (is_partition_key(vertex->group, column))
        vertex->partitioned |= edge;
    if (!bitset_has(target.columns, column) || !index_leads_with(opt, get, column))
        return;

    double width = stats_table_width(opt->catalog, get->table->relation);
    double fetched = stats_rows(table_estimate(opt, get)) / vertex->group->rows;
    vertex->indexed |= edge;
    vertex->probe_cost = cost_index_scan(&opt->settings->cost, (Volume){ 0, width }, 1, 1);
    vertex->fetch_cost = cost_index_scan(&opt->settings->cost, (Volume){ fetched, width }, 1, 0);
}

/* Where a class has operands on one side already, the join has kept only the values that all of them share.
 */
static void rank_terminals(const JoinGraph *graph, Edge *edge)
{
    Terminal **terminals = edge->terminals.items;

    for (uint32_t i = 0; i < edge->terminals.count && edge->terminals.count > 2; i++) {
        Terminal *terminal = terminals[i];
        uint32_t place = i;

        terminal->distinct =
            stats_of(graph->vertices[terminal->vertex].group->stats, terminal->operand).distinct;
        for (; place && terminals[place - 1]->distinct > terminal->distinct; place--)
            terminals[place] = terminals[place - 1];
        terminals[place] = terminal;
    }
}

static void note_selecting_filter(Builder *builder, const Edge *edge, uint32_t scanned, uint32_t chooser)
{
    Vertex *vertex = &builder->graph->vertices[scanned];
    KeySourceList sources = vertex->group->key_sources;

    for (uint32_t i = 0; i < sources.count; i++)
        if (bitset_has(edge->conjunct->columns, sources.items[i].key) &&
            partition_selection_predicate(builder->opt->pool, scan_of_table(sources.items[i].get->table),
                                          edge->conjunct,
                                          group_props(builder->graph->vertices[chooser].group)->outputs))
            vertex->selected_by = bitset_add(builder->opt->arena, vertex->selected_by, chooser);
}

static void publish_edge(Builder *builder, Edge *edge)
{
    JoinGraph *graph = builder->graph;
    Arena *arena = builder->opt->arena;
    uint32_t id = graph->edges.count;
    EdgeMask mask = id < 64 && edge->kind == EDGE_CLASS ? (EdgeMask)1 << id : 0;
    Bitset equated = BITSET_EMPTY;

    vector_push(arena, &graph->edges, edge);
    graph->classes |= mask;
    BITSET_FOREACH (i, edge->vertices)
        graph->vertices[i].edges = bitset_add(arena, graph->vertices[i].edges, id);
    if (edge->kind == EDGE_FILTER && bitset_count(edge->vertices) == 2)
        BITSET_FOREACH (scanned, edge->vertices)
            BITSET_FOREACH (chooser, edge->vertices)
                if (chooser != scanned)
                    note_selecting_filter(builder, edge, scanned, chooser);
    rank_terminals(graph, edge);
    for (uint32_t i = 0; i < edge->terminals.count; i++) {
        edge->terminals.items[i]->rank = i;
        if (mask)
            note_access(builder, edge->terminals.items[i], mask);
        if (!edge->terminals.items[i]->dependent && edge->terminals.count <= IMPLIED_NEIGHBOR_LIMIT)
            equated = bitset_add(arena, equated, edge->terminals.items[i]->vertex);
    }
    link_all(builder, equated);
}

static EdgeMask class_placed_by(Builder *builder, uint32_t index, HashKey key)
{
    const Vertex *vertex = &builder->graph->vertices[index];

    for (EdgeMask rest = vertex->edges.head & builder->graph->classes; rest; rest &= rest - 1) {
        const Edge *edge = builder->graph->edges.items[__builtin_ctzll(rest)];

        for (uint32_t i = 0; i < edge->terminals.count; i++)
            if (edge->terminals.items[i]->vertex == index &&
                terms_are_equivalent(&vertex->group->equivalences, key.term,
                                     column_term(builder->opt, edge->terminals.items[i]->operand)))
                return rest & -rest;
    }
    return 0;
}

static void note_placement(Builder *builder, uint32_t index)
{
    Vertex *vertex = &builder->graph->vertices[index];
    const Plan *plan = vertex->group->cheapest;

    for (uint32_t i = 0; plan && i < plan->distribution.key_count; i++) {
        EdgeMask edge = class_placed_by(builder, index, plan->distribution.keys[i]);

        vertex->hashed = edge ? vertex->hashed | edge : 0;
        if (!edge)
            return;
    }
}

static bool is_better_contact(const Vertex *a, const Vertex *b)
{
    if (bitset_is_empty(a->required) != bitset_is_empty(b->required))
        return bitset_is_empty(a->required);
    return (a->kind == JOIN_INNER) != (b->kind == JOIN_INNER) ? a->kind == JOIN_INNER
                                                              : a->group->rows < b->group->rows;
}

static void connect_components(Builder *builder)
{
    const JoinGraph *graph = builder->graph;
    uint32_t *queue = arena_alloc(builder->opt->arena, graph->vertex_count * sizeof *queue);
    bool *seen = ARENA_ARRAY(builder->opt->arena, bool, graph->vertex_count);
    uint32_t first_contact = BITSET_END;

    for (uint32_t start = 0; start < graph->vertex_count; start++) {
        uint32_t contact = start;
        uint32_t count = 1;

        if (seen[start])
            continue;
        seen[queue[0] = start] = true;
        for (uint32_t i = 0; i < count; i++) {
            if (is_better_contact(&graph->vertices[queue[i]], &graph->vertices[contact]))
                contact = queue[i];
            BITSET_FOREACH (neighbor, graph->vertices[queue[i]].neighbors)
                if (!seen[neighbor])
                    seen[queue[count++] = neighbor] = true;
        }
        if (first_contact == BITSET_END)
            first_contact = contact;
        else
            link_pair(builder, first_contact, contact);
    }
}

/* The vertex with the fewest rows that gives a value to this column of another, or NO_VERTEX. */
static uint32_t smallest_source(const JoinGraph *graph, const Vertex *vertex, const Scalar *column)
{
    uint32_t smallest = NO_VERTEX;

    for (EdgeMask rest = vertex->edges.head & graph->classes; rest; rest &= rest - 1) {
        const Edge *edge = graph->edges.items[__builtin_ctzll(rest)];
        bool has_column = false;

        for (uint32_t i = 0; i < edge->terminals.count; i++)
            has_column |= edge->terminals.items[i]->operand == column;
        for (uint32_t i = 0; i < edge->terminals.count && has_column; i++) {
            const Vertex *source = &graph->vertices[edge->terminals.items[i]->vertex];

            if (source != vertex && source->kind == JOIN_INNER &&
                (smallest == NO_VERTEX || source->group->rows < graph->vertices[smallest].group->rows))
                smallest = edge->terminals.items[i]->vertex;
        }
    }
    return smallest;
}

/* The one cross product that is worth a look: of two small inputs, whose pairs search a two-column index. */
static void link_index_keys(const Builder *builder, const Vertex *vertex)
{
    const JoinGraph *graph = builder->graph;
    const Expr *get = group_first(vertex->group)->expr;

    for (uint32_t i = 0; vertex->indexed && get->op == OP_GET && i < get->table->relation->indexes.count;
         i++) {
        const MdIndex *index = index_of_scan(builder->opt, get, i, NULL);

        if (!index || index->kind != INDEX_BTREE || index->key_columns.count < 2)
            continue;

        uint32_t first = smallest_source(graph, vertex, index_key_column(get, index, 0));
        uint32_t second = smallest_source(graph, vertex, index_key_column(get, index, 1));
        if (first != NO_VERTEX && second != NO_VERTEX &&
            graph->vertices[first].group->rows * graph->vertices[second].group->rows <=
                PAIRS_PER_ROW * vertex->group->rows)
            link_all(builder, bitset_add(builder->opt->arena, bitset_of(builder->opt->arena, first), second));
    }
}

JoinGraph *join_graph_build(Memo *memo, const Member *multi_join)
{
    Optimizer *opt = memo->opt;
    const Expr *expr = multi_join->expr;
    JoinGraph *graph = ARENA_NEW(opt->arena, JoinGraph);
    Builder builder = { opt, graph };
    ScalarList conjuncts = scalar_conjuncts(opt->pool, expr->predicate);

    *graph = (JoinGraph){ memo, multi_join, ARENA_ARRAY(opt->arena, Vertex, expr->inputs.count),
                          expr->inputs.count };
    for (uint32_t i = 0; i < graph->vertex_count; i++)
        graph->vertices[i] = (Vertex){ multi_join->inputs[i], expr->kinds[i], expr->args.items[i] };
    for (uint32_t i = 0; i < conjuncts.count; i++)
        add_conjunct(&builder, conjuncts.items[i]);
    for (uint32_t i = 0; i < graph->vertex_count; i++)
        if (expr->kinds[i] != JOIN_INNER)
            add_dependent(&builder, i);

    for (uint32_t i = 0; i < builder.classes.count; i++)
        if (builder.classes.items[i]->terminals.count > 1)
            publish_edge(&builder, builder.classes.items[i]);
    for (uint32_t i = 0; i < builder.others.count; i++)
        publish_edge(&builder, builder.others.items[i]);
    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        note_placement(&builder, i);
        link_index_keys(&builder, &graph->vertices[i]);
    }
    connect_components(&builder);
    return graph;
}
