"""Exports on a standalone Flink cluster with two task managers, and `verify` there and on a Flink of its own."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections import Counter
from decimal import Decimal
from pathlib import Path

from flink import ask, flink_home, standalone_cluster, unused_port
from serving import CLI, comes_to
from shop import EVENT_TIME, REWRITES, changes_for_rewrites, counted, export, results_of
from sourcing import SourceTest

# Flink has no type for the opening time, which its table must then pass over in the sink's records.
DESKS = """
CREATE TABLE desks (number text, opens time, rent text);
INSERT INTO desks VALUES ('7', '8:00', '3,5'), (' +12 ', NULL, ' -0,125 '), ('7', '9:00', '3,5'), ('8', NULL, '1,5e2'),
    ('9', NULL, NULL), ('10', NULL, '+,005'), ('Total', NULL, '156,875');
CREATE MATERIALIZED VIEW numbered_desks AS
    SELECT number::int, replace(rent, ',', '.')::numeric(8, 2) AS rent, replace(rent, '5', number) AS mixed
    FROM desks WHERE number <> 'Total';
"""
# Flink joins two pings that are exactly the gap apart, and has no NaN in a decimal.
TROUBLE = """
CREATE TABLE pings (at timestamp, code text, WATERMARK FOR at AS at);
INSERT INTO pings VALUES ('2026-01-01 09:00', 'NaN'), ('2026-01-01 09:01', '1'), ('2026-01-01 10:00', '2');
CREATE MATERIALIZED VIEW bursts AS
    SELECT window_start, count(*) FROM SESSION(pings, at, INTERVAL '1 minute') GROUP BY 1, window_end
    EMIT ON WINDOW CLOSE;
