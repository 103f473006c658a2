"""How long a subscriber waits for what a write sets off."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from statistics import quantiles

from bench.datasets import load_dialseg
from bench.results import Row
from bench.run import Run

ROUNDS = 40
PAUSE_SECONDS = 0.15  # lets the worker fall idle, as it does between a person's messages
BREAK_SECONDS = 2
_CHAINS = "subscription ($after: String) { chainChanged(after: $after) { kind chain { topic } } }"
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
    yield Row(
        "A topic break, from its write to CREATED, p95", p95_ms(_breaks(run)), " ms", at_most=300
    )


def _breaks(run: Run) -> list[float]:
    """Each dialogue's first topic, and then the message that leaves it, where that is a break."""
    waits: list[float] = []
    for dialogue in load_dialseg(run.data)[:ROUNDS]:
        first = [turn for turn in dialogue if not turn.topic]
        client = run.server.new_user()
        client.store([{"type": "MESSAGE", "role": t.role, "content": t.text} for t in first])
        client.settle()
        with client.subscribed(_CHAINS) as changes:
            time.sleep(PAUSE_SECONDS)
            start = time.perf_counter()
            client.say(dialogue[len(first)].text)
            with ThreadPoolExecutor(1) as thread:
                heard = thread.submit(lambda: (next(changes), time.perf_counter()))
                if wait([heard], BREAK_SECONDS).done:
                    change, at = heard.result()
                    waits += [at - start] * (change["kind"] == "CREATED")
                else:
                    client.close_topic()  # the model saw no break; this only ends the wait
    return waits


def p95_ms(seconds: list[float]) -> float:
    return 1000 * quantiles(seconds, n=20, method="inclusive")[-1]
