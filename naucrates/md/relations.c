/* Decodes relations and what belongs to them: indexes, check constraints and triggers. */
#include "naucrates/md/decode.h"

enum { MAX_LEAVES = 1000000 };

static const DxlKeyword policies[] = {
    { "Hash", POLICY_HASH },
    { "Random", POLICY_RANDOM },
    { "Replicated", POLICY_REPLICATED },
    { "MasterOnly", POLICY_COORDINATOR },
    { "CoordinatorOnly", POLICY_COORDINATOR },
    { "Universal", POLICY_UNIVERSAL },
    { 0 },
};

static const DxlKeyword storages[] = {
    { "Heap", STORAGE_HEAP },
    { "Virtual", STORAGE_HEAP },
    { "Composite", STORAGE_HEAP },
    { "AppendOnly, Row-oriented", STORAGE_APPEND_ROWS },
    { "AppendOnly, Column-oriented", STORAGE_APPEND_COLUMNS },
    { "AppendOnly, Parquet", STORAGE_APPEND_COLUMNS },
    { "PAX", STORAGE_APPEND_COLUMNS },
    { "External", STORAGE_FOREIGN },
    { "Foreign", STORAGE_FOREIGN },
    { "MixedPartitioned", STORAGE_MIXED },
    { 0 },
};

static const DxlKeyword index_kinds[] = {
    { "B-tree", INDEX_BTREE },
    { "Bitmap", INDEX_BITMAP },
    { "Gist", INDEX_GIST },
    { "Gin", INDEX_GIN },
    { "Brin", INDEX_BRIN },
    { "Hash", INDEX_HASH },
    { 0 },
};

static const DxlKeyword partition_kinds[] = {
    { "r", PARTITION_RANGE }, { "l", PARTITION_LIST }, { "h", PARTITION_HASH }, { 0 }
};
static const DxlKeyword directions[] = { { "ASC", false }, { "DESC", true }, { 0 } };
static const DxlKeyword null_orders[] = { { "LAST", false }, { "FIRST", true }, { 0 } };

static bool has_places(const MdRelation *relation, DxlInts places)
{
    for (uint32_t i = 0; i < places.count; i++)
        if ((uint32_t)places.items[i] >= relation->column_count)
            return false;
    return true;
}

static DxlInts check_places(Task *task, const MdRelation *relation, DxlKey key, DxlInts places)
{
    if (!has_places(relation, places))
        dxl_raise(task, relation->node, ERROR_INPUT,
                  "%s of %s names a column that it lacks: it has %u, counted from 0", dxl_key_name(key),
                  relation->name, relation->column_count);
    return places;
}

static DxlInts read_places(Task *task, const MdRelation *relation, DxlKey key)
{
    return check_places(task, relation, key, dxl_ints(relation->node, key));
}

/* The values of `count` keywords with commas between them. An absent or empty list reads as zeros. */
static int *read_keywords(Arena *arena, const DxlNode *node, DxlKey key, const DxlKeyword *keywords,
                          uint32_t count)
{
    const char *next = dxl_text(node, key);
    int *values = ARENA_ARRAY(arena, int, count);
    uint32_t found = 0;

    if (!next || !*next)
        return values;
    while (found < count && *next) {
        size_t length = strcspn(next, ",");
        DxlAttr word = { key, DXL_KIND_TEXT, .text = arena_strndup(arena, next, length) };

        values[found++] = dxl_keyword(
            arena->task, &(DxlNode){ node->tag, node->line, node->file, { &word, 1 } }, key, keywords);
        next += length + (next[length] == ',');
    }
    if (found < count || *next)
        dxl_raise(arena->task, node, ERROR_INPUT, "%s@%s must have %u entries", dxl_tag_name(node->tag),
                  dxl_key_name(key), count);
    return values;
}

static MdidList read_mdids(Arena *arena, const DxlNode *node, DxlTag list)
{
    const DxlNode *found = dxl_find(node, list);
    uint32_t count = found ? found->children.count : 0;
    Mdid *mdids = ARENA_ARRAY(arena, Mdid, count);

    for (uint32_t i = 0; i < count; i++)
        mdids[i] = dxl_mdid(dxl_child(found, i), ATTR_Mdid);
    return (MdidList){ mdids, count };
}

static void read_columns(Arena *arena, MdRelation *relation)
{
    const DxlNode *list = dxl_find(relation->node, DXL_Columns);
    MdColumn *columns = ARENA_ARRAY(arena, MdColumn, list->children.count);

    for (uint32_t i = 0; i < list->children.count; i++) {
        const DxlNode *column = dxl_child(list, i);
        int64_t width = dxl_int(column, ATTR_ColWidth);

        columns[i] = (MdColumn){
            .name = dxl_text(column, ATTR_Name),
            .attno = (int32_t)dxl_int(column, ATTR_Attno),
            .type = dxl_oid(column, ATTR_Mdid),
            .collation = dxl_oid(column, ATTR_Collation),
            .typmod = (int32_t)dxl_int_or(column, ATTR_TypeModifier, -1),
            .width = width > 0 && width <= INT32_MAX ? (int32_t)width : 0,
            .nullable = dxl_flag_or(column, ATTR_Nullable, true),
            .dropped = dxl_flag(column, ATTR_IsDropped),
        };
    }
    relation->columns = columns;
    relation->column_count = list->children.count;
}

