/* A job's metadata: its input's, then its host's, through a shared cache where there is one. */
#include "naucrates/dxl/value.h"
#include "translate/job.h"

/* A MinkeCache is an MdCache under its public name. */
static MdCache *unwrap(MinkeCache *cache)
{
    return (MdCache *)cache;
}

MinkeCache *minke_cache_new(size_t capacity)
{
    return (MinkeCache *)md_cache_new(capacity);
}

void minke_cache_free(MinkeCache *cache)
{
    md_cache_free(unwrap(cache));
}

bool minke_cache_invalidate(MinkeCache *cache, const char *mdid)
{
    Mdid parsed = { 0 };

    if (mdid && !mdid_parse(mdid, strlen(mdid), &parsed))
        return false;
    if (cache && mdid)
        md_cache_invalidate(unwrap(cache), parsed.oid);
    else if (cache)
        md_cache_clear(unwrap(cache));
    return true;
}

static const DxlNode *accept_object(const MinkeRequest *request, const DxlNode *root)
{
    Arena *arena = request->arena;
    Minidump reply = { 0 };

    minidump_add(arena, &reply, root);
    if (reply.metadata.count != 1 || dxl_oid(reply.metadata.items[0], ATTR_Mdid) != request->mdid.oid)
        gpos_raise(arena->task, ERROR_INPUT, "it must hold that object and no other");
    return reply.metadata.items[0];
}

static const DxlNode *fetch_by_callback(void *context, Arena *arena, DxlTag tag, Mdid mdid)
{
    const Host *host = context;
    const char *name = mdid_text(arena, mdid);
    MinkeRequest request = { arena, accept_object, mdid };
    bool succeeded = host->fetch(host->context, dxl_tag_name(tag), name, &request);

    return request_finish(&request, succeeded, dxl_tag_name(tag), name);
}

void minke_use_provider(MinkeJob *job, MdCache *cache, const MdProvider *provider)
{
    if (job) {
        job->host = provider ? (Host){ cache, *provider } : (Host){ 0 };
        job->catalog_is_stale = true;
    }
}

void minke_on_metadata(MinkeJob *job, MinkeCache *cache, MinkeFetch *fetch, void *context)
{
    minke_use_provider(job, NULL, NULL);
    if (job && fetch)
        job->host = (Host){ unwrap(cache), { fetch_by_callback, &job->host }, fetch, context };
}

static const DxlNode *fetch_own_first(void *context, Arena *arena, DxlTag tag, Mdid mdid)
{
    const MinkeJob *job = context;
    const MdProvider *host = &job->host.provider;
    const DxlNode *element = job->own_metadata.fetch(job->own_metadata.context, arena, tag, mdid);

    return element || !host->fetch ? element : host->fetch(host->context, arena, tag, mdid);
}

void job_close_catalog(MinkeJob *job)
{
    catalog_close(job->catalog);
    job->catalog = NULL;
    arena_release(&job->metadata_arena);
}

void job_open_catalog(MinkeJob *job)
{
    Arena *arena = &job->metadata_arena;
    bool shares =
        job->host.cache && !job->input.metadata.count; /* what the input says is true for it alone */

    if (job->catalog && !job->catalog_is_stale && !shares)
        return;
    job_close_catalog(job);
    if (shares) {
        job->catalog = catalog_open(arena, job->host.cache, job->host.provider);
    } else {
        job->own_metadata = md_provider_of_minidump(arena, &job->input);
        job->catalog = catalog_open(arena, NULL, (MdProvider){ fetch_own_first, job });
    }
    job->catalog_is_stale = false;
}
