/* The tables of built-in operators and functions. Adding one takes a body and a row in its family's file. */
#pragma once

#include "naucrates/datum/builtin.h"
#include "naucrates/datum/type.h"

/* Stand-ins for types in a row. No real type has so low an oid. */
enum {
    /* What an argument may be. */
    INTEGERS = 1,
    REALS,
    TEXTS,
    TIMESTAMPS,
    DATED, /* a date or a timestamp */
    ARRAYS,
    ANY_KNOWN,  /* any type whose text form we know */
    ANY_SCALAR, /* the same, but for arrays */
    /* How a result follows from the arguments. */
    AS_FIRST,
    AS_SECOND,
    AS_WIDER,
    AS_TIMESTAMP, /* with a time zone if an argument has one */
    AS_ELEMENT,   /* of the first */
};

/* A row's traits: those of builtin.h under shorter names, and two that the lookup consumes. */
enum {
    LAX = BUILTIN_ACCEPTS_NULL,
    FAILS = BUILTIN_MAY_FAIL,
    SET = BUILTIN_RETURNS_SET,
    COLLATED = BUILTIN_COLLATED,
    SESSION = BUILTIN_SESSION,
    NULLABLE = BUILTIN_MAY_BE_NULL,
    ZONED = 1 << 16,    /* SESSION, where a timestamptz is involved */
    VARIADIC = 1 << 17, /* its last argument may repeat */
};

/* In Builtin.kinds. */
enum { ANY_KIND = UINT8_MAX };

typedef struct Signature {
    const char *name; /* NULL ends a table */
    Oid args[4];      /* 0 after the last */
    Oid result;
    BuiltinBody *body;
    unsigned traits;
    int32_t variant;
} Signature;

extern const Signature number_signatures[], string_signatures[], like_signatures[], regex_signatures[],
    time_signatures[], field_signatures[], template_signatures[], power_signatures[], array_signatures[],
    set_signatures[], hash_signatures[];

/* Bodies use few of their parameters. */
#define BUILTIN(name)                                                                                       \
    static SqlValue name(__attribute__((unused)) const Builtin *self, __attribute__((unused)) Arena *arena, \
                         __attribute__((unused)) const SqlValue *args)

/* A comparison's variant is the set of outcomes that make it true. */
enum { LESS = 1, EQUAL = 2, GREATER = 4 };
BuiltinBody builtin_compare;

/* Rounds to the type, and raises when finite operands gave an infinity or nonzero ones a zero. */
SqlValue real_result(Arena *arena, Oid type, double real, bool may_be_infinite, bool may_be_zero);
/* Is our text form of this type the host's? */
bool type_has_text_form(Oid type);
