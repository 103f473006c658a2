"""Times several ways of answering the same queries."""

import random
import time
from collections.abc import Callable, Sequence
from statistics import median

WARM_UP_QUERIES = 10

# Answers a query, and returns the seconds that it took.
Side = Callable[[str], float]


def timed(answer: Callable[[str], object]) -> Side:
    def side(query: str) -> float:
        start = time.perf_counter()
        answer(query)
        return time.perf_counter() - start

    return side


def medians_ms(queries: Sequence[str], *sides: Side) -> list[float]:
    """The sides take turns at each query, in a shuffled order, so that noise hits them alike."""
    for query in queries[:WARM_UP_QUERIES]:
        for side in sides:
            side(f"{query} again")
    rng = random.Random(0)
    seconds: list[list[float]] = [[] for _ in sides]
    for query in queries:
        for number in rng.sample(range(len(sides)), len(sides)):
            seconds[number].append(sides[number](query))
    return [1000 * median(taken) for taken in seconds]
