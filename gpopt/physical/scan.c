#include "gpopt/physical/scan.h"

#include "gpopt/algebra/estimate.h"
#include "gpopt/physical/workers.h"
#include "gpopt/rules/hints.h"
#include "gpopt/rules/rule.h"

#include <math.h>

/* The partitions that were chosen hold at least the rows that pass the selecting filter. */
static void prune_partitions(Optimizer *opt, ScanFacts *facts)
{
    const Table *table = facts->get->table;
    PartitionedScan scan = scan_of_table(table);
    double all = partition_leaf_count(table->relation);
    const Scalar *filter = facts->get->predicate;
    bool may_select = !optimizer_discourages(opt, FEATURE_PARTITION_SELECTION);

    if (opt->settings->can.listed_partitions && table->relation->partitions.count) {
        facts->leaves = partition_prune(opt->pool, scan, filter);
        if (!bitset_is_empty(table->leaves))
            facts->leaves = bitset_intersect(opt->arena, facts->leaves, table->leaves);
        facts->kept = bitset_count(facts->leaves) / all;
        facts->selection = may_select ? partition_startup_predicate(opt->pool, scan, filter) : NULL;
    } else if (!opt->settings->can.listed_partitions && may_select) {
        facts->selection = partition_selection_predicate(opt->pool, scan, filter, BITSET_EMPTY);
    }
    if (facts->selection)
        facts->kept = fmin(facts->kept, 1 / all + stats_selectivity(facts->stored, facts->selection));
    facts->leaf_count = all * facts->kept;
}

static const ScanFacts *scan_facts(Optimizer *opt, const Expr *get)
{
    ScanFacts *facts = arena_alloc(opt->arena, sizeof *facts);
    const MdRelation *relation = get->table->relation;

    *facts = (ScanFacts){ get,
                          scalar_conjuncts(opt->pool, get->predicate),
                          table_estimate(opt, get),
                          stats_table_width(opt->catalog, relation),
                          distribution_of_table(opt, get->table),
                          .kept = 1,
                          .portion = 1 };
    if (relation->partition_columns.count)
        prune_partitions(opt, facts);
    return facts;
}

/* A setting may name a kind of scan as such, or only its use for a filter or for a join. */
static uint32_t settings_against(const Optimizer *opt, const ScanPath *path)
{
    static const Feature features[2][2][3] = {
        { { FEATURE_INDEX_SCAN, FEATURE_FILTER_INDEX_SCAN, FEATURE_BTREE_INDEX_JOIN },
          { FEATURE_DYNAMIC_INDEX_SCAN, FEATURE_FILTER_DYNAMIC_INDEX_SCAN, FEATURE_BTREE_INDEX_JOIN } },
        { { FEATURE_BITMAP_SCAN, FEATURE_FILTER_BITMAP_SCAN, FEATURE_BITMAP_INDEX_JOIN },
          { FEATURE_DYNAMIC_BITMAP_SCAN, FEATURE_FILTER_DYNAMIC_BITMAP_SCAN, FEATURE_BITMAP_INDEX_JOIN } },
    };
    bool dynamic = path->facts->leaf_count > 0;
    const Feature *used = features[path->op == PLAN_BITMAP_SCAN][dynamic];

    if (!path->searched)
        return optimizer_discourages(opt, dynamic ? FEATURE_DYNAMIC_TABLE_SCAN : FEATURE_TABLE_SCAN);
    return optimizer_discourages(opt, path->op == PLAN_INDEX_ONLY_SCAN ? FEATURE_INDEX_ONLY_SCAN : used[0]) +
           optimizer_discourages(opt, used[1 + path->facts->get->probed]);
}

/* A chain is as bad as its worst part, and follows a hint if its first part does. */
uint32_t scan_path_penalties(Memo *memo, const Member *member, const ScanPath *path)
{
    uint32_t worst = 0;

    for (const ScanPath *part = path; part; part = part->next) {
        uint32_t count = settings_against(memo->opt, part);

        worst = count > worst ? count : worst;
    }
    return worst + hints_against(memo->opt, &(Physical){ path->op, member, .scan = path });
}

void scan_add(Memo *memo, const Member *member, const ScanPath *path)
{
    Physical *physical = physical_add(memo, member, path->op);

    physical->scan = path;
    physical->penalties = scan_path_penalties(memo, member, path);
}

static bool can_give_order(const Optimizer *opt, const ScanFacts *facts, const MdIndex *index)
{
    return index->can_order && (!facts->leaf_count || opt->settings->can.merge_append);
}

