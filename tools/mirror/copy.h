/* A table's rows as they are at the link's snapshot. */
#pragma once

#include "tools/mirror/link.h"
#include "tools/mirror/table.h"

/* The table has its shape. `scratch` is reset for each row. An error may leave the COPY running. */
void copy_rows(Arena *scratch, Link *link, MirrorTable *table);
