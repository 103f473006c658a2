"""Pk, the error of a topic segmentation (Beeferman, Berger and Lafferty, 1999). Lower is better."""

from collections.abc import Hashable, Sequence
from itertools import accumulate, pairwise


def pk(expected: Sequence[Hashable], found: Sequence[Hashable]) -> float:
    """How often the two disagree on whether messages k apart are in one segment.

    Each gives a label for every message, and a segment is a run of one label. k is half the mean
    length of the expected segments.
    """
    if len(expected) != len(found) or len(expected) < 2:
        raise ValueError("Pk needs two labellings of the same two or more messages")
    truth, guess = _runs(expected), _runs(found)
    k = max(1, round(len(truth) / (truth[-1] + 1) / 2))
    probes = range(len(truth) - k)
    return sum((truth[i] == truth[i + k]) != (guess[i] == guess[i + k]) for i in probes) / len(
        probes
    )


def _runs(labels: Sequence[Hashable]) -> list[int]:
    return list(accumulate((a != b for a, b in pairwise(labels)), initial=0))
