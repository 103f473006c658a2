"""One job for one user: a bounded bite of whatever Postgres shows as pending."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

from athena.aside import ATTEMPTS, piece
from athena.chains.centring import centre_bite
from athena.chains.closing import close_bite
from athena.chains.forming import rewrite_bite
from athena.errors import Unavailable
from athena.events.indexing import index_bite
from athena.facts.analytics import analytics_bite
from athena.facts.learning import embed_bite, extract_bite
from athena.faults import log_fault
from athena.memory import Memory
from athena.storage.database import Connection
from athena.storage.locks import Overtaken, user_locked
from athena.storage.tables import User
from athena_sql import sql

logger = logging.getLogger(__name__)

LONGEST_BACKOFF_SECONDS = 30
SWEEP_USERS = 1000
CAREFUL_BITES = 100  # of one piece each: enough to get through the bite that failed


async def analyse(memory: Memory, owner: int) -> None:
    """Safe to repeat, and to run in many workers at once: only one gets the user."""
    async with memory.db.connection() as connection:
        if not await connection.fetchval(sql("work.try_lock"), owner):
            return
        try:
            with suppress(Overtaken):
                await _bite(memory, connection, owner)
        except Exception as error:
            log_fault(logger, f"Analysis failed for owner {owner}", error)
            await connection.execute(sql("work.back_off"), owner, LONGEST_BACKOFF_SECONDS)
        finally:
            await connection.execute(sql("work.unlock"), owner)
        # Only now, since a message that came while the lock was held has been dropped.
        if await connection.fetchval(sql("work.is_due"), owner):
            memory.wake(owner)


async def due_owners(memory: Memory) -> list[int]:
    return [row["owner"] for row in await memory.db.fetch(sql("work.due_owners"), SWEEP_USERS)]


async def claim_schedule(memory: Memory, name: str, period: timedelta) -> bool:
    """True for one caller in each period, among all workers."""
    return bool(
        await memory.db.value(sql("work.schedule_is_due"), name)
        and await memory.db.value(sql("work.claim_schedule"), name, period)
    )


async def _bite(memory: Memory, connection: Connection, owner: int) -> None:
    row = await connection.fetchrow(sql("users.by_owners"), [owner])
    if row is None:
        return
    user = User.of(row)
    # Being found by meaning comes first, so the rest waits while there is more to index.
    try:
        # A model behind an endpoint is measured on first use, which must not block the loop.
        await asyncio.to_thread(lambda: (memory.embedder.scale, memory.embedder.dimensions))
        more = await index_bite(memory.embedder, connection, user)
    except Unavailable:
        while await extract_bite(memory, connection, user):  # facts need no embedder
            pass
        raise
    if not more and not await extract_bite(memory, connection, user):
        await rewrite_bite(memory, connection, user)
        if not await centre_bite(memory.embedder, connection, user):  # a merge needs the vectors
            await close_bite(memory, connection, user)
        await embed_bite(memory.embedder, connection, user)
        async with piece(memory.embedder, connection, user, "analytics"):
            await analytics_bite(connection, user)
    async with user_locked(connection, user):
        await connection.execute(sql("work.next_due"), owner, ATTEMPTS, CAREFUL_BITES)
