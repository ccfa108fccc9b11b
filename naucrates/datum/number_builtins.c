/* Arithmetic and mathematical functions. */
#include "naucrates/datum/numeric.h"
#include "naucrates/datum/signature.h"

#include <glib.h>
#include <math.h>

BUILTIN(identity)
{
    return args[0];
}

BUILTIN(add_integers)
{
    return datum_checked_integer(arena, self->result, (Int128)args[0].integer + args[1].integer);
}

BUILTIN(subtract_integers)
{
    return datum_checked_integer(arena, self->result, (Int128)args[0].integer - args[1].integer);
}

BUILTIN(multiply_integers)
{
    return datum_checked_integer(arena, self->result, (Int128)args[0].integer * args[1].integer);
}

BUILTIN(negate_integer)
{
    return datum_checked_integer(arena, self->result, -(Int128)args[0].integer);
}

/* A divisor of -1 is set apart, since the processor traps on the least integer divided by it. */
BUILTIN(divide_integers)
{
    if (!args[1].integer)
        datum_raise_division_by_zero(arena);
    if (args[1].integer == -1)
        return negate_integer(self, arena, args);
    return datum_integer(self->result, args[0].integer / args[1].integer);
}

BUILTIN(modulo_integers)
{
    if (!args[1].integer)
        datum_raise_division_by_zero(arena);
    return datum_integer(self->result, args[1].integer == -1 ? 0 : args[0].integer % args[1].integer);
}

BUILTIN(absolute_integer)
{
    return args[0].integer < 0 ? negate_integer(self, arena, args) : args[0];
}

/* The variant is the operator's first character. An int2 is shifted as an int4, and then cut. */
BUILTIN(combine_bits)
{
    int64_t a = args[0].integer, b = self->count > 1 ? args[1].integer : 0;
    int places = (int)(b & (self->result == TYPE_INT8 ? 63 : 31));
    int64_t bits = self->variant == '&'   ? a & b
                   : self->variant == '|' ? a | b
                   : self->variant == '#' ? a ^ b
                   : self->variant == '<' ? (int64_t)((uint64_t)a << places)
                   : self->variant == '>' ? a >> places
                                          : ~a;

    return datum_integer(self->result, self->result == TYPE_INT2   ? (int16_t)bits
                                       : self->result == TYPE_INT4 ? (int32_t)bits
                                                                   : bits);
}

/* With a variant, the least common multiple. */
BUILTIN(common_divisor)
{
    Int128 a = args[0].integer, b = args[1].integer, result = a;

    for (Int128 rest = b, previous; rest; result = previous) {
        previous = rest;
        rest = result % rest;
    }
    if (self->variant && result)
        result = a / result * b;
    return datum_checked_integer(arena, self->result, ABS(result));
}

SqlValue real_result(Arena *arena, Oid type, double real, bool may_be_infinite, bool may_be_zero)
{
    if (type == TYPE_FLOAT4)
        real = (float)real;
    if ((isinf(real) && !may_be_infinite) || (real == 0 && !may_be_zero))
        gpos_raise(arena->task, ERROR_DATA, "value out of range: %s", real == 0 ? "underflow" : "overflow");
    return datum_real(type, real);
}

/* The variant is the second operand's sign. */
BUILTIN(add_reals)
{
    double a = args[0].real, b = args[1].real;

    return real_result(arena, self->result, a + self->variant * b, isinf(a) || isinf(b), true);
}

BUILTIN(multiply_reals)
{
    double a = args[0].real, b = args[1].real;

    return real_result(arena, self->result, a * b, isinf(a) || isinf(b), a == 0 || b == 0);
}

BUILTIN(divide_reals)
{
    double a = args[0].real, b = args[1].real;

    if (b == 0 && !isnan(a))
        datum_raise_division_by_zero(arena);
    return real_result(arena, self->result, a / b, isinf(a), a == 0 || isinf(b));
}

BUILTIN(power_of_reals)
{
    double base = args[0].real, exponent = args[1].real;

    if (base == 0 && exponent < 0)
        gpos_raise(arena->task, ERROR_DATA, "zero raised to a negative power is undefined");
    if (base < 0 && !isnan(exponent) && exponent != floor(exponent))
        gpos_raise(arena->task, ERROR_DATA,
                   "a negative number raised to a non-integer power yields a complex result");

    bool has_infinity = isinf(base) || isinf(exponent);
    return real_result(arena, TYPE_FLOAT8, pow(base, exponent), has_infinity, has_infinity || base == 0);
}

