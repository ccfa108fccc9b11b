/* A DXL tree to XML, indented as Greenplum does. */
#pragma once

#include "gpos/text.h"
#include "naucrates/dxl/node.h"

/* Appends a whole document. A root that is no DXLMessage is wrapped in one. */
void dxl_write_document(Text *out, const DxlNode *root);

/* Appends one element, with no envelope and no namespace declaration. */
void dxl_write_element(Text *out, const DxlNode *node);
