"""Kafka sources, against librdkafka's mock cluster."""

import contextlib
import json
import socket
import threading
from typing import Iterable, Optional

from kafka_relay import KafkaRelay, send_after_gap
from mock_kafka import MockKafka
from serving import refusal
from sourcing import SourceTest


def numbers(values: Iterable[int]) -> list[bytes]:
    return [b"%d" % value for value in values]


class Forwarder:
    """A bootstrap address that stays the same when the cluster behind it is swapped."""

    def __init__(self, target: str) -> None:
        self.target = target
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", int(self.target.rpartition(":")[2])))
                for ends in (near, far), (far, near):
                    threading.Thread(target=self.pass_on, args=ends, daemon=True).start()

    @staticmethod
    def pass_on(origin: socket.socket, destination: socket.socket) -> None:
        with contextlib.suppress(OSError), origin:
            while piece := origin.recv(1 << 16):
                destination.sendall(piece)


class KafkaTest(SourceTest):
    def setUp(self) -> None:
        self.kafka = self.enterContext(MockKafka())
        super().setUp()

    def create(self, clauses: str, head: str = "s", broker: Optional[str] = None) -> None:
        self.db.execute(f"CREATE SOURCE {head} FROM KAFKA BROKER '{broker or self.kafka.address}' TOPIC 't' {clauses}")

    def test_first_read_has_every_partition_and_a_crash_repeats_nothing(self) -> None:
        self.kafka.create_topic("t", 16)
        self.kafka.send_keyed("t", zip(numbers(range(5000)), numbers(range(5000))))
        self.create("FORMAT TEXT INCLUDE PARTITION AS p", "s (n int)")
        self.assertEqual(self.rows("SELECT count(*), count(DISTINCT n), count(DISTINCT p) FROM s"), [(5000, 5000, 16)])
        self.kafka.send("t", numbers(range(5000, 6000)))
        self.crash()
        self.kafka.send("t", numbers(range(6000, 7000)))
        self.start()
        self.await_count("s", 7000)
        self.assertEqual(self.column("SELECT n FROM s ORDER BY n"), list(range(7000)))

    def test_start_offsets_and_metadata(self) -> None:
        self.kafka.create_topic("t", 2)
        self.kafka.send_keyed("t", [(b"a", b"1,x"), (b"b", b"2,y"), (b"c", None)], 0)
        self.kafka.send("t", [b"3,z"], 1)
        self.create("WITH (start_offset = '1, 0') KEY FORMAT TEXT VALUE FORMAT CSV WITH 2 COLUMNS"
                    " INCLUDE KEY AS k, PARTITION AS p, OFFSET AS o, TIMESTAMP AS at", "s (n int, name)")
        self.assertEqual(self.rows("SELECT k, n, name, p, o, at > '2020-01-01' FROM s ORDER BY n"),
                         [("b", 2, "y", 0, 1, True), (None, 3, "z", 1, 0, True)])
        self.create("WITH (start_offset = 9) FORMAT TEXT", "late")
        self.await_error("late", "should be read from offset 9, but ends at 3")

    def test_upsert_replaces_and_deletes_across_a_crash(self) -> None:
        self.kafka.create_topic("t")
        self.kafka.send_keyed("t", [(b"a", b"1"), (b"b", b"2"), (b"a", b"3"), (b"c", b"4"), (b"b", None)])
        self.create("FORMAT TEXT ENVELOPE UPSERT")
        self.assertEqual(self.rows("SELECT * FROM s ORDER BY key"), [("a", "3"), ("c", "4")])
        self.crash()
        self.kafka.send_keyed("t", [(b"a", b"5"), (b"c", None), (b"never", None), (b"z", b"last")])
        self.start()
        self.first_to_appear("SELECT * FROM s WHERE key = 'z'")
        self.assertEqual(self.rows("SELECT * FROM s ORDER BY key"), [("a", "5"), ("z", "last")])

    def test_debezium_changes_may_be_delivered_again(self) -> None:
        def change(key: int, before: Optional[str], after: Optional[str]) -> tuple[bytes, Optional[bytes]]:
            sides = {side: name and {"id": key, "name": name} for side, name in [("before", before), ("after", after)]}
            return b'{"id": %d}' % key, json.dumps({"schema": {}, "payload": sides}).encode()

        self.kafka.create_topic("t")
        changes = [change(1, None, "a"), change(2, None, "b"), change(1, "a", "c"), change(2, "b", None),
                   (b'{"id": 2}', None)]
        self.kafka.send_keyed("t", changes + changes)
        self.create("KEY FORMAT JSON VALUE FORMAT JSON ENVELOPE DEBEZIUM", "s (id int, name text)")
        self.assertEqual(self.rows("SELECT id, name FROM s"), [(1, "c")])

    def test_bad_records_name_their_offset(self) -> None:
        self.kafka.create_topic("t")
        self.kafka.send("t", [b"1", b"{", b"[3]"])
        self.create("FORMAT JSON")
        with refusal('topic "t", partition 0, offset 1: invalid JSON'):
            self.db.execute("SELECT * FROM s")
        self.create("WITH (on_error = 'skip') FORMAT JSON", "lenient")
        self.assertCountEqual(self.column("SELECT data FROM lenient"), [1, [3]])

    def test_stalls_while_the_broker_is_down(self) -> None:
        self.kafka.create_topic("t")
        self.kafka.send("t", numbers([1, 2]))
        self.kafka.set_up(False)
        self.create("FORMAT TEXT")
        self.assertIn("could not reach Kafka", self.await_status("s", "stalled"))
        self.kafka.set_up(True)
        self.assertEqual(self.column("SELECT count(*) FROM s"), [2])
        self.kafka.set_up(False)
        self.await_status("s", "stalled")
        self.assertEqual(self.column("SELECT count(*) FROM s"), [2])
        self.kafka.set_up(True)
        self.kafka.send("t", numbers([3]))
        self.await_count("s", 3)
        self.assertEqual(self.column("SELECT text FROM s ORDER BY 1"), ["1", "2", "3"])

    def test_reads_an_added_partition_from_its_start(self) -> None:
        """The mock cannot add one, so a wider cluster takes the place of the first."""
        wider = self.enterContext(MockKafka())
        for cluster, partitions in (self.kafka, 1), (wider, 2):
            cluster.create_topic("t", partitions)
            cluster.send("t", numbers([1, 2]), 0)
        wider.send("t", numbers([3, 4]), 1)
        front = Forwarder(self.kafka.address)
        self.addCleanup(front.listener.close)
        self.create("WITH (start_offset = 1) FORMAT TEXT", broker=front.address)
        self.assertEqual(self.column("SELECT text FROM s"), ["2"])
        self.crash()
        front.target = wider.address
        self.start()
        self.await_count("s", 3)
        self.assertEqual(self.column("SELECT text FROM s ORDER BY 1"), ["2", "3", "4"])

    def test_a_topic_that_was_made_again_is_not_taken_for_the_old(self) -> None:
        remade = self.enterContext(MockKafka())
        for cluster, values in (self.kafka, [1, 2]), (remade, [5, 6, 7]):
            cluster.create_topic("t")
            cluster.send("t", numbers(values))
        front = Forwarder(self.kafka.address)
        self.addCleanup(front.listener.close)
        self.create("FORMAT TEXT", broker=front.address)
        self.assertEqual(self.column("SELECT count(*) FROM s"), [2])
        self.crash()
        front.target = remade.address
        self.start()
        self.await_error("s", "has another record at offset 1", "deleted and made again")

    def test_reads_a_topic_again_if_tombstones_may_have_been_compacted_away(self) -> None:
        """The mock cannot compact, so the second cluster has the topic as that would leave it."""
        compacted = self.enterContext(MockKafka())
        for cluster in self.kafka, compacted:
            cluster.create_topic("t")
        self.kafka.send_keyed("t", [(b"gone", b"1"), (b"kept", b"2")])
        send_after_gap(compacted.address, "t", b"kept", b"2")
        send_after_gap(compacted.address, "t", b"new", b"3")
        policies: dict[str, dict[str, str]]
        policies = {"untold": {}, "short": {"cleanup.policy": "compact", "delete.retention.ms": "0"},
                    "long": {"cleanup.policy": "compact", "delete.retention.ms": "86400000"},
                    "uncompacted": {"cleanup.policy": "delete", "delete.retention.ms": "0"}}
        relays = {name: self.enterContext(KafkaRelay(self.kafka.address)) for name in policies}
        for name, relay in relays.items():
            self.create("FORMAT TEXT ENVELOPE UPSERT", name, relay.address)
            self.assertEqual(self.column(f"SELECT count(*) FROM {name}"), [2])
        self.crash()
        for name, relay in relays.items():
            relay.broker_port, relay.topic_config = int(compacted.address.rpartition(":")[2]), policies[name]
        self.start()
        for name in policies:
            self.first_to_appear(f"SELECT * FROM {name} WHERE key = 'new'")
            self.assertEqual(self.column(f"SELECT key FROM {name} ORDER BY key"),
                             ["kept", "new"] if name in ("untold", "short") else ["gone", "kept", "new"], name)

    def test_a_trimmed_start_is_an_error_if_it_matters(self) -> None:
        self.kafka.create_topic("t")
        self.kafka.send("t", [b"first"])
        self.create("WITH (volatility = 'nonvolatile') FORMAT BYTES", "promised")
        self.create("FORMAT BYTES", "behind")
        self.assertEqual(self.column("SELECT count(*) FROM promised, behind"), [1])
        self.crash()
        # The mock keeps only the last few megabytes.
        self.kafka.send("t", [bytes(500_000)] * 16)
        self.start()
        self.await_error("promised", "declared nonvolatile, but its start was trimmed")
        self.await_error("behind", "lost offsets 1 to")
        self.create("FORMAT BYTES INCLUDE OFFSET AS o", "fresh")
        self.assertEqual(self.rows("SELECT min(o) > 0, max(o) FROM fresh"), [(True, 16)])
