#include "tools/options.h"

#include <stdio.h>

static void print_options(const GOptionEntry *table)
{
    for (const GOptionEntry *option = table; option->long_name; option++) {
        const char *placeholder = option->arg_description ? option->arg_description : "";
        g_autofree char *spelling = g_strdup_printf("--%s %s", option->long_name, placeholder);

        if (option->short_name)
            printf("  -%c, ", option->short_name);
        else
            printf("      ");
        printf("%-22s%s\n", spelling, option->description);
    }
}

static void print_help(const Usage *usage, const GOptionEntry *standard)
{
    printf("Usage: %s [OPTION...]%s%s\n%s\n\nOptions:\n", usage->program, *usage->operands ? " " : "",
           usage->operands, usage->summary);
    for (const GOptionEntry *const *table = usage->tables; *table; table++)
        print_options(*table);
    print_options(standard);
    if (usage->details)
        printf("\n%s\n", usage->details);
}

static void release_list(void *list)
{
    g_strfreev(list);
}

static void own_values(Session *session, const GOptionEntry *table)
{
    for (const GOptionEntry *option = table; option->long_name; option++) {
        if (option->arg == G_OPTION_ARG_FILENAME)
            session_own(session, *(char **)option->arg_data, g_free);
        else if (option->arg == G_OPTION_ARG_FILENAME_ARRAY)
            session_own(session, *(char ***)option->arg_data, release_list);
    }
}

/* Whether the argument starts with "-X", where X is an option that takes a value. */
static bool starts_with_letter_option(const Usage *usage, const char *argument)
{
    for (const GOptionEntry *const *table = usage->tables; *table; table++) {
        for (const GOptionEntry *option = *table; option->long_name; option++) {
            if (argument[0] == '-' && option->short_name && option->short_name == argument[1])
                return option->arg != G_OPTION_ARG_NONE;
        }
    }
    return false;
}

/* GLib takes "-j 4" but not "-j4". */
static char **detach_values(Arena *arena, const Usage *usage, char **arguments)
{
    VECTOR(char *) words = { 0 };
    bool has_ended = false;

    for (; *arguments; arguments++) {
        char *word = *arguments;

        has_ended = has_ended || strcmp(word, "--") == 0;
        if (!has_ended && starts_with_letter_option(usage, word) && word[2]) {
            vector_push(arena, &words, arena_strndup(arena, word, 2));
            word += 2;
        }
        vector_push(arena, &words, word);
    }
    vector_push(arena, &words, NULL);
    return words.items;
}

char **options_parse(Session *session, const Usage *usage, char **arguments)
{
    arguments = detach_values(&session->arena, usage, arguments);

    gboolean help = false;
    gboolean version = false;
    char **operands = NULL;
    const GOptionEntry standard[] = {
        OPTION_FLAG("help", 'h', &help, "show this help"),
        OPTION_FLAG("version", 0, &version, "show the version"),
        { 0 },
    };
    const GOptionEntry rest[] = { OPTION_LIST(G_OPTION_REMAINING, 0, &operands, NULL, NULL), { 0 } };
    GOptionContext *parser = g_option_context_new(NULL);
    GError *fault = NULL;
    int count = (int)g_strv_length(arguments);

    g_option_context_set_help_enabled(parser, false);
    g_option_context_add_main_entries(parser, standard, NULL);
    g_option_context_add_main_entries(parser, rest, NULL);
    for (const GOptionEntry *const *table = usage->tables; *table; table++)
        g_option_context_add_main_entries(parser, *table, NULL);
    g_option_context_parse(parser, &count, &arguments, &fault);
    g_option_context_free(parser);
    if (fault) {
        char *message = session_own(session, g_strdup(fault->message), g_free);

        /* An unknown option is quoted whole, and its value may be a password. */
        if (fault->code == G_OPTION_ERROR_UNKNOWN_OPTION)
            message[strcspn(message, "=")] = '\0';
        g_error_free(fault);
        gpos_raise(&session->task, ERROR_INPUT, "%s; see '%s --help'", message, usage->program);
    }

    own_values(session, rest);
    for (const GOptionEntry *const *table = usage->tables; *table; table++)
        own_values(session, *table);
    if (help)
        print_help(usage, standard);
    else if (version)
        printf("minke %s\n", minke_version());
    if (help || version)
        exit(EXIT_SUCCESS);
    return operands ? operands : ARENA_NEW(&session->arena, char *);
}

uint32_t option_number(Session *session, const char *name, const char *text, uint32_t least, uint32_t most,
                       uint32_t absent)
{
    guint64 number = absent;

    if (text && !g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL))
        gpos_raise(&session->task, ERROR_INPUT, "%s takes a whole number from %u to %u, not '%s'", name,
                   least, most, text);
    return (uint32_t)number;
}
