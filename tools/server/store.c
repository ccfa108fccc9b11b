#include "tools/server/store.h"

#include "naucrates/dxl/reader.h"
#include "naucrates/dxl/value.h"

/* Bytes of decoded objects that a snapshot may keep beyond the size of their DXL. */
enum { CACHE_ALLOWANCE = 256 << 10 };

static size_t cache_capacity(const Snapshot *snapshot)
{
    return snapshot->arena.size + CACHE_ALLOWANCE;
}

static size_t charge_of(const Snapshot *snapshot)
{
    return snapshot->arena.size + cache_capacity(snapshot);
}

static void clear_snapshot(void *memory)
{
    Snapshot *snapshot = memory;

    md_cache_free(snapshot->cache);
    g_hash_table_unref(snapshot->objects);
    arena_release(&snapshot->arena);
}

static void release_snapshot(void *snapshot)
{
    g_atomic_rc_box_release_full(snapshot, clear_snapshot);
}

void store_open(Store *store, size_t capacity)
{
    *store = (Store){ .capacity = capacity,
                      .snapshots = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, release_snapshot) };
}

void store_close(Store *store)
{
    g_hash_table_unref(store->snapshots);
}

const Snapshot *store_find(Store *store, Session *session, const char *name)
{
    g_mutex_lock(&store->lock);
    Snapshot *snapshot = g_hash_table_lookup(store->snapshots, name);
    if (snapshot) {
        g_queue_unlink(&store->uses, &snapshot->use);
        g_queue_push_head_link(&store->uses, &snapshot->use);
        session_own(session, g_atomic_rc_box_acquire(snapshot), release_snapshot);
    }
    g_mutex_unlock(&store->lock);
    return snapshot;
}

/* The lock is held. */
static bool remove_snapshot(Store *store, const char *name)
{
    Snapshot *snapshot = g_hash_table_lookup(store->snapshots, name);

    if (!snapshot)
        return false;
    g_queue_unlink(&store->uses, &snapshot->use);
    store->size -= charge_of(snapshot);
    return g_hash_table_remove(store->snapshots, name);
}

static void publish(Store *store, Snapshot *snapshot)
{
    g_mutex_lock(&store->lock);
    remove_snapshot(store, snapshot->name);
    while (store->size + charge_of(snapshot) > store->capacity)
        remove_snapshot(store, ((Snapshot *)g_queue_peek_tail(&store->uses))->name);
    g_hash_table_insert(store->snapshots, (char *)snapshot->name, g_atomic_rc_box_acquire(snapshot));
    snapshot->use.data = snapshot;
    g_queue_push_head_link(&store->uses, &snapshot->use);
    store->size += charge_of(snapshot);
    g_mutex_unlock(&store->lock);
}

/* Of two objects with one Mdid the first stays. */
static void add_object(Snapshot *snapshot, DxlNode *metadata, const DxlNode *object, const char *dropped_mdid)
{
    Arena *arena = &snapshot->arena;
    const char *mdid = mdid_text(arena, dxl_mdid(object, ATTR_Mdid));

    gpos_check_cancelled(arena->task);
    if (g_hash_table_contains(snapshot->objects, mdid) || g_strcmp0(mdid, dropped_mdid) == 0)
        return;

    DxlNode *copy = dxl_copy(arena, object);
    dxl_add(arena, metadata, copy);
    g_hash_table_insert(snapshot->objects, (char *)mdid, copy);
    snapshot->has_tables = snapshot->has_tables || object->tag == DXL_Relation;
}

static void fill_snapshot(Snapshot *snapshot, const StoreEdit *edit, const Snapshot *old)
{
    Arena *arena = &snapshot->arena;
    DxlNode *metadata = dxl_new(arena, DXL_Metadata);
    Minidump *dump = ARENA_NEW(arena, Minidump);

    snapshot->name = arena_strdup(arena, edit->name);
    snapshot->metadata = metadata;
    dxl_set_text(arena, metadata, ATTR_SystemIds, "0.GPDB");
    for (uint32_t i = 0; edit->added && i < edit->added->metadata.count; i++) {
        const DxlNode *object = edit->added->metadata.items[i];

        if (object->tag == DXL_Defect)
            dxl_raise_defect(arena->task, object);
        add_object(snapshot, metadata, object, NULL);
    }
    for (uint32_t i = 0; old && i < old->metadata->children.count; i++)
        add_object(snapshot, metadata, dxl_child(old->metadata, i), edit->dropped_mdid);
    minidump_add(arena, dump, metadata);
    snapshot->dialect = dump->dialect;
    snapshot->provider = md_provider_of_minidump(arena, dump);
}

typedef struct Editing {
    Store *store;
    const StoreEdit *edit;
    uint32_t object_count;
} Editing;

static void apply_edit(Session *session, void *context)
{
    Editing *editing = context;
    Store *store = editing->store;
    const Snapshot *old =
        editing->edit->keeps_objects ? store_find(store, session, editing->edit->name) : NULL;
    Snapshot *snapshot = session_own(session, g_atomic_rc_box_new0(Snapshot), release_snapshot);

    snapshot->arena.task = &session->task;
    snapshot->objects = g_hash_table_new(g_str_hash, g_str_equal);
    fill_snapshot(snapshot, editing->edit, old);
    arena_hand_over(&snapshot->arena, NULL);
    if (charge_of(snapshot) > store->capacity)
        gpos_raise(&session->task, ERROR_LIMIT, "the catalog is larger than the server's --catalog-memory");
    snapshot->cache = md_cache_new(cache_capacity(snapshot));
    editing->object_count = snapshot->metadata->children.count;
    publish(store, snapshot);
}

/* Edits go one at a time, so that none is lost; readers are not held up meanwhile. */
uint32_t store_edit(Store *store, Session *session, const StoreEdit *edit)
{
    Editing editing = { store, edit, 0 };
    Error error;

    g_mutex_lock(&store->edit_lock);
    bool done = session_try(session, apply_edit, &editing, &error);
    g_mutex_unlock(&store->edit_lock);
    if (!done)
        gpos_rethrow(&session->task, &error);
    return editing.object_count;
}

bool store_drop(Store *store, const char *name)
{
    g_mutex_lock(&store->edit_lock);
    g_mutex_lock(&store->lock);
    bool existed = remove_snapshot(store, name);
    g_mutex_unlock(&store->lock);
    g_mutex_unlock(&store->edit_lock);
    return existed;
}

void store_visit(Store *store, void (*visit)(void *context, const Snapshot *snapshot), void *context)
{
    g_mutex_lock(&store->lock);
    for (const GList *use = store->uses.head; use; use = use->next)
        visit(context, use->data);
    g_mutex_unlock(&store->lock);
}
