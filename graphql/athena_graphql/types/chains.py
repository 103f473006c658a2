"""Mid-term memory."""

from datetime import UTC, datetime

import strawberry
from strawberry import Parent

from athena import listings
from athena.chains import heat
from athena.storage import tables
from athena.storage.pages import PageRequest
from athena_graphql.fields import After, First, about, resolved
from athena_graphql.scalars import Metadata
from athena_graphql.types.connections import EventConnection, Paged

Stored = Parent[tables.Chain]


@strawberry.type(description="How alive a chain is, and why.")
class Heat:
    score: float = about("From 0 to 1, as of now. It falls while the chain is idle.")
    importance: float = about("Its lasting value, from 0 to 1.")
    density: float = about("How much work it shows, from 0 to 1.")
    recall_strength: float = about("From 1. Each spaced recall slows the cooling.")
    last_recalled_at: datetime | None = about("When a session's search last returned it.")


@strawberry.type(description="Events on one topic.")
class Chain:
    id: strawberry.ID = about("It stays the same when later segments merge into it.")
    project_id: str = about("Its project; empty for the global pool.")
    channel: str = about("Its channel; empty for the shared one.")
    topic: str = about("What it is about, in a few words.")
    summary: str = about("What it says, with names, numbers and decisions.")
    entities: list[str] = about("The people, places and things that it names.")
    meta: Metadata = about("The metadata that its events agree on.", name="metadata")
    status: tables.ChainStatus = about("Whether it has gone cold.")
    promoted: bool = about("Whether it was hot enough for long-term memory.")
    quality_score: float = about("How well its events hold together, from 0 to 1.")
    started_at: datetime = about("The time of its first event.")
    ended_at: datetime = about("The time of its last event.")

    @resolved("Its heat as of now.", Heat)
    @staticmethod
    def heat(chain: Stored) -> heat.Heat:
        return heat.heat(chain, datetime.now(UTC))

    @resolved("Its events, oldest first.", EventConnection)
    @staticmethod
    def events(chain: Stored, first: First = 50, after: After = None) -> Paged:
        return Paged(PageRequest(listings.CHAIN_EVENTS, first, after), chain.id)


@strawberry.type(description="Chains on one subject.")
class Topic:
    topic: str = about("The topic of the latest of them.")
    confidence: float = about("Their mean quality.")
    frequency: int = about("How many there are.")
    last_mentioned: datetime = about("When the latest ended.")


@strawberry.type(description="The heat of many chains.")
class HeatMetrics:
    overall_heat: float = about("The mean heat of the active chains.")
    breakdown: Heat = about("The means of its parts, and the latest recall.")
    total_interactions: int = about("The number of user messages.")
    last_activity: datetime | None = about("The time of the latest event.")
