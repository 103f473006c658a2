"""Stores one file's entries in batches. Each has a key, which makes the import safe to repeat."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

import asyncpg

from athena import limits
from athena.errors import FailedPrecondition, InvalidArgument, ResourceExhausted, Unavailable
from athena.events.kinds import StoreOutcome
from athena.events.writing import NewEvent, checked_write, store_events
from athena.memory import Memory
from athena.sessions.callers import Caller
from athena.sessions.handles import resolve_project
from athena_server.importing.entries import Bad, Entry, Json, Skipped, Thread, digest
from athena_server.importing.reading import read
from athena_server.importing.report import Report
from athena_server.importing.survey import Survey, row_number
from athena_sql import sql

BATCH_CHARS = 4 * limits.MIB
TITLE_CHARS = 1000
REFUSALS = (InvalidArgument, ResourceExhausted, FailedPrecondition)


@dataclass(frozen=True, slots=True)
class Destination:
    caller: Caller
    agent: str
    project: str
    channel: str
    dry_run: bool


class _Stream(NamedTuple):
    agent: str
    project: str
    channel: str
    thread: str


class _Write(NamedTuple):
    position: str
    stream: _Stream
    title: str
    event: NewEvent
    checked: Json
    own_key: bool  # the file gave it, so other content under it is a fault


class Storer:
    def __init__(self, memory: Memory, to: Destination, survey: Survey, report: Report) -> None:
        self._memory, self._to, self._survey, self._report = memory, to, survey, report
        self._user = to.caller.tenant_id, to.caller.user_id
        self._path: Path = survey.file.path
        self._times = survey.first_times
        self._marks: dict[str, str] = {}
        self._repeats: Counter[int] = Counter()
        self._sessions: dict[_Stream, UUID] = {}
        self._rehearsed: dict[str, str] = {}

    async def run(self, advance: Callable[[int], None]) -> None:
        self._marks = self._survey.marks(await self._fetch("files"))
        batch, chars = [], 0
        for placed in read(self._survey.file):
            item = placed.item
            if isinstance(item, Skipped):
                self._report.skipped[item.reason] += item.count
            elif isinstance(item, Bad):
                self._fault(placed.position, item.cause)
            else:
                try:
                    batch.append(self._write(placed.position, item))
                except REFUSALS as error:
                    self._fault(placed.position, error)
                    advance(1)
                chars += len(item.event.content or "") + len(item.event.payload or "")
            if len(batch) == limits.BATCH_EVENTS or chars >= BATCH_CHARS:
                await self._flush(batch)
                advance(len(batch))
                batch, chars = [], 0
        await self._flush(batch)
        advance(len(batch))
        if self._sessions and not self._to.dry_run:
            await self._close_topics()

    def _write(self, position: str, entry: Entry) -> _Write:
        thread, event, identity = entry.thread, entry.event, entry.identity
        if identity is None:
            row = row_number(entry)
            self._repeats[row] += 1
            identity = digest(self._marks.get("import_file"), row, self._repeats[row])
        # With no time of its own it takes its neighbour's, and arrival keeps the two in order.
        if time := event.timestamp or self._times.get(thread):
            self._times[thread] = time
        key = event.idempotency_key or f"import:{identity}"
        keyed = replace(event, timestamp=time, idempotency_key=key)
        own_key = bool(event.idempotency_key)
        if event.payload and self._memory.blobs is None:
            raise FailedPrecondition("a payload needs a blob store: set ATHENA_BLOB_URL")
        stream = self._stream(thread)
        return _Write(position, stream, thread.title, keyed, checked_write(keyed), own_key)

    def _stream(self, thread: Thread) -> _Stream:
        id = thread.id
        if thread.unnamed:
            id = f"import:{digest(self._marks.get('import_file'), id)[:16]}"
        agent = limits.identifier("agentId", thread.agent or self._to.agent)
        return _Stream(
            agent,
            resolve_project(self._memory.settings, agent, thread.project or self._to.project),
            limits.identifier("channel", thread.channel or self._to.channel),
            limits.identifier("threadId", id),
        )

    async def _flush(self, batch: list[_Write]) -> None:
        """Looks before it writes, so that no session is made for what is already there."""
        keys = [write.event.idempotency_key or "" for write in batch]
        known = {row["key"]: row["fingerprint"] for row in await self._fetch("receipts", keys)}
        new: defaultdict[_Stream, list[_Write]] = defaultdict(list)
        for key, write in zip(keys, batch, strict=True):
            earlier = known.get(key) or self._rehearsed.get(key)
            if earlier is None:
                new[write.stream].append(write)
                (self._rehearsed if self._to.dry_run else known)[key] = write.checked["fingerprint"]
            elif write.own_key and earlier != write.checked["fingerprint"]:
                self._fault(write.position, "idempotencyKey was used before, with other content")
            else:
                self._report.already_there += 1
        for stream in await self._find_sessions({write.stream for write in batch}):
            self._report.paused += len(new.pop(stream, ()))
        if self._to.dry_run:
            self._report.stored += sum(map(len, new.values()))
        elif new:
            await self._make_sessions([writes[0] for writes in new.values()])
            self._count(await self._store(new))

    async def _find_sessions(self, wanted: Iterable[_Stream]) -> list[_Stream]:
        """Returns the streams that are paused."""
        streams = list(wanted)
        columns = ([each[n] for each in streams] for n in range(len(_Stream._fields)))
        rows = await self._fetch("streams", *columns, self._marks.get("import_file"))
        found = dict(zip(streams, rows, strict=True))
        self._sessions |= {stream: row["id"] for stream, row in found.items() if row["id"]}
        return [stream for stream, row in found.items() if row["paused"]]

    async def _make_sessions(self, firsts: list[_Write]) -> None:
        missing = {w.stream: self._metadata(w) for w in firsts if w.stream not in self._sessions}
        if not missing:
            return
        async with self._memory.db.transaction() as connection:
            owner = await connection.fetchval(sql("users.ensure"), *self._user)
            values = [(owner, *stream, metadata) for stream, metadata in missing.items()]
            rows = await connection.fetchmany(sql("sessions.create"), values)
        self._sessions |= {stream: row["id"] for stream, row in zip(missing, rows, strict=True)}

    def _metadata(self, write: _Write) -> dict[str, str]:
        title = {"title": write.title[:TITLE_CHARS]} if write.title else {}
        return limits.metadata(
            "metadata", {"imported_from": self._path.name, **title, **self._marks}
        )

    async def _store(self, new: dict[_Stream, list[_Write]]) -> Counter[str]:
        """One commit for all the threads, since each commit waits its turn with the workers."""
        outcomes: Counter[str] = Counter()
        together = {}
        for stream, writes in new.items():
            session = str(self._sessions[stream])
            if any(write.event.payload for write in writes):
                events = [write.event for write in writes]
                results = await store_events(self._memory, self._to.caller, session, events)
                outcomes.update(result.outcome for result in results)
            else:
                together[session] = [write.checked for write in writes]
        try:
            rows = await self._fetch("append", list(together.items()))
        except (asyncpg.NoDataFoundError, asyncpg.InvalidParameterValueError):
            rows = None
        if rows is None or (together and not rows):
            raise Unavailable("A session, a key or the user changed meanwhile; import again")
        self._memory.feed.changed()
        return outcomes + Counter({row["outcome"]: row["count"] for row in rows})

    def _count(self, outcomes: Counter[str]) -> None:
        self._report.paused += outcomes[StoreOutcome.PAUSED]
        self._report.already_there += outcomes[StoreOutcome.DUPLICATE]
        self._report.stored += outcomes[StoreOutcome.STORED] + outcomes[StoreOutcome.COALESCED]

    async def _close_topics(self) -> None:
        """At the end, because a file may return to any thread, and in one commit for all."""
        async with self._memory.db.transaction() as connection:
            owner = await connection.fetchval(sql("importing.make_due"), *self._user)
            sessions = list(self._sessions.values())
            await connection.execute(sql("importing.close_topics"), owner, sessions)

    async def _fetch(self, query: str, *arguments: object) -> list[Json]:
        rows = await self._memory.db.fetch(sql(f"importing.{query}"), *self._user, *arguments)
        return [dict(row) for row in rows]

    def _fault(self, position: str, cause: object) -> None:
        self._report.fault(f"{self._path}, {position}: {cause}")
