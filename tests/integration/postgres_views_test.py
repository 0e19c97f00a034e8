"""Copying without following, and bringing in the database's views and functions."""

from upstream import Postgres, UpstreamTest

SCHEMA = """
    CREATE SCHEMA shop; CREATE TYPE shop.cup AS ENUM ('small', 'large'); CREATE DOMAIN shots AS int;
    CREATE TABLE shop.drinks (id int PRIMARY KEY, name text, size shop.cup, strength shots);
    CREATE TABLE orders (id int PRIMARY KEY, drink int, at timestamptz);
    INSERT INTO shop.drinks VALUES (1, 'apple', 'small', 9), (2, 'Zebra', 'large', 10);
    INSERT INTO orders VALUES (1, 1, now()), (2, 2, now()), (3, 2, '2020-01-01');
    CREATE FUNCTION twice(n shots) RETURNS int LANGUAGE sql IMMUTABLE RETURN 2 * n;
    CREATE FUNCTION twice(text) RETURNS text LANGUAGE sql AS 'SELECT $1 || $1';
    CREATE FUNCTION sold(wanted int) RETURNS bigint LANGUAGE sql
        AS 'SELECT count(*) FROM orders WHERE orders.drink = wanted';
    CREATE FUNCTION of_size(shop.cup) RETURNS SETOF shop.drinks LANGUAGE sql SET search_path = shop
        AS 'SELECT * FROM drinks WHERE size = $1::cup';
    CREATE FUNCTION longer(text, text) RETURNS text LANGUAGE sql AS 'SELECT greatest($1, $2)';
    CREATE AGGREGATE last_word(text) (SFUNC = longer, STYPE = text);
    CREATE FUNCTION hidden() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
    CREATE FUNCTION who() RETURNS text LANGUAGE sql AS 'SELECT current_user::text';
    CREATE VIEW shop.strong AS SELECT id, twice(name) AS name, twice(strength) AS power, sold(id)
        FROM shop.drinks WHERE size > 'small' OR strength::shots > 10;
    CREATE VIEW summary AS SELECT last_word(name), sum(power) FROM shop.strong;
    CREATE VIEW small AS SELECT name FROM of_size('small');
    CREATE VIEW recent AS SELECT id FROM orders WHERE at > now() - interval '1 day';
    CREATE VIEW opaque AS SELECT hidden(); CREATE VIEW above AS TABLE opaque"""
VIEWS = ["shop.strong", "summary", "small", "recent"]
CHANGE = "UPDATE shop.drinks SET strength = 11, id = 3 WHERE id = 1; INSERT INTO orders VALUES (4, 3, now())"


