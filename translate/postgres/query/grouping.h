/* What group.c and rollup.c share. */
#pragma once

#include "translate/postgres/query/level.h"

typedef struct Key {
    Index reference;  /* its sortgroupref; 0 for a column that the others determine */
    Node *expression; /* as written */
    bool is_column;
    Column *input, *output;
} Key;

/* An Aggref or a GroupingFunc. */
typedef struct Call {
    Node *call;
    Column *output;
} Call;

struct Grouping {
    DxlNode *input;
    DxlNode *node; /* filled in at the end */
    List *keys;
    List *calls;
    List *shared;  /* with grouping sets, the columns that the CTE carries... */
    List *renamed; /* ...and the current set's names for them */
};

static inline bool key_is_in(const Key *key, const List *set)
{
    return !key->reference || list_member_int(set, (int)key->reference);
}

Node *grouping_mask(const GroupingFunc *call, const List *set);
List *grouping_list_outputs(const Grouping *grouping); /* every key and then every call */

/* The grouping sets, each computed from a larger one; NULL when an aggregate does not allow that. */
DxlNode *rollup_to_dxl(Level *level, const Grouping *grouping, List *sets);
