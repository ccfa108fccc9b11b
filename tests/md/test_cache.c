#include "tests/md/catalogs.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { FIRST = 20000, MISSING = 19999, FAILING = 19998, MISTAKEN = 19997 };

/* Has a table for every oid from FIRST. Each is named after the host's version when it was fetched. */
typedef struct Host {
    MdCache *cache;
    atomic_int fetches, version;
    bool changes_while_fetching;
} Host;

static const DxlNode *fetch(void *context, Arena *arena, DxlTag tag, Mdid mdid)
{
    Host *host = context;
    DxlNode *node = dxl_new(arena, mdid.oid == MISTAKEN ? DXL_Index : tag);

    host->fetches++;
    if (mdid.oid == FAILING)
        gpos_raise(arena->task, ERROR_HOST, "the catalog is locked");
    dxl_set_mdid(arena, node, ATTR_Mdid, mdid);
    dxl_set_text(arena, node, ATTR_Name, arena_printf(arena, "%d", host->version));
    dxl_set_text(arena, node, ATTR_DistributionPolicy, "Random");
    dxl_add_new(arena, node, DXL_Columns);
    if (host->changes_while_fetching)
        md_cache_invalidate(host->cache, mdid.oid);
    return mdid.oid == MISSING ? NULL : node;
}

static Catalog *open_catalog(Arena *arena, Host *host)
{
    return catalog_open(arena, host->cache, (MdProvider){ fetch, host });
}

/* Points into the next table, as a partition layout points into its leaves. */
static const void *decode_neighbour(Arena *arena, Catalog *catalog, const DxlNode *node)
{
    (void)arena;
    return md_relation(catalog, RELATION_MDID(dxl_oid(node, ATTR_Mdid) + 1))->name;
}

static const char *neighbour_of(Catalog *catalog, Oid oid)
{
    static const MdDecoder decoder = { "neighbour", decode_neighbour };

    return md_decoded(catalog, RELATION_MDID(oid), &decoder);
}

/* How often the host is asked when a new catalog looks up this table and its neighbour. */
static int fetches_for(Arena *arena, Host *host, Oid oid)
{
    Catalog *catalog = open_catalog(arena, host);
    int before = host->fetches;

    neighbour_of(catalog, oid);
    catalog_close(catalog);
    return host->fetches - before;
}

TEST(the_host_is_asked_once_even_for_what_it_lacks)
{
    Host host = { md_cache_new(1 << 20) };

    ck_assert_int_eq(fetches_for(arena, &host, FIRST), 2);
    ck_assert_int_eq(fetches_for(arena, &host, FIRST), 0);
    ck_assert_int_eq(fetches_for(arena, &host, MISSING), 1);
    ck_assert_int_eq(fetches_for(arena, &host, MISSING), 0);
    md_cache_invalidate(host.cache, MISSING);
    ck_assert_int_eq(fetches_for(arena, &host, MISSING), 1);
    ck_assert_int_eq(fetches_for(arena, &host, FIRST), 0);
    ck_assert_uint_eq(arena->task->memory_used, arena->size);
    md_cache_clear(host.cache);
    ck_assert_uint_eq(md_cache_size(host.cache), 0);
    md_cache_free(host.cache);
}

TEST(invalidation_reaches_what_was_decoded_from_an_object_but_no_open_catalog)
{
    Host host = { md_cache_new(1 << 20) };
    Catalog *before = open_catalog(arena, &host);
    Catalog *after = open_catalog(arena, &host);
    const char *seen = neighbour_of(before, FIRST);

    host.version = 1;
    md_cache_invalidate(host.cache, FIRST + 1);
    ck_assert_str_eq(neighbour_of(after, FIRST), "1");
    ck_assert_str_eq(md_relation(after, RELATION_MDID(FIRST))->name, "0");
    ck_assert(neighbour_of(before, FIRST) == seen && strcmp(seen, "0") == 0);
    catalog_close(before);
    catalog_close(after);
    md_cache_free(host.cache);
}

