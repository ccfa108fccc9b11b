"""Installs the library, and builds and runs the host of docs/embedding.md against it.

The arguments are the build folder and then the compiler's command.
"""
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GUIDE = (ROOT / "docs/embedding.md").read_text()
BUILD, *COMPILER = sys.argv[1:]


def blocks(language):
    return "".join(re.findall(rf"(?ms)^```{language}\n(.*?)^```", GUIDE))


def output_of(*command, **environment):
    return subprocess.check_output(command, text=True, env=os.environ | environment)


class InstalledLibrary(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        output_of("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", cls.folder, "--tags", "devel,library")
        cls.libraries = next(cls.folder.rglob("libminke.a")).parent
        (cls.folder / "host.c").write_text(blocks("c"))

    def flags(self, *options):
        prefix = next(self.folder.rglob("minke.h")).parents[1]
        return output_of("pkg-config", f"--define-variable=prefix={prefix}", *options, "minke",
                         PKG_CONFIG_PATH=str(self.libraries / "pkgconfig")).split()

    def build_host(self, *flags):
        host = self.folder / "host"
        output_of(*COMPILER, "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", self.folder / "host.c",
                  *flags, "-o", host)
        return host

    def test_the_guides_host_runs_on_the_shared_library(self):
        host = self.build_host(*self.flags("--cflags", "--libs"))
        self.assertIn("[libminke.so.0]", output_of("readelf", "--dynamic", host))
        self.assertEqual(output_of(host, LD_LIBRARY_PATH=str(self.libraries)), blocks("text"))

    def test_the_guides_host_runs_on_the_static_library(self):
        flags = [flag.replace("-lminke", "-l:libminke.a") for flag in self.flags("--cflags", "--libs", "--static")]
        self.assertEqual(output_of(self.build_host(*flags)), blocks("text"))

    def test_both_libraries_define_the_headers_functions_and_no_others(self):
        declared = set(re.findall(r"(?m)^MINKE_API .*?(\w+)\(", (ROOT / "include/minke.h").read_text()))
        for name, scope in ("libminke.so", "--dynamic"), ("libminke.a", "--extern-only"):
            listing = output_of("nm", "--defined-only", scope, self.libraries / name)
            self.assertEqual(set(re.findall(r"(?m)^\w+ \w ([a-z]\w*)$", listing)), declared, name)

    def test_the_library_neither_prints_nor_exits_nor_brings_an_allocator(self):
        library = self.libraries / "libminke.so"
        used = set(re.findall(r" U (\w+)", output_of("nm", "--dynamic", library)))
        self.assertEqual(used & {"printf", "fprintf", "puts", "stdout", "stderr", "exit", "abort", "g_log"}, set())
        self.assertNotIn("jemalloc", output_of("readelf", "--dynamic", library))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
