"""Enums, domains, opaque types and collations give PostgreSQL's answers, through a source and the epsio calls."""

from upstream import UpstreamTest

SCHEMA = """
    CREATE SCHEMA kinds; CREATE TYPE kinds.cup AS ENUM ('small', 'medium', 'large');
    CREATE TYPE pair AS (a int, b text);
    CREATE DOMAIN shots AS integer; CREATE DOMAIN label AS varchar(9); CREATE DOMAIN serving AS kinds.cup;
    CREATE TABLE t (id int PRIMARY KEY, name text, size kinds.cup, sizes kinds.cup[], usual serving, strength shots,
        tag label, code text COLLATE "C", german text COLLATE "de-x-icu", facts jsonb, address inet, p pair);
    INSERT INTO t SELECT id, name, size, ARRAY[size], size, 8 + id, name, name, name, jsonb_build_object('name', name),
                         '10.0.0.1', (id, name)::pair
    FROM (VALUES (1, 'apple', 'small'::kinds.cup), (2, 'Zebra', 'large'), (3, 'Éclair', 'medium'),
        (4, 'straße', 'small'), (5, 'a c', NULL), (6, 'ab', 'medium'), (7, '_z', 'large')) v (id, name, size)"""
QUERIES = [
    "SELECT max(name) a, min(code) b, max(code) c, max(german) d, max(tag) e, max(strength) f,"
    " max(size)::text g FROM t",
    "SELECT id FROM t WHERE size <= 'medium' AND usual::text <> 'x' AND sizes < '{large}'",
    "SELECT string_agg(name, ',' ORDER BY name) a, string_agg(name, ',' ORDER BY size, code DESC) b FROM t",
    "SELECT upper(name) a, upper(code) b, upper(german) c, initcap(name) d, name ILIKE 'éc%' e, name < 'b' f FROM t",
    "SELECT id, rank() OVER (ORDER BY facts->>'name') FROM t",
    "SELECT facts->>'name' AS n, count(*) FROM t GROUP BY 1 HAVING facts->>'name' > 'a' ORDER BY 1 LIMIT 3",
    "SELECT max(CASE WHEN id = 1 THEN 'a' ELSE 'B' END) a, min(name || code) b, bool_or('a' < 'B') c FROM t",
    "SELECT n FROM (SELECT size::text AS n FROM t UNION SELECT 'Medium') s ORDER BY n LIMIT 2",
    "SELECT id, name, address::text, p::text, p::text IS NULL AS lacks, count(*) FROM t GROUP BY id"]


class PostgresTypesTest(UpstreamTest):
    locale = "LOCALE 'en_US.UTF-8'"

    def test_both_ways_give_postgresqls_answers(self) -> None:
        self.pg(SCHEMA)
        self.db(f"CALL epsio.attach('{self.conninfo}')")
        self.follow("FOR TABLES (t)")
        for n, query in enumerate(QUERIES):
            self.db(f"CREATE MATERIALIZED VIEW v{n} AS {query}")
            self.pg(f"CALL epsio.create_view('v{n}', $${query}$$)")
        for change in ("SELECT", "UPDATE t SET name = upper(name), id = id + 10 WHERE id % 2 = 1",
                       "ALTER TYPE kinds.cup ADD VALUE 'tiny' BEFORE 'small'",
                       "UPDATE t SET size = 'tiny' WHERE id = 2",
                       "ALTER TYPE kinds.cup RENAME VALUE 'tiny' TO 'wee'"):
            self.pg(change)
            for n, query in enumerate(QUERIES):
                self.assert_comes_to(lambda: self.db.outcome(f"TABLE v{n}"), self.pg(query))
                self.assert_kept(f"v{n}", query)
            if change == "SELECT":
                self.restart()


class PostgresIcuTest(PostgresTypesTest):
    locale = "LOCALE_PROVIDER icu ICU_LOCALE 'sv-SE'"


class PostgresAsciiTest(PostgresTypesTest):
    locale = "LOCALE 'C'"


