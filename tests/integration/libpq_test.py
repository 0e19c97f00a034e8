"""libpq's own calls, through psycopg's one-to-one binding of them."""

from typing import Optional

from psycopg.pq import DiagnosticField, ExecStatus, Format, TransactionStatus
from psycopg.pq.abc import PGresult

from serving import ServerTest

# A value of each type, and the bytes that PostgreSQL 15 sends for it.
BINARY_FORMS = [
    ("bool", "t", "01"),
    ("int2", "-2", "fffe"),
    ("int4", "70000", "00011170"),
    ("int8", "-5000000000", "fffffffed5fa0e00"),
    ("float4", "1.5", "3fc00000"),
    ("float8", "-0.1", "bfb999999999999a"),
    ("numeric", "0.00", "0000000000000002"),
    ("numeric", "10000", "00010001000000000001"),
    ("numeric", "-12345.678", "0003000140000003000109291a7c"),
    ("numeric", "0.000012", "0001fffe0000000604b0"),
    ("numeric", "0.0001", "0001ffff000000040001"),
    ("numeric", "NaN", "00000000c0000000"),
    ("numeric", "-Infinity", "00000000f0000000"),  # PostgreSQL also sends a scale, which means nothing.
    ("text", "é", "c3a9"),
    ("varchar", "a", "61"),
    ("bytea", "\\x00ff", "00ff"),
    ("uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "a0eebc999c0b4ef8bb6d6bb9bd380a11"),
    ("date", "1999-12-31", "ffffffff"),
    ("date", "infinity", "7fffffff"),
    ("time", "12:34:56.789", "0000000a8be62608"),
    ("timestamp", "2024-02-29 10:00:00", "0002b5811750c800"),
    ("timestamp", "-infinity", "8000000000000000"),
    ("timestamptz", "1970-01-01 00:00:00+00", "fffca2fec4c82000"),
    ("interval", "1 mon -2 days +03:00:00", "0000000283baec00fffffffe00000001"),
    ("jsonb", "{\"a\": [1]}", "017b2261223a205b315d7d"),
    ("int4[]", "{}", "000000000000000000000017"),
    ("int4[]", "{1,NULL}", "00000001000000010000001700000002000000010000000400000001ffffffff"),
    ("text[]", "{a,b}", "000000010000000000000019000000020000000100000001610000000162"),
]


def sqlstate(result: PGresult) -> Optional[bytes]:
    return result.error_field(DiagnosticField.SQLSTATE)


class LibpqTest(ServerTest):
    def setUp(self) -> None:
        super().setUp()
        self.pq = self.db.pgconn
        self.db.execute("CREATE TABLE t (a int PRIMARY KEY, b varchar(5))")

    def test_binary_values_both_ways(self) -> None:
        for type_name, text, binary in BINARY_FORMS:
            with self.subTest(type=type_name, text=text):
                sql = f"SELECT $1::{type_name}".encode()
                sent = self.pq.exec_params(sql, [text.encode()], result_format=Format.BINARY)
                self.assertEqual(sent.get_value(0, 0), bytes.fromhex(binary))
                read = self.pq.exec_params(sql, [bytes.fromhex(binary)], param_formats=[Format.BINARY])
                self.assertEqual(read.get_value(0, 0), text.encode())

    def test_bad_binary_values_are_ordinary_errors(self) -> None:
        for type_name, binary, expected in [
                ("int4", "01", b"22P03"), ("int4", "0000000001", b"22P03"), ("text", "ff", b"22021"),
                ("numeric", "00010000000000002710", b"22P03"), ("date", "7ffffffe", b"22008"),
                ("timestamp", "7ffffffffffffffe", b"22008"), ("jsonb", "0231", b"22P03"),
                ("int4[]", "0000000100000000000000177fffffff00000001", b"22P03")]:
            result = self.pq.exec_params(f"SELECT $1::{type_name}".encode(), [bytes.fromhex(binary)],
                                         param_formats=[Format.BINARY])
            self.assertEqual(sqlstate(result), expected, type_name)

    def test_statements_that_differ_in_their_constants_each_mean_their_own(self) -> None:
        for number, text in [(10, "'it''s'"), (11, "'a,b=1'"), (12, "'     '"), (13, "'été'")]:
            self.db.execute(f"INSERT INTO t VALUES ({number}, {text})")
        for key, expected in [("10", b"it's"), ("11", b"a,b=1"), ("12", b"     "), ("13", "été".encode()),
                              ("99", None), ("'10'", b"it's"), ("'11'", b"a,b=1"), ("'99'", None),
                              ("1000000000", None), ("1000000001", None), ("9000000000", None)]:
            result = self.pq.exec_(f"SELECT b FROM t WHERE a = {key}".encode())
            self.assertEqual(result.status, ExecStatus.TUPLES_OK)
            self.assertEqual(result.get_value(0, 0) if result.ntuples else None, expected, key)
        result = self.pq.exec_(b"SELECT b FROM t WHERE a = 'xx'")
        self.assertEqual(sqlstate(result), b"22P02")
        self.assertEqual(result.error_field(DiagnosticField.STATEMENT_POSITION), b"25")
        self.assertEqual(sqlstate(self.pq.exec_(b"INSERT INTO t VALUES (14, 'sixsix')")), b"22001")
        self.db.execute("CREATE TABLE terms (length interval year)")
        for text in ["1 year", "2 year", "3 year", "4     "]:
            self.db.execute(f"INSERT INTO terms VALUES ('{text}')")
        self.assertEqual(self.db.execute("SELECT sum(length)::text FROM terms").fetchone(), ("10 years",))

    def test_a_statement_is_described_without_running(self) -> None:
        self.pq.prepare(b"s", b"INSERT INTO t VALUES ($1, $2) RETURNING b, a + $3", [0, 0, 20])
        described = self.pq.describe_prepared(b"s")
        self.assertEqual([described.param_type(i) for i in range(described.nparams)], [23, 1043, 20])
        self.assertEqual([(described.ftype(i), described.fmod(i)) for i in range(2)], [(1043, 9), (20, -1)])
        self.assertEqual(self.rows("TABLE t"), [])
        self.assertEqual(self.pq.exec_prepared(b"s", [b"1", b"one", b"2"]).command_status, b"INSERT 0 1")
        self.assertEqual(sqlstate(self.pq.exec_prepared(b"s", [b"1"])), b"08P01")

    def test_statements_can_be_freed(self) -> None:
        for command in (b"DEALLOCATE s", b"DEALLOCATE ALL", b"DISCARD ALL"):
            self.assertEqual(self.pq.prepare(b"s", b"SELECT 1").status, ExecStatus.COMMAND_OK)
            self.assertEqual(sqlstate(self.pq.prepare(b"s", b"SELECT 1")), b"42P05")
            self.pq.exec_(command)
            self.assertEqual(sqlstate(self.pq.exec_prepared(b"s", [])), b"26000")

    def test_a_statement_whose_columns_changed_does_not_run(self) -> None:
        self.pq.prepare(b"s", b"INSERT INTO t DEFAULT VALUES RETURNING *")
        self.db.execute("DROP TABLE t; CREATE TABLE t (a text)")
        self.assertEqual(sqlstate(self.pq.exec_prepared(b"s", [])), b"0A000")
        self.assertEqual(self.rows("TABLE t"), [])

    def test_one_message_is_one_transaction(self) -> None:
        self.assertEqual(sqlstate(self.pq.exec_(b"INSERT INTO t VALUES (1); INSERT INTO t VALUES (1)")), b"23505")
        self.assertEqual(sqlstate(self.pq.exec_(b"INSERT INTO t VALUES (2); COMMIT; SELEC")), b"42601")
        self.assertEqual(self.rows("TABLE t"), [])
        self.pq.exec_(b"INSERT INTO t VALUES (3); COMMIT; INSERT INTO t VALUES (4); SELECT 1 / 0")
        self.assertEqual(self.rows("SELECT a FROM t"), [(3,)])

    def test_any_error_fails_the_open_transaction(self) -> None:
        for bad in (b"SELEC", b"SELECT 1 / 0", b"DEALLOCATE missing"):
            self.pq.exec_(b"BEGIN")
            self.pq.exec_(bad)
            self.assertEqual(self.pq.transaction_status, TransactionStatus.INERROR)
            self.assertEqual(sqlstate(self.pq.exec_(b"SELECT 1")), b"25P02")
            self.assertEqual(self.pq.exec_(b"COMMIT").command_status, b"ROLLBACK")

    def test_positions_count_characters_from_the_start_of_the_message(self) -> None:
        for sql in ("SELECT 'éé'; SELECT 'ü', nothing", "SELECT 'éé'; SELECT 'ü' a nothing"):
            position = self.pq.exec_(sql.encode()).error_field(DiagnosticField.STATEMENT_POSITION)
            self.assertEqual(position, str(sql.index("nothing") + 1).encode())

    def test_a_50_megabyte_insert(self) -> None:
        self.db.execute("CREATE TABLE wide (a int, b text)")
        self.db.execute("INSERT INTO wide VALUES " + ",".join(f"({i},'{'x' * 1000}')" for i in range(50_000)))
        self.assertEqual(self.rows("SELECT count(*), sum(length(b)) FROM wide"), [(50_000, 50_000_000)])
