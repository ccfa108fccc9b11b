/* Partition key expressions, from the catalog's node trees to DXL. */
#pragma once

#include "naucrates/dxl/minidump.h"
#include "tools/mirror/shape.h"

/* How far the publisher treats strings as bytes, as we do. Each includes those before it. */
typedef enum Bytewise {
    BYTEWISE_NEVER,
    BYTEWISE_EQUALITY,
    BYTEWISE_HASH,
    BYTEWISE_ORDER,
    BYTEWISE_CASE
} Bytewise;

typedef struct KeyReader {
    MirrorTable *table;
    Link *link;
    Minidump functions; /* those that the expressions call */
    const json_t *part; /* whose key is being read */
    Bitset places;      /* that the key reads */
} KeyReader;

/* Reads the expression that begins at or after *text, and moves past it. */
PartitionKey key_read_expression(KeyReader *reader, const char **text);
PartitionKey key_read_column(KeyReader *reader, const char *name);

/* Raises unless the collation, which is 0 for what is not a string, is so. */
void key_require_bytewise(const KeyReader *reader, Oid collation, Bytewise needed);