class PostgresTypeRulesTest(UpstreamTest):
    locale = "LOCALE 'en_US.UTF-8'"

    def test_only_what_depends_on_an_unknown_collation_is_refused(self) -> None:
        self.pg("""CREATE COLLATION counting (provider = icu, locale = 'und-u-kn-true');
                   CREATE TABLE t (id int PRIMARY KEY, name text COLLATE counting, j jsonb, words tsvector);
                   INSERT INTO t VALUES (1, 'a10'), (2, 'a9'), (3, 'a9')""")
        self.follow()
        for query in ("SELECT max(name) FROM t", "SELECT id FROM t ORDER BY name || 'x'", "SELECT upper(name) FROM t",
                      "SELECT name BETWEEN 'a' AND 'b' FROM t", "SELECT name < ANY ('{a}') FROM t"):
            with self.subTest(query), self.refused("cannot be reproduced here"):
                self.db(query)
        with self.refused("jsonb"):
            self.db("SELECT id FROM t ORDER BY j")
        with self.refused("tsvector"):
            self.db("SELECT words FROM t GROUP BY words")
        self.assert_equal_once_refreshed(
            "SELECT name, count(*), min(name COLLATE \"C\") FROM t WHERE name LIKE 'a%' GROUP BY 1")

    def test_tidelines_own_text_sorts_by_its_bytes(self) -> None:
        self.pg("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
        self.follow()
        self.db("CREATE TABLE own (name text); INSERT INTO own VALUES ('a'), ('B');"
                "CREATE VIEW theirs AS SELECT max(x) FROM t, (VALUES ('a'), ('B')) v (x)")
        self.assertEqual(self.db("SELECT max(name), (TABLE theirs) FROM own, t"), [("a", "B")])

    def test_types_are_shared_renamed_and_never_taken_from_the_user(self) -> None:
        self.pg("CREATE TYPE cup AS ENUM ('small', 'large'); CREATE TABLE t (id int PRIMARY KEY, size cup);"
                "INSERT INTO t VALUES (1, 'large')")
        self.db("CREATE TYPE cup AS ENUM ('large')")
        self.follow()
        self.db(f"CREATE SOURCE other FROM POSTGRES CONNECTION '{self.conninfo}' PUBLICATION 'p' FOR TABLES (t AS u)")
        self.assertEqual(self.db("SELECT pg_typeof(size)::text FROM t JOIN u USING (size)"), [("cup_2",)])
        with self.refused("source s depends on type cup_2"):
            self.db("DROP TYPE cup_2")
        self.pg("ALTER TYPE cup ADD VALUE 'medium' AFTER 'small'")
        self.pg("INSERT INTO t VALUES (2, 'medium')")
        self.assert_comes_to(lambda: self.db.outcome("SELECT t.id FROM t JOIN u USING (size) WHERE size < 'large'"),
                             [(2,)])
        self.db("ALTER TYPE cup_2 RENAME TO mug")
        self.restart()
        self.assertEqual(self.db("SELECT id FROM t WHERE size = 'medium'::mug"), [(2,)])

    def test_columns_that_were_followed_as_text_gain_their_types(self) -> None:
        self.pg("""CREATE TYPE cup AS ENUM ('small', 'large'); CREATE DOMAIN shots AS int; CREATE PUBLICATION p;
                   CREATE TABLE t (id int PRIMARY KEY, name text, size cup, strength shots, address inet);
                   INSERT INTO t VALUES (1, 'a', 'small', 9, '10.0.0.1'), (2, 'B', 'large', 10, NULL);
                   ALTER PUBLICATION p ADD TABLE t;
                   CREATE TABLE result (id int, name text, size text, strength text, address text)""")
        # With the server away, the definition is taken as it is written, which is how version 0.1 saved it.
        self.pg.close()
        self.postgres.control("stop", "fast")
        self.db(f"CREATE SOURCE s FROM POSTGRES CONNECTION '{self.conninfo}' PUBLICATION 'p'"
                " FOR TABLES (t (id integer, name text, size text, strength text, address text))")
        query = "SELECT max(name) AS name, max(size)::text AS size, max(strength)::int AS strength FROM t"
        self.db(f"CREATE MATERIALIZED VIEW v AS {query};"
                "CREATE VIEW near AS SELECT id FROM t WHERE address LIKE '10.%'")
        self.db(f"CREATE SINK k FROM t INTO POSTGRES CONNECTION '{self.conninfo}' TABLE 'result'"
                " WITH (use_existing_table = true)")
        self.postgres.control("restart", "fast")
        self.assert_comes_to(lambda: self.db.outcome("TABLE v"), [("B", "large", 10)])
        self.assertEqual(self.db("TABLE near"), [(1,)])
        self.assert_mentions(self.status, 'column "address" as inet in public.t is not taken in')
        self.assert_kept("result", "SELECT id, name, size::text, strength::text, host(address) FROM t")
