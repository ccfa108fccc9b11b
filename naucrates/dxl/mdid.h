/* Identifiers of metadata objects. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Types, operators, functions, aggregates, families and collations go by their oid alone; 0 is none.
 * This is the same C type as PostgreSQL's Oid, so both headers can be included together. */
typedef unsigned int Oid;

typedef enum MdidKind {
    MDID_OBJECT,
    MDID_COLUMN_STATS,
    MDID_RELATION_STATS,
    MDID_CAST,
    MDID_COMPARISON,
    MDID_CTAS,
    MDID_RELATION,
    MDID_INDEX,
    MDID_CHECK,
    MDID_EXTENDED_STATS,
    MDID_EXTENDED_STATS_LIST,
} MdidKind;

typedef struct Mdid {
    Oid oid;
    uint32_t second; /* a column's place; a cast's target type; a comparison's right type */
    uint16_t major;
    uint16_t minor;
    uint8_t kind;       /* MdidKind */
    uint8_t comparison; /* a comparison's number */
} Mdid;

static inline Mdid mdid_of_oid(Oid oid)
{
    return (Mdid){ .oid = oid, .major = oid != 0 };
}
