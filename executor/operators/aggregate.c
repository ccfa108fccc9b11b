/* Aggregate. A sorted one ends a group wherever its keys change; a hashed one keeps a table of groups. */
#include "executor/operators/aggregate_call.h"

/* A stream-safe aggregate may return what it has and start afresh. It does so at this many groups, to bound
 * its memory, and once after this many rows, so that a plan which cannot bear it fails on small data too. */
enum { STREAMED_GROUPS = 1 << 16, FIRST_STREAMED_ROWS = 2 };

typedef struct Aggregation {
    Operator op;
    Columns keys;
    Columns kept; /* of a group's first row: the keys, and whatever else is read outside the calls */
    VECTOR(Call) calls;
    VECTOR(Slot) results;
    bool stream_safe;
} Aggregation;

typedef struct Group {
    const SqlValue *first_row;
    CallState states[];
} Group;

typedef struct AggregateCursor {
    Cursor cursor;
    bool begun;
    VECTOR(Group *) groups;
    uint32_t unreturned;
} AggregateCursor;

static const Aggregation *plan_of(const Cursor *cursor)
{
    return (const Aggregation *)cursor->op;
}

static Group *group_start(Cursor *cursor)
{
    const Aggregation *plan = plan_of(cursor);
    Group *group = arena_alloc(&cursor->store, sizeof *group + plan->calls.count * sizeof(CallState));

    group->first_row = row_save(&cursor->store, plan->kept, cursor->slots);
    for (uint32_t i = 0; i < plan->calls.count; i++)
        group->states[i] = call_start(&plan->calls.items[i], &cursor->store);
    return group;
}

static bool group_takes_row(const void *item, const void *key)
{
    const Group *group = item;
    const Cursor *cursor = key;
    Columns keys = plan_of(cursor)->keys;

    for (uint32_t i = 0; i < keys.count; i++)
        if (value_compare(group->first_row[i], cursor->slots[keys.items[i].slot]))
            return false;
    return true;
}

static void group_step(Cursor *cursor, Group *group)
{
    const Aggregation *plan = plan_of(cursor);

    for (uint32_t i = 0; i < plan->calls.count; i++)
        call_step(&plan->calls.items[i], cursor, &cursor->store, &group->states[i]);
    cursor_tick(cursor);
}

static bool group_return(Cursor *cursor, Group *group)
{
    const Aggregation *plan = plan_of(cursor);

    cursor_pause(cursor->inputs[0]);
    row_restore(group->first_row, plan->kept, cursor->slots);
    for (uint32_t i = 0; i < plan->calls.count; i++)
        cursor->slots[plan->results.items[i]] = call_finish(&plan->calls.items[i], cursor, &group->states[i]);
    return true;
}

static void sorted_start(Cursor *cursor)
{
    ((AggregateCursor *)cursor)->begun = false;
}

/* Between calls the input is paused at the next group's first row. */
static bool sorted_next(Cursor *cursor)
{
    AggregateCursor *self = (AggregateCursor *)cursor;
    Cursor *input = cursor->inputs[0];
    bool is_first = !self->begun;
    bool has_row = is_first ? cursor_next(input) : input->state == CURSOR_PAUSED;

    self->begun = true;
    if (!has_row && (!is_first || plan_of(cursor)->keys.count))
        return false;
    if (!has_row)
        row_restore_nulls(plan_of(cursor)->kept, cursor->slots);
    cursor_resume(input);
    arena_reset(&cursor->store);

    Group *group = group_start(cursor);
    for (; has_row; has_row = cursor_next(input) && group_takes_row(group, cursor))
        group_step(cursor, group);
    return group_return(cursor, group);
}

