"""What the tests of sources share: a server that can be restarted, waits that end at an event, and fakes."""

import contextlib
import http.server
import os
import re
import socket
import sqlite3
import tempfile
import threading
import unittest
from pathlib import Path
from typing import Any, Callable, Mapping, NamedTuple

import psycopg

from serving import Server, refusal
from workspace_editing import edit_workspace

# Nothing of the user's own may lend a source credentials, or send it anywhere but to the test's servers.
for variable in [name for name in os.environ if name.startswith(("AWS_", "DBUS_")) or name.lower().endswith("_proxy")]:
    del os.environ[variable]


def installed(path: str, installer: str) -> Path:
    found = Path(os.environ["TIDELINE_SERVICES"], path)
    if not found.exists():
        reason = f"{found} is missing; install-services.sh needs {installer} for it"
        raise RuntimeError(reason) if os.environ.get("CI") else unittest.SkipTest(reason)
    return found


class Request(NamedTuple):
    path: str
    headers: dict[str, str]
    body: bytes


class FakeHttp(http.server.ThreadingHTTPServer):
    """Answers each request with the status and body that `answer` gives, and with `headers`."""

    def __init__(self, answer: Callable[[Request], tuple[int, bytes]], headers: Mapping[str, str] = {}) -> None:
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, reply = answer(Request(self.path, dict(self.headers.items()), body))
                self.send_response(status)
                for name, value in {**headers, "Content-Length": str(len(reply))}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply)

            do_POST = do_GET

            def log_message(self, *_: Any) -> None:
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A source that is dropped hangs up."""

    def __exit__(self, *_: Any) -> None:
        self.shutdown()
        self.server_close()


class SourceTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ["XDG_CONFIG_HOME"] = str(self.folder / "settings")
        os.environ["AWS_SHARED_CREDENTIALS_FILE"] = str(self.folder / "credentials")
        self.start()

    def start(self) -> None:
        self.server = self.enterContext(Server(self.folder, "--workspace", str(self.folder / "w.tideline")))
        self.db = self.enterContext(psycopg.connect(self.server.conninfo, autocommit=True))
        self.db.execute("SET statement_timeout = '60s'")

    def crash(self) -> None:
        self.db.close()
        self.server.process.kill()
        self.server.process.wait()

    def spend_closed(self, milliseconds: int) -> None:
        """Makes the real times in the sources' positions that much older. The server must have crashed."""
        def earlier(time: re.Match[str]) -> str:
            return str(int(time[0]) - milliseconds)

        path = self.folder / "w.tideline"
        with contextlib.closing(sqlite3.connect(path)) as file:
            saved = file.execute("SELECT id, CAST(position AS text) FROM bookmarks WHERE position NOTNULL").fetchall()
        for source, position in saved:
            aged = re.sub(r"\b\d{13}\b", earlier, position)
            edit_workspace(path, f"UPDATE bookmarks SET position = x'{aged.encode().hex()}' WHERE id = {source}")

    def unserved_address(self) -> str:
        """A port of the test's own, on which nothing answers."""
        holder = self.enterContext(socket.socket())
        holder.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{holder.getsockname()[1]}"

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.db.execute(sql).fetchall()

    def column(self, sql: str) -> list[Any]:
        return [row[0] for row in self.rows(sql)]

    def first_to_appear(self, query: str) -> tuple[Any, ...]:
        """Waits until the query has a row."""
        with self.db.transaction():
            self.db.execute(f"DECLARE awaited CURSOR FOR SUBSCRIBE ({query})")
            return self.db.execute("FETCH 1 awaited", prepare=False).fetchall()[0][2:]

    def await_count(self, source: str, count: int) -> None:
        self.first_to_appear(f"SELECT count(*) FROM {source} HAVING count(*) >= {count}")

    def await_status(self, source: str, status: str) -> str:
        """Gives the cause that comes with it."""
        return str(self.first_to_appear(
            f"SELECT error FROM tideline.objects WHERE name = '{source}' AND status = '{status}'")[0])

    def await_error(self, source: str, *phrases: str) -> None:
        with refusal(*phrases):
            self.first_to_appear(f"SELECT count(*) FROM {source} HAVING count(*) < 0")

    def assert_hidden(self, secret: str) -> None:
        self.assertNotIn(secret, str(self.rows("SELECT * FROM tideline.objects")))
        for file in self.folder.glob("w.tideline*"):
            self.assertNotIn(secret.encode(), file.read_bytes())
