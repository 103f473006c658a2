"""One user's claims, laid out so that any reader's facts are at hand.

Like the search index it holds no text: ids, times, hashes of terms, and vectors.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

import asyncpg
import numpy as np
from numpy.typing import NDArray

from athena.facts.claims import Relation, Stance
from athena.facts.names import entity_key
from athena.facts.validity import Saying, Standing, standings
from athena.language.terms import is_telling, term_ids
from athena.search.columns import Columns
from athena.search.index import Place, sees
from athena.search.vectors import Vectors

RELATIONS = list(Relation)
SAYING_BYTES = 700


class FactColumns(Columns):
    subject: NDArray[np.intp]
    object: NDArray[np.intp]
    relation: NDArray[np.intp]
    in_graph: NDArray[np.bool_]  # a traversal has come upon it


class EntityColumns(Columns):
    terms: NDArray[np.intp]  # how many its name has
    walked: NDArray[np.bool_]  # all its facts have `in_graph`


@dataclass(slots=True)
class Page:
    """The facts as one reader has them, by row."""

    standings: dict[int, Standing] = field(default_factory=dict)
    confidence: NDArray[np.float32] = field(default_factory=lambda: np.zeros(0, np.float32))
    holds: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, np.bool_))
    # By the slot of a statement, the facts that replaced it.
    successors: defaultdict[int, dict[UUID, list[int]]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    persona: list[UUID] | None = None
    stale: set[UUID] = field(default_factory=set)  # matters with claims that it hasn't taken in


class Book:
    def __init__(self) -> None:
        self.version = 0
        self.facts, self.entities, self.vectors = FactColumns(), EntityColumns(), Vectors()
        self.fact_ids: list[UUID] = []
        self.fact_rows: dict[UUID, int] = {}
        self.entity_ids: list[UUID] = []
        self.entity_rows: dict[UUID, int] = {}
        self.user: int | None = None
        self.entities_by_term: defaultdict[int, list[int]] = defaultdict(list)
        self.entities_by_key: dict[int, int] = {}
        self._sayings: defaultdict[UUID, list[Saying]] = defaultdict(list)
        self._count = 0
        self._pages: dict[Place | None, Page] = {}

    @property
    def nbytes(self) -> int:
        return SAYING_BYTES * (1 + self._count * (1 + len(self._pages))) + self.vectors.nbytes

    def add(self, claims: Sequence[asyncpg.Record]) -> None:
        facts: list[tuple[int, int, int, bool]] = []
        entities: list[tuple[int, bool]] = []
        for claim in claims:
            self._sayings[claim["matter"]].append(Saying.of(claim))
            if claim["stance"] != Stance.DENIES and claim["fact_id"] not in self.fact_rows:
                self.fact_rows[claim["fact_id"]] = len(self.fact_ids)
                self.fact_ids.append(claim["fact_id"])
                subject = self._entity(claim["subject_id"], claim["subject_name"], entities)
                object = self._entity(claim["object_id"], claim["object_name"], entities)
                # Its edge was written with it, so what has been walked need not be walked again.
                facts.append(
                    (subject, object, RELATIONS.index(claim["relation"]), self.version > 0)
                )
        self.facts.extend(facts)
        self.entities.extend(entities)
        self._count += len(claims)
        for page in self._pages.values():
            page.stale.update(claim["matter"] for claim in claims)

    def page(self, sight: Place | None) -> Page:
        if sight not in self._pages:
            self._pages[sight] = Page(stale=set(self._sayings))
        page = self._pages[sight]
        if page.stale:
            more = (0, len(self.facts) - len(page.holds))
            page.confidence, page.holds = np.pad(page.confidence, more), np.pad(page.holds, more)
            for matter in page.stale:
                self._take_in(page, matter, sight)
            page.stale, page.persona = set(), None
        return page

    def _take_in(self, page: Page, matter: UUID, sight: Place | None) -> None:
        seen = (saying for saying in self._sayings[matter] if sees(sight, saying.place))
        found = {self.fact_rows[id]: standing for id, standing in standings(seen).items()}
        current = [row for row, standing in found.items() if standing.holds]
        for row, standing in found.items():
            page.standings[row] = standing
            page.confidence[row], page.holds[row] = standing.confidence, standing.holds
        if len(found) > 1:
            for standing in sorted(found.values(), key=lambda standing: standing.holds):
                for slot in standing.slots:
                    page.successors[slot][matter] = [] if standing.holds else current

    def _entity(self, id: UUID, name: str, added: list[tuple[int, bool]]) -> int:
        if id not in self.entity_rows:
            row = self.entity_rows[id] = len(self.entity_ids)
            self.entity_ids.append(id)
            every = term_ids(name)
            terms = set(every[is_telling(every)].tolist())
            for term in terms:
                self.entities_by_term[term].append(row)
            added.append((len(terms), False))
            if name:
                self.entities_by_key[key_id(name)] = row
            else:
                self.user = row
        return self.entity_rows[id]


def key_id(name: str) -> int:
    return zlib.crc32(entity_key(name).encode())
