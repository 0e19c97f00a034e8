"""Workspace files on a real disk, under a real program that gets killed."""

import os
import random
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import psycopg

from serving import RunTest, Server
from workspace_editing import edit_workspace

SAMPLES = Path(__file__).parent.parent / "workspaces"
KILL_ROUNDS = int(os.environ.get("TIDELINE_KILL_ROUNDS", "10"))


class WorkspaceTest(RunTest):
    def edit(self, statement: str) -> None:
        edit_workspace(self.file, statement)

    def assert_refused_untouched(self, phrase: str) -> None:
        before = {path: path.read_bytes() for path in self.folder.glob("w.tideline*") if path.stat().st_size}
        result = self.attempt("SELECT 1")
        self.assertEqual(result.returncode, 1)
        self.assertIn(phrase, result.stderr)
        self.assertEqual({path: path.read_bytes() for path in before}, before)

    def test_no_acknowledged_commit_is_lost_to_kill(self) -> None:
        self.run_sql("""
            CREATE TABLE debits (id bigint PRIMARY KEY); CREATE TABLE credits (id bigint);
            CREATE MATERIALIZED VIEW counts AS
              SELECT (SELECT count(*) FROM debits) AS debits, (SELECT count(*) FROM credits) AS credits;
            CREATE SOURCE ticks FROM LOAD GENERATOR COUNTER (TICK INTERVAL '20ms')""")
        acknowledged: set[int] = set()
        latest = 0
        for turn in range(KILL_ROUNDS + 1):
            with Server(self.folder, "--workspace", str(self.file)) as server:
                with psycopg.connect(server.conninfo) as db:
                    stored = {id for id, in db.execute("TABLE debits")}
                    self.assertEqual(acknowledged - stored, set())
                    (debits, credits, now), = db.execute("SELECT *, mz_now() FROM counts")
                    self.assertEqual((debits, credits), (len(stored), len(stored)))
                    self.assertGreaterEqual(now, latest)
                    (ticks, distinct, last), = db.execute(
                        "SELECT count(*), count(DISTINCT counter), max(counter) FROM ticks")
                    self.assertEqual((ticks, distinct), (last, last))
                latest, acknowledged = now, stored
                if turn < KILL_ROUNDS:
                    self.kill_under_load(server, turn, acknowledged)
        self.assertGreaterEqual(len(acknowledged), KILL_ROUNDS)

    def kill_under_load(self, server: Server, turn: int, acknowledged: set[int]) -> None:
        enough = len(acknowledged) + random.Random(turn).randint(1, 300)
        has_enough = threading.Event()

        def write(first: int) -> None:
            try:
                with psycopg.connect(server.conninfo, autocommit=True) as db:
                    for id in range(first, first + 10**6):
                        db.execute(f"BEGIN; INSERT INTO debits VALUES ({id}); INSERT INTO credits VALUES ({id}); END")
                        acknowledged.add(id)
                        if len(acknowledged) >= enough:
                            has_enough.set()
            except psycopg.OperationalError:
                pass

        writers = [threading.Thread(target=write, args=((turn * 4 + n) * 10**6,)) for n in range(4)]
        for writer in writers:
            writer.start()
        self.assertTrue(has_enough.wait(60))
        server.kill()
        for writer in writers:
            writer.join()

    def test_every_sample_opens_whole(self) -> None:
        samples = sorted(SAMPLES.glob("*.tideline"))
        self.assertTrue(samples)
        for sample in samples:
            shutil.copy(sample, self.file)
            self.assertEqual(self.run_sql(sample.with_suffix(".check.sql").read_text(), "--offline"),
                             sample.with_suffix(".expected.csv").read_text().splitlines())

    def test_a_foreign_file_is_left_alone(self) -> None:
        self.file.write_text("id,name\n" * 100)
        self.assert_refused_untouched("not a Tideline workspace")
        self.file.unlink()
        self.edit("CREATE TABLE mine (x)")
        self.assert_refused_untouched("not a Tideline workspace")

    def test_a_newer_file_is_left_alone(self) -> None:
        self.run_sql("CREATE TABLE t (x int)")
        self.edit("PRAGMA user_version = 999")
        self.assert_refused_untouched("newer version")

    def test_a_damaged_file_is_left_alone(self) -> None:
        self.run_sql("""CREATE TABLE t (x text); INSERT INTO t SELECT md5(generate_series(1, 9000)::text);
                        INSERT INTO t VALUES ('row 4321')""")
        whole = self.file.read_bytes()
        self.file.write_bytes(whole.replace(b"row 4321", b"row 1234"))
        self.assert_refused_untouched("the updates of t at time")
        self.file.write_bytes(whole[:len(whole) // 2])
        self.assert_refused_untouched("is damaged")

    def test_a_change_to_any_saved_value_is_noticed(self) -> None:
        self.run_sql("""CREATE SOURCE s FROM LOAD GENERATOR BANK; CREATE MATERIALIZED VIEW m AS TABLE accounts;
                        TABLE m; CREATE SOURCE hand FROM MANUAL; CALL tideline.emit('hand', '1', 1, 1);
                        CALL tideline.emit('hand', '2', 1, 1)""")
        whole = self.file.read_bytes()
        for table in "header", "clock", "definitions", "bookmarks", "addenda":
            with closing(sqlite3.connect(self.file)) as database:
                columns = [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})") if name != "only"]
            for column in columns:
                with self.subTest(table=table, column=column):
                    with closing(sqlite3.connect(self.file)) as database, database:
                        database.execute(f"UPDATE {table} SET {column} = coalesce({column}, 0) + 4096"
                                         f" WHERE rowid = (SELECT max(rowid) FROM {table})")
                    self.assert_refused_untouched("does not match its checksum")
                self.file.write_bytes(whole)

    def test_a_file_in_use_is_refused(self) -> None:
        with Server(self.folder, "--workspace", str(self.file)):
            self.assertIn("is open in another program", self.attempt("SELECT 1").stderr)
        self.assertEqual(self.run_sql("SELECT 1 AS one"), ["one", "1"])

    def test_a_broken_definition_stops_nothing_else(self) -> None:
        self.run_sql("""
            CREATE TABLE t (x int); INSERT INTO t VALUES (1); CREATE INDEX i ON t (x);
            CREATE VIEW v AS SELECT x FROM t; CREATE MATERIALIZED VIEW m AS TABLE v;
            CREATE TABLE u (y int); INSERT INTO u VALUES (2)""")
        self.edit("UPDATE definitions SET sql = replace(sql, 'y int', 'y blob') WHERE name = 'u'")
        self.edit("UPDATE definitions SET sql = replace(sql, 'x FROM', 'z FROM') WHERE name = 'v'")
        self.assertEqual(self.run_sql("TABLE t; SELECT name FROM tideline.objects WHERE status = 'failed' ORDER BY 1"),
                         ["x", "1", "name", "m", "u", "v"])
        self.assertIn('could not be restored: column "z" does not exist', self.attempt("TABLE v").stderr)

        self.run_sql("CREATE OR REPLACE VIEW v AS SELECT x FROM t")
        self.edit("UPDATE definitions SET sql = replace(sql, 'y blob', 'y int') WHERE name = 'u'")
        self.assertEqual(self.run_sql("TABLE m; TABLE u"), ["x", "1", "y", "2"])

    def test_a_view_keeps_its_history_while_it_is_broken(self) -> None:
        self.run_sql("""
            CREATE SOURCE s (x int) FROM MANUAL; CREATE MATERIALIZED VIEW m AS TABLE s;
            CALL tideline.emit('s', '{"x": 1}', 2, 1); CALL tideline.advance('s', 5); TABLE m;
            CALL tideline.advance('s', 50)""")
        # As compaction leaves an idle view: past the last time that it had work.
        self.edit("UPDATE bookmarks SET since = 20")
        self.edit("UPDATE bookmarks SET since = 10 WHERE id = (SELECT id FROM definitions WHERE name = 'm')")
        self.edit("UPDATE definitions SET sql = replace(sql, 'x int', 'x blob') WHERE name = 's'")
        self.run_sql("CREATE TABLE t (y int)")
        self.edit("UPDATE definitions SET sql = replace(sql, 'x blob', 'x int') WHERE name = 's'")
        self.assertEqual(self.run_sql("TABLE m AS OF 10"), ["x", "1"])

    def test_a_file_source_goes_on_where_it_stopped(self) -> None:
        data = self.folder / "data.csv"
        data.write_text("id\n1\n2\n")
        self.run_sql("CREATE SOURCE s FROM FILE 'data.csv' WITH (tail = true) FORMAT CSV WITH HEADER; TABLE s")
        data.write_text("id\n1\n2\n3\n")
        with Server(self.folder, "--workspace", str(self.file)) as server, psycopg.connect(server.conninfo) as db:
            db.execute("DECLARE c CURSOR FOR SUBSCRIBE (SELECT sum(id) FROM s WHERE id > 0 HAVING max(id) = 3)")
            self.assertEqual(db.execute("FETCH 1 c").fetchall()[0][1:], (1, 6))
