"""One user's passages and chains, laid out for scoring all of them at once.

It holds numbers only: offsets, hashes of terms, and vectors. Text stays in Postgres.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from athena.events.kinds import EventType, Role
from athena.language.passages import attributed, spans
from athena.language.terms import term_ids
from athena.search.postings import Postings, Rows
from athena.search.vectors import Vectors

Place = tuple[str, str]  # a project and a channel

PASSAGE = np.dtype(
    [
        ("seq", np.int64),
        ("slot", np.int64),
        ("stream", np.int64),
        ("time", np.float64),
        ("start", np.int32),
        ("stop", np.int32),
        ("place", np.int32),
        ("speaker", np.int32),
        ("by_user", np.bool_),
        ("is_note", np.bool_),
    ]
)


class Passage(NamedTuple):
    start: int
    stop: int
    terms: NDArray[np.uint32]


class Entry(NamedTuple):
    """One row of the events table."""

    seq: int
    slot: int
    stream: int
    place: Place
    role: str
    type: str
    speaker: str | None
    time: float
    passages: Sequence[Passage]


class ChainEntry(NamedTuple):
    id: UUID
    place: Place
    started: float
    ended: float
    slots: Sequence[int]
    terms: NDArray[np.uint32]
    vector: NDArray[np.float32]


def passages_of(speaker: str | None, content: str) -> list[Passage]:
    return [
        Passage(start, stop, term_ids(attributed(speaker, content[start:stop])))
        for start, stop in spans(content)
    ]


def sees(sight: Place | None, place: Place) -> bool:
    return sight is None or (place[0] in ("", sight[0]) and place[1] in ("", sight[1]))


@dataclass(frozen=True, slots=True)
class View:
    """The events that one reader sees, in order of stream, then time."""

    visible: NDArray[np.bool_]  # by passage
    passages: Rows  # the visible ones, event by event
    firsts: Rows  # where each event starts among those
    events: NDArray[np.void]  # the last PASSAGE of each event's current row


class Index:
    def __init__(self) -> None:
        self.passages: NDArray[np.void] = np.zeros(0, PASSAGE)
        self.postings = Postings()
        self.vectors = Vectors()
        self.speakers: dict[str | None, int] = {None: 0}
        # A chain that is described again gets a new row, and `chain_rows` forgets the old one.
        self.chains: list[ChainEntry] = []
        self.chain_rows: dict[UUID, int] = {}
        self.chain_postings = Postings()
        self.chain_vectors = Vectors()
        self._places: dict[Place, int] = {}
        self._views: dict[Place | None, View] = {}

    @property
    def nbytes(self) -> int:
        parts = (self.postings, self.vectors, self.chain_postings, self.chain_vectors)
        return 3 * self.passages.nbytes + 2048 * len(self.chains) + sum(p.nbytes for p in parts)

    def add(self, entries: Sequence[Entry]) -> None:
        """In order of seq."""
        rows = [
            (
                entry.seq,
                entry.slot,
                entry.stream,
                entry.time,
                passage.start,
                passage.stop,
                self._places.setdefault(entry.place, len(self._places)),
                self.speakers.setdefault(entry.speaker, len(self.speakers)),
                entry.role == Role.USER,
                entry.type == EventType.NOTE,
            )
            for entry in entries
            for passage in entry.passages
        ]
        if rows:
            self.passages = np.concatenate([self.passages, np.array(rows, PASSAGE)])
            self.postings.add([passage.terms for entry in entries for passage in entry.passages])
            self._views.clear()

    def add_vectors(
        self, seqs: Sequence[int], numbers: Sequence[int], vectors: NDArray[np.float16]
    ) -> None:
        """For passage `numbers[i]` of the entry `seqs[i]`."""
        self.vectors.put(np.searchsorted(self.passages["seq"], seqs) + np.array(numbers), vectors)

    def add_chains(self, chains: Sequence[ChainEntry]) -> None:
        if not chains:
            return
        rows = np.arange(len(self.chains), len(self.chains) + len(chains))
        self.chains += chains
        self.chain_rows |= {chain.id: int(row) for chain, row in zip(chains, rows, strict=True)}
        self.chain_postings.add([chain.terms for chain in chains])
        self.chain_vectors.put(rows, np.array([chain.vector for chain in chains], np.float16))

    def view(self, sight: Place | None) -> View:
        if sight not in self._views:
            seen = np.array([sees(sight, place) for place in self._places], np.bool_)
            self._views[sight] = self._lay_out(seen[self.passages["place"]])
        return self._views[sight]

    def _lay_out(self, visible: NDArray[np.bool_]) -> View:
        rows = np.flatnonzero(visible)
        rows = rows[np.argsort(self.passages["slot"][rows], kind="stable")]
        _, firsts, counts = np.unique(
            self.passages["slot"][rows], return_index=True, return_counts=True
        )
        events = self.passages[rows[firsts + counts - 1]]
        order = np.lexsort((events["time"], events["stream"]))
        counts = counts[order]
        starts = np.cumsum(counts) - counts
        grouped = rows[np.repeat(firsts[order] - starts, counts) + np.arange(len(rows))]
        return View(visible, grouped, starts, events[order])
