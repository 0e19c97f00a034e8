"""Exports that run on Tideline or PostgreSQL are run there. The others are compared with expected files.

TIDELINE_UPDATE_EXPECTED=1 writes those afresh.
"""

import os
import re
import socket
import subprocess
import tempfile
from pathlib import Path

from serving import CLI, Server, comes_to
from shop import HERE, SHOP, changes, export, results_of
from upstream import BINARIES, Sql, UpstreamTest

EVERYTHING = SHOP + (HERE / "postgres_only.sql").read_text()


class DialectsTest(UpstreamTest):
    def psql(self, script: str) -> None:
        subprocess.run([BINARIES / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", self.conninfo], input=script, text=True,
                       check=True)

    def another_tideline(self) -> Sql:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        return self.connect(self.enterContext(Server(folder)).conninfo)

    def unserved_address(self) -> str:
        unserved = self.enterContext(socket.socket())
        unserved.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{unserved.getsockname()[1]}"

    def make_pipeline(self) -> dict[str, str]:
        """Gives what differs from run to run, with its stand-in."""
        address = self.unserved_address()
        self.pg("CREATE TABLE people (id int PRIMARY KEY, name text); ALTER TABLE people REPLICA IDENTITY FULL;"
                "CREATE PUBLICATION shop FOR TABLE people")
        script = re.sub("--.*", "", (HERE / "pipeline.sql").read_text())
        for statement in script.replace("$ADDRESS", address).replace("$UPSTREAM", self.conninfo).split(";")[:-1]:
            self.db(statement)
        return {address: "broker:9092", str(self.postgres.folder): "upstream", f"'{self.database}'": "'shop'",
                f"dbname={self.database}": "dbname=shop"}

    def assert_same_rows(self, other: Sql, script: str) -> None:
        for view in results_of(script):
            with self.subTest(view):
                self.assertTrue(self.db(f"TABLE {view}"))
                self.assertEqual(other(f"TABLE {view}"), self.db(f"TABLE {view}"))

    def test_postgres_gives_the_same_rows(self) -> None:
        self.db(EVERYTHING)
        exported = export(self.db, "postgres")
        self.assertEqual(exported.left_out, {})
        self.psql(exported.script)
        for change in changes():
            self.db(change)
            self.pg(change)
        for view in results_of(EVERYTHING):
            self.pg(f"REFRESH MATERIALIZED VIEW {view}")
        self.assert_same_rows(self.pg, EVERYTHING)
        self.assertIn("violates check", str(self.pg.outcome("INSERT INTO orders (id, quantity) VALUES (0, 0)")))

    def test_postgres_reads_the_tables_that_were_followed(self) -> None:
        self.pg("CREATE TABLE people (id int); ALTER TABLE people REPLICA IDENTITY FULL;"
                "INSERT INTO people VALUES (3), (4); CREATE PUBLICATION shop FOR TABLE people")
        self.db(f"CREATE SOURCE shop FROM POSTGRES CONNECTION '{self.conninfo}' PUBLICATION 'shop'")
        self.db("CREATE VIEW total AS SELECT sum(id) FROM people")
        self.psql(export(self.db, "postgres").script)
        self.assertEqual(self.pg("TABLE total"), self.db("TABLE total"))

    def test_tideline_rebuilds_what_a_source_brought_in(self) -> None:
        self.pg("CREATE DATABASE english LOCALE 'en_US.UTF-8' TEMPLATE template0")
        conninfo = self.postgres.conninfo("english")
        there = self.connect(conninfo)
        there("CREATE TYPE cup AS ENUM ('small', 'large'); CREATE TABLE drinks (name text PRIMARY KEY, size cup);"
              "INSERT INTO drinks VALUES ('apple', 'large'), ('Zebra', 'small');"
              "CREATE FUNCTION twice(text) RETURNS text LANGUAGE sql AS 'SELECT $1 || $1';"
              "CREATE VIEW firsts AS SELECT min(twice(name)) AS name, min(size) AS size FROM drinks;"
              "CREATE PUBLICATION p FOR TABLE drinks")
        self.db(f"CREATE SOURCE s FROM POSTGRES CONNECTION '{conninfo}' PUBLICATION 'p' WITH (views = true)")
        script = export(self.db, "tideline").script
        rebuilt = self.another_tideline()
        for statement in re.sub("--.*", "", script).split(";\n")[:-1]:
            rebuilt(statement)
        self.assertEqual(rebuilt("TABLE firsts"), there("TABLE firsts"))
        self.assertEqual(export(rebuilt, "tideline").script, script)
        self.assertIn("(REFERENCE public.drinks) WITH (TEXT COLUMNS (size))", export(self.db, "materialize").script)
        self.assertIn("CAUTION (the followed database's collation, en_US.UTF-8)", export(self.db, "postgres").script)

    def test_nothing_is_written_over_an_input(self) -> None:
        for table in "orders", "unread", "totals__dbt_backup":
            self.table(table, "id int")
        self.follow("FOR TABLES (orders AS raw_orders, unread AS raw_unread, totals__dbt_backup)")
        self.db("CREATE SCHEMA other; CREATE TABLE other.stock (id int)")
        views = ["orders", "unread", "totals", "stock"]
        for view in views:
            self.db(f"CREATE VIEW {view} AS SELECT count(*) FROM raw_orders")
        files = self.db(f"CALL tideline.export('dbt', '{{{', '.join(views)}}}')")
        self.assertEqual(sorted(re.findall(r"models/(\w+)\.sql", str(files))),
                         sorted(view + "_2" for view in views))
        self.assertEqual(set(export(self.db, "epsio").left_out), {"orders", "unread"})
        self.assertIn("CAUTION (its name)", export(self.db, "postgres").script)

    def test_epsio_calls_give_the_same_rows(self) -> None:
        self.db(SHOP)
        exported = export(self.db, "epsio")
        self.assertEqual(exported.left_out, {})
        self.another_tideline()(f"CALL epsio.attach('{self.conninfo}')")
        self.psql(exported.script)
        for change in changes():
            self.db(change)
            self.pg(change)
        for view in results_of(SHOP):
            comes_to(lambda: self.pg(f"TABLE {view}"), self.db(f"TABLE {view}"))
        self.assert_same_rows(self.pg, SHOP)

    def test_tideline_rebuilds_the_same_views(self) -> None:
        self.db(EVERYTHING)
        self.db("ALTER VIEW lines RENAME TO order_lines")
        script = export(self.db, "tideline").script
        copy = self.another_tideline()
        copy(script)
        self.assertEqual(export(copy, "tideline").script, script)
        for change in changes():
            self.db(change)
            copy(change)
        self.assert_same_rows(copy, EVERYTHING)

    def test_tideline_rebuilds_the_same_connectors(self) -> None:
        self.make_pipeline()
        script = export(self.db, "tideline").script
        copy = self.another_tideline()
        for statement in script.split(";\n")[:-1]:
            copy(statement)
        self.assertEqual(export(copy, "tideline").script, script)
        described = "SELECT name, kind, cluster, timeline, volatility FROM tideline.objects"
        self.assertEqual(copy(described), self.db(described))

    def test_expected_files(self) -> None:
        stand_ins = self.make_pipeline()
        for dialect in "tideline", "postgres", "flink", "materialize", "risingwave", "feldera", "epsio", "dbt":
            folder = HERE / "expected" / ("dbt" if dialect == "dbt" else "")
            files = export(self.db, dialect).files
            for name, text in files.items():
                self.assertNotIn("dummy-password", text)
                for varying, fixed in stand_ins.items():
                    text = text.replace(varying, fixed)
                if os.environ.get("TIDELINE_UPDATE_EXPECTED"):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_text(text)
                with self.subTest(name):
                    self.assertEqual(text, (folder / name).read_text())
        self.assertCountEqual(files, [str(path.relative_to(folder)) for path in folder.rglob("*.*")])

    def test_reports_by_object_and_construct(self) -> None:
        self.db("CREATE TABLE t (id int, x float8, at timestamptz, name text)")
        self.db("CREATE EXTENSION hstore; CREATE TABLE paired (id int, code hstore)")
        self.db("CREATE TABLE events (at timestamp, WATERMARK FOR at AS at)")
        self.db("CREATE SOURCE moves (id int) FROM MANUAL")
        for dialect, query, is_left_out, construct in [
            ("flink", "SELECT name ~ '[[:alpha:]]' AS b FROM t", True, "text ~ text"),
            ("flink", "SELECT to_char(at, 'RM') FROM t", True, "to_char(timestamptz, text)"),
            ("flink", "SELECT interval '1 month' AS span", True, "an interval with months"),
            ("flink", f"SELECT {'round(' * 30}x{')' * 30} FROM t", True, "nested so deeply"),
            ("flink", "SELECT ARRAY(SELECT id FROM t)", True, "ARRAY of a subquery"),
            ("flink", "SELECT (SELECT 1 FROM (SELECT FROM t u WHERE u.id < t.id) s) AS b FROM t", True, "a subquery"),
            ("flink", "SELECT (SELECT max(t.id)) FROM t", True, "an aggregate of the query around"),
            ("flink", "SELECT nth_value(id, 2) OVER (ORDER BY id) FROM t", True, "nth_value over such a window"),
            ("flink", "SELECT array_agg(id ORDER BY name) FROM t", True, "ordered by something else"),
            ("flink", "SELECT id FROM t ORDER BY id OFFSET 1", True, "OFFSET"),
            ("flink", "SELECT * FROM abs(-1)", True, "a function of one row in FROM"),
            ("flink", "SELECT id FROM (SELECT * FROM paired) p", True, "column code"),
            ("flink", "SELECT * FROM events_late", True, "events_late"),
            ("feldera", "SELECT a FROM paired p (a, b) WHERE b IS NULL", True, "column code"),
            ("flink", "SELECT id, count(*) FROM t GROUP BY ROLLUP (id)", False, "a total over all rows"),
            ("flink", "SELECT 6 / id AS share FROM t", False, "a division"),
            ("flink", "SELECT id / 3.0 AS third FROM t", False, "integer / numeric"),
            ("flink", "SELECT (SELECT name FROM t u WHERE u.id = t.id) FROM t", False, "a subquery for a value"),
            ("feldera", "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n FROM r WHERE false) TABLE r", True,
             "UNION ALL"),
            ("risingwave", "SELECT a.id FROM t a JOIN t b ON a.id < b.id", False, "a join with no equality"),
            ("materialize", "SELECT id FROM t WHERE NOT mz_now() < id", True, "mz_now()"),
            ("materialize", "SELECT id FROM t WHERE mz_now() < x", True, "mz_now() compared with double precision"),
            ("materialize", "SELECT id FROM moves WHERE mz_now() < id", False, "off the system timeline"),
            ("materialize", "SELECT id FROM t WHERE at - at > interval '1 day'", False, "interval > interval"),
            ("risingwave", "SELECT array_agg(DISTINCT id ORDER BY id) FROM t", True, "both DISTINCT and ORDER BY"),
            ("risingwave", "SELECT id FROM t LIMIT 1 OFFSET 1", True, "OFFSET"),
            ("risingwave", "SELECT at + interval '1 day' AS next FROM t", False, "timestamptz + interval"),
            ("feldera", "SELECT id AS feldera_id FROM t", True, "the name feldera_id"),
            ("postgres", "SELECT version()", True, "version()"),
            ("postgres", "SELECT name FROM tideline.objects", True, "tideline.objects"),
            ("postgres", "SELECT at::date FROM t", False, "a cast from timestamptz to date"),
            ("postgres", "SELECT sum(x) FROM t", False, "sum(double precision)"),
            ("postgres", "SELECT id, name FROM t ORDER BY id LIMIT 1", False, "LIMIT"),
            ("postgres", "SELECT array_agg(id) FROM t", False, "array_agg with no ORDER BY"),
        ]:
            with self.subTest(query):
                self.db(f"DROP VIEW IF EXISTS v; CREATE VIEW v AS {query}")
                exported = export(self.db, dialect, "v")
                reported = exported.left_out.items() if is_left_out else exported.cautions
                self.assertIn(construct, str([what for name, what in reported if name == "v"]))
                self.assertEqual(re.search("(?m)^CREATE .*VIEW", exported.script) is None, is_left_out)

    def test_a_file_is_handed_over_only_if_it_is_plain(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        line = b'{"a": 1}\n'
        files = {"plain": (line, ""), "commented": (line, "WITH (comment = '#')"),
                 "wrapped": (b'{"data": [{"a": 1}]}', ""), "wide": (line.decode().encode("utf-16"), ""),
                 "packed": (b"\x28\xb5\x2f\xfd\x20\x09\x49\0\0" + line, "")}
        for name, (data, options) in files.items():
            (folder / f"{name}.json").write_bytes(data)
            self.db(f"CREATE SOURCE {name} FROM FILE '{folder}/{name}.json' {options}")
        cautions = export(self.db, "flink").cautions
        self.assertEqual({name for name, what in cautions if what == "its connector"}, set(files) - {"plain"})

    def test_flink_reads_and_writes_kafka_as_a_broker_expects(self) -> None:
        kafka = f"KAFKA BROKER '{self.unserved_address()}' TOPIC"
        self.db(f"CREATE SOURCE theirs (id int) FROM {kafka} 'a' FORMAT JSON ENVELOPE DEBEZIUM")
        self.db(f"CREATE SOURCE ours (id int) FROM {kafka} 'b' FORMAT JSON ENVELOPE DEBEZIUM")
        self.db(f"CREATE SOURCE timed (at timestamptz, WATERMARK FOR at AS at) FROM {kafka} 'c' FORMAT JSON")
        self.db(f"CREATE SINK once FROM theirs INTO {kafka} 'b' WITH (exactly_once) FORMAT JSON ENVELOPE DEBEZIUM")
        self.db(f"CREATE SINK avro FROM timed INTO {kafka} 'd' FORMAT AVRO USING CONFLUENT SCHEMA REGISTRY"
                f" 'http://{self.unserved_address()}' ENVELOPE DEBEZIUM")
        tables = dict(re.findall(r"CREATE \w+ `(\w+)`(.*?);\n", export(self.db, "flink").script, re.S))
        self.assertIn("'properties.isolation.level' = 'read_committed'", tables["ours"])
        self.assertEqual(["schema-include' = 'true'" in tables[name] for name in ("theirs", "ours")], [True, False])
        self.assertIn("'properties.transaction.timeout.ms' = '900000'", tables["once"])
        self.assertIn("`at` TIMESTAMP(3)", tables["avro"])
        self.assertIn("CURRENT_WATERMARK", tables["timed"])

    def test_a_column_that_cannot_be_held_costs_only_its_readers(self) -> None:
        self.db("CREATE EXTENSION hstore; CREATE TABLE t (id int, code hstore); CREATE VIEW ids AS SELECT id FROM t;"
                "CREATE TABLE only_code (code hstore)")
        self.db(f"CREATE SINK whole FROM t INTO KAFKA BROKER '{self.unserved_address()}' TOPIC 't' KEY (id)"
                " FORMAT JSON ENVELOPE UPSERT")
        for dialect in "flink", "feldera", "risingwave":
            with self.subTest(dialect):
                exported = export(self.db, dialect)
                self.assertEqual(exported.left_out,
                                 {"hstore": "CREATE TYPE", "only_code": "the type public.hstore",
                                  "whole": "column code public.hstore"})
                self.assertIn(("t", "column code public.hstore"), exported.cautions)

    def test_respelled_functions_mean_what_they_did(self) -> None:
        """What is written for RisingWave is PostgreSQL's SQL too."""
        query = ("SELECT ascii(s), repeat(s, n), md5(s), btrim(s), ltrim(s), rtrim(s), substr(s, 2), mod(n, 2)"
                 " FROM (VALUES ('', 2), (E' \\té ', 0), (NULL, -1), ('ab', NULL)) t (s, n)")
        self.db(f"CREATE VIEW v AS {query}")
        self.psql(export(self.db, "risingwave").script)
        self.assertEqual(self.pg("TABLE v"), self.db("TABLE v"))

    def test_a_view_keeps_its_time_zone_or_is_reported(self) -> None:
        self.db("CREATE TABLE t (at timestamptz);"
                "CREATE VIEW since WITH (timezone = 'Asia/Tokyo') AS SELECT * FROM t WHERE at > '2024-01-01';"
                "CREATE VIEW days WITH (timezone = 'Asia/Tokyo') AS SELECT at::date FROM t")
        script = export(self.db, "postgres").script
        self.assertIn("'2024-01-01 00:00:00+09'", script)
        self.assertIn("Asia/Tokyo", script)
        self.assertEqual(export(self.db, "materialize").left_out,
                         {"days": "a cast from timestamptz to date in the time zone Asia/Tokyo"})

    def test_the_command_line(self) -> None:
        def run(*arguments: object) -> subprocess.CompletedProcess[str]:
            return subprocess.run([CLI, "export", "--workspace", "w.tideline", *map(str, arguments)], cwd=self.folder,
                                  text=True, capture_output=True)

        self.db('CREATE TABLE t (id int); CREATE TABLE unwanted (id int); CREATE VIEW "a, ""b""" AS TABLE t;'
                "CREATE VIEW timely AS SELECT id FROM t WHERE mz_now() < id")
        self.kill()
        chosen = run("--dialect", "postgres", '"a, ""b"""')
        self.assertEqual(re.findall(r"^CREATE \w+ (.*) (?:\(|AS)$", chosen.stdout, re.M), ["t", '"a, ""b"""'])
        self.assertEqual((chosen.returncode, chosen.stderr), (0, ""))
        project = run("--dialect", "dbt", "--output", "project", "--strict")
        self.assertEqual((project.returncode, project.stdout), (1, ""))
        self.assertIn("left out: timely: mz_now()", project.stderr)
        self.assertIn("{{ source('public', 't') }}", (self.folder / "project/models/a___b_.sql").read_text())
        self.assertIn("does not exist", run("--dialect", "flink", "missing").stderr)
        self.assertEqual(run("--dialect", "cobol").returncode, 2)
