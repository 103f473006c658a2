"""Warms the chains that a session was given, and archives those that have gone cold."""

from collections.abc import Sequence
from uuid import UUID

from athena.chains.heat import ARCHIVE_HEAT, ARCHIVE_IDLE, RECALL_GROWTH, RECALL_SPACING
from athena.feed.changes import ChainChangeKind, record_changes
from athena.memory import Memory
from athena.storage.tables import Chain
from athena_sql import sql


async def recall(memory: Memory, owner: int, ids: Sequence[UUID]) -> list[Chain]:
    """The chains as they are after being recalled."""
    async with memory.db.transaction() as connection:
        # A recall lost in a crash does no harm, so a search doesn't wait for the disk.
        await connection.execute("SET LOCAL synchronous_commit = off")
        await connection.execute(sql("users.lock"), owner)
        rows = await connection.fetch(
            sql("chains.recall"), owner, ids, RECALL_SPACING, RECALL_GROWTH
        )
        revived = [row["id"] for row in rows if row["revived"]]
        await record_changes(connection, owner, ChainChangeKind.REVIVED, revived)
    if revived:
        memory.feed.changed()
    return [Chain.of(row) for row in rows]


async def archive_cold(memory: Memory) -> None:
    for (owner,) in await memory.db.fetch(sql("chains.owners_of_cold"), ARCHIVE_IDLE, ARCHIVE_HEAT):
        async with memory.db.transaction() as connection:
            await connection.execute(sql("users.lock"), owner)
            rows = await connection.fetch(sql("chains.archive"), ARCHIVE_IDLE, ARCHIVE_HEAT, owner)
            ids = [row["id"] for row in rows]
            await record_changes(connection, owner, ChainChangeKind.ARCHIVED, ids)
        memory.feed.changed()
