/* minke settings: the names that --set takes. */
#include "tools/command/command.h"
#include "tools/json.h"

static ExitStatus list_settings(Invocation *invocation)
{
    Session *session = invocation->session;
    gboolean json = false, rules = false;
    const GOptionEntry options[] = { OPTION_FLAG("json", 0, &json, "print a line of JSON per setting"),
                                     OPTION_FLAG("rules", 0, &rules,
                                                 "list the names that disable_rule takes"),
                                     { 0 } };
    Text out = { .arena = &session->arena };
    MinkeSetting setting;

    invocation_parse(invocation, options);
    if (invocation->operands[0])
        gpos_raise(&session->task, ERROR_INPUT, "'minke settings' takes no operand");
    if (rules && json)
        gpos_raise(&session->task, ERROR_INPUT, "--json does not go with --rules");
    for (size_t i = 0; rules && minke_rule_name(i); i++)
        text_printf(&out, "%s\n", minke_rule_name(i));
    for (size_t i = 0; !rules && minke_describe_setting(i, &setting); i++) {
        if (json)
            json_append_line(session, &out, json_session_value(session, json_of_setting(&setting)), 0);
        else
            text_printf(&out, "%s = %s  (%s)\n    %s\n", setting.name, setting.standard, setting.values,
                        setting.meaning);
    }
    invocation_write(invocation, NULL, out.bytes, out.length);
    return EXIT_DONE;
}

const Command settings_command = {
    .name = "settings",
    .operands = "",
    .summary = "List the settings that --set takes, with their defaults.",
    .run = list_settings,
};
