/* The text form of arrays: {1,NULL,3}, {{"a b",c},{d,e}}, [0:1]={7,8}. */
#include "naucrates/datum/array.h"
#include "naucrates/datum/text_form.h"

static const char BLANKS[] = " \t\n\r\v\f";

static void format_item(Text *out, SqlValue item, Text *scratch)
{
    if (datum_is_null(item)) {
        text_append(out, "NULL");
        return;
    }
    scratch->length = 0;
    datum_format(scratch, item);

    const char *text = scratch->length ? scratch->bytes : "";
    bool quoted =
        !*text || strpbrk(text, "{},\"\\") || strpbrk(text, BLANKS) || g_ascii_strcasecmp(text, "NULL") == 0;
    text_append(out, quoted ? "\"" : "");
    for (size_t i = 0; i < scratch->length; i++) {
        if (text[i] == '"' || text[i] == '\\')
            text_append_char(out, '\\');
        text_append_char(out, text[i]);
    }
    text_append(out, quoted ? "\"" : "");
}

/* Returns the next item to write. */
static const SqlValue *format_level(Text *out, const DatumArray *array, uint32_t level, const SqlValue *item,
                                    Text *scratch)
{
    text_append_char(out, '{');
    for (int32_t i = 0; array->count && i < array->lengths[level]; i++) {
        text_append(out, i ? "," : "");
        if (level + 1 < array->dimensions && level + 1 < ARRAY_MAX_DIMENSIONS)
            item = format_level(out, array, level + 1, item, scratch);
        else
            format_item(out, *item++, scratch);
    }
    text_append_char(out, '}');
    return item;
}

void format_array(Text *out, const DatumArray *array)
{
    bool shows_bounds = false;

    for (uint32_t i = 0; i < array->dimensions; i++)
        shows_bounds = shows_bounds || array->lower_bounds[i] != 1;
    for (uint32_t i = 0; shows_bounds && i < array->dimensions; i++)
        text_printf(out, "[%d:%d]", array->lower_bounds[i], array->lower_bounds[i] + (array->lengths[i] - 1));
    text_append(out, shows_bounds ? "=" : "");
    format_level(out, array, 0, array->items, &(Text){ .arena = out->arena });
}

typedef struct ArrayReader {
    Scanner *scanner;
    int32_t typmod;
    DatumArray *array; /* `dimensions` and each length are 0 until the first item or row settles them */
    ValueList items;
    Text scratch;
} ArrayReader;

static SqlValue scan_item(ArrayReader *reader)
{
    Scanner *scanner = reader->scanner;
    Text *text = &reader->scratch;
    bool quoted = scan_char(scanner, '"'), literal = quoted;
    size_t length = 0; /* without the blanks after an unquoted item */

    text->length = 0;
    while (quoted ? !scan_char(scanner, '"') : scan_peek(scanner) != ',' && scan_peek(scanner) != '}') {
        bool escaped = scan_char(scanner, '\\');
        char c = scan_peek(scanner);

        if (!c || (!quoted && !escaped && (c == '"' || c == '{')))
            scan_fail(scanner);
        text_append_char(text, *scanner->next++);
        literal = literal || escaped;
        if (quoted || escaped || !strchr(BLANKS, c))
            length = text->length;
    }
    if (!literal && !length)
        scan_fail(scanner);
    if (!literal && length == 4 && g_ascii_strncasecmp(text->bytes, "NULL", length) == 0)
        return datum_null(reader->array->element_type);
    return datum_parse(scanner->arena, reader->array->element_type, reader->typmod, text->bytes, length);
}

/* Sets a count that must be the same wherever it is seen. */
static void settle(Scanner *scanner, uint32_t *count, uint32_t seen)
{
    if (*count && *count != seen)
        scan_fail(scanner);
    *count = seen;
}

/* What follows an opening brace. */
static void scan_level(ArrayReader *reader, uint32_t level)
{
    Scanner *scanner = reader->scanner;
    uint32_t length = 0;

    if (level == ARRAY_MAX_DIMENSIONS)
        scan_fail(scanner);
    do {
        scan_blanks(scanner);
        if (scan_char(scanner, '{')) {
            scan_level(reader, level + 1);
        } else {
            settle(scanner, &reader->array->dimensions, level + 1);
            vector_push(scanner->arena, &reader->items, scan_item(reader));
        }
        length++;
        scan_blanks(scanner);
    } while (scan_char(scanner, ','));
    scan_expect(scanner, '}');
    settle(scanner, (uint32_t *)&reader->array->lengths[level], length);
}

static int64_t scan_bound(Scanner *scanner)
{
    int sign = scan_minus(scanner) ? -1 : 1;

    return datum_checked_integer(scanner->arena, TYPE_INT4, sign * scan_digits(scanner)).integer;
}

static void scan_bounds(Scanner *scanner, DatumArray *array)
{
    for (; array->dimensions < ARRAY_MAX_DIMENSIONS && scan_char(scanner, '['); array->dimensions++) {
        int64_t lower = 1, upper = scan_bound(scanner);

        if (scan_char(scanner, ':')) {
            lower = upper;
            upper = scan_bound(scanner);
        }
        scan_expect(scanner, ']');
        if (upper < lower || upper - lower >= INT32_MAX)
            scan_fail(scanner);
        array->lower_bounds[array->dimensions] = (int32_t)lower;
        array->lengths[array->dimensions] = (int32_t)(upper - lower + 1);
    }
    scan_blanks(scanner);
    if (array->dimensions)
        scan_expect(scanner, '=');
    scan_blanks(scanner);
}

SqlValue scan_array(Scanner *scanner, int32_t typmod)
{
    DatumArray *array = ARENA_NEW(scanner->arena, DatumArray);
    ArrayReader reader = { scanner, typmod, array, .scratch = { .arena = scanner->arena } };

    array->element_type = datum_element_type(scanner->type);
    for (uint32_t i = 0; i < ARRAY_MAX_DIMENSIONS; i++)
        array->lower_bounds[i] = 1;
    scan_bounds(scanner, array);
    scan_expect(scanner, '{');
    scan_blanks(scanner);
    if (array->dimensions || !scan_char(scanner, '}'))
        scan_level(&reader, 0);
    array->items = reader.items.items;
    array->count = reader.items.count;
    array_check_bounds(scanner->arena, array);
    return datum_of_array(scanner->type, array);
}
