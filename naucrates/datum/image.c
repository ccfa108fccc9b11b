#include "naucrates/datum/image.h"

#include "naucrates/datum/array.h"

#include <glib.h>

enum { INT32_BYTES = 4, ARRAY_DATA_ALIGNMENT = 8 };

uint64_t image_read(const uint8_t *bytes, size_t length)
{
    uint64_t number = 0;

    while (length--)
        number = number << 8 | bytes[length];
    return number;
}

void image_write(Text *out, uint64_t number, size_t length)
{
    number = GUINT64_TO_LE(number);
    text_append_bytes(out, (const char *)&number, length);
}

static size_t align_up(size_t offset, size_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

/* The size that a four-byte varlena header states, itself included. */
static size_t stated_size(const uint8_t *header, bool little_endian)
{
    uint32_t word = (uint32_t)image_read(header, VARLENA_HEADER);

    return little_endian ? (word & 3 ? 0 : word >> 2) : GUINT32_SWAP_LE_BE(word);
}

/* Drops whichever kind of header agrees with the length. */
static bool strip_header(Image *image)
{
    size_t length = image->length, header = 0;

    if (length >= VARLENA_HEADER &&
        (stated_size(image->bytes, false) == length || stated_size(image->bytes, true) == length ||
         stated_size(image->bytes, false) == length - VARLENA_HEADER)) /* some dumps leave the header out */
        header = VARLENA_HEADER;
    else if (length && length < 0x80 &&
             (image->bytes[0] == (0x80 | length) || image->bytes[0] == 2 * length + 1))
        header = 1;
    *image = (Image){ image->bytes + header, length - header };
    return header;
}

/* A tid is three 16-bit words, the most significant first. Swapping twice changes nothing. */
static uint64_t swap_tid_words(uint64_t tid)
{
    return (tid & 0xFFFF) << 32 | (tid & 0xFFFF0000) | (tid >> 32 & 0xFFFF);
}

static int64_t decode_integer(const TypeFacts *facts, Image image)
{
    uint64_t bits = image_read(image.bytes, image.length);

    if (facts->oid == TYPE_TID)
        return (int64_t)swap_tid_words(bits);
    if (facts->oid == TYPE_BOOL)
        return bits != 0;
    if (facts->least < 0 && image.length < sizeof bits)
        return image.length == INT32_BYTES ? (int32_t)bits : (int16_t)bits;
    return (int64_t)bits;
}

static double decode_real(Image image)
{
    union {
        uint64_t bits;
        double real;
    } wide = { image_read(image.bytes, image.length) };
    union {
        uint32_t bits;
        float real;
    } narrow = { (uint32_t)wide.bits };

    return image.length == sizeof(float) ? narrow.real : wide.real;
}

static SqlValue decode_fixed(Arena *arena, const TypeFacts *facts, Image image)
{
    switch (facts->kind) {
    case DATUM_INTEGER:
        return datum_integer(facts->oid, decode_integer(facts, image));
    case DATUM_REAL:
        return datum_real(facts->oid, decode_real(image));
    case DATUM_INTERVAL:
        return datum_interval(arena, (DatumInterval){ (int64_t)image_read(image.bytes, 8),
                                                      (int32_t)image_read(image.bytes + 8, INT32_BYTES),
                                                      (int32_t)image_read(image.bytes + 12, INT32_BYTES) });
    default:
        return datum_opaque(arena, facts->oid, image.bytes, image.length);
    }
}

/* Walks an array's image. Offsets count from the start of its four-byte header. */
typedef struct ArrayCursor {
    Image image;
    size_t offset;
    bool little_endian;
    bool overran;
} ArrayCursor;

static Image take(ArrayCursor *cursor, size_t length)
{
    size_t start = cursor->offset;

    cursor->overran = cursor->overran || start + length > cursor->image.length;
    cursor->offset += length;
    return cursor->overran ? (Image){ cursor->image.bytes, 0 }
                           : (Image){ cursor->image.bytes + start, length };
}

static int32_t take_int32(ArrayCursor *cursor)
{
    Image word = take(cursor, INT32_BYTES);

    return (int32_t)image_read(word.bytes, word.length);
}

static Image take_item(ArrayCursor *cursor, const TypeFacts *facts)
{
    cursor->offset = align_up(cursor->offset, facts->alignment);
    if (facts->length > 0)
        return take(cursor, (size_t)facts->length);

    ArrayCursor ahead = *cursor;
    Image header = take(&ahead, VARLENA_HEADER);
    return take(cursor, ahead.overran ? VARLENA_HEADER : stated_size(header.bytes, cursor->little_endian));
}

/* False when it has more items than its bytes could hold, even as one bit each. */
static bool take_shape(ArrayCursor *cursor, DatumArray *shape)
{
    uint64_t count = shape->dimensions > 0;

    for (uint32_t i = 0; i < shape->dimensions; i++) {
        shape->lengths[i] = take_int32(cursor);
        count *= (uint32_t)shape->lengths[i];
        if (shape->lengths[i] < 0 || count > 8 * cursor->image.length)
            return false;
    }
    for (uint32_t i = 0; i < shape->dimensions; i++)
        shape->lower_bounds[i] = take_int32(cursor);
    return !cursor->overran;
}

static bool decode_array(Arena *arena, Oid type, Image image, LayoutClues *clues, SqlValue *value)
{
    ArrayCursor cursor = { .image = image, .offset = VARLENA_HEADER };
    DatumArray shape = { .dimensions = (uint32_t)take_int32(&cursor) };
    size_t data_offset = (uint32_t)take_int32(&cursor); /* 0 when there is no bitmap of NULLs */
    const TypeFacts *facts = type_facts(shape.element_type = (Oid)take_int32(&cursor));
    SqlValue *items;

    if (shape.dimensions > ARRAY_MAX_DIMENSIONS || !take_shape(&cursor, &shape))
        return false;
    if (!facts || !facts->array) {
        *value = datum_opaque(arena, type, image.bytes, image.length);
        return type == TYPE_ANYARRAY;
    }
    *value = datum_of_array(type, array_new_like(arena, &shape, &items));

    Image present = take(&cursor, data_offset ? (value->array->count + 7) / 8 : 0);
    cursor.little_endian = stated_size(image.bytes, false) != image.length;
    cursor.offset = data_offset ? data_offset : cursor.offset;
    for (uint32_t i = 0; i < value->array->count && !cursor.overran; i++)
        if (data_offset && !(present.bytes[i / 8] >> i % 8 & 1))
            items[i] = datum_null(facts->oid);
        else if (!image_decode(arena, facts->oid, take_item(&cursor, facts), clues, &items[i]))
            return false;
    return !cursor.overran;
}

bool image_decode(Arena *arena, Oid type, Image image, LayoutClues *clues, SqlValue *value)
{
    const TypeFacts *facts = type_facts(type);

    if (datum_kind_of(type) == DATUM_ARRAY)
        return decode_array(arena, type, image, clues, value);
    if (!facts) {
        *value = datum_opaque(arena, type, image.bytes, image.length);
        return true;
    }
    if (facts->length == -1 && !strip_header(&image))
        return false;
    if (facts->kind == DATUM_NUMERIC) {
        *value = datum_of_numeric(numeric_from_image(arena, image, clues));
        return value->numeric;
    }
    if (facts->kind == DATUM_STRING) {
        const char *text = (const char *)image.bytes;
        size_t length = facts->length == -1 ? image.length : strnlen(text, image.length);

        *value = datum_string(arena, type, text, length);
        return facts->length < 0 || length <= (size_t)facts->length - (type == TYPE_NAME);
    }

    /* Some dumps hold a short value in a whole machine word. */
    if (image.length != (size_t)facts->length && (image.length != sizeof(uint64_t) || facts->length > 8))
        return false;
    *value = decode_fixed(arena, facts, (Image){ image.bytes, (size_t)facts->length });
    return true;
}

SqlValue datum_from_image(Arena *arena, Oid type, const void *image, size_t length, DatumEncoding encoding)
{
    LayoutClues clues = { .is_known = true, .is_old = encoding.old_numerics };
    SqlValue value;

    if (!image_decode(arena, type, (Image){ image, length }, &clues, &value))
        gpos_raise(arena->task, ERROR_INPUT, "%zu bytes are not a value of type %s", length,
                   datum_type_name(type));
    return value;
}

static void pad_to(Text *out, size_t length)
{
    while (out->length < length)
        text_append_char(out, '\0');
}

static void encode(Text *out, SqlValue value, DatumEncoding encoding);

/* An array is never inside another value, so its image starts at 0. */
static void encode_array(Text *out, const DatumArray *array, DatumEncoding encoding)
{
    size_t bitmap = VARLENA_HEADER + INT32_BYTES * (3 + 2 * array->dimensions), data_offset = 0;

    for (uint32_t i = 0; i < array->count; i++)
        if (datum_is_null(array->items[i]))
            data_offset = align_up(bitmap + (array->count + 7) / 8, ARRAY_DATA_ALIGNMENT);
    image_write(out, array->dimensions, INT32_BYTES);
    image_write(out, data_offset, INT32_BYTES);
    image_write(out, array->element_type, INT32_BYTES);
    for (uint32_t i = 0; i < array->dimensions; i++)
        image_write(out, (uint32_t)array->lengths[i], INT32_BYTES);
    for (uint32_t i = 0; i < array->dimensions; i++)
        image_write(out, (uint32_t)array->lower_bounds[i], INT32_BYTES);
    pad_to(out, data_offset);
    for (uint32_t i = 0; i < array->count; i++) {
        if (datum_is_null(array->items[i]))
            continue;
        if (data_offset)
            ((uint8_t *)out->bytes)[bitmap + i / 8] |= 1U << i % 8;
        encode(out, array->items[i], encoding);
        pad_to(out, align_up(out->length, type_facts(array->element_type)->alignment));
    }
}

static void encode_varlena(Text *out, SqlValue value, DatumEncoding encoding)
{
    size_t start = out->length;

    image_write(out, 0, VARLENA_HEADER);
    if (value.kind == DATUM_NUMERIC)
        numeric_to_image(out, value.numeric, encoding.old_numerics);
    else if (value.kind == DATUM_ARRAY)
        encode_array(out, value.array, encoding);
    else
        text_append_bytes(out, value.bytes->data, value.bytes->length);

    uint32_t size = (uint32_t)(out->length - start);
    uint32_t header = encoding.little_endian_headers ? GUINT32_TO_LE(size << 2) : GUINT32_TO_BE(size);
    memcpy(out->bytes + start, &header, sizeof header);
}

static uint64_t real_bits(SqlValue value)
{
    float narrow = (float)value.real;
    uint32_t narrow_bits;

    memcpy(&narrow_bits, &narrow, sizeof narrow_bits);
    return value.type == TYPE_FLOAT4 ? narrow_bits : (uint64_t)value.integer;
}

static void encode(Text *out, SqlValue value, DatumEncoding encoding)
{
    const TypeFacts *facts = type_facts(value.type);
    size_t start = out->length;

    if (value.kind == DATUM_OPAQUE) {
        text_append_bytes(out, value.bytes->data, value.bytes->length);
    } else if (value.kind == DATUM_ARRAY || facts->length == -1) {
        encode_varlena(out, value, encoding);
    } else if (value.kind == DATUM_STRING) {
        text_append_bytes(out, value.bytes->data, value.bytes->length);
        pad_to(out, facts->length > 0 ? start + (size_t)facts->length : out->length + 1);
    } else if (value.kind == DATUM_INTERVAL) {
        image_write(out, (uint64_t)value.interval->microseconds, sizeof(int64_t));
        image_write(out, (uint32_t)value.interval->days, INT32_BYTES);
        image_write(out, (uint32_t)value.interval->months, INT32_BYTES);
    } else {
        uint64_t bits = value.kind == DATUM_REAL ? real_bits(value) : (uint64_t)value.integer;

        image_write(out, value.type == TYPE_TID ? swap_tid_words(bits) : bits, (size_t)facts->length);
    }
}

bool datum_is_encodable(SqlValue value)
{
    if (datum_is_null(value) || value.kind == DATUM_OPAQUE)
        return true;
    if (value.kind != DATUM_ARRAY)
        return value.kind == datum_kind_of(value.type);
    for (uint32_t i = 0; i < value.array->count; i++) {
        SqlValue item = value.array->items[i];

        if (!datum_is_null(item) && (item.type != value.array->element_type || !datum_is_encodable(item)))
            return false;
    }
    return datum_array_type(value.array->element_type);
}

const Bytes *datum_to_image(Arena *arena, SqlValue value, DatumEncoding encoding)
{
    Text image = { .arena = arena };

    if (datum_is_null(value) || !datum_is_encodable(value))
        gpos_raise(arena->task, ERROR_UNSUPPORTED, "writing a computed value of type %u", value.type);
    encode(&image, value, encoding);
    return datum_opaque(arena, value.type, image.bytes, image.length).bytes;
}