class PostgresViewsTest(UpstreamTest):
    locale = "LOCALE 'en_US.UTF-8'"

    def test_a_source_brings_in_views_and_lists_the_rest(self) -> None:
        self.pg(SCHEMA + "; CREATE PUBLICATION p FOR ALL TABLES")
        self.db("CREATE SCHEMA there; CREATE VIEW there.summary AS SELECT 'mine'")
        create = (f"CREATE OR REPLACE SOURCE there.s FROM POSTGRES CONNECTION '{self.conninfo}' PUBLICATION 'p'"
                  " WITH (views = true")
        said = self.db.notices(create + ")")
        for phrase in ("function public.hidden(): a function in plpgsql", "function public.who(): the current user",
                       "view public.opaque: it needs function public.hidden()", "view public.above: it needs view"):
            self.assertIn(phrase, said)
        self.assertEqual(len(said.splitlines()), 5, said)
        self.db("CREATE MATERIALIZED VIEW kept AS TABLE there.summary_2")
        for side, change in [(self.pg, CHANGE), (self.db, create + ", volatility = 'volatile')"),
                             (self.pg, "CREATE OR REPLACE VIEW small AS SELECT name FROM of_size('large')")]:
            side(change)
            self.restart()
            self.db("ALTER SOURCE there.s REFRESH")
            for here, view in zip(["there.strong", "kept", "there.small", "there.recent"], VIEWS):
                self.assertEqual(self.db(f"TABLE {here}"), self.pg(f"TABLE {view}"))
        self.assertEqual(self.db("TABLE there.summary"), [("mine",)])

    def test_the_epsio_calls_read_views_and_forget_them(self) -> None:
        self.pg(SCHEMA)
        self.db(f"CALL epsio.attach('{self.conninfo}')")
        for n, view in enumerate(VIEWS):
            self.pg(f"CALL epsio.create_view('v{n}', 'TABLE {view}')")
        with self.refused("plpgsql"):
            self.pg("CALL epsio.create_view('w', 'TABLE above')")
        self.restart()
        self.pg(CHANGE)
        for n, view in enumerate(VIEWS):
            self.assert_kept(f"v{n}", f"TABLE {view}")
        self.pg("GRANT USAGE ON SCHEMA epsio, shop TO visitor;"
                "GRANT SELECT ON summary, shop.strong, shop.drinks TO visitor")
        with self.refused("permission denied for table public.orders"):
            self.connect(self.conninfo + " user=visitor")("CALL epsio.create_view('w', 'TABLE summary')")
        for n, _ in enumerate(VIEWS):
            self.db(f"CALL epsio.drop_view('v{n}')")
        self.assertEqual(self.db("SELECT name FROM tideline.objects WHERE schema = 'epsio'"), [("upstream database",)])
        self.assertEqual(self.db("SELECT proname FROM pg_proc WHERE pronamespace = 'epsio'::regnamespace"), [])

    def test_copying_needs_only_select(self) -> None:
        physical = Postgres("wal_level=replica")
        self.addCleanup(physical.remove)
        self.pg = self.connect(physical.conninfo())
        self.pg("""CREATE ROLE reader LOGIN; CREATE TABLE secret (x int);
                   CREATE UNLOGGED TABLE t (x int, twice int GENERATED ALWAYS AS (2 * x) STORED, private text);
                   CREATE TABLE guarded AS SELECT generate_series(1, 4) AS x;
                   ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
                   CREATE POLICY even ON guarded USING (x % 2 = 0); INSERT INTO t VALUES (1), (1), (2);
                   GRANT SELECT (x, twice) ON t TO reader; GRANT SELECT ON guarded TO reader""")
        create = (f"CREATE OR REPLACE SOURCE s FROM POSTGRES CONNECTION '{physical.conninfo(user='reader')}'"
                  " WITH (follow = false")
        self.assertIn("GRANT SELECT ON public.secret TO reader", self.db.notices(create + ")"))
        self.assertEqual(self.db("TABLE guarded"), [(2,), (4,)])
        self.pg("UPDATE t SET x = 3 WHERE x = 2")
        self.restart()
        (_, before), = self.db("SELECT count(*), mz_now() FROM t WHERE x = 2")
        self.db("ALTER SOURCE s REFRESH")
        (_, after), = self.db("SELECT count(*), mz_now() FROM t")
        changes = self.db(f"SUBSCRIBE t WITH (SNAPSHOT = false) AS OF {before} UP TO {after + 1}")
        self.assertEqual([change[1:] for change in changes], [(-1, 2, 4), (1, 3, 6)])
        self.assertEqual(changes[0][0], changes[1][0])

        self.db(create + ", refresh_interval = '50 ms')")
        self.db("TABLE t")
        self.pg("DELETE FROM t WHERE x = 1")
        self.assert_follows("SELECT x, twice FROM t")
        self.pg.close()
        physical.control("stop", "fast")
        with self.refused("PostgreSQL"):
            self.db("ALTER SOURCE s REFRESH")
        self.assertEqual(self.db("TABLE t"), [(3, 6)])

    def test_options_that_do_not_go_together(self) -> None:
        create = f"CREATE SOURCE s FROM POSTGRES CONNECTION '{self.conninfo}'"
        self.db("CREATE SOURCE by_hand (x int) FROM MANUAL")
        for statement, phrase in [(create, "needs PUBLICATION"),
                                  ("ALTER SOURCE by_hand REFRESH", "only a PostgreSQL source"),
                                  (create + " PUBLICATION 'p' WITH (refresh_interval = '1 s')", "follow = false"),
                                  ("ALTER SOURCE by_hand RELEASE", "no replication slot")]:
            with self.subTest(statement), self.refused(phrase):
                self.db(statement)
