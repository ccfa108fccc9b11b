/* The vocabulary's tables, for the reader, the writer and validation. */
#pragma once

#include "naucrates/dxl/node.h"

/* Roles are numbered on from the tags, so that a term names either with one number. */
typedef enum DxlRole {
    DXL_LAST_TAG = DXL_TAG_COUNT - 1,
#define X(name, description) DXL_##name,
    DXL_ROLES(X)
#undef X
} DxlRole;

typedef struct DxlTerm {
    uint16_t symbol; /* a DxlTag or a DxlRole */
    bool required;
    bool repeats;
} DxlTerm;

enum { DXL_MOST_REQUIRED = 5, DXL_MOST_TERMS = 16 };

/* It holds no pointers, so that the table needs no relocation when the command starts. */
typedef struct DxlElement {
    char name[32];
    uint16_t role; /* DxlRole */
    uint16_t required_count;
    uint16_t required[DXL_MOST_REQUIRED]; /* DxlKey */
    bool ordered;
    uint8_t term_count;
    DxlTerm terms[DXL_MOST_TERMS];
} DxlElement;

extern const DxlElement dxl_elements[DXL_TAG_COUNT];

/* These return DXL_TAG_COUNT and DXL_KEY_COUNT for an unknown name. */
DxlTag dxl_tag_named(const char *name);
DxlKey dxl_key_named(const char *name);

DxlKind dxl_kind_of(DxlTag tag, DxlKey key);
const char *dxl_symbol_description(unsigned symbol);

/* The attribute of this element that the text spells, or raises. */
DxlAttr dxl_read_attribute(Arena *arena, const DxlNode *node, DxlKey key, const char *text, size_t length);

/* Checks one element's attributes and the tags of its children, or raises. */
void dxl_check_element(Task *task, const DxlNode *node);
