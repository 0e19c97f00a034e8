"""psycopg 3, as an application would use it."""

import datetime
import decimal
import uuid

from psycopg.types.json import Json, Jsonb

from serving import ServerTest, refusal


class PsycopgTest(ServerTest):
    def setUp(self) -> None:
        super().setUp()
        self.db.execute("CREATE TABLE t (a int PRIMARY KEY, b text)")

    def test_values_survive_a_round_trip(self) -> None:
        values = (True, 1, 2**40, 10**30, 0.25, decimal.Decimal("-1.50"), "é", b"\0\xff", uuid.UUID(int=7), None,
                  datetime.date(2024, 2, 29), datetime.time(1, 2, 3, 4), datetime.datetime(1969, 7, 20, 20, 17),
                  datetime.datetime(2030, 1, 1, tzinfo=datetime.timezone.utc), datetime.timedelta(3, 4), [1, None])
        for placeholder, binary in (("%t", False), ("%b", True)):
            sql = "SELECT " + ", ".join([placeholder] * (len(values) + 2))
            cursor = self.db.execute(sql, (*values, Jsonb({"a": [1]}), Json([2])), binary=binary)
            self.assertEqual(cursor.fetchone(), (*values, {"a": [1]}, [2]))
        self.assertEqual(self.db.execute("SELECT (1, 'a', NULL)", binary=True).fetchone(), ((1, "a", None),))

    def test_a_pipeline_commits_or_fails_as_a_whole(self) -> None:
        self.db.cursor().executemany("INSERT INTO t VALUES (%s, %s)", [(i, str(i)) for i in range(2000)])
        with self.refused("23505"):
            self.db.cursor().executemany("INSERT INTO t VALUES (%s)", [(-1,), (5,), (-2,)])
        self.assertEqual(self.rows("SELECT count(*), min(a) FROM t"), [(2000, 0)])

    def test_nested_transactions(self) -> None:
        with self.db.transaction():
            self.db.execute("INSERT INTO t VALUES (%s)", [1], prepare=True)
            with self.refused("23505"), self.db.transaction():
                self.db.execute("INSERT INTO t VALUES (%s)", [1], prepare=True)
            self.assertEqual(self.connect().execute("TABLE t").fetchall(), [])
        self.assertEqual(self.rows("TABLE t"), [(1, None)])

    def test_notices_and_hints(self) -> None:
        notices = []
        self.db.add_notice_handler(lambda notice: notices.append(notice.message_primary))
        self.db.execute("CREATE TABLE IF NOT EXISTS t (a int)")
        for _ in range(2):
            self.db.execute("CREATE OR REPLACE VIEW same AS SELECT 1")
        self.assertEqual(notices, ['relation "t" already exists, skipping', 'the definition of "same" is unchanged'])
        with self.refused("42883", "HINT", "lower"):
            self.db.execute("SELECT lowr(b) FROM t")

    def test_only_the_level_error_silences_notices(self) -> None:
        notices: list[object] = []
        self.db.add_notice_handler(notices.append)
        for level in "warning", "error":
            self.db.execute(f"SET client_min_messages = {level}")
            self.db.execute("DROP TABLE IF EXISTS absent")
            self.assertEqual(len(notices), 1)

    def test_settings_given_on_connecting(self) -> None:
        db = self.connect(application_name="first", options="-c statement_timeout=5s -c TimeZone=Asia/Tokyo")
        self.assertEqual(db.execute("SHOW statement_timeout").fetchone(), ("5s",))
        self.assertEqual(db.info.parameter_status("TimeZone"), "Asia/Tokyo")
        with db.transaction(force_rollback=True):
            db.execute("SET application_name = 'second'")
            self.assertEqual(db.info.parameter_status("application_name"), "second")
        self.assertEqual(db.info.parameter_status("application_name"), "first")
        with refusal("unrecognized configuration parameter"):
            self.connect(options="-c nonsense=1")

    def test_slow_work_on_one_row_can_be_cancelled(self) -> None:
        self.db.execute("CREATE TABLE pair AS SELECT repeat('a', 60000) AS a, repeat('b', 60000) || 'a' AS b")
        self.db.execute("SET statement_timeout = '10ms'")
        with refusal("statement timeout"):
            self.db.execute("SELECT length(translate(a, b, '')) FROM pair")

    def test_a_subscription_streams_changes_and_progress(self) -> None:
        self.db.execute("INSERT INTO t VALUES (1, 'one')")
        reader = self.connect()
        stream = reader.cursor().stream("SUBSCRIBE t WITH (PROGRESS)")
        snapshot, progress = next(stream), next(stream)
        self.assertEqual((snapshot[1:], progress[1:]), ((False, 1, 1, "one"), (True, None, None, None)))
        self.assertGreater(progress[0], snapshot[0])
        self.db.execute("DELETE FROM t")
        self.assertEqual(next(row for row in stream if not row[1])[2:], (-1, 1, "one"))
        reader.cancel()
        with self.refused("57014"):
            list(stream)
        self.assertEqual(reader.execute("SELECT 1").fetchone(), (1,))
