/* Window functions, straight from their definitions: each row's frame is found and aggregated anew. */
#include "executor/verify/evaluation.h"
#include "naucrates/datum/builtin.h"

#include <glib.h>
#include <math.h>

/* A run of a partition's rows. */
typedef struct Extent {
    uint32_t begin, end;
} Extent;

/* One call over one sorted partition. */
typedef struct WindowRun {
    Evaluation *evaluation;
    const Call *call;
    const Logical *input;
    const NaiveRow *rows;
    const NaiveRow *arguments;
    uint32_t count;
    VECTOR(Extent) groups; /* of peers */
    uint32_t group, row;   /* the current ones */
    NaiveRow *frame;       /* the arguments in the current row's frame */
    uint32_t frame_count;
} WindowRun;

static uint32_t clamp_position(double position, uint32_t count)
{
    return position < 0 ? 0 : position > count ? count : (uint32_t)position;
}

/* Compares a key with the current row's key plus (or, for a negative `sign`, minus) the offset. */
static int compare_shifted(Arena *arena, SqlValue key, SqlValue current, int sign, SqlValue offset)
{
    Builtin shift = builtin_operator(0, sign < 0 ? "-" : "+", current.type, offset.type, 0);

    if (shift.body && offset.kind != DATUM_INTEGER)
        return datum_compare(key, builtin_call(&shift, arena, (SqlValue[]){ current, offset }));

    double difference = datum_to_double(key) - (datum_to_double(current) + sign * datum_to_double(offset));
    return (difference > 0) - (difference < 0);
}

/* How many rows lie before a RANGE limit, or for the frame's end, up to it. */
static uint32_t find_range_limit(const WindowRun *run, int direction, SqlValue offset, bool is_end)
{
    OrderKey key = run->call->window->order.items[0];
    SqlValue current = run->rows[run->row].values[key.place];
    int sign = key.descending ? -1 : 1;
    uint32_t before = 0;

    naive_spend(run->evaluation, run->count);
    for (uint32_t i = 0; i < run->count; i++) {
        SqlValue value = run->rows[i].values[key.place];

        if (datum_is_null(value))
            before += key.nulls_first;
        else
            before +=
                sign * compare_shifted(run->evaluation->arena, value, current, sign * direction, offset) <
                is_end;
    }
    return before;
}

/* Returns false when the limit's offset is open. */
static bool find_limit(const WindowRun *run, FrameLimit limit, bool is_end, uint32_t *position)
{
    const WindowClause *window = run->call->window;
    Extent peers = run->groups.items[run->group];
    SqlValue offset =
        limit.offset.scalar ? naive_value(run->evaluation, limit.offset) : datum_integer(TYPE_INT8, 0);
    double distance = limit.direction * datum_to_double(offset) + is_end;

    if (value_is_open(offset))
        return false;
    if (datum_is_null(offset) || datum_to_double(offset) < 0)
        gpos_raise(run->evaluation->arena->task, ERROR_DATA, "a frame's offset must not be NULL or negative");
    if (limit.direction && !limit.offset.scalar) {
        *position = limit.direction < 0 ? 0 : run->count;
    } else if (window->unit == FRAME_UNIT_ROWS) {
        *position = clamp_position(run->row + distance, run->count);
    } else if (window->unit == FRAME_UNIT_GROUPS) {
        uint32_t group = clamp_position(run->group + distance, run->groups.count);
        *position = group < run->groups.count ? run->groups.items[group].begin : run->count;
    } else if (!limit.direction || !window->order.count ||
               datum_is_null(run->rows[run->row].values[window->order.items[0].place])) {
        *position = is_end ? peers.end : peers.begin;
    } else {
        *position = find_range_limit(run, limit.direction, offset, is_end);
    }
    return true;
}

static bool find_frame(const WindowRun *run, Extent *frame)
{
    naive_load_row(run->evaluation, run->input, run->rows[run->row].values);
    return find_limit(run, run->call->window->start, false, &frame->begin) &&
           find_limit(run, run->call->window->end, true, &frame->end);
}

