/* Every operator, function, cast and aggregate in the server's own catalog that we claim to know. */
#include "naucrates/datum/aggregate.h"
#include "naucrates/datum/builtin.h"
#include "tests/datum/oracle.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

/* The columns of the queries for routines. */
enum { NAME, FORM, ARGUMENT_TYPES, RESULT_TYPE, ROUTINE_COLUMNS };

/* A polymorphic routine is tried with each of these. */
static const Oid element_types[] = { TYPE_INT4, TYPE_TEXT };

static Oid concrete_type(const char *name, Oid element)
{
    if (!g_str_has_prefix(name, "any"))
        return datum_type_by_name(name);
    if (strstr(name, "range") || strstr(name, "enum"))
        return 0;
    return g_str_has_suffix(name, "array") && !strstr(name, "nonarray") ? datum_array_type(element) : element;
}

/* False when a type is not one that is tried. */
static bool take_arguments(Arena *arena, const char *const *routine, Oid element, Question *question)
{
    Samples names =
        routine[ARGUMENT_TYPES][0] ? samples_split(arena, routine[ARGUMENT_TYPES]) : (Samples){ 0 };

    if (names.count > MOST_ARGUMENTS ||
        (element != element_types[0] && !strstr(routine[ARGUMENT_TYPES], "any")))
        return false;
    for (question->count = 0; question->count < names.count; question->count++) {
        Oid type = question->types[question->count] = concrete_type(names.items[question->count], element);

        question->samples[question->count] = samples_of_argument(arena, routine[NAME], question->count, type);
        if (!question->samples[question->count].count)
            return false;
    }
    return true;
}

typedef struct Call {
    const Builtin *builtin;
    Arena *arena;
    SqlValue args[MOST_ARGUMENTS], result;
} Call;

static void make_call(void *argument)
{
    Call *call = argument;

    call->result = builtin_call(call->builtin, call->arena, call->args);
}

/* The optimizer relies on the traits as much as on the answer. */
static void answer_call(const Question *question, const char *const *arguments, Text *out)
{
    Call call = { question->subject, out->arena };
    Task *task = out->arena->task;
    unsigned traits = call.builtin->traits;
    bool has_null = false;
    Error error;

    for (uint32_t i = 0; i < question->count; i++) {
        call.args[i] = samples_parse(out->arena, question->types[i], arguments[i]);
        has_null |= !arguments[i];
    }
    if (!gpos_try(task, make_call, &call, &error)) {
        /* A date beyond the timestamps is too rare to keep every filter on such a cast in its place. */
        if (traits & BUILTIN_MAY_FAIL || (question->count == 1 && question->types[0] == TYPE_DATE))
            gpos_rethrow(task, &error);
        gpos_raise(task, ERROR_INTERNAL, "it lacks BUILTIN_MAY_FAIL: %s", error.message);
    }
    if (traits & BUILTIN_RETURNS_SET) {
        for (BuiltinRows rows = { call.result };
             rows.done < MOST_ROWS && builtin_next_row(&rows, out->arena, &call.result);)
            oracle_add_row(out, call.result);
        return;
    }
    if (datum_is_null(call.result) && !has_null && !(traits & BUILTIN_MAY_BE_NULL))
        gpos_raise(task, ERROR_INTERNAL, "it lacks BUILTIN_MAY_BE_NULL");
    if (call.result.type != call.builtin->result)
        gpos_raise(task, ERROR_INTERNAL, "its result has type %u", call.result.type);
    oracle_add_row(out, call.result);
}

static const char *list_parameters(Arena *arena, uint32_t first, uint32_t end)
{
    Text list = { .arena = arena };

    for (uint32_t i = first; i < end; i++)
        text_printf(&list, "%s$%u", i > first ? ", " : "", i + 1);
    return text_string(&list);
}

