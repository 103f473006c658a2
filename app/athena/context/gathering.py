"""Gathers a session's window, and the notes, chains and memories that go with it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from athena import limits
from athena.context.prompt import Count, Prompt, lay_out
from athena.context.sections import sections_of
from athena.context.tokens import token_counter
from athena.errors import InvalidArgument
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
INLINE_TOKENS = 4000  # a smaller prompt is quicker made than handed to a thread


@dataclass(frozen=True, slots=True)
class ContextRequest:
    session_id: str
    query: str | None = None
    limit: int = 10
    types: Sequence[EventType] | None = None
    max_tokens: int = 2000
    recall: bool = True


@dataclass(slots=True)
class Context:
    window: list[Event]
    notes: list[Event]
    chains: list[Chain]
    memories: list[SearchResult]
    max_tokens: int
    count: Count
    _prompt: Prompt | None = None

    async def prompt(self) -> Prompt:
        """Laid out only if it is asked for."""
        if self._prompt is None:
            sections = sections_of(self.window, self.notes, self.chains, self.memories)
            if self.max_tokens <= INLINE_TOKENS:
                self._prompt = lay_out(sections, self.max_tokens, self.count)
            else:
                self._prompt = await asyncio.to_thread(
                    lay_out, sections, self.max_tokens, self.count
                )
        return self._prompt


async def gather(memory: Memory, caller: Caller, request: ContextRequest) -> Context:
    limit = limits.page_size("limit", request.limit)
    if request.max_tokens < 0:
        raise InvalidArgument("maxTokens must not be negative")
    budget = request.max_tokens, token_counter(memory.settings.cache)
    user, session = await open_session(memory, caller, request.session_id)
    rows = await memory.db.fetch(
        sql("events.window"), user.owner, session.stream_id, limit, request.types
    )
    window = [Event.of(row) for row in reversed(rows)]
    if request.query is None:
        sight = user.owner, session.project_id, session.channel
        notes = await memory.db.fetch(sql("events.recent_notes"), *sight, NOTES)
        chains = await memory.db.fetch(sql("chains.recent"), *sight, CHAINS)
        return Context(
            window, [Event.of(r) for r in notes], [Chain.of(r) for r in chains], [], *budget
        )
    reader = Reader(user, session)
    hits = await find(memory, reader, request.query, limit + NOTES + MEMORIES, CHAINS)
    hits = [hit for hit in hits if hit.relevant]
    found = await results_of(memory, reader, hits, request.recall and not caller.read_only)
    shown = {event.id for event in window}
    events = [(result, result.event) for result in found if result.event]
    return Context(
        window,
        [event for _, event in events if event.type == EventType.NOTE][:NOTES],
        [result.chain for result in found if result.chain],
        [r for r, e in events if e.type != EventType.NOTE and e.id not in shown][:MEMORIES],
        *budget,
    )
