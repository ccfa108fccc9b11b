/* Combines index searches with AND and OR. */
#include "gpopt/physical/index_predicate.h"
#include "gpopt/physical/scan.h"
#include "gpopt/rules/hints.h"

#include <math.h>

/* Arms of an OR, and bitmaps in an AND, beyond which a scan is not tried. */
enum { OR_ARM_LIMIT = 1000, AND_OPERAND_LIMIT = 4 };

ScalarList conjuncts_without(Optimizer *opt, ScalarList conjuncts, ScalarList removed)
{
    ScalarList rest = { 0 };

    for (uint32_t i = 0; i < conjuncts.count; i++) {
        uint32_t j = 0;

        while (j < removed.count && removed.items[j] != conjuncts.items[i])
            j++;
        if (j == removed.count)
            vector_push(opt->arena, &rest, conjuncts.items[i]);
    }
    return rest;
}

const Bitmap *bitmap_of_search(Optimizer *opt, const ScanFacts *facts, IndexSearch search)
{
    Bitmap *bitmap = ARENA_NEW(opt->arena, Bitmap);
    ScalarList implied = conjuncts_without(opt, search.implied, search.conjuncts);

    bitmap->search = search;
    bitmap->condition = build_and(opt, search.conditions);
    if (implied.count)
        bitmap->condition = scalar_and2(opt->pool, bitmap->condition, build_and(opt, implied));
    bitmap->decided = search.conjuncts;
    for (uint32_t i = 0; i < implied.count; i++)
        vector_push(opt->arena, &bitmap->decided, implied.items[i]);
    bitmap->probes = search.probes;
    bitmap->selectivity =
        index_selectivity(opt, facts->get, facts->stored, search.index, build_and(opt, search.conjuncts));
    bitmap->visited = search.bounding.count == search.conjuncts.count
                          ? bitmap->selectivity
                          : index_selectivity(opt, facts->get, facts->stored, search.index,
                                              build_and(opt, search.bounding));
    return bitmap;
}

static Bitmap *combine(Optimizer *opt, ScalarKind connective, const Bitmap *a, const Bitmap *b)
{
    Bitmap *bitmap = ARENA_NEW(opt->arena, Bitmap);
    double both = a->selectivity * b->selectivity;

    *bitmap =
        (Bitmap){ .connective = connective,
                  .operands = { a, b },
                  .condition = (connective == SCALAR_AND ? scalar_and2 : scalar_or2)(opt->pool, a->condition,
                                                                                     b->condition),
                  .selectivity = connective == SCALAR_AND ? both : a->selectivity + b->selectivity - both,
                  .visited = a->visited + b->visited,
                  .probes = a->probes + b->probes };
    for (uint32_t side = 0; side < 2 && connective == SCALAR_AND; side++)
        for (uint32_t i = 0; i < bitmap->operands[side]->decided.count; i++)
            vector_push(opt->arena, &bitmap->decided, bitmap->operands[side]->decided.items[i]);
    return bitmap;
}

double bitmap_cost(const CostModel *model, const ScanFacts *facts, const Bitmap *bitmap, double share)
{
    double rows = stats_rows(facts->stored);
    Volume stored = { rows * share * facts->kept, facts->stored_width };
    Volume found = { rows * share * fmin(bitmap->selectivity, facts->kept), facts->stored_width };

    return cost_bitmap_scan(model, stored, found, 1, bitmap->probes) +
           cost_filter(model, fmax(rows * share * fmin(bitmap->visited, facts->kept) - found.rows, 0), 1);
}

static const Bitmap *cheaper(Memo *memo, const ScanFacts *facts, const Bitmap *a, const Bitmap *b)
{
    const CostModel *model = memo_cost_model(memo);
    double share = facts->distribution.share;

    if (!a || !b)
        return a ? a : b;
    return bitmap_cost(model, facts, b, share) < bitmap_cost(model, facts, a, share) ? b : a;
}

