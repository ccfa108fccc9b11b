#include "naucrates/md/entry.h"

#include <pthread.h>
#include <stdlib.h>

enum { FIRST_BUCKET_COUNT = 64 };

/* Nothing raises while the lock is held. */
struct MdCache {
    pthread_mutex_t lock;
    MdEntry **buckets;
    size_t bucket_count; /* a power of two */
    MdEntry *oldest, *newest;
    size_t count, size, capacity;
    uint64_t epoch; /* counts invalidations */
};

MdCache *md_cache_new(size_t capacity)
{
    MdCache *cache = malloc(sizeof *cache);
    MdEntry **buckets = calloc(FIRST_BUCKET_COUNT, sizeof(MdEntry *));

    if (!cache || !buckets) {
        free(cache);
        free(buckets);
        return NULL;
    }
    *cache = (MdCache){ PTHREAD_MUTEX_INITIALIZER, buckets, FIRST_BUCKET_COUNT, .capacity = capacity };
    return cache;
}

void md_cache_free(MdCache *cache)
{
    if (!cache)
        return;
    md_cache_clear(cache);
    pthread_mutex_destroy(&cache->lock);
    free(cache->buckets);
    free(cache);
}

size_t md_cache_size(MdCache *cache)
{
    pthread_mutex_lock(&cache->lock);
    size_t size = cache->size;
    pthread_mutex_unlock(&cache->lock);
    return size;
}

static MdEntry **bucket_of(const MdCache *cache, const MdKey *key)
{
    return &cache->buckets[md_key_hash(key) & (cache->bucket_count - 1)];
}

/* The link that points to the key's entry, or else the NULL that ends its bucket. */
static MdEntry **link_to(const MdCache *cache, const MdKey *key)
{
    MdEntry **link = bucket_of(cache, key);

    while (*link && !md_key_equal(&(*link)->key, key))
        link = &(*link)->next_in_bucket;
    return link;
}

static void put_in_bucket(MdCache *cache, MdEntry *entry)
{
    MdEntry **bucket = bucket_of(cache, &entry->key);

    entry->next_in_bucket = *bucket;
    *bucket = entry;
}

/* When memory is short the buckets just grow longer. */
static void add_buckets(MdCache *cache)
{
    MdEntry **buckets = calloc(2 * cache->bucket_count, sizeof(MdEntry *));

    if (!buckets)
        return;
    free(cache->buckets);
    cache->buckets = buckets;
    cache->bucket_count *= 2;
    for (MdEntry *entry = cache->oldest; entry; entry = entry->newer)
        put_in_bucket(cache, entry);
}

static void drop_reference(MdEntry *entry)
{
    if (--entry->references)
        return;

    /* An entry that dies is in no bucket, so that link is free to chain the dying. */
    entry->next_in_bucket = NULL;
    while (entry) {
        MdEntry *next = entry->next_in_bucket;

        for (uint32_t i = 0; i < entry->sources.count; i++) {
            MdEntry *source = entry->sources.items[i];

            if (--source->references == 0) {
                source->next_in_bucket = next;
                next = source;
            }
        }
        md_entry_free(entry);
        entry = next;
    }
}

static void list(MdCache *cache, MdEntry *entry)
{
    if (cache->count++ > cache->bucket_count)
        add_buckets(cache);
    put_in_bucket(cache, entry);
    entry->older = cache->newest;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = entry;
    cache->newest = entry;
    cache->size += entry->arena.size;
    entry->listed = true;
    entry->references++;
}

static void unlist(MdCache *cache, MdEntry *entry)
{
    *link_to(cache, &entry->key) = entry->next_in_bucket;
    *(entry->older ? &entry->older->newer : &cache->oldest) = entry->newer;
    *(entry->newer ? &entry->newer->older : &cache->newest) = entry->older;
    cache->count--;
    cache->size -= entry->arena.size;
    entry->listed = false;
    drop_reference(entry);
}

