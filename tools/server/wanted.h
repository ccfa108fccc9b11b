/* Which metadata a query refers to and a catalog lacks. */
#pragma once

#include "tools/server/store.h"

typedef struct Wanted {
    const DxlNode *request; /* an MDRequest element, which may be empty */
    bool has_table;         /* a table or partition is among them, without which there can be no plan */
} Wanted;

/* Looks in the session's input and in the snapshot, which may be NULL. A table's partitions, indexes,
 * constraints and triggers can only be named once the table itself is there. */
Wanted wanted_metadata(Session *session, const Snapshot *snapshot);
