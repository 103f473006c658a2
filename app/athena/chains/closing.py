"""Finds the segments of a user's streams that are ready to close, and closes them."""

import asyncio
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

import asyncpg

from athena.aside import piece
from athena.chains import forming
from athena.chains.segments import MOST_EVENTS, SETTLE, cut
from athena.chains.turn import Turn
from athena.llm.breaks import Referee
from athena.memory import Memory
from athena.storage.database import Connection
from athena.storage.locks import user_locked
from athena.storage.tables import User
from athena_sql import sql

BITE_STREAMS = 8
BITE_SEGMENTS = 12


@dataclass(slots=True)
class Reading:
    """What one look at a stream found."""

    stream: asyncpg.Record
    closed: list[list[Turn]]
    finished: bool  # once those are closed, nothing more is due until `due_at`
    due_at: datetime | None = None


async def close_bite(memory: Memory, connection: Connection, user: User) -> None:
    streams = await connection.fetch(sql("segments.due_streams"), user.owner, BITE_STREAMS)
    readings = [await _read(memory, connection, user, stream) for stream in streams]
    # Streams that share chains close in order of time, so none may run ahead of one with more.
    horizon = min(
        (r.closed[-1][-1].timestamp for r in readings if r.closed and not r.finished), default=None
    )
    ready = [(segment, reading) for reading in readings for segment in reading.closed]
    ready.sort(key=lambda pair: pair[0][-1].timestamp)
    for n, (segment, reading) in enumerate(ready):
        if n < BITE_SEGMENTS and (horizon is None or segment[-1].timestamp <= horizon):
            seqs = [turn.seq for turn in segment]
            async with piece(memory.embedder, connection, user, "close", seqs):
                await forming.close_segment(memory, connection, user, reading.stream, segment)
        else:
            reading.finished = False
    resting = [
        (user.owner, r.stream["id"], r.stream["last_seq"], r.stream["era"], r.due_at)
        for r in readings
        if r.finished
    ]
    if resting:
        async with user_locked(connection, user):
            await connection.executemany(sql("segments.rest"), resting)


async def _read(
    memory: Memory, connection: Connection, user: User, stream: asyncpg.Record
) -> Reading:
    if stream["oldest_era"] is None:
        return Reading(stream, [], finished=True)
    rows = await connection.fetch(
        sql("segments.open_turns"),
        stream["owner"],
        stream["id"],
        stream["oldest_era"],
        stream["indexed_seq"],
        MOST_EVENTS + 1,
        forming.TURN_CHARS,
    )
    turns = [forming.turn_of(row, memory.embedder.dimensions) for row in rows]
    referee = Referee(memory, connection, user)

    def cuts() -> list[list[Turn]]:
        return list(islice(cut(turns, stream["closed_until"], referee.is_break), BITE_SEGMENTS + 1))

    segments: list[list[Turn]] = []
    async with piece(memory.embedder, connection, user, "close", [turn.seq for turn in turns]):
        await referee.prepare(turns, stream["now"])
        segments = await asyncio.to_thread(cuts)
        if await referee.settle_doubt():
            segments = await asyncio.to_thread(cuts)
    whole = (
        stream["last_seq"] <= stream["indexed_seq"]
        and len(turns) <= MOST_EVENTS
        and len(segments) <= BITE_SEGMENTS
    )
    if not whole or not segments:
        return Reading(stream, segments[:-1], finished=False)
    if stream["oldest_era"] < stream["era"]:
        return Reading(stream, segments, finished=False)
    return _leave_open(stream, segments, timedelta(seconds=memory.settings.idle_close_seconds))


def _leave_open(stream: asyncpg.Record, segments: list[list[Turn]], idle: timedelta) -> Reading:
    """Keeps open the last segment, and for a moment the one that a backfill is adding to."""
    quiet = stream["now"] - stream["last_write_at"]
    if quiet >= idle:
        return Reading(stream, segments, finished=True)
    *closed, last = segments
    if quiet < SETTLE:
        settled = [s for s in closed if all(turn.seq != stream["last_seq"] for turn in s)]
        if len(settled) < len(closed):
            return Reading(stream, settled, True, stream["last_write_at"] + SETTLE)
    if len(last) == MOST_EVENTS:
        return Reading(stream, segments, finished=True)
    return Reading(stream, closed, True, stream["last_write_at"] + idle)
