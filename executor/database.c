#include "executor/database.h"

#include "executor/distribution.h"

typedef struct Leaf {
    Policy policy;
    Oid oid;
    RowList *fragments; /* indexed by segment - SEGMENT_UNIVERSAL; NULL while the leaf is empty */
} Leaf;

typedef struct TablePlacement {
    PartitionRouter *router;
    const Oid *salts;
    Leaf *leaves;
    uint32_t first_system_place;
} TablePlacement;

/* A foreign leaf has a policy of its own. */
static Policy leaf_policy(const Database *database, const MdRelation *root, Mdid leaf)
{
    const MdRelation *own = root->partitions.count ? md_relation(database->catalog, leaf) : NULL;

    if (!database->segment_count)
        return POLICY_COORDINATOR;
    if (own && own->storage == STORAGE_FOREIGN && own->policy != POLICY_HASH)
        return own->policy;
    return root->policy == POLICY_HASH && root->convert_hash_to_random ? POLICY_RANDOM : root->policy;
}

Table *database_add_table(Database *database, const MdRelation *relation, const PartitionLayout *layout)
{
    Arena *arena = database->arena;
    ScalarPool *pool = ARENA_NEW(arena, ScalarPool);
    TablePlacement *placement = ARENA_NEW(arena, TablePlacement);
    Table *table = ARENA_NEW(arena, Table);

    *pool = (ScalarPool){ .arena = arena, .catalog = database->catalog };
    if (!layout && relation->partition_columns.count)
        layout = partition_layout_derive(pool, relation, NULL);
    *table = (Table){ relation, layout, database->segment_count, .placement = placement };

    placement->router = layout ? partition_router_new(pool, relation, layout) : NULL;
    placement->salts = distribution_salts(arena, database->catalog, relation);
    placement->leaves = ARENA_ARRAY(arena, Leaf, table_leaf_count(table));
    for (uint32_t i = 0; i < table_leaf_count(table); i++) {
        Mdid mdid = layout ? layout->leaves[i]->mdid : relation->mdid;

        placement->leaves[i] = (Leaf){ leaf_policy(database, relation, mdid), mdid.oid };
    }
    while (placement->first_system_place < relation->column_count &&
           relation->columns[placement->first_system_place].attno >= 0)
        placement->first_system_place++;
    vector_push(arena, &database->tables, table);
    return table;
}

Table *database_find_table(const Database *database, Mdid relation)
{
    for (uint32_t i = 0; i < database->tables.count; i++)
        if (database->tables.items[i]->relation->mdid.oid == relation.oid)
            return database->tables.items[i];
    return NULL;
}

uint32_t table_leaf_count(const Table *table)
{
    return table->layout ? table->layout->leaf_count : 1;
}

RowList table_fragment(const Table *table, uint32_t leaf, int32_t segment)
{
    const RowList *fragments = table->placement->leaves[leaf].fragments;

    if (!fragments)
        return (RowList){ 0 };
    if (fragments[segment - SEGMENT_UNIVERSAL].count)
        return fragments[segment - SEGMENT_UNIVERSAL];
    if (segment >= 0 && fragments[SEGMENT_EVERY - SEGMENT_UNIVERSAL].count)
        return fragments[SEGMENT_EVERY - SEGMENT_UNIVERSAL];
    return fragments[0];
}

bool table_find_leaf(Arena *arena, const Table *table, const SqlValue *values, uint32_t *leaf)
{
    const PartitionNode *node =
        table->layout ? partition_try_route(table->placement->router, arena, values) : NULL;

    *leaf = node ? node->first_leaf : 0;
    return node || !table->layout;
}

const char *table_describe_miss(Arena *arena, const Table *table, const SqlValue *values)
{
    return partition_describe_miss(table->placement->router, arena, values);
}

static int32_t home_segment(const Table *table, const SqlValue *values, uint32_t leaf)
{
    DxlInts places = table->relation->distribution_columns;
    uint32_t hash = 0;

    switch (table->placement->leaves[leaf].policy) {
    case POLICY_REPLICATED:
        return SEGMENT_EVERY;
    case POLICY_COORDINATOR:
        return SEGMENT_COORDINATOR;
    case POLICY_UNIVERSAL:
        return SEGMENT_UNIVERSAL;
    case POLICY_RANDOM:
        return (int32_t)(table->rows.count % table->segment_count);
    case POLICY_HASH:
        break;
    }
    for (uint32_t i = 0; i < places.count; i++)
        hash = distribution_add_key(hash, values[places.items[i]], table->placement->salts[i]);
    return (int32_t)distribution_choose(hash, table->segment_count);
}

bool table_accepts_on(const Table *table, const SqlValue *values, uint32_t leaf, int32_t segment)
{
    StoredRow row = { .segment = home_segment(table, values, leaf) };

    return table->placement->leaves[leaf].policy == POLICY_RANDOM ? segment >= 0
                                                                  : stored_row_is_on(&row, segment);
}

static SqlValue system_value(const Table *table, const MdColumn *column, const StoredRow *row, uint32_t ctid)
{
    int64_t value = 1; /* the transaction and command ids */

    if (column->type == TYPE_TID)
        value = ctid;
    else if (column->type == TYPE_INT4 && strcmp(column->name, "gp_segment_id") == 0)
        value = row->segment < SEGMENT_COORDINATOR ? 0 : row->segment;
    else if (column->type == TYPE_OID)
        value = strcmp(column->name, "oid") == 0 ? table->rows.count + 1
                                                 : table->placement->leaves[row->leaf].oid;
    return datum_integer(column->type, value);
}

void table_insert_at(Arena *arena, Table *table, const SqlValue *values, uint32_t leaf, int32_t segment)
{
    const MdRelation *relation = table->relation;
    Leaf *home = &table->placement->leaves[leaf];
    SqlValue *copy = arena_copy(arena, values, relation->column_count * sizeof *values);
    StoredRow row = { copy, segment, leaf };

    if (!home->fragments)
        home->fragments = ARENA_ARRAY(arena, RowList, table->segment_count - SEGMENT_UNIVERSAL);

    RowList *fragment = &home->fragments[segment - SEGMENT_UNIVERSAL];
    for (uint32_t place = table->placement->first_system_place; place < relation->column_count; place++) {
        const MdColumn *column = &relation->columns[place];

        if (column->attno < 0 && (datum_is_null(copy[place]) || strcmp(column->name, "oid") != 0))
            copy[place] = system_value(table, column, &row, fragment->count + 1);
    }
    vector_push(arena, fragment, copy);
    vector_push(arena, &table->rows, row);
}

void table_insert_in(Arena *arena, Table *table, const SqlValue *values, uint32_t leaf)
{
    table_insert_at(arena, table, values, leaf, home_segment(table, values, leaf));
}

bool table_insert(Arena *arena, Table *table, const SqlValue *values)
{
    uint32_t leaf;

    if (!table_find_leaf(arena, table, values, &leaf))
        return false;
    table_insert_in(arena, table, values, leaf);
    return true;
}
