"""How well the chains that the workers form follow labelled topics."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from bench.client import Client
from bench.datasets import Dialogue, load_dialseg, load_tiage
from bench.pk import pk
from bench.results import Row
from bench.run import Run

_CHAINS = "{ user { events(first: 500) { nodes { id chain { id } } } } }"


def measure(run: Run) -> Iterator[Row]:
    yield _row(run, "DialSeg711", load_dialseg(run.data), 0.20)
    yield _row(run, "TIAGE dev", load_tiage(run.data, "dev"), 0.42)


def _row(run: Run, name: str, dialogues: Sequence[Dialogue], target: float) -> Row:
    stored = [_store(run, dialogue) for dialogue in dialogues]
    expected = [[said.topic for said in dialogue] for dialogue in dialogues]
    ours = fmean(pk(topics, _chains(*each)) for topics, each in zip(expected, stored, strict=True))
    never = fmean(pk(topics, [0] * len(topics)) for topics in expected)
    return Row(f"Pk of chains, {name}", ours, at_most=target, beside={"never breaking": never})


def _store(run: Run, dialogue: Dialogue) -> tuple[Client, list[str]]:
    client = run.server.new_user()
    ids = client.store([{"type": "MESSAGE", "role": s.role, "content": s.text} for s in dialogue])
    client.close_topic()
    return client, ids


def _chains(client: Client, ids: Sequence[str]) -> list[str | None]:
    """Small talk in no chain is None, so a run of it counts as a segment of its own."""
    client.settle()
    events = client.call(_CHAINS)["events"]["nodes"]
    chains = {event["id"]: event["chain"] and event["chain"]["id"] for event in events}
    return [chains[id] for id in ids]
