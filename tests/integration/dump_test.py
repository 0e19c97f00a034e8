"""Dumps in both directions, by PostgreSQL's own pg_dump and psql."""

import subprocess
from pathlib import Path

from upstream import BINARIES, Sql, UpstreamTest

LIBRARY = (Path(__file__).parent / "library.sql").read_text()
QUERIES = [
    "SELECT id, name, mentor FROM authors",
    "SELECT id, author, title, genre::text, printed, pages, leaves, tags, shelf::text FROM books",
    "TABLE lending.loans", "TABLE lending.old_loans", "TABLE lending.new_loans", "TABLE works", "TABLE lending.fines",
    "SELECT nextval('lending.card_numbers'), nextval('authors_id_seq'), nextval('books_id_seq')",
    "SELECT obj_description('books'::regclass), col_description('books'::regclass, 6)",
    "SELECT conrelid::regclass::text, conname, contype::text FROM pg_constraint WHERE connamespace <> 11"
    " AND conrelid <> 0 AND (contype <> 'f' OR conrelid::regclass::text NOT LIKE '%\\_loans')",
    "SELECT indexname, indexdef LIKE '%UNIQUE%' FROM pg_indexes WHERE schemaname <> 'pg_catalog'",
    "INSERT INTO books (author, title, printed) VALUES (1, 'Early', 1200)",
    "INSERT INTO books (author, title) VALUES (9, 'Orphan')",
    "INSERT INTO books (author, title, pages) VALUES (2, 'Last', 8) RETURNING id, genre::text, printed, leaves",
]


class DumpTest(UpstreamTest):
    def dump(self, source: Sql, *flags: str) -> str:
        done = subprocess.run([BINARIES / "pg_dump", "--no-owner", *flags, source.conninfo],
                              capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def load(self, target: Sql, script: str, *flags: str) -> None:
        done = subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", *flags, target.conninfo], input=script,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def assert_same(self) -> None:
        for query in QUERIES:
            with self.subTest(query):
                self.assertEqual(self.db.outcome(query), self.pg.outcome(query))

    def test_a_dump_of_postgres_loads_and_is_saved(self) -> None:
        self.load(self.pg, LIBRARY)
        self.load(self.db, self.dump(self.pg))
        self.restart()
        self.assert_same()

    def test_a_dump_with_inserts_loads_in_one_transaction(self) -> None:
        self.load(self.pg, LIBRARY)
        self.load(self.db, self.dump(self.pg, "--column-inserts", "--clean", "--if-exists"), "--single-transaction")
        self.assert_same()

    def test_a_dump_of_tideline_restores_into_postgres(self) -> None:
        self.load(self.db, LIBRARY)
        self.load(self.pg, self.dump(self.db))
        self.assert_same()

    def test_a_dump_of_tideline_restores_into_tideline(self) -> None:
        self.load(self.pg, LIBRARY)
        self.load(self.db, LIBRARY)
        dump = self.dump(self.db, "--clean", "--if-exists")
        self.load(self.db, dump)
        self.assert_same()
