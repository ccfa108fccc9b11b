#include "naucrates/dxl/frame.h"

#include <string.h>

const char *dxl_frame_boundary(const DxlNode *edge)
{
    return dxl_text(edge, edge->tag == DXL_LeadingEdge ? ATTR_LeadingBoundary : ATTR_TrailingBoundary);
}

/* From -2 for UNBOUNDED PRECEDING to 2 for UNBOUNDED FOLLOWING. */
static int edge_rank(const DxlNode *edge)
{
    const char *boundary = dxl_frame_boundary(edge);
    int direction = !!strstr(boundary, "Following") - !!strstr(boundary, "Preceding");

    return strstr(boundary, "Unbounded") ? 2 * direction : direction;
}

DxlFrameEdges dxl_frame_edges(const DxlNode *frame)
{
    const DxlNode *trailing = dxl_find(frame, DXL_TrailingEdge), *leading = dxl_find(frame, DXL_LeadingEdge);
    int order = edge_rank(trailing) - edge_rank(leading);

    if (order > 0 || (!order && dxl_attr(frame, ATTR_StartInRange)))
        return (DxlFrameEdges){ leading, trailing };
    return (DxlFrameEdges){ trailing, leading };
}
