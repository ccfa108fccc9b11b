#include "tools/verdict.h"

#include "executor/executor.h"
#include "executor/load.h"
#include "naucrates/dxl/writer.h"

#include <errno.h>

typedef struct Inquiry {
    Session *session;
    VerifyOptions options;
    GHashTable *seen; /* the plans tried so far, without their costs, as text */
    Verdict verdict;
} Inquiry;

static bool host_checks_constraints(const Minidump *input)
{
    const DxlNode *hint = minidump_config_part(input, DXL_Hint);

    for (uint32_t i = 0; i < input->settings.count; i++)
        if (dxl_text_is(input->settings.items[i], ATTR_Name, "enforce_constraints"))
            return true;
    return input->dialect == DIALECT_POSTGRES ||
           (hint && !dxl_flag_or(hint, ATTR_EnforceConstraintsOnDML, true));
}

static const DxlNode *without_costs(Arena *arena, const DxlNode *node)
{
    DxlNode *copy = dxl_new_like(arena, node);

    gpos_check_stack(arena->task);
    dxl_unset(copy, ATTR_Id);
    dxl_unset(copy, ATTR_SpaceSize);
    for (uint32_t i = 0; i < node->children.count; i++)
        if (dxl_child(node, i)->tag != DXL_Properties)
            dxl_add(arena, copy, without_costs(arena, dxl_child(node, i)));
    return copy;
}

static bool is_new_plan(Inquiry *inquiry, const DxlNode *plan)
{
    Text text = { .arena = &inquiry->session->arena };

    dxl_write_element(&text, without_costs(text.arena, plan));
    return g_hash_table_add(inquiry->seen, text.bytes);
}

static VerifyReport try_plan(Inquiry *inquiry, const DxlNode *plan)
{
    Session *session = inquiry->session;

    inquiry->verdict.plans++;
    inquiry->options.segment_count = executor_segment_count(&session->task, plan, session_input(session));
    return verify_plan(&session->arena, session_catalog(session),
                       minidump_require_query(&session->task, session_input(session)), plan,
                       &inquiry->options);
}

static void try_variant(Inquiry *inquiry, const char *setting)
{
    if (inquiry->verdict.report.status == VERIFY_DIFFERS)
        return;

    const DxlNode *plan = session_plan_with(inquiry->session, (Assignments){ &setting, 1, 0 });
    VerifyReport report = is_new_plan(inquiry, plan) ? try_plan(inquiry, plan) : (VerifyReport){ VERIFY_OK };
    if (report.status == VERIFY_DIFFERS)
        inquiry->verdict = (Verdict){ report, plan, setting, inquiry->verdict.plans };
}

static void try_without_each(Inquiry *inquiry)
{
    Arena *arena = &inquiry->session->arena;
    MinkeSetting setting;

    for (size_t i = 0; minke_describe_setting(i, &setting); i++)
        if (g_str_has_prefix(setting.name, "enable_"))
            try_variant(inquiry, arena_printf(arena, "%s=off", setting.name));
    for (size_t i = 0; minke_rule_name(i); i++)
        try_variant(inquiry, arena_printf(arena, "disable_rule=%s", minke_rule_name(i)));
}

/* Many seeds give the same plan, and a simple query has only a few. */
static void try_losing_plans(Inquiry *inquiry, uint32_t count)
{
    enum { SEEDS_PER_PLAN = 4 };
    uint32_t goal = inquiry->verdict.plans + count;

    for (uint32_t seed = 1; seed <= SEEDS_PER_PLAN * count && inquiry->verdict.plans < goal; seed++)
        try_variant(inquiry, arena_printf(&inquiry->session->arena, "cost_noise_seed=%u", seed));
}

Verdict verdict_reach(Session *session, const VerdictRequest *request)
{
    const Minidump *input = session_input(session);
    Inquiry inquiry = { session, request->options, session_hash_table(session, g_str_hash, g_str_equal) };

    inquiry.verdict.plan = session_plan(session, request->plan);
    inquiry.options.host_checks_constraints = host_checks_constraints(input);
    inquiry.verdict.report = try_plan(&inquiry, inquiry.verdict.plan);
    if (request->without_each || request->losing_plans)
        is_new_plan(&inquiry, inquiry.verdict.plan);
    if (request->without_each)
        try_without_each(&inquiry);
    try_losing_plans(&inquiry, request->losing_plans);
    return inquiry.verdict;
}

const char *verdict_status_name(const Verdict *verdict, const Error *error)
{
    if (error)
        return error->kind == ERROR_UNSUPPORTED ? "unsupported" : "error";
    return verify_status_name(verdict->report.status);
}

json_t *verdict_to_json(Session *session, const char *file, const Verdict *verdict, const Error *error)
{
    json_t *line = json_session_object(session);
    VerifyReport report = error ? (VerifyReport){ .reason = error->message } : verdict->report;

    json_object_set_new(line, "file", json_of_text(file));
    json_object_update_new(
        line, json_pack("{ss sI sI sI sI sI}", "status", verdict_status_name(verdict, error), "rows",
                        (json_int_t)report.rows, "trials", (json_int_t)report.trials, "compared",
                        (json_int_t)report.compared, "plans", (json_int_t)(error ? 0 : verdict->plans),
                        "partitions_scanned", (json_int_t)report.partitions_scanned));
    if (report.reason)
        json_object_set_new(line, "message", json_of_text(report.reason));
    if (error && error->line)
        json_object_set_new(line, "line", json_integer(error->line));
    if (!error && verdict->variant)
        json_object_set_new(line, "variant", json_of_text(verdict->variant));
    if (report.details)
        json_object_set_new(line, "details", json_of_text(report.details));
    return line;
}

static void save_text(Session *session, const char *folder, const char *name, const Text *text)
{
    const char *path = arena_printf(&session->arena, "%s/%s", folder, name);

    if (!g_file_set_contents_full(path, text_string(text), (gssize)text->length, G_FILE_SET_CONTENTS_NONE,
                                  0666, NULL))
        gpos_raise(&session->task, ERROR_INPUT, "cannot write %s: %s", path, g_strerror(errno));
}

const char *verdict_save_reproducer(Session *session, const Verdict *verdict, const char *parent)
{
    Arena *arena = &session->arena;
    const Database *database = verdict->report.database;
    Minidump dump = *session_input(session);
    char *name = session_own(session, g_path_get_basename(dump.file ? dump.file : "query"), g_free);
    char *folder = arena_printf(arena, "%s/%.*s-XXXXXX", parent, (int)MIN(strcspn(name, "."), 100), name);
    Text document = { .arena = arena }, report = { .arena = arena };

    if (g_mkdir_with_parents(parent, 0777) != 0 || !g_mkdtemp(folder))
        gpos_raise(&session->task, ERROR_INPUT, "cannot make a folder in %s: %s", parent, g_strerror(errno));
    dump.plan = verdict->plan;
    dxl_write_document(&document, minidump_to_tree(arena, &dump));
    save_text(session, folder, "query.mdp", &document);
    for (uint32_t i = 0; i < database->tables.count; i++)
        save_table(arena, database->tables.items[i], folder);
    text_printf(&report,
                "differs: %s\n\n%s\nTo replay it, in this folder:\n"
                "  minke verify query.mdp --plan recorded --data .\n"
                "  minke run query.mdp --plan recorded --data . --analyze\n",
                verdict->report.reason, verdict->report.details);
    save_text(session, folder, "report.txt", &report);
    return folder;
}
