/* A witness is a value for each variable of a sketch, such that its rows get through the query, or only just
 * fail to. */
#pragma once

#include "executor/verify/sketch.h"
#include "naucrates/partition/layout.h"

/* The character of one trial's data. Chances are in percent. */
typedef struct DataStyle {
    uint32_t first_sample, sample_count; /* ordinary values are datum_sample()s from this range */
    uint32_t key_offset;                 /* added for key columns, so that rows do not clash */
    uint32_t null_chance;
    uint32_t constant_chance; /* of one of the query's constants, a neighbour, or a partition's bound */
    uint32_t omit_chance;     /* of a scope having no rows */
} DataStyle;

/* What a trial's witnesses draw on. The last two have an item per relation of the query; NULL where it is
 * not partitioned. */
typedef struct ValueSource {
    Arena *arena;
    Dice *dice;
    DataStyle style;
    const Sketch *sketch;
    const SqlValue *parameters;
    const PartitionLayout **layouts;
    PartitionRouter **routers;
} ValueSource;

typedef enum WitnessKind {
    WITNESS_MATCH,     /* meets every goal */
    WITNESS_NEAR_MISS, /* all but one */
    WITNESS_NOISE,     /* only the tables' constraints */
} WitnessKind;

typedef struct Witness {
    SqlValue *values; /* by variable */
    bool *omitted;    /* by scope */
} Witness;

/* A short local search, which returns its best whether or not that meets the goals. */
Witness witness_find(ValueSource *source, WitnessKind kind);

SqlValue value_draw(ValueSource *source, ColId id);
/* A value for the variable that the hint suggests: the hint itself, a neighbour, an element of an array, or a
 * string that matches a pattern. An ordinary one where the hint is of no use. */
SqlValue value_draw_near(ValueSource *source, ColId id, SqlValue hint);
/* The value as one of the variable's type, or NULL. */
SqlValue value_convert(Arena *arena, SqlValue value, const Variable *variable);