static void fill_frame(WindowRun *run, Extent frame)
{
    Exclusion exclusion = run->call->window->exclusion;
    Extent peers = run->groups.items[run->group];

    run->frame_count = 0;
    for (uint32_t i = frame.begin; i < frame.end; i++) {
        bool excluded = i == run->row ? exclusion == EXCLUDES_ROW || exclusion == EXCLUDES_PEERS
                                      : i >= peers.begin && i < peers.end && exclusion >= EXCLUDES_PEERS;
        if (!excluded)
            run->frame[run->frame_count++] = run->arguments[i];
    }
    naive_spend(run->evaluation, run->frame_count);
}

/* Argument `index` of the current row, which must be positive. */
static SqlValue positive_argument(const WindowRun *run, uint32_t index)
{
    SqlValue value = run->arguments[run->row].values[index];

    if (!datum_is_null(value) && value.integer <= 0)
        gpos_raise(run->evaluation->arena->task, ERROR_DATA, "a window function's argument must be positive");
    return value;
}

static SqlValue null_like(const WindowRun *run, SqlValue cause)
{
    return value_is_open(cause) ? VALUE_OPEN : datum_null(run->call->type);
}

static SqlValue evaluate_over_frame(WindowRun *run, Extent frame)
{
    SqlValue n = run->call->kind == CALL_NTH_VALUE ? positive_argument(run, 1) : datum_integer(TYPE_INT8, 1);

    fill_frame(run, frame);
    if (run->call->kind == CALL_AGGREGATE)
        return naive_aggregate(run->evaluation, run->call, run->frame, run->frame_count);
    if (datum_is_null(n) || n.integer > run->frame_count)
        return null_like(run, n);
    return run->frame[run->call->kind == CALL_LAST_VALUE ? run->frame_count - 1 : n.integer - 1].values[0];
}

/* The first buckets get the rows that are left over, one each. */
static SqlValue evaluate_ntile(const WindowRun *run)
{
    SqlValue buckets = positive_argument(run, 0);

    if (datum_is_null(buckets))
        return null_like(run, buckets);

    int64_t size = run->count / buckets.integer, larger = run->count % buckets.integer, row = run->row;
    return datum_integer(run->call->type,
                         1 + (row < larger * (size + 1) ? row / (size + 1) : (row - larger) / size));
}

/* Greenplum 4 and 5 give the distance as a frame of one row, not as an argument. */
static SqlValue evaluate_shift(const WindowRun *run)
{
    const Call *call = run->call;
    const SqlValue *arguments = run->arguments[run->row].values;
    SqlValue distance = datum_integer(TYPE_INT8, 1);

    if (call->args.count > 1)
        distance = arguments[1];
    else if (call->window->start.offset.scalar &&
             call->window->start.direction == call->window->end.direction)
        distance = naive_value(run->evaluation, call->window->start.offset);
    if (datum_is_null(distance))
        return null_like(run, distance);

    double row = run->row + (call->kind == CALL_LEAD ? 1 : -1) * datum_to_double(distance);
    if (row >= 0 && row < run->count)
        return run->arguments[(uint32_t)row].values[0];
    return call->args.count > 2 ? arguments[2] : datum_null(call->type);
}

static SqlValue evaluate_without_frame(const WindowRun *run)
{
    Extent peers = run->groups.items[run->group];
    Oid type = run->call->type;

    switch (run->call->kind) {
    case CALL_RANK:
        return datum_integer(type, peers.begin + 1);
    case CALL_DENSE_RANK:
        return datum_integer(type, run->group + 1);
    case CALL_PERCENT_RANK:
        return datum_real(type, run->count > 1 ? (double)peers.begin / (run->count - 1) : 0);
    case CALL_CUME_DIST:
        return datum_real(type, (double)peers.end / run->count);
    case CALL_ROW_NUMBER:
        return datum_integer(type, run->row + 1);
    case CALL_NTILE:
        return evaluate_ntile(run);
    default:
        return evaluate_shift(run);
    }
}

