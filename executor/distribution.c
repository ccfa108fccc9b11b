#include "executor/distribution.h"

enum { FIRST_LEGACY_FAMILY = 7100 }; /* Greenplum's hash families from before version 6 */

Oid distribution_salt(Catalog *catalog, Oid type, Oid family)
{
    const MdType *described = family ? md_type(catalog, type) : NULL;

    if (!described || !described->distribution_family || described->distribution_family == family)
        return 0;
    /* A user's type in a built-in family stands for a built-in type, as citext does for text. */
    if (described->distribution_family >= FIRST_USER_OID && family < FIRST_LEGACY_FAMILY)
        return 0;
    return family;
}

const Oid *distribution_salts(Arena *arena, Catalog *catalog, const MdRelation *relation)
{
    DxlInts places = relation->distribution_columns;
    Oid *salts = ARENA_ARRAY(arena, Oid, places.count);

    for (uint32_t i = 0; i < places.count && i < relation->distribution_families.count; i++)
        salts[i] = distribution_salt(catalog, relation->columns[places.items[i]].type,
                                     relation->distribution_families.items[i]);
    return salts;
}
