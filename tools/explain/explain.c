#include "tools/explain/render.h"
#include "tools/explorer/page.h"

ExplainFormat explain_format_from_name(Session *session, const char *name)
{
    static const char *const names[] = {
        [EXPLAIN_TEXT] = "text", [EXPLAIN_JSON] = "json", [EXPLAIN_DOT] = "dot", [EXPLAIN_HTML] = "html"
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!name || g_ascii_strcasecmp(name, names[i]) == 0)
            return (ExplainFormat)i;
    }
    gpos_raise(&session->task, ERROR_INPUT, "unknown format '%s'; choose text, json, dot or html", name);
}

const char *explain_choice(Session *session, const char *choice)
{
    const Minidump *input = session_input(session);

    return !choice && !input->query && (input->plan || input->plan_defect) ? "recorded" : choice;
}

static void add_plan(Explanation *explanation, const char *label, const DxlNode *plan, const RunResult *run)
{
    Session *session = explanation->session;

    vector_push(&session->arena, &explanation->plans,
                (LabelledPlan){ label, plan_describe(session, plan, run) });
}

static void add_recorded_plan(Session *session, void *explanation)
{
    add_plan(explanation, "Recorded", session_plan(session, "recorded"), NULL);
}

/* Nobody asked for this plan, so a fault in it is only a warning. */
static void offer_recorded_plan(Explanation *explanation)
{
    Session *session = explanation->session;
    Error error;

    if (session_try(session, add_recorded_plan, explanation, &error))
        return;
    if (error.kind == ERROR_CANCELLED || error.kind == ERROR_MEMORY)
        gpos_rethrow(&session->task, &error);
    vector_push(&session->arena, &explanation->warnings,
                arena_printf(&session->arena, "the recorded plan cannot be shown: %s", error.message));
}

static void add_comparison(Explanation *explanation, const char *comparison)
{
    Session *session = explanation->session;
    Assignments settings = { 0 };
    char *rest = NULL;

    if (strcmp(comparison, "recorded") == 0) {
        add_recorded_plan(session, explanation);
        return;
    }
    for (char *word = strtok_r(arena_strdup(&session->arena, comparison), " ", &rest); word;
         word = strtok_r(NULL, " ", &rest))
        vector_push(&session->arena, &settings, word);
    add_plan(explanation, comparison, session_plan_with(session, settings), NULL);
}

static Explanation gather_plans(Session *session, const DxlNode *plan, const ExplainOptions *options)
{
    const Minidump *input = session_input(session);
    Explanation explanation = { .session = session, .options = options };
    bool is_ours = plan == minke_plan_tree(session->job);
    bool shows_recorded = plan == input->plan;
    bool explores = options->explores || options->format == EXPLAIN_HTML;
    const char *warning;

    if (options->why && (!is_ours || options->format == EXPLAIN_DOT))
        gpos_raise(&session->task, ERROR_INPUT, "'why' needs Minke's own plan, and a format other than dot");
    add_plan(&explanation, is_ours ? "Minke" : shows_recorded ? "Recorded" : plan->file, plan, options->run);
    for (size_t i = 0; is_ours && (warning = minke_warning(session->job, i)); i++)
        vector_push(&session->arena, &explanation.warnings, warning);
    for (char **comparison = options->comparisons; comparison && *comparison; comparison++) {
        add_comparison(&explanation, *comparison);
        shows_recorded = shows_recorded || strcmp(*comparison, "recorded") == 0;
    }
    if (explores && !shows_recorded && (input->plan || input->plan_defect))
        offer_recorded_plan(&explanation);
    if (is_ours && (explores || options->why))
        explanation.report = session_report(session);
    return explanation;
}

void explain_plan(Session *session, Text *out, const DxlNode *plan, const ExplainOptions *options)
{
    Explanation explanation = gather_plans(session, plan, options);

    switch (options->format) {
    case EXPLAIN_TEXT:
        render_text(out, &explanation);
        break;
    case EXPLAIN_JSON:
        json_append_line(session, out, render_json(&explanation), 2);
        break;
    case EXPLAIN_DOT:
        render_dot(out, &explanation);
        break;
    case EXPLAIN_HTML:
        explorer_append_page(session, out, render_json(&explanation));
        break;
    }
}