BUILTIN(arc_tangent_of_pair)
{
    return datum_real(TYPE_FLOAT8, atan2(args[0].real, args[1].real));
}

BUILTIN(pi)
{
    return datum_real(TYPE_FLOAT8, G_PI);
}

static double negated(double x)
{
    return -x;
}

static double sign_of(double x)
{
    return (x > 0) - (x < 0);
}

static double in_degrees(double x)
{
    return x / (G_PI / 180);
}

static double in_radians(double x)
{
    return x * (G_PI / 180);
}

static double strict_log(double x)
{
    return x == 0 ? NAN : log(x);
}

static double strict_log10(double x)
{
    return x == 0 ? NAN : log10(x);
}

enum {
    REAL_NEGATE,
    REAL_ABSOLUTE,
    REAL_SIGN,
    REAL_ROUND,
    REAL_TRUNCATE,
    REAL_FLOOR,
    REAL_CEILING,
    REAL_SQUARE_ROOT,
    REAL_CUBE_ROOT,
    REAL_EXP,
    REAL_LN,
    REAL_LOG,
    REAL_SIN,
    REAL_COS,
    REAL_TAN,
    REAL_ASIN,
    REAL_ACOS,
    REAL_ATAN,
    REAL_DEGREES,
    REAL_RADIANS,
};

/* The variant picks a function, which gives NaN outside its domain. */
BUILTIN(apply_to_real)
{
    static double (*const functions[])(double) = {
        [REAL_NEGATE] = negated,
        [REAL_ABSOLUTE] = fabs,
        [REAL_SIGN] = sign_of,
        [REAL_ROUND] = rint,
        [REAL_TRUNCATE] = trunc,
        [REAL_FLOOR] = floor,
        [REAL_CEILING] = ceil,
        [REAL_SQUARE_ROOT] = sqrt,
        [REAL_CUBE_ROOT] = cbrt,
        [REAL_EXP] = exp,
        [REAL_LN] = strict_log,
        [REAL_LOG] = strict_log10,
        [REAL_SIN] = sin,
        [REAL_COS] = cos,
        [REAL_TAN] = tan,
        [REAL_ASIN] = asin,
        [REAL_ACOS] = acos,
        [REAL_ATAN] = atan,
        [REAL_DEGREES] = in_degrees,
        [REAL_RADIANS] = in_radians,
    };
    bool may_underflow = self->variant == REAL_EXP || self->variant >= REAL_DEGREES;
    double x = args[0].real, y = functions[self->variant](x);

    if (isnan(y) && !isnan(x))
        gpos_raise(arena->task, ERROR_DATA, "input is out of range for a mathematical function");
    return real_result(arena, self->result, y, isinf(x), !may_underflow || x == 0 || isinf(x));
}

BUILTIN(add_numerics)
{
    return datum_of_numeric(numeric_add(arena, args[0].numeric, args[1].numeric));
}

BUILTIN(subtract_numerics)
{
    return datum_of_numeric(numeric_subtract(arena, args[0].numeric, args[1].numeric));
}

BUILTIN(multiply_numerics)
{
    return datum_of_numeric(numeric_multiply(arena, args[0].numeric, args[1].numeric));
}

BUILTIN(divide_numerics)
{
    return datum_of_numeric(numeric_divide(arena, args[0].numeric, args[1].numeric));
}

BUILTIN(divide_numerics_wholly)
{
    return datum_of_numeric(numeric_quotient(arena, args[0].numeric, args[1].numeric, 0, ROUND_TOWARD_ZERO));
}

BUILTIN(modulo_numerics)
{
    return datum_of_numeric(numeric_modulo(arena, args[0].numeric, args[1].numeric));
}

BUILTIN(negate_numeric)
{
    return datum_of_numeric(numeric_negate(arena, args[0].numeric));
}

BUILTIN(absolute_numeric)
{
    return numeric_sign(args[0].numeric) < 0 ? negate_numeric(self, arena, args) : args[0];
}

BUILTIN(sign_of_numeric)
{
    return args[0].numeric->form == NUMERIC_NAN ? args[0]
                                                : datum_numeric(arena, numeric_sign(args[0].numeric), 0);
}

