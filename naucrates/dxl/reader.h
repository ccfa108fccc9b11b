/* XML to a DXL tree, checked as dxl_validate() would.
 *
 * Any element may be the root, with any namespace prefix, declared or not. Unknown attributes are dropped.
 * A document type declaration is refused, so no entity, file or address is ever followed. */
#pragma once

#include "naucrates/dxl/node.h"

enum {
    DXL_MAX_DEPTH = 20000,   /* elements; a plan that joins 1,000 tables nests about 3,000 */
    DXL_MAX_BYTES = 1 << 30, /* per document */
    DXL_MAX_MARKUP_BYTES =
        16 << 20, /* per tag or XML comment, which libxml2 holds whole and outside our budget */
    /* libxml2 takes quadratic time over each of these. DXL itself has about 500 names. */
    DXL_MAX_ATTRIBUTES = 256, /* per element */
    DXL_MAX_NAMESPACES = 256, /* declared around one element */
    DXL_MAX_NAMES = 4096,     /* distinct ones per document */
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