CREATE VIEW codes AS SELECT code::numeric FROM pings;
CREATE VIEW "it's `fine`" AS SELECT count(*), E'a;\\n--b' AS note FROM pings;
"""
cluster = ""


def setUpModule() -> None:
    global cluster
    cluster = unittest.enterModuleContext(standalone_cluster())


def try_submit(folder: Path, *options: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["bash", folder / "submit.sh", cluster, *options], capture_output=True, text=True,
                          env={**os.environ, "FLINK_HOME": str(flink_home())})


def submit(folder: Path, *options: str) -> str:
    done = try_submit(folder, "--wait", *options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def net_rows(folder: Path, view: str) -> Counter[tuple[object, ...]]:
    rows: Counter[tuple[object, ...]] = Counter()
    for part in folder.glob(f"**/{view}/part-*"):
        for change in (json.loads(line, parse_float=Decimal) for line in part.read_text().splitlines()):
            [row] = counted([(change["after"] or change["before"]).values()])
            rows[row] += 1 if change["after"] else -1
    return rows


class ClusterTest(SourceTest):
    def test_gives_the_same_rows_after_deletes(self) -> None:
        """It is fed by the sinks that the script itself names."""
        self.db.execute(REWRITES + DESKS)
        exported = export(self.rows, "flink-cluster")
        self.assertEqual(exported.left_out, {})
        (self.folder / "changes").mkdir()
        for name, text in exported.files.items():
            (self.folder / name).write_text(text)
        for feed in re.findall(r"-- In Tideline: (.*);", exported.files["job.sql"]):
            self.db.execute(feed.replace("'changes/", f"'{self.folder}/changes/"))
        for change in changes_for_rewrites():
            self.db.execute(change)
            self.db.execute("CALL tideline.flush()")
        self.assertIn('"op":"d"', (self.folder / "changes/orders.json").read_text())

        job = submit(self.folder)
        self.assertEqual(ask(cluster, f"jobs/{job}/exceptions")["exceptionHistory"]["entries"], [])
        self.assertGreater(ask(cluster, f"jobs/{job}/checkpoints")["counts"]["completed"], 0)
        self.assertTrue((self.folder / "checkpoints" / job).is_dir())
        for view in results_of(REWRITES + DESKS):
            with self.subTest(view):
                rows = counted(self.rows(f"TABLE {view}"))
                self.assertTrue(rows)
                self.assertEqual(net_rows(self.folder / "results", view), rows)

    def test_a_job_that_goes_on_shows_its_rows_and_restarts(self) -> None:
        """A watched folder stands in for Kafka, whose connector does not come with Flink."""
        self.db.execute(f"CREATE SOURCE clicks (page text) FROM KAFKA BROKER '127.0.0.1:{unused_port()}' TOPIC 'c'"
                        " FORMAT JSON")
        self.db.execute("CREATE VIEW pages AS SELECT page FROM clicks; CREATE VIEW numbers AS SELECT page::int"
                        " FROM pages; CREATE VIEW fixed AS SELECT 7")
        watched = """    'connector' = 'filesystem',
    'path' = 'topic',
    'format' = 'json',
    'source.monitor-interval' = '1 s'"""
        for name, text in export(self.rows, "flink-cluster").files.items():
            (self.folder / name).write_text(re.sub(r"    'connector' = 'kafka'.*?(?=\n\);)", watched, text, flags=re.S))
        (self.folder / "topic").mkdir()
        (self.folder / "topic/first").write_text('{"page": "3"}\n')

        ending, lasting = try_submit(self.folder).stdout.split()
        self.addCleanup(ask, cluster, f"jobs/{lasting}?mode=cancel", "PATCH")
        self.assertEqual(comes_to(lambda: ask(cluster, f"jobs/{ending}")["state"], "FINISHED"), "FINISHED")
        self.assertEqual(net_rows(self.folder / "results", "fixed"), {(7,): 1})
        self.assertEqual(comes_to(lambda: net_rows(self.folder / "results", "numbers"), {(3,): 1}), {(3,): 1})

        (self.folder / "second").write_text('{"page": "home"}\n')
        (self.folder / "second").rename(self.folder / "topic/second")
        self.assertTrue(comes_to(lambda: ask(cluster, f"jobs/{lasting}/checkpoints")["counts"]["restored"] > 0, True))
        self.assertEqual(net_rows(self.folder / "results", "numbers"), {(3,): 1})


class CommandsTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="it's a folder ")))
        self.cli("run", "-c", EVENT_TIME + TROUBLE).check_returncode()

    def cli(self, command: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([CLI, command, "--workspace", "w.tideline", *arguments], cwd=self.folder, text=True,
                              capture_output=True, env={**os.environ, "FLINK_HOME": str(flink_home())})

    def test_an_exported_folder_has_the_present_rows(self) -> None:
        self.cli("export", "--dialect", "flink-cluster", "--output", "job", "so_far").check_returncode()
        shared = self.folder / "shared"
        shutil.copytree(self.folder / "job/changes", shared / "changes")
        for _ in range(2):
            submit(self.folder / "job", "--folder", f"file://{shared}")
        first, second = (net_rows(results, "so_far") for results in (shared / "results").iterdir())
        self.assertEqual(sum(int(str(row[2])) * copies for row, copies in first.items()), 40)
        self.assertEqual(second, first)

    def test_a_job_that_ends_stops_at_a_failure(self) -> None:
        self.cli("export", "--dialect", "flink-cluster", "--output", "job", "codes").check_returncode()
        done = try_submit(self.folder / "job", "--wait")
        self.assertRegex(done.stderr, "The job failed: .*decimal")
        self.assertEqual(done.returncode, 1)
        self.assertEqual(len(ask(cluster, f"jobs/{done.stdout.strip()}/exceptions")["exceptionHistory"]["entries"]), 1)

    def test_verify_runs_on_the_cluster(self) -> None:
        done = self.cli("verify", "--on", "flink", "--cluster", cluster, *results_of(EVENT_TIME))
        self.assertRegex(done.stdout, r"\A(\w+: same, [1-9]\d* rows\n){6}The same on Flink: 6 of 6 views.\n\Z")
        self.assertEqual(done.returncode, 0)
        [job] = [job for job in ask(cluster, "jobs/overview")["jobs"] if job["name"] == "tideline verify"]
        tasks = [task for vertex in ask(cluster, f"jobs/{job['jid']}")["vertices"]
                 for task in ask(cluster, f"jobs/{job['jid']}/vertices/{vertex['id']}")["subtasks"]]
        self.assertEqual(len({task["taskmanager-id"] for task in tasks}), 2)

    def test_verify_on_its_own_flink_tells_the_views_apart(self) -> None:
        done = self.cli("verify", "--on", "flink", "bursts", "codes", '"it\'s `fine`"')
        self.assertIn("bursts: different, with 2 rows only in Tideline and 1 only there", done.stdout)
        self.assertRegex(done.stdout, r"only there +2026-01-01 09:00:00 \| 2\n(.*\n)* +caution: bursts: SESSION")
        self.assertRegex(done.stdout, "codes: failed there: .*decimal")
        self.assertIn("it's `fine`: same, 1 row", done.stdout)
        self.assertEqual(done.returncode, 1)

    def test_verify_says_what_is_missing(self) -> None:
        for arguments, message in [(["--flink-home", "."], "is not Flink's folder"),
                                   (["--cluster", "127.0.0.1"], "by its REST address"),
                                   (["--cluster", f"127.0.0.1:{unused_port()}"], "Connection refused")]:
            with self.subTest(message):
                done = self.cli("verify", "--on", "flink", "codes", *arguments)
                self.assertEqual((done.returncode, done.stdout), (1, ""))
                self.assertIn(message, done.stderr)
