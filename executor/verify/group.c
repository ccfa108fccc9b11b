/* Grouping, aggregates and set operations: all sort their rows and take each run of equal ones. */
#include "executor/verify/evaluation.h"

#include <glib.h>

/* Of equal values that can be told apart, such as 1.0 and 1.00, a plan may keep either. That shows only where
 * the query computes with their type. */
static SqlValue choose_between(const Evaluation *evaluation, SqlValue a, SqlValue b)
{
    if (datum_is_null(a) || datum_identical(a, b))
        return a;
    for (uint32_t i = 0; i < evaluation->query->operand_types.count; i++)
        if (evaluation->query->operand_types.items[i] == a.type)
            return VALUE_OPEN;
    return a;
}

/* A row of `width` values that begins with the keys which these rows share. */
static SqlValue *represent(Evaluation *evaluation, const NaiveRow *rows, uint32_t count, Ordering keys,
                           uint32_t width)
{
    SqlValue *values = arena_alloc(evaluation->arena, width * sizeof *values);

    for (uint32_t i = 0; i < keys.count; i++) {
        uint32_t place = keys.items[i].place;

        values[i] = rows[0].values[place];
        for (uint32_t j = 1; j < count && !datum_equality_is_identity(rows[0].values[place].type); j++)
            values[i] = choose_between(evaluation, values[i], rows[j].values[place]);
    }
    return values;
}

NaiveRow *naive_call_arguments(Evaluation *evaluation, const Call *call, const Logical *input,
                               const NaiveRow *rows, uint32_t count)
{
    NaiveRow *arguments = arena_copy(evaluation->arena, rows, count * sizeof *rows);

    for (uint32_t i = 0; i < count; i++) {
        naive_load_row(evaluation, input, rows[i].values);
        if (call->filter.scalar)
            arguments[i].presence = presence_of_both(rows[i].presence, naive_test(evaluation, call->filter));
        if (arguments[i].presence != ROW_ABSENT)
            arguments[i].values = naive_values(evaluation, call->args);
    }
    return arguments;
}

/* `ties` orders the arguments where the call does not, and brings duplicates together. */
static SqlValue accumulate(Evaluation *evaluation, const Call *call, NaiveRow *arguments, uint32_t count,
                           Ordering ties)
{
    Accumulator *accumulator = aggregate_start(&call->aggregate, evaluation->arena);

    naive_spend(evaluation, count);
    naive_sort_rows(arguments, count, ties);
    naive_sort_rows(arguments, count, call->order);
    for (uint32_t i = 0; i < count; i++)
        if (!call->distinct || !i || naive_compare_rows(arguments[i - 1].values, arguments[i].values, ties))
            aggregate_step(&call->aggregate, evaluation->arena, accumulator, arguments[i].values,
                           call->args.count);
    return aggregate_finish(&call->aggregate, evaluation->arena, accumulator);
}

/* An aggregate that lists its input, such as string_agg, is determined only if opposite orders agree. */
static SqlValue accumulate_both_ways(Evaluation *evaluation, const Call *call, NaiveRow *arguments,
                                     uint32_t count, Ordering ties)
{
    SqlValue forward = accumulate(evaluation, call, arguments, count, ties);

    for (uint32_t i = 0; i < ties.count; i++)
        ties.items[i].descending = ties.items[i].nulls_first = true;

    SqlValue backward = accumulate(evaluation, call, arguments, count, ties);
    if (datum_is_null(forward) != datum_is_null(backward) ||
        (!datum_is_null(forward) && datum_compare(forward, backward)))
        return VALUE_OPEN;
    return forward;
}

