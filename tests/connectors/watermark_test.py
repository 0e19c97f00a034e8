"""The watermark of a source over Kafka's partitions, and over Kinesis's shards."""

import base64
import json

import partitioned
from mock_kafka import MockKafka
from services import Kinesalite
from serving import comes_to
from sourcing import FakeHttp, Request


class KafkaWatermarkTest(partitioned.WatermarkCases):
    names = ["partition 0", "partition 1"]

    def setUp(self) -> None:
        self.kafka = self.enterContext(MockKafka())
        self.kafka.create_topic("t", 2)
        super().setUp()

    def create(self, options: str) -> None:
        self.db.execute(f"CREATE SOURCE {partitioned.HEAD} FROM KAFKA BROKER '{self.kafka.address}' TOPIC 't'"
                        f" WITH ({options}) FORMAT TEXT")

    def append(self, partition: int, record: bytes) -> None:
        self.kafka.send("t", [record], partition)

    def set_reachable(self, is_reachable: bool) -> None:
        self.kafka.set_up(is_reachable)


class KinesisWatermarkTest(partitioned.WatermarkCases):
    names = [f"shardId-{number:012}" for number in range(4)]
    # A key in each of the first two shards, and then in each half of the second.
    hash_keys = [0, 2**127, 2**127, 2**128 - 1]

    def setUp(self) -> None:
        self.kinesis = Kinesalite(self)
        self.kinesis.reshape("CreateStream", ShardCount=2)
        self.is_reachable = True
        self.unlisted: list[str] = []
        self.listings = 0
        self.relay = self.enterContext(FakeHttp(self.answer))
        super().setUp()

    def answer(self, request: Request) -> tuple[int, bytes]:
        if not self.is_reachable:
            return 503, b"{}"
        status, body = self.kinesis.forward(request.headers, request.body)
        if not request.headers["X-Amz-Target"].endswith("ListShards"):
            return status, body
        self.listings += 1
        shards = [shard for shard in json.loads(body)["Shards"] if shard["ShardId"] not in self.unlisted]
        return status, json.dumps({"Shards": shards}).encode()

    def create(self, options: str) -> None:
        self.db.execute(
            f"CREATE SOURCE {partitioned.HEAD} FROM KINESIS ARN 'arn:aws:kinesis:us-east-1:000000000000:stream/stream'"
            f" WITH (endpoint = '{self.relay.url}', access_key_id = 'dummy-key', secret_access_key = 'dummy-secret',"
            f" poll_interval = '20ms', {options}) FORMAT TEXT")

    def append(self, partition: int, record: bytes) -> None:
        self.kinesis.call("PutRecord", PartitionKey="key", ExplicitHashKey=str(self.hash_keys[partition]),
                          Data=base64.b64encode(record).decode())

    def set_reachable(self, is_reachable: bool) -> None:
        self.is_reachable = is_reachable

    def test_the_halves_of_a_split_shard_take_its_place_even_if_they_are_listed_late(self) -> None:
        self.create("on_error = 'skip'")
        self.take(1, 50)
        self.unlisted = self.names[2:]
        listings = self.listings
        self.kinesis.reshape("SplitShard", ShardToSplit=self.names[1], NewStartingHashKey=str(3 * 2**126))
        self.assertTrue(comes_to(lambda: self.listings > listings, True))
        self.take(0, 500)
        self.assert_stands(40, held_by=1)
        self.unlisted = []
        self.take(2, 60)
        self.assert_stands(40, held_by=3)
        self.take(3, 70)
        self.assert_stands(50, held_by=2)
