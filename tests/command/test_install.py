"""What `meson install` puts in place."""
import re
import unittest

from harness import BUILD, ORDERS, CommandCase


class Install(CommandCase):
    def test_the_installed_command_has_its_examples_manual_and_completion(self):
        self.minke("install", "-C", BUILD, "--no-rebuild", "--destdir", self.folder, program="meson")
        (program,) = self.folder.rglob("bin/minke")
        shared = program.parents[1] / "share"
        self.assertEqual(self.minke("optimize", shared / "minke/minidumps" / ORDERS.name, program=program),
                         self.minke("optimize", ORDERS))
        self.assertIn("complete ", (shared / "bash-completion/completions/minke").read_text())

        manual = (shared / "man/man1/minke.1").read_text().replace("\\-", "-")
        for command in re.findall(r"(?m)^  (\w+)  ", self.minke("--help")):
            page = manual.split(f".SH {command.upper()}\n")[1].split(".SH")[0]
            for option in re.findall(r"(?m)^ +(?:-\w, )?(--[\w-]+)", self.minke(command, "--help")):
                self.assertRegex(page, rf"\.TP\n\S+ ?{option}\b")


if __name__ == "__main__":
    unittest.main()
