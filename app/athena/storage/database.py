"""The connection pool. A Postgres that can't be reached shows as `Unavailable`."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import asyncpg

from athena.errors import Unavailable
from athena.storage.vectors import decode_vector, encode_vector
from athena_sql import sql

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
    Direct: TypeAlias = asyncpg.Connection[asyncpg.Record]
else:
    Connection = Direct = asyncpg.Connection

CONNECT_SECONDS = 3
ACQUIRE_SECONDS = 15
SERVER_SETTINGS = {
    "application_name": "athena",
    "search_path": "athena, public, ag_catalog",
    "timezone": "UTC",
    "jit": "off",
    # Plans are cached, and one made while a table was small would go on scanning all of it.
    "enable_seqscan": "off",
}
UNREACHABLE = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
)


async def connect(url: str) -> Direct:
    """A connection outside the pool."""
    return await asyncpg.connect(url, timeout=CONNECT_SECONDS, server_settings=SERVER_SETTINGS)


class Database:
    def __init__(self, url: str, pool: "asyncpg.Pool[asyncpg.Record]") -> None:
        self.url = url
        self._pool = pool

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str, size: int) -> AsyncIterator[Self]:
        async with asyncpg.create_pool(
            url,
            min_size=1,
            max_size=size,
            timeout=CONNECT_SECONDS,
            server_settings=SERVER_SETTINGS,
            init=_prepare,
            reset=_keep,
        ) as pool:
            yield cls(url, pool)

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        try:
            async with self._pool.acquire(timeout=ACQUIRE_SECONDS) as connection:
                yield connection
        except (*UNREACHABLE, asyncpg.InterfaceError) as error:
            if isinstance(error, ValueError):  # a bad argument, not a lost connection
                raise
            raise Unavailable("Postgres is unavailable; try again shortly") from error

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        async with self.connection() as connection, connection.transaction():
            yield connection

    async def fetch(self, query: str, *args: object) -> list[asyncpg.Record]:
        async with self.connection() as connection:
            return await connection.fetch(query, *args)

    async def row(self, query: str, *args: object) -> asyncpg.Record | None:
        rows = await self.fetch(query, *args)
        return rows[0] if rows else None

    async def value(self, query: str, *args: object) -> Any:
        row = await self.row(query, *args)
        return row[0] if row else None


async def _prepare(connection: Direct) -> None:
    await connection.set_type_codec(
        "jsonb", schema="pg_catalog", encoder=json.dumps, decoder=json.loads
    )
    await connection.set_type_codec(
        "halfvec", encoder=encode_vector, decoder=decode_vector, format="binary"
    )
    await connection.execute(sql("setup.load_age"))


async def _keep(connection: Direct) -> None:
    """Nothing sets session state, so the pool's reset would be a wasted round trip."""
