/* EXPLAIN as Greenplum prints it. */
#include "tools/explain/render.h"

#include <math.h>

/* Columns. */
enum { DETAIL_INDENT = 2, INPUT_INDENT = 6 };
static const char ARROW[] = "->  ";

void append_estimates(Text *out, const PlanOperator *op)
{
    if (!op->has_estimates)
        return;
    text_append(out, "cost=");
    text_append_fixed(out, op->startup_cost, 2);
    text_append(out, "..");
    text_append_fixed(out, op->total_cost, 2);
    text_append(out, " rows=");
    text_append_fixed(out, op->rows > 0 ? fmax(op->rows, 1) : 0, 0);
    text_append(out, " width=");
    text_append_fixed(out, op->width, 0);
}

void append_actuals(Text *out, const PlanOperator *op)
{
    if (op->actual && op->actual->executions)
        text_printf(out, "actual rows=%" G_GUINT64_FORMAT " loops=%" G_GUINT64_FORMAT, op->actual->rows,
                    op->actual->executions);
    else if (op->actual)
        text_append(out, "never executed");
}

static void indent(Text *out, uint32_t columns)
{
    text_printf(out, "%*s", (int)columns, "");
}

static void append_title(Text *out, const PlanOperator *op)
{
    append_printable(out, op->title);
    if (op->senders)
        text_printf(out, " (slice%u; segments: %u)", op->slice, op->senders);
    if (op->has_estimates) {
        text_append(out, " (");
        append_estimates(out, op);
        text_append_char(out, ')');
    }
    if (op->actual) {
        text_append(out, " (");
        append_actuals(out, op);
        text_append_char(out, ')');
    }
    text_append_char(out, '\n');
}

static void append_detail(Text *out, uint32_t column, const char *label, const char *text)
{
    indent(out, column);
    text_printf(out, "%s: ", label);
    append_printable(out, text);
    text_append_char(out, '\n');
}

static void append_run_details(Text *out, uint32_t column, const OperatorCounters *actual)
{
    if (actual->partitions_total)
        append_detail(
            out, column,
            actual->node->tag == DXL_PartitionSelector ? "Partitions selected" : "Partitions scanned",
            arena_printf(out->arena, "%u (out of %u)", actual->partitions_chosen, actual->partitions_total));
    if (actual->bytes_moved)
        append_detail(out, column, "Bytes moved",
                      arena_printf(out->arena, "%" G_GUINT64_FORMAT, actual->bytes_moved));
}

static void append_details(Text *out, uint32_t column, const PlanOperator *op, bool verbose)
{
    for (uint32_t i = 0; verbose && i < op->outputs.count; i++) {
        indent(out, i ? 0 : column);
        text_append(out, i ? ", " : "Output: ");
        append_printable(out, op->outputs.items[i]);
        text_append(out, i + 1 == op->outputs.count ? "\n" : "");
    }
    for (uint32_t i = 0; i < op->details.count; i++)
        append_detail(out, column, op->details.items[i].label, op->details.items[i].text);
    if (op->actual)
        append_run_details(out, column, op->actual);
}

static void append_plan(Text *out, const PlanDescription *plan, bool verbose)
{
    uint32_t *columns =
        ARENA_ARRAY(out->arena, uint32_t, plan->operators.count); /* where each title starts */

    for (uint32_t i = 0; i < plan->operators.count; i++) {
        const PlanOperator *op = plan->operators.items[i];

        if (op->parent) {
            columns[i] = columns[op->parent->id];
            if (op->subplan) {
                columns[i] += DETAIL_INDENT;
                indent(out, columns[i]);
                append_printable(out, op->subplan);
                text_append_char(out, '\n');
            }
            columns[i] += INPUT_INDENT;
            indent(out, columns[i] - (uint32_t)strlen(ARROW));
            text_append(out, ARROW);
        }
        append_title(out, op);
        append_details(out, columns[i] + DETAIL_INDENT, op, verbose);
    }
    if (plan->direct_dispatch)
        append_detail(out, 0, "Direct dispatch", plan->direct_dispatch);
}

void render_text(Text *out, const Explanation *explanation)
{
    for (uint32_t i = 0; i < explanation->plans.count; i++) {
        const LabelledPlan *plan = &explanation->plans.items[i];

        if (explanation->plans.count > 1) {
            text_append(out, i ? "\n" : "");
            append_detail(out, 0, "Plan", plan->label);
        }
        append_plan(out, &plan->description, explanation->options->verbose);
        if (i == 0 && explanation->options->run) {
            text_append(out, "Execution Time: ");
            text_append_fixed(out, explanation->options->execute_ms, 3);
            text_append(out, " ms\n");
        }
    }
    if (explanation->report)
        render_report_text(out, explanation->report, explanation->options->verbose);
}
