"""Avro as Apache's Python library writes it, through Kafka, with a fake of the schema registry."""

import base64
import io
import json
import random
from datetime import date, datetime, time, timezone
from decimal import Decimal
from typing import Any, Optional
from uuid import UUID

from avro import datafile, io as avro_io, schema as avro_schema  # type: ignore[import]

from mock_kafka import MockKafka
from serving import refusal
from sourcing import FakeHttp, Request, SourceTest


def record(name: str, /, **fields: Any) -> dict[str, Any]:
    return {"type": "record", "name": name, "fields": [{"name": name, "type": kind} for name, kind in fields.items()]}


def array(items: Any) -> dict[str, Any]:
    return {"type": "array", "items": items}


def logical(base: str, name: str, **more: Any) -> dict[str, Any]:
    return {"type": base, "logicalType": name, **more}


def encode(schema: Any, datum: Any, schema_id: Optional[int] = None) -> bytes:
    out = io.BytesIO()
    if schema_id is not None:
        out.write(schema_id.to_bytes(5, "big"))
    avro_io.DatumWriter(avro_schema.parse(json.dumps(schema))).write(datum, avro_io.BinaryEncoder(out))
    return out.getvalue()


class AvroTest(SourceTest):
    def setUp(self) -> None:
        self.kafka = self.enterContext(MockKafka())
        self.kafka.create_topic("t")
        self.schemas: dict[str, Any] = {}
        self.registry_is_up = True
        self.registry = self.enterContext(FakeHttp(self.answer))
        self.registry_clauses = ("WITH (registry_username = 'u', registry_password = 'dummy-password')"
                                 f" FORMAT AVRO USING CONFLUENT SCHEMA REGISTRY '{self.registry.url}'")
        super().setUp()

    def answer(self, request: Request) -> tuple[int, bytes]:
        if not self.registry_is_up:
            return 503, b"down for repairs"
        if request.headers.get("Authorization") != "Basic " + base64.b64encode(b"u:dummy-password").decode():
            return 401, b'{"error_code": 401, "message": "Unauthorized"}'
        if request.path not in self.schemas:
            return 404, b'{"error_code": 40403, "message": "Schema not found"}'
        return 200, json.dumps({"schema": json.dumps(self.schemas[request.path])}).encode()

    def register(self, subject: str, schema_id: int, schema: Any) -> None:
        self.schemas[f"/subjects/{subject}/versions/latest"] = self.schemas[f"/schemas/ids/{schema_id}"] = schema

    def statement(self, clauses: str, name: str = "s") -> str:
        return f"CREATE SOURCE {name} FROM KAFKA BROKER '{self.kafka.address}' TOPIC 't' {clauses}"

    def test_every_type_with_and_without_framing(self) -> None:
        moment = datetime(2024, 2, 29, 1, 2, 3, 4000, timezone.utc)
        identifier = UUID(int=7)
        same = object()
        columns: dict[str, tuple[Any, Any, Any]] = {
            "flag": ("boolean", True, same), "Small": ("int", -2**31, same), "big": ("long", 2**63 - 1, same),
            "single": ("float", 0.5, same), "wide": ("double", 5e-324, same), "endless": ("double", -1e999, same),
            "blob": ("bytes", b"\0\xff", same), "name": ("string", "café", same),
            "absent": (["null", "long"], None, same), "either": (["int", "string"], "x", same),
            "suit": ({"type": "enum", "name": "suit", "symbols": ["A", "B"]}, "B", same),
            "pair": ({"type": "fixed", "name": "pair", "size": 2}, b"ab", same),
            "list": (array(["null", "int"]), [1, None], same),
            "table": ({"type": "map", "values": "long"}, {"a": 1}, same),
            "chain": (record("link", next=["null", "link"]), {"next": {"next": None}}, same),
            "price": (logical("bytes", "decimal", precision=40, scale=2), Decimal("-" + "9" * 20 + ".50"), same),
            "day": (logical("int", "date"), date(1969, 12, 31), same),
            "clock": (logical("long", "time-micros"), time(1, 2, 3, 4), same),
            "millis": (logical("long", "timestamp-millis"), moment, same),
            "micros": (logical("long", "timestamp-micros"), moment, same),
            "id": (logical("string", "uuid"), str(identifier), identifier)}
        schema = record("row", **{name: kind for name, (kind, _, _) in columns.items()})
        datum = {name: written for name, (_, written, _) in columns.items()}
        self.kafka.send("t", [encode(schema, datum), encode(schema, datum, 7)])
        file = self.folder / "row.avsc"
        file.write_text(json.dumps(schema))
        self.db.execute(self.statement(f"FORMAT AVRO USING SCHEMA FILE '{file}'"))
        expected = [tuple(written if read is same else read for _, written, read in columns.values())] * 2
        self.assertEqual(self.rows("SELECT * FROM s"), expected)
        file.unlink()
        self.crash()
        self.start()
        self.assertEqual(self.rows("SELECT * FROM s"), expected)

    def test_container_files(self) -> None:
        written = record("row", id="int", note="string")
        wanted = record("row", id="long", added="int")
        wanted["fields"][1]["default"] = 7
        file = self.folder / "data.avro"
        statement = f"CREATE SOURCE {{}} FROM FILE '{file}' FORMAT AVRO USING SCHEMA '{{}}'"
        for codec in "null", "deflate":
            with file.open("wb") as out:
                writer = datafile.DataFileWriter(
                    out, avro_io.DatumWriter(), avro_schema.parse(json.dumps(written)), codec)
                for n in range(1, 3001):
                    writer.append({"id": n, "note": "x" * 200})
                writer.flush()
            self.db.execute(statement.format(f"{codec}_codec", json.dumps(wanted)))
            self.assertEqual(self.rows(f"SELECT sum(id), min(added) FROM {codec}_codec"), [(4_501_500, 7)])
        whole = file.read_bytes()
        for name, damaged, cause in [("short", whole[:-1], "cut short"),
                                     ("unsynced", whole[:-16] + bytes(16), "damaged"),
                                     ("other", b"text\n", "not an object container")]:
            file.write_bytes(damaged)
            self.db.execute(statement.format(name, json.dumps(wanted)))
            self.await_error(name, cause)

    def test_bad_data_and_schemas(self) -> None:
        schema = record("row", name="string", nothings=array("null"), next=["null", "row"])
        good = encode(schema, {"name": "a", "nothings": [], "next": None})
        huge = encode("long", 2**60)
        self.kafka.send("t", [good[:-1], good + b"\0", huge, b"\2a" + huge, b"\2a\0\4", b"\2a\0\2" * 200, b"\xff" * 11,
                              b"\2\xff\0\0", good])
        self.db.execute(self.statement(f"WITH (on_error = 'skip') FORMAT AVRO USING SCHEMA '{json.dumps(schema)}'"))
        self.assertEqual(self.column("SELECT name FROM s"), ["a"])
        self.assertRegex(self.await_status("s", "running"),
                         "skipped 8 .*middle.*follow.*middle.*more than 2097152.*no branch 2.*nest.*64 bits.*not text")
        for bad, cause in [("{", "invalid JSON"), ('"text"', "not defined"), ('{"type": "array"}', "items")]:
            with refusal(cause):
                self.db.execute(self.statement(f"FORMAT AVRO USING SCHEMA '{bad}'", "bad"))
        with refusal("union"):
            self.db.execute(self.statement("FORMAT AVRO USING SCHEMA '\"int\"' ENVELOPE MATERIALIZE", "bad"))

    def test_registry_resolves_schemas_and_outlasts_an_outage(self) -> None:
        first = record("row", id="int", old="string", dropped=array("long"))
        second = record("row", id="long", new="string", day=logical("int", "date"))
        second["fields"][1]["aliases"] = ["old"]
        second["fields"][2]["default"] = 1
        self.register("t-value", 1, first)
        self.register("t-value", 2, second)
        self.kafka.send("t", [encode(first, {"id": 1, "old": "a", "dropped": [5]}, 1)])
        self.db.execute(self.statement(self.registry_clauses))
        self.assertEqual(self.rows("SELECT * FROM s"), [(1, "a", date(1970, 1, 2))])
        self.assert_hidden("dummy-password")

        self.registry_is_up = False
        self.kafka.send("t", [encode(second, {"id": 2, "new": "b", "day": date(2024, 1, 1)}, 2)])
        self.assertIn("down for repairs", self.await_status("s", "stalled"))
        self.crash()
        self.start()
        self.assertEqual(self.column("SELECT id FROM s"), [1])
        self.registry_is_up = True
        self.await_count("s", 2)
        self.assertEqual(self.column("SELECT new FROM s ORDER BY id"), ["a", "b"])
        self.kafka.send("t", [encode("int", 1, 99)])
        self.await_error("s", "offset 2: the schema registry has no schema 99")

    def test_debezium_takes_its_key_from_the_registry(self) -> None:
        key = record("key", id="int")
        value = record("change", before=["null", record("row", id="int", n="int")], after=["null", "row"], op="string")
        self.register("t-key", 1, key)
        self.register("t-value", 2, value)
        changes = [(encode(key, {"id": row}, 1),
                    encode(value, {"before": None, "after": n and {"id": row, "n": n}, "op": op}, 2))
                   for row, n, op in [(1, 10, "c"), (2, 20, "c"), (1, 11, "u"), (2, None, "d")]]
        self.kafka.send_keyed("t", changes + changes[2:])
        self.db.execute(self.statement(self.registry_clauses + " ENVELOPE DEBEZIUM"))
        self.assertEqual(self.rows("SELECT * FROM s"), [(1, 11)])

    def test_materialize_envelope_shuffled_and_repeated(self) -> None:
        update = record("com.materialize.cdc.update", data=record("data", a="long"), time="long", diff="long")
        progress = record("com.materialize.cdc.progress", lower=array("long"), upper=array("long"),
                          counts=array(record("counts", time="long", count="long")))
        schema = [array(update), progress]
        updates = [{"data": {"a": a}, "time": at, "diff": diff} for a, at, diff in [(1, 1, 1), (2, 1, 2), (1, 4, -1)]]
        messages = [updates[:2], updates[1:], {"lower": [0], "upper": [3], "counts": [{"time": 1, "count": 2}]},
                    {"lower": [3], "upper": [9], "counts": [{"time": 4, "count": 1}]}] * 2
        random.Random(1).shuffle(messages)
        self.kafka.send("t", [encode(schema, message, 1) for message in messages])
        self.db.execute(self.statement(
            f"WITH (timeline='user') FORMAT AVRO USING SCHEMA '{json.dumps(schema)}' ENVELOPE MATERIALIZE"))
        self.assertEqual([self.column(f"SELECT a FROM s ORDER BY a AS OF {at}") for at in (0, 3, 8)],
                         [[], [1, 2, 2], [2, 2]])
