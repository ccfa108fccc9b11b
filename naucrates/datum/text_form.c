#include "naucrates/datum/text_form.h"

#include "naucrates/datum/builtin.h"

#include <math.h>

void scan_fail(const Scanner *scanner)
{
    datum_raise_syntax(scanner->arena, scanner->type, scanner->start,
                       (size_t)(scanner->end - scanner->start));
}

void scan_expect(Scanner *scanner, char c)
{
    if (!scan_char(scanner, c))
        scan_fail(scanner);
}

bool scan_minus(Scanner *scanner)
{
    return !scan_char(scanner, '+') && scan_char(scanner, '-');
}

size_t scan_peek_letters(const Scanner *scanner)
{
    const char *end = scanner->next;

    while (end < scanner->end && g_ascii_isalpha(*end))
        end++;
    return (size_t)(end - scanner->next);
}

bool scan_word(Scanner *scanner, const char *word)
{
    size_t length = scan_peek_letters(scanner);
    bool found = length && length == strlen(word) && g_ascii_strncasecmp(scanner->next, word, length) == 0;

    scanner->next += found ? length : 0;
    return found;
}

Int128 scan_digits(Scanner *scanner)
{
    Int128 number = 0;

    if (!g_ascii_isdigit(scan_peek(scanner)))
        scan_fail(scanner);
    for (; g_ascii_isdigit(scan_peek(scanner)); scanner->next++)
        if (number <= UINT64_MAX)
            number = number * 10 + (*scanner->next - '0');
    return number;
}

double scan_fraction(Scanner *scanner)
{
    double digits = 0, unit = 1;

    if (!scan_char(scanner, '.'))
        return 0;
    for (; g_ascii_isdigit(scan_peek(scanner)); scanner->next++)
        if (unit < 1e15) {
            digits = digits * 10 + (*scanner->next - '0');
            unit *= 10;
        }
    return digits / unit;
}

void format_padded(Text *out, uint64_t number, int width)
{
    uint64_t rest = number;

    while (rest /= 10)
        width--;
    while (--width > 0)
        text_append_char(out, '0');
    text_append_int(out, (int64_t)number);
}

static void format_hexadecimal(Text *out, const char *bytes, size_t length)
{
    static const char digits[] = "0123456789abcdef";

    for (size_t i = 0; i < length; i++) {
        text_append_char(out, digits[(uint8_t)bytes[i] >> 4]);
        text_append_char(out, digits[bytes[i] & 15]);
    }
}

static char scan_hexadecimal_byte(Scanner *scanner)
{
    int byte = 0;

    for (int half = 0; half < 2; half++, scanner->next++) {
        if (!g_ascii_isxdigit(scan_peek(scanner)))
            scan_fail(scanner);
        byte = byte << 4 | g_ascii_xdigit_value(*scanner->next);
    }
    return (char)byte;
}

static bool starts_hexadecimal(const char *text, size_t length)
{
    return length >= 2 && text[0] == '\\' && text[1] == 'x';
}

static void format_bytes(Text *out, SqlValue value)
{
    static const uint8_t uuid_groups[] = { 0, 4, 6, 8, 10, UUID_BYTES };
    const char *data = value.bytes->data;
    size_t length = value.bytes->length;

    if (value.type == TYPE_UUID && length == UUID_BYTES) {
        for (size_t i = 0; i + 1 < COUNT_OF(uuid_groups); i++) {
            text_append(out, i ? "-" : "");
            format_hexadecimal(out, data + uuid_groups[i], uuid_groups[i + 1] - uuid_groups[i]);
        }
    } else if (value.type == TYPE_BYTEA ||
               (value.kind == DATUM_OPAQUE &&
                (!g_utf8_validate_len(data, length, NULL) || starts_hexadecimal(data, length)))) {
        text_append(out, "\\x");
        format_hexadecimal(out, data, length);
    } else if (value.type == TYPE_CHAR && data[0] & 0x80) {
        text_printf(out, "\\%o", (uint8_t)data[0]);
    } else {
        text_append_bytes(out, data, length);
    }
}

static void format_integer(Text *out, SqlValue value)
{
    if (value.type == TYPE_BOOL)
        text_append_char(out, value.integer ? 't' : 'f');
    else if (value.type == TYPE_TID)
        text_printf(out, "(%u,%u)", (uint32_t)(value.integer >> 16), (uint16_t)value.integer);
    else if (type_is_dated(value.type) || value.type == TYPE_TIME)
        format_moment(out, value);
    else
        text_append_int(out, value.integer);
}

void datum_format(Text *out, SqlValue value)
{
    switch (value.kind) {
    case DATUM_NULL:
        break;
    case DATUM_INTEGER:
        format_integer(out, value);
        break;
    case DATUM_REAL:
        format_real(out, value.real, value.type);
        break;
    case DATUM_NUMERIC:
        format_numeric(out, value.numeric);
        break;
    case DATUM_STRING:
    case DATUM_OPAQUE:
        format_bytes(out, value);
        break;
    case DATUM_INTERVAL:
        format_interval(out, *value.interval);
        break;
    case DATUM_ARRAY:
        format_array(out, value.array);
        break;
    }
}

static SqlValue scan_bool(Scanner *scanner)
{
    static const char *const words[] = { "false", "true", "no", "yes", "off", "on" };
    size_t length = scan_peek_letters(scanner);

    /* Any start of a word will do, except the "o" that "on" and "off" share. */
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (length > (words[i][0] == 'o') && length <= strlen(words[i]) &&
            g_ascii_strncasecmp(scanner->next, words[i], length) == 0) {
            scanner->next += length;
            return datum_bool(i % 2);
        }
    if (scan_char(scanner, '0'))
        return datum_bool(false);
    scan_expect(scanner, '1');
    return datum_bool(true);
}

