"""Kinesis sources, against kinesalite, behind a relay that can refuse requests as the real service does."""

import base64
import json
import time

from services import CREDENTIALS, Kinesalite, is_signed
from serving import comes_to
from sourcing import FakeHttp, Request, SourceTest


class KinesisTest(SourceTest):
    def setUp(self) -> None:
        self.kinesis = Kinesalite(self)
        self.refusals: list[str] = []
        self.empty_listings = 0
        self.expired: set[bytes] = set()
        self.reads: list[float] = []
        self.relay = self.enterContext(FakeHttp(self.answer))
        super().setUp()

    def answer(self, request: Request) -> tuple[int, bytes]:
        if not is_signed(request, "kinesis"):
            return 400, b'{"__type": "InvalidSignatureException"}'
        if self.empty_listings > 0 and request.headers["X-Amz-Target"].endswith("ListShards"):
            self.empty_listings -= 1
            return 200, b'{"Shards": []}'
        if self.refusals and request.headers["X-Amz-Target"].endswith("GetRecords"):
            return 400, json.dumps({"__type": self.refusals.pop(), "message": str(request.headers)}).encode()
        status, body = self.kinesis.forward(request.headers, request.body)
        if status != 200 or not request.headers["X-Amz-Target"].endswith("GetRecords"):
            return status, body
        self.reads.append(time.monotonic())
        page = json.loads(body)
        page["Records"] = [each for each in page["Records"] if base64.b64decode(each["Data"]) not in self.expired]
        return status, json.dumps(page).encode()

    def put(self, value: int, keys: int = 20) -> None:
        data = base64.b64encode(b"%d" % value).decode()
        self.kinesis.call("PutRecords", Records=[{"PartitionKey": f"k{key}", "Data": data} for key in range(keys)])

    def create(self, head: str, clauses: str = "", options: str = "") -> None:
        self.db.execute(
            f"CREATE SOURCE {head} (n int) FROM KINESIS ARN 'arn:aws:kinesis:us-east-1:000000000000:stream/stream'"
            f" WITH (endpoint = '{self.relay.url}', {CREDENTIALS},"
            f" session_token = 'dummy-token', poll_interval = '20ms'{options}) FORMAT TEXT {clauses}")

    def test_follows_splits_and_merges_in_order(self) -> None:
        self.kinesis.reshape("CreateStream", ShardCount=1)
        self.put(1)
        self.create("live", "INCLUDE KEY")
        self.assertEqual(self.column("SELECT count(*) FROM live"), [20])
        self.kinesis.reshape("SplitShard", ShardToSplit="shardId-000000000000", NewStartingHashKey=str(2**127))
        self.put(2)
        self.await_count("live", 40)
        self.crash()
        self.put(3)
        self.kinesis.reshape("MergeShards", ShardToMerge="shardId-000000000001",
                             AdjacentShardToMerge="shardId-000000000002")
        self.put(4)
        self.start()
        self.await_count("live", 80)
        self.assertEqual(self.rows("SELECT n, count(*), count(DISTINCT key) FROM live GROUP BY n ORDER BY n"),
                         [(n, 20, 20) for n in range(1, 5)])
        self.create("latest", "ENVELOPE UPSERT")
        self.assertEqual(self.rows("SELECT n, count(*) FROM latest GROUP BY n"), [(4, 20)])

    def test_outlasts_throttling_and_expired_iterators(self) -> None:
        self.kinesis.reshape("CreateStream", ShardCount=2)
        self.put(1)
        self.create("s", "INCLUDE TIMESTAMP AS at")
        self.assertEqual(self.rows("SELECT count(*), min(at) > '2020-01-01' FROM s"), [(20, True)])
        self.refusals = ["ProvisionedThroughputExceededException"] * 100
        self.assertIn("ProvisionedThroughputExceeded", self.await_status("s", "stalled"))
        self.assert_hidden("dummy-token")
        self.put(2)
        self.refusals = ["ExpiredIteratorException"]
        self.await_count("s", 40)
        self.assertEqual(self.rows("SELECT n, count(*) FROM s GROUP BY n ORDER BY n"), [(1, 20), (2, 20)])

    def test_asks_a_shard_no_more_than_five_times_a_second(self) -> None:
        self.kinesis.reshape("CreateStream", ShardCount=1)
        self.create("s")
        self.assertTrue(comes_to(lambda: len(self.reads) > 6, True))
        self.assertGreaterEqual(self.reads[5] - self.reads[0], 1)

    def test_records_that_expired_unread_are_an_error(self) -> None:
        self.kinesis.reshape("CreateStream", ShardCount=1)
        self.put(1, keys=1)
        self.create("strict")
        self.create("lenient", options=", on_error = 'skip'")
        self.assertEqual(self.column("SELECT count(*) FROM strict, lenient"), [1])
        self.crash()
        self.spend_closed(48 * 3_600_000)
        self.expired = {b"1", b"2"}
        for value in 2, 3:
            self.put(value, keys=1)
        self.start()
        self.await_error("strict", "shardId-000000000000", "records may have been missed")
        self.await_count("lenient", 2)
        self.assertEqual(self.column("SELECT n FROM lenient ORDER BY n"), [1, 3])
        self.assertIn("may have been missed", self.await_status("lenient", "running"))

    def test_a_long_absence_is_no_error_while_the_last_record_is_kept(self) -> None:
        self.kinesis.reshape("CreateStream", ShardCount=1)
        self.put(1, keys=1)
        self.create("s")
        self.assertEqual(self.column("SELECT n FROM s"), [1])
        self.crash()
        self.spend_closed(48 * 3_600_000)
        self.put(2, keys=1)
        self.start()
        self.await_count("s", 2)
        self.assertEqual(self.column("SELECT n FROM s ORDER BY n"), [1, 2])

    def test_waits_for_a_stream_that_is_not_there_yet(self) -> None:
        self.create("s")
        self.assertIn("ResourceNotFound", self.await_status("s", "stalled"))
        self.empty_listings = 2  # As while it is being created.
        self.kinesis.reshape("CreateStream", ShardCount=1)
        self.put(1, keys=1)
        self.assertEqual(self.first_to_appear("SELECT n FROM s"), (1,))
