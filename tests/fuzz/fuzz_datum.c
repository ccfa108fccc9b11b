/* A type's name, a blank, and a value: as its text, or after "\0" as the bytes that a host holds. Whatever is
 * accepted must survive DXL. */
#include "naucrates/datum/codec.h"
#include "tests/fuzz/target.h"

static void check_value(Arena *arena, SqlValue value, DatumEncoding encoding)
{
    Text text = { .arena = arena };
    double position = 0;

    datum_format(&text, value);
    (void)datum_position(value, encoding, &position);
    if (!datum_is_encodable(value))
        return;

    SqlValue carried = datum_from_image(arena, value.type, datum_to_image(arena, value, encoding)->data,
                                        datum_to_image(arena, value, encoding)->length, encoding);
    if (datum_compare(value, carried) != 0 || datum_hash(value) != datum_hash(carried))
        target_fail("a value changed on its way through its bytes", text_string(&text));
    datum_from_dxl(arena, datum_to_dxl(arena, DXL_ConstValue, value, -1, encoding));
}

static void read_value(Arena *arena, Bytestring input)
{
    const char *blank = memchr(input.bytes, ' ', input.length);
    Oid type =
        blank ? datum_type_by_name(arena_strndup(arena, input.bytes, (size_t)(blank - input.bytes))) : 0;

    if (!type)
        return;

    size_t length = input.length - (size_t)(blank + 1 - input.bytes);
    DatumEncoding encoding = { length & 1, length % 3 == 0, length % 5 == 0 };
    SqlValue value = length && !blank[1] ? datum_from_image(arena, type, blank + 2, length - 1, encoding)
                                         : datum_parse(arena, type, -1, blank + 1, length);
    if (!datum_is_null(value))
        check_value(arena, value, encoding);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return target_run(read_value, data, size);
}