SqlValue naive_aggregate(Evaluation *evaluation, const Call *call, NaiveRow *arguments, uint32_t count)
{
    Ordering whole = naive_whole_row(evaluation->arena, call->args.count);
    DatumKind kind = datum_kind_of(call->type);
    uint32_t kept = 0;
    SqlValue result;

    for (uint32_t i = 0; i < count; i++) {
        if (arguments[i].presence == ROW_ABSENT)
            continue;
        if (arguments[i].presence == ROW_FAILING && !call->args.count)
            return VALUE_FAILING;
        if (arguments[i].presence != ROW_CERTAIN || naive_has_open_key(arguments[i].values, whole))
            return VALUE_OPEN;
        arguments[kept++] = arguments[i];
    }
    if (kind == DATUM_STRING || kind == DATUM_ARRAY || kind == DATUM_OPAQUE)
        result = accumulate_both_ways(evaluation, call, arguments, kept, whole);
    else
        result = accumulate(evaluation, call, arguments, kept, call->distinct ? whole : (Ordering){ 0 });

    /* min and max return one of their arguments. */
    for (uint32_t i = 0; i < kept && call->args.count && !datum_equality_is_identity(call->type); i++) {
        SqlValue argument = arguments[i].values[0];

        if (!datum_is_null(result) && !datum_is_null(argument) && argument.type == result.type &&
            !datum_compare(argument, result))
            result = choose_between(evaluation, result, argument);
    }
    return result;
}

static uint32_t count_certain(const NaiveRow *rows, uint32_t count)
{
    uint32_t certain = 0;

    for (uint32_t i = 0; i < count; i++)
        certain += rows[i].presence == ROW_CERTAIN;
    return certain;
}

/* Splits off the rows whose keys are open, which may belong to any group, and sorts the others. */
static NaiveRows sort_into_groups(Evaluation *evaluation, NaiveRows rows, Ordering keys, NaiveRows *strays)
{
    NaiveRows sorted = { 0 };

    naive_spend(evaluation, rows.count);
    for (uint32_t i = 0; i < rows.count; i++)
        naive_add_row(evaluation->arena, naive_has_open_key(rows.items[i].values, keys) ? strays : &sorted,
                      rows.items[i].values, rows.items[i].presence);
    naive_sort_rows(sorted.items, sorted.count, keys);
    return sorted;
}

static const SqlValue *summarize(Evaluation *evaluation, const Logical *group, const NaiveRow *rows,
                                 uint32_t count, bool is_complete)
{
    SqlValue *values = represent(evaluation, rows, count, group->order, group->columns.count);

    for (uint32_t i = 0; i < group->calls.count; i++) {
        const Call *call = &group->calls.items[i];
        NaiveRow *arguments = naive_call_arguments(evaluation, call, group->inputs.items[0], rows, count);

        values[group->order.count + i] =
            is_complete ? naive_aggregate(evaluation, call, arguments, count) : VALUE_OPEN;
    }
    return values;
}

static bool counts_rows_only(const Logical *group)
{
    for (uint32_t i = 0; i < group->calls.count; i++)
        if (group->calls.items[i].args.count || group->calls.items[i].filter.scalar)
            return false;
    return true;
}

static NaiveRows aggregate_all(Evaluation *evaluation, const Logical *group, NaiveRows input)
{
    NaiveRows result = { 0 };

    /* Which rows a LIMIT keeps may be open while their number is not. */
    if (input.least == input.most && input.least < input.count && counts_rows_only(group)) {
        input = naive_copy_rows(evaluation->arena, input);
        input.count = input.least;
        for (uint32_t i = 0; i < input.count; i++)
            input.items[i].presence = ROW_CERTAIN;
    }
    naive_add_row(evaluation->arena, &result, summarize(evaluation, group, input.items, input.count, true),
                  ROW_CERTAIN);
    return result;
}

NaiveRows naive_group(Evaluation *evaluation, const Logical *group)
{
    NaiveRows input = naive_evaluate(evaluation, group->inputs.items[0]), strays = { 0 }, result = { 0 };

    if (!group->distinct)
        return aggregate_all(evaluation, group, input);

    NaiveRows sorted = sort_into_groups(evaluation, input, group->order, &strays);
    for (uint32_t first = 0, peers; first < sorted.count; first += peers) {
        const NaiveRow *rows = &sorted.items[first];

        peers = naive_count_peers(rows, sorted.count - first, group->order);
        naive_add_row(evaluation->arena, &result, summarize(evaluation, group, rows, peers, !strays.count),
                      count_certain(rows, peers) ? ROW_CERTAIN : ROW_POSSIBLE);
    }
    for (uint32_t i = 0; i < strays.count; i++)
        naive_add_row(evaluation->arena, &result, summarize(evaluation, group, &strays.items[i], 1, false),
                      ROW_POSSIBLE);
    result.least = MAX(result.least, MIN(input.least, 1));
    result.most = MIN(result.most, input.most);
    return result;
}

