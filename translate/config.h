/* From a minidump's configuration, and settings by name, to what steers the optimizer. */
#pragma once

#include "gpopt/settings.h"
#include "naucrates/dxl/minidump.h"

#define INDEX_JOIN_FEATURES (FEATURE_BIT(BTREE_INDEX_JOIN) | FEATURE_BIT(BITMAP_INDEX_JOIN))
#define MOTION_FEATURES                                                                              \
    (FEATURE_BIT(BROADCAST_MOTION) | FEATURE_BIT(GATHER_MOTION) | FEATURE_BIT(REDISTRIBUTE_MOTION) | \
     FEATURE_BIT(RANDOM_MOTION) | FEATURE_BIT(ROUTED_MOTION))

/* The query is planned once per stage, until a plan costs no more than the stage's threshold. */
typedef struct SearchStage {
    FeatureSet discouraged; /* besides those of the settings */
    double cost_threshold;
} SearchStage;

typedef struct Config {
    Settings settings;
    VECTOR(SearchStage) stages; /* at least one */
    VECTOR(const char *) warnings;
} Config;

/* In rising order of precedence: the dialect's defaults, OptimizerConfig, trace flags, Setting elements. */
Config config_resolve(Arena *arena, const Minidump *dump);

/* A Setting element under its proper name, from any spelling of that. Raises ERROR_INPUT for a bad one. */
const DxlNode *setting_new(Arena *arena, const char *name, const char *value);
/* Applies one Setting element, or raises likewise. */
void setting_apply(Arena *arena, Settings *settings, const DxlNode *setting);

/* What holds for a dialect when the input says nothing. */
Settings config_defaults(Dialect dialect);
