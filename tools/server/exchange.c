/* A request's parameters, and the form of an error. */
#include "tools/json.h"
#include "tools/server/server.h"

static enum MHD_Result collect_parameter(void *pairs, enum MHD_ValueKind kind, const char *name,
                                         const char *value)
{
    (void)kind;
    g_ptr_array_add(pairs, (char *)name);
    g_ptr_array_add(pairs, (char *)(value ? value : ""));
    return MHD_YES;
}

static void release_array(void *array)
{
    g_ptr_array_unref(array);
}

/* Names and values in turn. They are gathered first because nothing may raise inside the library's loop. */
static const GPtrArray *all_parameters(Exchange *exchange)
{
    if (!exchange->parameters) {
        exchange->parameters = session_own(&exchange->session, g_ptr_array_new(), release_array);
        MHD_get_connection_values(exchange->connection, MHD_GET_ARGUMENT_KIND, collect_parameter,
                                  exchange->parameters);
    }
    return exchange->parameters;
}

char **exchange_parameters(Exchange *exchange, const char *name)
{
    const GPtrArray *pairs = all_parameters(exchange);
    VECTOR(char *) values = { 0 };

    for (unsigned i = 0; i < pairs->len; i += 2) {
        if (strcmp(pairs->pdata[i], name) == 0)
            vector_push(&exchange->session.arena, &values, pairs->pdata[i + 1]);
    }
    vector_push(&exchange->session.arena, &values, NULL);
    return values.items;
}

const char *exchange_parameter(Exchange *exchange, const char *name)
{
    char **values = exchange_parameters(exchange, name);

    return *values ? values[g_strv_length(values) - 1] : NULL;
}

bool exchange_flag(Exchange *exchange, const char *name)
{
    const char *value = exchange_parameter(exchange, name);

    if (value && strcmp(value, "true") != 0 && strcmp(value, "false") != 0)
        gpos_raise(&exchange->session.task, ERROR_INPUT, "the parameter '%s' must be true or false", name);
    return g_strcmp0(value, "true") == 0;
}

void exchange_check_parameters(Exchange *exchange)
{
    const GPtrArray *pairs = all_parameters(exchange);
    const char *const *known = exchange->route->parameters;

    for (unsigned i = 0; known && i < pairs->len; i += 2) {
        const char *name = pairs->pdata[i];

        if (*name && !g_strv_contains(known, name))
            gpos_raise(&exchange->session.task, ERROR_INPUT, "unknown parameter '%s'", name);
    }
}

/* The session's arena is not used, as its running out may be the very error. */
void exchange_refuse(Exchange *exchange, unsigned status, const char *message, uint32_t line)
{
    json_t *error = json_session_object(&exchange->session);

    json_object_set_new(error, "error", json_of_text(message));
    if (line)
        json_object_set_new(error, "line", json_integer(line));

    char *json = session_own(&exchange->session, json_dumps(error, 0), free);
    char *text = session_own(&exchange->session, g_strconcat(json ? json : "{}", "\n", NULL), g_free);
    exchange->status = status;
    exchange->content_type = MEDIA_JSON;
    exchange->reply = (Text){ .bytes = text, .length = strlen(text) };
}
