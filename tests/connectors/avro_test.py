"""Avro as Apache's Python library writes it, through Kafka, with a fake of the schema registry."""

import base64
import io
import json
import random
import zlib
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


def connect(base: str, name: str) -> dict[str, Any]:
    return {"type": base, "connect.name": "io.debezium." + name}


def container(schema: Any, codec: str, count: int, block: bytes) -> bytes:
    metadata = {"avro.schema": json.dumps(schema).encode(), "avro.codec": codec.encode()}
    header = b"Obj\1" + encode({"type": "map", "values": "bytes"}, metadata) + bytes(16)
    return header + encode("long", count) + encode("bytes", block) + bytes(16)


class AvroTest(SourceTest):
    def setUp(self) -> None:
        self.kafka = self.enterContext(MockKafka())
        self.kafka.create_topic("t")
        self.schemas: dict[str, Any] = {}
        self.references: dict[str, Any] = {}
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
        return 200, json.dumps({"schema": json.dumps(self.schemas[request.path]),
                                "references": self.references.get(request.path, [])}).encode()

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

    def test_codecs_and_a_schema_from_the_file(self) -> None:
        schema = record("row", note="string")
        data = encode(schema, {"note": "aaaaaaaa"})
        # Two bytes as they are, and then a copy of seven from one byte back.
        snappy = b"\x09\x04" + data[:2] + b"\x0d\x01" + zlib.crc32(data).to_bytes(4, "big")
        # A frame with one block, which repeats nothing.
        zstd = b"\x28\xb5\x2f\xfd\x20\x09\x49\0\0" + data
        for name, codec, block, cause in [
                ("snappy", "snappy", snappy, ""), ("zstd", "zstandard", zstd, ""),
                ("unchecked", "snappy", snappy[:-4] + bytes(4), "damaged"),
                ("short", "zstandard", zstd[:-1], "cut short"),
                ("bomb", "snappy", b"\xff\xff\xff\xff\x0f" + bytes(4), "over 64 MiB")]:
            file = self.folder / f"{name}.avro"
            file.write_bytes(container(schema, codec, 1, block))
            self.db.execute(f"CREATE SOURCE {name} FROM FILE '{file}'")
            if cause:
                self.await_error(name, cause)
            else:
                self.assertEqual(self.column(f"SELECT note FROM {name}"), ["aaaaaaaa"])
        file.write_bytes(container(schema, "xz", 0, b""))
        with refusal('codec "xz"'):
            self.db.execute(f"CREATE SOURCE other FROM FILE '{file}' FORMAT AVRO")

    def test_promotions_and_a_dropped_field(self) -> None:
        written = record("row", name="bytes", blob="string")
        wanted = record("row", name=["null", "string"], blob="bytes", dropped="int")
        file = self.folder / "data.avro"
        file.write_bytes(container(written, "null", 1, encode(written, {"name": "café".encode(), "blob": "\\x41"})))
        clauses = f"FROM FILE '{file}' FORMAT AVRO USING SCHEMA '{json.dumps(wanted)}'"
        self.db.execute(f"CREATE SOURCE some_fields (name, blob) {clauses}")
        self.assertEqual(self.rows("SELECT * FROM some_fields"), [("café", b"\\x41")])
        self.db.execute(f"CREATE SOURCE all_fields {clauses}")
        self.await_error("all_fields", 'without the field "dropped"')

    def test_registry_follows_references(self) -> None:
        town = record("geo.town", name="string")
        address = record("geo.address", town="town")
        value = record("row", home="geo.address", born="geo.town")
        self.register("t-value", 1, value)
        self.schemas["/subjects/towns/versions/3"] = town
        self.schemas["/subjects/addresses/versions/1"] = address
        to_town = {"name": "geo.town", "subject": "towns", "version": 3}
        to_address = {"name": "geo.address", "subject": "addresses", "version": 1}
        self.references["/subjects/addresses/versions/1"] = [to_town]
        for path in "/subjects/t-value/versions/latest", "/schemas/ids/1":
            self.references[path] = [to_address, to_town]
        self.kafka.send("t", [encode("string", "Ely", 1) + encode("string", "Wells")])
        self.db.execute(self.statement(self.registry_clauses))
        expected = [({"town": {"name": "Ely"}}, {"name": "Wells"})]
        self.assertEqual(self.rows("SELECT * FROM s"), expected)
        self.registry_is_up = False
        self.crash()
        self.start()
        self.assertEqual(self.rows("SELECT * FROM s"), expected)

    def test_debezium_logical_types(self) -> None:
        def change(seen: str, **source: Any) -> dict[str, Any]:
            variable = record("io.debezium.data.VariableScaleDecimal", scale="int", value="bytes")
            row = record("row", day=connect("int", "time.Date"), seen=["null", connect("long", seen)],
                         doc=connect("string", "data.Json"), price={**variable, "connect.name": variable["name"]},
                         blob="bytes")
            return record("change", before=["null", row], after=["null", "row"], source=record("source", **source),
                          op="string")

        key = record("key", day=connect("int", "time.Date"))
        old, new = change("time.Timestamp"), change("time.MicroTimestamp", lsn="long")
        self.register("t-key", 1, key)
        self.register("t-value", 2, old)
        self.register("t-value", 3, new)
        row: dict[str, Any] = {"day": 1, "seen": 1000, "doc": "[7]", "blob": b"\1",
                               "price": {"scale": 2, "value": b"\xf7\x4d\x34"}}
        unchanged = {**row, "doc": "__debezium_unavailable_value", "blob": b"__debezium_unavailable_value"}
        self.kafka.send_keyed("t", [
            (encode(key, {"day": after["day"]}, 1),
             encode(old, {"before": None, "after": after, "source": {}, "op": op}, 2))
            for op, after in [("c", row), ("u", unchanged), ("c", {**row, "day": 2})]])
        self.kafka.send_keyed("t", [(encode(key, {"day": 2}, 1), None)])
        for name, envelope in [("keyed", "DEBEZIUM"), ("named", "DEBEZIUM (KEY (day))")]:
            self.db.execute(self.statement(f"{self.registry_clauses} ENVELOPE {envelope}", name))
            self.assertEqual(self.rows(f"SELECT * FROM {name}"),
                             [(date(1970, 1, 2), datetime(1970, 1, 1, 0, 0, 1), [7], Decimal("-5700.60"), b"\1")])
        self.db.execute(self.statement(self.registry_clauses + " ENVELOPE DEBEZIUM", "raw (day int, seen bigint)"))
        self.assertEqual(self.rows("SELECT * FROM raw"), [(1, 1000)])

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
