"""A workspace changes and drops only what it has made in PostgreSQL."""

import contextlib
import shutil
from typing import Iterator

from serving import Server
from upstream import Sql, UpstreamTest


class PostgresOwnershipTest(UpstreamTest):
    @contextlib.contextmanager
    def opened(self, name: str = "") -> Iterator[Sql]:
        """Another workspace, or a database in memory. The test's own must be closed."""
        flags = ["--workspace", str(self.folder / name), "--trust"] if name else []
        with Server(self.folder, *flags) as server, contextlib.closing(Sql(server.conninfo)) as db:
            yield db

    def copy(self) -> None:
        self.close()
        shutil.copy(self.folder / "w.tideline", self.folder / "copy.tideline")

    def write(self, db: Sql, query: str, options: str = "", name: str = "k") -> None:
        db(f"CREATE OR REPLACE VIEW v AS {query}")
        db(f"CREATE SINK {name} FROM v INTO POSTGRES CONNECTION '{self.conninfo}' TABLE 'result' {options}")
        db("CALL tideline.flush()")

    def test_a_copy_follows_through_a_slot_of_its_own(self) -> None:
        self.table("t", "x int")
        self.pg("INSERT INTO t VALUES (1), (2)")
        self.follow()
        self.db("TABLE t")
        self.copy()
        progress = "SELECT slot_name, confirmed_flush_lsn FROM pg_replication_slots WHERE database = current_database()"
        self.assert_comes_to(lambda: self.pg(progress + " AND active"), [])
        [original] = self.pg(progress)
        seen = set()
        for value in 3, 4:
            self.pg(f"UPDATE t SET x = {value} WHERE x > 1")
            with self.opened("copy.tideline") as copy:
                self.assert_comes_to(lambda: copy("TABLE t"), [(1,), (value,)])
                seen.update(self.slots())
        self.assertEqual(len(seen), 2)
        with self.opened("copy.tideline") as copy:
            copy("DROP SOURCE s")
        self.assertEqual(self.pg(progress), [original])
        self.restart()
        self.assert_follows("TABLE t")

    def test_another_workspace_takes_a_table_only_when_told_to(self) -> None:
        adopting = "WITH (use_existing_table = true)"
        self.write(self.db, "SELECT 1 AS x", adopting)
        self.close()
        for name in "", "other.tideline":
            with self.opened(name) as other, self.refused("belongs to another workspace", "use_existing_table"):
                self.write(other, "SELECT 2 AS x")
        self.assertEqual(self.pg("TABLE result"), [(1,)])
        with self.opened("other.tideline") as other:
            self.write(other, "SELECT 2 AS x", adopting)
        self.restart()
        with self.refused("belongs to another workspace", "create it again"):
            self.db("CALL tideline.flush()")
        self.assertEqual(self.pg("TABLE result"), [(2,)])

    def test_a_copy_leaves_the_table_alone(self) -> None:
        self.write(self.db, "SELECT 1 AS x")
        self.copy()
        with self.opened("copy.tideline") as copy:
            for change in "SELECT", "CREATE OR REPLACE VIEW v AS SELECT 2 AS x":
                copy(change)
                with self.refused("this workspace is a copy", "use_existing_table"):
                    copy("CALL tideline.flush()")
            copy("DROP SINK k")
            with self.refused("belongs to another workspace"):
                self.write(copy, "SELECT 2 AS x")
        self.assertEqual(self.pg("TABLE result"), [(1,)])

    def test_a_script_can_be_run_again_in_memory(self) -> None:
        self.close()
        for value in 1, 2:
            with self.opened() as db:
                self.write(db, f"SELECT {value} AS x")
        for query, name in ("SELECT 3 AS y", "k"), ("SELECT 3 AS x", "another"):
            with self.opened() as db, self.refused("belongs to another workspace"):
                self.write(db, query, name=name)
        self.assertEqual(self.pg("TABLE result"), [(2,)])

    def test_a_table_is_no_longer_taken_over_once_its_database_has_been_saved(self) -> None:
        self.close()
        with self.opened() as db:
            self.write(db, "SELECT 1 AS x")
            db(f"CALL tideline.save('{self.folder}/saved.tideline')")
        with self.opened() as db, self.refused("belongs to another workspace"):
            self.write(db, "SELECT 2 AS x")
        self.assertEqual(self.pg("TABLE result"), [(1,)])

    def test_an_attachment_is_no_longer_taken_over_once_its_database_has_been_saved(self) -> None:
        self.close()
        attach = f"CALL epsio.attach('{self.conninfo}')"
        comment = "SELECT obj_description('epsio'::regnamespace) LIKE '%in memory%'"
        with self.opened() as db:
            db(attach)
            self.assertEqual(self.pg(comment), [(True,)])
            db(f"CALL tideline.save('{self.folder}/saved.tideline')")
            self.assert_comes_to(lambda: self.pg(comment), [(False,)])
        with self.opened() as db, self.refused("another workspace"):
            db(attach)

    def test_a_comment_that_names_no_workspace_is_the_saved_sinks(self) -> None:
        self.write(self.db, "SELECT 1 AS x")
        self.close()
        comment = "SELECT obj_description('result'::regclass)"
        marked = self.pg(comment)
        self.pg("COMMENT ON TABLE result IS 'Kept up to date by Tideline.'; DELETE FROM result")
        with self.opened() as other, self.refused("belongs to another workspace"):
            self.write(other, "SELECT 2 AS x")
        self.restart()
        self.db("CALL tideline.flush()")
        self.assertEqual((self.pg("TABLE result"), self.pg(comment)), ([(1,)], marked))

    def test_an_attachment_stays_with_its_workspace(self) -> None:
        self.table("t", "x int")
        attach = f"CALL epsio.attach('{self.conninfo}')"
        self.db(attach)
        self.db("CALL epsio.create_view('first', 'TABLE t')")
        self.copy()
        self.restart()
        self.table("u", "x int")
        self.db("CALL epsio.create_view('second', 'TABLE u')")
        self.close()

        def upstream() -> object:
            return [self.pg(query) for query in (
                "SELECT tablename FROM pg_publication_tables", "SELECT view_name FROM epsio.views", "TABLE first",
                "SELECT obj_description('epsio'::regnamespace), epsio.is_attended()")]

        self.assert_comes_to(lambda: self.pg("SELECT epsio.is_attended()"), [(False,)])
        before, slots = upstream(), self.slots()
        self.pg("INSERT INTO t VALUES (1)")
        with self.opened("copy.tideline") as copy:
            self.assert_comes_to(lambda: copy("TABLE epsio.first"), [(1,)])
            self.assertIn("this workspace is a copy", str(copy("SELECT message FROM epsio.list_views()")))
            for call in "drop_view('first')", "create_view('third', 'SELECT 1')", "rename_view('first', 'third')":
                with self.refused("this workspace is a copy"):
                    copy(f"CALL epsio.{call}")
            copy("CALL epsio.detach(drop_views => true)")
            with self.refused("belongs to another workspace"):
                copy(attach)
        self.assertEqual((upstream(), self.slots()), (before, slots))
        self.restart()
        self.assert_kept("first", "TABLE t")

    def test_a_view_takes_another_workspaces_table_only_when_told_to(self) -> None:
        self.write(self.db, "SELECT 1 AS x")
        self.close()
        for value in 2, 3:
            with self.opened() as db:
                db(f"CALL epsio.attach('{self.conninfo}')")
                if value == 2:
                    with self.refused("belongs to another workspace"):
                        db("CALL epsio.create_view('result', 'SELECT 0 AS x')")
                db(f"CALL epsio.create_view('result', 'SELECT {value} AS x', true, {value == 2})")
            self.assertEqual(self.pg("TABLE result"), [(value,)])
