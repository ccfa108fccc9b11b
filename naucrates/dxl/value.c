#include "naucrates/dxl/value.h"

#include <glib.h>
#include <math.h>

/* Greenplum's stand-in for a number that is not finite. */
static const double HUGE_REAL = 1e250;

typedef struct Cursor {
    const char *next;
    const char *end;
} Cursor;

static Cursor trimmed(const char *text, size_t length)
{
    Cursor cursor = { text, text + length };

    while (cursor.next < cursor.end && *cursor.next == ' ')
        cursor.next++;
    while (cursor.next < cursor.end && cursor.end[-1] == ' ')
        cursor.end--;
    return cursor;
}

static bool take(Cursor *cursor, char expected)
{
    if (cursor->next == cursor->end || *cursor->next != expected)
        return false;
    cursor->next++;
    return true;
}

/* Appends one or more digits to the number. */
static bool take_digits(Cursor *cursor, uint64_t *number)
{
    const char *next = cursor->next;
    uint64_t value = *number;

    for (; next < cursor->end && *next >= '0' && *next <= '9'; next++)
        if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, *next - '0', &value))
            return false;
    if (next == cursor->next)
        return false;
    cursor->next = next;
    *number = value;
    return true;
}

/* Unsigned counts above INT64_MAX, such as a plan space's size, saturate. */
static bool take_integer(Cursor *cursor, int64_t *integer)
{
    bool negative = take(cursor, '-');
    uint64_t magnitude = 0;

    if (!take_digits(cursor, &magnitude) || (negative && magnitude > (uint64_t)INT64_MAX + 1))
        return false;
    *integer = negative ? (int64_t)-magnitude : (int64_t)MIN(magnitude, (uint64_t)INT64_MAX);
    return true;
}

/* Takes up to `most` numbers with dots between them, and returns how many. Greenplum writes a large oid as a
 * negative number. */
static int take_dotted(Cursor *cursor, uint64_t *numbers, int most)
{
    int count = 0;

    do
        if (!take_integer(cursor, (int64_t *)&numbers[count++]))
            return 0;
    while (count < most && take(cursor, '.'));
    return count;
}

static bool take_mdid(Cursor *cursor, Mdid *mdid)
{
    uint64_t parts[5] = { 0 };
    uint64_t second[3] = { 0 };
    uint64_t comparison = 0;
    int count = take_dotted(cursor, parts, 5);
    uint64_t kind = parts[0];

    if (count == 1) {
        *mdid = mdid_of_oid((Oid)parts[0]);
        return true;
    }
    if (kind > MDID_EXTENDED_STATS_LIST || count != (kind == MDID_COLUMN_STATS ? 5 : 4))
        return false;
    second[0] = parts[4];
    if ((kind == MDID_CAST || kind == MDID_COMPARISON) &&
        !(take(cursor, ';') && take_dotted(cursor, second, 3) == 3))
        return false;
    if (kind == MDID_COMPARISON && !(take(cursor, ';') && take_digits(cursor, &comparison)))
        return false;
    *mdid = (Mdid){ (Oid)parts[1],      (uint32_t)second[0], (uint16_t)parts[2],
                    (uint16_t)parts[3], (uint8_t)kind,       (uint8_t)comparison };
    return parts[2] <= UINT16_MAX && parts[3] <= UINT16_MAX && comparison <= UINT8_MAX;
}

bool mdid_parse(const char *text, size_t length, Mdid *mdid)
{
    Cursor cursor = trimmed(text, length);

    return take_mdid(&cursor, mdid) && cursor.next == cursor.end;
}

/* Statistics are mostly short decimals. One division of two exact doubles rounds those correctly. */
static bool parse_short_decimal(Cursor cursor, double *real)
{
    static const double powers[] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };
    bool negative = take(&cursor, '-');
    uint64_t digits = 0;
    size_t decimals = 0;

    if (!take_digits(&cursor, &digits))
        return false;
    if (take(&cursor, '.')) {
        while (cursor.end > cursor.next && cursor.end[-1] == '0')
            cursor.end--;
        decimals = (size_t)(cursor.end - cursor.next);
        (void)take_digits(&cursor, &digits);
    }
    if (cursor.next != cursor.end || decimals >= COUNT_OF(powers) || digits >> 53)
        return false;
    *real = (double)digits / (negative ? -powers[decimals] : powers[decimals]);
    return true;
}

