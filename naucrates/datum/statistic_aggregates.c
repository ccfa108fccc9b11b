/* Sums, averages, variances and regressions. */
#include "naucrates/datum/accumulator.h"
#include "naucrates/datum/calendar.h"
#include "naucrates/datum/numeric.h"
#include "naucrates/datum/signature.h"

#include <math.h>

/* Which member adds up follows from the result's type. An int8 result uses `exact`. */
typedef struct Total {
    uint64_t count;
    union {
        NumericSum exact;
        double real;
        DatumInterval interval;
    };
} Total;

/* An integer or numeric argument. `space` holds the former. */
static const Numeric *as_numeric(Arena *arena, SqlValue value, Numeric *space)
{
    if (value.kind == DATUM_NUMERIC)
        return value.numeric;
    *space = (Numeric){ .coefficient = aggregate_expect(arena, value, DATUM_INTEGER).integer };
    return space;
}

static void total_add(const Aggregate *self, Arena *arena, Total *total, SqlValue value)
{
    Numeric space;

    if (type_is_real(self->result)) {
        double term = aggregate_expect(arena, value, DATUM_REAL).real;
        double sum = total->count || self->variant != STATISTIC_SUM ? total->real + term : term;

        total->real = real_result(arena, self->result, sum, isinf(total->real) || isinf(term), true).real;
    } else if (self->result == TYPE_INTERVAL) {
        total->interval =
            interval_add(arena, total->interval, *aggregate_expect(arena, value, DATUM_INTERVAL).interval, 1);
    } else {
        numeric_sum_add(arena, &total->exact, as_numeric(arena, value, &space), &numeric_one);
    }
}

static void total_step(const Aggregate *self, Arena *arena, void *state, const SqlValue *args,
                       UNUSED uint32_t count)
{
    Total *total = state;

    total_add(self, arena, total, args[0]);
    total->count++;
}

static SqlValue sum_finish(const Aggregate *self, Arena *arena, const void *state)
{
    const Total *total = state;

    if (!total->count)
        return datum_null(self->result);
    if (type_is_real(self->result))
        return datum_real(self->result, total->real);
    if (self->result == TYPE_INTERVAL)
        return datum_interval(arena, total->interval);
    if (self->result == TYPE_INT8)
        return datum_checked_integer(arena, TYPE_INT8, total->exact.coefficient);
    return datum_of_numeric(numeric_sum_total(arena, &total->exact));
}

static SqlValue average_partial(const Aggregate *self, Arena *arena, const void *state)
{
    const Total *total = state;
    const SqlValue parts[] = { datum_integer(TYPE_INT8, (int64_t)total->count),
                               sum_finish(self, arena, state) };

    return total->count ? aggregate_pack(arena, parts, COUNT_OF(parts)) : datum_null(TYPE_ANYARRAY);
}

static void average_combine(const Aggregate *self, Arena *arena, void *state, SqlValue partial)
{
    const SqlValue *parts = aggregate_unpack(arena, partial, 2)->items;
    Total *total = state;

    total_add(self, arena, total, parts[1]);
    total->count += (uint64_t)aggregate_expect(arena, parts[0], DATUM_INTEGER).integer;
}

static SqlValue average_finish(const Aggregate *self, Arena *arena, const void *state)
{
    const Total *total = state;
    SqlValue sum = sum_finish(self, arena, state);

    if (sum.kind == DATUM_REAL)
        return datum_real(self->result, sum.real / (double)total->count);
    if (sum.kind == DATUM_INTERVAL)
        return datum_interval(arena, interval_scale(arena, *sum.interval, 1, (double)total->count));
    if (sum.kind == DATUM_NUMERIC)
        return datum_of_numeric(numeric_divide(arena, sum.numeric, numeric_small(arena, total->count, 0)));
    return sum;
}

static bool is_of_sample(Statistic statistic)
{
    return statistic == STATISTIC_SAMPLE_VARIANCE || statistic == STATISTIC_SAMPLE_DEVIATION ||
           statistic == STATISTIC_SAMPLE_COVARIANCE;
}

