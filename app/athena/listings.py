"""Every paged list. The caller must already have been admitted to the parent."""

from typing import Any

from sqlalchemy import ColumnElement, and_, literal_column, or_

from athena.storage.pages import Listing, read_name, read_number, read_time, read_uuid
from athena.storage.tables import Chain, Chains, Event, Events, Session, Sessions, User, Users

_BY_TIME = {"timestamp": read_time, "slot": read_number}
_BY_END = {"ended_at": read_time, "seq": read_number}


def _owned(parent: Any, row: Any) -> ColumnElement[bool]:
    return and_(row.owner == parent.owner)


def _current(parent: Any, event: Any) -> ColumnElement[bool]:
    return and_(_owned(parent, event), ~event.is_revision)


def _visible(session: Any, row: Any) -> ColumnElement[bool]:
    pool: ColumnElement[str] = literal_column("''")
    return and_(
        _owned(session, row),
        or_(row.project_id == session.project_id, row.project_id == pool),
        or_(row.channel == session.channel, row.channel == pool),
    )


TENANT_USERS = Listing(
    User,
    Users,
    Users,
    "tenant_id",
    lambda tenant, user: user.tenant_id == tenant.tenant_id,
    {"user_id": read_name},
    descending=False,
)
USER_SESSIONS = Listing(
    Session, Sessions, Users, "owner", _owned, {"created_at": read_time, "id": read_uuid}
)
USER_EVENTS = Listing(Event, Events, Users, "owner", _current, _BY_TIME)
USER_CHAINS = Listing(Chain, Chains, Users, "owner", _owned, _BY_END)
SESSION_EVENTS = Listing(
    Event,
    Events,
    Sessions,
    "id",
    lambda session, event: _current(session, event) & (event.stream_id == session.stream_id),
    _BY_TIME,
)
SESSION_CHAINS = Listing(Chain, Chains, Sessions, "id", _visible, _BY_END)
CHAIN_EVENTS = Listing(
    Event,
    Events,
    Chains,
    "id",
    lambda chain, event: event.chain_id == chain.id,
    _BY_TIME,
    descending=False,
)
EVENT_REVISIONS = Listing(
    Event,
    Events,
    Events,
    "id",
    lambda event, row: _owned(event, row) & (row.slot == event.slot) & (row.seq < event.seq),
    {"seq": read_number},
)
