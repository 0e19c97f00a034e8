"""Stands in front of the mock cluster, and does for it what a real broker would."""

import contextlib
import re
import socket
import struct
from typing import Optional

from kafka_gateway import API_VERSIONS, FIND_COORDINATOR, METADATA, BrokerFront, counted, read_frame, write_frame

PRODUCE, LIST_OFFSETS, DESCRIBE_CONFIGS = 0, 2, 32
MESSAGE_TOO_LARGE, OUT_OF_ORDER_SEQUENCE = 10, 45
# The relay knows these calls' layouts only up to these versions, so it tells clients of no later ones.
LATEST_VERSIONS = {PRODUCE: 7, LIST_OFFSETS: 3}


def crc32c(data: bytes) -> int:
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def send_after_gap(address: str, topic: str, key: bytes, value: bytes) -> None:
    """Writes a short record to partition 0, after an offset whose own has been compacted away."""
    body = bytes([0, 0, 2, 2 * len(key)]) + key + bytes([2 * len(value)]) + value + b"\0"
    checked = struct.pack(">hiqqqhii", 0, 1, 0, 0, -1, -1, -1, 2) + bytes([2 * len(body)]) + body
    batch = bytes(8) + counted(struct.pack(">ibI", 0, 2, crc32c(checked)) + checked, 4)
    request = (struct.pack(">hhihhhii", PRODUCE, 3, 1, -1, -1, 1, 1000, 1) + counted(topic.encode(), 2)
               + struct.pack(">ii", 1, 0) + counted(batch, 4))
    with socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2]))) as broker:
        write_frame(broker, request)
        read_frame(broker)


def past_string(data: bytes) -> bytes:
    return data[2 + max(int.from_bytes(data[:2], signed=True), 0):]


class KafkaRelay(BrokerFront):
    def __init__(self, broker: str) -> None:
        super().__init__(broker)
        self.max_message_bytes: Optional[int] = None
        self.refusals = 0
        self.has_open_transaction = False  # It began at offset 0.
        self.topic_config: dict[str, str] = {}

    def finish_request(self, request: object, _: object) -> None:
        assert isinstance(request, socket.socket)
        broken: set[bytes] = set()
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.broker_port)) as broker:
            while True:
                frame = read_frame(request)
                call, body = int.from_bytes(frame[:2]), past_string(frame[8:])
                answer = self.refusal(body, broken) if call == PRODUCE else None
                if call == DESCRIBE_CONFIGS:
                    answer = self.description(body)
                if answer is None:
                    write_frame(broker, frame)
                    answer = self.amended(call, body, read_frame(broker)[4:])
                write_frame(request, frame[4:8] + answer)

    def refusal(self, body: bytes, broken: set[bytes]) -> Optional[bytes]:
        """What follows a refused set in its partition is out of sequence."""
        topic = past_string(body)[10:]
        records = past_string(topic)[8:]
        partition = topic[:-len(records)]
        if partition not in broken and len(records) <= (self.max_message_bytes or len(records)):
            return None
        error = OUT_OF_ORDER_SEQUENCE if partition in broken else MESSAGE_TOO_LARGE
        self.refusals += error == MESSAGE_TOO_LARGE
        broken.add(partition)
        return struct.pack(">i", 1) + partition + struct.pack(">hqqqi", error, -1, -1, -1, 0)

    def description(self, body: bytes) -> bytes:
        entries = b"".join(counted(name.encode(), 2) + counted(value.encode(), 2) + bytes(3)
                           for name, value in self.topic_config.items())
        return struct.pack(">iihh", 0, 1, 0, -1) + body[4:-4] + len(self.topic_config).to_bytes(4) + entries

    def versions(self, answer: bytes) -> bytes:
        """The mock's ApiVersions response, of version 0, as the relay would give it."""
        calls = [(call, first, min(last, LATEST_VERSIONS.get(call, last)))
                 for call, first, last in struct.iter_unpack(">3h", answer[6:])]
        if self.topic_config:
            calls.append((DESCRIBE_CONFIGS, 0, 0))
        return struct.pack(">hi", 0, len(calls)) + b"".join(struct.pack(">3h", *each) for each in calls)

    def amended(self, call: int, body: bytes, answer: bytes) -> bytes:
        if call in (METADATA, FIND_COORDINATOR):
            # The controller's id follows the cluster's, and the mock names none of its brokers there.
            answer = re.sub(rb"(mockCluster[0-9a-f]+)\0{4}", lambda found: found[1] + (1).to_bytes(4), answer)
            return self.with_own_address(answer)
        if call == API_VERSIONS and answer[:2] == bytes(2):
            return self.versions(answer)
        is_read_committed = call == LIST_OFFSETS and body[4] == 1
        return answer[:-8] + bytes(8) if is_read_committed and self.has_open_transaction else answer
