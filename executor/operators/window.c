/* Window. It saves one partition at a time, trusting its input to be sorted. */
#include "executor/operators/aggregate_call.h"
#include "executor/operators/window_frame.h"

#include <math.h>

/* In the order of PostgreSQL's oids, where lag and lead have three each. */
typedef enum WindowKind {
    WINDOW_ROW_NUMBER,
    WINDOW_RANK,
    WINDOW_DENSE_RANK,
    WINDOW_PERCENT_RANK,
    WINDOW_CUME_DIST,
    WINDOW_NTILE,
    WINDOW_LAG,
    WINDOW_LEAD,
    WINDOW_FIRST_VALUE,
    WINDOW_LAST_VALUE,
    WINDOW_NTH_VALUE,
    WINDOW_AGGREGATE,
} WindowKind;

static const struct {
    const char *name;
    Oid oid, classic_oid; /* for the functions that an optimizer adds without their metadata */
    uint32_t arguments;   /* the fewest */
} FUNCTIONS[WINDOW_AGGREGATE] = {
    { "row_number", 3100, 7000, 0 }, { "rank", 3101, 7001, 0 },
    { "dense_rank", 3102, 7002, 0 }, { "percent_rank", 3103, 7003, 0 },
    { "cume_dist", 3104, 7004, 0 },  { "ntile", 3105, 7005, 1 },
    { "lag", 3106, 0, 1 },           { "lead", 3109, 0, 1 },
    { "first_value", 3112, 0, 1 },   { "last_value", 3113, 0, 1 },
    { "nth_value", 3114, 0, 2 },
};

enum { FIRST_CLASSIC_OID = 7000, LAST_CLASSIC_OID = 7999 };

typedef struct WindowFunction {
    WindowKind kind;
    Column result;
    Call call; /* only its arguments, unless it is an aggregate */
} WindowFunction;

typedef struct Window {
    Operator op;
    Ordering partitioning;
    Frame frame;
    VECTOR(WindowFunction) functions;
    const CompiledScalar *run_condition; /* or NULL */
    bool has_aggregate;
} Window;

typedef struct WindowCursor {
    Cursor cursor;
    bool begun;
    WindowPartition partition;
    uint32_t row;
    CallState *states; /* per function, in the `group` arena; NULL at the start of a partition */
    Span accumulated;
} WindowCursor;

static const Window *plan_of(const WindowCursor *self)
{
    return (const Window *)self->cursor.op;
}

static void visit_row(WindowCursor *self, uint32_t row)
{
    row_restore(self->partition.rows.items[row], self->cursor.inputs[0]->op->output, self->cursor.slots);
}

static bool row_is_in_partition(const WindowCursor *self)
{
    Ordering keys = plan_of(self)->partitioning;
    Columns columns = self->cursor.inputs[0]->op->output;

    for (uint32_t i = 0; i < keys.count; i++)
        if (value_compare(self->partition.rows.items[0][keys.items[i].index],
                          self->cursor.slots[columns.items[keys.items[i].index].slot]))
            return false;
    return true;
}

/* Between partitions the input is paused at the next one's first row. */
static bool read_partition(WindowCursor *self)
{
    Cursor *cursor = &self->cursor;
    Cursor *input = cursor->inputs[0];

    if (self->begun ? input->state != CURSOR_PAUSED : !cursor_next(input))
        return false;
    self->begun = true;
    cursor_resume(input);
    arena_reset(&cursor->store);
    self->partition.rows = (RowList){ 0 };
    do
        vector_push(&cursor->store, &self->partition.rows,
                    row_save(&cursor->store, input->op->output, cursor->slots));
    while (cursor_next(input) && row_is_in_partition(self));
    cursor_pause(input);
    frame_find_peers(&cursor->store, &plan_of(self)->frame, &self->partition);
    self->row = 0;
    self->states = NULL;
    return true;
}

/* A frame that only grew at its end takes just the new rows; any other is aggregated afresh. */
static void accumulate_frame(WindowCursor *self, Span span)
{
    Cursor *cursor = &self->cursor;
    const Window *plan = plan_of(self);

    if (!self->states || plan->frame.exclusion || span.begin != self->accumulated.begin ||
        span.end < self->accumulated.end) {
        arena_reset(&cursor->group);
        self->states = ARENA_ARRAY(&cursor->group, CallState, plan->functions.count);
        self->accumulated = (Span){ span.begin, span.begin };
        for (uint32_t i = 0; i < plan->functions.count; i++)
            if (plan->functions.items[i].kind == WINDOW_AGGREGATE)
                self->states[i] = call_start(&plan->functions.items[i].call, &cursor->group);
    }
    for (; self->accumulated.end < span.end; self->accumulated.end++) {
        cursor_tick(cursor);
        if (frame_excludes(&plan->frame, &self->partition, self->row, self->accumulated.end))
            continue;
        visit_row(self, self->accumulated.end);
        for (uint32_t i = 0; i < plan->functions.count; i++)
            if (plan->functions.items[i].kind == WINDOW_AGGREGATE)
                call_step(&plan->functions.items[i].call, cursor, &cursor->group, &self->states[i]);
    }
    visit_row(self, self->row);
}

