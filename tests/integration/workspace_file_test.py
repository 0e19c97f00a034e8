"""What people do to the one file that they see: they copy, rename, restore, delete and share it."""

import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

from serving import RunTest, comes_to, refusal

SAMPLES = Path(__file__).parent.parent / "workspaces"
COUNT = "SELECT count(*) FROM t"


class WorkspaceFileTest(RunTest):
    def setUp(self) -> None:
        super().setUp()
        self.run_sql("CREATE TABLE t AS SELECT generate_series(1, 100) AS n")

    def outcome(self, workspace: str = "w.tideline") -> tuple[str, str]:
        """How many rows it has, and what was said on opening it."""
        result = self.attempt(COUNT, workspace=workspace)
        return "".join(result.stdout.split()[1:]), result.stderr

    def files(self) -> list[str]:
        return sorted(path.name for path in self.folder.glob("*.tideline*"))

    def test_commits_follow_a_rename(self) -> None:
        for is_killed in False, True:
            with self.subTest(is_killed=is_killed), self.serving() as (server, db):
                db.execute("INSERT INTO t VALUES (0)")
                self.file = self.file.rename(self.folder / f"{is_killed}.tideline")
                db.execute("INSERT INTO t VALUES (0)")
                self.assertIn("open in another program", self.outcome(self.file.name)[1])
                if is_killed:
                    server.kill()
        self.assertEqual(self.outcome(self.file.name), ("104", ""))
        self.assertEqual(self.files(), [self.file.name])

    def test_a_copy_of_an_open_file_is_whole_or_says_that_it_may_not_be(self) -> None:
        def copy() -> tuple[str, str]:
            shutil.copy(self.file, self.folder / "copy.tideline")
            return self.outcome("copy.tideline")

        with self.serving() as (_, db):
            self.assertEqual(copy(), ("100", ""))
            db.execute("INSERT INTO t VALUES (0)")
            rows, said = copy()
            self.assertTrue(rows == "101" or "may lack its latest commits" in said, (rows, said))
            self.assertEqual(comes_to(copy, ("101", "")), ("101", ""))

    def test_a_file_moved_after_a_crash_fetches_its_log(self) -> None:
        with self.serving() as (server, db):
            db.execute(f"CREATE SINK k FROM t INTO FILE '{self.folder}/out' FORMAT CSV; INSERT INTO t VALUES (0)")
            server.kill()
        self.file.rename(self.folder / "moved.tideline")
        self.assertEqual(self.outcome("moved.tideline"), ("101", ""))

    def test_a_new_workspace_leaves_the_log_of_one_that_was_renamed_after_a_crash(self) -> None:
        for rows, name in enumerate(["first.tideline", "second.tideline"], 1):
            self.file.unlink()
            with self.serving() as (server, db):
                db.execute(f"CREATE TABLE t AS SELECT generate_series(1, {rows}) AS n")
                server.kill()
            self.file.rename(self.folder / name)
            self.assertIn("was left by another of that name", self.attempt("SELECT 1").stderr)
        self.assertEqual([self.outcome("first.tideline"), self.outcome("second.tideline")], [("1", ""), ("2", "")])
        self.assertEqual(self.files(), ["first.tideline", "second.tideline", "w.tideline"])

    def test_a_backup_is_not_given_the_log_of_a_later_crash(self) -> None:
        self.run_sql("CREATE TABLE t AS SELECT 1", workspace="other.tideline")
        backups = {"100": self.file.read_bytes(), "1": (self.folder / "other.tideline").read_bytes()}
        for rows, backup in backups.items():
            with self.serving() as (server, db):
                db.execute("DELETE FROM t")
                server.kill()
            self.file.write_bytes(backup)
            found, said = self.outcome()
            self.assertEqual(found, rows)
            self.assertIn("was left by another copy", said)

    def test_a_backup_of_the_first_format_is_not_given_a_later_log(self) -> None:
        shutil.copy(SAMPLES / "version1.tideline", self.file)
        with self.serving() as (server, db):
            db.execute("DROP TABLE compressed")
            server.kill()
        shutil.copy(SAMPLES / "version1.tideline", self.file)
        self.assertEqual(self.run_sql("SELECT count(*) FROM compressed"), ["count", "900"])

    def test_a_log_of_the_first_format_is_not_applied_in_silence(self) -> None:
        old = shutil.copy(SAMPLES / "version1.tideline", self.folder / "old")
        with closing(sqlite3.connect(old, isolation_level=None)) as database:
            database.executescript("PRAGMA journal_mode = WAL; UPDATE clock SET horizon = horizon + 1")
            for suffix in "", "-wal":
                shutil.copy(f"{old}{suffix}", f"{self.file}{suffix}")
        self.assertIn("a log that version 0.1 left", self.attempt("SELECT 1").stderr)
        self.assertEqual(self.attempt("SELECT 1").stderr, "")

    def test_no_commit_goes_to_a_file_that_was_deleted_or_overwritten(self) -> None:
        backup = self.file.read_bytes()
        for number, is_overwritten in enumerate([False, True]):
            self.file.write_bytes(backup)
            with self.serving() as (_, db):
                db.execute("INSERT INTO t VALUES (0)")
                if is_overwritten:
                    self.file.write_bytes(backup)
                else:
                    self.file.unlink()
                with refusal("deleted or replaced", "tideline.save"):
                    db.execute("INSERT INTO t VALUES (0)")
                db.execute(f"CALL tideline.save('{self.folder}/{number}.tideline')")
                db.execute("INSERT INTO t VALUES (0)")
            self.assertEqual(self.outcome(f"{number}.tideline"), ("102", ""))
        self.assertEqual(self.outcome()[0], "100")

    def test_a_workspace_is_never_taken_for_a_data_file(self) -> None:
        self.run_sql("CREATE TABLE t (n int)", workspace="closed.tideline")
        (self.folder / "link").symlink_to(self.file)
        with self.serving() as (_, db):
            db.execute("INSERT INTO t VALUES (0)")
            for name in "w.tideline", "w.tideline-wal", "link", "closed.tideline":
                for statement in ("COPY t TO '{}'", "COPY t FROM '{}'", "CREATE SOURCE s FROM FILE '{}' FORMAT TEXT",
                                  "CREATE SINK k FROM t INTO FILE '{}' WITH (overwrite = true) FORMAT CSV"):
                    with refusal("Tideline workspace"):
                        db.execute(statement.format(name))
            self.assertIn("open in another program", self.outcome()[1])
            with closing(sqlite3.connect(self.file, timeout=0)) as other:
                self.assertRaisesRegex(sqlite3.OperationalError, "locked", other.execute, "DELETE FROM updates")
        self.assertEqual(self.outcome(), ("101", ""))

    def test_the_file_is_private(self) -> None:
        self.assertEqual(stat.S_IMODE(self.file.stat().st_mode), 0o600)
        shutil.copy(SAMPLES / "version1.tideline", self.file)
        self.file.chmod(0o644)
        self.run_sql("SELECT 1")
        self.assertEqual(stat.S_IMODE(self.file.stat().st_mode), 0o600)

    def test_dropped_rows_leave_no_trace(self) -> None:
        self.run_sql("""CREATE TABLE pay AS SELECT 'SALARY' || md5(i::text) AS s FROM generate_series(1, 5000) i;
                        CREATE MATERIALIZED VIEW highest AS SELECT max(s), 'SALARY' AS label FROM pay; TABLE highest""")
        self.assertIn(b"SALARY", self.file.read_bytes())
        self.run_sql("DROP TABLE pay CASCADE")
        self.assertNotIn(b"SALARY", self.file.read_bytes())

    def test_deleted_rows_go_with_their_history(self) -> None:
        self.run_sql("CREATE TABLE pay (s text); INSERT INTO pay SELECT generate_series(1, 50000)")
        self.run_sql("INSERT INTO pay VALUES ('SALARY'); ALTER SYSTEM SET clock = 'manual'")
        self.assertIn(b"SALARY", self.file.read_bytes())
        with self.serving() as (_, db):
            db.execute("DELETE FROM pay WHERE s = 'SALARY'")
            db.execute("CALL tideline.step('2 minutes')")
            self.assertFalse(comes_to(lambda: b"SALARY" in self.file.read_bytes(), False))
        self.assertNotIn(b"SALARY", self.file.read_bytes())

    def test_migration_removes_what_the_first_format_left_in_free_pages(self) -> None:
        shutil.copy(SAMPLES / "version1.tideline", self.file)
        with closing(sqlite3.connect(self.file, isolation_level=None)) as database:
            database.executescript("PRAGMA secure_delete = OFF; INSERT INTO updates VALUES (0, 0, 0, '"
                                   + "SALARY" * 9000 + "'); DELETE FROM updates WHERE id = 0")
        self.assertIn(b"SALARY", self.file.read_bytes())
        self.run_sql("SELECT 1")
        self.assertNotIn(b"SALARY", self.file.read_bytes())
