"""Search time against the least that any search by meaning in Postgres must do."""

from collections.abc import Iterator

from bench.results import TIMES, Row
from bench.run import PROBE_EVENTS, TOP, Run
from bench.timing import medians_ms, timed


def measure(run: Run) -> Iterator[Row]:
    probe, sql = run.probe, run.server.sql
    sql.fetch(
        "CREATE TEMPORARY TABLE floor AS SELECT seq, embedding FROM passages WHERE owner = $1",
        sql.session_of(probe.client)["owner"],
    )

    def nearest(query: str) -> object:
        vector = run.embedder.embed([query])[0]
        return sql.fetch(f"SELECT seq FROM floor ORDER BY embedding <#> $1 LIMIT {TOP}", vector)

    searches = {"events only": probe.client.search_events, "all sources": probe.client.search}
    for sources, search in searches.items():
        ours, floor = medians_ms(probe.queries, timed(search), timed(nearest))
        yield Row(
            f"Search p50 at {PROBE_EVENTS} events over the floor, {sources}",
            ours / floor,
            TIMES,
            at_most=3,
            beside={"Athena ms": ours, "floor ms": floor},
        )