static void list_index_scans(Memo *memo, const Member *member, const ScanFacts *facts, const MdIndex *index,
                             ScanPathList *paths)
{
    Optimizer *opt = memo->opt;
    const Expr *get = facts->get;
    IndexSearch search = index_match(opt, get, index, facts->conjuncts, false);
    /* A row that is to be written is tested anew if it has changed meanwhile, and then it is not the index's.
     */
    ScalarList tested = search.implied.count && !get->table->is_scanned_once
                            ? conjuncts_without(opt, facts->conjuncts, search.implied)
                            : facts->conjuncts;
    ColSet read = search.implied.count ? build_and(opt, tested)->columns : get->props.reads;
    bool covering = opt->settings->can.index_only_scan &&
                    (!facts->leaf_count || opt->settings->can.listed_partitions) &&
                    index_returns(get, index, bitset_union(opt->arena, member->group->needed, read));
    bool useful_alone = opt->settings->can.ordered_index_scan &&
                        (can_give_order(opt, facts, index) || index_filters_alone(index));

    if (get->probed ? !bitset_overlaps(build_and(opt, search.conjuncts)->columns, get->props.outer)
                    : !search.conditions.count && !useful_alone)
        return;

    /* A GiST index may return rows that do not match. */
    ScanPath path = { PLAN_INDEX_SCAN, facts, bitmap_of_search(opt, facts, search),
                      .filter = index->kind == INDEX_GIST
                                    ? tested
                                    : conjuncts_without(opt, tested, search.conjuncts) };
    vector_push(opt->arena, paths, path);
    path.op = PLAN_INDEX_ONLY_SCAN;
    if (covering)
        vector_push(opt->arena, paths, path);
}

ScanPathList scan_list_paths(Memo *memo, const Member *member, const ScanFacts *facts)
{
    Optimizer *opt = memo->opt;
    const MdRelation *relation = facts->get->table->relation;
    ScanPathList paths = { 0 };

    vector_push(opt->arena, &paths, (ScanPath){ PLAN_TABLE_SCAN, facts, .filter = facts->conjuncts });
    if (!relation->indexes.count || facts->get->table->foreign)
        return paths;

    /* An append-only table can fetch rows only in the order in which it stores them. */
    for (uint32_t number = 0; number < relation->indexes.count && relation->storage == STORAGE_HEAP;
         number++) {
        const MdIndex *index = index_of_scan(opt, facts->get, number, facts->partial_index);

        if (index && (index->kind == INDEX_BTREE || index->kind == INDEX_GIST || index->kind == INDEX_HASH))
            list_index_scans(memo, member, facts, index, &paths);
    }

    const Bitmap *bitmap = bitmap_find(memo, facts, facts->conjuncts);
    if (bitmap)
        vector_push(opt->arena, &paths,
                    (ScanPath){ PLAN_BITMAP_SCAN, facts, bitmap,
                                conjuncts_without(opt, facts->conjuncts, bitmap->decided) });
    return paths;
}

void implement_get(Memo *memo, const Member *member)
{
    const Expr *get = member->expr;
    const ScanFacts *facts = scan_facts(memo->opt, get);

    if (facts->kept == 0) {
        physical_add(memo, member, PLAN_VALUES);
        return;
    }

    ScanPathList paths = scan_list_paths(memo, member, facts);
    for (uint32_t i = 0; i < paths.count; i++)
        if (paths.items[i].searched || !get->probed)
            scan_add(memo, member, &paths.items[i]);
    if (facts->leaf_count && index_can_be_partial(memo->opt))
        scan_add_partial(memo, member, facts);
}

/* A filter on outer references stays above its table, so that a Motion can go between them. Where none is
 * needed, the table's indexes can serve it. */
static void filter_within_scan(Memo *memo, const Member *member)
{
    const Expr *get = group_first(member->inputs[0])->expr;
    const Expr *select = member->expr;

    if (get->op == OP_GET && !(select->props.own_traits & (TRAIT_VOLATILE | TRAIT_SUBQUERY)))
        memo_add(
            memo, member->group,
            build_get_where(memo->opt, get, scalar_and2(memo->opt->pool, get->predicate, select->predicate)));
}

const Rule scan_rules[] = {
    { "filter_within_scan", RULE_EXPLORES, OP_SELECT, filter_within_scan },
    { 0 },
};

/* Tries each direction, and leaves out leading keys that have only one value. */
static void choose_direction(Optimizer *opt, Plan *plan)
{
    const ScanPath *path = plan->physical->scan;
    const IndexSearch *search = &path->searched->search;

    for (uint32_t backward = 0; backward <= opt->settings->can.ordered_index_scan; backward++) {
        for (uint32_t skipped = 0; skipped <= search->pinned_keys; skipped++) {
            const Order *order = index_order(opt, path->facts->get, search->index, skipped, backward);

            if (order_satisfies(&plan->group->equivalences, order, plan->requirement->order)) {
                /* Leaves are merged by no more keys than are asked for. */
                plan->order = path->facts->leaf_count ? plan->requirement->order : order;
                plan->backward = backward;
                return;
            }
        }
    }
}

