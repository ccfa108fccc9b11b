/* What must hold of values whatever the server says: order, hashes, copies, samples and stand-ins. */
#include "naucrates/datum/aggregate.h"
#include "naucrates/datum/builtin.h"
#include "naucrates/datum/sample.h"
#include "naucrates/datum/type.h"
#include "tests/datum/samples.h"
#include "tests/support/test.h"

typedef VECTOR(SqlValue) Values;

static Values all_samples(Arena *arena)
{
    Values values = { 0 };

    for (uint32_t i = 0; samples_type(i); i++) {
        Samples samples = samples_of_type(arena, samples_type(i));

        for (uint32_t j = 0; j < samples.count; j++)
            vector_push(arena, &values, samples_parse(arena, samples_type(i), samples.items[j]));
    }
    return values;
}

static bool share_a_family(Oid a, Oid b)
{
    return a == b || (type_is_integer(a) && type_is_integer(b)) || (type_is_real(a) && type_is_real(b)) ||
           (type_is_dated(a) && type_is_dated(b));
}

TEST(order_is_antisymmetric_and_equal_values_hash_alike)
{
    Values values = all_samples(arena);

    for (uint32_t i = 0; i < values.count; i++) {
        for (uint32_t j = 0; j < values.count; j++) {
            SqlValue a = values.items[i], b = values.items[j];
            int order = datum_compare(a, b);

            if (order != -datum_compare(b, a) ||
                (!order && share_a_family(a.type, b.type) && datum_hash(a) != datum_hash(b)) ||
                (!order && a.type == b.type && datum_equality_is_identity(a.type) && !datum_identical(a, b)))
                ck_abort_msg("samples %u and %u, of types %u and %u, disagree", i, j, a.type, b.type);
        }
    }
}

TEST(a_copy_outlives_its_source)
{
    Arena source = { .task = arena->task };
    Values values = all_samples(&source), expected = all_samples(arena), copies = { 0 };

    for (uint32_t i = 0; i < values.count; i++)
        vector_push(arena, &copies, datum_copy(arena, values.items[i]));
    arena_release(&source);
    for (uint32_t i = 0; i < copies.count; i++) {
        ck_assert(datum_identical(copies.items[i], expected.items[i]));
        ck_assert_int_eq(datum_size(copies.items[i]) == 0, datum_is_null(copies.items[i]));
    }
}

TEST(a_neighbour_lies_on_its_side)
{
    Values values = all_samples(arena);
    uint32_t found = 0;

    for (uint32_t i = 0; i < values.count; i++) {
        for (int direction = -1; direction <= 1; direction += 2) {
            SqlValue next = datum_neighbour(arena, values.items[i], -1, direction);

            found += !datum_is_null(next);
            ck_assert_msg(datum_is_null(next) || datum_compare(next, values.items[i]) == direction,
                          "sample %u", i);
        }
    }
    ck_assert_uint_gt(found, values.count);
}

enum { CHAR_2 = VARLENA_HEADER + 2, NUMERIC_3_1 = VARLENA_HEADER + (3 << 16 | 1) };

TEST_EACH(made_up_values_fit_their_type_modifier, 3)
{
    Oid type = (Oid[]){ TYPE_VARCHAR, TYPE_BPCHAR, TYPE_NUMERIC }[row];
    int32_t typmod = type == TYPE_NUMERIC ? NUMERIC_3_1 : CHAR_2;

    for (uint32_t n = 0; n < 1000; n += 9) {
        SqlValue sample = datum_sample(arena, type, typmod, n);

        for (int direction = -1; direction <= 1; direction++) {
            SqlValue value = direction ? datum_neighbour(arena, sample, typmod, direction) : sample;

            ck_assert(datum_identical(value, datum_apply_typmod(arena, value, typmod, false)));
        }
    }
}

TEST(made_up_values_differ)
{
    for (uint32_t i = 0; samples_type(i); i++)
        ck_assert_int_ne(datum_compare(datum_sample(arena, samples_type(i), -1, 0),
                                       datum_sample(arena, samples_type(i), -1, 1)),
                         0);
    ck_assert_int_ne(
        datum_compare(datum_sample(arena, FIRST_USER_OID, -1, 0), datum_sample(arena, FIRST_USER_OID, -1, 1)),
        0);
}

TEST(a_users_routine_is_not_taken_for_the_built_in_of_its_name)
{
    ck_assert(builtin_operator(551, "+", TYPE_INT4, TYPE_INT4, TYPE_INT4).body);
    ck_assert(!builtin_operator(FIRST_USER_OID, "+", TYPE_INT4, TYPE_INT4, TYPE_INT4).body);
    ck_assert(!builtin_operator(551, "+", TYPE_INT4, TYPE_INT4, TYPE_TEXT).body);
    ck_assert(!builtin_function(FIRST_USER_OID, "abs", &(Oid){ TYPE_INT4 }, 1, TYPE_INT4).body);
    ck_assert(!aggregate_find(FIRST_USER_OID, "sum", TYPE_INT8).methods);
}

static void add_text_as_integer(Arena *arena, const void *unused)
{
    Builtin add = builtin_operator(0, "+", TYPE_INT4, TYPE_INT4, 0);

    (void)unused;
    builtin_call(&add, arena,
                 (SqlValue[]){ datum_integer(TYPE_INT4, 1), samples_parse(arena, TYPE_TEXT, "1") });
}

TEST(a_value_of_another_type_than_declared_is_refused)
{
    assert_raises(arena, add_text_as_integer, NULL, ERROR_INPUT, "argument 2");
}

static void read_date(Arena *arena, const void *text)
{
    samples_parse(arena, TYPE_DATE, text);
}

TEST(a_date_that_could_be_misread_is_refused)
{
    assert_raises(arena, read_date, "01/02/2003", ERROR_DATA, "ambiguous");
}

static void read_three_bytes(Arena *arena, const void *text)
{
    datum_parse(arena, TYPE_NAME, -1, text, 3);
}

TEST(a_zero_byte_is_refused_rather_than_cutting_a_string_short)
{
    assert_raises(arena, read_three_bytes, "a\0b", ERROR_DATA, "zero byte");
}

TEST(an_unknown_aggregate_depends_on_neither_order_nor_split)
{
    Aggregate aggregate = aggregate_stand_in(FIRST_USER_OID, TYPE_INT4);
    Values values = all_samples(arena);
    Accumulator *whole = aggregate_start(&aggregate, arena), *combined = aggregate_start(&aggregate, arena);

    for (uint32_t i = 0; i < values.count; i++) {
        Accumulator *part = aggregate_start(&aggregate, arena);

        aggregate_step(&aggregate, arena, whole, &values.items[i], 1);
        aggregate_step(&aggregate, arena, part, &values.items[values.count - 1 - i], 1);
        aggregate_combine(&aggregate, arena, combined, aggregate_partial(&aggregate, arena, part));
    }
    ck_assert(datum_identical(aggregate_partial(&aggregate, arena, whole),
                              aggregate_partial(&aggregate, arena, combined)));
    ck_assert(datum_identical(aggregate_finish(&aggregate, arena, whole),
                              aggregate_finish(&aggregate, arena, combined)));
}
