"""Gathers a session's window, and the notes, chains and memories that go with it."""

from collections.abc import Sequence
from dataclasses import dataclass

from athena import limits
from athena.events.kinds import EventType
from athena.memory import Memory
from athena.search.searching import SearchResult, find, results_of
from athena.sessions.access import Reader, open_session
from athena.sessions.callers import Caller
from athena.storage.tables import Chain, Event
from athena_sql import sql

NOTES = 10
CHAINS = 5
MEMORIES = 10


@dataclass(frozen=True, slots=True)
class ContextRequest:
    session_id: str
    query: str | None = None
    limit: int = 10
    types: Sequence[EventType] | None = None
    recall: bool = True


@dataclass(slots=True)
class Context:
    window: list[Event]
    notes: list[Event]
    chains: list[Chain]
    memories: list[SearchResult]


async def gather(memory: Memory, caller: Caller, request: ContextRequest) -> Context:
    limit = limits.page_size("limit", request.limit)
    user, session = await open_session(memory, caller, request.session_id)
    rows = await memory.db.fetch(
        sql("events.window"), user.owner, session.stream_id, limit, request.types
    )
    window = [Event.of(row) for row in reversed(rows)]
    if request.query is None:
        sight = user.owner, session.project_id, session.channel
        notes = await memory.db.fetch(sql("events.recent_notes"), *sight, NOTES)
        chains = await memory.db.fetch(sql("chains.recent"), *sight, CHAINS)
        return Context(window, [Event.of(r) for r in notes], [Chain.of(r) for r in chains], [])
    reader = Reader(user, session)
    hits = await find(memory, reader, request.query, limit + NOTES + MEMORIES, CHAINS)
    found = await results_of(memory, reader, hits, request.recall and not caller.read_only)
    shown = {event.id for event in window}
    events = [(result, result.event) for result in found if result.event]
    return Context(
        window,
        [event for _, event in events if event.type == EventType.NOTE][:NOTES],
        [result.chain for result in found if result.chain],
        [r for r, e in events if e.type != EventType.NOTE and e.id not in shown][:MEMORIES],
    )
