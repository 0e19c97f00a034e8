"""Secrets in a real keychain: GNOME Keyring, on a bus of the test's own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from serving import CLI
from sourcing import FakeHttp, Request

BUS = """<busconfig><listen>unix:path={}</listen>
<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>"""


class KeychainTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "XDG_RUNTIME_DIR": str(self.folder),
                            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.folder}/bus"}
        self.environment |= {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        (self.folder / "bus.conf").write_text(BUS.format(self.folder / "bus"))
        bus = self.start("dbus-daemon", "--config-file=bus.conf", "--print-address")
        assert bus.stdout and bus.stdout.readline()
        keyring = self.start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
        assert keyring.stdin
        keyring.stdin.write("dummy-login")
        keyring.stdin.close()
        self.run_program("gdbus", "wait", "--session", "--timeout", "60", "org.freedesktop.secrets")

    def start(self, *command: str) -> "subprocess.Popen[str]":
        process = self.enterContext(subprocess.Popen(command, cwd=self.folder, env=self.environment, text=True,
                                                     stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.addCleanup(process.kill)
        return process

    def run_program(self, *command: str) -> str:
        return subprocess.check_output(command, cwd=self.folder, env=self.environment, text=True)

    def run_sql(self, sql: str) -> str:
        return self.run_program(CLI, "run", "--workspace", "w.tideline", "--format", "csv", "-c", sql)

    def stored(self) -> str:
        return self.run_program("secret-tool", "search", "--all", "xdg:schema", "tideline.Secret")

    def test_a_secret_is_kept_there_alone_until_its_source_is_dropped(self) -> None:
        paths = []

        def refuse(request: Request) -> tuple[int, bytes]:
            paths.append(request.path)
            return 403, b"{}"

        service = self.enterContext(FakeHttp(refuse))
        self.run_sql("CREATE SOURCE s FROM PUBNUB SUBSCRIBE KEY 'dummy-key' CHANNEL 'c'"
                     f" WITH (endpoint = '{service.url}') FORMAT TEXT")
        self.assertIn("secret = dummy-key", self.stored())
        for file in self.folder.rglob("*"):
            self.assertFalse(file.is_file() and b"dummy-key" in file.read_bytes(), file)

        paths.clear()
        watcher = self.start(CLI, "run", "--workspace", "w.tideline", "--format", "json", "-c",
                             "SUBSCRIBE (SELECT error FROM tideline.objects WHERE status = 'stalled')")
        assert watcher.stdout
        self.assertIn("403", watcher.stdout.readline())
        self.assertIn("/dummy-key/", paths[-1])
        watcher.kill()
        watcher.wait()

        self.run_sql("DROP SOURCE s")
        self.assertEqual(self.stored(), "")
