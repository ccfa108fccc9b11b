/* Changes to a minidump by structure, for the two targets that take whole dumps. */
#pragma once

#include "tests/fuzz/target.h"

#include <glib.h>

typedef struct Mutator {
    Arena *arena;
    GRand *random;
    VECTOR(DxlNode *) nodes; /* the candidates; the query's come last */
    uint32_t first_of_query;
} Mutator;

/* Tries to change this element, and says whether it did. */
typedef bool Mutation(Mutator *mutator, DxlNode *node);

static inline uint32_t mutator_below(Mutator *mutator, size_t count)
{
    return (uint32_t)g_rand_int_range(mutator->random, 0, (int32_t)count);
}

#define MUTATOR_PICK(mutator, array) ((array)[mutator_below((mutator), COUNT_OF(array))])

/* Any element, but as often as not one of the query's. */
DxlNode *mutator_any_node(Mutator *mutator);

/* Does an LLVMFuzzerCustomMutator()'s work by a few of these mutations. The result has no recorded plan. */
size_t mutate_minidump(uint8_t *data, size_t size, size_t room, unsigned seed, Mutation *const *mutations,
                       size_t count);
