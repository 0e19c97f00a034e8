"""The backslash commands of Debian's psql and of psql 18, which must print what they print for PostgreSQL."""

import subprocess
from pathlib import Path

from sourcing import installed
from upstream import BINARIES, Sql, UpstreamTest

LIBRARY = (Path(__file__).parent / "library.sql").read_text()
# PostgreSQL rewrites the text of an expression, so none of these shows one.
SAME = [r"\d", r"\dt lending.*", r"\d authors_id_seq", r"\d lending.card_numbers", r"\d works", r"\d lending.fines",
        r"\d by_author", r"\di", r"\ds *.*_numbers", r"\df", r"\da", r"\dn l*", r"\dT"]


class DescribeTest(UpstreamTest):
    def shown(self, psql: Path, database: Sql, command: str) -> str:
        done = subprocess.run([psql, "-XA", "-c", command, database.conninfo], capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout.replace("|admin", "|tideline")

    def check(self, psql: Path) -> None:
        self.db(LIBRARY)
        self.pg(LIBRARY)
        for command in SAME:
            with self.subTest(command):
                self.assertEqual(self.shown(psql, self.db, command), self.shown(psql, self.pg, command))
        for command, phrase in [
                (r"\d+ books", "FOREIGN KEY (author) REFERENCES authors(id) ON DELETE CASCADE"),
                (r"\d authors", 'TABLE "books" CONSTRAINT "books_author_fkey"'),
                (r"\d+ lending.loans", "lending.new_loans DEFAULT"),
                (r"\d lending.old_loans", "Partition of: lending.loans"),
                (r"\dD lending.*", "CHECK (VALUE > 1450)"), (r"\dT+ genre", "poetry\nfiction\nhistory"),
                (r"\sf fine", "greatest(days, 0) * rate"), (r"\dt+", "One row for each title"), (r"\l", "tideline")]:
            with self.subTest(command):
                self.assertIn(phrase, self.shown(psql, self.db, command))

    def test_debians(self) -> None:
        self.check(BINARIES / "psql")

    def test_version_18(self) -> None:
        self.check(installed("postgres/bin/psql", "micromamba"))