static SqlValue scan_tid(Scanner *scanner)
{
    scan_expect(scanner, '(');

    Int128 block = scan_digits(scanner);
    scan_expect(scanner, ',');

    Int128 offset = scan_digits(scanner);
    scan_expect(scanner, ')');
    if (offset > UINT16_MAX)
        scan_fail(scanner);
    return datum_checked_integer(scanner->arena, TYPE_TID, block << 16 | offset);
}

static SqlValue scan_integer(Scanner *scanner)
{
    bool negative = scan_minus(scanner);
    Int128 integer = negative ? -scan_digits(scanner) : scan_digits(scanner);

    if (scanner->type == TYPE_OID && integer < 0 && integer >= INT32_MIN)
        integer = (uint32_t)integer;
    return datum_checked_integer(scanner->arena, scanner->type, integer);
}

static SqlValue scan_uuid(Scanner *scanner)
{
    char bytes[UUID_BYTES];
    bool braced = scan_char(scanner, '{');

    for (size_t i = 0; i < UUID_BYTES; i++) {
        if (i && i % 2 == 0)
            scan_char(scanner, '-');
        bytes[i] = scan_hexadecimal_byte(scanner);
    }
    if (braced)
        scan_expect(scanner, '}');
    return datum_opaque(scanner->arena, TYPE_UUID, bytes, sizeof bytes);
}

/* One byte of bytea's older form, where a backslash starts "\\" or three octal digits. */
static char scan_escaped_byte(Scanner *scanner)
{
    int byte = 0;

    if (!scan_char(scanner, '\\') || scan_peek(scanner) == '\\')
        return *scanner->next++;
    for (int i = 0; i < 3; i++, scanner->next++) {
        if (scan_peek(scanner) < '0' || scan_peek(scanner) > (i ? '7' : '3'))
            scan_fail(scanner);
        byte = byte * 8 + *scanner->next - '0';
    }
    return (char)byte;
}

static SqlValue scan_bytes(Scanner *scanner)
{
    size_t length = (size_t)(scanner->end - scanner->next);
    bool hexadecimal = starts_hexadecimal(scanner->next, length);
    Bytes *bytes = bytes_new(scanner->arena, length);

    bytes->length = 0;
    if (hexadecimal) {
        scanner->next += strlen("\\x");
        scan_blanks(scanner);
    }
    while (scanner->next < scanner->end)
        if (hexadecimal) {
            bytes->data[bytes->length++] = scan_hexadecimal_byte(scanner);
            scan_blanks(scanner);
        } else {
            bytes->data[bytes->length++] =
                scanner->type == TYPE_BYTEA ? scan_escaped_byte(scanner) : *scanner->next++;
        }
    bytes->data[bytes->length] = '\0';
    return (SqlValue){ .type = scanner->type, .kind = datum_kind_of(scanner->type), .bytes = bytes };
}

static SqlValue parse_string(Scanner *scanner, size_t length)
{
    const char *text = scanner->start;

    if (scanner->type == TYPE_CHAR) {
        char byte = length == 4 && g_ascii_isdigit(text[1]) ? scan_escaped_byte(scanner) : scan_peek(scanner);

        return datum_string(scanner->arena, TYPE_CHAR, &byte, byte != 0);
    }
    if (scanner->type == TYPE_NAME && length >= NAME_BYTES)
        for (length = NAME_BYTES - 1; length && utf8_continues(text[length]);)
            length--;
    return datum_string(scanner->arena, scanner->type, text, length);
}

/* The types that allow blanks around their text. */
static SqlValue scan_trimmed(Scanner *scanner, DatumKind kind, int32_t typmod)
{
    Oid type = scanner->type;

    switch (kind) {
    case DATUM_REAL:
        return scan_real(scanner);
    case DATUM_NUMERIC:
        return datum_of_numeric(scan_numeric(scanner));
    case DATUM_INTERVAL:
        return datum_interval(scanner->arena, scan_interval(scanner, typmod));
    case DATUM_ARRAY:
        return scan_array(scanner, typmod);
    case DATUM_OPAQUE:
        return scan_uuid(scanner);
    default:
        if (type_is_dated(type) || type == TYPE_TIME)
            return scan_moment(scanner);
        return type == TYPE_BOOL  ? scan_bool(scanner)
               : type == TYPE_TID ? scan_tid(scanner)
                                  : scan_integer(scanner);
    }
}

SqlValue datum_parse(Arena *arena, Oid type, int32_t typmod, const char *text, size_t length)
{
    const char *start = length ? text : "";
    Scanner scanner = { .arena = arena, .type = type, .start = start, .next = start, .end = start + length };
    DatumKind kind = datum_kind_of(type);
    SqlValue value;

    if (type == TYPE_BYTEA || (kind == DATUM_OPAQUE && type != TYPE_UUID))
        return scan_bytes(&scanner);
    if (memchr(start, '\0', length))
        gpos_raise(arena->task, ERROR_DATA, "the text of a value cannot hold a zero byte");
    if (kind == DATUM_STRING) {
        value = parse_string(&scanner, length);
    } else {
        scan_blanks(&scanner);
        value = scan_trimmed(&scanner, kind, typmod);
        scan_blanks(&scanner);
        if (scanner.next < scanner.end)
            scan_fail(&scanner);
    }
    return datum_apply_typmod(arena, value, typmod, false);
}
