/* Named catalogs. Each is an immutable snapshot that an edit replaces, so a request that holds one never sees
 * half of an update. They are only a cache: past the store's capacity the least recently used go. */
#pragma once

#include "naucrates/md/cache.h"
#include "tools/session.h"

typedef struct Snapshot {
    Arena arena;
    const char *name;
    const DxlNode *metadata; /* a Metadata element */
    GHashTable *objects;     /* its children, by the text of their Mdid */
    MdProvider provider;
    MdCache *cache;
    Dialect dialect;
    bool has_tables; /* without them the dialect is a guess */
    GList use;       /* its place in the store's order of use */
} Snapshot;

typedef struct Store {
    size_t capacity; /* bytes */
    GMutex edit_lock;

    GMutex lock;
    GHashTable *snapshots; /* by name */
    GQueue uses;           /* the most recent first */
    size_t size;
} Store;

void store_open(Store *store, size_t capacity);
void store_close(Store *store);

/* NULL when there is no such catalog. The snapshot stays whole until the session closes. */
const Snapshot *store_find(Store *store, Session *session, const char *name);

typedef struct StoreEdit {
    const char *name;
    bool keeps_objects;       /* those that the catalog has, unless added again or dropped */
    const Minidump *added;    /* or NULL */
    const char *dropped_mdid; /* or NULL */
} StoreEdit;

/* Makes the catalog if need be, and returns its number of objects. After a raise it is as it was. */
uint32_t store_edit(Store *store, Session *session, const StoreEdit *edit);
/* Returns false when there is no such catalog. */
bool store_drop(Store *store, const char *name);

/* Calls `visit`, which may not raise, on each catalog in order of use. */
void store_visit(Store *store, void (*visit)(void *context, const Snapshot *snapshot), void *context);
