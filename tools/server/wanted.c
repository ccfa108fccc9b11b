#include "tools/server/wanted.h"

#include "naucrates/dxl/value.h"

typedef struct Search {
    Arena *arena;
    GHashTable *supplied; /* the request's own objects, by the text of their Mdid */
    GHashTable *stored;   /* likewise, or NULL */
    GHashTable *seen;
    DxlNode *request;
    bool has_table;
} Search;

static void want_references(Search *search, const DxlNode *node);

static void want(Search *search, Mdid mdid, bool is_table)
{
    const char *text = mdid_text(search->arena, mdid);
    const DxlNode *object = g_hash_table_lookup(search->supplied, text);

    if (!mdid.oid || !g_hash_table_add(search->seen, (char *)text))
        return;
    if (!object && search->stored)
        object = g_hash_table_lookup(search->stored, text);
    if (!object) {
        dxl_set_text(search->arena, dxl_add_new(search->arena, search->request, DXL_Mdid), ATTR_Value, text);
        search->has_table = search->has_table || is_table;
    } else if (is_table) {
        want_references(search, object);
    }
}

/* Dropped columns keep their places, so a user column's place follows from its attribute number. */
static void want_statistics(Search *search, const DxlNode *table)
{
    const DxlNode *columns = dxl_find(table, DXL_Columns);
    Mdid mdid = dxl_mdid(table, ATTR_Mdid);

    mdid.kind = MDID_RELATION_STATS;
    want(search, mdid, false);
    mdid.kind = MDID_COLUMN_STATS;
    for (uint32_t i = 0; columns && i < columns->children.count; i++) {
        int64_t number = dxl_int(dxl_child(columns, i), ATTR_Attno);

        mdid.second = (uint32_t)(number - 1);
        if (number > 0)
            want(search, mdid, false);
    }
}

static void want_references(Search *search, const DxlNode *node)
{
    static const DxlKey keys[] = { ATTR_TypeMdid, ATTR_OperatorMdid, ATTR_FuncId, ATTR_AggMdid };

    gpos_check_stack(search->arena->task);
    switch (node->tag) {
    case DXL_TableDescriptor:
        want(search, dxl_mdid(node, ATTR_Mdid), true);
        want_statistics(search, node);
        break;
    case DXL_Partition:
    case DXL_IndexInfo:
    case DXL_CheckConstraint:
    case DXL_Trigger:
    case DXL_WindowFunc:
        want(search, dxl_mdid(node, ATTR_Mdid), node->tag == DXL_Partition);
        break;
    case DXL_SortingColumn:
        want(search, dxl_mdid(node, ATTR_SortOperatorMdid), false);
        break;
    default:
        break;
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (dxl_attr(node, keys[i]))
            want(search, dxl_mdid(node, keys[i]), false);
    }
    for (uint32_t i = 0; i < node->children.count; i++)
        want_references(search, dxl_child(node, i));
}

Wanted wanted_metadata(Session *session, const Snapshot *snapshot)
{
    const Minidump *input = session_input(session);
    Search search = { .arena = &session->arena,
                      .supplied = session_hash_table(session, g_str_hash, g_str_equal),
                      .stored = snapshot ? snapshot->objects : NULL,
                      .seen = session_hash_table(session, g_str_hash, g_str_equal),
                      .request = dxl_new(&session->arena, DXL_MDRequest) };

    for (uint32_t i = 0; i < input->metadata.count; i++) {
        const DxlNode *object = input->metadata.items[i];

        g_hash_table_insert(search.supplied, (char *)mdid_text(search.arena, dxl_mdid(object, ATTR_Mdid)),
                            (DxlNode *)object);
    }
    if (input->query)
        want_references(&search, input->query);
    return (Wanted){ search.request, search.has_table };
}
