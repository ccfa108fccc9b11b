/* The builder of each plan operator, and the few calls that reach into one from outside. */
#pragma once

#include "executor/builder.h"
#include "executor/cursor.h"

typedef Operator *OperatorBuilder(Builder *builder, const DxlNode *node);

OperatorBuilder aggregate_build, append_build, assert_build, cte_consumer_build, cte_producer_build,
    function_scan_build, hash_join_build, limit_build, materialize_build, merge_join_build, motion_build,
    nested_loop_build, result_build, scan_build, selector_build, sequence_build, sort_build, split_build,
    subplan_build, values_build, window_build, write_build;

/* Returns the rows of the first input as they are. */
bool pass_through_next(Cursor *cursor);

/* A SubPlan element as a scalar, and its value for the row that `host` is at. */
const Scalar *subplan_read(Builder *builder, Scope *scope, const DxlNode *node);
SqlValue subplan_evaluate(Cursor *host, const Scalar *subquery);

/* The place that a Column of a TableDescriptor names, or -1. */
int32_t descriptor_place(const MdRelation *relation, const DxlNode *column);

/* Clears the flag of each leaf that the selectors of a dynamic scan did not choose. */
void selectors_narrow(Cursor *scan, bool *leaves, uint32_t count);
/* The value of a PartSelected element. */
bool selectors_chose(Cursor *gate, const DxlNode *element);

enum { TO_EVERY_RECEIVER = -1 };

/* The index among the route's receivers for the row that `sender` has just returned. */
int32_t route_row(const Route *route, Cursor *sender);

/* Makes the target's new contents from what the program's writer did on each segment. */
void write_apply(Arena *arena, const Dispatcher *dispatcher, RunResult *result);
