#include "gpopt/physical/scan.h"

#include "gpopt/algebra/estimate.h"
#include "gpopt/rules/hints.h"
#include "gpopt/rules/rule.h"
#include "naucrates/partition/prune.h"

#include <math.h>

/* The partitions that were chosen hold at least the rows that pass the selecting filter. */
static void prune_partitions(Optimizer *opt, ScanFacts *facts)
{
    const Table *table = facts->get->table;
    PartitionedScan scan = { table->relation, table->by_place };
    double all = partition_leaf_count(table->relation);
    const Scalar *filter = facts->get->predicate;

    if (opt->settings->can.listed_partitions && table->relation->partitions.count) {
        facts->leaves = partition_prune(opt->pool, scan, filter);
        if (!bitset_is_empty(table->leaves))
            facts->leaves = bitset_intersect(opt->arena, facts->leaves, table->leaves);
        facts->kept = bitset_count(facts->leaves) / all;
    } else if (!opt->settings->can.listed_partitions &&
               !optimizer_discourages(opt, FEATURE_PARTITION_SELECTION)) {
        facts->selection = partition_selection_predicate(opt->pool, scan, filter, BITSET_EMPTY);
        if (facts->selection)
            facts->kept = fmin(1, 1 / all + stats_selectivity(facts->stored, facts->selection));
    }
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
                          .kept = 1 };
    if (relation->partition_columns.count)
        prune_partitions(opt, facts);
    return facts;
}

static Physical *add_scan(Memo *memo, const Member *member, PhysicalOperator op, ScanPath path)
{
    Physical *physical = physical_add(memo, member, op);

    physical->scan = arena_copy(memo->opt->arena, &path, sizeof path);
    physical->penalties = hints_against(memo->opt, physical);
    return physical;
}

/* A setting may name a kind of scan as such, or only its use for a filter or for a join. */
static void note_index_features(Memo *memo, Physical *scan)
{
    static const Feature features[2][2][3] = {
        { { FEATURE_INDEX_SCAN, FEATURE_FILTER_INDEX_SCAN, FEATURE_BTREE_INDEX_JOIN },
          { FEATURE_DYNAMIC_INDEX_SCAN, FEATURE_FILTER_DYNAMIC_INDEX_SCAN, FEATURE_BTREE_INDEX_JOIN } },
        { { FEATURE_BITMAP_SCAN, FEATURE_FILTER_BITMAP_SCAN, FEATURE_BITMAP_INDEX_JOIN },
          { FEATURE_DYNAMIC_BITMAP_SCAN, FEATURE_FILTER_DYNAMIC_BITMAP_SCAN, FEATURE_BITMAP_INDEX_JOIN } },
    };
    const ScanFacts *facts = scan->scan->facts;
    const Feature *used = features[scan->op == PLAN_BITMAP_SCAN][facts->leaf_count > 0];

    physical_uses(memo, scan, scan->op == PLAN_INDEX_ONLY_SCAN ? FEATURE_INDEX_ONLY_SCAN : used[0]);
    physical_uses(memo, scan, used[1 + facts->get->probed]);
}

static void add_index_scans(Memo *memo, const Member *member, const ScanFacts *facts, const MdIndex *index)
{
    Optimizer *opt = memo->opt;
    const Expr *get = facts->get;
    IndexSearch search = index_match(opt, get, index, facts->conjuncts, false);
    bool covering =
        opt->settings->can.index_only_scan &&
        index_returns(get, index, bitset_union(opt->arena, member->group->needed, get->props.reads));
    bool useful_alone = opt->settings->can.ordered_index_scan && index->can_order && !facts->leaf_count;

    if (get->probed ? !bitset_overlaps(build_and(opt, search.conjuncts)->columns, get->props.outer)
                    : !search.conditions.count && !useful_alone)
        return;

    /* A GiST index may return rows that do not match. */
    ScanPath path = { facts, bitmap_of_search(opt, facts, search),
                      .filter = index->kind == INDEX_GIST
                                    ? facts->conjuncts
                                    : conjuncts_without(opt, facts->conjuncts, search.conjuncts) };
    note_index_features(memo, add_scan(memo, member, PLAN_INDEX_SCAN, path));
    if (covering)
        note_index_features(memo, add_scan(memo, member, PLAN_INDEX_ONLY_SCAN, path));
}