static void fill_table(AggregateCursor *self)
{
    Cursor *cursor = &self->cursor;
    const Aggregation *plan = plan_of(cursor);
    HashSet table = { 0 };

    arena_reset(&cursor->store);
    memset(&self->groups, 0, sizeof self->groups);
    while (cursor_next(cursor->inputs[0])) {
        uint32_t hash = 0;

        for (uint32_t i = 0; i < plan->keys.count; i++)
            hash = value_hash(hash, cursor->slots[plan->keys.items[i].slot]);

        Group *group = hash_set_find(&table, hash, group_takes_row, cursor);
        if (!group) {
            group = group_start(cursor);
            hash_set_add(&cursor->store, &table, hash, group);
            vector_push(&cursor->store, &self->groups, group);
        }
        group_step(cursor, group);
        if (plan->stream_safe &&
            (self->groups.count == STREAMED_GROUPS || cursor->inputs[0]->rows == FIRST_STREAMED_ROWS))
            break;
    }
    self->unreturned = self->groups.count;
}

static void hashed_start(Cursor *cursor)
{
    AggregateCursor *self = (AggregateCursor *)cursor;

    if (cursor_outer_changed(cursor) || plan_of(cursor)->stream_safe)
        fill_table(self);
    else
        cursor->inputs[0]->state = CURSOR_EXHAUSTED;
    self->unreturned = self->groups.count;
}

/* Groups leave last first, so that no plan can get by on the order of its input. */
static bool hashed_next(Cursor *cursor)
{
    AggregateCursor *self = (AggregateCursor *)cursor;

    if (!self->unreturned && cursor->inputs[0]->state != CURSOR_EXHAUSTED)
        fill_table(self);
    return self->unreturned && group_return(cursor, self->groups.items[--self->unreturned]);
}

typedef struct CallFinder {
    Builder *builder;
    Aggregation *plan;
    ColList read; /* slots, outside the calls */
} CallFinder;

static const Scalar *replace_call(void *context, const Scalar *scalar)
{
    CallFinder *finder = context;
    Builder *builder = finder->builder;

    if (scalar->kind == SCALAR_COLUMN || scalar->kind == SCALAR_SUBQUERY) {
        BITSET_FOREACH (slot, scalar->columns)
            vector_push(builder->arena, &finder->read, slot);
    }
    if (scalar->kind != SCALAR_AGGREGATE)
        return NULL;

    Slot slot = builder_new_column(builder, 0, scalar->type, false).slot;
    vector_push(builder->arena, &finder->plan->calls, call_build(builder, finder->plan->op.node, scalar));
    vector_push(builder->arena, &finder->plan->results, slot);
    return scalar_column(builder->pool, slot, scalar->type, -1, scalar->collation);
}

Operator *aggregate_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods sorted = { sizeof(Aggregation), sizeof(AggregateCursor), sorted_start,
                                            sorted_next };
    static const OperatorMethods hashed = { sizeof(Aggregation), sizeof(AggregateCursor), hashed_start,
                                            hashed_next };
    const DxlNode *grouping = dxl_find(node, DXL_GroupingColumns);
    bool hashes = grouping->children.count && dxl_text_is(node, ATTR_AggregationStrategy, "Hashed");
    Aggregation *plan = operator_new(builder, node, hashes ? &hashed : &sorted);
    Scope input = operator_add_input(builder, &plan->op, 0);
    CallFinder finder = { builder, plan };

    plan->stream_safe = dxl_flag(node, ATTR_StreamSafe);
    for (uint32_t i = 0; i < grouping->children.count; i++) {
        const DxlNode *element = dxl_child(grouping, i);
        Column key =
            input.columns.items[builder_position(builder, &input, element, dxl_int(element, ATTR_ColId))];

        builder_require_equality(builder, element, key.type);
        vector_push(builder->arena, &plan->keys, key);
        vector_push(builder->arena, &plan->kept, key);
    }
    operator_finish_replacing(builder, &plan->op, &input, replace_call, &finder);

    ColSet read = bitset_from_members(builder->arena, finder.read.items, finder.read.count);
    Columns others = builder_columns_in(
        builder, input.columns, bitset_minus(builder->arena, read, builder_slots(builder, plan->keys)));
    for (uint32_t i = 0; i < others.count; i++)
        vector_push(builder->arena, &plan->kept, others.items[i]);
    return &plan->op;
}
