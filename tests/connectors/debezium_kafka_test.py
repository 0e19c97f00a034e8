"""Debezium's JSON through Kafka, where a message has a key, and a deletion is followed by a tombstone."""

import json
from datetime import date
from typing import Any, Optional

from mock_kafka import MockKafka
from sourcing import SourceTest

DAY = {"field": "day", "type": "int32", "name": "io.debezium.time.Date"}
ROW: dict[str, Any] = {"type": "struct", "fields": [DAY, {"field": "note", "type": "string"}]}
UNCHANGED = "__debezium_unavailable_value"
Message = tuple[bytes, Optional[bytes]]


def key(day: int, version: int = 1) -> bytes:
    schema = {"type": "struct", "fields": [DAY], "version": version}
    return json.dumps({"schema": schema, "payload": {"day": day}}).encode()


def value(**payload: Any) -> bytes:
    schema = {"type": "struct", "fields": [{**ROW, "field": "before"}, {**ROW, "field": "after"}]}
    return json.dumps({"schema": schema, "payload": payload}).encode()


def written(op: str, day: int, note: str, key_version: int = 1) -> Message:
    return key(day, key_version), value(op=op, before=None, after={"day": day, "note": note})


TRUNCATION: Message = (b"", value(op="t"))


class DebeziumKafkaTest(SourceTest):
    def setUp(self) -> None:
        self.kafka = self.enterContext(MockKafka())
        super().setUp()

    def create(self, name: str, clauses: str, columns: str = "(day date NOT NULL, note text NOT NULL)") -> None:
        self.db.execute(f"CREATE SOURCE {name} {columns} FROM KAFKA BROKER '{self.kafka.address}' TOPIC 't' {clauses}")

    def test_every_way_to_know_the_key(self) -> None:
        self.kafka.create_topic("t")
        self.kafka.send_keyed("t", [
            written("r", 9, "truncated"), TRUNCATION, written("c", 1, "long"), written("c", 1, "long"),
            written("c", 2, "deleted"), written("c", 3, "compacted"),
            (key(2), value(op="d", before={"day": 2, "note": ""}, after=None)), (key(2), None), (key(3), None)])
        ways = {"learned": "FORMAT JSON ENVELOPE DEBEZIUM", "named": "FORMAT JSON ENVELOPE DEBEZIUM (KEY (day))",
                "decoded": "KEY FORMAT JSON VALUE FORMAT JSON ENVELOPE DEBEZIUM"}
        for name, clauses in ways.items():
            self.create(name, clauses)
            self.assertEqual(self.rows(f"SELECT day, note FROM {name}"), [(date(1970, 1, 2), "long")])
        self.assertEqual(self.column("SELECT key FROM decoded"), [{"day": "1970-01-02"}])

        self.crash()
        self.kafka.send_keyed("t", [written("u", 1, UNCHANGED, key_version=2), written("c", 4, "last")])
        self.start()
        for name in ways:
            self.first_to_appear(f"SELECT 1 FROM {name} WHERE note = 'last'")
            self.assertEqual(self.column(f"SELECT note FROM {name} ORDER BY day"), ["long", "last"])

    def test_a_truncation_among_partitions_is_refused(self) -> None:
        self.kafka.create_topic("t", 2)
        self.kafka.send_keyed("t", [written("c", 1, "before or after")], partition=1)
        self.kafka.send_keyed("t", [TRUNCATION], partition=0)
        self.create("s", "FORMAT JSON ENVELOPE DEBEZIUM")
        self.await_error("s", "several partitions")