static void add_indexed_scans(Memo *memo, const Member *member, const ScanFacts *facts)
{
    Optimizer *opt = memo->opt;
    const MdRelation *relation = facts->get->table->relation;

    /* An append-only table can fetch rows only in the order in which it stores them. */
    for (uint32_t number = 0; number < relation->indexes.count && relation->storage == STORAGE_HEAP;
         number++) {
        const MdIndex *index = index_of_scan(opt, facts->get, number);

        if (index && (index->kind == INDEX_BTREE || index->kind == INDEX_GIST || index->kind == INDEX_HASH))
            add_index_scans(memo, member, facts, index);
    }

    const Bitmap *bitmap = bitmap_find(memo, facts, facts->conjuncts);
    if (bitmap)
        note_index_features(memo, add_scan(memo, member, PLAN_BITMAP_SCAN,
                                           (ScanPath){ facts, bitmap,
                                                       .filter = conjuncts_without(opt, facts->conjuncts,
                                                                                   bitmap->decided) }));
}

static void implement_get(Memo *memo, const Member *member)
{
    const Expr *get = member->expr;
    const ScanFacts *facts = scan_facts(memo->opt, get);

    if (facts->kept == 0) {
        physical_add(memo, member, PLAN_VALUES);
        return;
    }
    if (!get->probed)
        physical_uses(
            memo, add_scan(memo, member, PLAN_TABLE_SCAN, (ScanPath){ facts, .filter = facts->conjuncts }),
            facts->leaf_count ? FEATURE_DYNAMIC_TABLE_SCAN : FEATURE_TABLE_SCAN);
    if (get->table->relation->indexes.count && !get->table->foreign)
        add_indexed_scans(memo, member, facts);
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
    { "implement_get", RULE_IMPLEMENTS, OP_GET, implement_get, true },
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
                plan->order = order;
                plan->backward = backward;
                return;
            }
        }
    }
}

static bool scan_deliver(Memo *memo, Plan *plan)
{
    const ScanPath *path = plan->physical->scan;
    const IndexSearch *search = path->searched ? &path->searched->search : NULL;

    plan->distribution = path->facts->distribution;
    if (plan->requirement->order && search && plan->physical->op != PLAN_BITMAP_SCAN &&
        search->index->can_order && !search->has_list && !path->facts->leaf_count)
        choose_direction(memo->opt, plan);
    return true;
}

static bool is_clustered(Optimizer *opt, const ScanFacts *facts, const MdIndex *index)
{
    return index->kind == INDEX_BTREE && index->key_columns.count &&
           stats_is_clustered(opt->catalog, facts->get->table->relation,
                              (uint32_t)index->key_columns.items[0]);
}

static double index_cost(Memo *memo, const Plan *plan, double rows, double searches)
{
    const CostModel *model = memo_cost_model(memo);
    const ScanFacts *facts = plan->physical->scan->facts;
    const Bitmap *searched = plan->physical->scan->searched;
    Volume found = { rows * fmin(searched->selectivity, facts->kept), facts->stored_width };
    double keys = searched->search.conditions.count;
    double skipping =
        cost_filter(model, fmax(rows * fmin(searched->visited, facts->kept) - found.rows, 0), keys);

    if (plan->physical->op == PLAN_INDEX_SCAN)
        return skipping + (is_clustered(memo->opt, facts, searched->search.index)
                               ? cost_clustered_index_scan
                               : cost_index_scan)(model, found, keys, searches);
    return skipping +
           cost_index_only_scan(model, found, keys, searches,
                                stats_visible_fraction(memo->opt->catalog, facts->get->table->relation));
}

static double scan_cost(Memo *memo, Plan *plan)
{
    const CostModel *model = memo_cost_model(memo);
    const ScanPath *path = plan->physical->scan;
    const ScanFacts *facts = path->facts;
    double selected = selections_kept(memo, plan->requirement->selections);
    double share = plan->distribution.share * selected * plan->requirement->read;
    double rows = stats_rows(facts->stored) * share;
    double opening = cost_open_partitions(model, facts->leaf_count * selected);
    double tested = rows * fmin(path->searched ? path->searched->selectivity : 1, facts->kept);
    double filtering = cost_filter(model, tested, path->filter.count);

    if (!path->searched)
        return opening + filtering +
               cost_scan(model, (Volume){ tested, facts->stored_width }, plan_volume(plan));
    if (plan->physical->op == PLAN_BITMAP_SCAN) /* which must finish its searches before it returns a row */
        return opening + filtering +
               bitmap_cost(model, facts, path->searched, plan->distribution.share * selected);
    return opening + filtering + index_cost(memo, plan, rows, path->searched->probes);
}

const PhysicalOps scan_ops = { 1, NULL, scan_deliver, scan_cost };
