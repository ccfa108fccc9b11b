/* A database is the rows of a few witnesses, some of them repeated with a change. Each trial has its own
 * style, because faults hide in different places: one needs a NULL, another an empty table or two equal rows
 * on different segments. */
#include "executor/verify/generate.h"

#include "executor/verify/witness.h"

#include <glib.h>

enum {
    SKETCH_COUNT = 4,
    LAYOUT_COUNT = 4,
    MOST_CUTS = 6,      /* per level of a layout */
    MANY_SCANS = 8,     /* past this, rows that join freely would multiply beyond any limit */
    FULL_RESTRAINT = 4, /* at which all rows of a table are alike */
};

/* One way to partition each of the query's tables. */
typedef struct Partitioning {
    const PartitionLayout **layouts;
    PartitionRouter **routers;
} Partitioning;

struct Generator {
    const BoundQuery *query;
    const TableRules *tables;
    Dice dice;
    VECTOR(const Sketch *) sketches;
    Partitioning partitionings[LAYOUT_COUNT];
    uint32_t trial;
    uint32_t restraint;
};

/* How many rows of which kind one database gets. */
typedef struct Recipe {
    uint32_t matches, near_misses, noise, repeats;
    uint32_t stride;      /* between the samples of one witness and the next; 0 lets them join each other */
    uint32_t drop_chance; /* of each row of a witness being left out, in percent */
    uint32_t empty_table; /* past the last for none */
} Recipe;

/* Some of the constants that the query compares with each partition key, so that bounds fall on them. */
static const SqlValueList *choose_cuts(Generator *generator, uint32_t table)
{
    Arena *arena = generator->query->pool->arena;
    DxlInts keys = generator->tables[table].relation->partition_columns;
    SqlValueList *cuts = ARENA_ARRAY(arena, SqlValueList, keys.count);
    const Sketch *sketch = generator->sketches.items[dice_roll(&generator->dice, generator->sketches.count)];
    ValueSource source = { .arena = arena,
                           .dice = &generator->dice,
                           .style = { .first_sample = 1, .sample_count = 8, .constant_chance = 70 },
                           .sketch = sketch,
                           .layouts = ARENA_ARRAY(arena, const PartitionLayout *,
                                                  generator->query->relations.count) };

    for (uint32_t i = 0; i < sketch->scans.count; i++)
        for (uint32_t level = 0; sketch->scans.items[i].table == table && level < keys.count; level++)
            for (uint32_t n = 1 + dice_roll(&generator->dice, MOST_CUTS); n > cuts[level].count;)
                vector_push(arena, &cuts[level],
                            value_draw(&source, sketch->scans.items[i].first + (ColId)keys.items[level]));
    return cuts;
}

static Partitioning choose_partitioning(Generator *generator)
{
    ScalarPool *pool = generator->query->pool;
    uint32_t count = generator->query->relations.count;
    Partitioning *partitioning = &generator->partitionings[generator->trial % LAYOUT_COUNT];

    if (partitioning->layouts)
        return *partitioning;
    partitioning->layouts = ARENA_ARRAY(pool->arena, const PartitionLayout *, count);
    partitioning->routers = ARENA_ARRAY(pool->arena, PartitionRouter *, count);
    for (uint32_t i = 0; i < count; i++) {
        const MdRelation *relation = generator->tables[i].relation;

        if (relation->partition_columns.count) {
            partitioning->layouts[i] = partition_layout_derive(pool, relation, choose_cuts(generator, i));
            partitioning->routers[i] = partition_router_new(pool, relation, partitioning->layouts[i]);
        }
    }
    return *partitioning;
}

static DataStyle choose_style(Generator *generator)
{
    static const uint32_t sample_counts[] = { 1, 2, 2, 3, 3, 5, 8, 40 }, null_chances[] = { 0, 0, 10, 35 };
    static const uint32_t constant_chances[] = { 20, 50, 80 }, omit_chances[] = { 0, 15, 40 };
    Dice *dice = &generator->dice;
    DataStyle style = { .first_sample = dice_chance(dice, 80) };

    style.sample_count = DICE_PICK(dice, sample_counts);
    style.null_chance = DICE_PICK(dice, null_chances);
    style.constant_chance = DICE_PICK(dice, constant_chances);
    style.omit_chance = DICE_PICK(dice, omit_chances);
    return generator->restraint < FULL_RESTRAINT ? style : (DataStyle){ 1, 1 };
}

static Recipe choose_recipe(Generator *generator, DataStyle *style, uint32_t scan_count)
{
    static const uint32_t sizes[] = { 1, 1, 2, 3, 4, 6, 8, 12 };
    Dice *dice = &generator->dice;
    uint32_t restraint = generator->restraint + (scan_count > MANY_SCANS) + (scan_count > 4 * MANY_SCANS);
    uint32_t size = DICE_PICK(dice, sizes) >> MIN(restraint, FULL_RESTRAINT);
    Recipe recipe = { .matches = 1 + dice_roll(dice, size), .empty_table = UINT32_MAX };

    recipe.near_misses = dice_roll(dice, size + 1);
    recipe.noise = dice_roll(dice, size / 2 + 1);
    recipe.repeats = dice_chance(dice, 60) ? dice_roll(dice, 2 * size + 1) : 0;
    recipe.drop_chance = dice_chance(dice, 40) ? 60 / MAX(scan_count, 2) : 0;
    if (restraint && generator->restraint < FULL_RESTRAINT)
        style->sample_count *= scan_count;
    if (restraint || dice_chance(dice, 40))
        recipe.stride = style->sample_count;
    if (dice_chance(dice, 12))
        recipe.empty_table = dice_roll(dice, generator->query->relations.count);
    return recipe;
}

