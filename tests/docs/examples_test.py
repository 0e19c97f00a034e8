"""Runs the manual's examples. docs/testing.md says what each kind of block means."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Optional

import psycopg
from psycopg.pq import DiagnosticField

from manual import PAGES, Block, blocks_in
from serving import CLI, Server, comes_to, settings_in
from upstream import Postgres

GIVEN = Path(__file__).resolve().parent / "given"
OUTSIDE_SERVICE = re.compile(r"\b(KAFKA|S3|KINESIS|PUBNUB|REGISTRY)\b", re.I)
CONNINFO = re.compile(r"(CONNECTION\s+|epsio\.attach\()'([^']*)'", re.I)
SYNTAX_ERROR = b"42601"
Connection = psycopg.Connection[tuple[object, ...]]
Table = list[list[str]]


def statements_in(script: str) -> list[str]:
    """The manual ends a line after each statement."""
    return [part.strip() for part in re.split(r";[ \t]*(?:--.*)?$", script, flags=re.M) if part.strip()]


def table_of(cursor: psycopg.Cursor[tuple[object, ...]]) -> Table:
    """The header and the rows, as the server printed them."""
    result = cursor.pgresult
    assert result
    values = [[result.get_value(row, column) for column in range(result.nfields)] for row in range(result.ntuples)]
    return [[column.name for column in cursor.description or []],
            *[["NULL" if value is None else value.decode() for value in row] for row in values]]


class Reader(contextlib.ExitStack):
    """Follows one page, in a folder of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        shutil.copytree(GIVEN, self.folder, dirs_exist_ok=True)
        self.enter_context(contextlib.chdir(self.folder))
        self.postgres: Optional[Postgres] = None
        self.database = self.enter_context(contextlib.ExitStack())
        self.session: Optional[Connection] = None
        self.has_changed_files = False

    def upstream(self, user: str = "admin") -> str:
        if not self.postgres:
            self.postgres = Postgres()
            self.callback(self.postgres.remove)
        return self.postgres.conninfo(user=user)

    def tideline(self) -> Connection:
        if not self.session or self.session.closed:
            self.conninfo = self.database.enter_context(Server(self.folder)).conninfo
            self.session = self.database.enter_context(self.connect(self.conninfo))
        return self.session

    def connect(self, conninfo: str) -> Connection:
        return psycopg.connect(conninfo, autocommit=True, prepare_threshold=None, options="-c statement_timeout=60s")

    def parse(self, statement: str) -> None:
        result = self.tideline().pgconn.prepare(b"", statement.encode())
        assert result.error_field(DiagnosticField.SQLSTATE) != SYNTAX_ERROR, result.error_message.decode()

    def to_private_postgres(self, match: re.Match[str]) -> str:
        user = re.search(r"user=(\w+)", match[2])
        return f"{match[1]}'{self.upstream(user[1] if user else 'admin')}'"

    def execute(self, statement: str) -> Table:
        if OUTSIDE_SERVICE.search(statement):
            self.parse(statement)
            return []
        statement = CONNINFO.sub(self.to_private_postgres, statement)
        session = self.tideline()
        if not re.match(r"(--.*\n)*(SUBSCRIBE|TAIL)\b", statement):
            return table_of(session.execute(statement))
        with session.transaction():
            session.execute(f"DECLARE snapshot CURSOR FOR {statement}")
            header, *rows = (row[2:] for row in table_of(session.execute("FETCH ALL snapshot")))
            return [header, *sorted(rows)]

    def execute_upstream(self, statement: str) -> Table:
        with self.connect(self.upstream()) as connection:
            return table_of(connection.execute(statement))

    def run_sql(self, block: Block) -> None:
        execute = self.execute_upstream if block.kind == "sql upstream" else self.execute
        *first, last = statements_in(block.text)
        for statement in first:
            execute(statement)
        try:
            found = execute(last)
        except psycopg.Error as error:
            assert block.kind == "sql refused", f"{last}\n{error}"
            found = [[str(error.diag.message_primary)]]
        else:
            assert block.kind != "sql refused", f"{last} is not refused"
        if block.shown is None:
            return
        shown = [[cell.strip() for cell in line.split("|")] for line in block.shown.splitlines()
                 if not re.fullmatch(r"[-+| ]+|\(\d+ rows?\)", line)]
        # No frontier says when a source has seen another program's line.
        may_lag = self.has_changed_files and found != shown
        assert (comes_to(lambda: execute(last), shown) if may_lag else found) == shown, f"{last} gives {found}"

    def shell(self, script: str) -> subprocess.CompletedProcess[str]:
        environment = {"PATH": f"{Path(CLI).parent}:{os.environ['PATH']}", "HOME": str(self.folder),
                       "XDG_CONFIG_HOME": settings_in(self.folder)["XDG_CONFIG_HOME"]}
        return subprocess.run(["bash", "-ec", script], env=environment, text=True, timeout=120,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def run_script(self, script: str) -> None:
        done = self.shell(script)
        assert done.returncode == 0, done.stdout
        self.has_changed_files = True

    def run_transcript(self, transcript: str) -> None:
        assert not OUTSIDE_SERVICE.search(transcript) and not CONNINFO.search(transcript), "it would connect"
        self.database.close()
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.M):
            printed = self.shell(command).stdout
            assert printed == shown, f"{command} prints\n{printed}"

    def follow(self, block: Block) -> bool:
        """Whether the block is an example."""
        if block.kind.startswith("sql") or (not block.kind and re.fullmatch(r"[A-Z]+ .*;\s*", block.text, re.S)):
            self.run_sql(block)
        elif block.kind == "sh run":
            self.run_script(block.text)
        elif block.kind == "markdown":
            Path("lesson.md").write_text(block.text)
            self.run_script("tideline-cli demo lesson.md --pause 0")
        elif block.text.startswith("$ ") and not block.text.startswith("$ tideline-cli\n"):  # That would be typed at.
            self.run_transcript(block.text)
        else:  # Commands that cannot be run here may still hold SQL.
            scripts = re.findall(r' -c "([^"]*)"', block.text)
            for statement in statements_in(";\n".join(scripts)):
                self.parse(statement)
            return bool(scripts)
        return True


