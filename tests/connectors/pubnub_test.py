"""PubNub sources, against a fake of the subscribe protocol."""

from services import FakePubNub
from sourcing import SourceTest


class PubNubTest(SourceTest):
    def setUp(self) -> None:
        self.pubnub = FakePubNub(self)
        super().setUp()

    def create(self, head: str, decoding: str) -> None:
        self.db.execute(f"CREATE SOURCE {head} FROM PUBNUB SUBSCRIBE KEY 'dummy-key' CHANNEL 'a b'"
                        f" WITH (endpoint = '{self.pubnub.url}') FORMAT {decoding}")

    def test_hears_what_is_published_from_its_creation(self) -> None:
        self.pubnub.publish({"n": 0})
        self.create("s (n int)", "JSON INCLUDE TIMESTAMP AS at")
        self.assertEqual(self.rows("SELECT * FROM s"), [])
        self.pubnub.publish({"n": 1})
        self.pubnub.publish("a signal", e=1)
        self.await_count("s", 1)
        self.crash()
        self.pubnub.publish({"n": 2})
        self.start()
        self.await_count("s", 2)
        self.assertEqual(self.rows("SELECT n, extract(year FROM at) FROM s ORDER BY n"), [(1, 2023), (2, 2023)])
        # Neither waits for the long poll.
        self.db.execute("ALTER SYSTEM SET clock = 'manual'")
        self.db.execute("CALL tideline.step('1 second')")
        self.db.execute("DROP SOURCE s")

    def miss(self, count: int, minutes: int) -> None:
        self.create("s (n int)", "TEXT")
        self.assertEqual(self.rows("SELECT * FROM s"), [])
        self.crash()
        self.spend_closed(minutes * 60_000)
        for n in range(count):
            self.pubnub.publish(n)
        self.pubnub.expired = count if minutes else 0
        self.start()

    def test_an_overflow_of_the_queue_is_an_error(self) -> None:
        self.miss(150, minutes=0)
        self.await_error("s", "queue of 100 messages")

    def test_a_long_absence_is_an_error(self) -> None:
        self.miss(1, minutes=20)
        self.await_error("s", "over five minutes")

    def test_the_store_makes_up_for_either(self) -> None:
        self.pubnub.is_storing = True
        for minutes in 0, 20:
            self.miss(250, minutes)
            self.pubnub.publish(250)
            self.await_count("s", 251)
            self.assertEqual(self.column("SELECT n FROM s ORDER BY n"), list(range(251)))
            self.db.execute("DROP SOURCE s")

    def test_resumes_after_a_refusal(self) -> None:
        self.create("s", "TEXT")
        self.assertEqual(self.rows("SELECT * FROM s"), [])
        self.pubnub.refuse(True)
        self.assertIn("HTTP 403", self.await_status("s", "stalled"))
        self.assert_hidden("dummy-key")
        self.pubnub.publish("plain")
        self.pubnub.publish({"a": 1})
        self.pubnub.refuse(False)
        self.await_count("s", 2)
        self.assertEqual(self.column("SELECT text FROM s ORDER BY 1"), ["plain", '{"a": 1}'])

    def test_stalls_if_nothing_answers_or_its_key_is_lost(self) -> None:
        self.db.execute("CREATE SOURCE far FROM PUBNUB SUBSCRIBE KEY 'k' CHANNEL 'c'"
                        f" WITH (endpoint = 'http://{self.unserved_address()}') FORMAT TEXT")
        self.assertIn("connect", self.await_status("far", "stalled"))
        self.create("s", "TEXT")
        self.assertEqual(self.rows("SELECT * FROM s"), [])
        self.crash()
        (self.folder / "settings/Tideline/secrets").rename(self.folder / "lost")
        self.start()
        self.assertIn("no longer stored", self.await_status("s", "stalled"))
        self.assertEqual(self.rows("SELECT * FROM s"), [])
