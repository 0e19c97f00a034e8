"""Upstream writes still work after everything that Tideline runs or suggests."""

import re

import psycopg

from upstream import UpstreamTest

GENERATED = "twice int GENERATED ALWAYS AS (2 * x) STORED"
TABLES = {
    "keyed": "CREATE TABLE keyed (x int PRIMARY KEY)",
    "bare": "CREATE TABLE bare (x int)",
    "indexed": "CREATE TABLE indexed (x int NOT NULL UNIQUE)",
    "deferred": "CREATE TABLE deferred (x int PRIMARY KEY DEFERRABLE)",
    "anonymous": "CREATE TABLE anonymous (x int PRIMARY KEY); ALTER TABLE anonymous REPLICA IDENTITY NOTHING",
    "computed": f"CREATE TABLE computed (x int, {GENERATED})",
    "computed_whole": f"CREATE TABLE computed_whole (x int, {GENERATED});"
                      "ALTER TABLE computed_whole REPLICA IDENTITY FULL",
    "computed_key": f"CREATE TABLE computed_key (x int, {GENERATED} PRIMARY KEY)",
    "listed": "CREATE TABLE listed (x int PRIMARY KEY, y int); CREATE PUBLICATION some_columns FOR TABLE listed (x)",
    "filtered": "CREATE TABLE filtered (x int PRIMARY KEY, y int); ALTER TABLE filtered REPLICA IDENTITY FULL;"
                "CREATE PUBLICATION some_rows FOR TABLE filtered WHERE (y IS NULL)",
    "logged": "CREATE TABLE logged (x int, y int);"
              "CREATE PUBLICATION only_inserts FOR TABLE logged (x) WITH (publish = 'insert')",
    "parted": "CREATE TABLE parted (x int) PARTITION BY RANGE (x); CREATE TABLE part PARTITION OF parted DEFAULT",
}
VIRTUAL = ("CREATE TABLE virtual (x int, twice int GENERATED ALWAYS AS (2 * x) VIRTUAL);"
           "ALTER TABLE virtual REPLICA IDENTITY FULL")


class PostgresSafetyTest(UpstreamTest):
    def setUp(self) -> None:
        super().setUp()
        self.tables = TABLES | ({"virtual": VIRTUAL} if self.version() >= 18 else {})
        self.pg(";".join(self.tables.values()))
        self.fixes: set[str] = set()

    def assert_writable(self, after: str) -> None:
        for table in self.tables:
            write = (f"INSERT INTO {table} VALUES (-1); UPDATE {table} SET x = -2 WHERE x = -1;"
                     f"DELETE FROM {table} WHERE x = -2")
            self.assertEqual(self.pg.outcome(write), [], f"after {after}")

    def obey(self, statement: str) -> bool:
        """Runs it, and each fix that it suggests, until it suggests no more. False if it is then still refused."""
        while True:
            try:
                said, works = self.db.notices(statement), True
            except psycopg.Error as error:
                said, works = str(error), False
            self.assert_writable(statement)
            fixes = [fix for fix in re.findall(r"In PostgreSQL, run: (.*)", said) if fix not in self.fixes]
            for fix in fixes:
                self.fixes.add(fix)
                self.pg(fix)
                self.assert_writable(fix)
            if works or not fixes:
                return works

    def test_the_epsio_calls(self) -> None:
        self.db(f"CALL epsio.attach('{self.conninfo}')")
        kept = [table for table in self.tables
                if self.obey(f"CALL epsio.create_view('of_{table}', 'SELECT x FROM {table}')")]
        self.assertEqual(set(self.tables) - set(kept), {"logged"} | ({"virtual"} if self.version() >= 18 else set()))
        for table in kept:
            self.pg(f"INSERT INTO {table} VALUES (1), (2); UPDATE {table} SET x = 3 WHERE x = 1")
            self.assert_kept(f"of_{table}", f"SELECT x FROM {table}")
        self.assertFalse([fix for fix in self.fixes if re.search(r"\b(keyed|listed|filtered)\b", fix)])

    def test_a_table_that_loses_its_key_is_taken_out_of_the_epsio_publication(self) -> None:
        self.db(f"CALL epsio.attach('{self.conninfo}')")
        self.db("CALL epsio.create_view('v', 'TABLE keyed')")
        self.pg("ALTER TABLE keyed DROP CONSTRAINT keyed_pkey")
        self.assert_comes_to(lambda: self.pg.outcome("UPDATE keyed SET x = 1"), [])
        self.assert_mentions(lambda: self.db("SELECT message FROM epsio.list_views()"), "no primary key")
        self.pg("INSERT INTO keyed VALUES (1); ALTER TABLE keyed ADD PRIMARY KEY (x)")
        self.assert_kept("v", "TABLE keyed")

    def test_the_fixes_for_a_source(self) -> None:
        def create(name: str, publication: str, rest: str = "") -> str:
            self.db(f"CREATE SCHEMA {name}")
            return (f"CREATE SOURCE {name}.s FROM POSTGRES CONNECTION '{self.conninfo}'"
                    f" PUBLICATION '{publication}' {rest}")

        self.assertTrue(self.obey(create("first", "p")))
        self.assertFalse(self.obey(create("second", "only_inserts")))
        self.assertTrue(self.obey(create("third", "some_columns")))
        self.assertTrue(self.obey(create("fourth", "p", f"FOR TABLES ({', '.join(self.tables)})")))
        for table in "keyed", "bare", "indexed", "deferred", "anonymous", "listed", "filtered", "parted":
            self.pg(f"INSERT INTO {table} VALUES (1), (2); UPDATE {table} SET x = 3 WHERE x = 1")
            self.assert_comes_to(lambda: self.db.outcome(f"SELECT x FROM fourth.{table}"), [(2,), (3,)])

    def test_the_fixes_of_an_inspection(self) -> None:
        self.pg("DROP PUBLICATION some_columns, some_rows, only_inserts")
        fixes = [row[5] for row in self.db(f"CALL tideline.inspect_postgres('{self.conninfo}')") if row[5]]
        self.assertEqual(len(fixes), 1)
        self.pg(fixes[0])
        self.assert_writable(fixes[0])
        self.assertIn(("keyed",), self.pg("SELECT tablename FROM pg_publication_tables"))
