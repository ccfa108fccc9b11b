/* Taking a view. Rows never change, so it only holds on to those that there are. */
#include "tools/mirror/view.h"

#include "tools/mirror/follower.h"

typedef struct Match {
    MirrorTable *table;
    Part part;
} Match;

static Match whole(MirrorTable *table)
{
    return (Match){ table, { .leaf_count = table->leaves.count } };
}

/* A minidump has no schemas. One from another database has other oids, so a name that only one table of this
 * database has will do. */
static Match find_match(const GPtrArray *tables, const MdRelation *relation)
{
    for (unsigned i = 0; i < tables->len; i++) {
        MirrorTable *table = tables->pdata[i];
        bool has_name = strcmp(table->relation.name, relation->name) == 0;

        if (has_name ? table->oid == relation->mdid.oid || !table->has_namesake
                     : !relation->mdid.oid && strcmp(table->name, relation->name) == 0)
            return whole(table);
        for (const Part *part = table->parts.items;
             table->parts.count && part < table->parts.items + table->parts.count; part++)
            if (part->oid == relation->mdid.oid && strcmp(part->name, relation->name) == 0)
                return (Match){ table, *part };
    }
    return (Match){ 0 };
}

static bool hold_rows(ViewedTable *viewed, Match match)
{
    const Leaf *leaves = match.table->leaves.items;
    uint32_t end = match.part.first_leaf + match.part.leaf_count;
    size_t count = 0;
    GHashTableIter each;

    for (uint32_t i = match.part.first_leaf; i < end; i++)
        for (uint32_t segment = 0; segment < match.table->segment_count; segment++)
            count += leaves[i].counts[segment];
    viewed->table = table_hold(match.table);
    viewed->rows = g_try_new(Row *, count + 1);
    for (uint32_t i = match.part.first_leaf; viewed->rows && i < end; i++) {
        if (!leaves[i].rows)
            continue;
        g_hash_table_iter_init(&each, leaves[i].rows);
        for (void *row; g_hash_table_iter_next(&each, &row, NULL);)
            for (uint32_t copy = 0; copy < ((Row *)row)->copies; copy++)
                viewed->rows[viewed->row_count++] = row_hold(row);
    }
    return viewed->rows;
}

static bool refuse(Wish *wish, ErrorKind kind, const char *table, const char *fault)
{
    wish->refusal.kind = kind;
    g_snprintf(wish->refusal.message, sizeof wish->refusal.message, "the mirror does not have \"%s\": %s",
               table, fault);
    return true;
}

bool view_answer(const Mirror *mirror, Wish *wish)
{
    const MirrorView *view = wish->view;
    g_autofree Match *matches = g_new(Match, view->count + 1);

    for (uint32_t i = 0; i < view->count; i++) {
        const char *name = view->tables[i].relation->name;

        matches[i] = find_match(mirror->replica.tables, view->tables[i].relation);
        if (matches[i].table ? matches[i].table->state == TABLE_COPYING : mirror->replica.wants_copy)
            return false;
        if (!matches[i].table)
            return refuse(wish, ERROR_INPUT, name, "it is not published, or several schemas have that name");
        if (matches[i].table->state == TABLE_FAILED)
            return refuse(wish, ERROR_UNSUPPORTED, name, matches[i].table->problem);
    }
    for (uint32_t i = 0; i < view->count; i++)
        if (!hold_rows(&view->tables[i], matches[i]))
            return refuse(wish, ERROR_MEMORY, view->tables[i].relation->name, "out of memory");
    return true;
}

static void release_view(void *argument)
{
    const MirrorView *view = argument;

    for (const ViewedTable *viewed = view->tables; viewed < view->tables + view->count; viewed++) {
        for (size_t i = 0; i < viewed->row_count; i++)
            row_release(viewed->rows[i]);
        g_free(viewed->rows);
        if (viewed->table)
            table_release(viewed->table);
    }
}

const MirrorView *mirror_view(Mirror *mirror, Session *session, const MdRelation *const *relations,
                              uint32_t count)
{
    MirrorView *view = ARENA_NEW(&session->arena, MirrorView);
    Wish wish = { WISH_VIEW, .view = view };

    *view = (MirrorView){ ARENA_ARRAY(&session->arena, ViewedTable, count), count };
    for (uint32_t i = 0; i < count; i++)
        view->tables[i].relation = relations[i];
    session_own(session, view, release_view);
    if (!mailbox_ask(&mirror->mailbox, &session->task, &wish))
        gpos_raise(&session->task, ERROR_HOST,
                   "the mirror is still copying or catching up; /v1/mirror shows how far");
    if (wish.refusal.kind)
        gpos_rethrow(&session->task, &wish.refusal);
    return view;
}
