/* What the cache and its catalogs share. Nobody else includes this. */
#pragma once

#include "gpos/hash.h"
#include "naucrates/md/cache.h"

typedef struct MdKey {
    DxlTag tag;
    Mdid mdid;
    const MdDecoder *decoder;
} MdKey;

/* One decoded object, or the knowledge that there is none. */
typedef struct MdEntry MdEntry;
struct MdEntry {
    MdKey key;
    const void *value;
    const DxlNode *element;    /* what the provider gave for it, if anything */
    VECTOR(MdEntry *) sources; /* what its decoder looked up, and `value` may point into */
    Arena arena;               /* holds the entry itself and all of the above */

    /* Guarded by the cache's lock. */
    MdEntry *next_in_bucket, *older, *newer;
    uint32_t references; /* from catalogs, from entries that have it as a source, and from being listed */
    bool listed;         /* lookups find it; then its sources are listed too, and older */
    bool used;           /* a lookup found it since the last eviction */
};

static inline uint32_t md_key_hash(const MdKey *key)
{
    return hash_mix(key->tag, (uint64_t)key->mdid.second << 32 | key->mdid.oid);
}

static inline bool md_key_equal(const MdKey *a, const MdKey *b)
{
    return a->mdid.oid == b->mdid.oid && a->tag == b->tag && a->decoder == b->decoder &&
           a->mdid.second == b->mdid.second && a->mdid.comparison == b->mdid.comparison &&
           a->mdid.major == b->mdid.major && a->mdid.minor == b->mdid.minor && a->mdid.kind == b->mdid.kind;
}

/* Returns the entry with a reference for the caller, or else NULL and the cache's epoch. */
MdEntry *md_cache_acquire(MdCache *cache, const MdKey *key, uint64_t *epoch);

/* Takes over a new entry and returns, with a reference, the one to use: another thread may have been first.
 * If anything was invalidated since `epoch` the entry may be stale already, and no one else will see it. */
MdEntry *md_cache_publish(MdCache *cache, MdEntry *entry, uint64_t epoch);

/* A catalog's claim on an entry. */
typedef struct MdHold MdHold;
struct MdHold {
    MdKey key;
    MdEntry *entry; /* NULL until it is decoded */
    MdHold *next;
};

void md_cache_release(MdCache *cache, const MdHold *holds);

static inline void md_entry_free(MdEntry *entry)
{
    Arena arena = entry->arena;

    arena_release(&arena);
}
