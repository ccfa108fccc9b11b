"""PostgreSQL's planner, Minke in PostgreSQL and Minke on segments give the same rows."""
import re
import unittest
from pathlib import Path

import differential
from differential import Trial, Witnesses

SETTINGS = ["", "enable_decorrelation=off", "enable_hash_join=off",
            *(f"cost_noise_seed={seed}" for seed in range(1, 9))]


class Differences(unittest.TestCase):
    def test_those_found_before(self):
        script, *statements = Path(__file__).with_name("differences.sql").read_text().split("\n\n")
        with Witnesses(script) as witnesses:
            for statement in statements:
                target = re.search(r"^(?:UPDATE|DELETE FROM|INSERT INTO) (\w+)", statement, re.M)
                trial = Trial(statement.strip(";\n"), target=target and target[1])
                expected = witnesses.expected(trial)
                self.assertIsNotNone(expected, statement)
                for settings in SETTINGS:
                    with self.subTest(statement, settings=settings):
                        self.assertIsNone(witnesses.compare(trial._replace(settings=settings), expected))

    def test_random_statements(self):
        self.assertFalse(differential.main(["--schemas", "4", "--statements", "100"]))
