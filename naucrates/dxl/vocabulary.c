#include "naucrates/dxl/grammar.h"

/* clang-format off */
#define ONE(name) { DXL_##name, true, false }
#define MAYBE(name) { DXL_##name, false, false }
#define ANY(name) { DXL_##name, false, true }
#define SOME(name) { DXL_##name, true, true }
/* clang-format on */

#define PROJECTS ONE(Properties), ONE(ProjList)
#define FILTERS PROJECTS, ONE(Filter)
#define INDEX_SCAN_PARTS                                                                            \
    FILTERS, ONE(IndexCondList), MAYBE(Partitions), MAYBE(SortingColumnList), ONE(IndexDescriptor), \
        ONE(TableDescriptor)
#define DML_PARTS ONE(Properties), ONE(DirectDispatchInfo), ONE(ProjList), ONE(TableDescriptor), ONE(PHYSICAL)
#define RELATION_PARTS                                                                                    \
    ONE(Columns), MAYBE(IndexInfoList), MAYBE(Triggers), MAYBE(CheckConstraints), MAYBE(DistrOpfamilies), \
        MAYBE(Partitions), MAYBE(ExternalPartitions), MAYBE(PartConstraint)

#define SET(...) .term_count = sizeof((DxlTerm[]){ __VA_ARGS__ }) / sizeof(DxlTerm), .terms = { __VA_ARGS__ }
#define LIST(...) .ordered = true, SET(__VA_ARGS__)
#define EMPTY .ordered = true
#define REQUIRED(...)                                                                \
    .required_count = sizeof((uint16_t[]){ 0, __VA_ARGS__ }) / sizeof(uint16_t) - 1, \
    .required = { __VA_ARGS__ }

const DxlElement dxl_elements[DXL_TAG_COUNT] = {
#define X(name, role, attributes, children) { #name, DXL_##role, REQUIRED attributes, children },
    DXL_ELEMENTS(X)
#undef X
};

static const struct {
    char name[47];
    uint8_t kind;
} keys[DXL_KEY_COUNT] = {
#define X(name, kind) { #name, DXL_KIND_##kind },
    DXL_KEYS(X)
#undef X
};

const char *dxl_tag_name(DxlTag tag)
{
    return dxl_elements[tag].name;
}

const char *dxl_key_name(DxlKey key)
{
    return keys[key].name;
}

static bool same_name(const char *a, const char *b)
{
    return a[0] == b[0] && strcmp(a, b) == 0;
}

DxlTag dxl_tag_named(const char *name)
{
    DxlTag tag = 0;

    while (tag < DXL_TAG_COUNT && !same_name(name, dxl_elements[tag].name))
        tag++;
    return tag;
}

DxlKey dxl_key_named(const char *name)
{
    DxlKey key = 0;

    while (key < DXL_KEY_COUNT && !same_name(name, keys[key].name))
        key++;
    return key;
}

DxlKind dxl_kind_of(DxlTag tag, DxlKey key)
{
#define X(element, attribute, kind)                      \
    if (tag == DXL_##element && key == ATTR_##attribute) \
        return DXL_KIND_##kind;
    DXL_KIND_EXCEPTIONS(X)
#undef X
    return keys[key].kind;
}

const char *dxl_symbol_description(unsigned symbol)
{
    static const char *const roles[] = {
#define X(name, description) description,
        DXL_ROLES(X)
#undef X
    };

    return symbol < DXL_TAG_COUNT ? dxl_tag_name(symbol) : roles[symbol - DXL_TAG_COUNT];
}

bool dxl_is_logical(const DxlNode *node)
{
    return dxl_elements[node->tag].role == DXL_LOGICAL;
}

bool dxl_is_physical(const DxlNode *node)
{
    return dxl_elements[node->tag].role == DXL_PHYSICAL;
}

bool dxl_is_scalar(const DxlNode *node)
{
    return dxl_elements[node->tag].role == DXL_SCALAR;
}
