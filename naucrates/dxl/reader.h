/* XML to a DXL tree, checked as dxl_validate() would.
 *
 * Any element may be the root, with any namespace prefix, declared or not. Unknown attributes are dropped.
 * A document type declaration is refused, so no entity, file or address is ever followed. */
#pragma once

#include "naucrates/dxl/node.h"

enum {
    DXL_MAX_DEPTH = 20000,   /* elements; a plan that joins 1,000 tables nests about 3,000 */
    DXL_MAX_BYTES = 1 << 30, /* per document */
};

typedef enum DxlStrictness {
    DXL_STRICT,
    /* A faulty Plan or metadata object becomes a Defect element, so that it hurts only those who use it. */
    DXL_DEFER_DEFECTS,
} DxlStrictness;

/* Each returns the root element, or raises. The tree borrows nothing from the arguments. */
const DxlNode *dxl_read(Arena *arena, const char *name, const char *bytes, size_t length,
                        DxlStrictness strictness);
/* The path "-" is standard input. */
const DxlNode *dxl_read_file(Arena *arena, const char *path, DxlStrictness strictness);

/* Raises the error that a Defect element stands for. */
_Noreturn void dxl_raise_defect(Task *task, const DxlNode *defect);