static void append_input(Evaluation *evaluation, const Logical *set, uint32_t index, NaiveRows *result)
{
    const Logical *input = set->inputs.items[index];
    NaiveRows rows = naive_evaluate(evaluation, input);
    uint32_t least = result->least + rows.least, most = result->most + rows.most;

    for (uint32_t i = 0; i < rows.count; i++) {
        naive_load_row(evaluation, input, rows.items[i].values);
        naive_add_row(evaluation->arena, result, naive_values(evaluation, set->renamings.items[index]),
                      rows.items[i].presence);
    }
    result->least = least;
    result->most = most;
}

/* The least and the most copies of one row. */
typedef struct Copies {
    uint32_t least, most;
} Copies;

static Copies combine_copies(const Logical *set, Copies left, Copies right)
{
    if (set->distinct)
        left = (Copies){ MIN(left.least, 1), MIN(left.most, 1) };
    if (set->kind == LOGICAL_INTERSECT)
        return (Copies){ MIN(left.least, right.least), MIN(left.most, right.most) };
    return (Copies){ left.least - MIN(left.least, right.most), left.most - MIN(left.most, right.least) };
}

/* INTERSECT or EXCEPT. A distinct UNION is its rows EXCEPT nothing. */
static NaiveRows merge_sets(Evaluation *evaluation, const Logical *set, NaiveRows left, NaiveRows right)
{
    Ordering whole = naive_whole_row(evaluation->arena, set->columns.count);
    NaiveRows left_strays = { 0 }, right_strays = { 0 }, result = { 0 };
    uint32_t other = 0;

    left = sort_into_groups(evaluation, left, whole, &left_strays);
    right = sort_into_groups(evaluation, right, whole, &right_strays);
    for (uint32_t first = 0, peers; first < left.count; first += peers) {
        const NaiveRow *rows = &left.items[first];
        Copies matches = { 0, right_strays.count };

        peers = naive_count_peers(rows, left.count - first, whole);
        SqlValue *values = represent(evaluation, rows, peers, whole, whole.count);
        for (int order; other < right.count &&
                        (order = naive_compare_rows(right.items[other].values, rows->values, whole)) <= 0;
             other++) {
            matches.least += !order && right.items[other].presence == ROW_CERTAIN;
            matches.most += !order;
            for (uint32_t i = 0; !order && i < whole.count; i++)
                values[i] = choose_between(evaluation, values[i], right.items[other].values[i]);
        }

        Copies copies = combine_copies(set, (Copies){ count_certain(rows, peers), peers }, matches);
        for (uint32_t i = 0; i < copies.most; i++)
            naive_add_row(evaluation->arena, &result, values, i < copies.least ? ROW_CERTAIN : ROW_POSSIBLE);
    }
    for (uint32_t i = 0; i < left_strays.count; i++)
        naive_add_row(evaluation->arena, &result, left_strays.items[i].values, ROW_POSSIBLE);
    return result;
}

NaiveRows naive_set_operation(Evaluation *evaluation, const Logical *set)
{
    NaiveRows result = { 0 };

    for (uint32_t i = 0; i < set->inputs.count; i++) {
        NaiveRows right = { 0 };
        bool appends = !i || set->kind == LOGICAL_UNION;

        append_input(evaluation, set, i, appends ? &result : &right);
        if (!appends)
            result = merge_sets(evaluation, set, result, right);
    }
    if (set->kind == LOGICAL_UNION && set->distinct)
        return merge_sets(evaluation, set, result, (NaiveRows){ 0 });
    return result;
}
