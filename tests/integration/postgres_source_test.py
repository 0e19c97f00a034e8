"""CREATE SOURCE … FROM POSTGRES, against a real server."""

from serving import PASSWORD
from upstream import Postgres, UpstreamTest

LARGE_TRANSACTION = 200_000


class PostgresSourceTest(UpstreamTest):
    def test_every_type_crosses_by_copy_and_by_stream(self) -> None:
        self.pg("CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN positive AS int")
        self.table("t", "a bool, b int2, c int8, d real, e float8, f numeric(7, 2), g varchar(9), h char(3), i bytea,"
                   ' j uuid, k date, l time, m timestamp, n timestamptz, o interval, p jsonb, q json, r text[],'
                   ' s mood, u positive, v inet, "Odd ""name""" text')
        insert = r"""INSERT INTO t VALUES (true, -2, 9007199254740993, 0.1, 1e-300, 1.5, 'größe', 'a', '\x005c',
            'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '2024-02-29', '01:02:03.5', '1969-07-20 20:17', '2024-01-01 0:00+2',
            '-1 year 2 days 3 s', '{"a": [1.50]}', '{"b":  1}', '{"a b",NULL}', 'calm', 7, '10.0.0.1/8',
            E'tab\t line\n slash\\N'); INSERT INTO t DEFAULT VALUES"""
        self.pg(insert)
        self.follow()
        self.assert_follows("SELECT t::text FROM t")
        self.pg(insert)
        self.assert_follows("SELECT t::text FROM t")
        self.assertEqual(self.db("SELECT pg_typeof(s)::text, pg_typeof(u)::text, pg_typeof(v)::text FROM t LIMIT 1"),
                         [("mood", "integer", "inet")])
        self.pg("ALTER TYPE mood RENAME VALUE 'calm' TO 'still'")
        self.assert_follows("SELECT t::text FROM t")
        self.pg("DELETE FROM t WHERE a")
        self.assert_follows("SELECT t::text FROM t")

    def test_a_value_that_cannot_be_held_is_an_error_until_it_goes(self) -> None:
        self.table("t", "grid int[]")
        self.follow()
        self.pg("INSERT INTO t VALUES ('{{1},{2}}'), ('{3}')")
        self.assert_mentions(lambda: self.db.outcome("TABLE t"), 'column "grid" of public.t has a value')
        self.pg("DELETE FROM t WHERE array_ndims(grid) = 2")
        self.assert_follows("TABLE t")

    def test_large_values_truncation_and_added_columns(self) -> None:
        self.table("docs", "id int, body text")
        self.pg("INSERT INTO docs SELECT 1, string_agg(md5(n::text), '') FROM generate_series(1, 9000) n")
        self.follow()
        for change in ("UPDATE docs SET id = 2", "ALTER TABLE docs ADD note text; UPDATE docs SET id = 3",
                       "INSERT INTO docs VALUES (5); TRUNCATE docs; INSERT INTO docs VALUES (4, 'x')"):
            self.pg(change)
            self.assert_follows("SELECT id, md5(body) FROM docs")

    def test_partitions(self) -> None:
        self.table("t", "id int, note text", "PARTITION BY RANGE (id)")
        self.table("low", "note text, id int")
        self.table("high", "id int, note text")
        self.pg("ALTER TABLE t ATTACH PARTITION low FOR VALUES FROM (0) TO (10); INSERT INTO high VALUES (15, 'old');"
                "INSERT INTO t VALUES (1, 'a')")
        self.follow("FOR TABLES (t)")
        for via_root in ("false", "true"):
            self.pg(f"ALTER PUBLICATION p SET (publish_via_partition_root = {via_root})")
            for change in ("ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (10) TO (20)",
                           "INSERT INTO t VALUES (2, 'b'), (3, 'c')", "UPDATE t SET id = 12 WHERE id = 2",
                           "TRUNCATE low", "ALTER TABLE t DETACH PARTITION high"):
                self.pg(change)
                self.assert_follows("TABLE t")

    def test_an_incompatible_change_spoils_only_its_table(self) -> None:
        for name in ("kept", "changed", "dropped"):
            self.table(name, "x int")
        self.follow()
        self.assertEqual(self.db("TABLE kept"), [])
        self.pg("ALTER TABLE changed ALTER x TYPE text; INSERT INTO changed VALUES ('1'); DROP TABLE dropped;"
                "INSERT INTO kept VALUES (1)")
        self.assert_mentions(lambda: self.db.outcome("TABLE dropped"), "does not exist in PostgreSQL")
        with self.refused('column "x" of public.changed is now text', "Undo that change"):
            self.db("TABLE changed")
        self.assertEqual(self.db("SELECT name FROM tideline.objects WHERE status = 'failed' ORDER BY 1"),
                         [("changed",), ("dropped",)])
        self.assert_follows("TABLE kept")
        self.restart()
        self.pg("ALTER TABLE changed ALTER x TYPE int USING x::int + 1")
        self.assert_follows("TABLE changed")

    def test_a_lost_slot_brings_only_the_difference(self) -> None:
        self.table("t", "x int")
        self.pg("INSERT INTO t VALUES (1), (2)")
        self.follow()
        (_, before), = self.db("SELECT count(*), mz_now() FROM t")
        self.kill()
        self.assert_comes_to(lambda: self.pg("SELECT 1 FROM pg_replication_slots WHERE active"), [])
        self.pg("SELECT pg_drop_replication_slot(%s)", self.slots()[0][0])
        self.pg("UPDATE t SET x = 3 WHERE x = 2")
        self.restart()
        self.assert_follows("TABLE t")
        (_, after), = self.db("SELECT count(*), mz_now() FROM t")
        changes = self.db(f"SUBSCRIBE t WITH (SNAPSHOT = false) AS OF {before} UP TO {after + 1}")
        self.assertEqual([change[1:] for change in changes], [(-1, 2), (1, 3)])
        self.assertEqual(changes[0][0], changes[1][0])

    def test_changes_that_went_unpublished_for_a_moment_are_not_missed(self) -> None:
        self.table("whole", "x int", "PARTITION BY RANGE (x)")
        self.table("part", "x int")
        attach = "ALTER TABLE whole ATTACH PARTITION part DEFAULT"
        self.pg(f"{attach}; CREATE SCHEMA away; CREATE PUBLICATION p FOR TABLE whole")
        self.db(f"CREATE SOURCE s FROM POSTGRES CONNECTION '{self.conninfo}' PUBLICATION 'p' FOR TABLES (whole)")
        by_schema = "CREATE PUBLICATION p FOR TABLES IN SCHEMA public"
        for number, (spoil, table, mend) in enumerate([
            ("ALTER PUBLICATION p DROP TABLE whole", "whole", "ALTER PUBLICATION p ADD TABLE whole"),
            ("ALTER TABLE whole DETACH PARTITION part", "part", attach),
            ("ALTER PUBLICATION p SET (publish = 'delete')", "whole",
             "ALTER PUBLICATION p SET (publish = 'insert, update, delete, truncate')"),
            ("DROP PUBLICATION p", "whole", by_schema),
            ("ALTER PUBLICATION p DROP TABLES IN SCHEMA public", "whole",
             "ALTER PUBLICATION p ADD TABLES IN SCHEMA public"),
            ("ALTER TABLE whole SET SCHEMA away; ALTER TABLE part SET SCHEMA away", "away.whole",
             "ALTER TABLE away.whole SET SCHEMA public; ALTER TABLE away.part SET SCHEMA public"),
        ]):
            with self.subTest(spoil):
                self.db("TABLE whole")
                self.kill()
                for statement in spoil, f"INSERT INTO {table} VALUES ({number})", mend:
                    self.pg(statement)
                self.restart()
                self.assert_follows("TABLE whole")

    def test_a_paused_source_lets_the_server_shut_down(self) -> None:
        self.table("t", "x int")
        self.follow()
        self.db("TABLE t")
        self.db("ALTER SOURCE s PAUSE")
        self.pg("INSERT INTO t VALUES (1)")
        self.assert_comes_to(lambda: self.pg("SELECT bool_and(sent_lsn >= pg_current_wal_flush_lsn())"
                                             " FROM pg_stat_replication"), [(True,)])
        self.pg.close()
        self.postgres.restart("fast")
        self.pg("INSERT INTO t VALUES (2)")
        self.db("ALTER SOURCE s RESUME")
        self.assert_follows("TABLE t")

    def test_a_source_that_was_never_committed_leaves_no_slot(self) -> None:
        self.table("t", "x int")
        self.db("BEGIN")
        self.follow()
        self.db("TABLE t")
        self.kill()
        self.assert_comes_to(self.slots, [])

    def test_the_slot_advances_while_idle_and_goes_with_its_source(self) -> None:
        self.table("t", "x int")
        self.follow()
        self.db("TABLE t")
        self.pg("CREATE TABLE other AS SELECT generate_series(1, 1000)")
        (written,), = self.pg("SELECT pg_current_wal_lsn()::text")
        self.assert_comes_to(lambda: self.pg("SELECT confirmed_flush_lsn >= %s::pg_lsn FROM pg_replication_slots"
                                             " WHERE database = current_database()", written), [(True,)])
        self.assert_mentions(lambda: self.db("SELECT error FROM tideline.objects WHERE name = 's'"), "of WAL")
        self.db("DROP SOURCE s")
        self.assertEqual(self.slots(), [])

    def test_a_workspace_in_memory_leaves_no_slot(self) -> None:
        self.flags = []
        self.restart()
        self.table("t", "x int")
        self.follow()
        self.db("TABLE t")
        self.pg("SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE database = current_database()")
        self.pg("INSERT INTO t VALUES (1)")
        self.assert_follows("TABLE t")
        self.kill()
        self.assert_comes_to(self.slots, [])

    def test_a_large_transaction_arrives_whole(self) -> None:
        self.table("t", "x int")
        self.follow()
        self.db("BEGIN; DECLARE c CURSOR FOR SUBSCRIBE (SELECT count(*) FROM t)")
        self.assertEqual(self.db("FETCH 1 c")[0][1:], (1, 0))
        self.pg(f"INSERT INTO t SELECT generate_series(1, {LARGE_TRANSACTION})")
        self.assertEqual([row[1:] for row in self.db("FETCH ALL c")], [(-1, 0), (1, LARGE_TRANSACTION)])

    def test_each_missing_prerequisite_names_its_fix(self) -> None:
        def create(conninfo: str) -> None:
            self.db(f"CREATE SOURCE s FROM POSTGRES CONNECTION '{conninfo}' PUBLICATION 'p' FOR TABLES (t)")

        physical = Postgres("wal_level=replica")
        self.addCleanup(physical.remove)
        with self.refused("ALTER SYSTEM SET wal_level = logical"):
            create(physical.conninfo())
        with self.refused("did not accept the password"):
            create(self.postgres.conninfo(self.database, "guarded") + " password=wrong")
        with self.refused("could not connect"):
            create(f"host={self.folder} port=1")
        visitor = self.postgres.conninfo(self.database, "visitor")
        self.pg("CREATE TABLE t (x int)")
        self.addCleanup(self.pg, "ALTER ROLE visitor NOREPLICATION")
        for fix in ("ALTER ROLE visitor REPLICATION;", "CREATE PUBLICATION p;", "GRANT SELECT ON public.t TO visitor;",
                    "ALTER TABLE public.t REPLICA IDENTITY FULL; ALTER PUBLICATION p ADD TABLE public.t;"):
            with self.refused(fix):
                create(visitor)
            self.pg(fix)
        create(visitor)
        self.assertEqual(self.db("TABLE t"), [])

    def test_a_password_that_spills_out_of_a_url_is_not_shown(self) -> None:
        for password in "dummy@spilled", "dummy/spilled":
            said = self.db.outcome("CREATE SOURCE s FROM POSTGRES CONNECTION"
                                   f" 'postgresql://u:{password}@/d?host={self.folder}' PUBLICATION 'p'")
            self.assertEqual(said, "the connection URL is ambiguous")

    def test_a_password_is_kept_out_of_the_workspace(self) -> None:
        self.table("t", "x int")
        self.conninfo = self.postgres.conninfo(self.database, "guarded") + f" password={PASSWORD}"
        self.pg("CREATE PUBLICATION p FOR ALL TABLES")
        script = [f"CREATE OR REPLACE SOURCE s FROM POSTGRES CONNECTION '{self.conninfo}' PUBLICATION 'p'",
                  f"CREATE OR REPLACE SINK k FROM t INTO POSTGRES CONNECTION '{self.conninfo}' TABLE 'copy'"]
        for statement in script:
            self.db(statement)
        definitions = self.db("SELECT definition FROM tideline.objects")
        self.restart()
        for statement in script:
            self.db(statement)
        self.assertEqual(self.db("SELECT definition FROM tideline.objects"), definitions)
        self.assertNotIn(PASSWORD, str(self.db("TABLE tideline.objects")))
        self.pg("INSERT INTO t VALUES (1)")
        self.assert_kept("copy", "TABLE t")
        for file in self.folder.glob("w.tideline*"):
            self.assertNotIn(PASSWORD.encode(), file.read_bytes())
        secrets = self.folder / "settings/Tideline/secrets"
        self.assertEqual({file.stat().st_mode & 0o077 for file in secrets.rglob("*") if file.is_file()}, {0})
        self.db("DROP SOURCE s CASCADE")
        self.assertEqual([file for file in secrets.rglob("*") if file.is_file()], [])

    def test_a_flush_waits_for_what_was_written_while_the_workspace_was_closed(self) -> None:
        self.table("t", "x int")
        self.follow()
        self.db("CREATE VIEW total AS SELECT count(*) AS n FROM t")
        self.db(f"CREATE SINK k FROM total INTO POSTGRES CONNECTION '{self.conninfo}' TABLE 'kept'")
        self.db("CALL tideline.flush()")
        self.close()
        self.pg(f"INSERT INTO t SELECT generate_series(1, {LARGE_TRANSACTION})")
        self.restart()
        self.db("CALL tideline.flush()")
        self.assertEqual(self.pg("TABLE kept"), [(LARGE_TRANSACTION,)])

    def test_a_copy_stalls_at_the_memory_budget_and_goes_on_when_it_is_raised(self) -> None:
        self.table("t", "body text")
        self.pg("INSERT INTO t SELECT repeat(i::text, 20000) FROM generate_series(10000, 11999) i")
        self.db("ALTER SYSTEM SET memory_budget = '150MB'")
        self.follow()
        self.assert_mentions(lambda: self.db("SELECT error FROM tideline.objects WHERE name = 's'"), "memory budget")
        self.db("ALTER SYSTEM SET memory_budget = '1500MB'")
        self.assert_follows("SELECT count(*), sum(length(body)) FROM t")
