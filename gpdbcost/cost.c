#include "gpdbcost/cost.h"

#include <math.h>

/* Bytes that a hash aggregate keeps per group besides its values. */
static const double GROUP_OVERHEAD = 64;

/* Rows that an incremental sort collects before it sorts any. */
static const double LEAST_SORT_BATCH = 32;

/* Unlike fmax() and fmin(), these compile to one instruction. */
static double at_least(double value, double least)
{
    return value > least ? value : least;
}

static double at_most(double value, double most)
{
    return value < most ? value : most;
}

/* A row with no columns, as count(*) reads, is still not free. */
static double bytes(Volume volume)
{
    return volume.rows * at_least(volume.width, 1);
}

double cost_scan(const CostModel *model, Volume stored, Volume output)
{
    return model->scan_start + stored.rows * model->scan_row + bytes(stored) * model->scan_byte +
           bytes(output) * model->scan_output_byte;
}

double cost_filter(const CostModel *model, double rows, double columns_tested)
{
    return rows * columns_tested * model->filter_column;
}

double cost_pass(const CostModel *model, Volume output)
{
    return output.rows * model->pass_row + bytes(output) * model->pass_byte;
}

/* A scan with no condition still steps through its entries. */
static double search_index(const CostModel *model, Volume found, double keys, double probes)
{
    return probes * model->index_probe + found.rows * at_least(keys, 1) * model->index_key;
}

static double fetch_rows(const CostModel *model, Volume found)
{
    return found.rows * model->index_fetch_row + bytes(found) * model->index_fetch_byte;
}

double cost_index_scan(const CostModel *model, Volume found, double keys, double probes)
{
    return search_index(model, found, keys, probes) + fetch_rows(model, found);
}

/* Only the first row of each probe is fetched from afar. */
double cost_clustered_index_scan(const CostModel *model, Volume found, double keys, double probes)
{
    Volume first = { at_most(probes, found.rows), found.width };
    Volume following = { found.rows - first.rows, found.width };

    return search_index(model, found, keys, probes) + fetch_rows(model, first) +
           following.rows * model->scan_row + bytes(following) * model->scan_byte;
}

double cost_index_only_scan(const CostModel *model, Volume found, double keys, double probes, double visible)
{
    return search_index(model, found, keys, probes) + (1 - visible) * fetch_rows(model, found);
}

/* Rows are fetched in page order, so fetching never costs more than reading the whole table; in return the
 * condition is checked again. */
double cost_bitmap_scan(const CostModel *model, Volume stored, Volume found, double keys, double probes)
{
    double every_page = bytes(stored) * model->scan_byte + found.rows * model->scan_row;

    return model->bitmap_start + search_index(model, found, keys, probes) +
           at_most(fetch_rows(model, found), every_page) + cost_filter(model, found.rows, keys);
}

static double emit_joined(const CostModel *model, Volume output)
{
    return output.rows * model->join_output_row + bytes(output) * model->join_output_byte;
}

static double feed_join(const CostModel *model, Volume input, double keys)
{
    return input.rows * keys * model->hash_probe_key + bytes(input) * model->hash_probe_byte;
}

double cost_join_memory(const CostModel *model, Volume build)
{
    return bytes(build) + build.rows * model->hash_row_overhead;
}

double cost_group_memory(Volume groups)
{
    return groups.rows * (groups.width + GROUP_OVERHEAD);
}

/* A table that outgrows the processor's cache misses it at most visits. One that spills is visited a batch at
 * a time. */
static double miss_cache(const CostModel *model, double table, double visits)
{
    double held = at_most(table, model->hash_memory);

    return held > model->hash_cache ? visits * (1 - model->hash_cache / held) * model->hash_miss : 0;
}

double cost_hash_join(const CostModel *model, Volume probe, Volume build, double keys, Volume output)
{
    double table = bytes(build);
    double memory = cost_join_memory(model, build);
    double cost = build.rows * (keys * model->hash_build_key + model->hash_build_row) +
                  emit_joined(model, output) + miss_cache(model, memory, build.rows + probe.rows);

    if (memory <= model->hash_memory)
        return cost + table * model->hash_build_byte + feed_join(model, probe, keys);
    return cost + model->spill_start + table * model->spill_build_byte +
           probe.rows * keys * model->spill_probe_key + bytes(probe) * model->spill_probe_byte;
}

/* Both sides stream past a comparison of their keys, as a hash join's probe side does. */
double cost_merge_join(const CostModel *model, Volume left, Volume right, double keys, Volume output)
{
    return feed_join(model, left, keys) + feed_join(model, right, keys) + emit_joined(model, output);
}