static bool parse_real(Arena *arena, Cursor cursor, double *real)
{
    if (parse_short_decimal(cursor, real))
        return true;

    const char *text = arena_strndup(arena, cursor.next, (size_t)(cursor.end - cursor.next));
    char *end = NULL;
    *real = g_ascii_strtod(text, &end);
    if (isinf(*real))
        *real = copysign(HUGE_REAL, *real);
    return end != text && !*end && !isnan(*real);
}

static bool parse_flag(Cursor cursor, bool *flag)
{
    size_t length = (size_t)(cursor.end - cursor.next);

    *flag = length == 4;
    return (length == 4 || length == 5) &&
           g_ascii_strncasecmp(cursor.next, *flag ? "true" : "false", length) == 0;
}

static bool take_item(Cursor *cursor, DxlKind kind, int32_t *item)
{
    int64_t integer = 0;
    Mdid mdid = { 0 };

    while (take(cursor, ' '))
        continue;
    if (kind == DXL_KIND_INTS ? !take_integer(cursor, &integer) : !take_mdid(cursor, &mdid))
        return false;
    *item = (int32_t)(kind == DXL_KIND_INTS ? integer : mdid.oid);
    return integer == (int32_t)integer;
}

static bool take_ints(Arena *arena, Cursor *cursor, DxlKind kind, DxlInts *ints)
{
    VECTOR(int32_t) items = { 0 };

    if (cursor->next != cursor->end && *cursor->next != ';') {
        do {
            int32_t item = 0;

            if (!take_item(cursor, kind, &item))
                return false;
            vector_push(arena, &items, item);
        } while (take(cursor, ','));
    }
    *ints = (DxlInts){ items.items, items.count };
    return true;
}

static bool take_int_lists(Arena *arena, Cursor *cursor, DxlIntLists *lists)
{
    VECTOR(DxlInts) items = { 0 };

    if (cursor->next != cursor->end) {
        do {
            DxlInts item;

            if (!take_ints(arena, cursor, DXL_KIND_INTS, &item))
                return false;
            vector_push(arena, &items, item);
        } while (take(cursor, ';'));
    }
    *lists = (DxlIntLists){ items.items, items.count };
    return true;
}

/* The member of DxlAttr that holds this kind. */
static DxlKind member_of(DxlKind kind)
{
    switch (kind) {
    case DXL_KIND_ID:
        return DXL_KIND_INT;
    case DXL_KIND_ROUNDED:
        return DXL_KIND_REAL;
    case DXL_KIND_OID:
        return DXL_KIND_MDID;
    case DXL_KIND_OIDS:
    case DXL_KIND_MDIDS:
        return DXL_KIND_INTS;
    default:
        return kind;
    }
}

bool dxl_parse_value(Arena *arena, const char *text, size_t length, DxlKind kind, DxlAttr *attr)
{
    Cursor cursor = trimmed(text, length);

    attr->kind = member_of(kind);
    switch (attr->kind) {
    case DXL_KIND_FLAG:
        return parse_flag(cursor, &attr->flag);
    case DXL_KIND_INT:
        return take_integer(&cursor, &attr->integer) && cursor.next == cursor.end &&
               dxl_value_fits(attr, kind);
    case DXL_KIND_REAL:
        return parse_real(arena, cursor, &attr->real);
    case DXL_KIND_MDID:
        return take_mdid(&cursor, &attr->mdid) && cursor.next == cursor.end;
    case DXL_KIND_INTS:
        return take_ints(arena, &cursor, kind, &attr->ints) && cursor.next == cursor.end;
    case DXL_KIND_INT_LISTS:
        return take_int_lists(arena, &cursor, &attr->int_lists) && cursor.next == cursor.end;
    default:
        attr->text = arena_strndup(arena, text, length);
        return true;
    }
}

static bool is_number(DxlKind member)
{
    return member == DXL_KIND_INT || member == DXL_KIND_REAL || member == DXL_KIND_MDID;
}

bool dxl_value_fits(const DxlAttr *attr, DxlKind kind)
{
    if (kind == DXL_KIND_ID)
        return attr->kind == DXL_KIND_INT && attr->integer >= 0 && attr->integer <= INT32_MAX;
    return attr->kind == member_of(kind) || (is_number(attr->kind) && is_number(member_of(kind)));
}