/* Workers take an index's pages in turn, so a search that finds few rows keeps only one of them busy. */
static double pages_to_share(Optimizer *opt, const ScanPath *path)
{
    const ScanFacts *facts = path->facts;
    double pages = stats_table_pages(opt->catalog, facts->get->table->relation) * facts->kept;

    return path->searched ? fmin(pages, stats_rows(facts->stored) * path->searched->selectivity) : pages;
}

static bool scan_deliver(Memo *memo, Plan *plan)
{
    const ScanPath *path = plan->physical->scan;
    const IndexSearch *search = path->searched ? &path->searched->search : NULL;

    plan->distribution = path->facts->distribution;
    if (plan->physical->parallel) {
        plan->distribution =
            distribution_among(memo->opt, workers_for_scan(memo->opt, path->facts->get->table->relation,
                                                           pages_to_share(memo->opt, path)));
        plan->rewind = REWIND_NONE;
    }
    if (plan->requirement->order && search && plan->physical->op != PLAN_BITMAP_SCAN &&
        can_give_order(memo->opt, path->facts, search->index) &&
        (!search->has_list || memo->opt->settings->can.ordered_list_search) &&
        !(plan->physical->parallel && path->facts->leaf_count))
        choose_direction(memo->opt, plan);
    return true;
}

static bool is_clustered(Optimizer *opt, const ScanFacts *facts, const MdIndex *index)
{
    return index->kind == INDEX_BTREE && index->key_columns.count &&
           stats_is_clustered(opt->catalog, facts->get->table->relation,
                              (uint32_t)index->key_columns.items[0]);
}

static double index_cost(Memo *memo, const ScanPath *path, double rows)
{
    const CostModel *model = memo_cost_model(memo);
    const ScanFacts *facts = path->facts;
    const Bitmap *searched = path->searched;
    double searches = searched->probes;
    Volume found = { rows * fmin(searched->selectivity, facts->kept), facts->stored_width };
    double keys = searched->search.conditions.count;
    double skipping =
        cost_filter(model, fmax(rows * fmin(searched->visited, facts->kept) - found.rows, 0), keys);

    if (path->op == PLAN_INDEX_SCAN)
        return skipping + (is_clustered(memo->opt, facts, searched->search.index)
                               ? cost_clustered_index_scan
                               : cost_index_scan)(model, found, keys, searches);
    return skipping +
           cost_index_only_scan(model, found, keys, searches,
                                stats_visible_fraction(memo->opt->catalog, facts->get->table->relation));
}

double scan_path_cost(Memo *memo, const ScanPath *path, double spread, double selected, double read,
                      Volume output)
{
    const CostModel *model = memo_cost_model(memo);
    const ScanFacts *facts = path->facts;
    double share = spread * facts->portion * selected;
    double rows = stats_rows(facts->stored) * share * read;
    double opening = cost_open_partitions(model, facts->leaf_count * facts->portion * selected);
    double tested = rows * fmin(path->searched ? path->searched->selectivity : 1, facts->kept);
    double filtering = cost_filter(model, tested, path->filter.count);

    output.rows *= facts->portion;
    if (!path->searched)
        return opening + filtering + cost_scan(model, (Volume){ tested, facts->stored_width }, output);
    if (path->op == PLAN_BITMAP_SCAN) /* which must finish its searches before it returns a row */
        return opening + filtering + bitmap_cost(model, facts, path->searched, share);
    return opening + filtering + index_cost(memo, path, rows);
}

/* Ranges of the first sort key follow each other, so such leaves can mostly be read in turn. */
static bool merges_leaves(const Plan *plan)
{
    const Table *table = plan_expr(plan)->table;

    if (!scan_orders_leaves(plan))
        return false;

    const Scalar *key = table->by_place[table->relation->partition_columns.items[0]];
    return !key || key->column != plan->order->keys[0].column ||
           table->relation->partition_kinds[0] != PARTITION_RANGE;
}

static double scan_cost(Memo *memo, Plan *plan)
{
    double selected = selections_kept(memo, plan->requirement->selections);
    double read = plan->requirement->read;
    double cost = 0;

    if (merges_leaves(plan)) { /* which must find a row in each before it returns one */
        double leaves = plan->physical->scan->facts->leaf_count * selected;

        read = fmin(read + leaves / plan->group->rows, 1);
        cost = cost_merge(memo_cost_model(memo), plan->rows, leaves);
    }
    for (const ScanPath *part = plan->physical->scan; part; part = part->next)
        cost += scan_path_cost(memo, part, plan->distribution.share, selected, read, plan_volume(plan));
    return cost;
}

const PhysicalOps scan_ops = { 1, NULL, scan_deliver, scan_cost };
