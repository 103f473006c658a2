"""Ten minutes of writes, searches, contexts, subscriptions and erasures."""

import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from bench.client import BenchError, Client, Connection
from bench.crowding import STORE
from bench.results import Row
from bench.run import Run
from bench.server import Server, serving

SECONDS, CLIENTS, TURNS = 600, 4, 40
PAUSE_SECONDS = 0.4
_CONTEXT = "query ($id: ID!, $query: String) { context(sessionId: $id, query: $query) { prompt } }"
_EVENTS = "subscription ($after: String) { eventChanged(after: $after) { event { id } } }"
_CONNECTIONS = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'athena'"


def measure(run: Run) -> Iterator[Row]:
    texts = [m.text for each in run.conversations["LoCoMo"] for m in each.messages]
    samples = []
    with serving() as server, ThreadPoolExecutor(CLIENTS) as threads:
        end = time.monotonic() + SECONDS
        clients = [threads.submit(_live, server, texts, n, end) for n in range(CLIENTS)]
        while time.monotonic() < end:
            time.sleep(SECONDS / 100)
            resident = sum(process.memory_info().rss for process in server.processes())
            samples.append((resident / 1e6, server.sql.fetch(_CONNECTIONS)[0][0]))
        calls, errors = map(sum, zip(*(client.result() for client in clients), strict=True))
        errors += server.home.with_name("log").read_text().count("ERROR")
    yield Row("Errors in ten minutes of mixed load", errors, at_most=0, beside={"calls": calls})
    fifth = len(samples) // 5
    for column, (name, unit, most) in enumerate((("memory", " MB", 10), ("connections", "", 0))):
        early, late = (
            median(s[column] for s in part)
            for part in (samples[fifth : 2 * fifth], samples[-fifth:])
        )
        beside = {"early": early, "late": late}
        yield Row(f"Growth in {name} meanwhile", late - early, unit, at_most=most, beside=beside)


def _live(server: Server, texts: list[str], seed: int, end: float) -> tuple[int, int]:
    """One user after another. Returns how many calls were made, and how many failed."""
    chance, connection, user = random.Random(seed), Connection(server.url), f"soak-{seed}"
    token = server.token(user)
    calls = errors = 0
    while time.monotonic() < end:
        try:
            client, start = Client(connection, token), chance.randrange(len(texts) - 2 * TURNS)
            with client.subscribed(_EVENTS) as changes:
                for n in range(start, start + 2 * TURNS, 2):
                    client.call(_CONTEXT, id=client.session_id, query=texts[n])
                    said = {"userMessage": texts[n], "agentResponse": texts[n + 1]}
                    client.call(STORE, id=client.session_id, said=said)
                    next(changes), next(changes)
                    client.search(chance.choice(texts))
                    calls += 3
                    time.sleep(PAUSE_SECONDS)
            client.call("mutation ($id: String!) { eraseUser(id: $id) { events } }", id=user)
        except (BenchError, OSError):
            errors += 1
    return calls, errors
