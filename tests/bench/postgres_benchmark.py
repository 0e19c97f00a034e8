"""Measures following PostgreSQL and writing back to it, beside PostgreSQL's own tools. See docs/performance.md."""

import contextlib
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable

from serving import Server
from upstream import BINARIES, Postgres, Sql

VIEW = "SELECT aid % 1000 AS bucket, sum(abalance) AS total FROM pgbench_accounts GROUP BY 1"


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def pgbench(postgres: Postgres, *flags: str) -> subprocess.Popen[str]:
    return subprocess.Popen([BINARIES / "pgbench", *flags, postgres.conninfo()], text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def delay_of_a_commit(pg: Sql) -> float:
    """From its return until the result table shows it."""
    (written,), = pg("UPDATE probe SET n = n + 1 RETURNING n")
    began = time.perf_counter()
    while pg("TABLE probe_result") != [(written,)]:
        time.sleep(0.0005)
    return time.perf_counter() - began


def measure_snapshot(postgres: Postgres, db: Sql, folder: Path) -> None:
    copy = [str(BINARIES / "psql"), "-Xq", "-o", str(folder / "copy"), "-c", "COPY pgbench_accounts TO STDOUT"]
    copies, snapshots = [], []
    for _ in range(5):
        copies.append(seconds(lambda: subprocess.run([*copy, postgres.conninfo()], check=True)))
        create = f"CREATE SOURCE s FROM POSTGRES CONNECTION '{postgres.conninfo()}' PUBLICATION 'accounts'"
        snapshots.append(seconds(lambda: (db(create), db("SELECT count(*) FROM pgbench_accounts"))))
        db("DROP SOURCE s")
    print(f"COPY TO a file {statistics.median(copies):.2f} s, snapshot {statistics.median(snapshots):.2f} s")


def resident_megabytes(server: Server) -> float:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.findall(r"RssAnon:\s+(\d+)", status)[0]) / 1024


def measure_memory(postgres: Postgres, pg: Sql, folder: Path) -> None:
    """After updates, since the rows are indexed by their key only once one needs that."""
    pg("CREATE TABLE keyless AS TABLE pgbench_accounts; ALTER TABLE keyless REPLICA IDENTITY FULL;"
       "CREATE PUBLICATION both_kinds FOR TABLE keyless, pgbench_accounts")
    sizes = []
    for table in "pgbench_accounts", "keyless":
        with Server(folder) as server, contextlib.closing(Sql(server.conninfo)) as db:
            db("SELECT")
            empty = resident_megabytes(server)
            db(f"CREATE SOURCE s FROM POSTGRES CONNECTION '{postgres.conninfo()}' PUBLICATION 'both_kinds'"
               f" FOR TABLES ({table})")
            db(f"SELECT count(*) FROM {table}")
            pg(f"UPDATE {table} SET abalance = abalance + 1 WHERE aid % 100 = 0")
            db("ALTER SOURCE s REFRESH")
            assert db(f"SELECT sum(abalance) FROM {table}") == pg(f"SELECT sum(abalance) FROM {table}")
            sizes.append(resident_megabytes(server) - empty)
    pg("DROP TABLE keyless")
    print(f"memory with a key {sizes[0]:.0f} MB, and without {sizes[1]:.0f} MB: {sizes[0] / sizes[1]:.2f} times")


def measure_write_back(postgres: Postgres, pg: Sql, db: Sql) -> None:
    db(f"CALL epsio.attach('{postgres.conninfo()}')")
    db("CALL epsio.create_view('totals', %s)", VIEW)
    db("CALL epsio.create_view('probe_result', 'TABLE probe')")

    report, _ = pgbench(postgres, "-n", "-c", "4", "-T", "10").communicate()
    rate = re.findall(r"tps = (\d+)", report)[0]
    print(f"after pgbench at its full {rate} transactions/s, caught up in {delay_of_a_commit(pg) * 1000:.0f} ms")

    load = pgbench(postgres, "-n", "-c", "4", "-T", "10", "-R", "500")
    delays = []
    while load.poll() is None:
        delays.append(delay_of_a_commit(pg) * 1000)
        time.sleep(0.02)
    print(f"at 500 transactions/s, commit to result table: median {statistics.median(delays):.1f} ms,"
          f" 95th percentile {statistics.quantiles(delays, n=20)[-1]:.1f} ms")
    delay_of_a_commit(pg)
    pg(f"CREATE MATERIALIZED VIEW refreshed AS {VIEW}")
    refresh = statistics.median(seconds(lambda: pg("REFRESH MATERIALIZED VIEW refreshed")) for _ in range(5))
    print(f"REFRESH MATERIALIZED VIEW {refresh * 1000:.0f} ms")
    assert pg("TABLE totals") == pg("TABLE refreshed")


def main() -> None:
    with contextlib.ExitStack() as stack:
        postgres = Postgres("fsync=on")
        stack.callback(postgres.remove)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        pgbench(postgres, "-i", "-s", "10").communicate()
        pg = Sql(postgres.conninfo())
        pg("CREATE TABLE probe AS SELECT 0 AS n; ALTER TABLE probe REPLICA IDENTITY FULL;"
           "CREATE PUBLICATION accounts FOR TABLE pgbench_accounts")
        measure_memory(postgres, pg, folder)
        db = Sql(stack.enter_context(Server(folder, "--workspace", str(folder / "w.tideline"))).conninfo)
        measure_snapshot(postgres, db, folder)
        measure_write_back(postgres, pg, db)


if __name__ == "__main__":
    main()
