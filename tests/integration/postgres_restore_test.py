"""A source follows a database that is put back from a copy of its files, slot and all."""

import shutil
import subprocess

from upstream import UpstreamTest

FILLER = "CREATE TABLE filler{} AS SELECT generate_series(1, {})"


class PostgresRestoreTest(UpstreamTest):
    def setUp(self) -> None:
        super().setUp()
        self.table("t", "x int")
        self.pg("CREATE PUBLICATION p FOR TABLE t; INSERT INTO t VALUES (1)")
        self.db(f"CREATE SOURCE s FROM POSTGRES CONNECTION '{self.conninfo}' PUBLICATION 'p'")
        self.db("TABLE t")

    def swap(self, save: str, restore: str = "", recovers: bool = False) -> None:
        """With the server stopped, copies its files to one folder, and then takes them from another."""
        data = self.postgres.folder / "data"
        self.pg.close()
        self.postgres.control("stop", "fast")
        subprocess.run(["cp", "-a", data, self.folder / save], check=True)
        if restore:
            shutil.rmtree(data)
            subprocess.run(["cp", "-a", self.folder / restore, data], check=True)
        if recovers:
            (data / "standby.signal").touch()
        self.postgres.control("restart", "fast")
        if recovers:
            self.pg("SELECT pg_promote()")

    def insert(self, value: int) -> None:
        self.pg(f"INSERT INTO t VALUES ({value})")
        self.assert_follows("TABLE t")

    def go_back(self, later: str, recovers: bool = False) -> None:
        self.swap("cold")
        self.insert(2)
        self.kill()
        self.swap("newer", "cold", recovers)
        for statement in later, FILLER.format(1, 20_000):
            self.pg(statement)
        self.restart()
        self.assert_follows("TABLE t")
        self.insert(9)
        self.assertEqual(len(self.slots()), 1)

    def test_when_other_rows_have_been_written_since(self) -> None:
        self.go_back("INSERT INTO t VALUES (3)")

    def test_when_only_other_tables_have_been_written_since(self) -> None:
        self.go_back("SELECT")

    def test_after_a_recovery(self) -> None:
        self.go_back("SELECT", recovers=True)

    def test_when_the_newer_files_are_put_back_in_turn(self) -> None:
        self.go_back("SELECT")
        self.pg(FILLER.format(2, 1))
        self.kill()
        self.swap("abandoned", "newer")
        self.pg(FILLER.format(3, 100_000))
        self.restart()
        self.assert_follows("TABLE t")

    def test_a_crash_needs_no_new_copy(self) -> None:
        slots = self.slots()
        for value in 2, 4:
            self.insert(value)
            self.kill()
            self.pg.close()
            self.postgres.restart("immediate")
            self.restart()
            self.insert(value + 1)
        self.assertEqual(self.slots(), slots)