void md_read_distribution(Arena *arena, MdRelation *relation)
{
    const DxlNode *node = relation->node;

    relation->policy = dxl_keyword(arena->task, node, ATTR_DistributionPolicy, policies);
    relation->temporary = dxl_flag(node, ATTR_IsTemporary);
    relation->workers = dxl_attr(node, ATTR_Workers) ? (int32_t)dxl_int(node, ATTR_Workers) : -1;
    relation->convert_hash_to_random = dxl_flag(node, ATTR_ConvertHashToRandom);
    if (relation->policy != POLICY_HASH)
        return;
    relation->distribution_columns = read_places(arena->task, relation, ATTR_DistributionColumns);
    relation->distribution_families = md_child_oids(arena, node, DXL_DistrOpfamilies);
    if (!relation->distribution_columns.count)
        dxl_raise(arena->task, node, ERROR_INPUT, "%s is distributed by hash but has no DistributionColumns",
                  relation->name);
    if (relation->distribution_families.count &&
        relation->distribution_families.count != relation->distribution_columns.count)
        dxl_raise(arena->task, node, ERROR_INPUT, "%s needs one DistrOpfamily per distribution column",
                  relation->name);
}

static void check_leaf_hashes(Task *task, const MdRelation *relation)
{
    for (uint32_t i = 0; i < relation->partitions.count; i++) {
        const DxlNode *leaf = dxl_child(dxl_find(relation->node, DXL_Partitions), i);

        if (check_places(task, relation, ATTR_PartitionColumns, dxl_ints(leaf, ATTR_PartitionColumns))
                .count &&
            dxl_int(leaf, ATTR_Remainder) >= dxl_int(leaf, ATTR_Modulus))
            dxl_raise(task, leaf, ERROR_INPUT, "a hash partition of %s needs a Modulus above its Remainder",
                      relation->name);
    }
}

static void read_partitioning(Arena *arena, MdRelation *relation)
{
    const DxlNode *node = relation->node;
    DxlInts levels = read_places(arena->task, relation, ATTR_PartitionColumns);
    const int *keywords = read_keywords(arena, node, ATTR_PartitionTypes, partition_kinds, levels.count);
    PartitionKind *kinds = ARENA_ARRAY(arena, PartitionKind, levels.count);

    for (uint32_t i = 0; i < levels.count; i++)
        kinds[i] = keywords[i];
    relation->partition_columns = levels;
    relation->partition_kinds = kinds;
    relation->partitions = read_mdids(arena, node, DXL_Partitions);
    check_leaf_hashes(arena->task, relation);
    relation->external_partitions = read_mdids(arena, node, DXL_ExternalPartitions);
    relation->partition_constraint = dxl_find(node, DXL_PartConstraint);

    int64_t leaves =
        relation->partitions.count ? relation->partitions.count : dxl_int(node, ATTR_NumberLeafPartitions);
    if (leaves < 0 || leaves > MAX_LEAVES)
        dxl_raise(arena->task, node, leaves < 0 ? ERROR_INPUT : ERROR_LIMIT,
                  "%s must have from 0 to %d partitions", relation->name, MAX_LEAVES);
    relation->leaf_count = (uint32_t)leaves;
}

const void *md_decode_relation(Arena *arena, Catalog *catalog, const DxlNode *node)
{
    MdRelation *relation = ARENA_NEW(arena, MdRelation);

    (void)catalog;
    relation->node = node;
    relation->mdid = dxl_mdid(node, ATTR_Mdid);
    relation->name = dxl_text(node, ATTR_Name);
    relation->storage = node->tag == DXL_ExternalRelation
                            ? STORAGE_FOREIGN
                            : (Storage)dxl_keyword(arena->task, node, ATTR_StorageType, storages);
    relation->foreign_server = dxl_oid(node, ATTR_ForeignServer);
    read_columns(arena, relation);
    md_read_distribution(arena, relation);
    read_partitioning(arena, relation);

    relation->keys = dxl_int_lists(node, ATTR_Keys);
    for (uint32_t i = 0; i < relation->keys.count; i++)
        if (!check_places(arena->task, relation, ATTR_Keys, relation->keys.items[i]).count)
            dxl_raise(arena->task, node, ERROR_INPUT, "%s has a key with no columns", relation->name);

    relation->checks = read_mdids(arena, node, DXL_CheckConstraints);
    relation->triggers = read_mdids(arena, node, DXL_Triggers);
    relation->indexes = read_mdids(arena, node, DXL_IndexInfoList);

    bool *partial = ARENA_ARRAY(arena, bool, relation->indexes.count);
    bool *implied = ARENA_ARRAY(arena, bool, relation->indexes.count);
    for (uint32_t i = 0; i < relation->indexes.count; i++) {
        const DxlNode *info = dxl_child(dxl_find(node, DXL_IndexInfoList), i);

        partial[i] = dxl_flag(info, ATTR_IsPartial) && !dxl_find(node, DXL_Partitions);
        implied[i] = dxl_flag(info, ATTR_IsImplied);
    }
    relation->index_is_partial = partial;
    relation->index_is_implied = implied;
    return relation;
}

