"""Removes events with all that was derived from them. Every function needs the user's lock."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from athena.facts.settling import settle
from athena.feed.changes import ChainChangeKind, record_changes
from athena.storage.database import Connection
from athena.storage.tables import Event
from athena_sql import sql


@dataclass(frozen=True, slots=True)
class Deletion:
    events: int = 0
    chains: int = 0
    facts: int = 0


async def remove(connection: Connection, owner: int, seqs: Sequence[int]) -> Deletion:
    """`seqs` are rows of `events`."""
    await connection.execute(sql("users.new_epoch"), owner)
    matters = {matter for (matter,) in await connection.fetch(sql("removal.claims"), owner, seqs)}
    unmerged = await connection.fetch(sql("removal.unmerge"), owner, seqs)
    [(events, chains)] = await connection.fetch(sql("removal.events"), owner, seqs)
    chains += [id for (id,) in unmerged if id]
    facts = await settle(connection, owner, matters, some_went=True)
    emptied = [id for (id,) in await connection.fetch(sql("removal.blank_chains"), chains)]
    await dissolve(connection, owner, emptied)
    return Deletion(events, len(emptied), facts)


async def rewrite(connection: Connection, event: Event, content: str) -> Event:
    """The old text goes as if it had been deleted."""
    owner = event.owner
    await connection.execute(sql("users.new_epoch"), owner)
    claims = await connection.fetch(sql("removal.claims"), owner, [event.seq])
    await connection.execute(sql("removal.passages"), owner, event.seq)
    [edited] = await connection.fetch(sql("removal.edit"), owner, event.seq, content)
    await settle(connection, owner, {matter for (matter,) in claims}, some_went=True)
    if event.chain_id:
        await connection.execute(sql("removal.blank_chains"), [event.chain_id])
    return Event.of(edited)


async def dissolve(connection: Connection, owner: int, chain_ids: Sequence[UUID]) -> None:
    """Deletes chains, and leaves their events."""
    if chain_ids:
        await connection.execute(sql("users.new_epoch"), owner)
        claims = await connection.fetch(sql("removal.chains"), chain_ids)
        await settle(connection, owner, {matter for (matter,) in claims}, some_went=True)
        await record_changes(connection, owner, ChainChangeKind.DELETED, chain_ids)
