"""The only ways from a caller to a memory. Someone else's id reads as not found."""

from dataclasses import dataclass
from uuid import UUID

import asyncpg

from athena import limits
from athena.errors import NotFound
from athena.memory import Memory
from athena.sessions.callers import Caller, Whose
from athena.storage.tables import Chain, Event, Fact, Session, User
from athena_sql import sql

NOBODY = 0  # the owner of a user who has stored nothing; no row has it


@dataclass(frozen=True, slots=True)
class Reader:
    """A user's memory as one session sees it or, without a session, all of it."""

    user: User
    session: Session | None = None

    @property
    def sight(self) -> tuple[str, str] | None:
        return (self.session.project_id, self.session.channel) if self.session else None


def admit(memory: Memory, caller: Caller, user_id: str | None = None) -> None:
    """Every call passes here once: a long connection may outlive its token."""
    caller.check_fresh()
    memory.rates.charge(caller.tenant_id, user_id or caller.user_id)


async def open_user(memory: Memory, caller: Caller, field: str, user_id: str | None) -> User:
    user_id = caller.user_named(field, user_id)
    admit(memory, caller, user_id)
    row = await memory.db.row(sql("users.find"), caller.tenant_id, user_id)
    return User.of(row) if row else unknown_user(caller.tenant_id, user_id)


def unknown_user(tenant_id: str, user_id: str) -> User:
    marks = dict.fromkeys(User.model_fields, 0)
    return User.of(marks | {"owner": NOBODY, "tenant_id": tenant_id, "user_id": user_id})


async def find_session(memory: Memory, caller: Caller, id: str) -> Session | None:
    row = await _find(memory, caller, "sessions.with_user", "id", id)
    return Session.of(row) if row else None


async def find_event(memory: Memory, caller: Caller, id: str) -> Event | None:
    row = await _find(memory, caller, "events.with_user", "id", id)
    return Event.of(row) if row else None


async def find_chain(memory: Memory, caller: Caller, id: str) -> Chain | None:
    row = await _find(memory, caller, "chains.with_user", "id", id)
    return Chain.of(row) if row else None


async def find_fact(memory: Memory, caller: Caller, id: str) -> Fact | None:
    row = await _find(memory, caller, "facts.with_user", "id", id)
    return Fact.of(row) if row else None


async def open_session(memory: Memory, caller: Caller, session_id: str) -> tuple[User, Session]:
    row = await _find(memory, caller, "sessions.with_user", "sessionId", session_id)
    if row is None:
        raise no_session()
    return User.of(row), Session.of(row)


async def session_to_write(memory: Memory, caller: Caller, session_id: str) -> tuple[int, UUID]:
    """Its owner and id, mostly from a cache. The write itself checks that the session is there."""
    caller.check_may_write()
    id = uuid_of("sessionId", session_id)
    whose = memory.session_owners.get(id) if id else None
    if id and whose and caller.reaches(whose.tenant_id, whose.user_id, whose.agent_id):
        admit(memory, caller, whose.user_id)
        return whose.owner, id
    user, session = await open_session(memory, caller, session_id)
    whose = Whose(user.owner, user.tenant_id, user.user_id, session.agent_id)
    memory.session_owners[session.id] = whose
    return user.owner, session.id


def no_session() -> NotFound:
    return NotFound("sessionId names no session")


async def _find(
    memory: Memory, caller: Caller, query: str, field: str, id: str
) -> asyncpg.Record | None:
    row = await memory.db.row(sql(query), uuid_of(field, id))
    if row and caller.reaches(row["tenant_id"], row["user_id"], row.get("agent_id")):
        admit(memory, caller, row["user_id"])
        return row
    admit(memory, caller)
    return None


def uuid_of(field: str, text: str) -> UUID | None:
    try:
        return UUID(limits.identifier(field, text))
    except ValueError:
        return None