/* Early GP7 builds spelled the order otherwise. NULLs sort as large values unless it says. */
static void read_index_order(Arena *arena, MdIndex *index)
{
    const DxlNode *node = index->node;
    uint32_t count = index->key_columns.count;
    DxlKey direction_key = dxl_attr(node, ATTR_SortDirection) ? ATTR_SortDirection : ATTR_KeyColumnsSortOrder;
    DxlKey nulls_key = dxl_attr(node, ATTR_NullsDirection) ? ATTR_NullsDirection : ATTR_KeyColumnsNullsOrder;
    const int *downward = read_keywords(arena, node, direction_key, directions, count);
    const int *first =
        dxl_attr(node, nulls_key) ? read_keywords(arena, node, nulls_key, null_orders, count) : downward;
    bool *flags = ARENA_ARRAY(arena, bool, (size_t)2 * count);

    for (uint32_t i = 0; i < count; i++) {
        flags[i] = downward[i];
        flags[count + i] = first[i];
    }
    index->can_order = dxl_flag_or(node, ATTR_AmCanOrder, index->kind == INDEX_BTREE);
    index->descending = flags;
    index->nulls_first = flags + count;
}

const void *md_decode_index(Arena *arena, Catalog *catalog, const DxlNode *node)
{
    MdIndex index = {
        .mdid = dxl_mdid(node, ATTR_Mdid),
        .name = dxl_text(node, ATTR_Name),
        .kind = dxl_keyword(arena->task, node, ATTR_IndexType, index_kinds),
        .item_type = dxl_oid(node, ATTR_IndexItemType),
        .key_columns = dxl_ints(node, ATTR_KeyColumns),
        .returnable_columns = dxl_ints(node, ATTR_ReturnableColumns),
        .partition_constraint = dxl_find(node, DXL_PartConstraint),
        .predicate = dxl_find(node, DXL_IndexPredicate),
        .node = node,
    };

    (void)catalog;
    if (!index.key_columns.count)
        dxl_raise(arena->task, node, ERROR_INPUT, "the index %s has no KeyColumns", index.name);
    if (!dxl_attr(node, ATTR_ReturnableColumns) && index.kind == INDEX_BTREE)
        index.returnable_columns = index.key_columns;

    /* Old dumps list too few or too many. A key whose family is 0 matches no operator. */
    OidList listed = md_child_oids(arena, node, DXL_Opfamilies);
    Oid *families = ARENA_ARRAY(arena, Oid, index.key_columns.count);
    for (uint32_t i = 0; i < index.key_columns.count && i < listed.count; i++)
        families[i] = listed.items[i];
    index.families = (OidList){ families, index.key_columns.count };

    read_index_order(arena, &index);
    return arena_copy(arena, &index, sizeof index);
}

const MdIndex *md_relation_index(Catalog *catalog, const MdRelation *relation, uint32_t number)
{
    const MdIndex *index = md_index(catalog, relation->indexes.items[number]);

    return index && has_places(relation, index->key_columns) &&
                   has_places(relation, index->returnable_columns)
               ? index
               : NULL;
}

const void *md_decode_check(Arena *arena, Catalog *catalog, const DxlNode *node)
{
    (void)catalog;
    if (!node->children.count || !dxl_text(node, ATTR_Name))
        dxl_raise(arena->task, node, ERROR_INPUT, "a CheckConstraint needs a Name and a predicate");

    MdCheck check = { dxl_mdid(node, ATTR_Mdid), dxl_text(node, ATTR_Name), dxl_child(node, 0) };
    return arena_copy(arena, &check, sizeof check);
}

const void *md_decode_trigger(Arena *arena, Catalog *catalog, const DxlNode *node)
{
    MdTrigger trigger = {
        .mdid = dxl_mdid(node, ATTR_Mdid),
        .name = dxl_text(node, ATTR_Name),
        .per_row = dxl_flag(node, ATTR_IsRow),
        .before = dxl_flag(node, ATTR_IsBefore),
        .on_insert = dxl_flag(node, ATTR_IsInsert),
        .on_delete = dxl_flag(node, ATTR_IsDelete),
        .on_update = dxl_flag(node, ATTR_IsUpdate),
        .enabled = dxl_flag_or(node, ATTR_IsEnabled, true),
    };

    (void)catalog;
    return arena_copy(arena, &trigger, sizeof trigger);
}
