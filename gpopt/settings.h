/* What steers one optimization: the cluster, what the host can run, and what the user prefers. */
#pragma once

#include "gpdbcost/cost.h"
#include "gpos/vector.h"

/* Kinds of plan operator that a user can discourage. A discouraged one is a last resort, not forbidden,
 * so a valid plan always exists. */
#define FEATURES(X)                                             \
    X(TABLE_SCAN, "table_scan")                                 \
    X(DYNAMIC_TABLE_SCAN, "dynamic_table_scan")                 \
    X(INDEX_SCAN, "index_scan")                                 \
    X(DYNAMIC_INDEX_SCAN, "dynamic_index_scan")                 \
    X(INDEX_ONLY_SCAN, "index_only_scan")                       \
    X(BITMAP_SCAN, "bitmap_scan")                               \
    X(DYNAMIC_BITMAP_SCAN, "dynamic_bitmap_scan")               \
    X(FILTER_INDEX_SCAN, "filter_index_scan")                   \
    X(FILTER_DYNAMIC_INDEX_SCAN, "filter_dynamic_index_scan")   \
    X(FILTER_BITMAP_SCAN, "filter_bitmap_scan")                 \
    X(FILTER_DYNAMIC_BITMAP_SCAN, "filter_dynamic_bitmap_scan") \
    X(BTREE_INDEX_JOIN, "btree_index_join")                     \
    X(BITMAP_INDEX_JOIN, "bitmap_index_join")                   \
    X(INNER_HASH_JOIN, "inner_hash_join")                       \
    X(LEFT_HASH_JOIN, "left_hash_join")                         \
    X(SEMI_HASH_JOIN, "semi_hash_join")                         \
    X(ANTI_HASH_JOIN, "anti_hash_join")                         \
    X(NOT_IN_HASH_JOIN, "not_in_hash_join")                     \
    X(RIGHT_HASH_JOIN, "right_hash_join")                       \
    X(FULL_HASH_JOIN, "full_hash_join")                         \
    X(INNER_NESTED_LOOP, "inner_nested_loop")                   \
    X(LEFT_NESTED_LOOP, "left_nested_loop")                     \
    X(SEMI_NESTED_LOOP, "semi_nested_loop")                     \
    X(ANTI_NESTED_LOOP, "anti_nested_loop")                     \
    X(NOT_IN_NESTED_LOOP, "not_in_nested_loop")                 \
    X(MERGE_JOIN, "merge_join")                                 \
    X(HASH_AGGREGATE, "hash_aggregate")                         \
    X(SORTED_AGGREGATE, "sorted_aggregate")                     \
    X(MULTI_STAGE_AGGREGATE, "multi_stage_aggregate")           \
    X(SINGLE_STAGE_AGGREGATE, "single_stage_aggregate")         \
    X(BROADCAST_MOTION, "broadcast_motion")                     \
    X(GATHER_MOTION, "gather_motion")                           \
    X(GATHER_MERGE, "gather_merge")                             \
    X(REDISTRIBUTE_MOTION, "redistribute_motion")               \
    X(RANDOM_MOTION, "random_motion")                           \
    X(ROUTED_MOTION, "routed_motion")                           \
    X(SORT, "sort")                                             \
    X(INCREMENTAL_SORT, "incremental_sort")                     \
    X(MATERIALIZE, "materialize")                               \
    X(JOIN_REORDERING, "join_reordering")                       \
    X(PARTITION_PROPAGATION, "partition_propagation")           \
    X(PARTITION_SELECTION, "partition_selection")               \
    X(DECORRELATION, "decorrelation")

typedef enum Feature {
#define X(id, name) FEATURE_##id,
    FEATURES(X)
#undef X
        FEATURE_COUNT
} Feature;

typedef uint64_t FeatureSet;
#define FEATURE_BIT(id) ((FeatureSet)1 << FEATURE_##id)

/* What the host's executor can run. The optimizer knows no dialect, only this. */
typedef struct Capabilities {
    bool motions; /* false for a single node: every table is local */
    bool right_hash_join;
    bool full_hash_join;
    bool not_in_hash_join;
    bool null_safe_hash_join;    /* IS NOT DISTINCT FROM as a hash key */
    bool inner_merge_join;       /* merge joins other than full ones */
    bool mixed_aggregate_stages; /* one operator may hold calls in different stages */
    bool assertions;             /* the Assert operator */
    bool index_only_scan;
    bool ordered_index_scan;  /* an index scan with no condition, or backward, for its order alone */
    bool ordered_list_search; /* an index scan for the values of a list keeps the index's order */
    bool listed_partitions;   /* a scan names its leaves, so static pruning needs no selector */
    bool partitionwise;       /* a table's listed leaves may be shared out among the branches of an Append */
    bool in_place_update;
    bool incremental_sort;
    bool merge_append;     /* the sorted leaves of a scan, or branches of a union, can be merged */
    bool aggregate_filter; /* FILTER on an aggregate call */
    bool run_condition;    /* a Window can skip the rest of a partition */
} Capabilities;

/* Parallel query, for a host without motions. */
typedef struct Workers {
    uint32_t most;        /* that one Gather may start; 0 for none */
    uint32_t least_pages; /* that a scan must read to be worth one */
    bool leader_helps;    /* the process that gathers also does a worker's job when it can */
} Workers;

typedef enum HashFamilies { HASH_FAMILIES_IGNORED, HASH_FAMILIES_DEFAULT, HASH_FAMILIES_LEGACY } HashFamilies;

typedef struct Settings {
    uint32_t segments;
    uint32_t threads;
    Capabilities can;
    Workers workers;
    CostModel cost;
    FeatureSet discouraged;
    VECTOR(const char *) disabled_rules; /* by name */
    HashFamilies hash_families;
    double broadcast_threshold;   /* rows above which a broadcast is a last resort */
    uint32_t cte_inlining_cutoff; /* a CTE with at most this many consumers is inlined whatever it costs */
    uint32_t
        join_pair_budget; /* pairs of relation sets that exact join ordering may cost; 0 for the default */
    bool enforce_constraints;   /* DML plans assert NOT NULL and check constraints */
    bool index_join_parameters; /* an index join lists the outer columns that it passes */
    uint32_t plan_number;       /* unless 0, count the plans, and return this one of them; the best is 1 */
    uint32_t cost_noise_seed;   /* unless 0, every cost is scaled at random, so that tests see losing plans */
    unsigned row_number_function; /* the host's oid for row_number() */
} Settings;

static inline bool settings_have_workers(const Settings *settings)
{
    return settings->workers.most && !settings->can.motions;
}

/* How many processes may each take a share of an operator's rows. */
static inline double settings_processes(const Settings *settings)
{
    return settings_have_workers(settings) ? settings->workers.most + 1 : settings->segments;
}
