"""Puts TLS and SASL/PLAIN, which the mock cluster lacks, in front of it."""

import contextlib
import socket
import socketserver
import ssl
import struct
import subprocess
import threading
from pathlib import Path

METADATA, FIND_COORDINATOR, SASL_HANDSHAKE, API_VERSIONS, SASL_AUTHENTICATE = 3, 10, 17, 18, 36
AUTHENTICATION_FAILED = 58
USER, PASSWORD = "tester", "dummy-password"


def make_certificate(stem: Path) -> Path:
    """It is self-signed, and its key is beside it."""
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-noenc", "-days", "2", "-subj", "/CN=127.0.0.1",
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


def write_frame(connection: socket.socket, frame: bytes) -> None:
    connection.sendall(len(frame).to_bytes(4) + frame)


def with_sasl_calls(versions: bytes) -> bytes:
    """Adds them to an ApiVersions response of version 0."""
    error, count = int.from_bytes(versions[4:6]), int.from_bytes(versions[6:10])
    if error != 0:
        return versions
    added = struct.pack(">6h", SASL_HANDSHAKE, 0, 1, SASL_AUTHENTICATE, 0, 0)
    return versions[:6] + (count + 2).to_bytes(4) + added + versions[10:]


class KafkaGateway(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, broker: str, certificate: Path) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.broker_port = int(broker.rpartition(":")[2])
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def finish_request(self, request: object, _: object) -> None:
        assert isinstance(request, socket.socket)
        with (contextlib.suppress(OSError), self.tls.wrap_socket(request, server_side=True) as client,
              socket.create_connection(("127.0.0.1", self.broker_port)) as broker):
            self.converse(client, broker)

    def converse(self, client: socket.socket, broker: socket.socket) -> None:
        is_known = False
        while True:
            request = read_frame(client)
            call, correlation = int.from_bytes(request[:2]), request[4:8]
            if call == SASL_HANDSHAKE:
                response = correlation + struct.pack(">hih5s", 0, 1, 5, b"PLAIN")
            elif call == SASL_AUTHENTICATE:
                is_known = request.endswith(f"\0{USER}\0{PASSWORD}".encode())
                error, message = (0, b"") if is_known else (AUTHENTICATION_FAILED, b"wrong credentials")
                response = correlation + struct.pack(">hh", error, len(message)) + message + bytes(4)
            elif call == API_VERSIONS or is_known:
                write_frame(broker, request)
                response = self.disguised(call, read_frame(broker))
            else:
                return
            write_frame(client, response)

    def disguised(self, call: int, response: bytes) -> bytes:
        if call in (METADATA, FIND_COORDINATOR):
            host = b"127.0.0.1"
            return response.replace(host + self.broker_port.to_bytes(4), host + self.server_address[1].to_bytes(4))
        return with_sasl_calls(response) if call == API_VERSIONS else response
