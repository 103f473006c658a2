"""Input types. Each has the fields of the dataclass that `athena` takes."""

from datetime import datetime

import strawberry

from athena.events.kinds import EventType, Role
from athena.facts.claims import Relation
from athena.search.searching import Source
from athena_graphql.fields import about, optional
from athena_graphql.scalars import Base64, Metadata

_KEY = "Makes a retry safe: the same key gives DUPLICATE, and the first call's events."
_TIME = "When it happened; now by default. Set it to backfill a history."


@strawberry.input(description="Sessions with the same values write to one stream.")
class SessionInput:
    user_id: str | None = optional("The token's user by default. A service token must name one.")
    agent_id: str | None = optional("The agent that writes.")
    project_id: str | None = optional(
        "It then sees this project and the global pool. `@auto` is the agent's default project."
    )
    channel: str | None = optional("It then sees this channel and the shared one.")
    thread_id: str | None = optional("One chat, where a user has several.")
    metadata: Metadata | None = optional("Kept with the session.")


@strawberry.input(description="A user's message and the agent's reply.")
class InteractionInput:
    user_message: str = about("What the user said.")
    agent_response: str | None = optional("What the agent replied.")
    metadata: Metadata | None = optional("Kept with both events.")
    timestamp: datetime | None = optional(_TIME)
    idempotency_key: str | None = optional(_KEY)


@strawberry.input(description="One event.")
class EventInput:
    type: EventType = about("What it is.")
    role: Role = about("Who it comes from.", default=Role.SYSTEM)
    content: str | None = optional("Its text, up to 1 MiB.")
    speaker: str | None = optional("Who said it, where several people share a conversation.")
    metadata: Metadata | None = optional(
        "`execution_id`, `step_id`, `workflow_id` and `origin_service` shape chains."
    )
    timestamp: datetime | None = optional(_TIME)
    payload: Base64 | None = optional("A file of up to 16 MiB, kept in the blob store.")
    mime_type: str | None = optional("The payload's media type, which it needs.")
    idempotency_key: str | None = optional(_KEY)


@strawberry.input(description="A fact to state outright.")
class FactInput:
    subject: str | None = optional("Who or what it is about; the user by default.")
    relation: Relation = about("How the subject stands to the object.")
    object: str = about("Its other end, in up to 256 characters.")
    valid_from: datetime | None = optional("Since when it holds; now by default.")
    replaces: strawberry.ID | None = optional("A fact that this one ends.")


@strawberry.input(description="What to look for, and where.")
class SearchInput:
    query: str = about("A question, or some words.")
    session_id: strawberry.ID | None = optional("Searches what this session sees.")
    user_id: str | None = optional(
        "Without a session: all of this user's memory. The token's user by default."
    )
    limit: int = about("How many results, up to 500.", default=10)
    sources: list[Source] | None = optional("The kinds of result; all by default.")
    similarity_threshold: float | None = optional(
        "The lowest cosine, from -1 to 1. It leaves out what isn't embedded yet."
    )
    filter: Metadata | None = optional(
        "Only events with all of this metadata, and chains that hold such an event."
    )
    since: datetime | None = optional("Only results with this timestamp or a later one.")
    until: datetime | None = optional("Only results with this timestamp or an earlier one.")
    recall: bool = about("False only looks, and heats no chain.", default=True)
