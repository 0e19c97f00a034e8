"""The memory budget and a replica's limit, against what the process really takes."""

import contextlib
import re
import sqlite3
from pathlib import Path

import psycopg

from serving import ServerTest, comes_to

BUDGET_MIB = 150


class MemoryTest(ServerTest):
    def peak_mib(self) -> int:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.server.process.pid}/status").read_text())[0]) >> 10

    def status(self, name: str) -> tuple[str, str]:
        [(status, error)] = self.rows("SELECT status, error FROM tideline.objects WHERE name = %s", name)
        return status, error

    def set_budget(self, mib: int = BUDGET_MIB) -> None:
        self.db.execute(f"ALTER SYSTEM SET memory_budget = '{mib}MB'")

    def test_wide_values_are_stopped_near_a_replicas_limit(self) -> None:
        self.db.execute("ALTER CLUSTER main SET (MEMORY LIMIT = '100MB')")
        for query in ("SELECT length(string_agg(repeat('x', 1000000), '')) FROM generate_series(1, 2000)",
                      "SELECT count(DISTINCT repeat(i::text, 1000000)) FROM generate_series(1000, 1500) i",
                      "SELECT mode() WITHIN GROUP (ORDER BY repeat(i::text, 5000)) FROM generate_series(1, 90000) i"):
            with self.subTest(query), self.refused("53200", "replica's 100 MiB"):
                self.db.execute(query)
        self.assertLess(self.peak_mib(), 500)

    def test_a_statement_fails_at_the_budget_and_names_what_holds_it(self) -> None:
        self.set_budget()
        self.db.execute("CREATE TABLE hoard AS SELECT repeat(i::text, 1000) FROM generate_series(1000, 6000) i")
        with self.refused("53200", "memory budget", "held by hoard"):
            self.db.execute("SELECT DISTINCT repeat(i::text, 500) FROM generate_series(1, 10000000) i")
        with self.refused("53200", "memory budget"), self.db.cursor().copy("COPY hoard FROM STDIN") as copy:
            for _ in range(2 * BUDGET_MIB):
                copy.write("x" * 2**20 + "\n")
        self.assertLess(self.peak_mib(), 3 * BUDGET_MIB)
        self.assertEqual(self.rows("SELECT count(*) FROM hoard"), [(5001,)])

    def test_a_source_stalls_at_the_budget_and_all_else_lives_on(self) -> None:
        self.set_budget()
        self.db.execute("CREATE SOURCE a FROM LOAD GENERATOR BANK (TRANSFERS PER TICK 10000, TICK INTERVAL '10ms')")
        self.assertEqual(comes_to(lambda: self.status("a")[0], "stalled"), "stalled")
        self.assertIn("held by accounts", self.status("a")[1])
        self.db.execute("CREATE TABLE t (n int); INSERT INTO t VALUES (1)")
        self.assertEqual(self.rows("TABLE t"), [(1,)])
        [(transfers,)] = self.rows("SELECT count(*) FROM transfers")
        self.assertLess(self.peak_mib(), BUDGET_MIB * 1.2)

        self.set_budget(BUDGET_MIB + 30)
        self.assertTrue(comes_to(lambda: self.rows("SELECT count(*) FROM transfers")[0][0] > transfers, True))
        self.db.execute("DROP SOURCE a CASCADE")
        self.db.execute("INSERT INTO t SELECT generate_series(1, 500000)")

    def test_a_read_of_a_source_that_cannot_load_fails(self) -> None:
        self.set_budget()
        (self.folder / "big.txt").write_text(("x" * 1000 + "\n") * 1000 * 2 * BUDGET_MIB)
        self.db.execute(f"CREATE SOURCE s FROM FILE '{self.folder}/big.txt' FORMAT BYTES")
        with self.refused("53200", "source s needs more", "held by s"):
            self.db.execute("SELECT count(*) FROM s")
        self.set_budget(4 * BUDGET_MIB)
        self.assertEqual(comes_to(lambda: self.status("s")[0], "ended"), "ended")
        self.assertEqual(self.rows("SELECT count(*) FROM s"), [(2000 * BUDGET_MIB,)])

    def test_an_upsert_source_stalls_at_the_budget(self) -> None:
        self.set_budget()
        (self.folder / "big.csv").write_text("".join(f"{n},{'x' * 1000}\n" for n in range(1000 * BUDGET_MIB)))
        self.db.execute(f"CREATE SOURCE s (k int, v text) FROM FILE '{self.folder}/big.csv' FORMAT CSV"
                        " WITH 2 COLUMNS ENVELOPE UPSERT (KEY (k))")
        self.assertEqual(comes_to(lambda: self.status("s")[0], "stalled"), "stalled")
        self.assertLess(self.peak_mib(), BUDGET_MIB * 1.2)

    def test_a_sqlite_source_keeps_to_the_budget_even_as_it_is_dropped(self) -> None:
        self.set_budget()
        with contextlib.closing(sqlite3.connect(self.folder / "big.db", isolation_level=None)) as database:
            database.execute(f"""CREATE TABLE t AS WITH RECURSIVE r (n) AS (
                                     SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < {2000 * BUDGET_MIB})
                                 SELECT CAST(printf('%1000d', n) AS text) AS body FROM r""")
            for mode in "delete", "wal":
                database.execute(f"PRAGMA journal_mode = {mode}")
                self.db.execute(f"CREATE SOURCE s FROM SQLITE '{self.folder}/big.db'")
                with self.refused("53200", "source s needs more"):
                    self.db.execute("SELECT count(*) FROM t")
                self.db.execute("DROP SOURCE s CASCADE")
        self.assertLess(self.peak_mib(), BUDGET_MIB * 1.2)

    def test_emit_is_refused_at_the_budget(self) -> None:
        self.set_budget()
        self.db.execute("CREATE SOURCE m (s text) FROM MANUAL")
        with self.refused("53200", "memory budget"):
            for n in range(2 * BUDGET_MIB):
                self.db.execute("CALL tideline.emit('m', %s, 2, 1)", [f'{{"s": "{n}{"x" * 2**20}"}}'])

    def test_emptying_a_table_soon_gives_its_memory_back(self) -> None:
        def has_room() -> bool:
            with contextlib.suppress(psycopg.errors.OutOfMemory):
                return bool(self.db.execute("INSERT INTO t SELECT repeat('x', 9000) FROM generate_series(1, 1000)"))
            return False

        self.db.execute("CREATE TABLE t AS SELECT repeat(i::text, 2000) FROM generate_series(10000, 30000) i")
        self.db.execute("ALTER SYSTEM SET history_budget = '2GB'")
        self.set_budget()
        self.assertFalse(has_room())
        self.db.execute("TRUNCATE t")
        self.assertTrue(comes_to(has_room, True))
