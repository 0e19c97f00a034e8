"""The interactive shell, typed into through a pseudo-terminal and read off an emulated screen."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import pexpect  # type: ignore[import]
import pyte  # type: ignore[import]

from serving import CLI

UP, CTRL_C, CTRL_D = "\x1b[A", "\x03", "\x04"


class Terminal:
    def __init__(self, folder: Path, *arguments: str, lines: int = 24) -> None:
        self.screen = pyte.Screen(80, lines)
        self.stream = pyte.ByteStream(self.screen)
        # libedit never frees the name and the description of an action that is added to it.
        environment = {"TERM": "xterm", "HOME": str(folder), "LANG": "C", "LSAN_OPTIONS": "detect_leaks=0"}
        self.child = pexpect.spawn(CLI, list(arguments), cwd=folder, env=environment, dimensions=(lines, 80))
        self.wait_for(r"tideline>\Z")

    def text(self) -> str:
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def wait_for(self, pattern: str) -> str:
        while not re.search(pattern, self.text(), re.DOTALL):
            try:
                self.stream.feed(self.child.read_nonblocking(65536, timeout=60))
            except pexpect.ExceptionPexpect:
                raise AssertionError(f"{pattern} never came to this screen:\n{self.text()}") from None
        return self.text()

    def type(self, keys: str, then: str) -> str:
        self.child.send(keys.encode())
        return self.wait_for(then)

    def enter(self, keys: str, prompt: str = "tideline>") -> str:
        """What the keys print, on a screen wiped for them, up to the next prompt."""
        self.screen.reset()
        self.screen.draw("|")
        return self.type(keys + "\r", rf"\n{re.escape(prompt)}\Z")

    def leave(self) -> int:
        self.child.send(CTRL_D)
        self.child.expect(pexpect.EOF)
        return int(self.child.wait())


class ShellTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *arguments: str, lines: int = 24) -> Terminal:
        terminal = Terminal(self.folder, *arguments, lines=lines)
        self.addCleanup(terminal.child.close, True)
        return terminal

    def test_a_statement_ends_at_a_semicolon_outside_quotes(self) -> None:
        shell = self.start()
        shell.enter("SELECT 'a;", prompt="     ...>")
        shell.enter("é' AS text, -- ;", prompt="     ...>")
        self.assertIn("Timing is on.", shell.enter(r"\timing on", prompt="     ...>"))
        self.assertRegex(shell.enter("12 AS n;"),
                         r"\n text  \|  n\n-------\+----\n a;\\né \| 12\n\(1 row, [\d.]+ m?s\)")
        self.assertEqual(shell.leave(), 0)

    def test_an_error_is_pointed_at_and_the_shell_goes_on(self) -> None:
        shell = self.start()
        shell.enter("BEGIN;", prompt="tideline*>")
        report = shell.enter("SELECT nope; SELECT 'never';", prompt="tideline!>")
        self.assertIn('error: column "nope" does not exist [42703]\n 1 | SELECT nope;', report)
        self.assertNotIn("1 row", report)
        self.assertIn("(ROLLBACK", shell.enter("COMMIT;"))
        for mistake in (r"\nope", r"\limit x", r"\format x", r"\i missing.sql", r"\d missing"):
            self.assertIn("error: ", shell.enter(mistake))

    def test_ctrl_c_cancels_and_never_leaves(self) -> None:
        shell = self.start()
        shell.enter("CREATE TABLE kept (n int); INSERT INTO kept VALUES (7);")
        shell.enter("CREATE CLUSTER idle (REPLICATION FACTOR 0);")
        shell.type("SET cluster = idle; SELECT sum(n) FROM kept; SELECT 'never';\r",
                   r"\d s  waiting on cluster idle, which has no replica")
        self.assertNotIn("1 row", shell.type(CTRL_C, r"Canceled.\ntideline>\Z"))
        shell.enter("DROP TABLE", prompt="     ...>")
        shell.type("kept", r"kept\Z")
        shell.type(CTRL_C, r"\^C\ntideline>\Z")
        self.assertIn("\n 7\n", shell.enter("RESET cluster; TABLE kept;"))

    def test_a_subscription_redraws_in_place(self) -> None:
        data = self.folder / "words.txt"
        data.write_text("b\nc\n")
        shell = self.start(lines=7)
        shell.enter("CREATE SOURCE words FROM FILE 'words.txt' WITH (tail = true) FORMAT TEXT;")
        shell.screen.reset()
        shell.type("SUBSCRIBE (SELECT text, count(*) FROM words GROUP BY 1);\r", r"\(2 rows at \d+, [\d:]+ UTC\)")
        with data.open("a") as file:
            file.write("b\n" + "wide" * 30 + "\nz\na\n")
        self.assertRegex(shell.wait_for(r"\(the first 3 of 5 rows at .*\)"),
                         r"\A  text \| count\n ------\+-------\n"
                         r"\+ a    \|     1\n\+ b    \|     2\n  c    \|     1\n\(")
        shell.type(CTRL_C, r"Canceled.\ntideline>\Z")
        shell.enter(r"\changes")
        shell.type("SUBSCRIBE (SELECT count(*) FROM words);\r", r"mz_timestamp \| mz_diff \| count.* 1 \|     6")

    def test_a_long_result_is_cut_and_says_so(self) -> None:
        shell = self.start()
        shell.enter(r"\limit 2")
        shell.enter(r"\timing")
        shell.enter(r"\format csv")
        self.assertIn("\nn\n1\n1\n(the first 2 of 9 rows)\n", shell.enter("SELECT 1 AS n FROM generate_series(1, 9);"))

    def test_tab_completes_but_a_pasted_tab_is_text(self) -> None:
        shell = self.start()
        shell.enter("CREATE TABLE shipments (weight int);")
        shell.type("SEL\t", r"SELECT\Z")
        shell.type(" wei\t", r"SELECT weight\Z")
        shell.type(" FROM shi\t", r"FROM shipments\Z")
        self.assertIn("(0 rows", shell.enter(";"))
        self.assertIn("\n shi\\t.\n", shell.enter("SELECT 'shi\t.';"))

    def test_history_outlives_the_shell_but_keeps_no_secret(self) -> None:
        shell = self.start("shell", "--workspace", "w.tideline")
        shell.enter("CREATE TABLE t (n int); INSERT INTO t VALUES (41);")
        shell.enter("SELECT n + 1", prompt="     ...>")
        shell.enter("FROM t;")
        shell.enter("SELECT 'password=not-a-real-one';")
        self.assertEqual(shell.leave(), 0)
        history = self.folder / ".local/state/tideline/shell_history"
        self.assertEqual(history.stat().st_mode & 0o077, 0)
        self.assertNotIn("not-a-real-one", history.read_text())
        self.assertIn(" 42\n", self.start("shell", "--workspace", "w.tideline").enter(UP))

    def test_input_from_a_pipe_is_a_script(self) -> None:
        done = subprocess.run([CLI], input="SELECT 1 AS n; SELECT nope", text=True, capture_output=True,
                              env=os.environ | {"HOME": str(self.folder)})
        self.assertEqual((done.returncode, done.stdout), (1, " n\n---\n 1\n"))
        self.assertIn("<stdin>:1:23: error", done.stderr)
