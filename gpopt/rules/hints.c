#include "gpopt/rules/hints.h"

#include "gpopt/physical/scan.h"

#include <math.h>

/* Penalties per hint, so that a hint overrules the settings. */
enum { HINT_WEIGHT = 8 };

static uint32_t hint_count(const Optimizer *opt)
{
    return opt->hints ? opt->hints->count : 0;
}

static bool names_index(const Hint *hint, const MdIndex *index)
{
    return !hint->index || (index && !strcmp(hint->index, index->name));
}

static bool is_scan(const Physical *physical)
{
    return physical_ops(physical->op) == &scan_ops;
}

static bool concerns(const Hint *hint, const Physical *physical)
{
    if (!physical->member || hint->aliases != group_props(physical->member->group)->aliases)
        return false;
    return hint->kind == HINT_SCAN ? is_scan(physical)
                                   : hint->kind != HINT_ROWS && physical_ops(physical->op) == &join_ops;
}

static bool follows(const Hint *hint, const Physical *physical)
{
    if (hint->kind == HINT_ORDER) {
        uint64_t outer = group_props(physical->inputs[0])->aliases;

        return outer == hint->outer || (!hint->directed && outer == (hint->aliases & ~hint->outer));
    }

    /* A bitmap scan is built from the indexes that hints allow. */
    const Bitmap *searched =
        hint->kind == HINT_SCAN && physical->op != PLAN_BITMAP_SCAN ? physical->scan->searched : NULL;
    if (hint->against)
        return physical->op != hint->op;
    return physical->op == hint->op && (!searched || names_index(hint, searched->search.index));
}

uint32_t hints_against(const Optimizer *opt, const Physical *physical)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < hint_count(opt); i++)
        count += concerns(&opt->hints->items[i], physical) && !follows(&opt->hints->items[i], physical);
    return count * HINT_WEIGHT;
}

bool hints_allow_index(const Optimizer *opt, const Expr *get, const MdIndex *index)
{
    for (uint32_t i = 0; i < hint_count(opt); i++) {
        const Hint *hint = &opt->hints->items[i];

        if (hint->kind == HINT_SCAN && hint->aliases == get->props.aliases && hint->op == PLAN_BITMAP_SCAN &&
            !hint->against && !names_index(hint, index))
            return false;
    }
    return true;
}

bool hints_give_order(const Optimizer *opt, uint64_t aliases)
{
    for (uint32_t i = 0; i < hint_count(opt); i++)
        if (opt->hints->items[i].kind == HINT_ORDER && !(opt->hints->items[i].aliases & ~aliases))
            return true;
    return false;
}

double hints_adjust_rows(const Optimizer *opt, uint64_t aliases, double rows)
{
    for (uint32_t i = 0; i < hint_count(opt); i++) {
        Hint *hint = &opt->hints->items[i];

        if (hint->kind == HINT_ROWS && hint->aliases == aliases) {
            rows = fmax(1, rows * hint->factor + hint->addend);
            hint->honoured = true;
        }
    }
    return rows;
}

static void note_honoured(Optimizer *opt, const Plan *plan)
{
    const Physical *physical = plan->physical;

    gpos_check_stack(opt->task);
    for (uint32_t i = 0; i < opt->hints->count; i++)
        opt->hints->items[i].honoured |=
            concerns(&opt->hints->items[i], physical) && follows(&opt->hints->items[i], physical);
    for (uint32_t i = 0;
         i < physical->input_count + physical_subplan_count(physical) && physical->op != PLAN_CONSUMER; i++)
        note_honoured(opt, plan->inputs[i]);
}

void hints_check(Optimizer *opt, const Plan *plan)
{
    const char *last = NULL; /* a join order is several hints with one text */

    if (!hint_count(opt))
        return;
    note_honoured(opt, plan);
    for (uint32_t i = 0; i < opt->hints->count; i++) {
        const Hint *hint = &opt->hints->items[i];

        if (hint->honoured || hint->text == last)
            continue;
        last = hint->text;
        vector_push(opt->arena, &opt->warnings,
                    arena_printf(opt->arena, "the hint %s cannot be applied", hint->text));
    }
}