/* The exact variance, from the sums of the values and of their squares. */
typedef struct Spread {
    Total total;
    NumericSum squares;
} Spread;

static void spread_step(const Aggregate *self, Arena *arena, void *state, const SqlValue *args,
                        uint32_t count)
{
    Spread *spread = state;
    Numeric space;
    const Numeric *value = as_numeric(arena, args[0], &space);

    total_step(self, arena, &spread->total, args, count);
    numeric_sum_add(arena, &spread->squares, value, value);
}

static SqlValue spread_partial(const Aggregate *self, Arena *arena, const void *state)
{
    const Spread *spread = state;
    const SqlValue parts[] = { datum_integer(TYPE_INT8, (int64_t)spread->total.count),
                               sum_finish(self, arena, &spread->total),
                               datum_of_numeric(numeric_sum_total(arena, &spread->squares)) };

    return spread->total.count ? aggregate_pack(arena, parts, COUNT_OF(parts)) : datum_null(TYPE_ANYARRAY);
}

static void spread_combine(const Aggregate *self, Arena *arena, void *state, SqlValue partial)
{
    Spread *spread = state;
    SqlValue squares = aggregate_expect(arena, aggregate_unpack(arena, partial, 3)->items[2], DATUM_NUMERIC);

    average_combine(self, arena, &spread->total, partial);
    numeric_sum_add(arena, &spread->squares, squares.numeric, &numeric_one);
}

/* (n * sum(x^2) - sum(x)^2) / (n * n), or for a sample / (n * (n - 1)). */
static SqlValue spread_finish(const Aggregate *self, Arena *arena, const void *state)
{
    const Spread *spread = state;
    Int128 count = spread->total.count, divisor = count - is_of_sample((Statistic)self->variant);

    if (divisor <= 0)
        return datum_null(TYPE_NUMERIC);

    const Numeric *n = numeric_small(arena, count, 0), *sum = numeric_sum_total(arena, &spread->total.exact);
    if (!numeric_is_finite(sum))
        return datum_of_numeric(&numeric_nan);

    const Numeric *excess =
        numeric_subtract(arena, numeric_multiply(arena, n, numeric_sum_total(arena, &spread->squares)),
                         numeric_multiply(arena, sum, sum));
    if (numeric_sign(excess) <= 0)
        return datum_numeric(arena, 0, 0);

    const Numeric *variance =
        numeric_divide(arena, excess, numeric_multiply(arena, n, numeric_small(arena, divisor, 0)));
    return datum_of_numeric(self->variant < STATISTIC_SAMPLE_DEVIATION
                                ? variance
                                : numeric_square_root(arena, variance, variance->scale));
}

/* Sums of floats and of the products of their deviations, kept stable as by Youngs and Cramer (1971). */
enum { N, SX, SY, SXX, SYY, SXY, MOMENT_COUNT };

static void moments_step(UNUSED const Aggregate *self, Arena *arena, void *state, const SqlValue *args,
                         uint32_t count)
{
    double *m = state;
    double y = aggregate_expect(arena, args[0], DATUM_REAL).real,
           x = aggregate_expect(arena, args[count - 1], DATUM_REAL).real;
    bool was_finite = isfinite(x) && isfinite(y) && isfinite(m[SX]) && isfinite(m[SY]);

    m[N] += 1;
    m[SX] += x;
    m[SY] += y;

    /* The first row adds 0, or NaN if it is infinite. */
    double dx = x * m[N] - m[SX], dy = y * m[N] - m[SY], pairs = m[N] > 1 ? m[N] * (m[N] - 1) : 1;
    m[SXX] += count > 1 ? dx * dx * (1 / pairs) : dx * dx / pairs;
    m[SYY] += dy * dy * (1 / pairs);
    m[SXY] += dx * dy * (1 / pairs);
    for (int i = SX; i < MOMENT_COUNT; i++)
        real_result(arena, TYPE_FLOAT8, m[i], !was_finite, true);
}