static bool sources_are_listed(const MdEntry *entry)
{
    for (uint32_t i = 0; i < entry->sources.count; i++)
        if (!entry->sources.items[i]->listed)
            return false;
    return true;
}

/* Leaves marked as used what fits in the room, and returns its size. Going from new to old, an entry is met
 * before its sources, which it keeps alive. */
static size_t keep_used(MdCache *cache, size_t room)
{
    size_t kept = 0;

    for (MdEntry *entry = cache->newest; entry; entry = entry->older) {
        entry->used = entry->used && kept + entry->arena.size <= room;
        if (!entry->used)
            continue;
        kept += entry->arena.size;
        for (uint32_t i = 0; i < entry->sources.count; i++)
            entry->sources.items[i]->used = true;
    }
    return kept;
}

/* Keeps three quarters of the capacity: first what was found again since the last eviction, then the newest.
 */
static void evict(MdCache *cache)
{
    size_t room = cache->capacity / 4 * 3;
    size_t kept = keep_used(cache, room);

    for (MdEntry *entry = cache->newest; entry && kept + entry->arena.size <= room; entry = entry->older) {
        kept += entry->used ? 0 : entry->arena.size;
        entry->used = true;
    }
    for (MdEntry *entry = cache->oldest, *next = NULL; entry; entry = next) {
        next = entry->newer;
        if (entry->used && sources_are_listed(entry))
            entry->used = false;
        else
            unlist(cache, entry);
    }
}

static MdEntry *acquire(const MdCache *cache, const MdKey *key)
{
    MdEntry *entry = *link_to(cache, key);

    if (entry) {
        entry->references++;
        entry->used = true;
    }
    return entry;
}

MdEntry *md_cache_acquire(MdCache *cache, const MdKey *key, uint64_t *epoch)
{
    pthread_mutex_lock(&cache->lock);
    MdEntry *entry = acquire(cache, key);
    *epoch = cache->epoch;
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

MdEntry *md_cache_publish(MdCache *cache, MdEntry *entry, uint64_t epoch)
{
    arena_hand_over(&entry->arena, NULL);
    pthread_mutex_lock(&cache->lock);

    MdEntry *earlier = acquire(cache, &entry->key);
    if (!earlier) {
        entry->references = 1;
        for (uint32_t i = 0; i < entry->sources.count; i++)
            entry->sources.items[i]->references++;
        if (epoch == cache->epoch && sources_are_listed(entry))
            list(cache, entry);
    }
    pthread_mutex_unlock(&cache->lock);

    if (earlier)
        md_entry_free(entry);
    return earlier ? earlier : entry;
}

void md_cache_release(MdCache *cache, const MdHold *holds)
{
    pthread_mutex_lock(&cache->lock);
    for (const MdHold *hold = holds; hold; hold = hold->next)
        if (hold->entry)
            drop_reference(hold->entry);
    if (cache->size > cache->capacity)
        evict(cache);
    pthread_mutex_unlock(&cache->lock);
}

void md_cache_invalidate_if(MdCache *cache, bool (*is_stale)(void *context, DxlTag tag, Mdid mdid),
                            void *context)
{
    pthread_mutex_lock(&cache->lock);
    cache->epoch++;
    for (MdEntry *entry = cache->oldest, *next = NULL; entry; entry = next) {
        next = entry->newer;
        if (is_stale(context, entry->key.tag, entry->key.mdid) || !sources_are_listed(entry))
            unlist(cache, entry);
    }
    pthread_mutex_unlock(&cache->lock);
}

/* With no oid, every object. */
static bool concerns(void *context, DxlTag tag, Mdid mdid)
{
    const Oid *oid = context;

    return !oid || mdid.oid == *oid ||
           ((tag == DXL_MDCast || tag == DXL_MDScalarComparison) && mdid.second == *oid);
}

void md_cache_invalidate(MdCache *cache, Oid oid)
{
    md_cache_invalidate_if(cache, concerns, &oid);
}

void md_cache_clear(MdCache *cache)
{
    md_cache_invalidate_if(cache, concerns, NULL);
}
