"""Starting and stopping, the socket's permissions, and passwords."""

import signal
import stat
import subprocess
import tempfile
import unittest
from pathlib import Path

import psycopg

from serving import CLI, PASSWORD, SOCKET_NAME, Server, refusal


class ServeTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_refuses(self, phrase: str, *flags: str) -> None:
        done = subprocess.run([CLI, "serve", "--socket-dir", self.folder, *flags], capture_output=True, text=True)
        self.assertGreater(done.returncode, 0)
        self.assertIn(phrase, done.stderr)

    def log_in(self, server: Server, password: str) -> None:
        psycopg.connect(host="127.0.0.1", port=server.port, user="anyone", password=password).close()

    def test_the_socket_is_private_and_goes_on_a_signal(self) -> None:
        for stop in (signal.SIGINT, signal.SIGTERM):
            with Server(self.folder) as server, psycopg.connect(server.conninfo) as db:
                self.assertEqual(stat.S_IMODE(server.socket.stat().st_mode), 0o600)
                db.execute("CREATE TABLE t (a int); COMMIT; BEGIN; DECLARE c CURSOR FOR SUBSCRIBE t")
                server.process.send_signal(stop)
                self.assertEqual(server.process.wait(), 0)
                self.assertFalse(server.socket.exists())
                db.close()

    def test_only_a_stale_socket_is_replaced(self) -> None:
        with Server(self.folder) as first:
            self.assert_refuses("another server")
            psycopg.connect(first.conninfo).close()
            first.process.kill()
            first.process.wait()
        with Server(self.folder) as second:
            psycopg.connect(second.conninfo).close()
        (self.folder / SOCKET_NAME).write_text("precious")
        self.assert_refuses("not a socket")

    def test_bad_flags(self) -> None:
        self.assert_refuses("needs a password", "--listen", "127.0.0.1:0")
        self.assert_refuses("HOST:PORT", "--listen", "127.0.0.1:70000")
        self.assert_refuses("HOST:PORT", "--listen", "127.0.0.1")
        self.assert_refuses("No such file", "--workspace", str(self.folder / "missing" / "a.tideline"))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_wrong_password_lets_no_one_in(self) -> None:
        with Server(self.folder, "--listen", "127.0.0.1:0", password=PASSWORD) as server:
            for wrong in ("x", PASSWORD[:-1], PASSWORD + " ", PASSWORD.upper()):
                with refusal("password authentication failed"):
                    self.log_in(server, wrong)
            with refusal("no password supplied"):
                self.log_in(server, "")
            self.log_in(server, PASSWORD)

    def test_a_password_from_a_file_that_clients_normalise(self) -> None:
        password = "ﬁctional-cafe\u0301"
        (self.folder / "password").write_text(password + "\n", encoding="utf-8")
        with Server(self.folder, "--listen", "127.0.0.1:0", "--password-file", str(self.folder / "password")) as server:
            self.log_in(server, password)