static SqlValue argument_at(WindowCursor *self, const WindowFunction *function, uint32_t row)
{
    visit_row(self, row);
    SqlValue value = cursor_eval(&self->cursor, function->call.arguments.items[0]);
    visit_row(self, self->row);
    return value;
}

/* False when the argument is NULL. */
static bool integer_argument(WindowCursor *self, const WindowFunction *function, uint32_t index,
                             int64_t *number)
{
    SqlValue value = cursor_eval(&self->cursor, function->call.arguments.items[index]);

    *number = value.kind == DATUM_INTEGER ? value.integer
                                          : (int64_t)fmax(fmin(datum_to_double(value), INT32_MAX), INT32_MIN);
    if (!datum_is_null(value) && *number < 1 && function->kind != WINDOW_LAG && function->kind != WINDOW_LEAD)
        gpos_raise(&self->cursor.worker->task, ERROR_DATA, "argument of %s must be greater than zero",
                   FUNCTIONS[function->kind].name);
    return !datum_is_null(value);
}

/* The first count % tiles tiles have one row more than the rest. */
static SqlValue ntile(WindowCursor *self, const WindowFunction *function)
{
    int64_t tiles, count = self->partition.rows.count, row = self->row;

    if (!integer_argument(self, function, 0, &tiles))
        return datum_null(function->result.type);

    int64_t size = count / tiles, in_larger = count % tiles * (size + 1);
    return datum_integer(function->result.type,
                         1 + (row < in_larger ? row / (size + 1) : count % tiles + (row - in_larger) / size));
}

static SqlValue neighbour_value(WindowCursor *self, const WindowFunction *function)
{
    CompiledList arguments = function->call.arguments;
    int64_t distance = 1, count = self->partition.rows.count;

    if (arguments.count > 1 && !integer_argument(self, function, 1, &distance))
        return datum_null(function->result.type);
    if (distance < count && distance > -count) {
        int64_t row = self->row + (function->kind == WINDOW_LEAD ? distance : -distance);

        if (row >= 0 && row < count)
            return argument_at(self, function, (uint32_t)row);
    }
    return arguments.count > 2 ? cursor_eval(&self->cursor, arguments.items[2])
                               : datum_null(function->result.type);
}

static SqlValue frame_value(WindowCursor *self, const WindowFunction *function, Span span)
{
    int64_t wanted = 1;

    if (function->kind == WINDOW_NTH_VALUE && !integer_argument(self, function, 1, &wanted))
        return datum_null(function->result.type);
    for (uint32_t i = 0; i < span.end - span.begin; i++) {
        uint32_t row = function->kind == WINDOW_LAST_VALUE ? span.end - 1 - i : span.begin + i;

        if (!frame_excludes(&plan_of(self)->frame, &self->partition, self->row, row) && !--wanted)
            return argument_at(self, function, row);
    }
    return datum_null(function->result.type);
}

static SqlValue function_value(WindowCursor *self, uint32_t index, Span span)
{
    const WindowFunction *function = &plan_of(self)->functions.items[index];
    uint32_t group = self->partition.group_of[self->row], count = self->partition.rows.count;
    const uint32_t *peers = &self->partition.group_starts[group];
    Oid type = function->result.type;

    switch (function->kind) {
    case WINDOW_ROW_NUMBER:
        return datum_integer(type, self->row + 1);
    case WINDOW_RANK:
        return datum_integer(type, peers[0] + 1);
    case WINDOW_DENSE_RANK:
        return datum_integer(type, group + 1);
    case WINDOW_PERCENT_RANK:
        return datum_real(type, count > 1 ? (double)peers[0] / (count - 1) : 0);
    case WINDOW_CUME_DIST:
        return datum_real(type, (double)peers[1] / count);
    case WINDOW_NTILE:
        return ntile(self, function);
    case WINDOW_LAG:
    case WINDOW_LEAD:
        return neighbour_value(self, function);
    case WINDOW_AGGREGATE:
        return call_finish(&function->call, &self->cursor, &self->states[index]);
    default:
        return frame_value(self, function, span);
    }
}

