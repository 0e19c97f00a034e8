"""A private PostgreSQL, reachable only through a socket in a temporary folder, and a Tideline beside it."""

import contextlib
import itertools
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, Callable, Optional

import psycopg
from psycopg.conninfo import conninfo_to_dict

from serving import PASSWORD, Server, comes_to, refusal

Rows = list[tuple[Any, ...]]
SCRIPT = Path(__file__).resolve().parents[2] / "resources/scratch-postgres.sh"
BINARIES = Path(os.environ.get("TIDELINE_POSTGRES_BIN") or max(Path("/usr/lib/postgresql").glob("*/bin")))


class Postgres:
    """The scratch server that lessons use, with a superuser `admin`. Only the role `guarded` needs its password."""

    def __init__(self, *settings: str) -> None:
        self.process = subprocess.Popen(["bash", SCRIPT, "max_replication_slots=40", "max_wal_senders=40", *settings],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        said = self.process.stdout.readline()
        if not said.startswith("ready "):
            raise RuntimeError(said + self.process.stdout.read())
        conninfo = said.removeprefix("ready ")
        self.folder = Path(str(conninfo_to_dict(conninfo)["host"]))
        (self.folder / "data/pg_hba.conf").write_text("local all guarded scram-sha-256\nlocal all all trust\n")
        with contextlib.closing(Sql(conninfo)) as owner:
            owner("SELECT pg_reload_conf(); CREATE ROLE admin LOGIN SUPERUSER")

    def restart(self, mode: str) -> None:
        self.control("restart", mode)

    def control(self, action: str, mode: str) -> None:
        subprocess.run([BINARIES / "pg_ctl", action, "-D", "data", "-m", mode, "-l", "recovery.log"],
                       check=True, cwd=self.folder, stdout=subprocess.DEVNULL, user=self.folder.stat().st_uid)

    def remove(self) -> None:
        self.process.communicate()

    def conninfo(self, database: str = "postgres", user: str = "admin") -> str:
        return f"host={self.folder} port=5432 user={user} dbname={database}"


class Sql:
    """Connects again after either side has been killed."""

    def __init__(self, conninfo: str) -> None:
        self.conninfo = conninfo
        self.connection: Optional[psycopg.Connection[tuple[Any, ...]]] = None

    def __call__(self, sql: str, *parameters: object) -> Rows:
        if not self.connection or self.connection.closed:
            self.connection = psycopg.connect(self.conninfo, autocommit=True, prepare_threshold=None)
        cursor = self.connection.execute(sql, parameters or None)
        return sorted(cursor.fetchall(), key=repr) if cursor.description else []

    def outcome(self, sql: str) -> object:
        """The rows, or the message of the error."""
        try:
            return self(sql)
        except psycopg.Error as error:
            return error.diag.message_primary

    def notices(self, sql: str) -> str:
        """Runs it, and gives all that it says."""
        self("SELECT")
        assert self.connection
        said: list[str] = []

        def hear(notice: psycopg.errors.Diagnostic) -> None:
            said.append(notice.message_primary or "")

        self.connection.add_notice_handler(hear)
        self(sql)
        self.connection.remove_notice_handler(hear)
        return "\n".join(said)

    def close(self) -> None:
        if self.connection:
            self.connection.close()


class UpstreamTest(unittest.TestCase):
    """Each test gets a database of its own as `pg`, and a saved workspace as `db`."""

    postgres: Postgres
    databases = itertools.count()
    is_closed = False
    locale = ""  # Options of CREATE DATABASE.

    @classmethod
    def setUpClass(cls) -> None:
        cls.postgres = Postgres()
        cls.addClassCleanup(cls.postgres.remove)
        with contextlib.closing(Sql(cls.postgres.conninfo())) as admin:
            admin(f"CREATE ROLE visitor LOGIN; CREATE ROLE guarded LOGIN SUPERUSER PASSWORD '{PASSWORD}'")

    def setUp(self) -> None:
        self.database = f"d{next(self.databases)}"
        with contextlib.closing(Sql(self.postgres.conninfo())) as admin:
            admin(f"CREATE DATABASE {self.database} TEMPLATE template0 {self.locale}")
        self.conninfo = self.postgres.conninfo(self.database)
        self.pg = self.connect(self.conninfo)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.flags = ["--workspace", str(self.folder / "w.tideline")]
        self.server = Server(self.folder, *self.flags)
        self.addCleanup(self.kill)
        self.db = self.connect(self.server.conninfo)

    def connect(self, conninfo: str) -> Sql:
        return self.enterContext(contextlib.closing(Sql(conninfo)))

    def kill(self) -> None:
        with self.server.process as process:
            self.assertIn(process.poll(), (0,) if self.is_closed else (None, -9))
            process.kill()

    def close(self) -> None:
        """Leaves the workspace's file whole."""
        self.db.close()
        with self.server.process as process:
            process.terminate()
        self.is_closed = True

    def restart(self) -> None:
        if self.server.process.poll() != -9:
            self.kill()
        self.db.close()
        self.server = Server(self.folder, *self.flags)
        self.is_closed = False

    def table(self, name: str, columns: str, rest: str = "") -> None:
        self.pg(f"CREATE TABLE {name} ({columns}) {rest}; ALTER TABLE {name} REPLICA IDENTITY FULL")

    def follow(self, tables: str = "") -> None:
        self.pg("CREATE PUBLICATION p FOR ALL TABLES")
        self.db(f"CREATE SOURCE s FROM POSTGRES CONNECTION '{self.conninfo}' PUBLICATION 'p' {tables}")

    def version(self) -> int:
        return int(self.pg("SHOW server_version_num")[0][0]) // 10_000

    def status(self, name: str = "s") -> object:
        return self.db(f"SELECT status, error FROM tideline.objects WHERE name = '{name}'")

    def assert_equal_once_refreshed(self, *queries: str) -> None:
        """A refresh of source `s` waits for all that PostgreSQL has committed."""
        self.db("ALTER SOURCE s REFRESH")
        for query in queries:
            self.assertEqual(self.db.outcome(query), self.pg(query), query)

    def slots(self) -> Rows:
        return self.pg("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()")

    def assert_comes_to(self, read: Callable[[], object], wanted: object) -> None:
        self.assertEqual(comes_to(read, wanted), wanted)

    def assert_follows(self, query: str) -> None:
        self.assert_comes_to(lambda: self.db.outcome(query), self.pg(query))

    def assert_kept(self, table: str, query: str) -> None:
        self.assert_comes_to(lambda: self.pg.outcome(f"TABLE {table}"), self.pg(query))

    def assert_mentions(self, read: Callable[[], object], phrase: str) -> None:
        comes_to(lambda: phrase in str(read()), True)
        self.assertIn(phrase, str(read()))

    refused = staticmethod(refusal)
