"""PubNub sources, against a fake of the subscribe protocol."""

import json
import threading
import urllib.parse
from typing import Any

from sourcing import FakeHttp, Request, SourceTest

FIRST_TOKEN = 17_000_000_000_000_000
REGION = 12


class PubNubTest(SourceTest):
    def setUp(self) -> None:
        self.messages: list[dict[str, Any]] = []
        self.is_refusing = False
        self.is_storing = False
        self.expired = 0  # How many messages the queue has dropped for their age.
        self.changed = threading.Condition()
        self.service = self.enterContext(FakeHttp(self.answer))
        self.addCleanup(self.refuse, True)
        super().setUp()

    def answer(self, request: Request) -> tuple[int, bytes]:
        url = urllib.parse.urlsplit(request.path)
        query = dict(urllib.parse.parse_qsl(url.query))
        if url.path == "/v3/history/sub-key/dummy-key/channel/a%20b":
            return self.history(int(query["start"]), int(query["max"]))
        seen = int(query["tt"]) - FIRST_TOKEN
        if url.path != "/v2/subscribe/dummy-key/a%20b/0" or "uuid" not in query:
            return 400, b'{"message": "Invalid Subscribe Key"}'
        if seen >= 0 and query.get("tr") != str(REGION):
            return 400, b'{"message": "Wrong region"}'
        with self.changed:
            self.changed.wait_for(lambda: seen < len(self.messages) or self.is_refusing)
            if self.is_refusing:
                return 403, json.dumps({"message": f"Forbidden: {request.path}"}).encode()
            queue = self.messages[max(seen, self.expired):][-100:]
            cursor = {"t": str(FIRST_TOKEN + len(self.messages)), "r": REGION}
            return 200, json.dumps({"t": cursor, "m": queue if seen >= 0 else []}).encode()

    def history(self, start: int, most: int) -> tuple[int, bytes]:
        if not self.is_storing:
            return 403, b'{"error": true, "channels": {}}'
        entries = [{"message": each["d"], "timetoken": each["p"]["t"], "message_type": None}
                   for each in self.messages if int(each["p"]["t"]) < start]
        return 200, json.dumps({"channels": {"a%20b": entries[-most:]} if entries else {}}).encode()

    def publish(self, payload: Any, **more: Any) -> None:
        with self.changed:
            self.messages.append({"d": payload, "p": {"t": str(FIRST_TOKEN + len(self.messages) + 1)}, **more})
            self.changed.notify_all()

    def refuse(self, is_refusing: bool) -> None:
        with self.changed:
            self.is_refusing = is_refusing
            self.changed.notify_all()

    def create(self, head: str, decoding: str) -> None:
        self.db.execute(f"CREATE SOURCE {head} FROM PUBNUB SUBSCRIBE KEY 'dummy-key' CHANNEL 'a b'"
                        f" WITH (endpoint = '{self.service.url}') FORMAT {decoding}")

    def test_hears_what_is_published_from_its_creation(self) -> None:
        self.publish({"n": 0})
        self.create("s (n int)", "JSON INCLUDE TIMESTAMP AS at")
        self.assertEqual(self.rows("SELECT * FROM s"), [])
        self.publish({"n": 1})
        self.publish("a signal", e=1)
        self.await_count("s", 1)
        self.crash()
        self.publish({"n": 2})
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
            self.publish(n)
        self.expired = count if minutes else 0
        self.start()

    def test_an_overflow_of_the_queue_is_an_error(self) -> None:
        self.miss(150, minutes=0)
        self.await_error("s", "queue of 100 messages")

    def test_a_long_absence_is_an_error(self) -> None:
        self.miss(1, minutes=20)
        self.await_error("s", "over five minutes")

    def test_the_store_makes_up_for_either(self) -> None:
        self.is_storing = True
        for minutes in 0, 20:
            self.miss(250, minutes)
            self.publish(250)
            self.await_count("s", 251)
            self.assertEqual(self.column("SELECT n FROM s ORDER BY n"), list(range(251)))
            self.db.execute("DROP SOURCE s")

    def test_resumes_after_a_refusal(self) -> None:
        self.create("s", "TEXT")
        self.assertEqual(self.rows("SELECT * FROM s"), [])
        self.refuse(True)
        self.assertIn("HTTP 403", self.await_status("s", "stalled"))
        self.assert_hidden("dummy-key")
        self.publish("plain")
        self.publish({"a": 1})
        self.refuse(False)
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
