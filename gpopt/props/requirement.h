/* What a parent asks of a group's plan. */
#pragma once

#include "gpopt/props/distribution.h"

/* Each level includes the one before it. */
typedef enum Rewind {
    REWIND_NONE,
    REWIND_POSSIBLE, /* it can run again: no Motion is exposed */
    REWIND_STORED,   /* running again only rereads its rows */
} Rewind;

typedef struct Requirement {
    const DistributionGoal *distribution;
    const Order *order;
    Bitset selections; /* the partition selectors, in this slice, that its scans must listen to */
    float read;        /* the share of its rows that will be fetched, which a Limit makes less than 1 */
    Rewind rewind;
} Requirement;

static inline Requirement requirement_of(const DistributionGoal *distribution, const Order *order)
{
    return (Requirement){ distribution, order, .read = 1 };
}

static inline bool requirement_equal(const Requirement *a, const Requirement *b)
{
    return a->distribution == b->distribution && a->order == b->order && a->rewind == b->rewind &&
           a->read == b->read && bitset_equal(a->selections, b->selections);
}

/* The same rows, in any place and order. */
static inline Requirement requirement_weakest(const Requirement *requirement)
{
    return (Requirement){ goal_plain(GOAL_ANY), NULL, requirement->selections, requirement->read };
}
