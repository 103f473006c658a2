"""Payloads: checking them, and keeping the blob store in step with the events."""

import base64
import re
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from athena import limits
from athena.errors import (
    FailedPrecondition,
    InvalidArgument,
    NotFound,
    ResourceExhausted,
    Unavailable,
)
from athena.memory import Memory
from athena.sessions.access import find_event
from athena.sessions.callers import Caller
from athena.storage.blobs import Blobs
from athena.storage.tables import Event
from athena_sql import sql

UPLOAD_TIME = timedelta(minutes=15)  # after which a blob that no event has claimed is deleted
BITE_BLOBS = 500
_NAME = r"[A-Za-z0-9][\w!#$&^.+-]*"
_MIME_TYPE = re.compile(rf"{_NAME}/{_NAME}(?: *;[ -~]*[!-~])?", re.ASCII)


@dataclass(frozen=True, slots=True)
class Download:
    mime_type: str
    size: int
    chunks: AsyncIterator[bytes]


def checked_payload(path: str, payload: str | bytes | None, mime_type: str | None) -> bytes | None:
    """A string is base64, which may be wrapped in lines."""
    if payload is None:
        if mime_type:
            raise InvalidArgument(f"{path}mimeType is given without a payload")
        return None
    if not mime_type:
        raise InvalidArgument(f"{path}mimeType is required with a payload")
    if not _MIME_TYPE.fullmatch(limits.identifier(f"{path}mimeType", mime_type)):
        raise InvalidArgument(f"{path}mimeType must be a media type, such as application/json")
    if isinstance(payload, str):
        try:
            payload = base64.b64decode(payload.replace("\n", "").replace("\r", ""), validate=True)
        except ValueError as error:
            raise InvalidArgument(f"{path}payload is not base64: {error}") from None
    if len(payload) > limits.PAYLOAD_BYTES:
        raise ResourceExhausted(f"{path}payload is larger than the limit of 16 MiB")
    return payload


@asynccontextmanager
async def uploaded(
    memory: Memory, session_id: UUID, payloads: Mapping[str, bytes]
) -> AsyncIterator[None]:
    """Stores payloads by key. Those that no event has claimed on leaving are deleted."""
    blobs = blobs_of(memory)
    announced = await memory.db.fetch(
        sql("blobs.announce"), session_id, payloads.keys(), UPLOAD_TIME
    )
    try:
        for (key,) in announced:
            await blobs.put(key, payloads[key])
        yield
    finally:
        await give_up(memory, payloads.keys())


async def give_up(memory: Memory, keys: Collection[str]) -> None:
    """Deletes those of the blobs that no event has claimed."""
    with suppress(Unavailable):  # then the sweeper does it
        if keys and (rows := await memory.db.fetch(sql("blobs.give_up"), keys)):
            await _delete(memory, blobs_of(memory), [key for (key,) in rows])


async def sweep_blobs(memory: Memory, owner: int | None = None) -> None:
    while memory.blobs and (rows := await memory.db.fetch(sql("blobs.doom"), owner, BITE_BLOBS)):
        await _delete(memory, memory.blobs, [key for (key,) in rows])


async def download(memory: Memory, caller: Caller, event_id: str) -> Download:
    event = await find_event(memory, caller, event_id)
    if not (event and event.blob_key and event.blob_mime_type):
        raise NotFound("id names no event with a payload")
    return Download(event.blob_mime_type, *await blobs_of(memory).read(event.blob_key))


def uri_of(memory: Memory, event: Event) -> str | None:
    return memory.blobs.uri(event.blob_key) if memory.blobs and event.blob_key else None


def blobs_of(memory: Memory) -> Blobs:
    if memory.blobs is None:
        raise FailedPrecondition("A payload needs a blob store, and ATHENA_BLOB_URL is not set")
    return memory.blobs


async def _delete(memory: Memory, blobs: Blobs, keys: list[str]) -> None:
    if keys:
        await blobs.delete(keys)
        await memory.db.fetch(sql("blobs.deleted"), keys)
