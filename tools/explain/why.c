/* The search's report: why each operator of the plan won, which rules fired, and how much work was done. */
#include "tools/explain/render.h"

/* Per goal in text. The JSON has them all. */
enum { MOST_LOSERS_SHOWN = 5 };

static int compare_candidates(const void *a, const void *b)
{
    const ReportCandidate *left = *(const ReportCandidate *const *)a;
    const ReportCandidate *right = *(const ReportCandidate *const *)b;

    if (left->won != right->won)
        return left->won ? -1 : 1;
    if (left->cost != right->cost)
        return left->cost < right->cost ? -1 : 1;
    return (left > right) - (left < right);
}

/* The winner, then the losers from the cheapest up. */
static const ReportCandidate **rank_candidates(Arena *arena, const ReportGoal *goal)
{
    const ReportCandidate **ranked = ARENA_ARRAY(arena, const ReportCandidate *, goal->candidates.count);

    for (uint32_t i = 0; i < goal->candidates.count; i++)
        ranked[i] = &goal->candidates.items[i];
    qsort(ranked, goal->candidates.count, sizeof *ranked, compare_candidates);
    return ranked;
}

static void append_candidate(Text *out, const SearchReport *report, const ReportCandidate *candidate)
{
    text_append(out, candidate->won ? "  won   cost=" : "  lost  cost=");
    text_append_fixed(out, candidate->cost, 4);
    text_append(out, "  ");
    append_printable(out, candidate->name);
    for (uint32_t i = 0; i < candidate->inputs.count; i++) {
        ReportLink input = candidate->inputs.items[i];

        text_printf(out, i ? " and %u.%u " : " over %u.%u ", input.group, input.goal);
        append_printable(out, report->groups.items[input.group].goals.items[input.goal].requirement);
    }
    if (candidate->verdict)
        text_printf(out, "; %s", candidate->verdict);
    text_append_char(out, '\n');
}

static void append_goal(Text *out, const SearchReport *report, ReportLink link)
{
    const ReportGroup *group = &report->groups.items[link.group];
    const ReportGoal *goal = &group->goals.items[link.goal];
    const ReportCandidate **ranked = rank_candidates(out->arena, goal);
    uint32_t shown = MIN(goal->candidates.count, 1 + MOST_LOSERS_SHOWN);

    gpos_check_stack(out->arena->task);
    text_printf(out, "Goal %u.%u: ", link.group, link.goal);
    append_printable(out, group->expressions.count ? group->expressions.items[0] : "group");
    text_append(out, " (rows=");
    text_append_fixed(out, group->rows, 0);
    text_append(out, "), required: ");
    append_printable(out, goal->requirement);
    text_append_char(out, '\n');
    for (uint32_t i = 0; i < shown; i++)
        append_candidate(out, report, ranked[i]);
    if (shown < goal->candidates.count)
        text_printf(out, "  and %u dearer\n", goal->candidates.count - shown);
    for (uint32_t i = 0; shown && ranked[0]->won && i < ranked[0]->inputs.count; i++)
        append_goal(out, report, ranked[0]->inputs.items[i]);
}

static void append_tree(Text *out, char mark, const char *tree)
{
    for (size_t length; tree && *tree; tree += length + (tree[length] == '\n')) {
        length = strcspn(tree, "\n");
        text_printf(out, "    %c ", mark);
        append_printable(out, arena_strndup(out->arena, tree, length));
        text_append_char(out, '\n');
    }
}

void render_report_text(Text *out, const SearchReport *report, bool verbose)
{
    text_append(out, "\nWhy this plan won. Goal G.R is memo group G under its requirement R.\n");
    if (report->groups.count)
        append_goal(out, report, report->root);

    text_append(out, report->trace.count ? "\nRules, in order:\n" : "");
    for (uint32_t i = 0, repeats = 1; i < report->trace.count; i++, repeats++) {
        const ReportStep *step = &report->trace.items[i];

        if (!verbose && i + 1 < report->trace.count && strcmp(step->rule, step[1].rule) == 0)
            continue;
        text_printf(out, repeats > 1 ? "  %s (%u times)\n" : "  %s\n", step->rule, repeats);
        append_tree(out, '-', verbose ? step->before : NULL);
        append_tree(out, '+', verbose ? step->after : NULL);
        repeats = 0;
    }
    text_append(out, "\nSearch:\n");
    for (uint32_t i = 0; i < report->counters.count; i++)
        text_printf(out, "  %s: %" G_GUINT64_FORMAT "\n", report->counters.items[i].name,
                    report->counters.items[i].count);
}

static json_t *json_of_link(ReportLink link)
{
    return json_pack("[II]", (json_int_t)link.group, (json_int_t)link.goal);
}

/* JSON has no infinity, so such a cost is null. */
static json_t *json_of_candidate(const ReportCandidate *candidate)
{
    json_t *inputs = json_array();

    for (uint32_t i = 0; i < candidate->inputs.count; i++)
        json_array_append_new(inputs, json_of_link(candidate->inputs.items[i]));
    return json_pack("{so so? sb so so}", "name", json_of_text(candidate->name), "cost",
                     json_real(candidate->cost), "won", candidate->won, "verdict",
                     json_of_text(candidate->verdict), "inputs", inputs);
}

static json_t *json_of_group(const ReportGroup *group)
{
    json_t *goals = json_array();

    for (uint32_t i = 0; i < group->goals.count; i++) {
        const ReportGoal *goal = &group->goals.items[i];
        json_t *candidates = json_array();

        for (uint32_t j = 0; j < goal->candidates.count; j++)
            json_array_append_new(candidates, json_of_candidate(&goal->candidates.items[j]));
        json_array_append_new(goals, json_pack("{so so}", "requirement", json_of_text(goal->requirement),
                                               "candidates", candidates));
    }
    return json_pack("{so? so so}", "rows", json_real(group->rows), "expressions",
                     json_of_texts(group->expressions.items, group->expressions.count), "goals", goals);
}

json_t *render_report_json(const SearchReport *report)
{
    json_t *groups = json_array();
    json_t *trace = json_array();
    json_t *counters = json_object();

    for (uint32_t i = 0; i < report->groups.count; i++)
        json_array_append_new(groups, json_of_group(&report->groups.items[i]));
    for (uint32_t i = 0; i < report->trace.count; i++) {
        const ReportStep *step = &report->trace.items[i];

        json_array_append_new(trace,
                              json_pack("{ss so so}", "rule", step->rule, "before",
                                        json_of_text(step->before), "after", json_of_text(step->after)));
    }
    for (uint32_t i = 0; i < report->counters.count; i++)
        json_object_set_new(counters, report->counters.items[i].name,
                            json_integer((json_int_t)report->counters.items[i].count));
    return json_pack("{so so so so}", "root", json_of_link(report->root), "groups", groups, "trace", trace,
                     "counters", counters);
}
