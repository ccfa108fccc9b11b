/* A numeric in memory is 16-bit words: a header, then digits in base 10000.
 *
 *   old     weight | sign and scale | digits      (Greenplum 4 and 5)
 *   long    sign and scale | weight | digits
 *   short   sign, scale and weight | digits
 *
 * The bytes do not say which of the first two they are, so both readings are tried. */
#include "naucrates/datum/image.h"
#include "naucrates/datum/numeric.h"
#include "naucrates/datum/text_form.h"

#include <math.h>

enum {
    WORD = 2,
    FLAG_BITS = 0xC000,
    FLAG_NEGATIVE = 0x4000,
    FLAG_SHORT = 0x8000,
    FLAG_NAN = 0xC000,
    WORD_INFINITY = 0xD000,
    WORD_MINUS_INFINITY = 0xF000,
    SHORT_NEGATIVE = 0x2000,
    SHORT_SCALE_SHIFT = 7,
    SHORT_MAX = 63,   /* of its scale and its weight */
    USUAL_MAX = 1000, /* the most digits that a column may declare */
};

typedef struct Reading {
    bool negative;
    int32_t scale, weight;
    const uint8_t *groups;
    int32_t count;
} Reading;

static int32_t word_at(const uint8_t *words, int32_t index)
{
    return (int32_t)image_read(words + WORD * index, WORD);
}

static Reading read_short(Image body)
{
    int32_t header = word_at(body.bytes, 0);

    return (Reading){ .negative = header & SHORT_NEGATIVE,
                      .scale = header >> SHORT_SCALE_SHIFT & SHORT_MAX,
                      .weight = (header & SHORT_MAX) - (header & (SHORT_MAX + 1)),
                      .groups = body.bytes + WORD,
                      .count = (int32_t)(body.length / WORD) - 1 };
}

/* The scale is negative when the sign's bits make no sense. */
static Reading read_long(Image body, bool old_layout)
{
    int32_t sign_and_scale = word_at(body.bytes, old_layout);

    return (Reading){ .negative = sign_and_scale & FLAG_NEGATIVE,
                      .scale = sign_and_scale & FLAG_SHORT ? -1 : sign_and_scale & ~FLAG_BITS,
                      .weight = (int16_t)word_at(body.bytes, !old_layout),
                      .groups = body.bytes + 2 * WORD,
                      .count = (int32_t)(body.length / WORD) - 2 };
}

/* How many of its stored digits are after the point. */
static int32_t stored_scale(const Reading *reading)
{
    return (reading->count - 1 - reading->weight) * GROUP_DIGITS;
}

/* Would a server have written it? Its scale shows all its digits, and zero has no weight or sign. */
static bool is_plausible(const Reading *reading)
{
    if (!reading->count)
        return reading->scale >= 0 && !reading->weight && !reading->negative;

    int32_t needed = stored_scale(reading);
    for (int32_t last = word_at(reading->groups, reading->count - 1); last && last % 10 == 0; last /= 10)
        needed--;
    return reading->scale >= MAX(needed, 0);
}

static double distance(const Reading *reading, double approximation)
{
    double value = 0;

    for (int32_t i = 0; i < MIN(reading->count, 4); i++)
        value += word_at(reading->groups, i) * pow(GROUP_BASE, MIN(reading->weight - i, 70));
    value = fmin(value, FARTHEST_POSITION);
    return fabs((reading->negative ? -value : value) - approximation);
}

static bool fits_short(int32_t scale, int32_t weight)
{
    return scale <= SHORT_MAX && weight <= SHORT_MAX && weight >= -SHORT_MAX - 1;
}

static Reading choose_layout(Image body, LayoutClues *clues)
{
    Reading old = read_long(body, true), new = read_long(body, false);
    double old_distance = distance(&old, clues->approximation),
           new_distance = distance(&new, clues->approximation);

    if (clues->is_known)
        return clues->is_old ? old : new;
    clues->is_known = true;
    if (is_plausible(&old) != is_plausible(&new)) {
        clues->is_old = is_plausible(&old);
    } else if (clues->approximation != 0 && old_distance != new_distance) {
        clues->is_old = old_distance < new_distance;
    } else {
        /* A newer server writes the long layout only where the short one will not do. */
        clues->is_old = fits_short(new.scale, new.weight) || new.weight > USUAL_MAX || new.scale > USUAL_MAX;
        clues->is_known = false;
    }
    return clues->is_old ? old : new;
}

