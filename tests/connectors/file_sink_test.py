"""File sinks: read back as sources and by other libraries, and across crashes."""

import csv
import json
import subprocess
from decimal import Decimal
from pathlib import Path
from typing import Any

from avro import datafile, io as avro_io  # type: ignore[import]

from serving import CLI, refusal, settings_in
from sinking import COLUMNS, NAMES, SinkTest

OWN_COLUMNS = {"NONE": "mz_timestamp bigint, mz_diff bigint, ", "UPSERT": "mz_state text, "}


def read_container(path: Path) -> tuple[str, list[Any]]:
    with datafile.DataFileReader(path.open("rb"), avro_io.DatumReader()) as reader:
        return reader.schema, list(reader)


class FileSinkTest(SinkTest):
    def create(self, name: str, relation: str, clauses: str) -> Path:
        self.db.execute(f"CREATE SINK {name} FROM {relation} INTO FILE '{self.folder / name}' {clauses}")
        return self.folder / name

    def test_every_format_and_envelope_reads_back(self) -> None:
        self.db.execute(f"CREATE TABLE t ({COLUMNS})")
        kinds = [(form, envelope) for form in ("json", "avro", "csv")
                 for envelope in ("NONE", "UPSERT", "DEBEZIUM", "MATERIALIZE")
                 if form != "csv" or envelope in OWN_COLUMNS]
        for form, envelope in kinds:
            key = "" if envelope == "MATERIALIZE" else "KEY (id)"
            self.create(f"{form}_{envelope.lower()}", "t", f"{key} FORMAT {form} ENVELOPE {envelope}")
        self.make_changes()
        for form, envelope in kinds:
            with self.subTest(form=form, envelope=envelope):
                name = f"{form}_{envelope.lower()}"
                self.db.execute(f"DROP SINK {name}")
                clause = {"json": "JSON", "csv": "CSV WITH HEADER"}.get(form)
                clause = clause or f"AVRO USING SCHEMA '{read_container(self.folder / name)[0]}'"
                columns = OWN_COLUMNS.get(envelope, "") + COLUMNS
                # Avro has no such type, and so writes it as a string.
                columns = columns.replace("jsonb", "text") if form == "avro" else columns
                self.db.execute(f"CREATE SOURCE {name} ({columns}) FROM FILE '{self.folder / name}' FORMAT {clause}"
                                f" ENVELOPE {envelope} {'(KEY (id))' if envelope == 'UPSERT' else ''}")
                if envelope == "NONE":
                    name = f"(SELECT {NAMES} FROM {name} GROUP BY {NAMES} HAVING sum(mz_diff) = 1) net"
                if envelope == "MATERIALIZE":
                    self.await_status(name, "stalled")
                self.assertEqual(self.texts(name), self.texts("t"))

    def test_other_libraries_read_them(self) -> None:
        self.db.execute("CREATE TABLE t (name text, price numeric(5, 2), pair json)")
        self.db.execute("""INSERT INTO t SELECT 'a,"b"', -1.28, E'[1,\\n2]' FROM generate_series(1, 2)""")
        avro = self.create("a", "t", "FORMAT AVRO")
        lines = self.create("j", "t", "FORMAT JSON ENVELOPE DEBEZIUM")
        changes = self.create("d", "t", "FORMAT CSV ENVELOPE DEBEZIUM")
        timed = self.create("m", "t", "FORMAT CSV ENVELOPE MATERIALIZE")
        self.flush()
        self.db.execute("DROP SINK m")
        [record] = read_container(avro)[1]
        self.assertEqual((record["mz_diff"], record["name"], record["price"]), (2, 'a,"b"', Decimal("-1.28")))
        self.assertEqual([(each["op"], each["before"], each["after"])
                          for each in map(json.loads, lines.read_text().splitlines())],
                         [("c", None, {"name": 'a,"b"', "price": -1.28, "pair": [1, 2]})] * 2)
        with changes.open(newline="") as text:
            self.assertEqual([(row["before_name"], row["after_name"], row["after_pair"])
                              for row in csv.DictReader(text)],
                             [("", 'a,"b"', "[1,\n2]")] * 2)
        with timed.open(newline="") as text:
            update, progress, *_ = csv.DictReader(text)
        self.assertEqual((update["update_data_price"], update["update_diff"]), ("-1.28", "2"))
        self.assertEqual(json.loads(progress["progress_counts"]), [{"time": int(update["update_time"]), "count": 1}])

    def test_holds_each_update_once_whenever_it_is_killed(self) -> None:
        self.start_history()
        lines = self.create("j", "v", "WITH (exactly_once = true) FORMAT JSON")
        container = self.create("a", "v", "WITH (exactly_once = true) FORMAT AVRO")
        self.crash_repeatedly(10)
        self.db.execute("ALTER SOURCE ticks PAUSE")
        self.flush()
        for records in map(json.loads, lines.read_text().splitlines()), read_container(container)[1]:
            written = sorted(tuple(record.values()) for record in records)
            self.assertGreater(len(written), 10)
            self.assertEqual(written, self.history("v", written[0][0], written[-1][0]))

    def test_warns_of_what_exactly_once_cannot_promise(self) -> None:
        (self.folder / "in.txt").write_text("a\n")
        script = ("CREATE SOURCE s FROM FILE 'in.txt' FORMAT TEXT;"
                  "CREATE SINK k FROM s INTO FILE 'out.csv' WITH (reuse_topic = true) FORMAT CSV")
        said = subprocess.run([CLI, "run", "-c", script], cwd=self.folder, text=True, capture_output=True, check=True)
        self.assertRegex(said.stderr, r"volatility of s is unknown.*declare WITH \(volatility = 'nonvolatile'\)")
        self.assertIn("covers only this run", said.stderr)
        self.assertRegex((self.folder / "out.csv").read_text(), r"\Amz_timestamp,mz_diff,text\n\d+,1,a\n\Z")

    def test_warns_when_the_difference_of_a_replacement_must_wait(self) -> None:
        said: list[str] = []
        self.db.add_notice_handler(lambda notice: said.append(str(notice.message_primary)))
        self.db.execute("CREATE SOURCE ticks FROM LOAD GENERATOR COUNTER; CREATE VIEW v AS SELECT count(*) FROM ticks")
        self.create("k", "v", "FORMAT CSV")
        self.flush()
        self.db.execute("CREATE OR REPLACE VIEW v AS SELECT count(*) + 1 AS count FROM ticks")
        self.assertEqual(said, [])
        self.db.execute("ALTER SOURCE ticks PAUSE")
        self.db.execute("CREATE OR REPLACE VIEW v AS SELECT count(*) + 2 AS count FROM ticks")
        self.assertRegex(str(said), "sink k is not up to date, since ticks is paused. Keep the workspace open")

    def test_stalls_while_its_file_is_not_as_it_was_left(self) -> None:
        self.db.execute("CREATE TABLE t (id int)")
        path = self.create("k", "t", "KEY (id) FORMAT CSV ENVELOPE UPSERT")
        self.db.execute("INSERT INTO t VALUES (1)")
        self.flush()
        path.rename(self.folder / "moved")
        self.db.execute("INSERT INTO t VALUES (2)")
        self.assertIn("No such file", self.await_status("k", "stalled"))
        with refusal("sink k is not up to date"):
            self.db.execute("CALL tideline.flush()")
        (self.folder / "moved").rename(path)
        self.await_status("k", "running")
        self.flush()
        self.assertEqual(path.read_text(), "mz_state,id\nupsert,1\nupsert,2\n")

        with path.open("a") as text:
            text.write("a note of someone's\n")
        self.db.execute("INSERT INTO t VALUES (3)")
        self.assertIn("something other than its sink", self.await_status("k", "stalled"))
        self.crash()
        self.start()
        self.await_status("k", "stalled")
        self.assertTrue(path.read_text().endswith("a note of someone's\n"))

    def test_an_export_neither_starts_a_sink_nor_changes_the_workspace(self) -> None:
        self.db.execute("CREATE SOURCE ticks FROM LOAD GENERATOR COUNTER (TICK INTERVAL '1ms')")
        self.create("out", "ticks", "FORMAT JSON")
        self.db.execute("CALL tideline.flush()")
        self.crash()
        files = [self.folder / name for name in ("out", "w.tideline", "w.tideline-wal")]
        before = [file.read_bytes() for file in files]
        script = subprocess.check_output([CLI, "export", "--workspace", files[1], "--dialect", "tideline"], text=True)
        self.assertIn("CREATE SINK", script)
        self.assertEqual([file.read_bytes() for file in files], before)

    def test_a_run_leaves_its_sinks_up_to_date_after_reopening_and_after_an_error(self) -> None:
        data = self.folder / "data.txt"
        data.write_text("0\n")
        self.db.execute(f"CREATE SOURCE s FROM FILE '{data}' WITH (tail = true) FORMAT TEXT")
        self.db.execute("""CREATE VIEW v AS SELECT count(*), E'{\n}'::json AS spaced FROM s""")
        path = self.create("out", "v", "FORMAT JSON")
        self.db.execute("CALL tideline.flush()")
        self.crash()
        data.write_text("".join(f"{n}\n" for n in range(200_000)))
        done = subprocess.run([CLI, "run", "--workspace", self.folder / "w.tideline", "--format", "json", "-c",
                               r"SELECT E'[\n1]'::json AS j; SELECT 1 / 0"], text=True, capture_output=True,
                              env=settings_in(self.folder))
        self.assertEqual((done.returncode, done.stdout), (1, '{"j":[ 1]}\n'))
        counts = [json.loads(line)["count"] for line in path.read_text().splitlines()]
        self.assertEqual(max(counts), 200_000)
