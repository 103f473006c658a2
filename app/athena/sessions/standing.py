"""For callers that hold no session, and name a user, agent, project and channel in each call.

Their writes share one standing session for each such four. Their reads need none.
"""

from dataclasses import dataclass
from uuid import UUID

from athena import limits
from athena.errors import PermissionDenied
from athena.memory import Memory
from athena.sessions.access import open_user
from athena.sessions.callers import Caller
from athena.sessions.handles import resolve_project
from athena.storage.database import Connection
from athena.storage.tables import Session, User
from athena_sql import sql

NO_STREAM = 0  # no row has it


@dataclass(frozen=True, slots=True)
class Standpoint:
    """One that a caller has been admitted to. The user may have stored nothing yet."""

    user: User
    agent_id: str
    project_id: str
    channel: str

    @property
    def names(self) -> tuple[str, str, str]:
        return self.agent_id, self.project_id, self.channel


async def open_standpoint(
    memory: Memory,
    caller: Caller,
    user_id: str | None,
    agent_id: str = "",
    project_id: str = "",
    channel: str = "",
) -> Standpoint:
    user = await open_user(memory, caller, "userId", user_id)
    agent_id = limits.identifier("agentId", agent_id or caller.agent_id or "")
    if caller.agent_id not in (None, agent_id):
        raise PermissionDenied("agentId names an agent other than the token's")
    project_id = resolve_project(memory.settings, agent_id, project_id)
    return Standpoint(user, agent_id, project_id, limits.identifier("channel", channel))


async def session_to_read(memory: Memory, at: Standpoint) -> Session:
    """It sees what a session there would, and is in no table."""
    stream_id = await memory.db.value(sql("standing.stream"), at.user.owner, *at.names)
    names = dict(zip(("agent_id", "project_id", "channel"), at.names, strict=True))
    unsaved = {"id": UUID(int=0), "stream_id": stream_id or NO_STREAM, "thread_id": ""}
    return Session.of({"owner": at.user.owner, **names, **unsaved})


async def standing_session(connection: Connection, caller: Caller, at: Standpoint) -> Session:
    """Takes the user's lock until the transaction ends, so calls that race make only one."""
    caller.check_may_write()
    owner = await connection.fetchval(sql("users.ensure"), at.user.tenant_id, at.user.user_id)
    stream_id = await connection.fetchval(sql("standing.stream"), owner, *at.names)
    if row := await connection.fetchrow(sql("standing.session"), owner, stream_id):
        return Session.of(row)
    [row] = await connection.fetch(sql("sessions.create"), owner, *at.names, "", {})
    await connection.execute(sql("standing.mark"), row["id"])
    return Session.of(row)


async def standing_session_id(memory: Memory, caller: Caller, at: Standpoint) -> str:
    async with memory.db.transaction() as connection:
        return str((await standing_session(connection, caller, at)).id)
