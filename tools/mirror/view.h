/* The inside of a MirrorView. Private to this folder. */
#pragma once

#include "tools/mirror/mirror.h"
#include "tools/mirror/table.h"

typedef struct ViewedTable {
    const MdRelation *relation; /* as the request describes it */
    MirrorTable *table;         /* held; NULL until the view is taken */
    Row **rows;                 /* held, and leaf by leaf */
    size_t row_count;
} ViewedTable;

struct MirrorView {
    ViewedTable *tables;
    uint32_t count;
};
