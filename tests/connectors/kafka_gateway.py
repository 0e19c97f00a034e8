"""Puts TLS and SASL, which the mock cluster lacks, in front of it."""

import base64
import contextlib
import hashlib
import hmac
import socket
import socketserver
import ssl
import struct
import subprocess
import threading
from pathlib import Path
from typing import Optional

METADATA, FIND_COORDINATOR, SASL_HANDSHAKE, API_VERSIONS, SASL_AUTHENTICATE = 3, 10, 17, 18, 36
UNSUPPORTED_MECHANISM, AUTHENTICATION_FAILED = 33, 58
USER, PASSWORD = "tester", "dummy-password"
SALT, ITERATIONS = b"dummy-salt", 4096


def make_certificate(stem: Path, key_password: Optional[str] = None) -> Path:
    """It is self-signed, and its key is beside it."""
    locking = ["-passout", f"pass:{key_password}"] if key_password else ["-noenc"]
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", *locking, "-days", "2", "-subj", "/CN=127.0.0.1",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", f"{stem}.key", "-out", f"{stem}.pem"],
                   check=True, capture_output=True)
    return stem.with_suffix(".pem")


def receive(connection: socket.socket, size: int) -> bytes:
    received = b""
    while len(received) < size:
        piece = connection.recv(size - len(received))
        if not piece:
            raise ConnectionError("closed")
        received += piece
    return received


def read_frame(connection: socket.socket) -> bytes:
    return receive(connection, int.from_bytes(receive(connection, 4)))


def counted(data: bytes, width: int) -> bytes:
    return len(data).to_bytes(width) + data


def write_frame(connection: socket.socket, frame: bytes) -> None:
    connection.sendall(counted(frame, 4))


def with_sasl_calls(versions: bytes) -> bytes:
    """Adds them to an ApiVersions response of version 0."""
    error, count = int.from_bytes(versions[4:6]), int.from_bytes(versions[6:10])
    if error != 0:
        return versions
    added = struct.pack(">6h", SASL_HANDSHAKE, 0, 1, SASL_AUTHENTICATE, 0, 0)
    return versions[:6] + (count + 2).to_bytes(4) + added + versions[10:]


class Login:
    """The server's side of PLAIN, or of SCRAM as in RFC 5802."""

    def __init__(self, mechanism: str) -> None:
        self.digest = mechanism.removeprefix("SCRAM-").replace("-", "").lower()
        self.exchanged: list[bytes] = []
        self.has_succeeded = False

    def answer(self, message: bytes) -> Optional[bytes]:
        """None if the credentials are wrong."""
        if self.digest == "plain":
            self.has_succeeded = message == f"\0{USER}\0{PASSWORD}".encode()
            return b"" if self.has_succeeded else None
        return self.check_proof(message) if self.exchanged else self.challenge(message)

    def challenge(self, message: bytes) -> Optional[bytes]:
        _, _, user, nonce = message.split(b",")
        self.exchanged = [user + b"," + nonce, b"%sserver,s=%s,i=%d" % (nonce, base64.b64encode(SALT), ITERATIONS)]
        return self.exchanged[1] if user == f"n={USER}".encode() else None

    def check_proof(self, message: bytes) -> Optional[bytes]:
        unsigned, _, proof = message.rpartition(b",p=")
        # As Kafka 3 does, this lets through the repeated nonce of librdkafka before 2.6.1.
        if not unsigned.endswith(self.exchanged[1].split(b",")[0].removeprefix(b"r=")):
            return None
        salted = hashlib.pbkdf2_hmac(self.digest, PASSWORD.encode(), SALT, ITERATIONS)
        client_key, server_key = (hmac.digest(salted, side, self.digest) for side in (b"Client Key", b"Server Key"))
        signed = b",".join([*self.exchanged, unsigned])
        signature = hmac.digest(hashlib.new(self.digest, client_key).digest(), signed, self.digest)
        self.has_succeeded = base64.b64decode(proof) == bytes(a ^ b for a, b in zip(client_key, signature))
        return b"v=" + base64.b64encode(hmac.digest(server_key, signed, self.digest)) if self.has_succeeded else None


class BrokerFront(socketserver.ThreadingTCPServer):
    """Passes for the mock cluster's broker, at an address of its own."""

    daemon_threads = True

    def __init__(self, broker: str) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.broker_port = int(broker.rpartition(":")[2])
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def with_own_address(self, response: bytes) -> bytes:
        host = b"127.0.0.1"
        return response.replace(host + self.broker_port.to_bytes(4), host + self.server_address[1].to_bytes(4))


class KafkaGateway(BrokerFront):
    """It takes only the one SASL mechanism; or, given a client's certificate, that in its place."""

    def __init__(self, broker: str, certificate: Path, mechanism: str = "PLAIN", client: Optional[Path] = None) -> None:
        super().__init__(broker)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
        self.mechanism = mechanism
        if client:
            self.tls.verify_mode = ssl.CERT_REQUIRED
            self.tls.load_verify_locations(client)

    def finish_request(self, request: object, _: object) -> None:
        assert isinstance(request, socket.socket)
        with (contextlib.suppress(OSError), self.tls.wrap_socket(request, server_side=True) as client,
              socket.create_connection(("127.0.0.1", self.broker_port)) as broker):
            self.converse(client, broker)

    def converse(self, client: socket.socket, broker: socket.socket) -> None:
        login = Login(self.mechanism)
        while True:
            request = read_frame(client)
            call, correlation = int.from_bytes(request[:2]), request[4:8]
            body = request[10 + int.from_bytes(request[8:10]):]
            if call == SASL_HANDSHAKE:
                error = 0 if body == counted(self.mechanism.encode(), 2) else UNSUPPORTED_MECHANISM
                response = correlation + struct.pack(">hi", error, 1) + counted(self.mechanism.encode(), 2)
            elif call == SASL_AUTHENTICATE:
                answer = login.answer(body[4:])
                error, message = (AUTHENTICATION_FAILED, b"wrong credentials") if answer is None else (0, b"")
                response = correlation + error.to_bytes(2) + counted(message, 2) + counted(answer or b"", 4)
            elif call == API_VERSIONS or login.has_succeeded or self.tls.verify_mode == ssl.CERT_REQUIRED:
                write_frame(broker, request)
                response = self.disguised(call, read_frame(broker))
            else:
                return
            write_frame(client, response)

    def disguised(self, call: int, response: bytes) -> bytes:
        if call in (METADATA, FIND_COORDINATOR):
            return self.with_own_address(response)
        return with_sasl_calls(response) if call == API_VERSIONS else response
