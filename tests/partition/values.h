/* Values that meet across types. Each type has one at every step along a common axis, so that a few dozen
 * rows lie on, between and beyond all bounds and constants, which take the even steps only. */
#pragma once

#include "naucrates/scalar/eval.h"

enum {
    STEPS_PER_UNIT = 4, /* from one integer, day or letter to the next */
    LAST_STEP = 40,     /* of bounds and constants; rows go a unit further each way */
};

/* A way to compare a key: cast to `operand` by `function` (0 for none), with a value of type `value`. */
typedef struct Comparand {
    Oid key, operand, function, value;
    bool is_loose; /* pruning need not be exact */
} Comparand;

/* Ends with a zeroed row. */
extern const Comparand COMPARANDS[];

SqlValue value_at_step(Arena *arena, Oid type, int step);
/* Limits, infinities, NaN, negative zero, trailing blanks. */
SqlValueList awkward_values(Arena *arena, Oid type);
SqlValue value_of_text(Arena *arena, Oid type, const char *text);