static const Numeric *read_special(Image body)
{
    int32_t first = word_at(body.bytes, 0);

    if (body.length == WORD && (first == WORD_INFINITY || first == WORD_MINUS_INFINITY))
        return numeric_infinity(first == WORD_INFINITY ? 1 : -1);
    if (body.length <= 2 * WORD &&
        (first == FLAG_NAN || (!first && word_at(body.bytes + body.length - WORD, 0) == FLAG_NAN)))
        return &numeric_nan;
    return NULL;
}

const Numeric *numeric_from_image(Arena *arena, Image body, LayoutClues *clues)
{
    Text digits = { .arena = arena };
    Reading reading;

    if (!body.length || body.length % WORD || body.length > NUMERIC_MAX_DIGITS)
        return NULL;
    if (read_special(body))
        return read_special(body);
    if ((word_at(body.bytes, 0) & FLAG_BITS) == FLAG_SHORT) {
        reading = read_short(body);
        *clues = (LayoutClues){ .is_known = true, .is_old = false };
    } else if (body.length > WORD) {
        reading = choose_layout(body, clues);
    } else {
        return NULL;
    }
    if (reading.scale < 0 || stored_scale(&reading) >= NUMERIC_MAX_SCALE + GROUP_DIGITS)
        return NULL;
    for (int32_t i = 0; i < reading.count; i++) {
        if (word_at(reading.groups, i) >= GROUP_BASE)
            return NULL;
        format_padded(&digits, (uint64_t)word_at(reading.groups, i), GROUP_DIGITS);
    }

    int32_t scale = stored_scale(&reading);
    for (; scale > reading.scale && digits.length; scale--)
        digits.bytes[--digits.length] = '\0';

    const Numeric *stored =
        numeric_from_digits(arena, reading.negative, text_string(&digits), MIN(scale, reading.scale));
    return numeric_round(arena, stored, reading.scale, ROUND_NEAREST);
}

int32_t numeric_write_groups(Text *out, const Numeric *numeric)
{
    const char *digits = numeric_digits(out->arena, numeric);
    int32_t weight = numeric_weight(numeric), count = (int32_t)strlen(digits);
    int32_t place = count - numeric->scale - (weight + 1) * GROUP_DIGITS; /* where the first group starts */

    while (count && digits[count - 1] == '0')
        count--;
    while (count && place < count) {
        uint64_t group = 0;

        for (int i = 0; i < GROUP_DIGITS; i++, place++)
            group = group * 10 + (place >= 0 && place < count ? (uint64_t)(digits[place] - '0') : 0);
        image_write(out, group, WORD);
    }
    return weight;
}

void numeric_to_image(Text *out, const Numeric *numeric, bool old_layout)
{
    bool negative = numeric_sign(numeric) < 0;

    if (!numeric_is_finite(numeric)) {
        if (numeric->form == NUMERIC_NAN && old_layout)
            image_write(out, 0, WORD);
        image_write(out,
                    numeric->form == NUMERIC_NAN ? FLAG_NAN
                    : negative                   ? WORD_MINUS_INFINITY
                                                 : WORD_INFINITY,
                    WORD);
        return;
    }

    int32_t weight = numeric_weight(numeric);
    uint32_t scale = (uint32_t)numeric->scale, sign_and_scale = (negative ? FLAG_NEGATIVE : 0) | scale;
    if (old_layout)
        image_write(out, (uint16_t)weight | sign_and_scale << 16, 2 * WORD);
    else if (fits_short(numeric->scale, weight))
        image_write(out,
                    FLAG_SHORT | (negative ? SHORT_NEGATIVE : 0) | scale << SHORT_SCALE_SHIFT |
                        ((uint32_t)weight & (2 * SHORT_MAX + 1)),
                    WORD);
    else
        image_write(out, sign_and_scale | (uint32_t)weight << 16, 2 * WORD);
    numeric_write_groups(out, numeric);
}
