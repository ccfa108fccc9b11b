/* A model's metadata. Listed leaves have PostgreSQL's constraints, their columns reversed, and a dropped one.
 */
#include "naucrates/md/cache.h"
#include "naucrates/scalar/dxl.h"
#include "tests/partition/model.h"

static const char *const COLUMN_NAMES[] = { "k0", "k1", "k2", "x" };

static const Scalar *within_bound(ScalarPool *pool, const Scalar *key, PartitionBound bound,
                                  Comparison strict)
{
    return bound.count ? scalar_compare_by(pool, strict + bound.inclusive, key->collation, key,
                                           scalar_const(pool, bound.values[0]))
                       : scalar_bool(pool, true);
}

static const Scalar *own_constraint(ScalarPool *pool, const Scalar *key, const PartitionNode *node)
{
    const PartitionNode *parent = node->parent;
    ScalarList arms = { 0 };

    if (node->is_default) {
        for (uint32_t i = 0; i + 1 < parent->children.count; i++)
            vector_push(pool->arena, &arms, own_constraint(pool, key, parent->children.items[i]));

        const Scalar *others = scalar_connect(pool, SCALAR_OR, arms);
        return scalar_intern(pool, &(Scalar){ SCALAR_NOT, TYPE_BOOL, -1, .count = 1, .args = &others });
    }
    if (parent->kind == PARTITION_RANGE)
        return scalar_and2(pool, scalar_is_not_null(pool, key),
                           scalar_and2(pool, within_bound(pool, key, node->low, CMP_GT),
                                       within_bound(pool, key, node->high, CMP_LT)));
    for (const SqlValue *value = node->list.items; value < node->list.items + node->list.count; value++)
        vector_push(pool->arena, &arms,
                    datum_is_null(*value) ? scalar_is_null(pool, key)
                                          : scalar_and2(pool, scalar_is_not_null(pool, key),
                                                        scalar_compare_by(pool, CMP_EQ, key->collation, key,
                                                                          scalar_const(pool, *value))));
    return scalar_connect(pool, SCALAR_OR, arms);
}

static const DxlNode *write_leaf_column(void *context, ColId place)
{
    Model *model = context;
    DxlNode *ident = dxl_new(model->arena, DXL_Ident);

    dxl_set_int(model->arena, ident, ATTR_ColId, TABLE_COLUMNS - place);
    dxl_set_text(model->arena, ident, ATTR_ColName, COLUMN_NAMES[place]);
    dxl_set_oid(model->arena, ident, ATTR_TypeMdid, model->types[place]);
    return ident;
}

static DxlNode *add_column(Arena *arena, DxlNode *columns, const char *name, Oid type, Oid collation)
{
    DxlNode *column = dxl_add_new(arena, columns, DXL_Column);

    dxl_set_text(arena, column, ATTR_Name, name);
    dxl_set_int(arena, column, ATTR_Attno, columns->children.count);
    dxl_set_oid(arena, column, ATTR_Mdid, type);
    dxl_set_oid(arena, column, ATTR_Collation, datum_kind_of(type) == DATUM_STRING ? collation : 0);
    return column;
}

static DxlNode *add_relation(Model *model, Minidump *dump, const char *name, Oid collation)
{
    Arena *arena = model->arena;
    DxlNode *relation = dxl_new(arena, DXL_Relation);
    DxlNode *columns = dxl_add_new(arena, relation, DXL_Columns);
    bool is_leaf = dump->metadata.count;

    dxl_set_oid(arena, relation, ATTR_Mdid, TABLE_OID + dump->metadata.count);
    dxl_set_text(arena, relation, ATTR_Name, name);
    dxl_set_text(arena, relation, ATTR_DistributionPolicy, "MasterOnly");
    if (is_leaf)
        dxl_set_flag(arena, add_column(arena, columns, "k0", TYPE_INT4, 0), ATTR_IsDropped, true);
    for (uint32_t i = 0; i < TABLE_COLUMNS; i++) {
        uint32_t place = is_leaf ? TABLE_COLUMNS - 1 - i : i;

        add_column(arena, columns, COLUMN_NAMES[place], model->types[place], collation);
    }
    vector_push(arena, &dump->metadata, relation);
    return relation;
}

static void list_leaves(Model *model, Minidump *dump, DxlNode *root, Oid collation)
{
    Arena *arena = model->arena;
    ScalarPool *pool = &model->pool;
    ScalarWriter writer = { pool, DIALECT_GP7, model, write_leaf_column };
    DxlNode *list = dxl_add_new(arena, root, DXL_Partitions);

    for (uint32_t i = 0; i < model->tree->leaf_count; i++) {
        DxlNode *leaf = add_relation(model, dump, model->tree->leaves[i]->name, collation);
        ScalarList terms = { 0 };

        for (const PartitionNode *node = model->tree->leaves[i]; node->parent; node = node->parent)
            vector_push(arena, &terms, own_constraint(pool, model->scan.by_place[node->depth - 1], node));
        dxl_add(arena, dxl_add_new(arena, leaf, DXL_PartConstraint),
                scalar_to_dxl(&writer, scalar_connect(pool, SCALAR_AND, terms)));
        dxl_set_mdid(arena, dxl_add_new(arena, list, DXL_Partition), ATTR_Mdid, dxl_mdid(leaf, ATTR_Mdid));
    }
}

static void open_scan(Model *model, const Minidump *dump)
{
    Arena *arena = model->arena;
    const Scalar **by_place = ARENA_ARRAY(arena, const Scalar *, TABLE_COLUMNS);

    model->provider = md_provider_of_minidump(arena, dump);
    model->pool = (ScalarPool){ arena, catalog_open(arena, NULL, model->provider) };
    model->scan = (PartitionedScan){ md_relation(model->pool.catalog, mdid_of_oid(TABLE_OID)), by_place };
    for (uint32_t place = 0; place < TABLE_COLUMNS; place++)
        by_place[place] = scalar_column(&model->pool, place, model->types[place], -1,
                                        model->scan.relation->columns[place].collation);
}

void model_describe(Model *model, Oid collation)
{
    static const int32_t places[MOST_LEVELS] = { 0, 1, 2 };
    Arena *arena = model->arena;
    Minidump *dump = ARENA_NEW(arena, Minidump);
    DxlNode *root = add_relation(model, dump, "t", collation);
    Text kinds = { .arena = arena };

    for (uint32_t level = 0; level < model->options.levels; level++)
        text_printf(&kinds, "%s%c", level ? "," : "", "rlh"[model->kinds[level]]);
    dxl_set_ints(arena, root, ATTR_PartitionColumns, (DxlInts){ places, model->options.levels });
    dxl_set_text(arena, root, ATTR_PartitionTypes, text_string(&kinds));
    open_scan(model, dump);
    if (model->options.listed) {
        list_leaves(model, dump, root, collation);
        open_scan(model, dump);
    }
}
