"""CREATE SINK … INTO POSTGRES, against a real server."""

from upstream import UpstreamTest


class PostgresSinkTest(UpstreamTest):
    def sink(self, table: str, options: str = "", name: str = "k") -> None:
        self.db(f"CREATE SINK {name} FROM t INTO POSTGRES CONNECTION '{self.conninfo}' TABLE '{table}' {options}")

    def assert_level(self, table: str) -> None:
        self.assert_comes_to(lambda: self.pg.outcome(f"TABLE {table}"), self.db("TABLE t"))

    def status(self, name: str = "k") -> object:
        return super().status(name)

    def test_duplicates_nulls_and_odd_names(self) -> None:
        self.db('''CREATE TABLE t ("a ""b""" text, "select" numeric, j json, f float8)''')
        self.db(r"""INSERT INTO t VALUES (E'x\t''\\', 1.0, '{"a":  1}', 'NaN'), (NULL, 1.00, NULL, '-0'),
                    (NULL, 1.00, NULL, '-0'), ('\N', NULL, 'null', 1e300)""")
        self.sink('"Odd; table"')
        for change in ("SELECT", "INSERT INTO t TABLE t", "DELETE FROM t WHERE f = 0", "UPDATE t SET f = 2"):
            self.db(change)
            self.assert_comes_to(lambda: self.pg.outcome('SELECT t::text FROM "Odd; table" t'),
                                 self.db("SELECT t::text FROM t"))

    def test_a_large_result_is_staged_and_deletes_do_not_scan(self) -> None:
        self.db("CREATE TABLE t (x int); INSERT INTO t SELECT generate_series(1, 70000)")
        self.sink("result")
        self.assert_level("result")
        self.assertEqual(self.pg("SELECT count(DISTINCT xmin::text) > 1 FROM result"), [(True,)])
        self.assert_mentions(self.status, "running")
        self.pg("""CREATE TABLE scans (n bigint);
                   CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                     INSERT INTO scans SELECT pg_stat_get_xact_numscans('result'::regclass); RETURN NULL; END $$;
                   CREATE TRIGGER a BEFORE DELETE ON result EXECUTE FUNCTION note();
                   CREATE TRIGGER b AFTER DELETE ON result EXECUTE FUNCTION note()""")
        self.db("DELETE FROM t WHERE x % 1000 = 0")
        self.assert_level("result")
        self.assertEqual(self.pg("SELECT count(*), count(DISTINCT n) FROM scans"), [(2, 1)])

    def test_an_existing_table_gets_only_the_difference(self) -> None:
        self.db("CREATE TABLE t (x int); INSERT INTO t VALUES (1), (2), (3)")
        self.pg("CREATE TABLE result (x int UNIQUE); INSERT INTO result VALUES (1), (7), (NULL)")
        untouched = self.pg("SELECT xmin, ctid FROM result WHERE x = 1")
        with self.refused("Tideline did not make it", "use_existing_table"):
            self.sink("result")
        self.sink("result", "WITH (use_existing_table = true)")
        self.assert_level("result")
        self.restart()
        self.assert_mentions(self.status, "running")
        self.assertEqual(self.pg("SELECT xmin, ctid FROM result WHERE x = 1"), untouched)
        self.db("UPDATE t SET x = x + 1")
        self.assert_level("result")

    def test_a_shifted_key_passes_a_unique_index(self) -> None:
        self.db("CREATE TABLE t (id int, name text); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')")
        self.pg("CREATE TABLE result (id int PRIMARY KEY, name text)")
        self.sink("result", "WITH (use_existing_table = true)")
        self.assert_level("result")
        self.db("UPDATE t SET id = id + 1")
        self.assert_level("result")

    def test_errors_clear_by_themselves(self) -> None:
        self.db("CREATE TABLE source (x int); CREATE VIEW t AS SELECT 6 / x AS x FROM source")
        self.pg("CREATE TABLE result (x int CONSTRAINT small CHECK (x < 5))")
        self.sink("result", "WITH (use_existing_table = true)")
        self.db("INSERT INTO source VALUES (1), (2)")
        self.assert_mentions(self.status, 'violates check constraint "small"')
        self.assertEqual(self.pg("TABLE result"), [])
        self.pg("ALTER TABLE result DROP CONSTRAINT small")
        self.assert_level("result")
        self.db("INSERT INTO source VALUES (0), (3)")
        self.assert_mentions(self.status, "division by zero")
        self.assertEqual(self.pg("TABLE result"), [(3,), (6,)])
        self.db("DELETE FROM source WHERE x = 0")
        self.assert_level("result")
        self.assert_mentions(self.status, "running")

    def test_rows_that_were_moved_are_not_mistaken_for_others(self) -> None:
        self.db("CREATE TABLE t (x int); INSERT INTO t SELECT generate_series(1, 10)")
        self.sink("result")
        self.db("DELETE FROM t WHERE x < 4")
        self.assert_level("result")
        self.pg("CREATE INDEX backwards ON result (x DESC); CLUSTER result USING backwards")
        self.db("DELETE FROM t WHERE x = 5")
        self.assert_level("result")

    def test_what_others_do_to_a_table_is_put_right_unasked(self) -> None:
        self.db("CREATE TABLE t (c bpchar); INSERT INTO t VALUES ('abc'), ('de'), ('de')")
        changes = {"emptied": "TRUNCATE {}", "edited": "UPDATE {} SET c = 'f'", "grown": "INSERT INTO {} VALUES ('de')"}
        for table, change in changes.items():
            self.sink(table, name=table)
            self.assert_level(table)
            meddler = self.connect(self.conninfo)
            meddler(change.format(table))
            meddler.close()
        for table in changes:
            self.assert_level(table)

    def test_a_table_has_one_writer_and_no_staging_is_left(self) -> None:
        self.db("CREATE TABLE t (x int); INSERT INTO t VALUES (1)")
        self.sink("result")
        self.assert_level("result")
        self.sink("result", name="second")
        self.assert_mentions(lambda: self.status("second"), "being written by another sink")
        self.db("DROP SINK k, second")

        # The rename waits for this lock, so the crash comes with the staging table full.
        self.db("CREATE VIEW wider AS SELECT x, y FROM t, generate_series(1, 30000) y")
        reader = self.connect(self.conninfo)
        reader("BEGIN; LOCK result IN ACCESS SHARE MODE")
        self.db(f"CREATE SINK k FROM wider INTO POSTGRES CONNECTION '{self.conninfo}' TABLE 'result'")
        self.assert_comes_to(lambda: self.pg("SELECT count(*) FROM pg_locks WHERE NOT granted"), [(1,)])
        self.kill()
        self.pg("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE NOT granted")
        tables = "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"
        self.assertEqual(self.pg(tables), [(2,)])
        reader("COMMIT")
        self.restart()
        self.assert_kept("result", "SELECT 1, generate_series(1, 30000)")
        self.assertEqual(self.pg(tables), [(1,)])

    def test_a_result_table_does_not_feed_back(self) -> None:
        self.table("upstream", "x int")
        self.db("CREATE TABLE t (x int); INSERT INTO t VALUES (1)")
        self.sink("result")
        self.assert_level("result")
        self.follow()
        self.assertEqual([row[0] for row in self.db("SHOW SOURCES")], ["s", "upstream"])
        self.db("DELETE FROM t")
        self.assert_level("result")

    def test_many_tables_share_a_few_connections_and_a_locked_one_holds_up_no_other(self) -> None:
        self.db("CREATE TABLE t (x int); INSERT INTO t VALUES (1)")
        for n in range(120):
            self.sink(f"result{n}", name=f"k{n}")
        self.db("CALL tideline.flush()")
        holder = self.connect(self.conninfo)
        holder("BEGIN; LOCK " + ", ".join(f"result{n}" for n in range(8)))
        self.db("INSERT INTO t VALUES (2)")
        self.assert_level("result119")
        holder("COMMIT")
        self.db("CALL tideline.flush()")
        everything = " UNION ALL ".join(f"TABLE result{n}" for n in range(120))
        self.assertEqual(self.pg(f"SELECT x, count(*) FROM ({everything}) every GROUP BY x"), [(1, 120), (2, 120)])
        self.assert_comes_to(lambda: self.pg("SELECT count(*) <= 5 FROM pg_stat_activity"
                                             " WHERE application_name = 'tideline' AND datname = current_database()"),
                             [(True,)])