static void window_start(Cursor *cursor)
{
    WindowCursor *self = (WindowCursor *)cursor;

    self->begun = false;
    self->row = self->partition.rows.count = 0;
}

static bool compute_row(Cursor *cursor)
{
    WindowCursor *self = (WindowCursor *)cursor;
    const Window *plan = plan_of(self);

    if (self->row == self->partition.rows.count && !read_partition(self))
        return false;
    visit_row(self, self->row);

    Span span = frame_span(cursor, &plan->frame, &self->partition, self->row);
    if (plan->has_aggregate)
        accumulate_frame(self, span);
    for (uint32_t i = 0; i < plan->functions.count; i++)
        cursor->slots[plan->functions.items[i].result.slot] = function_value(self, i, span);
    self->row++;
    return true;
}

static bool window_next(Cursor *cursor)
{
    WindowCursor *self = (WindowCursor *)cursor;

    while (compute_row(cursor)) {
        if (cursor_passes(cursor, plan_of(self)->run_condition))
            return true;
        self->row = self->partition.rows.count;
    }
    return false;
}

static WindowKind find_kind(Builder *builder, const Window *plan, const Scalar *scalar)
{
    const MdFunction *described =
        scalar->op < FIRST_USER_OID ? md_function(builder->pool->catalog, scalar->op) : NULL;
    WindowKind kind = 0;

    while (kind < WINDOW_AGGREGATE &&
           !(described ? strcmp(described->name, FUNCTIONS[kind].name) == 0
                       : scalar->op == FUNCTIONS[kind].oid || scalar->op == FUNCTIONS[kind].classic_oid))
        kind++;
    if (kind < WINDOW_AGGREGATE && scalar->count < FUNCTIONS[kind].arguments)
        builder_reject(builder, plan->op.node, "%s lacks an argument", FUNCTIONS[kind].name);

    /* Classic DXL turns the distance of a lead or a lag into a frame of that one row. */
    bool distance_in_frame = (kind == WINDOW_LAG || kind == WINDOW_LEAD) && scalar->count == 1 &&
                             plan->frame.unit == FRAME_ROWS && scalar->op >= FIRST_CLASSIC_OID &&
                             scalar->op <= LAST_CLASSIC_OID;
    return distance_in_frame ? WINDOW_FIRST_VALUE : kind;
}

typedef struct FunctionFinder {
    Builder *builder;
    Window *plan;
} FunctionFinder;

static const Scalar *replace_function(void *context, const Scalar *scalar)
{
    Builder *builder = ((FunctionFinder *)context)->builder;
    Window *plan = ((FunctionFinder *)context)->plan;

    if (scalar->kind != SCALAR_WINDOW)
        return NULL;

    if (dxl_attr(scalar->origin, ATTR_NullTreatment) && !dxl_text_is(scalar->origin, ATTR_NullTreatment, "0"))
        builder_refuse(builder, scalar->origin, "a window function with IGNORE NULLS or RESPECT NULLS");

    WindowFunction function = { find_kind(builder, plan, scalar),
                                builder_new_column(builder, 0, scalar->type, false) };
    if (function.kind == WINDOW_AGGREGATE) {
        function.call = call_build(builder, plan->op.node, scalar);
        plan->has_aggregate = true;
    } else {
        for (uint32_t i = 0; i < scalar->count; i++)
            vector_push(builder->arena, &function.call.arguments, builder_compile(builder, scalar->args[i]));
    }
    vector_push(builder->arena, &plan->functions, function);
    return scalar_column(builder->pool, function.result.slot, scalar->type, -1, scalar->collation);
}

Operator *window_build(Builder *builder, const DxlNode *node)
{
    static const OperatorMethods methods = { sizeof(Window), sizeof(WindowCursor), window_start,
                                             window_next };
    Window *plan = operator_new(builder, node, &methods);
    Scope input = operator_add_input(builder, &plan->op, 0);
    const DxlNode *keys = dxl_find(node, DXL_WindowKeyList);

    if (keys->children.count > 1)
        builder_refuse(builder, keys, "a Window with several WindowKeys");
    plan->partitioning =
        builder_grouping(builder, input.columns, node, dxl_ints(node, ATTR_PartitionColumns));
    plan->frame = frame_build(builder, &input, dxl_find(keys, DXL_WindowKey));

    FunctionFinder finder = { builder, plan };
    const Scalar *run_condition = builder_read_all(builder, &input, dxl_find(node, DXL_RunCondition));
    if (run_condition)
        plan->run_condition =
            builder_compile(builder, scalar_rewrite(builder->pool, run_condition, replace_function, &finder));
    operator_finish_replacing(builder, &plan->op, &input, replace_function, &finder);
    return &plan->op;
}
