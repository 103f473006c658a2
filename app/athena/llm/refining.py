"""Refines saved chains, apart from the users' jobs so that a slow LLM delays no one."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

import asyncpg

from athena.chains.forming import chain_turns
from athena.chains.heat import PROMOTION_HEAT, base_heat
from athena.chains.turn import Turn
from athena.errors import Unavailable
from athena.facts.claims import Origin
from athena.facts.keeping import keep
from athena.facts.promotion import promoted_claims
from athena.faults import log_fault
from athena.feed.changes import ChainChangeKind, record_changes
from athena.language.terms import term_ids
from athena.llm.client import Blame, LlmFailed, ask
from athena.llm.reading import REFINE, Reading, cited_claims
from athena.llm.standing import note_failure
from athena.llm.transcript import transcript
from athena.memory import Memory
from athena.storage.locks import Overtaken, user_locked
from athena.storage.tables import User
from athena.telemetry.totals import count
from athena_sql import sql

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=9)
POLL_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 900


async def keep_refining(memory: Memory) -> None:
    if not memory.settings.llm_url:
        return
    slots = asyncio.Semaphore(memory.settings.llm_concurrency)
    async with asyncio.TaskGroup() as group:
        while await slots.acquire():
            chain = await _next_chain(memory)
            group.create_task(_attempt(memory, chain)).add_done_callback(lambda _: slots.release())


async def _next_chain(memory: Memory) -> asyncpg.Record:
    while True:
        try:
            if chain := await memory.db.row(sql("refining.lease"), LEASE):
                return chain
        except Exception as error:
            log_fault(logger, "Looking for chains to refine failed", error)
            await asyncio.sleep(LEASE.total_seconds())
        await asyncio.sleep(POLL_SECONDS)


async def _attempt(memory: Memory, chain: asyncpg.Record) -> None:
    try:
        async with _leased(memory, chain):
            await _refine(memory, chain)
    except Exception as error:
        if not isinstance(error, Overtaken):
            log_fault(logger, f"Refining chain {chain['id']} failed", error)
        try:
            await _put_back(memory, chain, error)
        except Exception as fault:  # its lease runs out instead
            log_fault(logger, f"Putting chain {chain['id']} back failed", fault)


async def _put_back(memory: Memory, chain: asyncpg.Record, error: Exception) -> None:
    blamed = not isinstance(error, Overtaken)
    async with memory.db.connection() as connection:
        if isinstance(error, LlmFailed):
            blamed = error.blame != Blame.SERVER
            await note_failure(connection, error, first_try=not chain["failures"])
        await connection.execute(
            sql("refining.put_back"),
            chain["id"],
            chain["lease"],
            int(blamed),
            LONGEST_BACKOFF_SECONDS,
        )


@asynccontextmanager
async def _leased(memory: Memory, chain: asyncpg.Record) -> AsyncIterator[None]:
    """The lease is short and renewed, so that a killed worker's chain is soon taken up."""

    async def renew() -> None:
        while True:
            await asyncio.sleep(LEASE.total_seconds() / 3)
            with suppress(Unavailable):
                await memory.db.fetch(sql("refining.renew"), chain["id"], chain["lease"], LEASE)

    renewing = asyncio.create_task(renew())
    try:
        yield
    finally:
        renewing.cancel()
        await asyncio.gather(renewing, return_exceptions=True)


async def _refine(memory: Memory, chain: asyncpg.Record) -> None:
    settings = memory.settings
    # A model behind an endpoint is measured on first use, which must not block the loop.
    await asyncio.to_thread(lambda: memory.embedder.dimensions)
    async with memory.db.connection() as connection:
        row = await connection.fetchrow(sql("users.by_owners"), [chain["owner"]])
        if row is None:
            raise Overtaken
        user = User.of(row)
        turns = await chain_turns(memory.embedder, connection, user, chain["id"])
    if not turns:
        raise Overtaken
    shown = transcript(turns, settings.llm_max_chars)
    reading = await ask(settings, REFINE, shown, settings.llm_timeout)
    await memory.db.fetch(sql("refining.answered"))
    await _commit(memory, user, chain, turns, reading)
    memory.feed.changed()
    memory.wake(user.owner)  # new facts need their vectors


async def _commit(
    memory: Memory, user: User, chain: asyncpg.Record, turns: list[Turn], reading: Reading
) -> None:
    owner, chain_id = user.owner, chain["id"]
    hot = base_heat(reading.importance, chain["density"]) >= PROMOTION_HEAT
    promotes = hot and not chain["promoted"]
    local_claims = []
    if promotes:
        local_claims = await asyncio.to_thread(
            promoted_claims, turns, chain["entities"], chain["topic"], memory.settings.cache
        )
    words = " ".join([reading.topic, reading.summary, *chain["entities"]])
    async with memory.db.connection() as connection, user_locked(connection, user):
        saved = await connection.fetchval(
            sql("refining.save"),
            chain_id,
            chain["version"],
            await connection.fetchval(sql("users.tick"), owner),
            reading.topic,
            reading.summary,
            reading.importance,
            term_ids(words).tobytes(),
        )
        if not saved:
            raise Overtaken
        await record_changes(connection, owner, ChainChangeKind.UPDATED, [chain_id])
        if promotes:
            await connection.execute(sql("chains.promote"), chain_id)
            await record_changes(connection, owner, ChainChangeKind.PROMOTED, [chain_id])
            await keep(connection, owner, Origin.PROMOTED, local_claims, chain_id)
        if promotes or chain["promoted"]:
            await keep(connection, owner, Origin.LLM, cited_claims(reading, turns), chain_id)
    count("promotions", "llm", promotes)