/* The variant is a Rounding. */
BUILTIN(round_numeric)
{
    int64_t scale = self->count > 1 ? CLAMP(args[1].integer, -NUMERIC_MAX_DIGITS - 1, NUMERIC_MAX_SCALE) : 0;

    return datum_of_numeric(numeric_round(arena, args[0].numeric, (int32_t)scale, (Rounding)self->variant));
}

BUILTIN(square_root_of_numeric)
{
    const Numeric *numeric = args[0].numeric;

    if (numeric_sign(numeric) < 0)
        gpos_raise(arena->task, ERROR_DATA, "cannot take square root of a negative number");
    if (!numeric_is_finite(numeric))
        return args[0];

    int32_t whole_digits = numeric_weight(numeric) * GROUP_DIGITS / 2 + 1;
    return datum_of_numeric(
        numeric_square_root(arena, numeric, numeric_inexact_scale(whole_digits, numeric->scale)));
}

BUILTIN(scale_of_numeric)
{
    return numeric_is_finite(args[0].numeric) ? datum_integer(TYPE_INT4, args[0].numeric->scale)
                                              : datum_null(TYPE_INT4);
}

const Signature number_signatures[] = {
    { "+", { INTEGERS, INTEGERS }, AS_WIDER, add_integers, FAILS },
    { "-", { INTEGERS, INTEGERS }, AS_WIDER, subtract_integers, FAILS },
    { "*", { INTEGERS, INTEGERS }, AS_WIDER, multiply_integers, FAILS },
    { "/", { INTEGERS, INTEGERS }, AS_WIDER, divide_integers, FAILS },
    { "%", { INTEGERS, INTEGERS }, AS_WIDER, modulo_integers, FAILS },
    { "mod", { INTEGERS, INTEGERS }, AS_WIDER, modulo_integers, FAILS },
    { "+", { INTEGERS }, AS_FIRST, identity },
    { "-", { INTEGERS }, AS_FIRST, negate_integer, FAILS },
    { "@", { INTEGERS }, AS_FIRST, absolute_integer, FAILS },
    { "abs", { INTEGERS }, AS_FIRST, absolute_integer, FAILS },
    { "&", { INTEGERS, INTEGERS }, AS_WIDER, combine_bits, 0, '&' },
    { "|", { INTEGERS, INTEGERS }, AS_WIDER, combine_bits, 0, '|' },
    { "#", { INTEGERS, INTEGERS }, AS_WIDER, combine_bits, 0, '#' },
    { "<<", { INTEGERS, TYPE_INT4 }, AS_FIRST, combine_bits, 0, '<' },
    { ">>", { INTEGERS, TYPE_INT4 }, AS_FIRST, combine_bits, 0, '>' },
    { "~", { INTEGERS }, AS_FIRST, combine_bits, 0, '~' },
    { "gcd", { INTEGERS, INTEGERS }, AS_WIDER, common_divisor, FAILS, false },
    { "lcm", { INTEGERS, INTEGERS }, AS_WIDER, common_divisor, FAILS, true },

    { "+", { TYPE_NUMERIC, TYPE_NUMERIC }, TYPE_NUMERIC, add_numerics, FAILS },
    { "-", { TYPE_NUMERIC, TYPE_NUMERIC }, TYPE_NUMERIC, subtract_numerics, FAILS },
    { "*", { TYPE_NUMERIC, TYPE_NUMERIC }, TYPE_NUMERIC, multiply_numerics, FAILS },
    { "/", { TYPE_NUMERIC, TYPE_NUMERIC }, TYPE_NUMERIC, divide_numerics, FAILS },
    { "%", { TYPE_NUMERIC, TYPE_NUMERIC }, TYPE_NUMERIC, modulo_numerics, FAILS },
    { "mod", { TYPE_NUMERIC, TYPE_NUMERIC }, TYPE_NUMERIC, modulo_numerics, FAILS },
    { "div", { TYPE_NUMERIC, TYPE_NUMERIC }, TYPE_NUMERIC, divide_numerics_wholly, FAILS },
    { "+", { TYPE_NUMERIC }, TYPE_NUMERIC, identity },
    { "-", { TYPE_NUMERIC }, TYPE_NUMERIC, negate_numeric },
    { "@", { TYPE_NUMERIC }, TYPE_NUMERIC, absolute_numeric },
    { "abs", { TYPE_NUMERIC }, TYPE_NUMERIC, absolute_numeric },
    { "sign", { TYPE_NUMERIC }, TYPE_NUMERIC, sign_of_numeric },
    { "round", { TYPE_NUMERIC }, TYPE_NUMERIC, round_numeric, 0, ROUND_NEAREST },
    { "round", { TYPE_NUMERIC, TYPE_INT4 }, TYPE_NUMERIC, round_numeric, 0, ROUND_NEAREST },
    { "trunc", { TYPE_NUMERIC }, TYPE_NUMERIC, round_numeric, 0, ROUND_TOWARD_ZERO },
    { "trunc", { TYPE_NUMERIC, TYPE_INT4 }, TYPE_NUMERIC, round_numeric, 0, ROUND_TOWARD_ZERO },
    { "floor", { TYPE_NUMERIC }, TYPE_NUMERIC, round_numeric, 0, ROUND_DOWN },
    { "ceil", { TYPE_NUMERIC }, TYPE_NUMERIC, round_numeric, 0, ROUND_UP },
    { "ceiling", { TYPE_NUMERIC }, TYPE_NUMERIC, round_numeric, 0, ROUND_UP },
    { "scale", { TYPE_NUMERIC }, TYPE_INT4, scale_of_numeric, NULLABLE },
    { "sqrt", { TYPE_NUMERIC }, TYPE_NUMERIC, square_root_of_numeric, FAILS },

    { "+", { REALS, REALS }, AS_WIDER, add_reals, FAILS, 1 },
    { "-", { REALS, REALS }, AS_WIDER, add_reals, FAILS, -1 },
    { "*", { REALS, REALS }, AS_WIDER, multiply_reals, FAILS },
    { "/", { REALS, REALS }, AS_WIDER, divide_reals, FAILS },
    { "^", { TYPE_FLOAT8, TYPE_FLOAT8 }, TYPE_FLOAT8, power_of_reals, FAILS },
    { "pow", { TYPE_FLOAT8, TYPE_FLOAT8 }, TYPE_FLOAT8, power_of_reals, FAILS },
    { "power", { TYPE_FLOAT8, TYPE_FLOAT8 }, TYPE_FLOAT8, power_of_reals, FAILS },
    { "+", { REALS }, AS_FIRST, identity },
    { "-", { REALS }, AS_FIRST, apply_to_real, 0, REAL_NEGATE },
    { "@", { REALS }, AS_FIRST, apply_to_real, 0, REAL_ABSOLUTE },
    { "abs", { REALS }, AS_FIRST, apply_to_real, 0, REAL_ABSOLUTE },
    { "sign", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, 0, REAL_SIGN },
    { "round", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, 0, REAL_ROUND },
    { "trunc", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, 0, REAL_TRUNCATE },
    { "floor", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, 0, REAL_FLOOR },
    { "ceil", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, 0, REAL_CEILING },
    { "ceiling", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, 0, REAL_CEILING },
    { "|/", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, FAILS, REAL_SQUARE_ROOT },
    { "sqrt", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, FAILS, REAL_SQUARE_ROOT },
    { "||/", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, 0, REAL_CUBE_ROOT },
    { "cbrt", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, 0, REAL_CUBE_ROOT },
    { "exp", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, FAILS, REAL_EXP },
    { "ln", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, FAILS, REAL_LN },
    { "log", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, FAILS, REAL_LOG },
    { "log10", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, FAILS, REAL_LOG },
    { "sin", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, FAILS, REAL_SIN },
    { "cos", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, FAILS, REAL_COS },
    { "tan", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, FAILS, REAL_TAN },
    { "asin", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, FAILS, REAL_ASIN },
    { "acos", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, FAILS, REAL_ACOS },
    { "atan", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, 0, REAL_ATAN },
    { "atan2", { TYPE_FLOAT8, TYPE_FLOAT8 }, TYPE_FLOAT8, arc_tangent_of_pair },
    { "degrees", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, FAILS, REAL_DEGREES },
    { "radians", { TYPE_FLOAT8 }, TYPE_FLOAT8, apply_to_real, FAILS, REAL_RADIANS },
    { "pi", { 0 }, TYPE_FLOAT8, pi },
    { 0 },
};