static SqlValue moments_partial(UNUSED const Aggregate *self, Arena *arena, const void *state)
{
    const double *m = state;
    SqlValue parts[MOMENT_COUNT];

    for (int i = 0; i < MOMENT_COUNT; i++)
        parts[i] = datum_real(TYPE_FLOAT8, m[i]);
    return m[N] > 0 ? aggregate_pack(arena, parts, MOMENT_COUNT) : datum_null(TYPE_ANYARRAY);
}

static void moments_combine(UNUSED const Aggregate *self, Arena *arena, void *state, SqlValue partial)
{
    const SqlValue *parts = aggregate_unpack(arena, partial, MOMENT_COUNT)->items;
    double *m = state, other[MOMENT_COUNT];

    for (int i = 0; i < MOMENT_COUNT; i++)
        other[i] = aggregate_expect(arena, parts[i], DATUM_REAL).real;
    if (m[N] > 0) {
        double dx = m[SX] / m[N] - other[SX] / other[N], dy = m[SY] / m[N] - other[SY] / other[N];
        double weight = m[N] * other[N] / (m[N] + other[N]);

        m[SXX] += weight * dx * dx;
        m[SYY] += weight * dy * dy;
        m[SXY] += weight * dx * dy;
    }
    for (int i = 0; i < MOMENT_COUNT; i++)
        m[i] += other[i];
}

static double moments_statistic(const double *m, Statistic statistic)
{
    double n = m[N] - is_of_sample(statistic);

    switch (statistic) {
    case STATISTIC_SAMPLE_DEVIATION:
    case STATISTIC_DEVIATION:
        return sqrt(m[SXX] / n);
    case STATISTIC_SAMPLE_COVARIANCE:
    case STATISTIC_COVARIANCE:
        return m[SXY] / n;
    case STATISTIC_CORRELATION:
        return m[SXY] / sqrt(m[SXX] * m[SYY]);
    case STATISTIC_AVERAGE_X:
        return m[SX] / n;
    case STATISTIC_AVERAGE_Y:
        return m[SY] / n;
    case STATISTIC_SXX:
        return m[SXX];
    case STATISTIC_SYY:
        return m[SYY];
    case STATISTIC_SXY:
        return m[SXY];
    case STATISTIC_SLOPE:
        return m[SXY] / m[SXX];
    case STATISTIC_INTERCEPT:
        return (m[SY] - m[SX] * m[SXY] / m[SXX]) / n;
    case STATISTIC_R2:
        return m[SYY] == 0 ? 1 : m[SXY] * m[SXY] / (m[SXX] * m[SYY]);
    default:
        return m[SXX] / n;
    }
}

static SqlValue moments_finish(const Aggregate *self, UNUSED Arena *arena, const void *state)
{
    const double *m = state;
    Statistic statistic = (Statistic)self->variant;

    if (m[N] <= is_of_sample(statistic) || (statistic >= STATISTIC_SLOPE && m[SXX] == 0) ||
        (statistic == STATISTIC_CORRELATION && (m[SXX] == 0 || m[SYY] == 0)))
        return datum_null(TYPE_FLOAT8);
    return datum_real(TYPE_FLOAT8, moments_statistic(m, statistic));
}

const AggregateMethods *statistic_methods(Statistic statistic, Oid result)
{
    static const AggregateMethods sum = { sizeof(Total), 1, false, total_step, NULL, NULL, sum_finish };
    static const AggregateMethods average = {
        sizeof(Total), 1, false, total_step, average_combine, average_partial, average_finish
    };
    static const AggregateMethods spread = {
        sizeof(Spread), 1, false, spread_step, spread_combine, spread_partial, spread_finish
    };
    static const AggregateMethods moments = {
        sizeof(double[MOMENT_COUNT]), 1, false, moments_step, moments_combine, moments_partial, moments_finish
    };

    if (statistic <= STATISTIC_AVERAGE &&
        (result == TYPE_NUMERIC || type_is_real(result) || result == TYPE_INTERVAL))
        return statistic == STATISTIC_SUM ? &sum : &average;
    if (statistic == STATISTIC_SUM && result == TYPE_INT8)
        return &sum;
    if (statistic <= STATISTIC_DEVIATION && result == TYPE_NUMERIC)
        return &spread;
    return result == TYPE_FLOAT8 ? &moments : NULL;
}
