#include "naucrates/datum/host_hash.h"

#include "naucrates/datum/calendar.h"
#include "naucrates/datum/image.h"
#include "naucrates/datum/numeric.h"
#include "naucrates/datum/signature.h"

#include <glib.h>
#include <math.h>

static uint32_t rotate(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

/* Bob Jenkins's lookup3 keeps three words, and stirs each with the next two in turn. */
static void stir(uint32_t *state)
{
    static const int rotations[] = { 4, 6, 8, 16, 19, 4 };

    for (size_t i = 0; i < COUNT_OF(rotations); i++) {
        uint32_t *previous = &state[(i + 2) % 3];

        state[i % 3] = (state[i % 3] - *previous) ^ rotate(*previous, rotations[i]);
        *previous += state[(i + 1) % 3];
    }
}

static void stir_finally(uint32_t *state)
{
    static const int rotations[] = { 14, 11, 25, 16, 4, 14, 24 };

    for (size_t i = 0; i < COUNT_OF(rotations); i++) {
        uint32_t previous = state[(i + 1) % 3];

        state[(i + 2) % 3] = (state[(i + 2) % 3] ^ previous) - rotate(previous, rotations[i]);
    }
}

/* lookup3 with PostgreSQL's start and seeding. */
static uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed)
{
    enum { WORD = 4, BLOCK = 3 * WORD };
    const uint8_t *next = bytes;
    uint32_t start = 0x9e3779b9 + (uint32_t)length + 3923095;
    uint32_t state[] = { start + (uint32_t)(seed >> 32), start + (uint32_t)seed, start };

    if (seed)
        stir(state);
    for (; length >= BLOCK; next += BLOCK, length -= BLOCK) {
        for (size_t i = 0; i < 3; i++)
            state[i] += (uint32_t)image_read(next + WORD * i, WORD);
        stir(state);
    }
    for (size_t i = 0; i < length; i++) /* the last word's low byte stays free */
        state[i / WORD] += (uint32_t)next[i] << 8 * (i % WORD + i / (2 * WORD));
    stir_finally(state);
    return (uint64_t)state[1] << 32 | state[2];
}

/* Folded so that an int8 hashes like the int4 that equals it. */
static uint64_t hash_integer(int64_t integer, uint64_t seed)
{
    uint32_t high = (uint32_t)((uint64_t)integer >> 32);
    uint32_t word = GUINT32_TO_LE((uint32_t)integer ^ (integer < 0 ? ~high : high));

    return hash_bytes(&word, sizeof word, seed);
}

static uint64_t hash_string(SqlValue value, uint64_t seed)
{
    if (value.type == TYPE_CHAR)
        return hash_integer((int8_t)value.bytes->data[0], seed);
    return hash_bytes(value.bytes->data, string_significant_length(value), seed);
}

static uint64_t hash_numeric(Arena *arena, const Numeric *numeric, uint64_t seed)
{
    Text groups = { .arena = arena };

    if (!numeric_is_finite(numeric))
        return seed;
    if (!numeric_sign(numeric))
        return seed - 1;

    int64_t weight = numeric_write_groups(&groups, numeric);
    return hash_bytes(groups.bytes, groups.length, seed) ^ (uint64_t)weight;
}

uint64_t datum_hash_extended(Arena *arena, SqlValue value, uint64_t seed)
{
    if (value.kind == DATUM_INTEGER && value.type != TYPE_TID)
        return hash_integer(value.integer, seed);
    if (value.kind == DATUM_STRING || (value.kind == DATUM_OPAQUE && value.type == TYPE_UUID))
        return hash_string(value, seed);
    if (value.kind == DATUM_NUMERIC)
        return hash_numeric(arena, value.numeric, seed);
    if (value.kind == DATUM_INTERVAL)
        return hash_integer((int64_t)interval_span(*value.interval), seed);
    if (value.kind != DATUM_REAL)
        gpos_raise(arena->task, ERROR_UNSUPPORTED, "hash partitioning on type %u", value.type);

    double real = isnan(value.real) ? NAN : value.real;
    return real == 0 ? seed : hash_bytes(&real, sizeof real, seed);
}

/* Greenplum 4 and 5 hashed bytes by rotating and adding each in, starting from their count. */
static uint32_t legacy_hash_bytes(uint64_t bytes, uint32_t count)
{
    uint32_t hash = count;

    for (; count--; bytes >>= 8)
        hash = rotate(hash, 5) ^ (uint8_t)bytes;
    return hash;
}

/* Over the whole image, a big-endian header and any padding included. */
static uint32_t legacy_hash(const Bytes *string)
{
    uint32_t size = string->length + VARLENA_HEADER, hash = 0;

    for (uint32_t i = 0; i < size; i++) {
        uint8_t byte = i < VARLENA_HEADER ? (uint8_t)(size >> 8 * (VARLENA_HEADER - 1 - i))
                                          : (uint8_t)string->data[i - VARLENA_HEADER];
        uint64_t own = legacy_hash_bytes(byte, 1);

        hash = i ? legacy_hash_bytes(own << 32 | hash, sizeof own) : (uint32_t)own;
    }
    return hash / 4;
}

uint32_t host_hash_for_statistics(SqlValue value, DatumEncoding encoding)
{
    if (encoding.legacy_text_hash && type_is_text(value.type) && value.type != TYPE_NAME)
        return legacy_hash(value.bytes);
    return (uint32_t)hash_string(value, 0);
}

uint64_t datum_hash_partition_key(Arena *arena, const SqlValue *key, uint32_t count)
{
    /* PostgreSQL's seed and mixing step, so that rows land where it puts them. */
    static const uint64_t SEED = 0x7A5B22367996DCFDU, STEP = 0x49A0F4DD15E5A8E3U;
    uint64_t hash = 0;

    for (uint32_t i = 0; i < count; i++)
        if (!datum_is_null(key[i]))
            hash ^= datum_hash_extended(arena, key[i], SEED) + STEP + (hash << 54) + (hash >> 7);
    return hash;
}

/* The constraint of a hash partition. */
BUILTIN(satisfies_hash_partition)
{
    enum { TABLE, MODULUS, REMAINDER, KEY };

    if (datum_is_null(args[TABLE]) || datum_is_null(args[MODULUS]) || datum_is_null(args[REMAINDER]))
        return datum_bool(false);
    if (args[REMAINDER].integer < 0 || args[REMAINDER].integer >= args[MODULUS].integer)
        gpos_raise(arena->task, ERROR_DATA,
                   "a hash partition's remainder must be from 0 to below its modulus");

    uint64_t hash = datum_hash_partition_key(arena, args + KEY, self->count - KEY);
    return datum_bool(hash % (uint64_t)args[MODULUS].integer == (uint64_t)args[REMAINDER].integer);
}

const Signature hash_signatures[] = {
    { "satisfies_hash_partition",
      { TYPE_OID, TYPE_INT4, TYPE_INT4, ANY_SCALAR },
      TYPE_BOOL,
      satisfies_hash_partition,
      LAX | FAILS | VARIADIC },
    { 0 },
};
