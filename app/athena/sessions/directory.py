"""The users that a caller may list."""

from athena.listings import TENANT_USERS
from athena.memory import Memory
from athena.sessions.access import admit
from athena.sessions.callers import Caller
from athena.storage.pages import PageRequest
from athena.storage.tables import User


def list_users(
    memory: Memory, caller: Caller, first: int, after: str | None
) -> tuple[PageRequest[User], str]:
    """The page to read, and its parent. A user token lists its own user alone."""
    admit(memory, caller)
    filters = (("user_id", (caller.user_id,)),) if caller.user_id else ()
    return PageRequest(TENANT_USERS, first, after, filters), caller.tenant_id
