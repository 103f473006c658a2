"""Sessions and users."""

from datetime import datetime

import strawberry
from strawberry import Parent

from athena import listings, lookups
from athena.chains import overview
from athena.events.kinds import EventType
from athena.facts import graph as walking
from athena.facts import persona
from athena.sessions import access
from athena.storage import tables
from athena.storage.pages import Filters, PageRequest
from athena_graphql.fields import After, First, about, resolved
from athena_graphql.request import Info
from athena_graphql.scalars import Metadata
from athena_graphql.types.chains import HeatMetrics, Topic
from athena_graphql.types.connections import (
    ChainConnection,
    EventConnection,
    FactConnection,
    Paged,
    SessionConnection,
    UserRef,
)
from athena_graphql.types.facts import Graph, Persona

Handle = Parent[tables.Session]
Owner = Parent[tables.User]
Reader = Parent[tables.User | tables.Session]


class Overview:
    """The fields that a session and a user share."""

    @staticmethod
    async def topics(reader: Reader, info: Info, limit: int = 20) -> list[overview.Topic]:
        return await overview.topics(info.context.memory, reader, limit)

    @staticmethod
    async def heat(reader: Reader, info: Info) -> overview.HeatMetrics:
        return await overview.heat_metrics(info.context.memory, reader)


@strawberry.type(description="A handle on a user's memory, for one agent, project and chat.")
class Session:
    id: strawberry.ID = about("Pass it as `sessionId`.")
    agent_id: str = about("The agent that it writes for.")
    project_id: str = about("Its project, after `@auto` is resolved; empty for the global pool.")
    channel: str = about("Its channel; empty for the shared one.")
    thread_id: str = about("Its chat, where a user has several.")
    meta: Metadata = about("As it was sent.", name="metadata")
    created_at: datetime = about("When it was created.")
    updated_at: datetime = about("When it last wrote.")
    topics: list[Topic] = about(
        "The subjects of the chains that it sees, most frequent first.", resolver=Overview.topics
    )
    heat: HeatMetrics = about("The heat of the chains that it sees.", resolver=Overview.heat)

    @resolved("Whose memory it is.", UserRef)
    @staticmethod
    async def user(session: Handle, info: Info) -> tables.User | None:
        return await info.context.load(lookups.users, key=session.owner)

    @resolved("Until when its writes are paused, if they are.")
    @staticmethod
    async def paused_until(session: Handle, info: Info) -> datetime | None:
        return await info.context.load(lookups.paused_until, key=session.id)

    @resolved("Its stream, newest first.", EventConnection)
    @staticmethod
    def events(session: Handle, first: First = 50, after: After = None) -> Paged:
        return Paged(PageRequest(listings.SESSION_EVENTS, first, after), session.id)

    @resolved("The chains that it sees, newest first.", ChainConnection)
    @staticmethod
    def chains(session: Handle, first: First = 50, after: After = None) -> Paged:
        return Paged(PageRequest(listings.SESSION_CHAINS, first, after), session.id)


@strawberry.type(description="One user's whole memory, across agents, projects and channels.")
class User:
    user_id: str = about("As the token or the session named it.", name="id")
    topics: list[Topic] = about(
        "The subjects of their chains, most frequent first.", resolver=Overview.topics
    )
    heat: HeatMetrics = about("The heat of their chains.", resolver=Overview.heat)

    @resolved("Pending analysis. At 0, all that was written has been read.")
    @staticmethod
    async def backlog(user: Owner, info: Info) -> int:
        return await info.context.load(lookups.backlogs, key=user.owner)

    @resolved("Their sessions, newest first.", SessionConnection)
    @staticmethod
    def sessions(user: Owner, first: First = 50, after: After = None) -> Paged:
        return Paged(PageRequest(listings.USER_SESSIONS, first, after), user.owner)

    @resolved(
        "Their events, newest first. `projectId` keeps that project's alone.",
        EventConnection,
    )
    @staticmethod
    def events(
        user: Owner,
        first: First = 50,
        after: After = None,
        types: list[EventType] | None = None,
        project_id: str | None = None,
    ) -> Paged:
        filters: Filters = () if types is None else (("type", tuple(types)),)
        if project_id is not None:
            filters += (("project_id", (project_id,)),)
        return Paged(PageRequest(listings.USER_EVENTS, first, after, filters), user.owner)

    @resolved("Their chains, newest first.", ChainConnection)
    @staticmethod
    def chains(
        user: Owner,
        first: First = 50,
        after: After = None,
        status: tables.ChainStatus | None = None,
    ) -> Paged:
        filters: Filters = (("status", (status,)),) if status else ()
        return Paged(PageRequest(listings.USER_CHAINS, first, after, filters), user.owner)

    @resolved(
        "Their facts, newest first: those that hold now, or held at `asOf`. `includeEnded` adds "
        "those that had ended by then.",
        FactConnection,
    )
    @staticmethod
    def facts(
        user: Owner,
        first: First = 50,
        after: After = None,
        as_of: datetime | None = None,
        include_ended: bool = False,
    ) -> Paged:
        return Paged(listings.user_facts(first, after, as_of, include_ended), user.owner)

    @resolved(
        "Their current facts, all of them or within `depth` hops of an entity's name or id. "
        "`limit` bounds both facts and entities.",
        Graph,
    )
    @staticmethod
    async def graph(
        user: Owner, info: Info, around: str | None = None, depth: int = 2, limit: int = 200
    ) -> walking.Graph:
        return await walking.graph(info.context.memory.db, user, around, depth, limit)

    @resolved("Who they are.", Persona)
    @staticmethod
    async def persona(user: Owner, info: Info) -> persona.Persona:
        return await persona.persona(info.context.memory, access.Reader(user))
