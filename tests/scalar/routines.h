/* Metadata for the operators and functions that a test calls, made up when they are first named. */
#pragma once

#include "naucrates/md/provider.h"

typedef struct Routine {
    const char *name;
    Oid oid, result;
    Oid operands[2]; /* of an operator */
    Oid negator, commutator;
    const char *stability;
    bool strict, returns_set, is_aggregate;
} Routine;

typedef struct Routines {
    Arena *arena;
    MdProvider others; /* asked about everything else, if it is set */
    VECTOR(const Routine *) named;
} Routines;

/* Any built-in, or one of the user's routines that routines.c lists. Fails the test if there is none. */
const Routine *routines_find(Routines *routines, const char *name, const Oid *types, uint32_t count);
MdProvider routines_provider(Routines *routines);
