#include "naucrates/dxl/frame.h"
#include "tests/dxl/trees.h"

TEST(an_absent_attribute_reads_as_nothing)
{
    const DxlNode *node = dxl_new(arena, DXL_Cost);

    ck_assert(!dxl_flag(node, ATTR_IsNull) && dxl_flag_or(node, ATTR_IsNull, true));
    ck_assert(!dxl_int(node, ATTR_Id) && dxl_int_or(node, ATTR_Id, -1) == -1 &&
              dxl_real(node, ATTR_Rows) == 0);
    ck_assert(!dxl_text(node, ATTR_Name) && !dxl_text_is(node, ATTR_Name, "") &&
              !dxl_mdid(node, ATTR_Mdid).oid);
    ck_assert(!dxl_ints(node, ATTR_Columns).count && !dxl_int_lists(node, ATTR_Keys).count);
    ck_assert_ptr_null(dxl_find(node, DXL_Cost));
}

TEST(setting_again_replaces_and_a_null_text_removes)
{
    DxlNode *node = dxl_new(arena, DXL_Hint);
    DxlInts pair = { (int32_t[]){ 4, 5 }, 2 };

    dxl_set_int(arena, node, ATTR_Rows, 1);
    dxl_set_text(arena, node, ATTR_Name, "gone");
    dxl_set_flag(arena, node, ATTR_Eager, false);
    dxl_set_oid(arena, node, ATTR_Mdid, 0);
    dxl_set_ints(arena, node, ATTR_Columns, pair);
    dxl_set_int_lists(arena, node, ATTR_Keys, (DxlIntLists){ (DxlInts[]){ pair, pair }, 2 });
    dxl_set_real(arena, node, ATTR_Rows, 2.5);
    dxl_set_text(arena, node, ATTR_Name, NULL);
    ck_assert_str_eq(
        text_of(arena, node),
        "<dxl:Hint Rows=\"2.500000\" Eager=\"false\" Mdid=\"0.0.0.0\" Columns=\"4,5\" Keys=\"4,5;4,5\"/>\n");
    ck_assert_int_eq(dxl_ints(node, ATTR_Keys).items[1], 5);
    ck_assert_int_eq(dxl_int(node, ATTR_Rows), 2);
}

TEST(a_copy_borrows_nothing)
{
    Arena other = { .task = arena->task };
    const char *xml = example_text(arena, "orders_by_date");
    const DxlNode *copy = dxl_copy(arena, tree_of(&other, xml));

    arena_release(&other);
    ck_assert(trees_equal(copy, tree_of(arena, xml)) && !copy->file);
}

TEST(an_element_knows_its_role)
{
    ck_assert(dxl_is_logical(dxl_new(arena, DXL_UnionAll)) && !dxl_is_logical(dxl_new(arena, DXL_Append)));
    ck_assert(dxl_is_physical(dxl_new(arena, DXL_Append)) && !dxl_is_physical(dxl_new(arena, DXL_SubPlan)));
    ck_assert(dxl_is_scalar(dxl_new(arena, DXL_SubPlan)) && !dxl_is_scalar(dxl_new(arena, DXL_ProjElem)));
}

TEST(a_frame_starts_at_its_earlier_edge_and_else_as_its_dialect_says)
{
    static const struct {
        const char *attributes, *trailing, *leading;
        DxlTag start;
    } frames[] = {
        { "StartInRange='0'", "UnboundedPreceding", "CurrentRow", DXL_TrailingEdge },
        { "", "BoundedFollowing", "CurrentRow", DXL_LeadingEdge },
        { "", "BoundedPreceding", "BoundedPreceding", DXL_TrailingEdge },
        { "StartInRange='0'", "BoundedPreceding", "BoundedPreceding", DXL_LeadingEdge },
    };

    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        const char *xml = arena_printf(arena,
                                       "<WindowFrame FrameSpec='Row' %s><TrailingEdge TrailingBoundary='%s'/>"
                                       "<LeadingEdge LeadingBoundary='%s'/></WindowFrame>",
                                       frames[i].attributes, frames[i].trailing, frames[i].leading);

        ck_assert_int_eq(dxl_frame_edges(tree_of(arena, xml)).start->tag, frames[i].start);
    }
}

static void validate(Arena *arena, const void *node)
{
    dxl_validate(arena->task, node);
}

TEST(a_tree_built_in_memory_is_checked_like_a_document)
{
    DxlNode *negation = dxl_new(arena, DXL_Not);

    assert_raises(arena, validate, negation, ERROR_INPUT, "Not lacks a child: a scalar expression");
    dxl_set_text(arena, dxl_add_new(arena, negation, DXL_CaseTest), ATTR_TypeMdid, "0.16.1.0");
    assert_raises(arena, validate, negation, ERROR_INPUT, "CaseTest@TypeMdid must be an Mdid");
    negation->children.items[0] = negation;
    assert_raises(arena, validate, negation, ERROR_LIMIT, "nested too deeply");
}
