/* Cost formulas: pure functions of plain numbers. Each gives the cost of one execution of one operator on
 * its busiest segment, without its inputs' costs. */
#pragma once

#include <stdbool.h>

/* Rows on one segment, and bytes per row. */
typedef struct Volume {
    double rows;
    double width;
} Volume;

#include "gpdbcost/parameters.h" /* CostModel */

/* Greenplum's calibrated figures. */
extern const CostModel cost_model_calibrated;

/* Sets a parameter by its name in COST_PARAMETERS, or NLJFactor. A negative value or NaN counts as 0.
 * Returns false when there is no such name. */
bool cost_model_set(CostModel *model, const char *name, double value);

double cost_scan(const CostModel *model, Volume stored, Volume output);
double cost_filter(const CostModel *model, double rows, double columns_tested);
/* Projection, limit, append and other operators that hand rows on. */
double cost_pass(const CostModel *model, Volume output);

/* `found` is what the index returns, at the table's full width. */
double cost_index_scan(const CostModel *model, Volume found, double keys, double probes);
/* The same where the table is stored in the index's order. */
double cost_clustered_index_scan(const CostModel *model, Volume found, double keys, double probes);
double cost_index_only_scan(const CostModel *model, Volume found, double keys, double probes, double visible);
double cost_bitmap_scan(const CostModel *model, Volume stored, Volume found, double keys, double probes);

/* Bytes of the hash table of a join, and of an aggregate. One that exceeds hash_memory spills. */
double cost_join_memory(const CostModel *model, Volume build);
double cost_group_memory(Volume groups);

double cost_hash_join(const CostModel *model, Volume probe, Volume build, double keys, Volume output);
double cost_merge_join(const CostModel *model, Volume left, Volume right, double keys, Volume output);
/* Tests every pair, rereading a stored inner side. */
double cost_nested_loop(const CostModel *model, Volume outer, Volume inner, double columns_tested,
                        Volume output);
/* The loop around a parameterized inner side, whose executions the caller adds. */
double cost_lateral_loop(const CostModel *model, Volume outer, Volume output);

double cost_hash_aggregate(const CostModel *model, Volume input, double keys, double aggregates,
                           Volume output);
/* Over sorted input, or with no keys. */
double cost_stream_aggregate(const CostModel *model, Volume input, double keys, double aggregates,
                             Volume output);
double cost_window(const CostModel *model, Volume input, double keys, double functions);
/* `comparison` is the work of comparing two rows, where two integers take 1. */
double cost_sort(const CostModel *model, Volume input, double comparison);
/* Sorts one run of `run` rows at a time. */
double cost_incremental_sort(const CostModel *model, Volume input, double comparison, double run);
/* Merging sorted inputs that have these rows between them. */
double cost_merge(const CostModel *model, double rows, double inputs);
double cost_materialize(const CostModel *model, Volume input);
/* Reading back what a Materialize, a Sort or a CTE producer stored. */
double cost_reread(const CostModel *model, Volume stored);

/* `sent` is one sender's share and `received` one receiver's. */
double cost_gather(const CostModel *model, Volume sent, Volume received);
double cost_redistribute(const CostModel *model, Volume sent, Volume received);
double cost_broadcast(const CostModel *model, Volume sent, Volume received);

double cost_open_partitions(const CostModel *model, double partitions);
double cost_partition_selector(const CostModel *model, double rows, double partitions);
double cost_write(const CostModel *model, Volume input);
