"""asyncpg, which sends everything in binary and looks unknown types up in the catalogs."""

import asyncio
import datetime
import json
from pathlib import Path
from typing import Any, Awaitable, Callable

import asyncpg  # type: ignore[import]

from serving import ServerTest

LIBRARY = (Path(__file__).parent / "library.sql").read_text()


class AsyncpgTest(ServerTest):
    def with_pool(self, work: Callable[[Any], Awaitable[None]], **options: Any) -> None:
        async def run() -> None:
            async with asyncpg.create_pool(host=str(self.folder), port=6875, user="tideline", min_size=1, max_size=3,
                                           **options) as pool:
                await work(pool)

        asyncio.run(run())

    def test_a_pool_resets_its_connections_to_their_login(self) -> None:
        async def work(pool: Any) -> None:
            self.assertEqual(await asyncio.gather(*(pool.fetchval("SELECT $1::int", n) for n in range(9))), [*range(9)])
            await pool.execute("SET search_path = other; SET lock_timeout = 0")
            for _ in range(3):
                self.assertEqual(tuple(await pool.fetchrow("SELECT current_setting('lock_timeout'), current_schema")),
                                 ("5s", "public"))

        self.with_pool(work, server_settings={"lock_timeout": "5s", "jit": "off"})

    def test_arrays_enums_and_domains(self) -> None:
        async def work(pool: Any) -> None:
            await pool.execute(LIBRARY)
            rows = await pool.fetch(
                "SELECT genre, printed, tags, shelf FROM books WHERE genre = ANY($1) AND id = ANY($2)",
                ["poetry", "history"], [1, 2])
            self.assertEqual([tuple(row) for row in rows], [("poetry", 1900, ["a", "b c"], "(1,2)")])
            days = [datetime.date(2024, 2, 29), None]
            self.assertEqual(await pool.fetchval("SELECT $1::date[]", days), days)

        self.with_pool(work)

    def test_codecs_and_binary_copy(self) -> None:
        async def start(connection: Any) -> None:
            await connection.set_type_codec("jsonb", schema="pg_catalog", encoder=json.dumps, decoder=json.loads)

        async def work(pool: Any) -> None:
            self.assertEqual(await pool.fetchval("SELECT $1::jsonb -> 'a'", {"a": [1, None]}), [1, None])
            await pool.execute("CREATE TABLE t (n int, word text)")
            await pool.copy_records_to_table("t", records=[(1, "a"), (2, None)])
            self.assertEqual([tuple(row) for row in await pool.fetch("TABLE t ORDER BY n")], [(1, "a"), (2, None)])

        self.with_pool(work, init=start)
