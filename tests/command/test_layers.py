"""The check that includes point down."""
import sys
import unittest

from harness import ROOT, CommandCase


class Layers(CommandCase):
    def test_only_an_upward_include_is_refused(self):
        check = (ROOT / ".ci/check_includes.py", self.folder)
        self.write("gpos/arena.h", "#include <stdio.h>\n")
        self.write("gpopt/memo.h", '#include "gpos/arena.h"\n')
        self.minke(*check, program=sys.executable)
        for spelling in ('"gpopt/memo.h"', "<gpopt/memo.h>", '"../gpopt/memo.h"'):
            self.write("executor/run.c", f"\n#include {spelling}\n")
            self.assert_refused("executor/run.c:2: executor/ may not include", *check, program=sys.executable, status=1)


if __name__ == "__main__":
    unittest.main()
