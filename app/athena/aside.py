"""Sets aside a piece of work that always fails, so that it blocks nothing else.

After a few failed jobs in a row, a user's work is done one piece at a time. A piece that fails even
then, while Postgres and the embedder answer, is recorded and skipped.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Literal
from uuid import UUID

import asyncpg

from athena.embedding.embedder import Embedder
from athena.errors import Throttled, Unavailable
from athena.faults import log_fault
from athena.storage.database import UNREACHABLE, Connection, Database
from athena.storage.locks import Overtaken, user_locked
from athena.storage.tables import User
from athena_sql import sql

logger = logging.getLogger(__name__)

ATTEMPTS = 2
Stage = Literal["index", "extract", "close", "describe", "embed_fact", "analytics"]
_PASSING = (Overtaken, Throttled, asyncpg.TransactionRollbackError, *UNREACHABLE)


def is_careful(user: User) -> bool:
    return user.failures >= ATTEMPTS


def bite_size(user: User, usual: int) -> int:
    return 1 if is_careful(user) else usual


@asynccontextmanager
async def piece(
    embedder: Embedder,
    connection: Connection,
    user: User,
    stage: Stage,
    seqs: Sequence[int] = (),
    object_id: UUID | None = None,
) -> AsyncIterator[None]:
    try:
        yield
    except Exception as error:
        if not is_careful(user) or isinstance(error, _PASSING):
            raise
        await asyncio.to_thread(embedder.embed, ["Is it the embedder that is down?"])
        async with user_locked(connection, user):
            await connection.execute(sql("aside.put"), user.owner, stage, seqs, object_id)
        log_fault(logger, f"Work of the stage {stage} was set aside for owner {user.owner}", error)


async def check_none_aside(db: Database) -> None:
    if count := await db.value(sql("aside.count")):
        raise Unavailable(f"Jobs set aside after failing: {count}. See the log, and `athena retry`")


async def take_up(db: Database) -> int:
    """Has workers try again all that was set aside. Returns how many pieces there were."""
    count = 0
    for (owner,) in await db.fetch(sql("aside.owners")):
        async with db.transaction() as connection:
            await connection.execute(sql("users.lock"), owner)
            count += await connection.fetchval(sql("aside.take_up"), owner) or 0
    return count
