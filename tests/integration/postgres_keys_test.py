"""Tables that have a key, and were not altered to be followed."""

import random

from upstream import UpstreamTest

LARGE = "(SELECT string_agg(md5(n || '{}'), '') FROM generate_series(1, 300) n)"


class PostgresKeysTest(UpstreamTest):
    def test_random_changes_find_their_rows_through_restarts_and_merges(self) -> None:
        self.pg("CREATE TABLE t (a int, b text, n int, body text, PRIMARY KEY (b, a));"
                "ALTER TABLE t ALTER body SET STORAGE EXTERNAL;"
                f"INSERT INTO t SELECT n, n % 3, 0, CASE WHEN n % 50 = 0 THEN {LARGE.format('')} END"
                " FROM generate_series(1, 3000) n")
        self.follow()
        self.db("CREATE MATERIALIZED VIEW v AS SELECT a, b, n, md5(body), count(*) FROM t GROUP BY b, a")
        rng = random.Random(1)
        for turn in range(12):
            changes = []
            for step in range(20):
                some = f"a % 40 = {rng.randrange(40)}"
                changes.append(rng.choice([
                    f"UPDATE t SET n = n + 1 WHERE {some}", "UPDATE t SET n = n + 1 WHERE a % 50 = 0",
                    f"UPDATE t SET b = b || '{turn}.{step}' WHERE {some}", f"DELETE FROM t WHERE {some} AND n % 3 = 1",
                    f"UPDATE t SET body = {LARGE.format(step)} WHERE a = {rng.randrange(3000)}",
                    f"INSERT INTO t SELECT n, 'new {turn}.{step}', 0 FROM generate_series(1, 80) n"]))
            self.pg(";".join(changes))
            if turn % 4 == 3:
                self.restart()
            if turn == 5:
                self.db("ALTER SYSTEM SET history_budget = '1MB'")
            self.db("ALTER SOURCE s REFRESH")
            self.assertEqual(self.db("TABLE v"), self.pg("SELECT a, b, n, md5(body), 1 FROM t"))

    def test_a_key_is_enough_and_no_copy_is_made(self) -> None:
        self.pg("CREATE TABLE t (id int PRIMARY KEY, body text); ALTER TABLE t ALTER body SET STORAGE EXTERNAL;"
                f"INSERT INTO t VALUES (1, {LARGE.format('')}), (2, 'b')")
        self.follow()
        self.db("TABLE t")
        # A new slot, and so any copy, would wait for this transaction.
        self.connect(self.conninfo)("BEGIN; SELECT txid_current()")
        for change in ("UPDATE t SET id = 3 WHERE id = 1", "DELETE FROM t WHERE id = 2",
                       "INSERT INTO t VALUES (2, 'x'); UPDATE t SET body = 'y' WHERE id = 2; UPDATE t SET id = id + 9",
                       "ALTER TABLE t REPLICA IDENTITY FULL; UPDATE t SET id = -id",
                       "ALTER TABLE t REPLICA IDENTITY DEFAULT; UPDATE t SET id = -id"):
            self.pg(change)
            self.assert_equal_once_refreshed("TABLE t")

    def test_an_identity_index_and_a_large_key(self) -> None:
        self.pg("CREATE TABLE t (id int PRIMARY KEY, code text NOT NULL, n int); CREATE UNIQUE INDEX u ON t (code);"
                "ALTER TABLE t REPLICA IDENTITY USING INDEX u, ALTER code SET STORAGE EXTERNAL;"
                f"INSERT INTO t VALUES (1, left({LARGE.format('')}, 2400), 0), (2, 'b', 0)")
        self.follow()
        for change in ("UPDATE t SET n = 1, id = id + 5", "UPDATE t SET code = code || 'x'",
                       "DELETE FROM t WHERE id = 6"):
            self.pg(change)
            self.assert_equal_once_refreshed("SELECT id, code, n FROM t GROUP BY id")

    def test_partitions_with_their_own_identities(self) -> None:
        self.pg("""CREATE TABLE t (id int NOT NULL, kind int, note text) PARTITION BY LIST (kind);
                   CREATE TABLE one PARTITION OF t (PRIMARY KEY (id)) FOR VALUES IN (1);
                   CREATE TABLE two PARTITION OF t (PRIMARY KEY (id)) FOR VALUES IN (2);
                   CREATE TABLE whole PARTITION OF t FOR VALUES IN (3);
                   ALTER TABLE whole REPLICA IDENTITY FULL; ALTER TABLE t REPLICA IDENTITY FULL;
                   INSERT INTO t VALUES (1, 1, 'a'), (1, 2, 'b'), (2, 2, 'c'), (3, 3, 'd'), (3, 3, 'd')""")
        self.follow()
        for via_root in ("false", "true"):
            self.pg(f"ALTER PUBLICATION p SET (publish_via_partition_root = {via_root})")
            self.assert_follows("TABLE t")
            for change in ("UPDATE t SET note = note || '!' WHERE kind = 1",
                           "UPDATE t SET kind = 3 - kind WHERE id = 2",
                           "UPDATE t SET note = note || '?' WHERE id > 1"):
                self.pg(change)
                self.assert_follows("TABLE t")

    def test_row_filters_and_column_lists(self) -> None:
        self.pg(f"""CREATE TABLE t (id int PRIMARY KEY, body text, secret text);
                    ALTER TABLE t ALTER body SET STORAGE EXTERNAL;
                    INSERT INTO t SELECT n, {LARGE.format('')}, 'x' FROM generate_series(1, 20) n;
                    CREATE PUBLICATION p FOR TABLE t (id, body) WHERE (id > 10)""")
        self.db(f"CREATE SOURCE s FROM POSTGRES CONNECTION '{self.conninfo}' PUBLICATION 'p'")
        for change, least in [("SELECT", 10), ("UPDATE t SET id = id + 100 WHERE id IN (1, 11)", 10),
                              ("UPDATE t SET id = -id WHERE id = 12; DELETE FROM t WHERE id IN (2, 13)", 10),
                              ("ALTER PUBLICATION p SET TABLE t (id, body) WHERE (id > 5)", 5)]:
            self.pg(change)
            self.db("ALTER SOURCE s REFRESH")
            self.assertEqual(self.db("TABLE t"), self.pg(f"SELECT id, body FROM t WHERE id > {least}"))

    def test_a_key_that_a_view_relies_on_cannot_go_unnoticed(self) -> None:
        self.pg("CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1)")
        self.follow()
        self.db("CREATE MATERIALIZED VIEW v AS SELECT id, n FROM t GROUP BY id")
        self.pg("ALTER TABLE t DROP CONSTRAINT t_pkey, REPLICA IDENTITY FULL; INSERT INTO t VALUES (1, 2)")
        self.assert_mentions(lambda: self.db.outcome("TABLE v"), "no longer has the key (id)")
        self.db("DROP MATERIALIZED VIEW v")
        self.assert_equal_once_refreshed("TABLE t")
