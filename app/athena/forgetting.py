"""What callers can delete and correct. A dry run does the same, and rolls it back."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import UUID

from athena import limits
from athena.errors import FailedPrecondition, InvalidArgument, NotFound, Unavailable
from athena.events.kinds import EventType
from athena.events.payloads import sweep_blobs
from athena.events.removal import Deletion, remove, rewrite
from athena.facts.settling import settle
from athena.memory import Memory
from athena.sessions import access
from athena.sessions.callers import Caller
from athena.storage.database import Connection
from athena.storage.tables import Event
from athena_sql import sql

BITE_EVENTS = 2000


class _RolledBack(Exception):
    pass


async def edit_event(memory: Memory, caller: Caller, id: str, content: str) -> Event:
    caller.check_may_write()
    content = limits.text("content", content)
    if (event := await access.find_event(memory, caller, id)) is None:
        raise _no("event")
    if event.type == EventType.NOTE and not content.strip():
        raise InvalidArgument("content is empty, and a note needs some")
    async with changing(memory, event.owner) as connection:
        if (row := await connection.fetchrow(sql("events.by_ids"), [event.id])) is None:
            raise _no("event")
        if row["is_revision"]:
            raise FailedPrecondition("id names a revision, which can be forgotten but not edited")
        if row["content"] == content:
            return Event.of(row)
        edited = await rewrite(connection, Event.of(row), content)
    return edited


async def forget_event(memory: Memory, caller: Caller, id: str, dry_run: bool) -> Deletion:
    caller.check_may_write()
    if (event := await access.find_event(memory, caller, id)) is None:
        raise _no("event")
    async with changing(memory, event.owner, dry_run) as connection:
        deletion = await _remove(connection, "removal.rows_of_event", event.owner, event.id)
    return deletion


async def forget_chain(memory: Memory, caller: Caller, id: str, dry_run: bool) -> Deletion:
    """With its events."""
    caller.check_may_write()
    if (chain := await access.find_chain(memory, caller, id)) is None:
        raise _no("chain")
    async with changing(memory, chain.owner, dry_run) as connection:
        deletion = await _remove(connection, "removal.rows_of_chain", chain.owner, chain.id)
    return deletion


async def delete_session(memory: Memory, caller: Caller, id: str, dry_run: bool) -> Deletion:
    """With the events that it stored. Those of other sessions on its stream stay."""
    caller.check_may_write()
    if (session := await access.find_session(memory, caller, id)) is None:
        raise _no("session")
    its = session.owner, session.id
    async with changing(memory, session.owner, dry_run) as connection:
        heirs = await connection.fetch(sql("removal.step_down"), *its)
        await connection.executemany(sql("removal.step_up"), map(tuple, heirs))
        deletion = await _remove(connection, "removal.rows_of_session", *its)
        if chains := {heir["chain_id"] for heir in heirs} - {None}:
            await connection.execute(sql("removal.blank_chains"), chains)
        claims = await connection.fetch(sql("removal.restatements_of_session"), *its)
        facts = await settle(connection, session.owner, {m for (m,) in claims}, some_went=True)
        await connection.execute(sql("removal.session"), *its)
    return replace(deletion, facts=deletion.facts + facts)


async def forget_fact(memory: Memory, caller: Caller, id: str, dry_run: bool) -> Deletion:
    """Its events stay, but neither they nor any other that is stored by now bring it back."""
    caller.check_may_write()
    if (fact := await access.find_fact(memory, caller, id)) is None:
        raise _no("fact")
    async with changing(memory, fact.owner, dry_run) as connection:
        claims = await connection.fetch(sql("claims.forget"), fact.owner, fact.id)
        facts = await settle(connection, fact.owner, [m for (m,) in claims], some_went=True)
    return Deletion(facts=facts)


async def erase_user(memory: Memory, caller: Caller, id: str, dry_run: bool) -> Deletion:
    """A job that is under way finds the user's row gone, and commits nothing."""
    caller.check_may_write()
    owner = (await access.open_user(memory, caller, "id", id)).owner
    if dry_run:
        return Deletion(*(await memory.db.fetch(sql("removal.count_user"), owner))[0])
    async with changing(memory, owner) as connection:
        await connection.execute(sql("graph.drop_user"), owner)
        [counts] = await connection.fetch(sql("removal.user"), owner)
    # Other processes' copies hold no text, and go when their room is needed.
    memory.indexes.drop(owner)
    memory.books.drop(owner)
    return Deletion(*counts)


async def forget_old(memory: Memory) -> None:
    """Deletes the events that are past the retention period, if one is set."""
    if memory.settings.retention_days is None:
        return
    before = datetime.now(UTC) - timedelta(days=memory.settings.retention_days)
    for (owner,) in await memory.db.fetch(sql("removal.owners_of_old"), before):
        while True:
            async with changing(memory, owner) as connection:
                rows = await connection.fetch(sql("removal.old_rows"), owner, before, BITE_EVENTS)
                if not rows:
                    break
                await remove(connection, owner, [seq for (seq,) in rows])


@asynccontextmanager
async def changing(memory: Memory, owner: int, dry_run: bool = False) -> AsyncIterator[Connection]:
    with suppress(_RolledBack):
        async with memory.db.transaction() as connection:
            await connection.execute(sql("users.lock"), owner)
            yield connection
            if dry_run:
                raise _RolledBack
        memory.feed.changed()
        memory.wake(owner)
        with suppress(Unavailable):  # then the sweeper does it
            await sweep_blobs(memory, owner)


async def _remove(connection: Connection, rows: str, owner: int, id: UUID) -> Deletion:
    seqs = [seq for (seq,) in await connection.fetch(sql(rows), owner, id)]
    return await remove(connection, owner, seqs)


def _no(thing: str) -> NotFound:
    return NotFound(f"id names no {thing}")
