"""psql and pgbench, and the catalogs behind psql's backslash commands."""

import subprocess

from serving import ServerTest

SCHEMA = """
    CREATE TABLE orders (
        id int PRIMARY KEY,
        code varchar(8) DEFAULT 'a' || ',' NOT NULL UNIQUE,
        amount numeric(10,2) CHECK (amount > 0),
        placed timestamptz DEFAULT now());
    CREATE INDEX by_amount ON orders (amount, lower(code));
    CREATE VIEW large (id) AS SELECT id FROM orders WHERE amount > 100;
    CREATE MATERIALIZED VIEW total AS SELECT sum(amount) FROM orders;
    CREATE SCHEMA other;
    CREATE TABLE other."Hidden" (tags text[])
"""


class PsqlTest(ServerTest):
    def setUp(self) -> None:
        super().setUp()
        self.db.execute(SCHEMA)

    def psql(self, script: str) -> list[str]:
        done = subprocess.run(["psql", "-XAq", "-P", "footer=on", "-v", "ON_ERROR_STOP=1", self.server.conninfo],
                              input=script, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout.splitlines()

    def listed(self, command: str) -> list[str]:
        return self.psql("\\t\n" + command)

    def test_listings(self) -> None:
        table, view, total = ("public|orders|table|tideline", "public|large|view|tideline",
                              "public|total|materialized view|tideline")
        self.assertEqual(self.listed("\\d"), [view, table, total])
        self.assertEqual(self.listed("\\dt\n\\dv\n\\dm"), [table, view, total])
        self.assertEqual(self.listed("\\dt other.*"), ["other|Hidden|table|tideline"])
        self.assertEqual([line.split("|")[1] for line in self.listed("\\di")],
                         ["by_amount", "orders_code_key", "orders_pkey"])
        self.assertEqual(self.listed("\\dn"), ["other|tideline", "public|tideline", "tideline|tideline"])
        self.assertIn("tideline|tideline|UTF8", self.listed("\\l")[0])

    def test_describing_a_table(self) -> None:
        self.assertEqual(self.psql("\\d orders"), [
            'Table "public.orders"',
            "Column|Type|Collation|Nullable|Default",
            "id|integer||not null|",
            "code|character varying(8)||not null|'a' || ','",
            "amount|numeric(10,2)|||",
            "placed|timestamp with time zone|||now()",
            "Indexes:",
            '    "orders_pkey" PRIMARY KEY, btree (id)',
            '    "by_amount" btree (amount, lower(code))',
            '    "orders_code_key" UNIQUE CONSTRAINT, btree (code)',
            "Check constraints:",
            '    "orders_amount_check" CHECK (amount > 0)'])
        self.assertIn("Access method: heap", self.psql("\\d+ orders"))

    def test_describing_other_kinds(self) -> None:
        self.assertEqual(self.psql("\\d+ large")[-2:], [
            "View definition:", "SELECT * FROM (SELECT id FROM orders WHERE amount > 100) AS query (id);"])
        self.assertEqual(self.listed("\\d total"), ["sum|numeric|||"])
        self.assertEqual(self.listed("\\d by_amount"), ["amount|numeric(10,2)|yes|amount", "expr|text|yes|lower(code)"])
        self.assertEqual(self.listed('\\d other."Hidden"'), ["tags|text[]|||"])

    def test_the_catalogs_follow_a_transaction_that_uses_tables(self) -> None:
        self.assertEqual(self.listed("BEGIN; TABLE orders; CREATE TABLE new (a int);\n\\dt new\nROLLBACK;\n"
                                     "SELECT to_regclass('new') IS NULL;"), ["public|new|table|tideline", "t"])

    def test_object_identifiers(self) -> None:
        self.assertEqual(self.rows("""SELECT relname, oid::regclass, relnamespace::regnamespace,
                                             'int[]'::regtype, 'int8'::regtype::text, 'ORDERS'::regclass::text
                                      FROM pg_class WHERE oid = %s::regclass""", 'other."Hidden"'),
                         [("Hidden", 'other."Hidden"', "other", "integer[]", "bigint", "orders")])
        with self.refused("42P01"):
            self.db.execute("SELECT 'missing'::regclass")
        with self.refused("0A000"):
            self.db.execute("CREATE MATERIALIZED VIEW v AS SELECT to_regclass('orders')")

    def test_information_schema(self) -> None:
        self.assertEqual(self.rows("""SELECT column_name, data_type, is_nullable, character_maximum_length,
                                             numeric_scale
                                      FROM information_schema.columns WHERE table_name = 'orders'
                                      ORDER BY ordinal_position LIMIT 3"""),
                         [("id", "integer", "NO", None, 0), ("code", "character varying", "NO", 8, None),
                          ("amount", "numeric", "YES", None, 2)])
        self.assertEqual(self.rows("""SELECT constraint_type, column_name FROM information_schema.table_constraints
                                      NATURAL JOIN information_schema.key_column_usage ORDER BY 1"""),
                         [("PRIMARY KEY", "id"), ("UNIQUE", "code")])

    def test_copy_within_a_script(self) -> None:
        script = "COPY orders (id, amount) FROM STDIN;\n1\t150\n\\.\n\\copy (TABLE large) to stdout csv header"
        self.assertEqual(self.psql(script), ["id", "1"])

    def test_pgbench(self) -> None:
        self.db.execute("CREATE TABLE accounts (id int PRIMARY KEY, balance int);"
                        "INSERT INTO accounts SELECT generate_series(1, 10), 0")
        script = self.folder / "deposit.sql"
        script.write_text("\\set id random(1, 10)\n"
                          "UPDATE accounts SET balance = balance + 1 WHERE id = :id;\n"
                          "SELECT balance FROM accounts WHERE id = :id;\n")
        for mode in ("simple", "extended", "prepared"):
            subprocess.run(["pgbench", "-n", "-c", "4", "-t", "100", "-M", mode, "-f", script, self.server.conninfo],
                           check=True, stdout=subprocess.DEVNULL)
        self.assertEqual(self.rows("SELECT sum(balance) FROM accounts"), [(3 * 4 * 100,)])
