"""SQLite sources, following a file that the sqlite3 program writes."""

import subprocess
from datetime import date
from decimal import Decimal

from serving import comes_to, refusal
from sourcing import SourceTest


class SqliteTest(SourceTest):
    def write(self, sql: str, name: str = "other.db") -> None:
        subprocess.run(["sqlite3", "-init", "/dev/null", "-bail", "-cmd", ".timeout 5000", self.folder / name],
                       input=sql, text=True, check=True, stdout=subprocess.DEVNULL)

    def statement(self, clauses: str = "", name: str = "other.db") -> str:
        return f"CREATE SOURCE s FROM SQLITE '{self.folder / name}' {clauses}"

    def test_each_commit_arrives_whole(self) -> None:
        for mode in "wal", "delete":
            self.write(f"PRAGMA page_size = 1024; PRAGMA journal_mode = {mode}; CREATE TABLE a (n int);"
                       " CREATE TABLE b (n int); INSERT INTO a VALUES (0); INSERT INTO b VALUES (0);", mode)
            self.db.execute(self.statement("WITH (poll_interval = '1ms')", mode))
            start = self.column("SELECT mz_now() FROM a")[0]
            self.write("PRAGMA synchronous = off;" +
                       "BEGIN; UPDATE a SET n = n + 1; UPDATE b SET n = n - 1; COMMIT;\n" * 2000, mode)
            self.first_to_appear("SELECT n FROM a WHERE n = 2000")
            end = self.column("SELECT mz_now() FROM a")[0]
            changes = self.rows(f"SUBSCRIBE (SELECT a.n + b.n FROM a, b) AS OF {start} UP TO {int(end) + 1}")
            self.assertEqual([change[1:] for change in changes], [(1, 0)])
            self.db.execute("DROP SOURCE s CASCADE")

    def test_types_and_chosen_tables(self) -> None:
        self.write("CREATE TABLE Things (Id INTEGER PRIMARY KEY, name VARCHAR(9), weight REAL, price DECIMAL(9, 2),"
                   " ok BOOLEAN, photo BLOB, day DATE, anything); CREATE TABLE unwanted (x);"
                   " INSERT INTO Things VALUES (1, 'é', 0.1 + 0.2, 1.25, 1, x'00ff', '2024-02-29', 7);")
        self.db.execute(self.statement("FOR TABLES (things AS t)"))
        self.assertEqual(self.rows("SELECT * FROM t"),
                         [(1, "é", 0.1 + 0.2, Decimal("1.25"), True, b"\0\xff", "2024-02-29", "7")])
        self.db.execute("DROP SOURCE s CASCADE")
        self.db.execute(self.statement("FOR TABLES (things (id, day date))"))
        self.assertEqual(self.rows("SELECT * FROM things"), [(1, date(2024, 2, 29))])

    def test_catches_up_after_a_crash_and_a_replacement(self) -> None:
        self.write("CREATE TABLE t (n int); INSERT INTO t VALUES (1), (1), (2);")
        self.db.execute(self.statement())
        self.assertEqual(self.column("SELECT n FROM t ORDER BY n"), [1, 1, 2])
        self.crash()
        (self.folder / "other.db").unlink()
        self.start()
        self.assertIn("No such file", self.await_status("s", "stalled"))
        self.assertEqual(self.column("SELECT n FROM t ORDER BY n"), [1, 1, 2])
        self.write("CREATE TABLE t (n int); INSERT INTO t VALUES (1), (3);", "new.db")
        (self.folder / "new.db").rename(self.folder / "other.db")
        self.first_to_appear("SELECT n FROM t WHERE n = 3")
        self.assertEqual(self.column("SELECT n FROM t ORDER BY n"), [1, 3])

    def test_notices_a_file_that_is_copied_over_it(self) -> None:
        for mode in "wal", "delete":
            for name, value in (mode, 1), (f"{mode}.new", 2):
                self.write(f"PRAGMA journal_mode = {mode}; CREATE TABLE t AS SELECT {value} AS n", name)
            self.db.execute(self.statement(name=mode))
            self.assertEqual(self.column("TABLE t"), ["1"])
            with (self.folder / mode).open("r+b") as file:
                file.write((self.folder / f"{mode}.new").read_bytes())
            self.assertEqual(comes_to(lambda: self.column("TABLE t"), ["2"]), ["2"])
            self.db.execute("DROP SOURCE s CASCADE")

    def test_errors_last_as_long_as_their_cause(self) -> None:
        self.write("CREATE TABLE t (id int, n int); INSERT INTO t VALUES (1, 1);")
        self.db.execute(self.statement("WITH (volatility = 'nonvolatile')"))
        self.assertEqual(self.rows("SELECT * FROM t"), [(1, 1)])
        for harm, cause, repair in [
                ("INSERT INTO t VALUES (2, 'x')", 'column "n" where "id" is 2', "DELETE FROM t WHERE id = 2"),
                ("ALTER TABLE t RENAME n TO m", "no such column", "ALTER TABLE t RENAME m TO n"),
                ("UPDATE t SET n = 5", "declared nonvolatile", "UPDATE t SET n = 1")]:
            self.write(harm)
            self.await_error("t", cause)
            self.await_status("s", "stalled")
            self.write(repair)
            self.await_status("s", "running")
            self.assertEqual(self.rows("SELECT * FROM t"), [(1, 1)])

    def test_refusals(self) -> None:
        with refusal("No such file"):
            self.db.execute(self.statement())
        (self.folder / "text").write_text("not a database, but long enough to be taken for one" * 9)
        with refusal("not a database"):
            self.db.execute(self.statement(name="text"))
        self.write("CREATE TABLE things (n int)")
        with refusal('Did you mean "things"'):
            self.db.execute(self.statement("FOR TABLES (thing)"))
        with refusal('no column "m"'):
            self.db.execute(self.statement("FOR TABLES (things (m))"))
