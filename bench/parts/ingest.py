"""How fast one user's bulk write becomes searchable by meaning, against the embedder alone."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from athena.language.passages import attributed, spans
from bench.client import event_of, wait_until
from bench.datasets import Message
from bench.results import Row
from bench.run import Run

ROUNDS = 3
ROUND_EVENTS = 400
# Events are embedded in order, so all are searchable once this last one is.
LAST_TEXT = "The zeppelin to Zanzibar leaves from mooring mast 9314."


def measure(run: Run) -> Iterator[Row]:
    events, alone, served = 0, 0.0, 0.0
    for conversation in run.conversations["LoCoMo"][:ROUNDS]:
        *messages, last = conversation.messages[:ROUND_EVENTS]
        messages.append(replace(last, text=LAST_TEXT))
        events += len(messages)
        alone += _embedding_seconds(run, messages)
        served += _ingest_seconds(run, messages)
    beside = {"Athena events/s": events / served, "embedder events/s": events / alone}
    name = "Bulk ingest until searchable, of the embedder's rate"
    yield Row(name, 100 * alone / served, "%", at_least=60, beside=beside)


def _embedding_seconds(run: Run, messages: Sequence[Message]) -> float:
    texts = [attributed(m.speaker, m.text[a:b]) for m in messages for a, b in spans(m.text)]
    embedder = run.embedder
    start = time.perf_counter()
    embedder.embed(texts)
    return time.perf_counter() - start


def _ingest_seconds(run: Run, messages: Sequence[Message]) -> float:
    client = run.server.new_user()
    start = time.perf_counter()
    last = client.store([event_of(message) for message in messages])[-1]
    wait_until(
        "the last event's vector",
        lambda: any(
            result["event"]["id"] == last and result["similarity"] is not None
            for result in client.search_events(LAST_TEXT)
        ),
    )
    seconds = time.perf_counter() - start
    client.close_topic()
    client.settle()
    return seconds
