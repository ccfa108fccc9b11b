/* The shared cache of decoded metadata, and the opening of a catalog over it.
 * Any number of threads may use one cache at once, each through its own catalog. */
#pragma once

#include "naucrates/md/catalog.h"
#include "naucrates/md/provider.h"

typedef struct MdCache MdCache;

/* Holds about `capacity` bytes, besides what open catalogs use. Returns NULL when memory is short. */
MdCache *md_cache_new(size_t capacity);
/* Every catalog over it must be closed. Accepts NULL. */
void md_cache_free(MdCache *cache);
size_t md_cache_size(MdCache *cache);

/* Each forgets some objects, and all that was decoded from them, in one pass over the cache. That an object
 * is missing is forgotten likewise. An open catalog keeps what it has already seen. */
void md_cache_invalidate(MdCache *cache, Oid oid); /* with a relation go its statistics */
void md_cache_invalidate_if(MdCache *cache, bool (*is_stale)(void *context, DxlTag tag, Mdid mdid),
                            void *context);
void md_cache_clear(MdCache *cache);

/* The catalog lives in the arena and raises on its task. Without a cache (NULL) it decodes into the arena,
 * and need not be closed. All catalogs over one cache must have providers that agree. */
Catalog *catalog_open(Arena *arena, MdCache *cache, MdProvider provider);
/* The evaluator is borrowed, and may be NULL. */
void catalog_use_evaluator(Catalog *catalog, const MdEvaluator *evaluator);
/* Call it after an error too, before the arena is released. Accepts NULL. */
void catalog_close(Catalog *catalog);

/* Adds to the dump's metadata every element that this catalog's answers came from, unless it is there. */
void catalog_export(Catalog *catalog, Arena *arena, Minidump *dump);
