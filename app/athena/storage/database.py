"""The connection pool. A Postgres that can't be reached shows as `Unavailable`."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import asyncpg

from athena.errors import Unavailable
from athena.storage.vectors import decode_vector, encode_vector
from athena_sql import sql

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record]
else:
    Connection = asyncpg.Connection

CONNECT_SECONDS = 3
ACQUIRE_SECONDS = 15
SERVER_SETTINGS = {
    "application_name": "athena",
    "search_path": "athena, public, ag_catalog",
    "timezone": "UTC",
    "jit": "off",
    # Plans are cached, and one made while a table was small would go on scanning all of it.
    "enable_seqscan": "off",
    # Or a query with a LIMIT is planned anew on every call, which takes longer than running it.
    "plan_cache_mode": "force_generic_plan",
}
UNREACHABLE = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
)


async def connect(url: str) -> Connection:
    """A connection outside the pool."""
    return await asyncpg.connect(url, timeout=CONNECT_SECONDS, server_settings=SERVER_SETTINGS)


class Database:
    """asyncpg's own pool starts a task and a timer for each use, which cost more than a query."""

    def __init__(self, url: str, size: int) -> None:
        self.url = url
        self._idle: list[Connection] = []
        self._room = asyncio.Semaphore(size)

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str, size: int) -> AsyncIterator[Self]:
        db = cls(url, size)
        try:
            yield db
        finally:
            await asyncio.gather(*(idle.close() for idle in db._idle), return_exceptions=True)

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        try:
            if self._room.locked():
                await asyncio.wait_for(self._room.acquire(), ACQUIRE_SECONDS)
            else:
                await self._room.acquire()
            try:
                connection = await self._take()
                try:
                    yield connection
                except asyncio.CancelledError:
                    connection.terminate()  # it may be in mid-query, or hold an advisory lock
                    raise
                finally:
                    self._put_back(connection)
            finally:
                self._room.release()
        except (*UNREACHABLE, asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
            if isinstance(error, ValueError):  # a bad argument, not a lost connection
                raise
            raise Unavailable("Postgres is unavailable; try again shortly") from error

    async def _take(self) -> Connection:
        while self._idle:
            if not (connection := self._idle.pop()).is_closed():
                return connection
        connection = await connect(self.url)
        try:
            await _prepare(connection)
        except BaseException:
            connection.terminate()
            raise
        return connection

    def _put_back(self, connection: Connection) -> None:
        if connection.is_closed() or connection.is_in_transaction():
            connection.terminate()
        else:
            self._idle.append(connection)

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


async def _prepare(connection: Connection) -> None:
    await connection.set_type_codec(
        "jsonb",
        schema="pg_catalog",
        format="binary",  # unlike text, it also works inside a row
        encoder=lambda value: b"\x01" + json.dumps(value).encode(),
        decoder=lambda data: json.loads(data[1:]),
    )
    await connection.set_type_codec(
        "halfvec", encoder=encode_vector, decoder=decode_vector, format="binary"
    )
    await connection.execute(sql("setup.load_age"))