typedef struct Insertion {
    Arena *arena;
    const TableRules *rules;
    Table *table;
    const SqlValue *row;
} Insertion;

static void insert_if_valid(void *argument)
{
    const Insertion *insertion = argument;

    for (uint32_t i = 0; i < insertion->table->rows.count; i++)
        if (table_rules_conflict(insertion->rules, insertion->table->rows.items[i].values, insertion->row))
            return;
    if (table_rules_accept(insertion->rules, insertion->arena, insertion->row) &&
        table_rules_fit_leaf(insertion->rules, insertion->arena, insertion->row))
        table_insert(insertion->arena, insertion->table, insertion->row);
}

static void insert_row(const Generator *generator, Database *database, uint32_t table, const SqlValue *row)
{
    Insertion insertion = { database->arena, &generator->tables[table], database->tables.items[table], row };
    Error error;

    if (generator->restraint >= FULL_RESTRAINT && insertion.table->rows.count > generator->trial % 2)
        return;
    /* A check that raises an error rejects the row. */
    if (!gpos_try(database->arena->task, insert_if_valid, &insertion, &error) && error.kind != ERROR_DATA)
        gpos_rethrow(database->arena->task, &error);
}

/* Copies a stored row. The copy may get another value in one column, and gets new keys where it can. */
static void repeat_row(Generator *generator, Database *database, ValueSource *source)
{
    SketchScan scan = source->sketch->scans.items[dice_roll(source->dice, source->sketch->scans.count)];
    const Table *table = database->tables.items[scan.table];
    uint32_t width = table->relation->column_count, changed = dice_roll(source->dice, width);
    bool changes_others = dice_chance(source->dice, 50);

    if (!table->rows.count)
        return;

    const StoredRow *model = &table->rows.items[dice_roll(source->dice, table->rows.count)];
    SqlValue *row = arena_copy(database->arena, model->values, width * sizeof *row);
    source->style.key_offset += source->style.sample_count;
    for (uint32_t place = 0; place < width; place++) {
        const Variable *variable = &source->sketch->variables.items[scan.first + place];

        if (column_is_live(&table->relation->columns[place]) &&
            (place == changed || (!variable->is_constrained && (variable->is_key || changes_others))))
            row[place] = value_draw(source, scan.first + place);
    }
    insert_row(generator, database, scan.table, row);
}

static void add_witness(Generator *generator, Database *database, ValueSource *source, const Recipe *recipe,
                        WitnessKind kind)
{
    source->sketch = generator->sketches.items[dice_roll(source->dice, generator->sketches.count)];

    Witness witness = witness_find(source, kind);
    for (uint32_t i = 0; i < source->sketch->scans.count; i++) {
        SketchScan scan = source->sketch->scans.items[i];

        if (!witness.omitted[scan.scope] && scan.table != recipe->empty_table &&
            !dice_chance(source->dice, recipe->drop_chance))
            insert_row(generator, database, scan.table, witness.values + scan.first);
    }
    source->style.first_sample += recipe->stride;
    source->style.key_offset += recipe->stride ? 0 : dice_roll(source->dice, 2);
}

void generator_fill(Generator *generator, Database *database, const SqlValue *parameters)
{
    Partitioning partitioning = choose_partitioning(generator);
    ValueSource source = { .arena = database->arena,
                           .dice = &generator->dice,
                           .style = choose_style(generator),
                           .sketch = generator->sketches.items[0],
                           .parameters = parameters,
                           .layouts = partitioning.layouts,
                           .routers = partitioning.routers };
    Recipe recipe = choose_recipe(generator, &source.style, source.sketch->scans.count);
    uint32_t left[] = { recipe.matches, recipe.near_misses, recipe.noise };

    generator->trial++;
    for (uint32_t i = 0; i < generator->query->relations.count; i++)
        database_add_table(database, generator->tables[i].relation, partitioning.layouts[i]);
    if (!source.sketch->scans.count)
        return;
    while (left[WITNESS_MATCH] || left[WITNESS_NEAR_MISS] || left[WITNESS_NOISE]) {
        WitnessKind kind = dice_roll(source.dice, COUNT_OF(left));

        if (left[kind]) {
            left[kind]--;
            add_witness(generator, database, &source, &recipe, kind);
        }
    }
    for (uint32_t i = 0; i < recipe.repeats; i++)
        repeat_row(generator, database, &source);
}

Generator *generator_new(const BoundQuery *query, const TableRules *tables, uint64_t seed)
{
    Generator *generator = ARENA_NEW(query->pool->arena, Generator);

    *generator = (Generator){ .query = query, .tables = tables, .dice = { seed } };
    do
        vector_push(query->pool->arena, &generator->sketches, sketch_query(query, tables, &generator->dice));
    while (generator->sketches.items[0]->has_choices && generator->sketches.count < SKETCH_COUNT);
    return generator;
}

void generator_restrain(Generator *generator)
{
    generator->restraint++;
}
