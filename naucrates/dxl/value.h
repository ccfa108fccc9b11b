/* How attribute values are spelled. No spelling depends on the locale. */
#pragma once

#include "gpos/text.h"
#include "naucrates/dxl/node.h"

/* Fills in the attribute's kind and value. Returns false when the text is no such value. */
bool dxl_parse_value(Arena *arena, const char *text, size_t length, DxlKind kind, DxlAttr *attr);
/* Can the value be written as this kind? Integers, reals and oids convert. */
bool dxl_value_fits(const DxlAttr *attr, DxlKind kind);
/* Appends the value, unescaped: as the given kind if it fits, else as its own. */
void dxl_format_value(Text *out, const DxlAttr *attr, DxlKind kind);
/* "an integer", "true or false", ... */
const char *dxl_kind_description(DxlKind kind);

/* Oids are reduced modulo 2^32. A bare oid is accepted. */
bool mdid_parse(const char *text, size_t length, Mdid *mdid);
void mdid_format(Text *out, Mdid mdid);
const char *mdid_text(Arena *arena, Mdid mdid);
