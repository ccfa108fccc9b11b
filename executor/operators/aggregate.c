/* Aggregate. A sorted one ends a group wherever its keys change; a hashed one keeps a table of groups. A
 * Rollup is several sorted ones at once, each by some of the first keys. */
#include "executor/operators/aggregate_call.h"
#include "naucrates/dxl/rollup.h"
#include "naucrates/scalar/call.h"

/* A stream-safe aggregate may return what it has and start afresh. It does so at this many groups, to bound
 * its memory, and once after this many rows, so that a plan which cannot bear it fails on small data too. */
enum { STREAMED_GROUPS = 1 << 16, FIRST_STREAMED_ROWS = 2 };

typedef struct Mask {
    const Scalar *call;
    Slot result;
} Mask;

typedef struct Aggregation {
    Operator op;
    Columns keys;
    Columns kept; /* of a group's first row: the keys, and whatever else is read outside the calls */
    VECTOR(Call) calls;
    VECTOR(Slot) results;
    DxlInts set_sizes; /* of a Rollup */
    VECTOR(Mask) masks;
    bool stream_safe;
} Aggregation;

typedef struct Group {
    const SqlValue *first_row;
    uint32_t key_count;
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
    group->key_count = plan->keys.count;
    for (uint32_t i = 0; i < plan->calls.count; i++)
        group->states[i] = call_start(&plan->calls.items[i], &cursor->store);
    return group;
}

static bool group_takes_row(const void *item, const void *key)
{
    const Group *group = item;
    const Cursor *cursor = key;
    Columns keys = plan_of(cursor)->keys;

    for (uint32_t i = 0; i < group->key_count; i++)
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

static Group *subtotal_start(Cursor *cursor, uint32_t set)
{
    Group *group = group_start(cursor);

    group->key_count = (uint32_t)plan_of(cursor)->set_sizes.items[set];
    return group;
}

/* The sets come largest first, so a subtotal ends after the groups that it adds up. */
static void rollup_start(Cursor *cursor)
{
    AggregateCursor *self = (AggregateCursor *)cursor;
    DxlInts sizes = plan_of(cursor)->set_sizes;

    arena_reset(&cursor->store);
    memset(&self->groups, 0, sizeof self->groups);
    row_restore_nulls(plan_of(cursor)->kept, cursor->slots);

    Group **open = ARENA_ARRAY(&cursor->store, Group *, sizes.count);
    for (uint32_t set = 0; set < sizes.count; set++)
        open[set] = sizes.items[set] ? NULL : subtotal_start(cursor, set);
    while (cursor_next(cursor->inputs[0])) {
        for (uint32_t set = 0; set < sizes.count; set++) {
            if (open[set] && !group_takes_row(open[set], cursor)) {
                vector_push(&cursor->store, &self->groups, open[set]);
                open[set] = NULL;
            }
            open[set] = open[set] ? open[set] : subtotal_start(cursor, set);
            group_step(cursor, open[set]);
        }
    }
    for (uint32_t set = 0; set < sizes.count; set++)
        if (open[set])
            vector_push(&cursor->store, &self->groups, open[set]);
    self->unreturned = self->groups.count;
}

static SqlValue mask_of(const Scalar *call, Columns absent)
{
    uint32_t mask = 0;

    for (uint32_t i = 0; i < call->count; i++) {
        mask <<= 1;
        for (uint32_t key = 0; key < absent.count; key++)
            mask |= bitset_has(call->args[i]->columns, absent.items[key].slot);
    }
    return datum_integer(TYPE_INT4, (int32_t)mask);
}

static bool rollup_next(Cursor *cursor)
{
    AggregateCursor *self = (AggregateCursor *)cursor;
    const Aggregation *plan = plan_of(cursor);

    if (!self->unreturned)
        return false;

    Group *group = self->groups.items[self->groups.count - self->unreturned--];
    Columns absent = { plan->keys.items + group->key_count, plan->keys.count - group->key_count };
    group_return(cursor, group);
    row_restore_nulls(absent, cursor->slots);
    for (uint32_t i = 0; i < plan->masks.count; i++)
        cursor->slots[plan->masks.items[i].result] = mask_of(plan->masks.items[i].call, absent);
    return true;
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
    Aggregation *plan = finder->plan;

    if (scalar->kind == SCALAR_COLUMN || scalar->kind == SCALAR_SUBQUERY) {
        BITSET_FOREACH (slot, scalar->columns)
            vector_push(builder->arena, &finder->read, slot);
    }
    if (scalar->kind != SCALAR_AGGREGATE && !(plan->set_sizes.count && call_is_grouping_mask(scalar)))
        return NULL;

    Slot slot = builder_new_column(builder, 0, scalar->type, false).slot;
    if (scalar->kind == SCALAR_AGGREGATE) {
        vector_push(builder->arena, &plan->calls, call_build(builder, plan->op.node, scalar));
        vector_push(builder->arena, &plan->results, slot);
    } else {
        vector_push(builder->arena, &plan->masks, (Mask){ scalar, slot });
    }
    return scalar_column(builder->pool, slot, scalar->type, -1, scalar->collation);
}

Operator *aggregate_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods sorted = { sizeof(Aggregation), sizeof(AggregateCursor), sorted_start,
                                            sorted_next };
    static const OperatorMethods hashed = { sizeof(Aggregation), sizeof(AggregateCursor), hashed_start,
                                            hashed_next };
    static const OperatorMethods rollup = { sizeof(Aggregation), sizeof(AggregateCursor), rollup_start,
                                            rollup_next };
    const DxlNode *grouping = dxl_find(node, DXL_GroupingColumns);
    bool hashes = grouping->children.count && dxl_text_is(node, ATTR_AggregationStrategy, "Hashed");
    Aggregation *plan = operator_new(builder, node,
                                     node->tag == DXL_Rollup ? &rollup
                                     : hashes                ? &hashed
                                                             : &sorted);
    Scope input = operator_add_input(builder, &plan->op, 0);
    CallFinder finder = { builder, plan };

    plan->stream_safe = dxl_flag(node, ATTR_StreamSafe);
    if (node->tag == DXL_Rollup)
        plan->set_sizes = dxl_rollup_sizes(builder->arena->task, node);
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
