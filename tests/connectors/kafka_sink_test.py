"""Kafka sinks, against librdkafka's mock cluster. It takes transactions, but shows aborted messages."""

import io
import json
import shutil

import psycopg
from avro import io as avro_io, schema as avro_schema  # type: ignore[import]

from kafka_relay import KafkaRelay
from mock_kafka import MockKafka
from services import FakeRegistry
from serving import Server, comes_to
from sinking import COLUMNS, SinkTest


class KafkaSinkTest(SinkTest):
    def setUp(self) -> None:
        self.kafka = self.enterContext(MockKafka())
        self.broker = self.kafka.address
        self.registry = FakeRegistry(self)
        self.avro = f"AVRO USING CONFLUENT SCHEMA REGISTRY '{self.registry.url}'"
        super().setUp()

    def topic(self, name: str) -> str:
        return f"KAFKA BROKER '{self.broker}' TOPIC '{name}'"

    def relay(self) -> KafkaRelay:
        relay = self.enterContext(KafkaRelay(self.kafka.address))
        self.broker = relay.address
        return relay

    def test_formats_and_envelopes_read_back(self) -> None:
        self.db.execute(f"CREATE TABLE t ({COLUMNS})")
        keyed_csv = "KEY FORMAT CSV WITH 1 COLUMNS VALUE FORMAT CSV WITH 14 COLUMNS ENVELOPE UPSERT"
        cases = {"csv_upsert": ("KEY (id) FORMAT CSV ENVELOPE UPSERT", keyed_csv)}
        for label, form in ("json", "JSON"), ("avro", self.avro):
            for envelope, key in ("upsert", "KEY (id)"), ("debezium", "KEY (id)"), ("materialize", ""):
                clauses = f"FORMAT {form} ENVELOPE {envelope}"
                cases[f"{label}_{envelope}"] = f"{key} {clauses}", clauses
        cases["json_debezium_keyless"] = ("FORMAT JSON ENVELOPE DEBEZIUM",) * 2
        for name, (clauses, _) in cases.items():
            self.db.execute(f"CREATE SINK {name}_out FROM t INTO {self.topic(name)} {clauses}")
        self.make_changes()
        for name, (_, clauses) in cases.items():
            with self.subTest(name):
                columns = COLUMNS.replace("jsonb", "text") if "avro" in name else COLUMNS
                self.db.execute(f"CREATE SOURCE {name} ({columns}) FROM {self.topic(name)} {clauses}")
                if "materialize" in name:
                    self.first_to_appear(f"SELECT 1 FROM {name} HAVING count(*) = 4 AND max(id) = 4 AND min(price) < 0")
                self.assertEqual(self.texts(name), self.texts("t"))

    def test_keys_tombstones_and_diffs(self) -> None:
        self.db.execute("CREATE TABLE t (id int, name text)")
        notices: list[str] = []
        self.db.add_notice_handler(lambda notice: notices.append(notice.message_primary or ""))
        for name, clauses in [("u", "KEY (id) FORMAT JSON ENVELOPE UPSERT"), ("c", "FORMAT CSV"), ("a", "FORMAT AVRO")]:
            self.db.execute(f"CREATE SINK {name} FROM t INTO {self.topic(name)} {clauses}")
        for change in "INSERT INTO t VALUES (1, 'a')", "UPDATE t SET name = 'b'", "DELETE FROM t":
            self.db.execute(change)
            self.flush()
        key = b'{"id":1}'
        self.assertEqual(self.kafka.messages("u"),
                         [(key, b'{"id":1,"name":"a"}'), (key, b'{"id":1,"name":"b"}'), (key, None)])
        self.assertEqual([(key, (value or b"").partition(b",")[2]) for key, value in self.kafka.messages("c")],
                         [(None, b"1,1,a"), (None, b"-1,1,a"), (None, b"1,1,b"), (None, b"-1,1,b")])
        reader = avro_io.DatumReader(avro_schema.parse(notices[0].removeprefix("values have the Avro schema ")))
        records = [reader.read(avro_io.BinaryDecoder(io.BytesIO(value or b"")))
                   for _, value in self.kafka.messages("a")]
        self.assertEqual([(each["mz_diff"], each["name"]) for each in records],
                         [(1, "a"), (-1, "a"), (1, "b"), (-1, "b")])

    def test_gives_the_same_history_whenever_it_is_killed(self) -> None:
        self.start_history()
        self.db.execute(f"CREATE SINK k FROM v INTO {self.topic('k')} WITH (exactly_once = true)"
                        " FORMAT JSON ENVELOPE MATERIALIZE")
        self.crash_repeatedly(6)
        self.db.execute("ALTER SOURCE ticks PAUSE")
        self.flush()
        times = [update["time"] for _, value in self.kafka.messages("k")
                 for update in json.loads(value or b"").get("updates", [])]
        self.db.execute(f"CREATE SOURCE back (id bigint, total bigint) FROM {self.topic('k')}"
                        " WITH (RETAIN HISTORY FOR '1 hour') FORMAT JSON ENVELOPE MATERIALIZE")
        self.assertGreater(len(times), 6)
        self.assertEqual(self.history("back", min(times), max(times)), self.history("v", min(times), max(times)))

    def test_a_committed_batch_is_not_sent_again(self) -> None:
        """A copy of the workspace from before the commit stands for a crash just after it."""
        relay = self.relay()
        self.db.execute("CREATE TABLE t (id int) WITH (volatility = 'nonvolatile')")
        self.db.execute(f"CREATE SINK k FROM t INTO {self.topic('k')} WITH (exactly_once = true) FORMAT CSV")
        self.flush()
        self.kafka.set_up(False)
        self.db.execute("INSERT INTO t VALUES (1)")
        self.assertIn("Kafka", self.await_status("k", "stalled"))
        self.crash()
        before = {file: file.read_bytes() for file in self.folder.glob("w.tideline*")}
        self.kafka.set_up(True)
        for number in 2, 3:
            for file, content in before.items():
                file.write_bytes(content)
            relay.has_open_transaction = number == 3
            self.start()
            if relay.has_open_transaction:
                self.assertIn("another writer's open transaction", self.await_status("k", "stalled"))
                relay.has_open_transaction = False
                self.await_status("k", "running")
            self.flush()
            self.assertEqual(len(self.kafka.messages("k")), 1, number)
            self.crash()

    def refuse_one_of_many(self, options: str) -> None:
        relay = self.relay()
        relay.max_message_bytes = 1_048_588
        self.kafka.create_topic("k", 3)
        self.db.execute("CREATE TABLE t (id int, body text) WITH (volatility = 'nonvolatile')")
        self.db.execute("INSERT INTO t SELECT n, repeat('x', CASE n WHEN 1500 THEN 1100000 ELSE 1 END)"
                        " FROM generate_series(1, 3000) n")
        self.db.execute(f"CREATE SINK k FROM t INTO {self.topic('k')} KEY (id) {options} FORMAT CSV ENVELOPE UPSERT")
        self.assertIn("Message size too large", self.await_status("k", "stalled"))
        self.assertTrue(comes_to(lambda: relay.refusals >= 4, True))
        keys = [key for key, _ in self.kafka.messages("k")]
        self.assertEqual(len(keys), len(set(keys)))
        relay.max_message_bytes = None
        self.await_status("k", "running")
        self.flush()
        self.assertEqual(len({key for key, _ in self.kafka.messages("k")}), 3000)

    def test_a_refused_message_makes_no_other_repeat(self) -> None:
        self.refuse_one_of_many("")
        self.assertEqual(len(self.kafka.messages("k")), 3000)

    def test_a_refused_message_makes_no_transaction_repeat(self) -> None:
        self.refuse_one_of_many("WITH (exactly_once = true)")

    def test_small_messages_are_sent_in_sets_that_the_topic_takes(self) -> None:
        self.relay().max_message_bytes = 20_000
        self.db.execute("CREATE TABLE t AS SELECT generate_series(1, 5000) AS id")
        self.db.execute(f"CREATE SINK k FROM t INTO {self.topic('k')} FORMAT CSV")
        self.assertEqual(comes_to(lambda: len(self.kafka.messages("k")), 5000), 5000)
        self.assertEqual(len(set(self.kafka.messages("k"))), 5000)

    def test_a_copy_of_the_workspace_leaves_the_topic_alone(self) -> None:
        self.db.execute("CREATE TABLE t (id int)")
        self.db.execute(f"CREATE SINK k FROM t INTO {self.topic('k')} FORMAT CSV")
        self.db.execute("INSERT INTO t VALUES (1)")
        self.flush()
        self.server.process.terminate()
        self.server.process.wait()
        copy = shutil.copy(self.folder / "w.tideline", self.folder / "copy.tideline")
        server = self.enterContext(Server(self.folder, "--workspace", str(copy), "--trust"))
        self.db = self.enterContext(psycopg.connect(server.conninfo, autocommit=True))
        self.db.execute("INSERT INTO t VALUES (2)")
        self.assertRegex(self.await_status("k", "stalled"), "this workspace is a copy.*create it again")
        self.assertEqual(len(self.kafka.messages("k")), 1)

    def test_a_transaction_is_tried_again_after_an_outage(self) -> None:
        self.db.execute("CREATE TABLE t (id int) WITH (volatility = 'nonvolatile')")
        self.db.execute(f"CREATE SINK k FROM t INTO {self.topic('k')} WITH (exactly_once = true) FORMAT CSV")
        self.db.execute("INSERT INTO t VALUES (1)")
        self.flush()
        self.kafka.set_up(False)
        self.db.execute("INSERT INTO t VALUES (2)")
        self.await_status("k", "stalled")
        self.kafka.set_up(True)
        self.await_status("k", "running")
        self.flush()
        self.assertEqual([(value or b"")[-1:] for _, value in self.kafka.messages("k")], [b"1", b"2"])

    def test_resumes_when_the_broker_is_back(self) -> None:
        self.db.execute("CREATE TABLE t (id int)")
        self.kafka.set_up(False)
        self.db.execute(f"CREATE SINK k FROM t INTO {self.topic('k')} KEY (id) FORMAT CSV ENVELOPE UPSERT")
        for number in 1, 2:
            self.db.execute(f"INSERT INTO t VALUES ({number})")
            self.assertIn("could not reach Kafka", self.await_status("k", "stalled"))
            self.kafka.set_up(True)
            self.await_status("k", "running")
            self.flush()
            self.assertEqual(set(self.kafka.messages("k")), {(b"%d" % n, b"%d" % n) for n in range(1, number + 1)})
            self.kafka.set_up(False)
