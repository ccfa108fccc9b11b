/* Seeded tables with statistics as ANALYZE would make them, so that estimates can be held against true
 * counts. tables.c lists the tables. Column names are unique across them. */
#pragma once

#include "naucrates/stats/stats.h"
#include "tests/support/test.h"

typedef struct Fixture Fixture;

/* `metadata` is NULL, or a Metadata element whose objects are added to the fixture's own. */
Fixture *fixture_open(Arena *arena, const DxlNode *metadata);
ScalarPool *fixture_pool(Fixture *fixture);
const MdRelation *fixture_relation(Fixture *fixture, const char *table);
Stats *fixture_scan(Fixture *fixture, const char *table);

/* In the notation of tests/scalar/notation.h. `$outer` is a column of no table. */
const Scalar *fixture_scalar(Fixture *fixture, const char *text);
/* Names with spaces between them. */
ColSet fixture_columns(Fixture *fixture, const char *names);

/* The truth. A filter may be "true". */
double fixture_count(Fixture *fixture, const char *table, const char *filter);
double fixture_count_groups(Fixture *fixture, const char *table, const char *filter, const char *keys);

typedef struct JoinCase {
    JoinKind kind;
    const char *left, *left_filter, *right, *right_filter, *condition;
} JoinCase;

double fixture_count_join(Fixture *fixture, const JoinCase *join);
Stats *fixture_estimate_join(Fixture *fixture, const JoinCase *join);
Stats *fixture_estimate(Fixture *fixture, const char *table, const char *filter);

/* Neither number is more than `factor` times the other. A count of 0 stands for 1 row. */
#define assert_within(estimate, truth, factor, what)                                    \
    do {                                                                                \
        double estimate_ = (estimate), truth_ = (truth);                                \
        truth_ = truth_ == 0 ? 1 : truth_;                                              \
        ck_assert_msg(estimate_ <= truth_ * (factor) && truth_ <= estimate_ * (factor), \
                      "%s: estimated %g, but it is %g", (what), estimate_, truth_);     \
    } while (0)
