"""What searches and contexts return."""

from datetime import datetime

import strawberry
from strawberry import Parent

from athena.context import gathering
from athena.facts import persona
from athena.search.searching import Source
from athena_graphql.fields import about, resolved
from athena_graphql.types.chains import Chain
from athena_graphql.types.events import Event
from athena_graphql.types.facts import Fact, Persona


@strawberry.type(description="One reason why a result ranks where it does.")
class Signal:
    name: str = about("Which signal it is.")
    value: float = about("What it adds to the score.")


@strawberry.type(description="One thing that a search found.")
class SearchResult:
    source: Source = about("What kind of thing it is.")
    content: str = about("Its text; for a long event, the passage that matched.")
    score: float = about("Higher is better. Scores compare within one search only.")
    similarity: float | None = about("The cosine with the query; null until it is embedded.")
    signals: list[Signal] = about("Why it ranks here. The values add up to `score`.")
    timestamp: datetime = about("When it happened.")
    event: Event | None = about("The event, if it is one.")
    chain: Chain | None = about("The chain, if it is one.")
    fact: Fact | None = about("The fact, if it is one.")


@strawberry.type(description="What an agent needs for its next turn.")
class Context:
    window: list[Event] = about("The stream's latest events, oldest first.")
    notes: list[Event] = about("The recent notes or, with a query, the relevant ones.")
    chains: list[Chain] = about("The recent active chains or, with a query, the relevant ones.")
    memories: list[SearchResult] = about("Events outside the window that match the query.")
    facts: list[Fact] = about("Facts that bear on the query; none without one.")

    @resolved("Who the user is, as far as this session sees.", Persona)
    @staticmethod
    async def persona(context: Parent[gathering.Context]) -> persona.Persona:
        return await context.persona()

    @resolved("The best of all this, as a block to paste into a prompt. Empty if nothing fits.")
    @staticmethod
    async def prompt(context: Parent[gathering.Context]) -> str:
        return (await context.prompt()).text

    @resolved("The length of `prompt`, by GPT-2's tokenizer. It never exceeds `maxTokens`.")
    @staticmethod
    async def tokens(context: Parent[gathering.Context]) -> int:
        return (await context.prompt()).tokens