/* Marks the rows whose value depends on the order of peers that differ in their first `width` values. */
static bool *find_open_rows(const WindowRun *run, uint32_t width)
{
    const WindowClause *window = run->call->window;
    CallKind kind = run->call->kind;
    bool is_whole = window->start.direction && !window->start.offset.scalar && window->end.direction &&
                    !window->end.offset.scalar;
    bool spreads =
        kind > CALL_NTILE || (kind == CALL_AGGREGATE && window->unit == FRAME_UNIT_ROWS && !is_whole);
    bool *open = ARENA_ARRAY(run->evaluation->arena, bool, run->count);

    for (uint32_t i = 0; (spreads || kind >= CALL_ROW_NUMBER) && i < run->groups.count; i++) {
        Extent peers = run->groups.items[i];

        if (naive_rows_are_alike(run->rows + peers.begin, peers.end - peers.begin, width))
            continue;
        if (spreads)
            return memset(open, true, run->count);
        memset(open + peers.begin, true, peers.end - peers.begin);
    }
    return open;
}

/* Stores each row's value at `place`. */
static void evaluate_partition(WindowRun *run, uint32_t place)
{
    const Call *call = run->call;
    Extent last = { 1, 0 };
    SqlValue value = VALUE_OPEN;

    for (uint32_t first = 0, peers; first < run->count; first += peers) {
        peers = naive_count_peers(run->rows + first, run->count - first, call->window->order);
        vector_push(run->evaluation->arena, &run->groups, (Extent){ first, first + peers });
    }
    run->arguments = naive_call_arguments(run->evaluation, call, run->input, run->rows, run->count);
    run->frame = ARENA_ARRAY(run->evaluation->arena, NaiveRow, run->count);

    const bool *open = find_open_rows(run, place);
    for (run->row = 0; run->row < run->count; run->row++) {
        bool has_frame = call->kind == CALL_AGGREGATE || call->kind >= CALL_FIRST_VALUE;
        Extent frame = { 0 };

        run->group += run->row == run->groups.items[run->group].end;
        if (open[run->row] || !find_frame(run, &frame))
            continue;
        if (!has_frame)
            value = evaluate_without_frame(run);
        else if (!run->row || frame.begin != last.begin || frame.end != last.end || call->window->exclusion ||
                 call->kind == CALL_NTH_VALUE)
            value = evaluate_over_frame(run, frame);
        last = frame;
        ((SqlValue *)run->rows[run->row].values)[place] = value_is_open(value) ? VALUE_OPEN : value;
    }
}

static bool is_settled(const NaiveRow *rows, uint32_t count, Ordering order)
{
    for (uint32_t i = 0; i < count; i++)
        if (rows[i].presence != ROW_CERTAIN || naive_has_open_key(rows[i].values, order))
            return false;
    return true;
}

static void evaluate_call(Evaluation *evaluation, const Logical *window, uint32_t index, NaiveRows rows)
{
    const Call *call = &window->calls.items[index];
    const Logical *input = window->inputs.items[0];

    for (uint32_t i = 0; i < rows.count; i++)
        if (naive_has_open_key(rows.items[i].values, call->window->partition))
            return;
    naive_sort_rows(rows.items, rows.count, call->window->order);
    naive_sort_rows(rows.items, rows.count, call->window->partition);
    for (uint32_t first = 0, count; first < rows.count; first += count) {
        count = naive_count_peers(rows.items + first, rows.count - first, call->window->partition);

        WindowRun run = { evaluation, call, input, rows.items + first, .count = count };
        if (is_settled(run.rows, count, call->window->order))
            evaluate_partition(&run, input->columns.count + index);
    }
}

NaiveRows naive_window(Evaluation *evaluation, const Logical *window)
{
    const Logical *input = window->inputs.items[0];
    NaiveRows rows = naive_copy_rows(evaluation->arena, naive_evaluate(evaluation, input));

    for (uint32_t i = 0; i < window->calls.count; i++)
        evaluation->current[window->calls.items[i].column] = VALUE_OPEN;
    for (uint32_t i = 0; i < rows.count; i++) {
        naive_load_row(evaluation, input, rows.items[i].values);
        rows.items[i].values = naive_current_row(evaluation, window->columns);
    }
    for (uint32_t i = 0; i < window->calls.count; i++)
        evaluate_call(evaluation, window, i, rows);
    return rows;
}
