"""An earlier program leaves a workspace with every kind of source and sink in mid-stream, and this one resumes it."""

import base64
import contextlib
import csv
import io
import json
import os
import sqlite3
import tempfile
import threading
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, NamedTuple, Optional

import psycopg
from avro import datafile, io as avro_io, schema as avro_schema  # type: ignore[import]

from mock_kafka import MockKafka
from services import CREDENTIALS, FakePubNub, FakeRegistry, Kinesalite, Minio
from serving import CLI, PASSWORD, Server, comes_to, refusal
from upstream import Postgres, Rows, Sql

PREVIOUS_CLI = os.environ["TIDELINE_PREVIOUS_CLI"]
COLUMNS = "(id bigint, n bigint)"
HISTORY = "RETAIN HISTORY FOR '1 hour'"
AVRO_ROW = json.dumps({"type": "record", "name": "row",
                       "fields": [{"name": "id", "type": "long"}, {"name": "n", "type": "long"}]})
GENERATORS = {
    "counter": ("COUNTER (TICK INTERVAL '50ms', MAX CARDINALITY 5)", "g"),
    "bank": ("BANK (SEED 3, SPLIT TRANSACTIONS)", "accounts transfers debits credits"),
    "auction": ("AUCTION (SEED 5)", "organizations users accounts auctions bids"),
    "tpch": ("TPCH (SCALE FACTOR 0.001, TICK INTERVAL '200ms')",
             "region nation part supplier partsupp customer orders lineitem")}
REPLAYED_ROWS = 600
STEPS_AT_ONCE = 3

Row = dict[str, int]


class Change(NamedTuple):
    step: int
    id: int
    before: Optional[Row]
    after: Optional[Row]


def changes_in(steps: range, only_adds: bool) -> Iterator[Change]:
    """Each step adds a row, and every other one updates or deletes an old row. None hides the loss of another."""
    for step in steps:
        yield Change(step, step, None, {"id": step, "n": 0})
        if step % 2 == 1 and not only_adds:
            old = step // 2
            yield Change(step, old, {"id": old, "n": 0}, {"id": old, "n": step} if old % 3 else None)


def as_json(value: object) -> bytes:
    return json.dumps(value).encode()


def as_lines(values: Iterable[object]) -> bytes:
    return b"".join(as_json(value) + b"\n" for value in values)


def as_csv(changes: list[Change]) -> bytes:
    return b"".join(b"%d,0\n" % change.id for change in changes)


def as_debezium(change: Change) -> object:
    operation = "u" if change.before and change.after else "c" if change.after else "d"
    return {"before": change.before, "after": change.after, "op": operation}


def as_materialize(changes: list[Change]) -> Iterator[object]:
    """A step's row comes a step early, so wherever the stream is cut, an update is waiting for its progress."""
    for step in sorted({change.step for change in changes}):
        own = [{"data": row, "time": step, "diff": diff} for change in changes if change.step == step
               for row, diff in [(change.before, -1), (change.after, 1)] if row]
        early = {"data": {"id": step + 1, "n": 0}, "time": step + 1, "diff": 1}
        yield {"updates": [early, *(own[1:] if step else own)]}
        yield {"progress": {"lower": [step], "upper": [step + 1], "counts": [{"time": step, "count": len(own)}]}}


def as_sql(table: str, changes: list[Change]) -> str:
    def statement(change: Change) -> str:
        if not change.after:
            return f"DELETE FROM {table} WHERE id = {change.id}"
        if change.before:
            return f"UPDATE {table} SET n = {change.step} WHERE id = {change.id}"
        return f"INSERT INTO {table} (id, n) VALUES ({change.id}, 0)"

    return "; ".join(["BEGIN", *map(statement, changes), "COMMIT"])


def ordered(rows: Iterable[tuple[Any, ...]]) -> Rows:
    """In the order that `Sql` gives."""
    return sorted(rows, key=repr)


def difference(found: object, wanted: Rows) -> str:
    if not isinstance(found, list):
        return str(found)
    return f"lacks {list(Counter(wanted) - Counter(found))}, and has extra {list(Counter(found) - Counter(wanted))}"


class Feed:
    """Writes to what one relation reads, and knows what that must then hold."""

    def __init__(self, write: Callable[[list[Change]], object], only_adds: bool = False) -> None:
        self.write = write
        self.only_adds = only_adds
        self.steps = 0

    def send(self, steps: int) -> None:
        self.write(list(changes_in(range(self.steps, self.steps + steps), self.only_adds)))
        self.steps += steps

    def rows(self) -> Rows:
        latest = {change.id: change.after for change in changes_in(range(self.steps), self.only_adds)}
        return ordered((row["id"], row["n"]) for row in latest.values() if row)


