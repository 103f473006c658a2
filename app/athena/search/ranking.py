"""Scores every event and chain that a reader sees, by meaning and by words together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from athena.search.index import Index, Place, sees
from athena.search.postings import Floats

WEIGHTS = {"meaning": 0.7, "words": 1.0}


class Signal(NamedTuple):
    name: str
    value: float


@dataclass(frozen=True, slots=True)
class Query:
    terms: Sequence[int]
    vector: Floats | None
    sight: Place | None
    events: int  # how many are wanted
    chains: int


@dataclass(frozen=True, slots=True)
class Hit:
    signals: list[Signal]
    similarity: float | None
    seq: int = 0
    span: tuple[int, int] = (0, 0)
    chain_id: UUID | None = None

    @property
    def score(self) -> float:
        return sum(signal.value for signal in self.signals)


def rank(index: Index, query: Query) -> list[Hit]:
    return sorted(_events(index, query) + _chains(index, query), key=lambda hit: -hit.score)


def _events(index: Index, query: Query) -> list[Hit]:
    view = index.view(query.sight)
    if not query.events or not len(view.events):
        return []
    cosines = index.vectors.cosines(query.vector, len(index.passages))[view.passages]
    signals = _signals(cosines, index.postings.bm25(query.terms, view.visible)[view.passages])
    scores = signals["meaning"] + signals["words"]
    bounds = [*view.firsts, len(scores)]
    hits = []
    for event in np.argsort(-np.maximum.reduceat(scores, view.firsts))[: query.events]:
        best = bounds[event] + int(np.argmax(scores[bounds[event] : bounds[event + 1]]))
        passage = index.passages[view.passages[best]]
        span = int(passage["start"]), int(passage["stop"])
        hits.append(Hit(*_explain(signals, cosines, best), int(passage["seq"]), span))
    return hits


def _chains(index: Index, query: Query) -> list[Hit]:
    rows = [row for row in index.chain_rows.values() if sees(query.sight, index.chains[row].place)]
    if not query.chains or not rows:
        return []
    visible: NDArray[np.bool_] = np.zeros(len(index.chains), np.bool_)
    visible[rows] = True
    cosines = index.chain_vectors.cosines(query.vector, len(index.chains))[rows]
    signals = _signals(cosines, index.chain_postings.bm25(query.terms, visible)[rows])
    return [
        Hit(*_explain(signals, cosines, best), chain_id=index.chains[rows[best]].id)
        for best in np.argsort(-signals["meaning"] - signals["words"])[: query.chains]
    ]


def _signals(cosines: Floats, bm25: Floats) -> dict[str, Floats]:
    return {
        "meaning": WEIGHTS["meaning"] * _standardised(cosines),
        "words": WEIGHTS["words"] * _standardised(bm25),
    }


def _standardised(values: Floats) -> Floats:
    known = values[~np.isnan(values)]
    if not len(known):
        return np.zeros_like(values)
    scaled: Floats = np.nan_to_num((values - known.mean()) / (known.std() or 1))
    return scaled


def _explain(
    signals: dict[str, Floats], cosines: Floats, row: int
) -> tuple[list[Signal], float | None]:
    similarity = None if np.isnan(cosines[row]) else float(cosines[row])
    return [Signal(name, float(values[row])) for name, values in signals.items()], similarity
