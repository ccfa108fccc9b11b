/* A plan for Graphviz: rows flow upward, and each slice is a cluster. */
#include "tools/explain/render.h"

#include <math.h>

/* Characters. A longer line is cut, as it would make its box wider than the rest of the picture. */
enum { LONGEST_LINE = 90 };

/* Graphviz gives a meaning to quotes, backslashes and HTML entities. */
static void append_line(Text *out, const char *line)
{
    Text printable = { .arena = out->arena };

    append_printable(&printable, line);

    const char *text = text_string(&printable);
    const char *end = g_utf8_offset_to_pointer(text, MIN(g_utf8_strlen(text, -1), LONGEST_LINE));
    for (; text < end; text++) {
        if (*text == '"' || *text == '\\')
            text_append_char(out, '\\');
        text_append_char(out, *text);
        if (*text == '&')
            text_append(out, "amp;");
    }
    text_append(out, *end ? "...\\l" : "\\l");
}

static void append_node(Text *out, uint32_t plan, const PlanOperator *op, bool verbose)
{
    text_printf(out, "    subgraph cluster_%u_%u { p%u_%u [%slabel=\"", plan, op->slice, plan, op->id,
                op->senders ? "fillcolor=\"#ffe9c7\" " : "");
    append_line(out, op->title);
    append_estimates(out, op);
    text_append(out, op->has_estimates ? "\\l" : "");
    append_actuals(out, op);
    text_append(out, op->actual ? "\\l" : "");
    for (uint32_t i = 0; verbose && i < op->outputs.count; i++)
        append_line(out, arena_printf(out->arena, "%s %s", i ? "   " : "Output:", op->outputs.items[i]));
    for (uint32_t i = 0; i < op->details.count; i++)
        append_line(
            out, arena_printf(out->arena, "%s: %s", op->details.items[i].label, op->details.items[i].text));
    text_append(out, "\"] }\n");
}

static void append_edges(Text *out, uint32_t plan, const PlanOperator *op)
{
    if (op->parent) {
        text_printf(out, "    p%u_%u -> p%u_%u [dir=back penwidth=", plan, op->parent->id, plan, op->id);
        text_append_fixed(out, 1 + log10(fmin(fmax(op->rows, 1), 1e12)) / 2, 1);
        if (op->subplan) {
            text_append(out, " style=dotted label=\"");
            append_line(out, op->subplan);
            text_append_char(out, '"');
        }
        text_append(out, "]\n");
    }
    for (uint32_t i = 0; i < op->selectors.count; i++)
        text_printf(out, "    p%u_%u -> p%u_%u [style=dashed color=\"#1a7f5a\" constraint=false]\n", plan,
                    op->selectors.items[i]->id, plan, op->id);
}

void render_dot(Text *out, const Explanation *explanation)
{
    text_append(out,
                "digraph plan {\n"
                "  graph [fontname=Helvetica fontsize=11 color=gray labeljust=l]\n"
                "  node [shape=box style=\"rounded,filled\" fillcolor=white fontname=Helvetica fontsize=11]\n"
                "  edge [fontname=Helvetica fontsize=10 color=gray40]\n");
    for (uint32_t i = 0; i < explanation->plans.count; i++) {
        const PlanDescription *plan = &explanation->plans.items[i].description;

        text_printf(out, "  subgraph cluster_%u {\n    label=\"", i);
        append_line(out, explanation->plans.items[i].label);
        text_append(out, "\"\n");
        for (uint32_t slice = 0; slice < plan->slice_count; slice++)
            text_printf(out, "    subgraph cluster_%u_%u { label=slice%u style=dashed }\n", i, slice, slice);
        for (uint32_t j = 0; j < plan->operators.count; j++)
            append_node(out, i, plan->operators.items[j], explanation->options->verbose);
        for (uint32_t j = 0; j < plan->operators.count; j++)
            append_edges(out, i, plan->operators.items[j]);
        text_append(out, "  }\n");
    }
    text_append(out, "}\n");
}
