/* Catalogs over metadata that a test spells out. */
#pragma once

#include "naucrates/datum/datum.h"
#include "naucrates/md/cache.h"
#include "tests/dxl/trees.h"

#define RELATION_MDID(number) ((Mdid){ .oid = (number), .major = 1, .kind = MDID_RELATION })

static inline MdProvider provider_of(Arena *arena, const char *objects)
{
    const char *xml = arena_printf(arena, "<Metadata>%s</Metadata>", objects);
    Minidump dump = { 0 };

    minidump_add_text(arena, &dump, "test.mdp", xml, strlen(xml));
    return md_provider_of_minidump(arena, &dump);
}

static inline Catalog *catalog_of(Arena *arena, const char *objects)
{
    return catalog_open(arena, NULL, provider_of(arena, objects));
}
