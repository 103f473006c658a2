"""Short-term memory."""

from datetime import datetime

import strawberry
from strawberry import Parent

from athena import listings, lookups
from athena.events import payloads
from athena.events.kinds import EventType, Role, StoreOutcome
from athena.storage import tables
from athena.storage.pages import PageRequest
from athena_graphql.fields import After, First, about, resolved
from athena_graphql.request import Info
from athena_graphql.scalars import Metadata
from athena_graphql.types.connections import ChainRef, EventConnection, Paged, SessionRef

Stored = Parent[tables.Event]


@strawberry.type(description="Something that was said or done.")
class Event:
    id: strawberry.ID = about("It stays the same when the event is coalesced.")
    role: Role = about("Who it comes from.")
    type: EventType = about("What it is.")
    content: str = about("Its whole text.")
    speaker: str | None = about("Who said it, where several people share a conversation.")
    meta: Metadata = about("As it was sent.", name="metadata")
    timestamp: datetime = about("When it happened.")
    recorded_at: datetime = about("When Athena stored it.")
    coalesced_count: int = about("How many writes it stands for, from 1.")
    blob_mime_type: str | None = about("Its payload's media type.")

    @resolved("Where its payload lies in the blob store.")
    @staticmethod
    def blob_uri(event: Stored, info: Info) -> str | None:
        return payloads.uri_of(info.context.memory, event)

    @resolved("Where a client downloads its payload, with its token.")
    @staticmethod
    def blob_url(event: Stored, info: Info) -> str | None:
        return f"{info.context.base_url()}/payloads/{event.id}" if event.blob_key else None

    @resolved("The session that stored it.", SessionRef)
    @staticmethod
    async def session(event: Stored, info: Info) -> tables.Session | None:
        return await info.context.load(lookups.sessions, key=event.session_id)

    @resolved("What coalescing replaced, newest first.", EventConnection)
    @staticmethod
    def revisions(event: Stored, first: First = 50, after: After = None) -> Paged:
        return Paged(PageRequest(listings.EVENT_REVISIONS, first, after), event.id)

    @resolved(
        "Its chain. Null for notes, small talk, and a topic that is still open.",
        ChainRef | None,
    )
    @staticmethod
    async def chain(event: Stored, info: Info) -> tables.Chain | None:
        return (
            await info.context.load(lookups.chains, key=event.chain_id) if event.chain_id else None
        )


@strawberry.type(description="The answer to one write.")
class StoreResult:
    outcome: StoreOutcome = about("What the write did.")
    events: list[Event] = about("What it stored: the earlier events for DUPLICATE, none if PAUSED.")
