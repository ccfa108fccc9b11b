/* The text forms of floats and numerics. */
#include "naucrates/datum/numeric.h"
#include "naucrates/datum/text_form.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A positive number as d.ddd * 10^exponent, without trailing zeros. */
typedef struct Decimal {
    char digits[DBL_DECIMAL_DIG + 1];
    int count;
    int exponent;
} Decimal;

static Decimal round_to_decimal(double magnitude, int precision)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    const char *next = text;
    Decimal decimal = { 0 };

    (void)snprintf(text, sizeof text, "%.*e", precision - 1, magnitude);
    for (; *next != 'e'; next++) /* which skips the point, however the locale writes it */
        if (g_ascii_isdigit(*next))
            decimal.digits[decimal.count++] = *next;
    while (decimal.count > 1 && decimal.digits[decimal.count - 1] == '0')
        decimal.digits[--decimal.count] = '\0';
    decimal.exponent = (int)strtol(next + 1, NULL, 10);
    return decimal;
}

/* The float nearest to an integer with an exponent. Having no point, that reads the same in every locale. */
static double read_real(const char *text, Oid type)
{
    return type == TYPE_FLOAT4 ? strtof(text, NULL) : strtod(text, NULL);
}

/* Does the decimal read back as this float? PostgreSQL does not count one that lies halfway to the next. */
static bool identifies(const Decimal *decimal, double magnitude, Oid type)
{
    char text[2 * G_ASCII_DTOSTR_BUF_SIZE];
    int exponent = decimal->exponent + 1 - decimal->count;

    (void)snprintf(text, sizeof text, "%se%d", decimal->digits, exponent);
    if (read_real(text, type) != magnitude)
        return false;
    if (exponent < 0 || exponent > DBL_MANT_DIG / 2)
        return true; /* no such decimal is halfway */

    long double exact = strtold(text, NULL);
    double toward = exact > magnitude ? HUGE_VAL : 0;
    double next =
        type == TYPE_FLOAT4 ? nextafterf((float)magnitude, (float)toward) : nextafter(magnitude, toward);
    return magnitude == 0 || exact != ((long double)magnitude + next) / 2;
}

static int sure_digits(Oid type)
{
    return type == TYPE_FLOAT4 ? FLT_DIG : DBL_DIG;
}

static Decimal shortest_decimal(double magnitude, Oid type)
{
    bool subnormal = magnitude < (type == TYPE_FLOAT4 ? FLT_MIN : DBL_MIN);

    for (int precision = subnormal ? 1 : sure_digits(type);; precision++) {
        Decimal decimal = round_to_decimal(magnitude, precision);

        if (precision == DBL_DECIMAL_DIG || identifies(&decimal, magnitude, type))
            return decimal;

        /* Above a power of two the floats are twice as far apart, so a farther decimal may do there. */
        if (decimal.count == precision && decimal.digits[precision - 1]++ < '9' &&
            identifies(&decimal, magnitude, type))
            return decimal;
    }
}

/* Writes digits * 10^-scale without an exponent. */
static void format_fixed(Text *out, const char *digits, int64_t scale)
{
    int64_t count = (int64_t)strlen(digits), whole = CLAMP(count - scale, 0, count);

    text_append_bytes(out, whole ? digits : "0", whole ? (size_t)whole : 1);
    if (scale > 0)
        text_append_char(out, '.');
    for (int64_t zeros = scale < 0 ? -scale : scale - count; zeros > 0; zeros--)
        text_append_char(out, '0');
    text_append(out, digits + whole);
}

void format_real(Text *out, double real, Oid type)
{
    enum { LEAST_FIXED_EXPONENT = -4 };

    if (signbit(real) && !isnan(real))
        text_append_char(out, '-');
    if (!isfinite(real)) {
        text_append(out, isnan(real) ? "NaN" : "Infinity");
        return;
    }

    Decimal decimal = shortest_decimal(fabs(real), type);
    if (decimal.exponent >= LEAST_FIXED_EXPONENT && decimal.exponent < sure_digits(type)) {
        format_fixed(out, decimal.digits, decimal.count - 1 - decimal.exponent);
    } else {
        format_fixed(out, decimal.digits, decimal.count - 1);
        text_printf(out, "e%+03d", decimal.exponent);
    }
}

