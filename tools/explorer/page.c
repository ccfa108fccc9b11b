#include "tools/explorer/page.h"

#include "tools/resource.h"

extern const Resource explorer_resources[];

/* In JSON a "<" can only be inside a string, where an escape keeps it from closing the script element. */
static void append_data(Session *session, Text *out, const json_t *data)
{
    Text json = { .arena = &session->arena };

    json_append_line(session, &json, data, 0);
    for (const char *c = json.bytes; *c; c++) {
        if (*c == '<')
            text_append(out, "\\u003c");
        else
            text_append_char(out, *c);
    }
}

/* The template says {{NAME}} where a file of this folder goes, and {{data}}. */
void explorer_append_page(Session *session, Text *out, const json_t *data)
{
    const char *rest = resource_find(explorer_resources, "page.html");

    for (const char *mark; (mark = strstr(rest, "{{"));) {
        const char *end = strstr(mark, "}}");
        const char *name = arena_strndup(&session->arena, mark + 2, (size_t)(end - mark - 2));

        text_append_bytes(out, rest, (size_t)(mark - rest));
        if (strcmp(name, "data") == 0)
            append_data(session, out, data);
        else
            text_append(out, resource_find(explorer_resources, name));
        rest = end + 2;
    }
    text_append(out, rest);
}
