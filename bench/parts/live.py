"""How long a subscriber waits for what a write sets off."""

import time
from collections.abc import Iterator
from statistics import quantiles

from bench.results import Row
from bench.run import Run

ROUNDS = 40
PAUSE_SECONDS = 0.15  # lets the worker fall idle, as it does between a person's messages
_FACTS = """subscription ($after: String) { factChanged(after: $after) { kind fact { id } } }"""


def measure(run: Run) -> Iterator[Row]:
    waits = []
    for _ in range(ROUNDS):
        client = run.server.new_user()
        client.say("I live in Paris.")
        client.settle()
        with client.subscribed(_FACTS) as changes:
            time.sleep(PAUSE_SECONDS)
            start = time.perf_counter()
            client.say("I moved to Berlin.")
            next(change for change in changes if change["kind"] == "ENDED")
            waits.append(time.perf_counter() - start)
    yield Row(
        "A correction, from its write to factChanged, p95", p95_ms(waits), " ms", at_most=1000
    )


def p95_ms(seconds: list[float]) -> float:
    return 1000 * quantiles(seconds, n=20, method="inclusive")[-1]
