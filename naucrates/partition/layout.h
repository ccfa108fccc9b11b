/* A table's tree of partitions, and the way of a row to its leaf. A finished layout is immutable. */
#pragma once

#include "naucrates/scalar/eval.h"
#include "naucrates/scalar/ranges.h"

typedef struct PartitionKey {
    uint32_t place; /* among the root's columns */
    Oid type;
    Oid collation;
    const DxlNode *expression; /* or NULL. It stands for `place`, and numbers columns as a check does. */
} PartitionKey;

/* One end of a range partition. The first `count` keys have values; the next is MINVALUE or MAXVALUE. */
typedef struct PartitionBound {
    const SqlValue *values;
    uint32_t count;
    bool then_maximum;
    bool inclusive;
} PartitionBound;

typedef struct PartitionIndex PartitionIndex;
typedef struct PartitionNode PartitionNode;

struct PartitionNode {
    const char *name;
    Mdid mdid; /* the catalog's where it lists partitions, else invented and unique in the tree */

    /* Which of its parent's rows it holds. A leaf that the catalog lists has a constraint instead. */
    bool is_default;
    PartitionBound low, high;    /* range */
    SqlValueList list;           /* list; may include NULL */
    uint32_t modulus, remainder; /* hash */

    /* How it divides its rows. A leaf has no keys. */
    PartitionKind kind;
    const PartitionKey *keys;
    uint32_t key_count;
    VECTOR(PartitionNode *) children;

    /* Derived by partition_layout_finish(). */
    const PartitionNode *parent;
    uint32_t depth;                  /* 0 for the root; a selector's Level is depth - 1 */
    uint32_t first_leaf, leaf_count; /* the leaves below it are numbered consecutively */
    ValueSet values;                 /* includes every value that its rows have in its parent's first key */
    const PartitionIndex *index;
};

typedef struct PartitionLayout {
    const PartitionNode *root;
    const PartitionNode *const *leaves; /* in the order of relation->partitions, where those are listed */
    uint32_t leaf_count;
    bool foreign_family; /* its bounds are not compared by the keys' default operators */
} PartitionLayout;

/* The layout of a table whose leaves the catalog lists, cached with the table; NULL for any other.
 * It is flat: the root has a key for each level, and all the leaves as its children. */
const PartitionLayout *partition_layout_listed(Catalog *catalog, const MdRelation *relation);

/* The listed layout, else one invented to fit the table's PartConstraint and those of its partial indexes.
 * `cuts` is NULL, or holds for each level some values at which partitions should begin. */
const PartitionLayout *partition_layout_derive(ScalarPool *pool, const MdRelation *relation,
                                               const SqlValueList *cuts);

/* Reads the UTF-8 text of a layout file (docs/partitioning.md). Faults raise ERROR_INPUT at `file`. */
const PartitionLayout *partition_layout_parse(Arena *arena, const MdRelation *relation, const char *file,
                                              const char *text, size_t length);
/* Reads a child's "FOR VALUES ..." or "DEFAULT", as a layout file or PostgreSQL's catalog spells it. */
void partition_bounds_parse(Arena *arena, const PartitionNode *parent, PartitionNode *child,
                            const char *text);
/* Writes what partition_layout_parse() reads. Not for a listed layout. */
void partition_layout_format(Text *out, const MdRelation *relation, const PartitionLayout *layout);

/* Numbers and indexes a tree that the caller built. Overlapping bounds raise ERROR_INPUT. */
const PartitionLayout *partition_layout_finish(Arena *arena, PartitionNode *root);

/* The child that holds these values of the node's keys, the default one if no other does, or NULL.
 * A value may be of another type in its key's family. In a listed layout, where a constraint may say more
 * than `values` can, use partition_children_with() or a router. */
const PartitionNode *partition_find_child(Arena *scratch, const PartitionNode *node, const SqlValue *key);
/* The indexes of the children that may hold a row with one of these values in the node's key number `key`. */
Bitset partition_children_with(Arena *arena, const PartitionNode *node, uint32_t key, ValueSet values);

/* False when pruning takes it that this leaf of a listed layout cannot hold the row. */
bool partition_leaf_may_hold(const PartitionNode *leaf, const SqlValue *row);

/* The value of a PartBound, PartBoundInclusion, PartBoundOpen, DefaultPart, PartListValues,
 * PartListNullTest or PartOid element, for the candidate or for its ancestor at the element's Level. */
SqlValue partition_element_value(Arena *arena, const PartitionNode *candidate, const Scalar *element);

/* A router remembers its last hits, so one thread uses it at a time. Make it on the catalog's thread. */
typedef struct PartitionRouter PartitionRouter;

PartitionRouter *partition_router_new(ScalarPool *pool, const MdRelation *relation,
                                      const PartitionLayout *layout);
/* The leaf of a row whose values are indexed by place, or NULL when none fits. */
const PartitionNode *partition_try_route(PartitionRouter *router, Arena *scratch, const SqlValue *row);
/* The same, but raises ERROR_DATA, showing the key, when none fits. */
const PartitionNode *partition_route(PartitionRouter *router, Arena *scratch, const SqlValue *row);
/* That error's message, for the row that the router last found no leaf for. */
const char *partition_describe_miss(const PartitionRouter *router, Arena *scratch, const SqlValue *row);
/* The same for values of a node's keys that no child holds. */
const char *partition_describe_key(Arena *scratch, const MdRelation *relation, const PartitionNode *node,
                                   const SqlValue *key_values);
