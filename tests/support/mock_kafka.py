"""librdkafka's mock cluster, which speaks Kafka's protocol on loopback, and kcat to write to it."""

import ctypes
import os
import subprocess
from typing import Iterable, Optional

LIBRARY = ctypes.CDLL("librdkafka.so.1")
for constructor in LIBRARY.rd_kafka_conf_new, LIBRARY.rd_kafka_new, LIBRARY.rd_kafka_mock_cluster_new:
    constructor.restype = ctypes.c_void_p
LIBRARY.rd_kafka_mock_cluster_bootstraps.restype = ctypes.c_char_p

KEY_END, MESSAGE_END = "<key end>", "<message end>"


class MockKafka:
    def __init__(self) -> None:
        settings = ctypes.c_void_p(LIBRARY.rd_kafka_conf_new())
        LIBRARY.rd_kafka_conf_set_log_cb(settings, None)
        self.owner = ctypes.c_void_p(LIBRARY.rd_kafka_new(0, settings, None, 0))
        self.cluster = ctypes.c_void_p(LIBRARY.rd_kafka_mock_cluster_new(self.owner, 1))
        self.address: str = LIBRARY.rd_kafka_mock_cluster_bootstraps(self.cluster).decode()

    def __enter__(self) -> "MockKafka":
        return self

    def __exit__(self, *_: object) -> None:
        LIBRARY.rd_kafka_mock_cluster_destroy(self.cluster)
        LIBRARY.rd_kafka_destroy(self.owner)

    def create_topic(self, topic: str, partitions: int = 1) -> None:
        assert LIBRARY.rd_kafka_mock_topic_create(self.cluster, topic.encode(), partitions, 1) == 0

    def set_up(self, is_up: bool) -> None:
        switch = LIBRARY.rd_kafka_mock_broker_set_up if is_up else LIBRARY.rd_kafka_mock_broker_set_down
        assert switch(self.cluster, 1) == 0

    def send_keyed(self, topic: str, messages: Iterable[tuple[bytes, Optional[bytes]]], partition: int = -1) -> None:
        """An empty key is none, and a value of None is a tombstone."""
        subprocess.run(["kcat", "-q", "-P", "-Z", "-b", self.address, "-t", topic,
                        "-p", str(partition), "-K", KEY_END, "-D", MESSAGE_END], check=True,
                       env={"PATH": os.environ["PATH"]},
                       input=b"".join(key + KEY_END.encode() + (value or b"") + MESSAGE_END.encode()
                                      for key, value in messages))

    def messages(self, topic: str) -> list[tuple[Optional[bytes], Optional[bytes]]]:
        """The keys and values, in order within each partition."""
        rest = subprocess.run(["kcat", "-q", "-C", "-e", "-b", self.address, "-t", topic, "-f", "%K %S %k%s",
                               "-X", "fetch.wait.max.ms=10"],
                              check=True, env={"PATH": os.environ["PATH"]}, stdout=subprocess.PIPE).stdout
        found = []
        while rest:
            key_size, value_size, rest = rest.split(b" ", 2)
            middle = max(int(key_size), 0)
            end = middle + max(int(value_size), 0)
            found.append((None if key_size == b"-1" else rest[:middle],
                          None if value_size == b"-1" else rest[middle:end]))
            rest = rest[end:]
        return found

    def send(self, topic: str, values: Iterable[bytes], partition: int = -1) -> None:
        self.send_keyed(topic, [(b"", value) for value in values], partition)