/* A loop that is chosen for an estimate of one row is ruinous when there are thousands. So it pays all that
 * a hash join of the same inputs would, and its pairs on top: it wins only where hashing is impossible. */
double cost_nested_loop(const CostModel *model, Volume outer, Volume inner, double columns_tested,
                        Volume output)
{
    Volume pairs = { at_least(outer.rows, 1) * at_least(inner.rows, 1), inner.width };
    double tested = at_least(columns_tested, 1);

    return model->nested_loop_factor * (cost_hash_join(model, outer, inner, tested, output) +
                                        cost_reread(model, pairs) + cost_filter(model, pairs.rows, tested));
}

double cost_lateral_loop(const CostModel *model, Volume outer, Volume output)
{
    return feed_join(model, outer, 1) + emit_joined(model, output);
}

static double compute_groups(const CostModel *model, Volume input, double aggregates, Volume output)
{
    return input.rows * aggregates * model->aggregate_call + output.rows * model->group_output_row +
           bytes(output) * model->group_output_byte;
}

double cost_hash_aggregate(const CostModel *model, Volume input, double keys, double aggregates,
                           Volume output)
{
    double table = cost_group_memory(output);
    double spilled = table > model->hash_memory ? 1 - model->hash_memory / table : 0;

    /* The rows of the groups that do not fit are written out, read back and hashed again. */
    return keys * (input.rows * model->group_key + bytes(input) * model->group_key_byte) +
           output.rows * model->hash_build_row + miss_cache(model, table, input.rows + output.rows) +
           spilled * (input.rows * model->spill_probe_key + bytes(input) * model->spill_probe_byte) +
           compute_groups(model, input, aggregates, output);
}

/* Comparing a row's keys with the last row's is a filter's work. */
double cost_stream_aggregate(const CostModel *model, Volume input, double keys, double aggregates,
                             Volume output)
{
    return cost_filter(model, input.rows, keys) + bytes(input) * model->group_key_byte +
           compute_groups(model, input, aggregates, output);
}

/* A sorted aggregate that stores each partition and returns every row of it. */
double cost_window(const CostModel *model, Volume input, double keys, double functions)
{
    return cost_stream_aggregate(model, input, keys, functions, input) + cost_materialize(model, input);
}

double cost_sort(const CostModel *model, Volume input, double comparison)
{
    double spilled = bytes(input) > model->hash_memory / 2 ? bytes(input) : 0;

    return (input.rows * comparison * model->sort_row + bytes(input) * model->sort_byte) *
               log2(at_least(input.rows, 2)) +
           spilled * model->sort_spill_byte;
}

/* Short runs are sorted several at a time, and each row is also compared with the one that began its run. */
double cost_incremental_sort(const CostModel *model, Volume input, double comparison, double run)
{
    Volume batch = { at_least(run, LEAST_SORT_BATCH), input.width };

    return input.rows / batch.rows * cost_sort(model, batch, comparison) + cost_filter(model, input.rows, 1) +
           cost_materialize(model, input);
}

double cost_merge(const CostModel *model, double rows, double inputs)
{
    return (rows + inputs) * model->sort_row * log2(at_least(inputs, 1));
}

double cost_materialize(const CostModel *model, Volume input)
{
    return input.rows * model->store_row + bytes(input) * model->store_byte;
}

double cost_reread(const CostModel *model, Volume stored)
{
    return stored.rows * model->reread_row + bytes(stored) * model->reread_byte;
}

static double move_rows(const CostModel *model, Volume sent, double send_byte, Volume received,
                        double receive_byte)
{
    return model->motion_start + bytes(sent) * send_byte + received.rows * model->motion_row +
           bytes(received) * receive_byte;
}

double cost_gather(const CostModel *model, Volume sent, Volume received)
{
    return move_rows(model, sent, model->gather_send_byte, received, model->gather_receive_byte);
}

double cost_redistribute(const CostModel *model, Volume sent, Volume received)
{
    return move_rows(model, sent, model->redistribute_send_byte, received, model->redistribute_receive_byte);
}

double cost_broadcast(const CostModel *model, Volume sent, Volume received)
{
    return move_rows(model, sent, model->broadcast_send_byte, received, model->broadcast_receive_byte);
}

double cost_open_partitions(const CostModel *model, double partitions)
{
    return partitions * model->partition_start;
}

/* A binary search of the bounds for each row. */
double cost_partition_selector(const CostModel *model, double rows, double partitions)
{
    return cost_filter(model, rows, log2(at_least(partitions, 2)));
}

double cost_write(const CostModel *model, Volume input)
{
    return input.rows * model->scan_row + bytes(input) * model->write_byte;
}
