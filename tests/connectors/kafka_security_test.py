"""Kafka over TLS and SASL."""

from pathlib import Path

from kafka_gateway import PASSWORD, USER, KafkaGateway, make_certificate
from mock_kafka import MockKafka
from serving import refusal
from sourcing import SourceTest


class KafkaSecurityTest(SourceTest):
    def setUp(self) -> None:
        super().setUp()
        self.kafka = self.enterContext(MockKafka())
        self.kafka.create_topic("t")
        self.certificate = make_certificate(self.folder / "broker")
        self.gateway = self.enterContext(KafkaGateway(self.kafka.address, self.certificate))

    def topic_with(self, options: str, trusted: str = "broker") -> str:
        return (f"KAFKA BROKER '{self.gateway.address}' TOPIC 't'"
                f" WITH ({options}, ssl_ca_location = '{self.folder / trusted}.pem')")

    def topic(self, password: str = PASSWORD, trusted: str = "broker", mechanism: str = "") -> str:
        chosen = f", sasl_mechanisms = '{mechanism}'" if mechanism else ""
        return self.topic_with(f"sasl_username = '{USER}', sasl_password = '{password}'{chosen}", trusted)

    def assert_logs_in_again_after_a_crash(self) -> None:
        self.await_count("s", 1)
        self.assert_hidden(PASSWORD)
        self.crash()
        self.start()
        self.db.execute("INSERT INTO t VALUES (2)")
        self.await_count("s", 2)

    def test_a_sink_and_a_source_log_in_again_after_a_crash(self) -> None:
        self.db.execute(f"CREATE TABLE t (n int); CREATE SINK k FROM t INTO {self.topic()} FORMAT JSON")
        self.db.execute(f"CREATE SOURCE s (n int) FROM {self.topic()} FORMAT JSON")
        self.db.execute("INSERT INTO t VALUES (1); CALL tideline.flush()")
        self.assert_logs_in_again_after_a_crash()
        self.assertEqual(self.column("SELECT n FROM s ORDER BY n"), [1, 2])

    def test_a_named_connection_logs_in_once_its_secret_is_corrected(self) -> None:
        self.db.execute("CREATE SECRET pw AS 'dummy-mistake'")
        self.db.execute(f"CREATE CONNECTION bus TO KAFKA (BROKER '{self.gateway.address}', SASL USERNAME = '{USER}',"
                        " SASL PASSWORD = SECRET pw)")
        topic = f"KAFKA CONNECTION bus (TOPIC 't') WITH (ssl_ca_location = '{self.certificate}')"
        self.db.execute(f"CREATE TABLE t (n int); CREATE SINK k FROM t INTO {topic} FORMAT JSON")
        self.db.execute(f"CREATE SOURCE topic FROM {topic}; CREATE TABLE s (n int) FROM SOURCE topic FORMAT JSON")
        self.assertEqual(self.column("SHOW TABLES"), ["s", "t"])
        for name in "s", "k":
            self.assertIn("wrong credentials", self.await_status(name, "stalled"))
        self.db.execute(f"ALTER SECRET pw AS '{PASSWORD}'; INSERT INTO t VALUES (1)")
        self.assert_logs_in_again_after_a_crash()
        with refusal("source s depends on source topic"):
            self.db.execute("DROP SOURCE topic")
        self.db.execute("DROP CONNECTION bus CASCADE")
        self.assertEqual(self.column("SHOW OBJECTS"), ["pw", "t"])

    def test_a_wrong_password_and_an_unknown_certificate_are_named(self) -> None:
        self.db.execute(f"CREATE SOURCE refused FROM {self.topic(password='dummy-mistake')} FORMAT TEXT")
        self.db.execute(f"CREATE TABLE t (n int); CREATE SINK k FROM t INTO {self.topic('dummy-mistake')} FORMAT JSON")
        make_certificate(self.folder / "stranger")
        self.db.execute(f"CREATE SOURCE wary FROM {self.topic(trusted='stranger')} FORMAT TEXT")
        self.assertIn("wrong credentials", self.await_status("refused", "stalled"))
        self.assertIn("wrong credentials", self.await_status("k", "stalled"))
        self.assertIn("certificate verify failed", self.await_status("wary", "stalled"))
        self.assert_hidden("dummy-mistake")

    def test_scram_logs_in_with_the_right_password_and_mechanism(self) -> None:
        self.kafka.send("t", [b"hello"])
        for bits in 256, 512:
            mechanism = f"scram-sha-{bits}"
            self.gateway.mechanism = mechanism.upper()
            self.db.execute(f"CREATE SOURCE s{bits} FROM {self.topic(mechanism=mechanism)} FORMAT TEXT")
            self.assertEqual(self.column(f"TABLE s{bits}"), ["hello"])
        self.db.execute(f"CREATE SOURCE refused FROM {self.topic('dummy-mistake', mechanism=mechanism)} FORMAT TEXT")
        self.db.execute(f"CREATE SOURCE plain FROM {self.topic()} FORMAT TEXT")
        self.assertIn("wrong credentials", self.await_status("refused", "stalled"))
        self.assertIn("supported mechanisms: SCRAM-SHA-512", self.await_status("plain", "stalled"))

    def test_a_client_certificate_with_a_locked_key_works_after_a_crash(self) -> None:
        client = make_certificate(self.folder / "client", PASSWORD)
        self.gateway = self.enterContext(KafkaGateway(self.kafka.address, self.certificate, client=client))

        def topic(certificate: Path, password: str = PASSWORD) -> str:
            return self.topic_with(f"ssl_certificate_location = '{certificate}', ssl_key_password = '{password}',"
                                   f" ssl_key_location = '{certificate.with_suffix('.key')}'")

        with refusal("ssl.key.location"):
            self.db.execute(f"CREATE SOURCE s FROM {topic(client, 'dummy-mistake')} FORMAT TEXT")
        self.db.execute(f"CREATE TABLE t (n int); CREATE SINK k FROM t INTO {topic(client)} FORMAT JSON")
        self.db.execute(f"CREATE SOURCE s (n int) FROM {topic(client)} FORMAT JSON")
        self.assert_hidden(PASSWORD)
        self.crash()
        self.start()
        self.db.execute("INSERT INTO t VALUES (1)")
        self.await_count("s", 1)
        self.assertEqual(self.column("TABLE s"), [1])
        self.db.execute(f"CREATE SOURCE refused FROM {topic(make_certificate(self.folder / 'stranger'))} FORMAT TEXT")
        self.assertIn(self.gateway.address, self.await_status("refused", "stalled"))

    def test_bad_options_fail_the_statement(self) -> None:
        head = f"CREATE SOURCE bad FROM KAFKA BROKER '{self.gateway.address}' TOPIC 't'"
        with refusal("ssl.ca.location"):
            self.db.execute(f"{head} WITH (ssl_ca_location = '{self.folder}/none') FORMAT TEXT")
        with refusal("sasl.password"):
            self.db.execute(f"{head} WITH (sasl_username = 'u') FORMAT TEXT")
        with refusal("must be 'plain' or"):
            self.db.execute(f"{head} WITH (sasl_mechanisms = 'GSSAPI') FORMAT TEXT")
