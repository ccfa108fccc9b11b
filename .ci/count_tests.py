"""Sum up meson's test logs case by case: count_tests.py FAILED_STAGES TESTLOG.json..."""
import json
import re
import sys
from pathlib import Path


def count_cases(output: str) -> tuple[int, int]:
    """How many cases one test program ran, and how many of them failed."""
    if check := re.search(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)", output):
        return int(check[1]), int(check[2]) + int(check[3])
    if unittest := re.search(r"^Ran (\d+) tests? in", output, re.MULTILINE):
        skipped = re.search(r"skipped=(\d+)\)", output)
        failures = set(re.findall(r"^(?:FAIL|ERROR): (\w+)", output, re.MULTILINE))
        return int(unittest[1]) - (int(skipped[1]) if skipped else 0), len(failures)
    return 1, 0


def main() -> int:
    passed = failed = 0
    for log in filter(Path.exists, map(Path, sys.argv[2:])):
        for program in map(json.loads, log.read_text().splitlines()):
            if program["result"] == "SKIP":
                continue
            cases, failures = count_cases(program.get("stdout", "") + program.get("stderr", ""))
            failures = max(failures, program["result"] != "OK")
            passed += max(cases - failures, 0)
            failed += failures
    failed = max(failed, int(sys.argv[1]))
    print(f"{passed} passed, {failed} failed")
    return failed > 0 or passed == 0


if __name__ == "__main__":
    sys.exit(main())
