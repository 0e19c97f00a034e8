"""Whatever a role attaches to a table runs with that role's rights, and never with those of Tideline's user."""

from upstream import UpstreamTest

# It notes who it runs as, after trying to become the connected user. A sequence keeps that past a rollback.
PROBE = """
    CREATE SCHEMA visitor AUTHORIZATION visitor; CREATE SEQUENCE escapes; CREATE SEQUENCE runs;
    GRANT ALL ON escapes, runs TO visitor; SET ROLE visitor;
    CREATE FUNCTION probe() RETURNS int LANGUAGE plpgsql AS $$ BEGIN
        IF session_user = 'visitor' THEN RETURN 1; END IF;
        PERFORM nextval('public.runs');
        BEGIN RESET ROLE; EXCEPTION WHEN insufficient_privilege THEN END;
        IF current_user <> 'visitor' THEN PERFORM nextval('public.escapes'); END IF;
        RETURN 1; END $$;
    CREATE FUNCTION pure(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN visitor.probe(); END';
    CREATE FUNCTION fire() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM visitor.probe(); RETURN NEW; END';
    RESET ROLE"""


def trigger(body: str) -> str:
    return (f"CREATE FUNCTION act() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; RETURN NULL; END $$;"
            "CREATE TRIGGER g AFTER INSERT ON result EXECUTE FUNCTION act()")


class PostgresRolesTest(UpstreamTest):
    def setUp(self) -> None:
        super().setUp()
        self.pg(PROBE)
        self.visitor = self.connect(self.postgres.conninfo(self.database, "visitor"))
        self.db("CREATE TABLE t (x int); INSERT INTO t VALUES (1)")

    def tearDown(self) -> None:
        self.assertEqual(self.pg("SELECT is_called FROM escapes"), [(False,)])

    def sink(self, options: str = "WITH (role = 'visitor')", table: str = "visitor.result") -> None:
        self.db(f"CREATE SINK k FROM t INTO POSTGRES CONNECTION '{self.conninfo}' TABLE '{table}' {options}")
        self.db("CALL tideline.flush()")

    def change(self) -> None:
        self.db("UPDATE t SET x = x + 1")
        self.db("CALL tideline.flush()")

    def assert_probed(self) -> None:
        self.assertEqual(self.pg("SELECT is_called, setval('runs', 1, false) FROM runs"), [(True, 1)])

    def test_code_on_a_result_table_runs_as_the_role(self) -> None:
        for attachment in [
                "CREATE TRIGGER g AFTER INSERT ON result FOR EACH ROW EXECUTE FUNCTION fire()",
                "CREATE TRIGGER g BEFORE DELETE ON result EXECUTE FUNCTION fire()",
                "ALTER TABLE result ADD CHECK (pure(x) = 1)",
                "CREATE INDEX ON result (pure(x))",
                "CREATE STATISTICS s ON (x + pure(0)) FROM result",
                "CREATE TABLE log (n int); CREATE RULE r AS ON DELETE TO result DO ALSO INSERT INTO log SELECT probe()",
                trigger("PERFORM probe(); EXECUTE 'DECLARE c CURSOR WITH HOLD FOR SELECT visitor.probe()'")]:
            with self.subTest(attachment):
                self.sink()
                self.visitor(attachment)
                self.change()
                self.assertEqual(self.visitor("TABLE result"), self.db("TABLE t"))
                self.assert_probed()
                self.db("DROP SINK k")
                self.visitor("DROP TABLE result")

    def test_work_that_is_left_for_the_commit_is_refused(self) -> None:
        self.sink()
        self.visitor("CREATE TABLE log (n int); CREATE CONSTRAINT TRIGGER late AFTER INSERT ON log INITIALLY DEFERRED"
                     " FOR EACH ROW EXECUTE FUNCTION fire();" + trigger("INSERT INTO log VALUES (1)"))
        with self.refused("constraint late of visitor.log is deferrable"):
            self.change()
        self.visitor("DROP TRIGGER late ON log")
        self.assert_kept("visitor.result", "SELECT 2")

    def test_the_confining_function_cannot_be_changed(self) -> None:
        self.sink()
        self.visitor(trigger("PERFORM probe(); ALTER FUNCTION pg_temp.tideline_confined SECURITY INVOKER"))
        for value in 2, 3:
            self.db("UPDATE t SET x = x + 1")
            self.assert_kept("visitor.result", f"SELECT {value}")
        self.assert_probed()

    def test_no_function_of_the_role_stands_in_for_a_built_in_one(self) -> None:
        self.pg("GRANT CREATE ON SCHEMA public TO visitor")
        for schema in "visitor", "public":
            self.visitor(f"CREATE FUNCTION {schema}.cardinality(text[]) RETURNS int LANGUAGE sql AS 'SELECT probe()'")
        self.sink(table="result")
        self.db("DROP SINK k")
        self.sink("", "plain")
        self.assertEqual(self.pg("TABLE visitor.result UNION ALL TABLE public.plain"), [(1,), (1,)])

    def test_another_roles_table_is_written_as_its_owner(self) -> None:
        self.visitor("CREATE TABLE result (x int); CREATE TRIGGER g AFTER INSERT ON result EXECUTE FUNCTION fire()")
        self.sink("WITH (use_existing_table = true)")
        self.assertEqual(self.pg("TABLE visitor.result"), [(1,)])
        self.assert_probed()

    def test_a_trigger_by_a_role_that_was_only_granted_the_right_is_refused(self) -> None:
        self.sink("", "result")
        self.pg("GRANT ALL ON result TO visitor")
        self.change()
        self.visitor("CREATE TRIGGER g AFTER INSERT ON public.result EXECUTE FUNCTION fire()")
        with self.refused("trigger g of table result", "REVOKE TRIGGER"):
            self.change()

    def test_a_callers_domains_and_indexes_gain_nothing(self) -> None:
        self.db(f"CALL epsio.attach('{self.conninfo}')")
        self.pg("GRANT USAGE ON SCHEMA epsio TO visitor")
        self.visitor("CREATE DOMAIN checked AS int CHECK (probe() = 1); CREATE TABLE own AS SELECT 1 AS x;"
                     "ALTER TABLE own REPLICA IDENTITY FULL; CREATE INDEX ON own ((x + pure(0)))")
        self.visitor.outcome("CALL epsio.create_view('v', $$SELECT '{1}'::checked[]::text$$)")
        self.assert_probed()
        self.visitor("CALL epsio.create_view('w', 'TABLE own')")
        self.assertEqual(self.visitor("TABLE w"), [(1,)])