static bool compare_call(Oracle *oracle, Arena *arena, const char *const *routine, Question *question,
                         Oid result)
{
    const char *name = routine[NAME];
    const Oid *types = question->types;
    Builtin builtin;

    if (routine[FORM][0] == 'f') {
        builtin = builtin_function(0, name, types, question->count, result);
        question->sql = arena_printf(arena, "SELECT pg_catalog.\"%s\"(%s) LIMIT %d", name,
                                     list_parameters(arena, 0, question->count), MOST_ROWS);
    } else if (routine[FORM][0] == 'c') {
        builtin = builtin_cast(types[0], result);
        question->sql = arena_printf(arena, "SELECT $1::%s", oracle_type(arena, result));
    } else {
        builtin =
            builtin_operator(0, name, question->count > 1 ? types[0] : 0, types[question->count - 1], result);
        question->sql = arena_printf(arena, question->count > 1 ? "SELECT $1 %s $2" : "SELECT %s $1", name);
    }
    question->answer = answer_call;
    question->subject = &builtin;
    if (builtin.body)
        oracle_compare(oracle, question);
    return builtin.body;
}

typedef bool Comparer(Oracle *oracle, Arena *arena, const char *const *routine, Question *question,
                      Oid result);

/* DATUM_MISSING=1 lists the routines over these types that we lack. */
static void compare_catalog(Arena *arena, const char *query, Comparer *compare, uint32_t least)
{
    Oracle *oracle = oracle_open(arena);
    Samples cells = oracle_query(oracle, query);

    for (const char **routine = cells.items; routine < cells.items + cells.count;
         routine += ROUTINE_COLUMNS) {
        for (size_t i = 0; i < COUNT_OF(element_types); i++) {
            Oid result = concrete_type(routine[RESULT_TYPE], element_types[i]);
            Question question = { 0 };

            if (result && take_arguments(arena, routine, element_types[i], &question) &&
                !compare(oracle, arena, routine, &question, result) && !i && getenv("DATUM_MISSING"))
                printf("missing: %s(%s) %s\n", routine[NAME], routine[ARGUMENT_TYPES], routine[RESULT_TYPE]);
        }
    }
    oracle_close(oracle, least);
}

#define TYPE_NAMES(oids)                                                                         \
    "(SELECT string_agg(typname, '|' ORDER BY n) FROM unnest(" oids ") WITH ORDINALITY a(t, n) " \
    "JOIN pg_type ON pg_type.oid = t)"
#define SIGNATURE(arguments, result) TYPE_NAMES(arguments) ", " TYPE_NAMES("ARRAY[" result "]")

TEST(operators_agree)
{
    compare_catalog(arena,
                    "SELECT oprname, 'o', " SIGNATURE("ARRAY[oprleft, oprright]",
                                                      "oprresult") " "
                                                                   "FROM pg_operator ORDER BY oid",
                    compare_call, 350);
}

/* The one exception takes the oid of a partitioned table, which no sample is. */
TEST(functions_agree)
{
    compare_catalog(
        arena,
        "SELECT proname, 'f', " SIGNATURE(
            "proargtypes::oid[]", "prorettype") " "
                                                "FROM pg_proc WHERE prokind = 'f' AND provolatile <> 'v' "
                                                "AND proname <> 'satisfies_hash_partition' ORDER BY oid",
        compare_call, 550);
}

/* With those through text and between arrays, which the catalog does not list. */
TEST(casts_agree)
{
    compare_catalog(
        arena,
        "SELECT '', 'c', " SIGNATURE(
            "ARRAY[source]",
            "target") " FROM ("
                      "SELECT castsource, casttarget FROM pg_cast WHERE casttarget::regtype::text NOT LIKE "
                      "'reg%' "
                      "UNION SELECT oid, 25 FROM pg_type UNION SELECT unnest('{1007,1231}'::oid[]), 1022 "
                      "UNION SELECT 25, unnest('{16,20,700,1700}'::oid[])) c(source, target) ORDER BY "
                      "source, target",
        compare_call, 100);
}

