/* Names and expressions of a plan as SQL. Internal to the plan description. */
#pragma once

#include "naucrates/scalar/scalar.h"
#include "tools/explain/description.h"

typedef struct Phraser {
    Arena *arena;
    ScalarPool pool;
    GHashTable *column_names; /* by ColId */
    GHashTable *aliases;      /* by the element that introduces a table */
    GHashTable *alias_counts; /* by table name */

    /* Told of each SubPlan that an expression holds; returns its number. */
    uint32_t (*on_subplan)(void *context, const DxlNode *subplan);
    void *context;
} Phraser;

/* Names the tables of the whole plan, and their columns. */
void phraser_open(Phraser *phraser, Session *session, const DxlNode *plan);

/* A name, quoted if SQL would need that. */
const char *phrase_identifier(Phraser *phraser, const char *name);
/* What tells a TableDescriptor or CTEConsumer from others of its name; NULL for the target of DML. */
const char *phrase_alias(Phraser *phraser, const DxlNode *table);
const char *phrase_column(Phraser *phraser, int64_t column);
const char *phrase_scalar(Phraser *phraser, const DxlNode *node);
/* A ProjElem's expression. From here on, its column goes by that. */
const char *phrase_output(Phraser *phraser, const DxlNode *element);

/* NULL for no parts. */
const char *phrase_join(Phraser *phraser, Strings parts, const char *separator);
