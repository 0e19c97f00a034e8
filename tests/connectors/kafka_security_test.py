"""Kafka over TLS and SASL."""

from kafka_gateway import PASSWORD, USER, KafkaGateway, make_certificate
from mock_kafka import MockKafka
from sourcing import SourceTest


class KafkaSecurityTest(SourceTest):
    def setUp(self) -> None:
        super().setUp()
        self.kafka = self.enterContext(MockKafka())
        self.kafka.create_topic("t")
        self.gateway = self.enterContext(KafkaGateway(self.kafka.address, make_certificate(self.folder / "broker")))

    def topic(self, password: str = PASSWORD, trusted: str = "broker") -> str:
        return (f"KAFKA BROKER '{self.gateway.address}' TOPIC 't' WITH (sasl_username = '{USER}',"
                f" sasl_password = '{password}', ssl_ca_location = '{self.folder / trusted}.pem')")

    def test_a_sink_and_a_source_log_in_again_after_a_crash(self) -> None:
        self.db.execute(f"CREATE TABLE t (n int); CREATE SINK k FROM t INTO {self.topic()} FORMAT JSON")
        self.db.execute(f"CREATE SOURCE s (n int) FROM {self.topic()} FORMAT JSON")
        self.db.execute("INSERT INTO t VALUES (1); CALL tideline.flush()")
        self.await_count("s", 1)
        self.assert_hidden(PASSWORD)
        self.crash()
        self.start()
        self.db.execute("INSERT INTO t VALUES (2)")
        self.await_count("s", 2)
        self.assertEqual(self.column("SELECT n FROM s ORDER BY n"), [1, 2])

    def test_a_wrong_password_and_an_unknown_certificate_are_named(self) -> None:
        self.db.execute(f"CREATE SOURCE refused FROM {self.topic(password='dummy-mistake')} FORMAT TEXT")
        self.db.execute(f"CREATE TABLE t (n int); CREATE SINK k FROM t INTO {self.topic('dummy-mistake')} FORMAT JSON")
        make_certificate(self.folder / "stranger")
        self.db.execute(f"CREATE SOURCE wary FROM {self.topic(trusted='stranger')} FORMAT TEXT")
        self.assertIn("wrong credentials", self.await_status("refused", "stalled"))
        self.assertIn("wrong credentials", self.await_status("k", "stalled"))
        self.assertIn("certificate verify failed", self.await_status("wary", "stalled"))
        self.assert_hidden("dummy-mistake")

    def test_bad_options_fail_the_statement(self) -> None:
        head = f"CREATE SOURCE bad FROM KAFKA BROKER '{self.gateway.address}' TOPIC 't'"
        self.assert_refused(f"{head} WITH (ssl_ca_location = '{self.folder}/none') FORMAT TEXT", "ssl.ca.location")
        self.assert_refused(f"{head} WITH (sasl_username = 'u') FORMAT TEXT", "sasl.password")
        self.assert_refused(f"{head} WITH (sasl_mechanisms = 'GSSAPI') FORMAT TEXT", "must be 'plain' or")