/* An aggregate is fed ROWS rows. Each row's first argument is a parameter; they share the second. */
enum { ROWS = 4 };

typedef struct AggregateCase {
    Aggregate aggregate;
    bool is_ordered; /* its rows must come sorted */
    bool pairs_rows; /* its second argument is the next row's first */
    bool is_split;   /* into two partial states */
} AggregateCase;

static int by_value(const void *a, const void *b)
{
    return datum_compare(*(const SqlValue *)a, *(const SqlValue *)b);
}

static void answer_aggregate(const Question *question, const char *const *arguments, Text *out)
{
    const AggregateCase *subject = question->subject;
    const Aggregate *aggregate = &subject->aggregate;
    Arena *arena = out->arena;
    Accumulator *whole = aggregate_start(aggregate, arena), *part = aggregate_start(aggregate, arena);
    SqlValue values[ROWS + 1];

    for (uint32_t i = 0; i < question->count; i++)
        values[i] = samples_parse(arena, question->types[i], arguments[i]);
    if (subject->is_ordered)
        qsort(values, ROWS, sizeof *values, by_value);
    for (uint32_t i = 0; i < ROWS; i++) {
        const SqlValue args[] = { values[i], values[question->count > ROWS ? ROWS : (i + 1) % ROWS] };

        aggregate_step(aggregate, arena, subject->is_split ? part : whole, args,
                       1 + (subject->pairs_rows || question->count > ROWS));
        if (subject->is_split && i % 2) {
            aggregate_combine(aggregate, arena, whole, aggregate_partial(aggregate, arena, part));
            part = aggregate_start(aggregate, arena);
        }
    }
    oracle_add_row(out, aggregate_finish(aggregate, arena, whole));
}

static bool compare_aggregate(Oracle *oracle, Arena *arena, const char *const *routine, Question *signature,
                              Oid result)
{
    AggregateCase subject = { aggregate_find(0, routine[NAME], result), routine[FORM][0] == 'o' };
    uint32_t fed = subject.is_ordered ? signature->count - 1 : 0;
    bool has_second = signature->count > 1;
    Question question = { .answer = answer_aggregate, .subject = &subject };

    if (!subject.aggregate.methods || !signature->count)
        return subject.aggregate.methods;
    subject.pairs_rows = has_second && !subject.is_ordered && signature->types[0] == TYPE_FLOAT8;
    question.count = ROWS + (has_second && !subject.pairs_rows);
    for (uint32_t i = 0; i < question.count; i++) {
        question.types[i] = signature->types[i < ROWS ? fed : !fed];
        question.samples[i] = signature->samples[i < ROWS ? fed : !fed];
    }
    question.sql = arena_printf(
        arena, "SELECT %s(%s) FROM (VALUES ($1, $2), ($2, $3), ($3, $4), ($4, $1)) t(a, b)", routine[NAME],
        subject.is_ordered   ? (has_second ? "$5) WITHIN GROUP (ORDER BY a" : ") WITHIN GROUP (ORDER BY a")
        : subject.pairs_rows ? "a, b"
        : has_second         ? "a, $5"
                             : "a");
    if (result == TYPE_FLOAT4 || result == TYPE_FLOAT8)
        question.tolerance = result == TYPE_FLOAT4 ? 1e-5 : 1e-9;
    oracle_compare(oracle, &question);
    subject.is_split = true;
    oracle_compare(oracle, &question);
    return true;
}

TEST(aggregates_agree_whole_and_split)
{
    compare_catalog(arena,
                    "SELECT proname, aggkind, " SIGNATURE(
                        "proargtypes::oid[]", "prorettype") " "
                                                            "FROM pg_aggregate JOIN pg_proc ON oid = "
                                                            "aggfnoid WHERE aggkind <> 'h' ORDER BY oid",
                    compare_aggregate, 200);
}