class UpgradeTest(unittest.TestCase):
    maxDiff = 4000
    minio: Minio

    @classmethod
    def setUpClass(cls) -> None:
        cls.minio = Minio(cls)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.postgres = Postgres()
        self.addCleanup(self.postgres.remove)
        self.pg = self.connect(self.postgres.conninfo())
        self.pg(f"CREATE ROLE guarded LOGIN SUPERUSER PASSWORD '{PASSWORD}'")
        self.conninfo = f"{self.postgres.conninfo(user='guarded')} password={PASSWORD}"
        self.kafka = self.enterContext(MockKafka())
        self.kinesis = Kinesalite(self)
        self.pubnub = FakePubNub(self)
        self.registry = FakeRegistry(self)
        self.avro = f"AVRO USING CONFLUENT SCHEMA REGISTRY '{self.registry.url}'"
        self.feeds: dict[str, Feed] = {}

    def connect(self, conninfo: str) -> Sql:
        return self.enterContext(contextlib.closing(Sql(conninfo)))

    def start(self, program: str, *flags: str) -> None:
        self.server = self.enterContext(
            Server(self.folder, "--workspace", str(self.folder / "w.tideline"), *flags, program=program))
        self.db = self.connect(f"{self.server.conninfo} options='-c statement_timeout=60s'")

    def define(self, *statements: str) -> None:
        for statement in statements:
            self.db(statement)

    def append(self, name: str, data: bytes) -> None:
        with (self.folder / name).open("ab") as file:
            file.write(data)

    def file(self, name: str) -> str:
        return f"FILE '{self.folder / name}'"

    def topic(self, name: str, partitions: int = 1) -> str:
        self.kafka.create_topic(name, partitions)
        return f"KAFKA BROKER '{self.kafka.address}' TOPIC '{name}'"

    def assert_comes_to(self, read: Callable[[], object], wanted: object, what: str) -> None:
        self.assertEqual(comes_to(read, wanted), wanted, what)

    # What the earlier program makes.

    def source(self, name: str, clauses: str, feed: Feed, columns: str = COLUMNS) -> None:
        self.feeds[name] = feed
        feed.send(10)
        self.db(f"CREATE SOURCE {name} {columns} FROM {clauses}")

    def define_file_sources(self) -> None:
        def tailed(name: str, decoding: str, encode: Callable[[list[Change]], bytes], options: str = "") -> None:
            self.source(name, f"{self.file(name)} WITH (tail = true{options}) FORMAT {decoding}",
                        Feed(lambda changes: self.append(name, encode(changes)), only_adds="ENVELOPE" not in decoding),
                        "(mz_state text, id bigint, n bigint)" if "UPSERT" in decoding else COLUMNS)

        self.append("file_csv", b"id,n\n")
        tailed("file_csv", "CSV WITH HEADER", as_csv)
        tailed("file_json", "JSON", lambda changes: as_lines(each.after for each in changes))
        tailed("file_upsert", "JSON ENVELOPE UPSERT (KEY (id))", lambda changes: as_lines(
            {"mz_state": "upsert" if each.after else "delete"} | (each.after or {"id": each.id}) for each in changes))
        for name, key in ("file_debezium", "(KEY (id))"), ("file_debezium_keyless", ""):
            tailed(name, f"JSON ENVELOPE DEBEZIUM {key}", lambda changes: as_lines(map(as_debezium, changes)))
        tailed("log.file", "JSON ENVELOPE MATERIALIZE", lambda changes: as_lines(as_materialize(changes)),
               ", timeline = 'steps'")
        tailed("paused", "CSV WITH 2 COLUMNS", as_csv)

        self.append("whole.csv", b"id,n\n" + as_csv(list(changes_in(range(REPLAYED_ROWS), only_adds=True))))
        self.define(f"CREATE SOURCE ended FROM {self.file('whole.csv')} FORMAT CSV WITH HEADER",
                    f"CREATE SOURCE replayed FROM {self.file('whole.csv')} WITH (rows_per_second = 5)"
                    " FORMAT CSV WITH HEADER")

    def define_kafka_sources(self) -> None:
        def keyed(name: str, decoding: str, encode: Callable[[Change], Optional[bytes]]) -> None:
            self.source(name, f"{self.topic(name, 3)} {decoding}", Feed(
                lambda changes: self.kafka.send_keyed(
                    name, [(as_json({"id": each.id}), encode(each)) for each in changes]),
                only_adds="ENVELOPE" not in decoding))

        schema_id = self.registry.register("kafka_avro-value", AVRO_ROW)

        def as_avro(change: Change) -> bytes:
            out = io.BytesIO()
            out.write(schema_id.to_bytes(5, "big"))
            avro_io.DatumWriter(avro_schema.parse(AVRO_ROW)).write(change.after, avro_io.BinaryEncoder(out))
            return out.getvalue()

        keyed("kafka_json", "FORMAT JSON", lambda change: as_json(change.after))
        keyed("kafka_avro", f"FORMAT {self.avro}", as_avro)
        keyed("kafka_upsert", "FORMAT JSON ENVELOPE UPSERT",
              lambda change: as_json(change.after) if change.after else None)
        for name, formats in ("kafka_debezium", "FORMAT"), ("kafka_debezium_keyed", "KEY FORMAT JSON VALUE FORMAT"):
            keyed(name, f"{formats} JSON ENVELOPE DEBEZIUM", lambda change: as_json(as_debezium(change)))
        self.source("log.kafka", f"{self.topic('log')} WITH (timeline = 'steps') FORMAT JSON ENVELOPE MATERIALIZE",
                    Feed(lambda changes: self.kafka.send("log", map(as_json, as_materialize(changes)))))

    def define_cloud_sources(self) -> None:
        bucket = f"b{os.urandom(8).hex()}"
        self.minio.request("PUT", f"/{bucket}/")
        self.source("s3", f"S3 DISCOVER OBJECTS USING BUCKET SCAN '{bucket}' WITH (endpoint ="
                    f" 'http://{self.minio.address}', poll_interval = '100ms', {CREDENTIALS})"
                    " FORMAT CSV WITH 2 COLUMNS",
                    Feed(lambda changes: self.minio.request("PUT", f"/{bucket}/{changes[0].id}", as_csv(changes)),
                         only_adds=True))

        def put(changes: list[Change]) -> None:
            self.kinesis.call("PutRecords", Records=[
                {"PartitionKey": str(each.id), "Data": base64.b64encode(as_json(each.after)).decode()}
                for each in changes])

        self.kinesis.reshape("CreateStream", ShardCount=2)
        self.source("kinesis", "KINESIS ARN 'arn:aws:kinesis:us-east-1:000000000000:stream/stream' WITH (endpoint ="
                    f" '{self.kinesis.url}', poll_interval = '100ms', {CREDENTIALS}) FORMAT JSON",
                    Feed(put, only_adds=True))

        def publish(changes: list[Change]) -> None:
            for change in changes:
                self.pubnub.publish(change.after)

        self.pubnub.is_storing = True
        self.pubnub.queue_length = 1_000_000  # Version 0.1 loses what overflows it.
        self.db(f"CREATE SOURCE pubnub {COLUMNS} FROM PUBNUB SUBSCRIBE KEY 'dummy-key' CHANNEL 'a b'"
                f" WITH (endpoint = '{self.pubnub.url}') FORMAT JSON")
        self.assertEqual(self.db("TABLE pubnub"), [])
        self.feeds["pubnub"] = Feed(publish, only_adds=True)
        self.feeds["pubnub"].send(10)

    def define_database_sources(self) -> None:
        def write_sqlite(script: str) -> None:
            with contextlib.closing(sqlite3.connect(self.folder / "other.db", timeout=60)) as database:
                database.executescript(script)

        write_sqlite(f"PRAGMA journal_mode = wal; CREATE TABLE sqlite {COLUMNS}")
        self.feeds["sqlite"] = Feed(lambda changes: write_sqlite(as_sql("sqlite", changes)))

        writer = self.connect(self.postgres.conninfo())
        self.pg(f"CREATE TABLE followed {COLUMNS}; ALTER TABLE followed REPLICA IDENTITY FULL;"
                " CREATE PUBLICATION p FOR TABLE followed")
        self.feeds["followed"] = Feed(lambda changes: writer(as_sql("followed", changes)))

        def write_table(changes: list[Change]) -> None:
            with contextlib.closing(Sql(self.server.conninfo)) as session:
                session(as_sql("written", changes))

        self.db("CREATE TABLE written (id bigint PRIMARY KEY, n bigint, place bigint GENERATED ALWAYS AS IDENTITY)")
        self.feeds["written"] = Feed(write_table)
        for name in "sqlite", "followed", "written":
            self.feeds[name].send(10)
        self.define(f"CREATE SOURCE other FROM SQLITE '{self.folder / 'other.db'}'",
                    f"CREATE SOURCE upstream FROM POSTGRES CONNECTION '{self.conninfo}' PUBLICATION 'p'",
                    f"CALL epsio.attach('{self.conninfo}')")
        self.pg("CALL epsio.create_view('kept', 'SELECT id, n FROM followed')")

    def define_sinks(self) -> None:
        def union(names: Iterable[str]) -> str:
            return " UNION ALL ".join(f"SELECT '{name}'::text AS feed, id, n FROM {name}" for name in names)

        # A sink of a volatile source cannot be exactly once, and a view cannot read two timelines.
        self.views = {"everything": [name for name in self.feeds if name != "paused" and not name.startswith("log.")],
                      "replayable": ["file_csv", "kafka_upsert", "followed"], "log.joined": ["log.file", "log.kafka"]}
        for view, names in self.views.items():
            self.db(f"CREATE MATERIALIZED VIEW {view} IN CLUSTER side WITH ({HISTORY}) AS {union(names)}")
        self.define("CREATE VIEW totals AS SELECT feed, count(*), sum(n)::bigint FROM everything GROUP BY feed",
                    "CREATE INDEX totals_by_feed IN CLUSTER side ON totals (feed)",
                    "CREATE MATERIALIZED VIEW stored_totals AS TABLE totals")
        self.sinks = {
            "json": f"everything INTO {self.file('out.json')} FORMAT JSON",
            "csv": f"everything INTO {self.file('out.csv')} FORMAT CSV",
            "avro": f"everything INTO {self.file('out.avro')} FORMAT AVRO",
            "once": f"replayable INTO {self.file('once.json')} WITH (exactly_once = true) FORMAT JSON",
            "log": f"log.joined INTO {self.file('log.json')} FORMAT JSON",
            "ticks": f"ticks INTO {self.file('ticks.json')} FORMAT JSON",
            "manual": f"manual INTO {self.file('manual.json')} FORMAT JSON",
            "paused": f"paused INTO {self.file('paused.json')} FORMAT JSON",
            "upsert": f"everything INTO {self.file('upsert.json')} KEY (feed, id) FORMAT JSON ENVELOPE UPSERT",
            "debezium": f"everything INTO {self.file('debezium.json')} KEY (feed, id) FORMAT JSON ENVELOPE DEBEZIUM",
            "materialize": f"everything INTO {self.file('materialize.json')} FORMAT JSON ENVELOPE MATERIALIZE",
            "topic": f"everything INTO {self.topic('out')} FORMAT JSON",
            "topic_avro": f"replayable INTO {self.topic('avro')} FORMAT {self.avro}",
            "topic_upsert": f"everything INTO {self.topic('upsert', 3)} KEY (feed, id) FORMAT JSON ENVELOPE UPSERT",
            "topic_once": f"replayable INTO {self.topic('once')} WITH (exactly_once = true) FORMAT JSON",
            "table": f"everything INTO POSTGRES CONNECTION '{self.conninfo}' TABLE 'result'"}
        for name, clauses in self.sinks.items():
            self.db(f"CREATE SINK {name}_out FROM {clauses}")

    def define_everything(self) -> None:
        self.define(
            "ALTER SYSTEM SET history_budget = '123MB'", "CREATE SCHEMA log", "CREATE SCHEMA unused",
            "CREATE TIMELINE steps", "CREATE TIMELINE spare",
            "CREATE CLUSTER side (SIZE = 'medium', REPLICATION FACTOR = 1, MEMORY LIMIT = '1GB')",
            "CREATE CLUSTER REPLICA side.extra (SIZE = 'small')", "CREATE CLUSTER idle (REPLICATION FACTOR = 0)",
            "CREATE TABLE people (id serial PRIMARY KEY, name text NOT NULL DEFAULT 'nobody' CHECK (name <> ''),"
            " badge bigint GENERATED ALWAYS AS IDENTITY)", "CREATE UNIQUE INDEX people_by_name ON people (name)",
            "INSERT INTO people (name) VALUES ('a'), ('b'), ('c')", "DELETE FROM people WHERE name = 'c'",
            "CREATE SOURCE manual (id int) FROM MANUAL", """CALL tideline.emit('manual', '{"id": 1}', 2, 1)""",
            "CALL tideline.advance('manual', 5)", """CALL tideline.emit('manual', '{"id": 2}', 7, 1)""",
            "CREATE SOURCE ticks FROM LOAD GENERATOR COUNTER (TICK INTERVAL '50ms')")
        for schema, (generator, _) in GENERATORS.items():
            self.define(f"CREATE SCHEMA {schema}", f"CREATE SOURCE {schema}.g FROM LOAD GENERATOR {generator}")
        self.define_file_sources()
        self.define_kafka_sources()
        self.define_cloud_sources()
        self.define_database_sources()
        self.define_sinks()
        self.await_sources()
        self.define("CALL tideline.flush()", "ALTER SOURCE paused PAUSE")
        self.paused_rows = self.feeds["paused"].rows()

    # What is there to see.

    def catalog(self) -> dict[str, Rows]:
        queries = ["SELECT schema, name, kind, timeline, volatility, cluster FROM tideline.objects",
                   "TABLE tideline.dependencies", "SELECT name, unix_milliseconds FROM tideline.timelines",
                   "SELECT cluster, name, size, workers, memory_limit FROM tideline.replicas",
                   "SHOW SCHEMAS", "SHOW CLUSTERS", "SHOW history_budget"]
        # A position of version 0.1 that is ahead of its slot cannot be checked, so the tables are copied again
        # through a slot whose name has a suffix. The old one must not stay behind.
        return {query: self.db(query) for query in queries} | {
            "slots": self.pg("SELECT split_part(slot_name, '_', 2) FROM pg_replication_slots"),
            "tables": self.pg("SELECT oid, relname FROM pg_class WHERE relname IN ('result', 'kept')")}

    def expected(self, view: str) -> Rows:
        return ordered((name, *row) for name in self.views[view] for row in self.feeds[name].rows())

    def history(self, view: str, first: int, last: int) -> Rows:
        updates = self.db(f"SUBSCRIBE {view} AS OF {first} UP TO {last + 1}")
        return ordered((int(time), *rest) for time, *rest in updates)

    def records(self, file: str) -> list[Any]:
        return [json.loads(line) for line in (self.folder / file).read_bytes().splitlines()]

    def await_sources(self, *but: str) -> None:
        wanted = {name: feed.rows() for name, feed in self.feeds.items() if name not in but}

        def differences() -> dict[str, str]:
            found = {name: self.db.outcome(f"SELECT id, n FROM {name}") for name in wanted}
            return {name: difference(rows, wanted[name]) for name, rows in found.items() if rows != wanted[name]}

        self.assert_comes_to(differences, {}, "the sources")

    # The changeover.

    @contextlib.contextmanager
    def flowing(self) -> Iterator[None]:
        """Every feed is written throughout. By the time that this yields, the flow has come out of the sinks."""
        stop = threading.Event()

        def flow(feed: Feed) -> None:
            while not stop.wait(0.1):  # This only sets the pace.
                feed.send(STEPS_AT_ONCE)

        def have_come_out() -> bool:
            seen = self.pg("SELECT feed FROM result WHERE id > 30 GROUP BY feed")
            return len(seen) == len(self.views["everything"]) and all(
                b'"id":31,' in (self.folder / file).read_bytes() for file in ("out.json", "once.json", "log.json"))

        with ThreadPoolExecutor(len(self.feeds)) as pool:
            flows = {name: pool.submit(flow, feed) for name, feed in self.feeds.items()}
            try:
                self.assert_comes_to(have_come_out, True, "the flow")
                self.assertEqual([(name, each.exception()) for name, each in flows.items() if each.done()], [])
                yield
            finally:
                stop.set()
        with contextlib.suppress(psycopg.OperationalError):  # The table's writer loses its server.
            flows.pop("written").result()
        for each in flows.values():
            each.result()

    def send_to_all(self, steps: int, *but: str) -> None:
        for name, feed in self.feeds.items():
            if name not in but:
                feed.send(steps)

    def end_logs(self) -> None:
        """Takes both to one step that only adds its row, and completes all time with that."""
        feeds = [self.feeds[name] for name in self.views["log.joined"]]
        last = max(feed.steps for feed in feeds) // 2 * 2 + 2
        for feed in feeds:
            feed.send(last - feed.steps)
            feed.steps += 1
        ending = {"progress": {"lower": [last], "upper": [], "counts": [{"time": last, "count": 1}]}}
        self.append("log.file", as_lines([ending]))
        self.kafka.send("log", [as_json(ending)])

    def check(self, *checks: Callable[[], None]) -> None:
        for check in checks:
            with self.subTest(check.__name__):
                check()

    def take_over(self, by_killing: bool) -> None:
        self.start(PREVIOUS_CLI)
        self.define_everything()
        self.assert_comes_to(lambda: len(self.catalog()["tables"]), 2, "the result tables")
        catalog = self.catalog()
        self.flushed = {topic: len(self.kafka.messages(topic)) for topic in ("out", "avro", "once", "upsert")}
        with self.flowing():
            if by_killing:
                self.server.kill()
            else:
                self.close()
        self.left = {topic: self.kafka.messages(topic) for topic in [*self.flushed, "once-progress"]}
        files = {name: (self.folder / name).read_bytes() for name in ("out.json", "out.csv", "once.json", "log.json")}

        # More comes while nothing runs: enough to overflow PubNub's queue, and partly in new shards.
        self.pubnub.queue_length = 100
        self.kinesis.reshape("SplitShard", ShardToSplit="shardId-000000000000", NewStartingHashKey=str(2**126))
        self.send_to_all(120, "written")

        self.start(CLI, "--trust")
        table = self.feeds["written"]
        if self.db(f"SELECT 1 FROM written WHERE id = {table.steps}"):
            table.steps += STEPS_AT_ONCE  # A transaction was committed, and its answer was lost.
        self.await_sources("paused")
        for query, rows in self.catalog().items():
            with self.subTest(query):
                self.assertEqual(rows, catalog[query])
        self.send_to_all(20)
        self.await_sources("paused")
        self.check(self.check_paused_source, self.check_tables, self.check_manual_source, self.check_epsio)

        # The file is now in the present format, and must open as that, with its trust remembered.
        self.close()
        self.send_to_all(20, "written")
        self.start(CLI)
        self.end_logs()
        self.await_sources()

        self.stop_time()
        self.check(self.check_generators, self.check_views, self.check_file_sinks, self.check_envelope_sinks,
                   self.check_kafka_sinks, self.check_postgres_sinks, self.check_statuses)
        for name, content in files.items():
            self.assertTrue((self.folder / name).read_bytes().startswith(content), f"{name} was written anew")

    def stop_time(self) -> None:
        """Gives each generator a twin. The step takes those to the same tick, and the replayed file to its end."""
        self.db("ALTER SYSTEM SET clock = 'manual'")
        for schema in GENERATORS:
            [(*_, definition)] = self.db(f"SHOW CREATE SOURCE {schema}.g")
            self.define(f"CREATE SCHEMA {schema}_twin",
                        f"CREATE SOURCE {schema}_twin.g {definition[definition.index('FROM LOAD'):]}")
        self.define("CALL tideline.step('2 minutes')", "CALL tideline.flush()")

    def close(self) -> None:
        self.server.process.terminate()
        self.assertEqual(self.server.process.wait(), 0)

    def test_after_a_kill(self) -> None:
        self.take_over(by_killing=True)

    def test_after_closing(self) -> None:
        self.take_over(by_killing=False)

    def test_a_slot_that_had_caught_up_is_read_on(self) -> None:
        """Under a flow the slot is nearly always behind the saved position, so the other tests see a new copy."""
        self.pg("CREATE TABLE t (n int); ALTER TABLE t REPLICA IDENTITY FULL; CREATE PUBLICATION p FOR TABLE t")
        self.start(PREVIOUS_CLI)
        self.db(f"CREATE SOURCE s FROM POSTGRES CONNECTION '{self.conninfo}' PUBLICATION 'p'")
        self.assertEqual(self.db("TABLE t"), [])
        self.pg("INSERT INTO t VALUES (1)")
        self.assert_comes_to(lambda: self.db("TABLE t"), [(1,)], "t")
        self.assert_comes_to(lambda: self.pg("SELECT confirmed_flush_lsn = pg_current_wal_lsn()"
                                             " FROM pg_replication_slots"), [(True,)], "the slot")
        self.server.kill()
        slots = self.pg("SELECT slot_name FROM pg_replication_slots")
        self.pg("INSERT INTO t VALUES (2)")
        self.start(CLI, "--trust")
        self.assert_comes_to(lambda: self.db("TABLE t"), [(1,), (2,)], "t")
        self.assertEqual(self.pg("SELECT slot_name FROM pg_replication_slots WHERE NOT temporary"), slots)

    # What must hold afterwards.

    def check_paused_source(self) -> None:
        try:
            self.assertEqual(self.db("SELECT status FROM tideline.objects WHERE name = 'paused'"), [("paused",)])
            reader = self.connect(self.server.conninfo)
            reader("SET statement_timeout = '60s'; SET transaction_isolation = serializable")
            self.assertEqual(reader("TABLE paused"), self.paused_rows)
        finally:
            self.db("ALTER SOURCE paused RESUME")

    def check_tables(self) -> None:
        self.db("INSERT INTO people DEFAULT VALUES")
        self.assertEqual(self.db("TABLE people"), [(1, "a", 1), (2, "b", 2), (4, "nobody", 4)])
        for values, sqlstate in ("1, 'z'", "23505"), ("9, 'a'", "23505"), ("9, ''", "23514"), ("9, NULL", "23502"):
            with refusal(sqlstate=sqlstate):
                self.db(f"INSERT INTO people (id, name) VALUES ({values})")
        places = [place for _, place in sorted(self.db("SELECT id, place FROM written"))]
        self.assertEqual(places, sorted(set(places)))

    def check_manual_source(self) -> None:
        self.assertEqual(self.db("TABLE manual"), [(1,)])
        with refusal("cannot add an update at time 4"):
            self.db("""CALL tideline.emit('manual', '{"id": 9}', 4, 1)""")
        self.define("""CALL tideline.emit('manual', '{"id": 1}', 8, -1)""", "CALL tideline.advance('manual', 10)")
        self.assertEqual(self.history("manual", 2, 9), [(2, 1, 1), (7, 1, 2), (8, -1, 1)])

    def check_epsio(self) -> None:
        self.assert_comes_to(lambda: self.pg("SELECT epsio.is_attended()"), [(True,)], "epsio")
        self.pg("CALL epsio.create_view('later', 'SELECT count(*) FROM followed')")

    def check_generators(self) -> None:
        """A generator's rows depend only on its definition, so each must equal a twin that was never interrupted."""
        for schema, (_, relations) in GENERATORS.items():
            for relation in relations.split():
                rows = self.db(f"TABLE {schema}.{relation}")
                self.assertTrue(rows, relation)
                self.assertCountEqual(rows, self.db(f"TABLE {schema}_twin.{relation}"), f"{schema}.{relation}")
        for source in "ended", "replayed":
            self.assertEqual(self.db(f"TABLE {source}"), ordered((n, 0) for n in range(REPLAYED_ROWS)), source)

    def check_views(self) -> None:
        for view in self.views:
            self.assertCountEqual(self.db(f"TABLE {view}"), self.expected(view), view)
        totals = [(name, len(rows), sum(n for _, n in rows))
                  for name in self.views["everything"] for rows in [self.feeds[name].rows()]]
        self.assertCountEqual(self.db("TABLE stored_totals"), totals)
        reader = self.connect(self.server.conninfo)
        reader("SET statement_timeout = '60s'; SET cluster = side")
        self.assertIn("totals_by_feed", str(reader("EXPLAIN SELECT * FROM totals WHERE feed = 's3'")))
        self.assertCountEqual(reader("TABLE totals"), totals)

    def assert_is_history(self, view: str, records: list[Any], what: str) -> None:
        """The records are the view's updates, each once and in order of time, and they add up to what was sent."""
        updates = [(int(each["mz_timestamp"]), int(each["mz_diff"]), each["feed"], int(each["id"]), int(each["n"]))
                   for each in records]
        times = [update[0] for update in updates]
        self.assertEqual(times, sorted(times), what)
        self.assertCountEqual(updates, self.history(view, times[0], times[-1]), what)
        self.assertEqual([each for each, count in Counter(update[1:] for update in updates).items() if count > 1], [],
                         f"{what} has rows that went and came back")
        rows: Counter[tuple[Any, ...]] = Counter()
        for update in updates:
            rows[update[2:]] += update[1]
        self.assertEqual({row: count for row, count in rows.items() if count}, dict.fromkeys(self.expected(view), 1))

    def check_file_sinks(self) -> None:
        for view, file in ("everything", "out.json"), ("replayable", "once.json"), ("log.joined", "log.json"):
            self.assert_is_history(view, self.records(file), file)
        with (self.folder / "out.csv").open() as text:
            self.assert_is_history("everything", list(csv.DictReader(text)), "out.csv")
        with datafile.DataFileReader((self.folder / "out.avro").open("rb"), avro_io.DatumReader()) as container:
            self.assert_is_history("everything", list(container), "out.avro")
        [(last,)] = self.db("SELECT max(counter) FROM ticks")
        self.assertCountEqual(self.db("TABLE ticks"), [(n,) for n in range(1, last + 1)])
        self.assertCountEqual([(each["mz_diff"], each["counter"]) for each in self.records("ticks.json")],
                              [(1, n) for n in range(1, last + 1)])
        self.assertCountEqual([(each["mz_diff"], each["id"], each["n"]) for each in self.records("paused.json")],
                              [(1, *row) for row in self.feeds["paused"].rows()])
        self.assertEqual([tuple(each.values()) for each in self.records("manual.json")],
                         [(2, 1, 1), (7, 1, 2), (8, -1, 1)])

    def changes_by_key(self) -> dict[tuple[str, int], list[Optional[int]]]:
        """Each key's values in turn, with None for a deletion. They come from a file that is checked on its own."""
        latest = {(each["feed"], each["id"], each["mz_timestamp"]): each["n"] if each["mz_diff"] > 0 else None
                  for each in self.records("out.json")}
        return self.by_key((feed, key, n) for (feed, key, _), n in latest.items())

    @staticmethod
    def by_key(changes: Iterable[tuple[str, int, Optional[int]]]) -> dict[tuple[str, int], list[Optional[int]]]:
        found: dict[tuple[str, int], list[Optional[int]]] = {}
        for feed, key, n in changes:
            found.setdefault((feed, key), []).append(n)
        return found

    def check_envelope_sinks(self) -> None:
        self.assertEqual(self.by_key((each["feed"], each["id"], each["n"] if each["mz_state"] == "upsert" else None)
                                     for each in self.records("upsert.json")), self.changes_by_key())
        self.assert_is_history("everything", [
            {"mz_timestamp": each["mz_timestamp"], "mz_diff": diff, **each[side]}
            for each in self.records("debezium.json") for side, diff in [("before", -1), ("after", 1)] if each[side]
        ], "debezium.json")
        messages = self.records("materialize.json")
        updates = [update for each in messages for update in each.get("updates", [])]
        self.assert_is_history("everything", [{"mz_timestamp": each["time"], "mz_diff": each["diff"], **each["data"]}
                                              for each in updates], "materialize.json")
        progress = [each["progress"] for each in messages if "progress" in each]
        self.assertEqual([each["lower"] for each in progress], [[0]] + [each["upper"] for each in progress[:-1]])
        self.assertCountEqual([(count["time"], count["count"]) for each in progress for count in each["counts"]],
                              Counter(each["time"] for each in updates).items())

    def check_kafka_sinks(self) -> None:
        """A topic may get its last batch again. With `exactly_once` the first was aborted, but the mock shows it.

        That goes for closing too, since version 0.1 does not then save a busy sink's last position.
        """
        def decode(value: Optional[bytes]) -> Any:
            assert value
            if value[0] != 0:
                return json.loads(value)
            _, schema = self.registry.schemas[int.from_bytes(value[:5], "big")]
            return avro_io.DatumReader(avro_schema.parse(schema)).read(avro_io.BinaryDecoder(io.BytesIO(value[5:])))

        for view, topic in ("everything", "out"), ("replayable", "avro"), ("replayable", "once"):
            left = [decode(value) for _, value in self.left[topic]]
            records = [decode(value) for _, value in self.kafka.messages(topic)]
            added = records[len(left):]
            kept = [each for each in left if each["mz_timestamp"] < added[0]["mz_timestamp"]]
            self.assert_is_history(view, kept + added, topic)
            self.assertEqual([each for each in left[len(kept):] if each not in added], [], topic)
            self.assertGreaterEqual(len(kept), self.flushed[topic], topic)
            if topic == "once":
                _, committed = self.left["once-progress"][-1]
                self.assertGreaterEqual(added[0]["mz_timestamp"], int(committed or b""), "a batch was committed twice")

        found = self.by_key((key["feed"], key["id"], decode(value)["n"] if value else None)
                            for encoded, value in self.kafka.messages("upsert") for key in [decode(encoded)])
        wanted = self.changes_by_key()
        self.assertEqual({key: list(dict.fromkeys(values)) for key, values in found.items()}, wanted)
        self.assertEqual([key for key, values in found.items() if values[-1] != wanted[key][-1]], [])
        repeats = sum(len(values) - len(wanted[key]) for key, values in found.items())
        self.assertLessEqual(repeats, len(self.left["upsert"]) - self.flushed["upsert"])

    def check_postgres_sinks(self) -> None:
        self.assert_comes_to(lambda: self.pg("TABLE result"), self.expected("everything"), "result")
        followed = self.feeds["followed"].rows()
        self.assert_comes_to(lambda: self.pg("TABLE kept"), followed, "kept")
        self.assert_comes_to(lambda: self.pg("TABLE later"), [(len(followed),)], "later")
        self.assertEqual(self.db("TABLE epsio.kept"), followed)
        self.assert_comes_to(lambda: self.pg("SELECT view_name, status FROM epsio.list_views()"),
                             [("kept", "running"), ("later", "running")], "the views")

    def check_statuses(self) -> None:
        query = "SELECT name, status, error FROM tideline.objects WHERE status NOT IN ('running', 'ended')"
        self.assert_comes_to(lambda: self.db(query), [], "the objects in trouble")
