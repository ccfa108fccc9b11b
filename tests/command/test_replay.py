"""minke replay: its reports, its comparisons and its progress."""
import contextlib
import os
import pty
import subprocess
import unittest

from harness import EXAMPLES, MINKE, ORDERS, REGIONS, CommandCase, json_lines, with_plan


class Replay(CommandCase):
    def test_a_summary_follows_the_files(self):
        self.assertRegex(self.minke("replay", EXAMPLES), r"^20 files: 20 ok, 0 unsupported, 0 failed\nread .* MB\n$")

    def test_json_has_a_line_per_file_in_order(self):
        names = [str(self.write(f"{i % 3}/{i:03}.MDP", (REGIONS if i % 2 else ORDERS).read_text())) for i in range(90)]
        self.write("notes.txt", "not a minidump")
        (self.folder / "loop").symlink_to(self.folder)
        lines = json_lines(self.minke("replay", self.folder, "--json", "--jobs", "3", "--repeat", "2"))
        self.assertEqual([line["file"] for line in lines], sorted(names))
        for line in lines:
            self.assertEqual(line["status"], "ok")
            for figure in ("read_ms", "optimize_ms", "write_ms", "peak_bytes", "cost"):
                self.assertGreater(line[figure], 0)

    def test_a_bad_file_does_not_stop_the_rest(self):
        bad = self.write("bad.mdp", "\n<dxl:Surprise/>")
        done = self.attempt("replay", bad, ORDERS, self.folder / "absent.mdp", status=2)
        self.assertIn("3 files: 1 ok, 0 unsupported, 2 failed", done.stdout)
        self.assertRegex(done.stderr, r"^minke: \S+bad.mdp:2: .*Surprise.*\nminke: \S+absent.mdp: .*\n$")
        first, second = json_lines(self.minke("replay", bad, ORDERS, "--json", status=2))
        self.assertEqual((first["status"], first["line"], second["status"]), ("error", 2, "ok"))

    def test_an_empty_folder_is_an_error(self):
        self.assert_refused("holds no .mdp file", "replay", self.folder)

    def test_comparing_with_an_earlier_run(self):
        earlier = self.write("earlier.json", "\ufeff" + self.minke("replay", REGIONS, "--json") + "\r\n")
        self.assertIn("1 unchanged, 0 changed, 1 with nothing",
                      self.minke("replay", REGIONS, ORDERS, "--compare", earlier))

        changing = ("replay", REGIONS, "--compare", earlier, "--set", "enable_hash_join=off")
        report = self.minke(*changing, "--diff", status=1)
        self.assertRegex(report, r"customer_regions.mdp: .*-1 Hash Join.*\+1 Nested Loop")
        self.assertRegex(report, r"\n    Gather Motion\n  -  Hash Join\n(.*\n)*  \+  Nested Loop\n")
        self.assertIs(json_lines(self.minke(*changing, "--json", status=1))[0]["changed"], True)
        self.assert_refused("customer_regions.mdp:1: this is not a line", "replay", ORDERS, "--compare", REGIONS)

    def test_comparing_with_recorded_plans(self):
        dump = self.write("dump.mdp", with_plan(REGIONS.read_text(), self.minke("optimize", REGIONS)))
        self.assertIn("1 unchanged, 0 changed", self.minke("replay", dump, "--compare", "recorded"))
        self.assertIn("0 unchanged, 1 changed",
                      self.minke("replay", dump, "--compare", "recorded", "--set", "enable_hash_join=off", status=1))

    def test_progress_shows_only_on_a_terminal(self):
        self.assertEqual(self.attempt("replay", EXAMPLES).stderr, "")
        screen, terminal = pty.openpty()
        subprocess.run([MINKE, "replay", EXAMPLES], stdout=subprocess.DEVNULL, stderr=terminal, check=True,
                       env={**os.environ, "TERM": "xterm"})
        os.close(terminal)
        shown = b""
        with open(screen, "rb", 0) as stream, contextlib.suppress(OSError):
            while piece := stream.read(4096):
                shown += piece
        self.assertTrue(shown.endswith(b"20 of 20 files\r\033[K"), shown)


if __name__ == "__main__":
    unittest.main()
