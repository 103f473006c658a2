"""Reads the ids and sources that notes were sent with."""

import json
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from athena.errors import NotFound
from athena.memory import Memory
from athena.sessions.access import uuid_of
from athena.sessions.standing import Standpoint
from athena.storage.tables import Event, User
from athena_sql import sql


class Envelope(NamedTuple):
    message_id: str | None
    source: object


async def envelopes_of(memory: Memory, events: Sequence[Event]) -> dict[UUID, Envelope]:
    rows = await memory.db.fetch(sql("notes.envelopes"), [event.id for event in events])
    return {id: Envelope(message_id, json.loads(source)) for id, message_id, source in rows}


async def event_in_sight(memory: Memory, at: Standpoint, id: str) -> Event:
    """By Athena's id, or else by its sender's."""
    sight = at.user.owner, at.project_id, at.channel
    row = await memory.db.row(sql("notes.by_event_id"), *sight, uuid_of("id", id))
    row = row or await memory.db.row(sql("notes.by_message_id"), *sight, id)
    if row is None:
        raise NotFound("id names nothing that this project and channel can see")
    return Event.of(row)


async def count_odd_sources(memory: Memory, user: User) -> int:
    count: int = await memory.db.value(sql("notes.odd_sources"), user.owner)
    return count
