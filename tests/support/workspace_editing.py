"""Changes a closed workspace as a program that knew its format would, checksums and all."""

import sqlite3
import struct
import zlib
from contextlib import closing
from pathlib import Path


def checksum(*values: object) -> int:
    def encoded(value: object) -> bytes:
        if isinstance(value, (str, bytes)):
            data = value.encode() if isinstance(value, str) else value
            return struct.pack("<qq", 3 if isinstance(value, str) else 4, len(data)) + data
        if isinstance(value, float):
            return struct.pack("<qd", 2, value)
        return struct.pack("<qq", 5, 0) if value is None else struct.pack("<qq", 1, value)

    return zlib.crc32(b"".join(map(encoded, values)))


def edit_workspace(path: Path, statement: str) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        database.create_function("checksum", -1, checksum)
        database.execute(statement)
        for table in "definitions", "bookmarks":
            columns = [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})") if name != "checksum"]
            if columns:
                database.execute(f"UPDATE {table} SET checksum = checksum({', '.join(columns)})")
