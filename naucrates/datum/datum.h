/* SQL values, with PostgreSQL's semantics. */
#pragma once

#include "gpos/text.h"
#include "naucrates/dxl/node.h"

enum {
    TYPE_BOOL = 16,
    TYPE_BYTEA = 17,
    TYPE_CHAR = 18,
    TYPE_NAME = 19,
    TYPE_INT8 = 20,
    TYPE_INT2 = 21,
    TYPE_INT4 = 23,
    TYPE_TEXT = 25,
    TYPE_OID = 26,
    TYPE_TID = 27,
    TYPE_FLOAT4 = 700,
    TYPE_FLOAT8 = 701,
    TYPE_UNKNOWN = 705,
    TYPE_BPCHAR = 1042,
    TYPE_VARCHAR = 1043,
    TYPE_DATE = 1082,
    TYPE_TIME = 1083,
    TYPE_TIMESTAMP = 1114,
    TYPE_TIMESTAMPTZ = 1184,
    TYPE_INTERVAL = 1186,
    TYPE_NUMERIC = 1700,
    TYPE_UUID = 2950,
};

typedef enum DatumKind {
    DATUM_NULL,
    DATUM_INTEGER, /* also bool (0 or 1), oid, tid, date, time and timestamps */
    DATUM_REAL,
    DATUM_NUMERIC,
    DATUM_STRING,
    DATUM_INTERVAL,
    DATUM_ARRAY,
    DATUM_OPAQUE, /* the bytes of a type that we do not know */
} DatumKind;

typedef struct Bytes {
    uint32_t length;
    char data[]; /* with a terminator after `length` bytes */
} Bytes;

typedef struct Numeric Numeric;
typedef struct DatumInterval DatumInterval;
typedef struct DatumArray DatumArray;

/* Passed by value. What it points to is immutable and lives in an arena. */
typedef struct SqlValue {
    Oid type;
    DatumKind kind;
    union {
        int64_t integer;
        double real;
        const Numeric *numeric;
        const Bytes *bytes; /* strings and opaque values */
        const DatumInterval *interval;
        const DatumArray *array;
    };
} SqlValue;

static inline SqlValue datum_null(Oid type)
{
    return (SqlValue){ .type = type, .kind = DATUM_NULL };
}

static inline SqlValue datum_integer(Oid type, int64_t integer)
{
    return (SqlValue){ .type = type, .kind = DATUM_INTEGER, .integer = integer };
}

static inline SqlValue datum_bool(bool truth)
{
    return datum_integer(TYPE_BOOL, truth);
}

static inline bool datum_is_null(SqlValue value)
{
    return value.kind == DATUM_NULL;
}

/* Do datum_compare() and datum_hash() agree with the host's default equality for this type? And with its
 * order? A string's order depends on a collation; ours is "C". */
bool datum_knows_equality(Oid type);
bool datum_knows_order(Oid type);
/* Are equal values indistinguishable? Not so for numeric 1.0 and 1.00, or float 0 and -0. */
bool datum_equality_is_identity(Oid type);

/* A total order on non-NULL values of one type, or of types that share a family (the integers; the
 * floats; text and varchar; date and timestamp). Opaque values go by their bytes. */
int datum_compare(SqlValue a, SqlValue b);
/* Equal values hash alike, across the integer types too. NULL has a hash. */
uint32_t datum_hash(SqlValue value);
/* The same type and representation; two NULLs of one type are identical. */
bool datum_identical(SqlValue a, SqlValue b);
SqlValue datum_copy(Arena *arena, SqlValue value);

/* PostgreSQL's text forms. Bad text raises ERROR_DATA. */
void datum_format(Text *out, SqlValue value);
SqlValue datum_parse(Arena *arena, Oid type, int32_t typmod, const char *text, size_t length);

/* From a ConstValue, Datum, LowerBound or UpperBound element. */
SqlValue datum_from_dxl(Arena *arena, const DxlNode *node);