TEST(what_changed_while_it_was_fetched_is_not_kept)
{
    Host host = { md_cache_new(1 << 20), .changes_while_fetching = true };

    ck_assert_int_eq(fetches_for(arena, &host, FIRST), 2);
    ck_assert_uint_eq(md_cache_size(host.cache), 0);
    md_cache_free(host.cache);
}

TEST(a_full_cache_keeps_what_is_in_use)
{
    enum { CAPACITY = 400 << 10 };
    Host host = { md_cache_new(CAPACITY) };
    int refetches = 0;

    fetches_for(arena, &host, FIRST);
    for (Oid oid = FIRST + 2; oid < FIRST + 2000; oid += 2) {
        fetches_for(arena, &host, oid);
        refetches += fetches_for(arena, &host, FIRST);
        ck_assert_uint_le(md_cache_size(host.cache), CAPACITY);
    }
    ck_assert_int_eq(refetches, 0);
    ck_assert_int_eq(fetches_for(arena, &host, FIRST + 2), 2);
    md_cache_free(host.cache);
}

typedef struct Lookup {
    Catalog *catalog;
    Oid oid;
} Lookup;

static void look_up(Arena *arena, const void *argument)
{
    const Lookup *lookup = argument;

    (void)arena;
    neighbour_of(lookup->catalog, lookup->oid);
}

TEST(a_hosts_failure_is_not_remembered)
{
    Host host = { md_cache_new(1 << 20) };
    Catalog *catalog = open_catalog(arena, &host);

    for (int i = 0; i < 2; i++)
        assert_raises(arena, look_up, (&(Lookup){ catalog, FAILING }), ERROR_HOST, "the catalog is locked");
    assert_raises(arena, look_up, (&(Lookup){ catalog, MISTAKEN }), ERROR_HOST,
                  "Index for the Relation 6.19997.1.0");
    ck_assert(host.fetches == 3 && md_cache_size(host.cache) == 0);
    catalog_close(catalog);
    md_cache_free(host.cache);
}

TEST(an_export_has_each_element_behind_the_answers_once)
{
    Host host = { md_cache_new(1 << 20) };
    Catalog *catalog = open_catalog(arena, &host);
    Minidump dump = { 0 };

    fetches_for(arena, &host, FIRST);
    neighbour_of(catalog, FIRST);
    neighbour_of(catalog, MISSING);
    catalog_export(catalog, arena, &dump);
    catalog_export(catalog, arena, &dump);
    ck_assert_uint_eq(dump.metadata.count, 2);
    catalog_close(catalog);
    md_cache_free(host.cache);
}

/* The host's version only grows, and each change is announced, so a later catalog never sees an older one. */
static void churn(void *argument)
{
    Arena *arena = ((void **)argument)[0];
    Host *host = ((void **)argument)[1];

    for (Oid round = 0; round < 3000; round++) {
        Oid oid = FIRST + round * 7 % 50;
        int least = 0;

        if (round % 10 == 0) {
            least = ++host->version;
            md_cache_invalidate(host->cache, oid + 1);
        }

        Catalog *catalog = open_catalog(arena, host);
        if (strtol(neighbour_of(catalog, oid), NULL, 10) < least)
            gpos_raise(arena->task, ERROR_INTERNAL, "a stale object");
        catalog_close(catalog);
        arena_reset(arena);
    }
}

static void *churn_on_thread(void *host)
{
    Arena arena = { .task = &(Task){ 0 } };
    bool is_sound = gpos_try(arena.task, churn, (void *[]){ &arena, host }, &(Error){ 0 });

    arena_release(&arena);
    return is_sound ? host : NULL;
}

TEST(threads_share_a_cache_that_evicts_and_invalidates)
{
    Host host = { md_cache_new(60 << 10) };
    pthread_t threads[4];

    for (size_t i = 0; i < COUNT_OF(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, churn_on_thread, &host), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *outcome = NULL;

        ck_assert(pthread_join(threads[i], &outcome) == 0 && outcome);
    }
    md_cache_free(host.cache);
}
