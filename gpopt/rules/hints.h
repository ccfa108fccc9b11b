/* The user's wishes for particular tables and joins. A plan that goes against one is a last resort. */
#pragma once

#include "gpopt/physical/plan.h"

/* Each table name that hints mention has a bit in a set of aliases. All other tables share the last. */
enum { HINTED_ALIAS_LIMIT = 63 };
#define OTHER_ALIASES ((uint64_t)1 << HINTED_ALIAS_LIMIT)

typedef enum HintKind { HINT_SCAN, HINT_METHOD, HINT_ORDER, HINT_ROWS } HintKind;

typedef struct Hint {
    HintKind kind;
    const char *text;
    uint64_t aliases; /* of the table, or of all that the join covers */

    PhysicalOperator op; /* the scan or join to use, or with `against` to avoid */
    bool against;
    const char *index; /* NULL for any */

    uint64_t outer; /* one side of a join in a given order */
    bool directed;  /* that side must be the outer input */

    double factor, addend; /* of the estimated rows */
    bool honoured;
} Hint;

struct Hints {
    Hint *items;
    uint32_t count;
};

/* The penalties of a scan or a join. */
uint32_t hints_against(const Optimizer *opt, const Physical *physical);
/* May a bitmap scan of the table use this index? */
bool hints_allow_index(const Optimizer *opt, const Expr *get, const MdIndex *index);
/* Is there an order for some of these tables? */
bool hints_give_order(const Optimizer *opt, uint64_t aliases);
double hints_adjust_rows(const Optimizer *opt, uint64_t aliases, double rows);

/* Adds a warning for each hint that the plan does not follow. */
void hints_check(Optimizer *opt, const Plan *plan);
