/* minke explain: a plan for people. */
#include "tools/explain/explain.h"
#include "tools/command/command.h"

/* A plan can be shown with no query, whether it comes as the input or through --plan. */
static const char *load(Invocation *invocation, const char *choice)
{
    Session *session = invocation->session;

    if (choice && strcmp(choice, "recorded") != 0 && !invocation->operands[0] && !invocation->sql) {
        session_add_file(session, choice);
        return "recorded";
    }
    invocation_load(invocation);
    return explain_choice(session, choice);
}

static ExitStatus explain(Invocation *invocation)
{
    Session *session = invocation->session;
    const char *format = NULL;
    const char *choice = NULL;
    const char *output = NULL;
    gboolean verbose = false;
    gboolean why = false;
    ExplainOptions options = { 0 };
    const GOptionEntry table[] = {
        OPTION_TEXT("format", 'f', &format, "FORMAT", "text (the default), json, dot or html"),
        OPTION_TEXT("plan", 0, &choice, "P", "show the plan in the file P, or the 'recorded' one"),
        OPTION_LIST("compare", 0, &options.comparisons, "WHAT",
                    "also show the 'recorded' plan, or the plan under NAME=VALUE"),
        OPTION_FLAG("why", 0, &why, "show what each operator beat, the rules that fired, and counters"),
        OPTION_FLAG("verbose", 'v', &verbose,
                    "also show output columns and, with --why, what each rule changed"),
        OPTION_TEXT("output", 'o', &output, "OUT", "write to OUT instead of standard output"),
        OPTIONS_DATABASE(invocation, HELP_FOR_PLANNING_DATABASE),
        { 0 },
    };
    Text out = { .arena = &session->arena };

    invocation_parse(invocation, table);
    invocation_require_sql_with_db(invocation);
    options.format = explain_format_from_name(session, format);
    options.verbose = verbose;
    options.why = why;
    explain_plan(session, &out, invocation_plan(invocation, load(invocation, choice)), &options);
    invocation_write(invocation, output, out.bytes, out.length);
    return EXIT_DONE;
}

const Command explain_command = {
    .name = "explain",
    .operands = "FILE...",
    .summary = "Show a plan as Greenplum's EXPLAIN would, or as JSON, DOT or a web page.",
    .details =
        "Rows are totals over all segments. The html format is the plan explorer, one self-contained page.",
    .run = explain,
};
