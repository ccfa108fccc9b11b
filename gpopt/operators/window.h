/* What others need to know of a Window's functions. */
#pragma once

#include "gpopt/algebra/expr.h"

/* The functions that start at 1 in each partition, and never fall. */
typedef enum Ranking { RANKING_NONE, RANKING_ROW_NUMBER, RANKING_RANK, RANKING_DENSE_RANK } Ranking;

Ranking window_ranking(Optimizer *opt, const Scalar *call);
