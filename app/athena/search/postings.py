"""An inverted index that grows at its end.

A block holds the sorted keys `term << 32 | row`, and how often each occurs. Adding rows makes a new
block, and blocks of like size merge, so a lookup is a few binary searches.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]

BM25_SATURATION = 1.2
BM25_LENGTH_WEIGHT = 0.75


class Postings:
    def __init__(self) -> None:
        self.lengths: Floats = np.zeros(0, np.float32)
        self._blocks: list[tuple[NDArray[np.uint64], Floats]] = []

    @property
    def nbytes(self) -> int:
        return sum(keys.nbytes + counts.nbytes for keys, counts in self._blocks)

    def add(self, texts: Sequence[NDArray[np.uint32]]) -> None:
        if not texts:
            return
        lengths = [len(terms) for terms in texts]
        first = len(self.lengths)
        rows = np.repeat(np.arange(first, first + len(texts), dtype=np.uint64), lengths)
        terms = np.concatenate(texts).astype(np.uint64)
        keys, times = np.unique(terms << np.uint64(32) | rows, return_counts=True)
        counts = times.astype(np.float32)
        while self._blocks and len(self._blocks[-1][0]) <= 4 * len(keys):
            older_keys, older_counts = self._blocks.pop()
            keys = np.concatenate([older_keys, keys])
            order = np.argsort(keys, kind="stable")
            keys, counts = keys[order], np.concatenate([older_counts, counts])[order]
        self._blocks.append((keys, counts))
        self.lengths = np.concatenate([self.lengths, np.array(lengths, np.float32)])

    def lookup(self, term: int) -> tuple[Rows, Floats]:
        """The rows that hold a term, ascending, and how often each does."""
        bounds = np.array([term << 32, term << 32 | 0xFFFFFFFF], np.uint64)
        rows, counts = [np.zeros(0, np.uint64)], [np.zeros(0, np.float32)]
        for block_keys, block_counts in self._blocks:
            start, stop = block_keys.searchsorted(bounds)
            rows.append(block_keys[start:stop])
            counts.append(block_counts[start:stop])
        return (np.concatenate(rows) - bounds[0]).astype(np.intp), np.concatenate(counts)

    def bm25(self, terms: Sequence[int], visible: NDArray[np.bool_]) -> Floats:
        """A score for each row. Statistics come from the visible rows alone."""
        scores = np.zeros(len(self.lengths), np.float32)
        total = int(visible.sum())
        mean_length = max(float(self.lengths[visible].mean()), 1.0) if total else 1.0
        for term in terms:
            rows, counts = self.lookup(term)
            rows, counts = rows[visible[rows]], counts[visible[rows]]
            rarity = np.log1p((total - len(rows) + 0.5) / (len(rows) + 0.5))
            length = 1 + BM25_LENGTH_WEIGHT * (self.lengths[rows] / mean_length - 1)
            scores[rows] += rarity * counts / (counts + BM25_SATURATION * length)
        return scores
