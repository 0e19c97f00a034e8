"""A server of a test's own, on a socket in a temporary folder."""

import contextlib
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any, Callable, ContextManager, Iterator, Optional

import psycopg

CLI = os.environ["TIDELINE_CLI"]
SOCKET_NAME = ".s.PGSQL.6875"
PASSWORD = "not-a-real-password"

# Nothing of the user's own may steer a client elsewhere, or lend it or the server a password.
for variable in [name for name in os.environ if name.startswith("PG") or name == "TIDELINE_PASSWORD"]:
    del os.environ[variable]
os.environ["PGPASSFILE"] = "/nonexistent"


def settings_in(folder: Path) -> dict[str, str]:
    """An environment in which secrets and trust go to files in the test's folder, and never to the user's own."""
    environment = os.environ | {"XDG_CONFIG_HOME": str(folder / "settings")}
    environment.pop("DBUS_SESSION_BUS_ADDRESS", None)
    return environment


class Server:
    """It is accepting connections by the time that it has said how to connect."""

    def __init__(self, folder: Path, *flags: str, password: Optional[str] = None, program: str = CLI) -> None:
        self.socket = folder / SOCKET_NAME
        self.conninfo = f"host={folder} port=6875 user=tideline dbname=tideline"
        environment = settings_in(folder) | ({"TIDELINE_PASSWORD": password} if password else {})
        self.process = subprocess.Popen([program, "serve", "--socket-dir", folder, *flags],
                                        stdout=subprocess.PIPE, text=True, env=environment)
        assert self.process.stdout
        for line in self.process.stdout:
            if line.startswith("Listening on 127.0.0.1:"):
                self.port = int(line.rpartition(":")[2])
            if line.startswith("Connect with"):
                return
        raise RuntimeError(f"the server exited with status {self.process.wait()}")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        stopped_by_test = self.process.returncode is not None
        self.process.terminate()
        self.process.communicate()
        assert stopped_by_test or self.process.returncode == 0, f"status {self.process.returncode}"


def comes_to(read: Callable[[], object], wanted: object) -> object:
    """Two programs agree only once a change has crossed between them, and no frontier says when that is."""
    deadline = time.monotonic() + 60
    while (found := read()) != wanted and time.monotonic() < deadline:
        time.sleep(0.02)
    return found


@contextlib.contextmanager
def refusal(*phrases: str, sqlstate: Optional[str] = None) -> Iterator[None]:
    """What runs inside must fail, with each phrase in its error."""
    try:
        yield
    except psycopg.Error as error:
        assert sqlstate in (None, error.sqlstate), f"{error.sqlstate}: {error}"
        assert all(phrase in str(error) for phrase in phrases), f"{phrases} are not all in: {error}"
    else:
        raise AssertionError("it was not refused")


class RunTest(unittest.TestCase):
    """Each test gets an empty folder, in which it runs scripts and servers."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.file = self.folder / "w.tideline"

    def attempt(self, sql: str, *flags: str, workspace: Optional[str] = "w.tideline"
                ) -> subprocess.CompletedProcess[str]:
        saving = ["--workspace", workspace] if workspace else []
        return subprocess.run([CLI, "run", *saving, *flags, "--format", "csv", "-c", sql], capture_output=True,
                              text=True, check=False, cwd=self.folder, env=settings_in(self.folder))

    def run_sql(self, sql: str, *flags: str, workspace: Optional[str] = "w.tideline") -> list[str]:
        result = self.attempt(sql, *flags, workspace=workspace)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.splitlines()

    def complaint(self, sql: str, *flags: str, workspace: Optional[str] = "w.tideline") -> str:
        result = self.attempt(sql, *flags, workspace=workspace)
        self.assertEqual(result.returncode, 1, result.stdout)
        return result.stderr

    @contextlib.contextmanager
    def serving(self, *flags: str) -> Iterator[tuple[Server, psycopg.Connection[tuple[Any, ...]]]]:
        with Server(self.folder, "--workspace", str(self.file), *flags) as server:
            with contextlib.closing(psycopg.connect(server.conninfo, autocommit=True)) as connection:
                yield server, connection


class ServerTest(unittest.TestCase):
    """Each test gets an empty database, on a socket and a loopback port, and a connection to it."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.server = self.enterContext(Server(self.folder, "--listen", "127.0.0.1:0", password=PASSWORD))
        self.db = self.connect()

    def connect(self, **settings: Any) -> psycopg.Connection[tuple[Any, ...]]:
        connection = psycopg.connect(self.server.conninfo, autocommit=True, **settings)
        self.addCleanup(connection.close)
        return connection

    def rows(self, sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
        return self.db.execute(sql, parameters or None).fetchall()

    def refused(self, sqlstate: str, *phrases: str) -> ContextManager[None]:
        return refusal(*phrases, sqlstate=sqlstate)
