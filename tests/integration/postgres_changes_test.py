"""A change to one table upstream, or trouble with it, affects no more than it must."""

import subprocess

from upstream import BINARIES, Postgres, UpstreamTest


class PostgresChangesTest(UpstreamTest):
    def setUp(self) -> None:
        super().setUp()
        self.pg("CREATE TABLE t (id int PRIMARY KEY, name varchar(3), n int); CREATE TABLE other (id int PRIMARY KEY);"
                "INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2)")

    def forbid_copies(self) -> None:
        """A new slot waits for every open transaction."""
        self.db("TABLE t")
        self.holder = self.connect(self.conninfo)
        self.holder("BEGIN; SELECT txid_current()")

    def test_a_dropped_column_stops_only_its_readers(self) -> None:
        self.follow()
        self.db("CREATE MATERIALIZED VIEW names AS SELECT name FROM t;"
                "CREATE MATERIALIZED VIEW sums AS SELECT sum(n) FROM t")
        self.forbid_copies()
        self.pg("UPDATE t SET n = 5; ALTER TABLE t RENAME n TO m; UPDATE t SET name = 'c' WHERE id = 1")
        self.assert_comes_to(lambda: self.db("TABLE names"), [("b",), ("c",)])
        with self.refused('column "n" of public.t is gone'):
            self.db("TABLE sums")
        self.restart()
        self.pg("DELETE FROM t WHERE id = 2")
        self.assert_comes_to(lambda: self.db("TABLE names"), [("c",)])
        self.holder("COMMIT")
        self.pg("ALTER TABLE t RENAME m TO n")
        self.assert_comes_to(lambda: self.db.outcome("TABLE sums"), [(5,)])

    def test_a_widened_column_just_works(self) -> None:
        self.db(f"CALL epsio.attach('{self.conninfo}')")
        self.follow("FOR TABLES (t, other)")
        self.db("CREATE MATERIALIZED VIEW v AS TABLE t")
        self.pg("CALL epsio.create_view('result', 'TABLE t')")
        self.pg("CREATE INDEX kept ON result (id)")
        for change in ("INSERT INTO t VALUES (9); ALTER TABLE t ALTER name TYPE varchar(9);"
                       "UPDATE t SET name = 'longer'",
                       "ALTER TABLE t ALTER id TYPE bigint, ALTER n TYPE numeric(20, 2);"
                       "UPDATE t SET id = id + 1e10, n = n / 8"):
            self.pg(change)
            self.assert_comes_to(lambda: self.db("TABLE v"), self.pg("TABLE t"))
            self.assert_kept("result", "TABLE t")
        self.assertEqual(self.pg("SELECT indexname FROM pg_indexes WHERE tablename = 'result'"), [("kept",)])
        self.restart()
        self.pg("DELETE FROM t WHERE n IS NULL")
        self.assert_equal_once_refreshed("TABLE t")

    def test_a_refresh_takes_in_added_retyped_and_dropped_columns(self) -> None:
        self.follow("FOR TABLES (t, other, t AS narrow (id))")
        self.db("CREATE MATERIALIZED VIEW star AS SELECT DISTINCT * FROM t; CREATE VIEW names AS SELECT name FROM t;"
                "CREATE VIEW both_ids AS SELECT name FROM t, (SELECT 1 AS note) s WHERE note = 1")
        self.db("TABLE star")
        self.pg("ALTER TABLE t ADD note text DEFAULT 'new'")
        self.assert_equal_once_refreshed("TABLE t")
        self.assertEqual(self.db("TABLE star"), self.pg("SELECT id, name, n FROM t"))
        self.assertEqual((self.db("TABLE both_ids"), self.db("TABLE narrow")), ([("a",), ("b",)], [(1,), (2,)]))
        self.db("DROP MATERIALIZED VIEW star; DROP VIEW both_ids")
        self.pg("ALTER TABLE t DROP name, DROP note, ALTER n TYPE text USING n || '!'")
        self.assertIn('the loss of column "name" in public.t is not taken in',
                      self.db.notices("ALTER SOURCE s REFRESH"))
        self.assertEqual(self.db("SELECT id, n FROM t"), self.pg("TABLE t"))
        self.db("DROP VIEW names")
        self.assert_equal_once_refreshed("TABLE t")

    def test_row_security_and_lost_rights_spoil_only_their_table(self) -> None:
        self.pg("CREATE ROLE follower LOGIN REPLICATION; GRANT SELECT ON t, other TO follower;"
                "ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE PUBLICATION p FOR TABLE t, other")
        said = self.db.notices(f"CREATE SOURCE s FROM POSTGRES CONNECTION '{self.conninfo} user=follower'"
                               " PUBLICATION 'p'")
        self.assertIn("public.t has row-level security", said)
        for n, (change, phrase) in enumerate([("SELECT", "row-level security"),
                                              ("REVOKE SELECT ON t FROM follower", "permission denied")]):
            self.pg(f"{change}; INSERT INTO other VALUES ({n})")
            self.assert_equal_once_refreshed("TABLE other")
            with self.refused(phrase):
                self.db("TABLE t")
        self.pg("GRANT SELECT ON t TO follower; ALTER ROLE follower BYPASSRLS")
        self.assert_follows("TABLE t")

    def test_the_others_go_on_while_one_is_copied_again(self) -> None:
        self.follow()
        self.forbid_copies()
        self.pg("VACUUM FULL t")
        self.assert_mentions(lambda: self.db.outcome("TABLE t"), "still being copied")
        self.pg("INSERT INTO other VALUES (1); UPDATE t SET n = 7")
        self.assert_follows("TABLE other")
        self.holder("COMMIT")
        for _ in range(200):
            self.pg("UPDATE t SET n = n + 1")
        self.assert_equal_once_refreshed("TABLE t")

    def test_a_locked_table_holds_up_no_other(self) -> None:
        self.pg("CREATE TABLE whole (id int PRIMARY KEY) PARTITION BY HASH (id);"
                "CREATE TABLE part PARTITION OF whole FOR VALUES WITH (MODULUS 1, REMAINDER 0)")
        self.follow()
        self.db("TABLE t")
        holder = self.connect(self.conninfo)
        holder("BEGIN; LOCK whole")
        self.pg("INSERT INTO other VALUES (1)")
        self.assert_equal_once_refreshed("TABLE other")

    def test_a_released_slot_is_made_again(self) -> None:
        self.follow()
        self.db("TABLE t")
        for reopens in True, False:
            self.db("ALTER SOURCE s RELEASE")
            self.assert_mentions(self.status, "its slot was released")
            self.assertEqual(self.slots(), [])
            self.pg("UPDATE t SET n = n + 1")
            if reopens:
                self.restart()
            else:
                self.db("ALTER SOURCE s REFRESH")
            self.assert_follows("TABLE t")

    def test_the_right_to_follow_is_tried_and_its_fix_is_the_providers(self) -> None:
        self.pg("CREATE ROLE rds_replication; CREATE PUBLICATION p FOR TABLE t")
        self.addCleanup(self.pg, "DROP ROLE rds_replication")
        with self.refused("GRANT rds_replication TO visitor;", "follow = false"):
            self.db(f"CREATE SOURCE s FROM POSTGRES CONNECTION '{self.conninfo} user=visitor' PUBLICATION 'p'")

    def test_the_servers_timeouts_do_not_end_a_copy(self) -> None:
        holder = self.connect(self.conninfo)
        holder("BEGIN; SELECT txid_current()")
        for setting in ["statement_timeout"] + (["transaction_timeout"] if self.version() >= 17 else []):
            self.pg(f"ALTER DATABASE {self.database} SET {setting} = '200ms'")
        self.follow()
        self.assert_comes_to(lambda: self.pg("SELECT 1 FROM pg_stat_activity WHERE query ~ '^CREATE_REPLICATION_SLOT'"
                                             " AND now() - query_start > '1 s'"), [(1,)])
        holder("COMMIT")
        self.assertEqual(self.db("TABLE t"), self.pg("TABLE t"))

    def test_a_standby(self) -> None:
        standby = Postgres()
        self.addCleanup(standby.remove)
        standby.control("stop", "immediate")
        hba = self.postgres.folder / "data/pg_hba.conf"
        hba.write_text(hba.read_text() + "local replication all trust\n")
        self.pg("SELECT pg_reload_conf(); CREATE PUBLICATION p FOR TABLE t")
        data = standby.folder / "data"
        data.rename(standby.folder / "earlier")
        subprocess.run([BINARIES / "pg_basebackup", "-D", data, "-R", "-c", "fast", "-N", "-d", self.conninfo],
                       check=True, cwd=standby.folder, user=standby.folder.stat().st_uid)
        (standby.folder / "earlier/postmaster.opts").rename(data / "postmaster.opts")
        standby.control("restart", "fast")
        create = f"CREATE SOURCE s FROM POSTGRES CONNECTION '{standby.conninfo(self.database)}' PUBLICATION 'p'"
        if self.version() < 16:
            with self.refused("standby older than version 16", "follow = false"):
                self.db(create)
            self.db(create + " WITH (follow = false)")
            self.assertEqual(self.db("TABLE t"), self.pg("TABLE t"))
            return
        self.db(create)
        self.assert_mentions(lambda: (self.pg("SELECT pg_log_standby_snapshot()"), self.status()), "running")
        self.pg("UPDATE t SET id = id + 2")
        self.assert_follows("TABLE t")
        self.restart()
        self.pg("DELETE FROM t WHERE id = 3")
        self.assert_follows("TABLE t")
