/* The hash that sends a row to a segment. Tables, Motions and direct dispatch all use it. */
#pragma once

#include "gpos/hash.h"
#include "naucrates/scalar/eval.h"

/* What an operator family adds to the hash of a key: 0 for the type's default family, and for none. */
Oid distribution_salt(Catalog *catalog, Oid type, Oid family);
/* The salt of each of a relation's distribution columns. */
const Oid *distribution_salts(Arena *arena, Catalog *catalog, const MdRelation *relation);

/* Start from 0 and add each key in turn. */
static inline uint32_t distribution_add_key(uint32_t hash, SqlValue key, Oid salt)
{
    uint32_t own = salt >= FIRST_USER_OID ? scalar_invent_class(salt, key) : datum_hash(key);

    return hash_mix(hash, (uint64_t)salt << 32 | own);
}

static inline uint32_t distribution_choose(uint32_t hash, uint32_t segment_count)
{
    return (uint32_t)((uint64_t)hash * segment_count >> 32);
}
