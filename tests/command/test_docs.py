"""Runs the `console` blocks of the README and the manual, and follows their links.

In a block, "$ " starts a command, and what follows is its output. Digits are not compared, and a line of "..." stands
for any lines. A page's commands run in order, in one scratch folder and beside one server.
"""
import os
import re
import subprocess
import unittest
from pathlib import Path

from harness import MINKE, ROOT, CommandCase

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SERVER_ADDRESS = "127.0.0.1:8080"
NUMBER = r"\d+(?:\.\d+)?"


def transcripts(page):
    for block in re.findall(r"(?ms)^```console\n(.*?)^```", page):
        yield from re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block)


def pattern_of(output):
    lines = (r"(?:.*\n)*" if line.strip() == "..." else NUMBER.join(map(re.escape, re.split(NUMBER, line))) + r"\n"
             for line in output.splitlines())
    return "".join(lines)


class Docs(CommandCase):
    def run_page(self, page):
        folder = self.folder / page.stem
        self.write(f"{page.stem}/dev", '#!/bin/sh\n[ "$1" = run ] && shift && exec minke "$@"\n').chmod(0o755)
        (folder / "data").symlink_to(ROOT / "data")
        (folder / "build").symlink_to(Path(MINKE).parent)
        address = f"127.0.0.1:{self.serve().port}"
        environment = {**os.environ, "PATH": f"{Path(MINKE).parent}:{os.environ['PATH']}", "no_proxy": "*"}
        for command, expected in transcripts(page.read_text()):
            done = subprocess.run(["bash", "-c", command.replace(SERVER_ADDRESS, address)], cwd=folder, text=True,
                                  env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=120)
            with self.subTest(page=page.name, command=command):
                self.assertTrue(re.fullmatch(pattern_of(expected), done.stdout), f"it now prints:\n{done.stdout}")

    def test_commands_print_what_the_pages_show(self):
        self.assertTrue(list(transcripts(PAGES[0].read_text())))
        for page in PAGES:
            self.run_page(page)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for target in re.findall(r"]\((?!https?:|#)([^)#]+)", page.read_text()):
                with self.subTest(page=page.name, target=target):
                    self.assertTrue((page.parent / target).exists())


if __name__ == "__main__":
    unittest.main()
