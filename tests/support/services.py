"""Services and fakes of them on loopback. Each lasts as long as the test, or the suite, that it is given."""

import contextlib
import hashlib
import hmac
import http.client
import json
import os
import socket
import subprocess
import tempfile
import threading
import time
import unittest
import urllib.error
import urllib.parse
import urllib.request
from typing import Any

from serving import comes_to
from sourcing import FakeHttp, Request, installed

KEY, SECRET = "dummy-access-key", "dummy-secret-key"
CREDENTIALS = f"access_key_id = '{KEY}', secret_access_key = '{SECRET}'"

LAUNCH = """
const server = require(process.argv[1])({createStreamMs: 0, updateStreamMs: 0});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
"""
UNCHECKED_SIGNATURE = {"Authorization": "AWS4-HMAC-SHA256 Credential=a/b, SignedHeaders=host, Signature=c",
                       "X-Amz-Date": "20240101T000000Z", "Content-Type": "application/x-amz-json-1.1"}

FIRST_TOKEN = 17_000_000_000_000_000
REGION = 12


def authorization(service: str, method: str, path: str, headers: dict[str, str]) -> str:
    """AWS's signature, version 4, of a request with no query. The headers' names are in lower case and in order."""
    moment = headers["x-amz-date"]
    scope = [moment[:8], "us-east-1", service, "aws4_request"]
    canonical = "\n".join([method, path, "", *map(":".join, headers.items()), "", ";".join(headers),
                           headers["x-amz-content-sha256"]])
    claim = "\n".join(["AWS4-HMAC-SHA256", moment, "/".join(scope), hashlib.sha256(canonical.encode()).hexdigest()])
    signature = f"AWS4{SECRET}".encode()
    for part in *scope, claim:
        signature = hmac.digest(signature, part.encode(), "sha256")
    return (f"AWS4-HMAC-SHA256 Credential={KEY}/{'/'.join(scope)}, SignedHeaders={';'.join(headers)}, "
            f"Signature={signature.hex()}")


def is_signed(request: Request, service: str) -> bool:
    """Whether a request with no query is signed with `CREDENTIALS`: its body, and every header but curl's own."""
    headers = {name.lower(): value for name, value in request.headers.items()}
    names = sorted(headers.keys() - {"authorization", "accept", "content-length", "user-agent"})
    expected = authorization(service, "POST" if request.body else "GET", request.path, {n: headers[n] for n in names})
    return (headers["authorization"] == expected
            and headers["x-amz-content-sha256"] == hashlib.sha256(request.body).hexdigest())


class Minio:
    """S3, with every signature checked."""

    def __init__(self, suite: type[unittest.TestCase]) -> None:
        minio = installed("minio/bin/minio", "micromamba")
        folder = suite.enterClassContext(tempfile.TemporaryDirectory())
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.address = f"127.0.0.1:{probe.getsockname()[1]}"
        process = suite.enterClassContext(subprocess.Popen(
            [minio, "server", "--address", self.address, f"{folder}/data"], text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env={"HOME": folder, "PATH": os.environ["PATH"], "MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET,
                 "MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CI_CD": "on"}))
        suite.addClassCleanup(process.kill)
        assert process.stdout and any(line.startswith("API:") for line in process.stdout), "MinIO did not start"

    def request(self, method: str, path: str, body: bytes = b"") -> None:
        path = urllib.parse.quote(path)
        headers = {"host": self.address, "x-amz-content-sha256": "UNSIGNED-PAYLOAD",
                   "x-amz-date": time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())}
        with contextlib.closing(http.client.HTTPConnection(self.address)) as link:
            link.request(method, path, body, headers | {"Authorization": authorization("s3", method, path, headers)})
            response = link.getresponse()
            reply = response.read()
        assert response.status < 300, reply


class Kinesalite:
    """Kinesis. Its calls are about one stream, named `stream`."""

    def __init__(self, test: unittest.TestCase) -> None:
        module = installed("node_modules/kinesalite", "npm")
        process = test.enterContext(subprocess.Popen(["node", "-e", LAUNCH, module], stdout=subprocess.PIPE))
        test.addCleanup(process.kill)
        assert process.stdout
        self.url = f"http://127.0.0.1:{int(process.stdout.readline())}"

    def forward(self, headers: dict[str, str], body: bytes) -> tuple[int, bytes]:
        try:
            with urllib.request.urlopen(urllib.request.Request(self.url, body, headers)) as response:
                return 200, response.read()
        except urllib.error.HTTPError as refusal:
            with refusal:
                return refusal.code, refusal.read()

    def call(self, action: str, **members: Any) -> Any:
        status, body = self.forward(UNCHECKED_SIGNATURE | {"X-Amz-Target": f"Kinesis_20131202.{action}"},
                                    json.dumps({"StreamName": "stream", **members}).encode())
        assert status == 200, body
        return json.loads(body or "{}")

    def reshape(self, action: str, **members: Any) -> None:
        self.call(action, **members)
        status = comes_to(lambda: self.call("DescribeStream")["StreamDescription"]["StreamStatus"], "ACTIVE")
        assert status == "ACTIVE", status


class FakePubNub:
    """The subscribe and history calls, for the key `dummy-key` and the channel `a b`."""

    def __init__(self, test: unittest.TestCase) -> None:
        self.messages: list[dict[str, Any]] = []
        self.is_refusing = False
        self.is_storing = False
        self.queue_length = 100
        self.expired = 0  # How many messages the queue has dropped for their age.
        self.changed = threading.Condition()
        self.url = test.enterContext(FakeHttp(self.answer)).url
        test.addCleanup(self.refuse, True)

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
            queue = self.messages[max(seen, self.expired):][-self.queue_length:]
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


class FakeRegistry:
    """A schema registry that takes any schema. Its id is its place in `schemas`."""

    def __init__(self, test: unittest.TestCase) -> None:
        self.schemas: list[tuple[str, str]] = []
        self.registering = threading.Lock()
        self.url = test.enterContext(FakeHttp(self.answer)).url

    def register(self, subject: str, schema: str) -> int:
        with self.registering:
            if (subject, schema) not in self.schemas:
                self.schemas.append((subject, schema))
            return self.schemas.index((subject, schema))

    def answer(self, request: Request) -> tuple[int, bytes]:
        _, kind, subject, last, *_ = request.path.split("/")
        if request.body:
            return 200, json.dumps({"id": self.register(subject, json.loads(request.body)["schema"])}).encode()
        schema = dict(self.schemas)[subject] if kind == "subjects" else self.schemas[int(last)][1]
        return 200, json.dumps({"schema": schema}).encode()
