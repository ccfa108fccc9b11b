/* Seeded random numbers, the same on every machine (SplitMix64). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Dice {
    uint64_t state;
} Dice;

/* From 0 to sides - 1; 0 for no sides. */
static inline uint32_t dice_roll(Dice *dice, uint32_t sides)
{
    uint64_t bits = dice->state += 0x9e3779b97f4a7c15U;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (uint32_t)((bits >> 32) * sides >> 32);
}

static inline bool dice_chance(Dice *dice, uint32_t percent)
{
    return dice_roll(dice, 100) < percent;
}

#define DICE_PICK(dice, array) ((array)[dice_roll((dice), sizeof(array) / sizeof((array)[0]))])
