/* Which edge of a WindowFrame is its start. */
#pragma once

#include "naucrates/dxl/node.h"

typedef struct DxlFrameEdges {
    const DxlNode *start, *end;
} DxlFrameEdges;

/* The start is the TrailingEdge, except in the frames that Greenplum 7 writes, which have StartInRange. Dumps
 * that were converted for it have that too, so it decides only where SQL allows both readings. */
DxlFrameEdges dxl_frame_edges(const DxlNode *frame);

/* "UnboundedPreceding", "BoundedFollowing", "CurrentRow" and so on. */
const char *dxl_frame_boundary(const DxlNode *edge);
