"""Repeatable choices for random schemas and queries."""
import random


class Dice:
    """Choices that depend only on the seed and on their place in the query, so that one can be overridden and
    the others stay as they were. In every choice 0 is the simplest."""

    def __init__(self, seed, overrides, made=None, path=""):
        self.seed, self.overrides, self.path = seed, overrides, path
        self.made = {} if made is None else made
        self.random = random.Random(f"{seed}{path}")
        self.count = 0

    def part(self, name):
        return Dice(self.seed, self.overrides, self.made, f"{self.path}/{name}")

    def roll(self, sides, weights=None):
        self.count += 1
        place = f"{self.path}#{self.count}"
        drawn = self.random.choices(range(sides), weights)[0]
        self.made[place] = self.overrides.get(place, drawn) % sides
        return self.made[place]

    def chance(self, percent):
        return bool(self.roll(2, [100 - percent, percent]))

    def pick(self, items):
        return items[self.roll(len(items))]

    def weigh(self, weights):
        """One of a dictionary's keys."""
        return list(weights)[self.roll(len(weights), list(weights.values()))]

    def some(self, items, least, most):
        return list(dict.fromkeys(self.pick(items) for _ in range(least + self.roll(most - least + 1))))
