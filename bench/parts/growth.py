"""Search time and recall as one user's memory grows."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import cycle

from bench.copying import Copier
from bench.results import TIMES, Row
from bench.run import PROBE_EVENTS, Run, Stored, mean_recall
from bench.timing import medians_ms, timed

SLOWDOWNS = {6_000: 2, 60_000: 6}
COPIES_APART = timedelta(days=400)


def measure(run: Run) -> Iterator[Row]:
    probe, copier = run.probe, Copier(run.server.sql)
    others = run.stored([c for c in run.conversations["LoCoMo"] if c.id != probe.conversation.id])
    grown = {size: _grown(run, copier, others, size) for size in SLOWDOWNS}
    copier.finish()
    small_recall = mean_recall([probe], lambda s: s.found)
    for size, large in grown.items():
        sides = timed(large.client.search), timed(probe.client.search)
        large_ms, small_ms = medians_ms(probe.queries, *sides)
        yield Row(
            f"Search p50 at {size:,} events over {PROBE_EVENTS}",
            large_ms / small_ms,
            TIMES,
            at_most=SLOWDOWNS[size],
            beside={"large ms": large_ms, "small ms": small_ms},
        )
        # Search scores every event at any size, so this is the recall of scoring everything.
        yield Row(
            f"Recall@10 at {size:,} events, all of them scored",
            mean_recall([large], lambda s: s.found),
            beside={f"at {PROBE_EVENTS} events:": small_recall},
        )


def _grown(run: Run, copier: Copier, others: Sequence[Stored], size: int) -> Stored:
    """The probe's events once, so that evidence stays unique, and copies of other chats."""
    sql, probe, client = run.server.sql, run.probe, run.server.new_user()
    copier.copy(probe.client, client, PROBE_EVENTS)
    rows = sql.fetch(
        "SELECT id::text FROM events WHERE owner = $1 ORDER BY seq", sql.session_of(client)["owner"]
    )
    ids = {row["id"]: m.id for row, m in zip(rows, probe.conversation.messages, strict=True)}
    wanted = size - PROBE_EVENTS
    for number, other in enumerate(cycle(others), 1):
        if wanted <= 0:
            break
        copier.copy(other.client, client, wanted, number * COPIES_APART)
        wanted -= len(other.message_ids)
    return Stored(probe.conversation, client, ids)
