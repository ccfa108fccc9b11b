/* /v1/catalogs. */
#include "naucrates/dxl/value.h"
#include "naucrates/dxl/writer.h"
#include "tools/json.h"
#include "tools/server/server.h"

enum { LONGEST_NAME = 128 };

const char *catalog_name_checked(Exchange *exchange, const char *name)
{
    size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.-");

    if (!length || length > LONGEST_NAME || name[length])
        gpos_raise(&exchange->session.task, ERROR_INPUT,
                   "a catalog's name is 1 to %d letters, digits, '_', '.' and '-'", LONGEST_NAME);
    return name;
}

static json_t *json_of_catalog(const char *name, uint32_t object_count)
{
    return json_pack("{ss sI}", "name", name, "objects", (json_int_t)object_count);
}

static void list_catalog(void *list, const Snapshot *snapshot)
{
    json_array_append_new(list, json_of_catalog(snapshot->name, snapshot->metadata->children.count));
}

void handle_list_catalogs(Exchange *exchange)
{
    json_t *reply = json_session_object(&exchange->session);
    json_t *list = json_array();

    store_visit(&exchange->server->store, list_catalog, list);
    json_object_set_new(reply, "catalogs", list);
    json_append_line(&exchange->session, &exchange->reply, reply, 0);
}

static const Snapshot *find_catalog(Exchange *exchange)
{
    const Snapshot *snapshot =
        store_find(&exchange->server->store, &exchange->session, exchange->captures[0]);

    if (!snapshot)
        exchange_refuse(exchange, MHD_HTTP_NOT_FOUND, "no such catalog", 0);
    return snapshot;
}

void handle_get_catalog(Exchange *exchange)
{
    const Snapshot *snapshot = find_catalog(exchange);

    if (!snapshot)
        return;
    exchange->content_type = MEDIA_XML;
    dxl_write_document(&exchange->reply, snapshot->metadata);
}

static void edit_catalog(Exchange *exchange, const StoreEdit *edit)
{
    uint32_t object_count = store_edit(&exchange->server->store, &exchange->session, edit);
    json_t *reply = json_session_value(&exchange->session, json_of_catalog(edit->name, object_count));

    json_append_line(&exchange->session, &exchange->reply, reply, 0);
}

static void add_objects(Exchange *exchange, bool keeps_objects)
{
    Minidump added = { 0 };
    StoreEdit edit = { catalog_name_checked(exchange, exchange->captures[0]), keeps_objects, &added, NULL };

    minidump_add_text(&exchange->session.arena, &added, "catalog", exchange->body->str, exchange->body->len);
    if (!added.metadata.count)
        gpos_raise(&exchange->session.task, ERROR_INPUT, "the request holds no metadata");
    edit_catalog(exchange, &edit);
}

void handle_put_catalog(Exchange *exchange)
{
    add_objects(exchange, false);
}

void handle_patch_catalog(Exchange *exchange)
{
    add_objects(exchange, true);
}

void handle_drop_catalog(Exchange *exchange)
{
    if (store_drop(&exchange->server->store, exchange->captures[0]))
        exchange->status = MHD_HTTP_NO_CONTENT;
    else
        exchange_refuse(exchange, MHD_HTTP_NOT_FOUND, "no such catalog", 0);
}

void handle_drop_object(Exchange *exchange)
{
    const char *text = exchange->captures[1];
    Mdid mdid;

    if (!mdid_parse(text, strlen(text), &mdid))
        gpos_raise(&exchange->session.task, ERROR_INPUT, "'%s' is not an Mdid", text);

    const Snapshot *snapshot = find_catalog(exchange);
    StoreEdit edit = { exchange->captures[0], true, NULL, mdid_text(&exchange->session.arena, mdid) };
    if (snapshot && g_hash_table_contains(snapshot->objects, edit.dropped_mdid))
        edit_catalog(exchange, &edit);
    else if (snapshot)
        exchange_refuse(exchange, MHD_HTTP_NOT_FOUND, "no such object", 0);
}