/* Halves the arms, so that the tree stays shallow. Clears *exact when an arm needs a further test. */
static const Bitmap *find_for_arms(Memo *memo, const ScanFacts *facts, const Scalar *const *arms,
                                   uint32_t count, bool *exact)
{
    if (count == 1) {
        ScalarList conjuncts = scalar_conjuncts(memo->opt->pool, arms[0]);
        const Bitmap *bitmap = bitmap_find(memo, facts, conjuncts);

        *exact &= bitmap && !conjuncts_without(memo->opt, conjuncts, bitmap->decided).count;
        return bitmap;
    }

    const Bitmap *first = find_for_arms(memo, facts, arms, count / 2, exact);
    const Bitmap *rest =
        first ? find_for_arms(memo, facts, arms + count / 2, count - count / 2, exact) : NULL;
    return rest ? combine(memo->opt, SCALAR_OR, first, rest) : NULL;
}

static const Bitmap *find_for_disjunction(Memo *memo, const ScanFacts *facts, const Scalar *conjunct)
{
    bool exact = true;
    const Bitmap *found = find_for_arms(memo, facts, conjunct->args, conjunct->count, &exact);

    if (!found)
        return NULL;

    Bitmap *bitmap = arena_copy(memo->opt->arena, found, sizeof *found);
    bitmap->decided = (ScalarList){ 0 };
    if (exact)
        vector_push(memo->opt->arena, &bitmap->decided, conjunct);
    return bitmap;
}

/* A probed table is searched by the outer row, even where its own filter looks the better bargain. */
static bool is_of_use(const ScanFacts *facts, const Bitmap *bitmap, bool first)
{
    return !first || !facts->get->probed ||
           bitset_overlaps(bitmap->condition->columns, facts->get->props.outer);
}

static const Bitmap *find_single(Memo *memo, const ScanFacts *facts, ScalarList conjuncts, bool first)
{
    Optimizer *opt = memo->opt;
    const Bitmap *best = NULL;

    for (uint32_t number = 0; number < facts->get->table->relation->indexes.count; number++) {
        const MdIndex *index = index_of_search(opt, facts->get, number, facts->partial_index, conjuncts);
        IndexSearch search = index && hints_allow_index(opt, facts->get, index)
                                 ? index_match(opt, facts->get, index, conjuncts, true)
                                 : (IndexSearch){ 0 };
        bool filters = search.index && index_filters_alone(index) && (first || search.implied.count);
        const Bitmap *bitmap =
            search.conditions.count || filters ? bitmap_of_search(opt, facts, search) : NULL;

        if (bitmap && is_of_use(facts, bitmap, first))
            best = cheaper(memo, facts, best, bitmap);
    }
    for (uint32_t i = 0; i < conjuncts.count; i++) {
        const Scalar *conjunct = conjuncts.items[i];
        const Bitmap *bitmap = conjunct->kind == SCALAR_OR && conjunct->count <= OR_ARM_LIMIT
                                   ? find_for_disjunction(memo, facts, conjunct)
                                   : NULL;

        if (bitmap && is_of_use(facts, bitmap, first))
            best = cheaper(memo, facts, best, bitmap);
    }
    return best;
}

const Bitmap *bitmap_find(Memo *memo, const ScanFacts *facts, ScalarList conjuncts)
{
    gpos_check_stack(memo->opt->task);

    const Bitmap *best = find_single(memo, facts, conjuncts, conjuncts.items == facts->conjuncts.items);
    for (uint32_t operands = 1; best && best->decided.count && operands < AND_OPERAND_LIMIT; operands++) {
        ScalarList rest = conjuncts_without(memo->opt, conjuncts, best->decided);
        const Bitmap *more = rest.count ? find_single(memo, facts, rest, false) : NULL;
        const Bitmap *both = more ? combine(memo->opt, SCALAR_AND, best, more) : NULL;

        if (!both || cheaper(memo, facts, best, both) == best)
            break;
        best = both;
    }
    return best;
}