const char *dxl_kind_description(DxlKind kind)
{
    static const char *const descriptions[] = {
        [DXL_KIND_FLAG] = "true or false",
        [DXL_KIND_INT] = "an integer",
        [DXL_KIND_REAL] = "a number",
        [DXL_KIND_TEXT] = "text",
        [DXL_KIND_MDID] = "an Mdid such as 0.23.1.0",
        [DXL_KIND_INTS] = "a list of integers",
        [DXL_KIND_INT_LISTS] = "lists of integers with semicolons between them",
        [DXL_KIND_ID] = "an integer from 0 to 2147483647",
        [DXL_KIND_ROUNDED] = "a number",
        [DXL_KIND_OID] = "an oid",
        [DXL_KIND_OIDS] = "a list of oids",
        [DXL_KIND_MDIDS] = "a list of Mdids",
    };

    return descriptions[kind];
}

static void append_part(Text *out, char separator, int64_t number)
{
    text_append_char(out, separator);
    text_append_int(out, number);
}

void mdid_format(Text *out, Mdid mdid)
{
    text_append_int(out, mdid.kind);
    append_part(out, '.', mdid.oid);
    append_part(out, '.', mdid.major);
    append_part(out, '.', mdid.minor);
    if (mdid.kind == MDID_COLUMN_STATS)
        append_part(out, '.', mdid.second);
    if (mdid.kind == MDID_CAST || mdid.kind == MDID_COMPARISON) {
        append_part(out, ';', mdid.second);
        text_append(out, ".1.0");
    }
    if (mdid.kind == MDID_COMPARISON)
        append_part(out, ';', mdid.comparison);
}

const char *mdid_text(Arena *arena, Mdid mdid)
{
    Text text = { .arena = arena };

    mdid_format(&text, mdid);
    return text.bytes;
}

/* Six decimals, as Greenplum writes, unless that would lose something that is not to be rounded. */
static void format_real(Text *out, double real, bool rounded)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (!isfinite(real))
        real = real < 0 ? -HUGE_REAL : HUGE_REAL;

    double millionths = round(fabs(real) * 1e6);
    if (millionths < 0x1p53 && (rounded || millionths / 1e6 == fabs(real))) {
        int64_t whole = (int64_t)millionths / 1000000;
        int64_t fraction = (int64_t)millionths % 1000000;

        if (real < 0)
            text_append_char(out, '-');
        text_append_int(out, whole);
        text_append_int(out, 1000000 + fraction); /* the leading 1 keeps the zeros, and becomes the point */
        out->bytes[out->length - 7] = '.';
    } else if (rounded || real == floor(real)) {
        text_append_fixed(out, real, 6);
    } else {
        text_append(out, g_ascii_dtostr(digits, sizeof digits, real));
    }
}

static void format_ints(Text *out, DxlInts ints, DxlKind kind)
{
    for (uint32_t i = 0; i < ints.count; i++) {
        if (i)
            text_append_char(out, ',');
        if (kind == DXL_KIND_MDIDS)
            mdid_format(out, mdid_of_oid((Oid)ints.items[i]));
        else
            text_append_int(out, kind == DXL_KIND_OIDS ? (int64_t)(Oid)ints.items[i] : ints.items[i]);
    }
}

void dxl_format_value(Text *out, const DxlAttr *attr, DxlKind kind)
{
    if (!dxl_value_fits(attr, kind))
        kind = attr->kind;
    switch (kind) {
    case DXL_KIND_FLAG:
        text_append(out, attr->flag ? "true" : "false");
        break;
    case DXL_KIND_INT:
    case DXL_KIND_ID:
    case DXL_KIND_OID:
        text_append_int(out, dxl_attr_int(attr));
        break;
    case DXL_KIND_REAL:
    case DXL_KIND_ROUNDED:
        format_real(out, attr->kind == DXL_KIND_REAL ? attr->real : (double)dxl_attr_int(attr),
                    kind == DXL_KIND_ROUNDED);
        break;
    case DXL_KIND_TEXT:
        text_append(out, attr->text);
        break;
    case DXL_KIND_MDID:
        mdid_format(out, attr->kind == DXL_KIND_MDID ? attr->mdid : mdid_of_oid((Oid)dxl_attr_int(attr)));
        break;
    case DXL_KIND_INTS:
    case DXL_KIND_OIDS:
    case DXL_KIND_MDIDS:
        format_ints(out, attr->ints, kind);
        break;
    case DXL_KIND_INT_LISTS:
        for (uint32_t i = 0; i < attr->int_lists.count; i++) {
            if (i)
                text_append_char(out, ';');
            format_ints(out, attr->int_lists.items[i], DXL_KIND_INTS);
        }
        break;
    }
}