void format_numeric(Text *out, const Numeric *numeric)
{
    if (numeric_sign(numeric) < 0)
        text_append_char(out, '-');
    if (numeric_is_finite(numeric))
        format_fixed(out, numeric_digits(out->arena, numeric), numeric->scale);
    else
        text_append(out, numeric->form == NUMERIC_NAN ? "NaN" : "Infinity");
}

const Numeric *numeric_from_real(Arena *arena, SqlValue real)
{
    if (!isfinite(real.real))
        return isnan(real.real) ? &numeric_nan : numeric_infinity(real.real < 0 ? -1 : 1);

    Decimal decimal = round_to_decimal(fabs(real.real), sure_digits(real.type));
    return numeric_from_digits(arena, real.real < 0, decimal.digits, decimal.count - 1 - decimal.exponent);
}

/* A number as written: its digits, times 10^-scale. */
typedef struct Literal {
    bool negative;
    NumericForm form; /* NUMERIC_SMALL for any finite one */
    char *digits;     /* with room for an exponent after them */
    int64_t scale;
    char short_digits[64];
} Literal;

enum { EXPONENT_ROOM = 24 };

static void scan_literal(Scanner *scanner, Literal *literal)
{
    size_t room = (size_t)(scanner->end - scanner->next) + EXPONENT_ROOM, count = 0;
    bool after_point = false;

    literal->negative = scan_minus(scanner);
    literal->form = NUMERIC_SMALL;
    literal->scale = 0;
    if (g_ascii_isalpha(scan_peek(scanner))) {
        literal->form = scan_word(scanner, "nan") ? NUMERIC_NAN : NUMERIC_INFINITE;
        if (literal->form == NUMERIC_INFINITE && !scan_word(scanner, "infinity") &&
            !scan_word(scanner, "inf"))
            scan_fail(scanner);
        return;
    }
    literal->digits =
        room > sizeof literal->short_digits ? arena_alloc(scanner->arena, room) : literal->short_digits;
    for (;; scanner->next++)
        if (g_ascii_isdigit(scan_peek(scanner))) {
            literal->digits[count++] = *scanner->next;
            literal->scale += after_point;
        } else if (scan_peek(scanner) == '.' && !after_point) {
            after_point = true;
        } else {
            break;
        }
    literal->digits[count] = '\0';
    if (!count)
        scan_fail(scanner);
    if (scan_char(scanner, 'e') || scan_char(scanner, 'E')) {
        int sign = scan_minus(scanner) ? -1 : 1;
        Int128 exponent = scan_digits(scanner);

        literal->scale -= sign * (int64_t)MIN(exponent, INT32_MAX);
    }
}

SqlValue scan_real(Scanner *scanner)
{
    Literal literal;
    double magnitude;

    scan_literal(scanner, &literal);
    if (literal.form == NUMERIC_SMALL) {
        bool is_zero = !literal.digits[strspn(literal.digits, "0")];

        (void)snprintf(strchr(literal.digits, '\0'), EXPONENT_ROOM, "e%lld", (long long)-literal.scale);
        magnitude = read_real(literal.digits, scanner->type);
        if (isinf(magnitude) || (magnitude == 0 && !is_zero))
            datum_raise_out_of_range(scanner->arena, scanner->type);
    } else {
        magnitude = literal.form == NUMERIC_NAN ? NAN : HUGE_VAL;
    }
    return datum_real(scanner->type, literal.negative ? -magnitude : magnitude);
}

const Numeric *scan_numeric(Scanner *scanner)
{
    Literal literal;

    scan_literal(scanner, &literal);
    if (literal.form != NUMERIC_SMALL)
        return literal.form == NUMERIC_NAN ? &numeric_nan : numeric_infinity(literal.negative ? -1 : 1);
    return numeric_from_digits(scanner->arena, literal.negative, literal.digits, literal.scale);
}
