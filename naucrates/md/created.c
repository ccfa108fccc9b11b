#include "naucrates/md/decode.h"

/* The statement describes the new table, but for its operator families, which only the metadata has. */
const MdRelation *md_created_relation(Arena *arena, Catalog *catalog, const DxlNode *node)
{
    const DxlNode *list = dxl_find(node, DXL_Columns);
    MdRelation *relation = ARENA_NEW(arena, MdRelation);
    MdColumn *columns = ARENA_ARRAY(arena, MdColumn, list->children.count);

    for (uint32_t i = 0; i < list->children.count; i++) {
        const DxlNode *column = dxl_child(list, i);
        const char *name = dxl_text(column, ATTR_ColName);

        columns[i] = (MdColumn){ name ? name : "", (int32_t)i + 1, dxl_oid(column, ATTR_TypeMdid),
                                 .typmod = -1, .nullable = true };
    }
    *relation = (MdRelation){ { .kind = MDID_CTAS, .oid = 1, .major = 1 },
                              dxl_text(node, ATTR_Name),
                              columns,
                              list->children.count,
                              .node = node };
    md_read_distribution(arena, relation);

    const MdRelation *described = md_relation(catalog, relation->mdid);
    if (described && described->distribution_families.count == relation->distribution_columns.count)
        relation->distribution_families = described->distribution_families;
    return relation;
}
