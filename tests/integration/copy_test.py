"""COPY, with a client and with files."""

import os

from raw_client import STARTUP, RawClient, error_fields, message, query, untyped
from serving import ServerTest

AWKWARD = [(1, None), (2, ""), (3, 'a,"b"\t\\N\r\né'), (4, "\\."), (5, " 'x' |")]


class CopyTest(ServerTest):
    def setUp(self) -> None:
        super().setUp()
        self.db.execute("CREATE TABLE t (a int PRIMARY KEY, b text DEFAULT 'default')")

    def fill(self) -> None:
        self.db.cursor().executemany("INSERT INTO t VALUES (%s, %s)", AWKWARD)

    def copy_in(self, data: bytes, options: str = "", target: str = "t") -> None:
        with self.db.cursor().copy(f"COPY {target} FROM STDIN {options}") as copy:
            for byte in data:
                copy.write(bytes([byte]))

    def copy_out(self, options: str = "") -> bytes:
        with self.db.cursor().copy(f"COPY (TABLE t ORDER BY a) TO STDOUT {options}") as copy:
            return b"".join(copy)

    def test_what_is_written(self) -> None:
        self.fill()
        self.assertEqual(self.copy_out().decode(),
                         '1\t\\N\n2\t\n3\ta,"b"\\t\\\\N\\r\\né\n4\t\\\\.\n5\t \'x\' |\n')
        self.assertEqual(self.copy_out("CSV HEADER FORCE QUOTE a").decode(),
                         'a,b\n"1",\n"2",""\n"3","a,""b""\t\\N\r\né"\n"4",\\.\n"5", \'x\' |\n')

    def test_every_format_reads_what_it_wrote(self) -> None:
        self.fill()
        path = self.folder / "rows"
        for options in ("", "(DELIMITER '|', NULL '', HEADER)", "(FORMAT csv)",
                        "(FORMAT csv, QUOTE '''', ESCAPE '\\', NULL 'x', HEADER)"):
            # With NULL '', the text format cannot tell an empty string from it.
            expected = [(a, b or None) for a, b in AWKWARD] if "NULL ''" in options else AWKWARD
            self.db.execute("TRUNCATE t")
            self.fill()
            self.assertEqual(self.db.execute(f"COPY (TABLE t ORDER BY a) TO '{path}' {options}").rowcount, 5)
            self.assertEqual(path.read_bytes(), self.copy_out(options))
            self.db.execute(f"TRUNCATE t; COPY t FROM '{path}' {options}")
            self.assertEqual(self.rows("TABLE t ORDER BY a"), expected)
            self.db.execute("TRUNCATE t")
            self.copy_in(path.read_bytes(), options)
            self.assertEqual(self.rows("TABLE t ORDER BY a"), expected)

    def test_the_finer_points_of_reading(self) -> None:
        self.copy_in(b"1\t\\101\\x42\\q\r\n\\.\r\nignored")
        self.copy_in(b"2", target="t (a)")
        self.copy_in(b'a,b\n3, x"y,"z \n4,\n', "(FORMAT csv, HEADER match, FORCE_NOT_NULL (b))")
        self.copy_in(b'5,""', "(FORMAT csv, FORCE_NULL (b))")
        self.assertEqual(self.rows("SELECT b FROM t ORDER BY a"), [("ABq",), ("default",), (" xy,z ",), ("",), (None,)])

    def test_no_row_is_split_or_lost_at_an_odd_line(self) -> None:
        for data, place in (b"a\rb\nc\n", "line 2"), (b"a\nb\r\nc\rd\n", "line 3"):
            with self.refused("22P04", place):
                self.copy_in(data, target="t (b)")
        self.copy_in(b"1\ta\r2\tb\r")
        self.assertEqual(self.rows("TABLE t ORDER BY a"), [(1, "a"), (2, "b")])
        (self.folder / "rows").write_text("x\n\\.\ny\n")
        self.db.execute(f"CREATE TABLE lines (line text); COPY lines FROM '{self.folder}/rows' CSV")
        self.assertEqual(self.rows("TABLE lines ORDER BY line"), [("\\.",), ("x",), ("y",)])

    def test_bad_data_names_its_place_and_stores_nothing(self) -> None:
        for data, sqlstate, place in [(b'1,"a\nb"\nx,c\n', "22P02", "line 3, column a"),
                                      (b"1,a\n2\n", "22P04", "line 2"),
                                      (b"1,a,b\n", "22P04", "line 1"), (b'1,"a\n', "22P04", "line 1"),
                                      (b"1,\xff\n", "22021", "line 1"), (b"1,a\n1,b\n", "23505", "(a)=(1)")]:
            with self.refused(sqlstate, place):
                self.copy_in(data, "CSV")
        self.assertEqual(self.rows("TABLE t"), [])

    def test_a_client_that_gives_up_stores_nothing(self) -> None:
        """A newer psycopg hides the server's answer to this."""
        client = RawClient(str(self.server.socket))
        self.addCleanup(client.close)
        client.exchange(untyped(STARTUP))
        client.exchange(query("COPY t FROM STDIN"), until="G")
        error = error_fields(client.exchange(message("d", b"1\ta\n"), message("f", b"the application gives up\0")))
        self.assertEqual(error["C"], "57014")
        self.assertIn("gives up", error["M"])
        self.assertEqual(self.rows("TABLE t"), [])

    def test_binary_makes_the_round_trip(self) -> None:
        rows = [(1, "a\tb"), (2, None), (-3, "é" * 70_000)]
        with self.db.cursor().copy("COPY t FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(["int4", "text"])
            for row in rows:
                copy.write_row(row)
        with self.db.cursor().copy("COPY t TO STDOUT (FORMAT binary)") as copy:
            copy.set_types(["int4", "text"])
            self.assertCountEqual(copy.rows(), rows)

    def test_bad_binary_data(self) -> None:
        header = b"PGCOPY\n\xff\r\n\0" + bytes(8)
        for data, sqlstate in [(b"1\ta\n" * 9, "22P04"), (header + b"\0\1", "22P04"), (header + b"\0\2\0\0", "22P04"),
                               (header + b"\0\2\x7f\xff\xff\xff", "22P04"), (header + b"\0\2" + bytes(8), "22P03")]:
            with self.refused(sqlstate), self.db.cursor().copy("COPY t FROM STDIN (FORMAT binary)") as copy:
                copy.write(data)

    def test_bad_options_and_files(self) -> None:
        os.mkfifo(self.folder / "pipe")
        for rest, sqlstate in [("TO STDOUT BINARY HEADER", "0A000"), ("TO STDOUT (delimeter ',')", "42601"),
                               ("FROM STDIN (QUOTE 'x')", "0A000"), ("TO STDOUT (DELIMITER 'n')", "22023"),
                               (f"FROM '{self.folder}/none'", "58P01"), (f"TO '{self.folder}/pipe'", "58030")]:
            with self.refused(sqlstate):
                self.db.execute(f"COPY t {rest}")

    def test_a_subscription(self) -> None:
        reader = self.connect()
        with self.refused("57014"), reader.cursor().copy("COPY (SUBSCRIBE t) TO STDOUT") as copy:
            self.db.execute("INSERT INTO t VALUES (1, NULL)")
            self.assertRegex(bytes(copy.read()), rb"^\d+\t1\t1\t\\N\n$")
            reader.cancel()
            copy.read()