def follow_page(name: str, page: str) -> int:
    """Gives the number of examples."""
    examples = 0
    with Reader() as reader:
        for kind, file in ("sql upstream", GIVEN / f"{name}.upstream.sql"), ("sql", GIVEN / f"{name}.sql"):
            if file.exists():
                reader.follow(Block(0, kind, file.read_text(), None))
        for block in blocks_in(page):
            try:
                examples += reader.follow(block)
            except (AssertionError, psycopg.Error) as error:
                raise AssertionError(f"{name}.md:{block.line}: {error}") from None
    return examples


class ExamplesTest(unittest.TestCase):
    def test_every_page(self) -> None:
        for page in PAGES:
            with self.subTest(page.name):
                text = page.read_text()
                self.assertGreaterEqual(follow_page(page.stem, text), int("```sql" in text))

    def test_a_wrong_example_is_caught(self) -> None:
        for page, complaint in {
            "```sql\nSELECT nothing;\nSELECT 1;\n```\n": "does not exist",
            "```sql\nSELECT 1 AS n;\n```\n\n```text\nn\n2\n```\n": "gives",
            "```sql\nSUBSCRIBE (SELECT 1 AS n);\n```\n\n```text\nn\n2\n```\n": "gives",
            "```sql refused\nSELECT 1;\n```\n": "is not refused",
            "```sql\nCREATE SOURCE s FROM KAFKA BROKER '127.0.0.1:1' TOPICS 't';\n```\n": "syntax error",
            "Run:\n\n    SELECT 1 / 0;\n": "division by zero",
            "Run:\n\n    $ tideline-cli run --format csv -c 'SELECT 1 AS n'\n    n\n    2\n": "prints",
            'Run:\n\n    tideline-cli run -c "SELEKT 1"\n': "syntax error",
        }.items():
            with self.subTest(page), self.assertRaisesRegex(AssertionError, complaint):
                follow_page("wrong", page)
