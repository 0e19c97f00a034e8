"""A real Flink, in a process of its own that listens only on loopback."""

import subprocess
from pathlib import Path

from sourcing import installed

TESTS = Path(__file__).resolve().parent.parent


def run_on_flink(script: str, folder: Path) -> None:
    """Runs the script to its end, at parallelism 2. The benchmark's driver is compiled too, to lint it."""
    classes = ":".join(map(str, [folder, *sorted(installed("flink/pyflink/lib", "micromamba").glob("*.jar"))]))
    (folder / "flink.sql").write_text(script)
    # Flink's jars name others that are not there, and use annotations that are not either.
    subprocess.run(["javac", "-Xlint:all,-path,-classfile", "-Werror", "-proc:none", "-cp", classes, "-d", folder,
                    TESTS / "export/RunFlinkScript.java", TESTS / "bench/TimeOnFlink.java"], check=True)
    subprocess.run(["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", f"-Djava.io.tmpdir={folder}",
                    "-Dfile.encoding=UTF-8", "--add-opens=java.base/java.util=ALL-UNNAMED", "-cp", classes,
                    "RunFlinkScript", "flink.sql"], cwd=folder, check=True)
