"""Stores events. A write returns once Postgres has committed it, and waits for nothing else."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import uuid4

import asyncpg

from athena import limits
from athena.errors import InvalidArgument, ResourceExhausted, Unavailable
from athena.events.kinds import EventType, Role, StoreOutcome
from athena.events.payloads import checked_payload, uploaded
from athena.memory import Memory
from athena.sessions.access import no_session, session_to_write
from athena.sessions.callers import Caller
from athena.storage.tables import Event
from athena_sql import sql

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class NewEvent:
    type: EventType
    role: Role = Role.SYSTEM
    content: str | None = None
    speaker: str | None = None
    metadata: object = None
    timestamp: datetime | None = None
    idempotency_key: str | None = None
    payload: str | bytes | None = None  # a string is base64
    mime_type: str | None = None


@dataclass(frozen=True, slots=True)
class NewInteraction:
    user_message: str
    agent_response: str | None = None
    metadata: object = None
    timestamp: datetime | None = None
    idempotency_key: str | None = None


@dataclass(slots=True)
class StoreResult:
    outcome: StoreOutcome
    events: list[Event]


async def store_interaction(
    memory: Memory, caller: Caller, session_id: str, new: NewInteraction
) -> StoreResult:
    if not new.user_message.strip():
        raise InvalidArgument("userMessage is empty")
    shared = {"type": EventType.MESSAGE, **_circumstances("", new)}
    events = [shared | {"role": Role.USER, "content": limits.text("userMessage", new.user_message)}]
    if new.agent_response:
        content = limits.text("agentResponse", new.agent_response)
        events.append(shared | {"role": Role.AGENT, "content": content})
    write = _write("", events, new.idempotency_key)
    return (await _append(memory, caller, session_id, [write], [""]))[0]


async def store_event(
    memory: Memory, caller: Caller, session_id: str, new: NewEvent
) -> StoreResult:
    return (await _append(memory, caller, session_id, [_event_write("", new)], [""]))[0]


async def store_events(
    memory: Memory, caller: Caller, session_id: str, batch: Sequence[NewEvent]
) -> list[StoreResult]:
    """All of them in one commit, or none."""
    if len(batch) > limits.BATCH_EVENTS:
        raise ResourceExhausted(f"events has more than the limit of {limits.BATCH_EVENTS} items")
    paths = [f"events[{n}]." for n in range(len(batch))]
    writes = [_event_write(path, new) for path, new in zip(paths, batch, strict=True)]
    return await _append(memory, caller, session_id, writes, paths)


def checked_write(new: NewEvent) -> Json:
    """The event as `append_events` takes it, or the refusal that storing it would meet."""
    return _event_write("", new)


def _event_write(path: str, new: NewEvent) -> Json:
    content = limits.text(f"{path}content", new.content or "")
    if new.type == EventType.NOTE and not content.strip():
        raise InvalidArgument(f"{path}content is empty, and a note needs some")
    event = {"type": new.type, "role": new.role, "content": content, **_circumstances(path, new)}
    if new.speaker:
        field = f"{path}speaker"
        event["speaker"] = limits.identifier(field, limits.text(field, new.speaker))
    payload = checked_payload(path, new.payload, new.mime_type)
    if payload is None:
        return _write(path, [event], new.idempotency_key)
    event |= {"blob_mime_type": new.mime_type, "blob_hash": hashlib.sha256(payload).hexdigest()}
    # A note with a payload is no duplicate of one with the same words.
    return _write(path, [event], new.idempotency_key) | {"payload": payload, "always": True}


def _circumstances(path: str, new: NewEvent | NewInteraction) -> Json:
    moment = new.timestamp and limits.moment(f"{path}timestamp", new.timestamp).isoformat()
    return {"metadata": limits.metadata(f"{path}metadata", new.metadata), "timestamp": moment}


def _write(path: str, events: list[Json], key: str | None) -> Json:
    if not key:
        return {"events": events}
    # A retry may well carry a new timestamp.
    said = json.dumps([event | {"timestamp": None} for event in events], sort_keys=True)
    return {
        "events": events,
        "key": limits.identifier(f"{path}idempotencyKey", key),
        "fingerprint": hashlib.sha256(said.encode()).hexdigest(),
    }


async def _append(
    memory: Memory, caller: Caller, session_id: str, writes: list[Json], paths: list[str]
) -> list[StoreResult]:
    owner, session = await session_to_write(memory, caller, session_id)
    payloads = {}
    for write in writes:
        if "payload" in write:
            key = write["events"][0]["blob_key"] = f"{owner}/{uuid4()}"
            payloads[key] = write.pop("payload")
    try:
        async with uploaded(memory, session, payloads) if payloads else nullcontext():
            rows = await memory.db.fetch(sql("events.append"), owner, session, writes)
    except asyncpg.ObjectNotInPrerequisiteStateError:
        raise Unavailable("The payload was not stored in time; try again") from None
    except asyncpg.NoDataFoundError:
        raise no_session() from None
    except asyncpg.InvalidParameterValueError as error:
        path = paths[int(error.args[0]) - 1]
        raise InvalidArgument(f"{path}idempotencyKey was used before, with other content") from None
    results: dict[int, StoreResult] = {}
    for row in rows:
        result = results.setdefault(row["ordinal"], StoreResult(StoreOutcome(row["outcome"]), []))
        if row["id"]:
            result.events.append(Event.of(row))
    memory.feed.changed()
    if rows and rows[0]["wake"]:
        memory.wake(owner)
    return list(results.values())
