#include "tests/dxl/trees.h"

#include "naucrates/dxl/reader.h"
#include "naucrates/dxl/writer.h"

const DxlNode *tree_of(Arena *arena, const char *xml)
{
    return dxl_read(arena, "test.xml", xml, strlen(xml), DXL_STRICT);
}

void read_tree(Arena *arena, const void *xml)
{
    tree_of(arena, xml);
}

const char *text_of(Arena *arena, const DxlNode *node)
{
    Text text = { .arena = arena };

    dxl_write_element(&text, node);
    return text.bytes;
}

static bool ints_equal(DxlInts a, DxlInts b)
{
    return a.count == b.count && (!a.count || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

static bool attrs_equal(const DxlAttr *a, const DxlAttr *b)
{
    if (!b || a->kind != b->kind)
        return false;
    switch (a->kind) {
    case DXL_KIND_FLAG:
        return a->flag == b->flag;
    case DXL_KIND_INT:
        return a->integer == b->integer;
    case DXL_KIND_REAL:
        return a->real == b->real;
    case DXL_KIND_TEXT:
        return strcmp(a->text, b->text) == 0;
    case DXL_KIND_MDID:
        return a->mdid.oid == b->mdid.oid && a->mdid.second == b->mdid.second &&
               a->mdid.major == b->mdid.major && a->mdid.minor == b->mdid.minor &&
               a->mdid.kind == b->mdid.kind && a->mdid.comparison == b->mdid.comparison;
    case DXL_KIND_INTS:
        return ints_equal(a->ints, b->ints);
    default:
        for (uint32_t i = 0; i < a->int_lists.count; i++)
            if (i == b->int_lists.count || !ints_equal(a->int_lists.items[i], b->int_lists.items[i]))
                return false;
        return a->int_lists.count == b->int_lists.count;
    }
}

bool trees_equal(const DxlNode *a, const DxlNode *b)
{
    bool equal =
        a->tag == b->tag && a->attrs.count == b->attrs.count && a->children.count == b->children.count;

    for (uint32_t i = 0; equal && i < a->attrs.count; i++)
        equal = attrs_equal(&a->attrs.items[i], dxl_attr(b, a->attrs.items[i].key));
    for (uint32_t i = 0; equal && i < a->children.count; i++)
        equal = trees_equal(dxl_child(a, i), dxl_child(b, i));
    return equal;
}

const char *example_text(Arena *arena, const char *name)
{
    return test_read_file(arena, test_source_path(arena, arena_printf(arena, "data/minidumps/%s.mdp", name)),
                          NULL);
}

const char *replaced(Arena *arena, const char *text, const char *old, const char *replacement)
{
    Text result = { .arena = arena };

    assert_contains(text, old);
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old)) {
        text_append_bytes(&result, text, (size_t)(found - text));
        text_append(&result, replacement);
    }
    text_append(&result, text);
    return text_string(&result);
}

const char *repeated(Arena *arena, const char *format, int count)
{
    Text text = { .arena = arena };

    for (int i = 0; i < count; i++)
        text_printf(&text, format, i);
    return text_string(&text);
}
