/* Arithmetic that keeps estimates in range. The clamps turn NaN into their lower bound. */
#pragma once

#include <math.h>

/* Rows. Far above any real result, and far enough below DBL_MAX that products of a few stay finite. */
#define MOST_ROWS 1e30

static inline double at_least(double value, double least)
{
    return value > least ? value : least;
}

static inline double at_most(double value, double most)
{
    return value > most ? most : value;
}

static inline double clamp_share(double share)
{
    return at_most(at_least(share, 0), 1);
}

static inline double clamp_rows(double rows)
{
    return at_most(at_least(rows, 1), MOST_ROWS);
}

/* The chance that at least one of `tries` succeeds. */
static inline double chance_of_any(double chance, double tries)
{
    if (chance >= 1 || tries <= 1)
        return clamp_share(chance);
    return chance * tries > 20 ? 1 : -expm1(tries * log1p(-chance));
}

/* How many of `distinct` values remain when a random share `kept` of the `rows` that hold them does. */
static inline double distinct_remaining(double distinct, double rows, double kept)
{
    return at_least(distinct * chance_of_any(kept, rows / distinct), 1);
}
