"""Who the user is, from the facts about them that hold now."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest
from uuid import UUID

import numpy as np

from athena.facts.book import RELATIONS, Book, Page
from athena.facts.claims import Relation
from athena.facts.seeing import seen_facts
from athena.facts.wording import WORDINGS, predicate, sentence
from athena.memory import Memory
from athena.sessions.access import Reader
from athena.storage.tables import SeenFact

FACTS = 30
SUMMARY_OBJECTS = 5  # for each relation
INTERESTS = (Relation.LIKES, Relation.EXPRESSED_INTEREST)


@dataclass(frozen=True, slots=True)
class Persona:
    summary: str
    interests: list[str]
    facts: list[SeenFact]


async def persona(memory: Memory, reader: Reader) -> Persona:
    async with memory.books.open(reader.user) as book:
        page = book.page(reader.sight)
        if page.persona is None:
            page.persona = _most_telling(book, page)
        standings = {id: page.standings[book.fact_rows[id]] for id in page.persona}
    facts = list((await seen_facts(memory, reader, standings)).values())
    objects = defaultdict(list)
    for fact in facts:
        objects[fact.relation].append(fact.object.name)
    sentences = [sentence("", [predicate(r, o[:SUMMARY_OBJECTS])]) for r, o in objects.items()]
    interests = dict.fromkeys(fact.object.name for fact in facts if fact.relation in INTERESTS)
    return Persona(" ".join(sentences), list(interests), facts)


def _most_telling(book: Book, page: Page) -> list[UUID]:
    """Relations take turns, so that many likes don't crowd out a home or a job."""

    def worth(row: int) -> tuple[object, ...]:
        standing = page.standings[row]
        return len(standing.slots) * standing.confidence, standing.valid_from, book.fact_ids[row]

    own = page.holds & (book.facts.subject == book.user)
    queues = [
        np.flatnonzero(own & (book.facts.relation == RELATIONS.index(relation))).tolist()
        for relation in WORDINGS
    ]
    turns = zip_longest(*(sorted(rows, key=worth, reverse=True)[:FACTS] for rows in queues))
    return [book.fact_ids[row] for turn in turns for row in turn if row is not None][:FACTS]
