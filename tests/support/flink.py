"""A real Flink that listens only on loopback: in one process, or as a standalone cluster."""

import contextlib
import json
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any, Iterator

from sourcing import installed

TESTS = Path(__file__).resolve().parent.parent
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8",
        "--add-opens=java.base/java.util=ALL-UNNAMED"]
# Flink's scripts would work these out, and conda's package has only its jars.
MEMORY = {"task.heap.size": "1g", "task.off-heap.size": "64m", "framework.heap.size": "128m",
          "framework.off-heap.size": "128m", "network.min": "256m", "network.max": "256m", "managed.size": "128m",
          "jvm-metaspace.size": "256m", "jvm-overhead.min": "256m", "jvm-overhead.max": "256m", "segment-size": "4kb"}


def flink_home() -> Path:
    return installed("flink/pyflink/lib", "micromamba").parent


def run_on_flink(script: str, folder: Path) -> None:
    """Runs the script to its end, at parallelism 2. The benchmark's driver is compiled too, to lint it."""
    classes = ":".join(map(str, [folder, *sorted(flink_home().glob("lib/*.jar"))]))
    (folder / "flink.sql").write_text(script)
    # Flink's jars name others that are not there, and use annotations that are not either.
    subprocess.run(["javac", "-Xlint:all,-path,-classfile", "-Werror", "-proc:none", "-cp", classes, "-d", folder,
                    TESTS / "export/RunFlinkScript.java", TESTS / "bench/TimeOnFlink.java"], check=True)
    subprocess.run([*JAVA, f"-Djava.io.tmpdir={folder}", "-cp", classes, "RunFlinkScript", "flink.sql"], cwd=folder,
                   check=True)


def ask(address: str, path: str, method: str = "GET") -> Any:
    request = urllib.request.Request(f"http://{address}/{path}", method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        return json.load(answer)


def unused_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def standalone_cluster() -> Iterator[str]:
    """A job manager, and two task managers with one slot each. Gives its REST address."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        port = unused_port()
        hosts = ("rest.address", "rest.bind-address", "jobmanager.rpc.address", "jobmanager.bind-host",
                 "taskmanager.host", "taskmanager.bind-host")
        settings = {**dict.fromkeys(hosts, "127.0.0.1"), "rest.port": port, "jobmanager.rpc.port": unused_port(),
                    "taskmanager.cpu.cores": 1, "io.tmp.dirs": folder, "heartbeat.timeout": "10 min",
                    "pekko.ask.timeout": "10 min", **{f"taskmanager.memory.{key}": MEMORY[key] for key in MEMORY}}
        (folder / "config.yaml").write_text("".join(f"{key}: {value}\n" for key, value in settings.items()))
        log = stack.enter_context((folder / "log").open("w"))
        processes = []
        for main in "entrypoint.StandaloneSessionClusterEntrypoint", *["taskexecutor.TaskManagerRunner"] * 2:
            processes.append(stack.enter_context(subprocess.Popen(
                [*JAVA, f"-Djava.io.tmpdir={folder}", "-cp", f"{flink_home()}/lib/*",
                 f"org.apache.flink.runtime.{main}", "--configDir", str(folder)], cwd=folder, stdout=log, stderr=log)))
            stack.callback(processes[-1].kill)
        while True:
            if any(process.poll() is not None for process in processes):
                raise RuntimeError((folder / "log").read_text())
            with contextlib.suppress(OSError):
                if ask(f"127.0.0.1:{port}", "overview")["taskmanagers"] == 2:
                    break
            time.sleep(0.2)
        yield f"127.0.0.1:{port}"
