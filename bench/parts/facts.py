"""How many labelled facts are found, and how many of the facts found are right."""

import hashlib
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from bench.client import Client
from bench.results import Row
from bench.run import Run, Stored

LABELS = Path(__file__).with_name("fact_labels.json")
SAMPLE = 100
SEED = 4

_FACTS = """query ($after: String) { user { facts(first: 200, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { subject { name isUser } relation object { name }
            evidence(first: 50) { nodes { content } } } } } }"""


@dataclass(frozen=True, slots=True)
class Fact:
    subject: str | None  # None is the user
    relation: str
    object: str
    evidence: tuple[str, ...]

    @property
    def digest(self) -> str:
        """Stands for the fact in the labels, which may hold none of a data set's text."""
        parts = [self.subject, self.relation, self.object.lower(), sorted(self.evidence)]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def measure(run: Run) -> Iterator[Row]:
    yield from _recall(run)
    labels: dict[str, bool] = json.loads(LABELS.read_text(encoding="utf-8"))
    for name, conversations in run.conversations.items():
        facts = sample(run.stored(conversations))
        right = sum(labels.get(fact.digest, False) for fact in facts)
        unlabelled = sum(fact.digest not in labels for fact in facts)
        yield Row(
            f"Precision of facts, {name}",
            right / max(len(facts), 1),
            at_least=0.85,
            beside={"sampled": len(facts), "unlabelled, counted as wrong": unlabelled},
        )


def sample(stored: Sequence[Stored]) -> list[Fact]:
    """Each fact draws its own lot, so a change of rules leaves most of the sample labelled."""
    facts = [fact for each in stored for fact in _facts(each.client)]
    return sorted(facts, key=lambda fact: random.Random(f"{SEED}{fact.digest}").random())[:SAMPLE]


def _recall(run: Run) -> Iterator[Row]:
    lines = (run.data / "personaext.jsonl").read_text(encoding="utf-8").splitlines()
    labelled = [json.loads(line) for line in lines]
    clients = [_store(run, label["text"]) for label in labelled]
    found = []
    for client in clients:
        client.settle()
        found.append(_facts(client))
    hits = [
        (label["relation"], _is_among(label, facts))
        for label, facts in zip(labelled, found, strict=True)
    ]
    halves = {"even lines": _by_relation(hits[::2]), "odd lines": _by_relation(hits[1::2])}
    yield Row("Fact recall, PersonaExt", _by_relation(hits), at_least=0.5, beside=halves)
    yield Row("Facts an utterance, PersonaExt", fmean(map(len, found)), at_most=2)


def _store(run: Run, text: str) -> Client:
    client = run.server.new_user()
    client.store([{"type": "MESSAGE", "role": "USER", "content": text}])
    client.close_topic()
    return client


def _facts(client: Client) -> list[Fact]:
    facts: list[Fact] = []
    after = None
    while True:
        page = client.call(_FACTS, after=after)["facts"]
        facts += [
            Fact(
                None if node["subject"]["isUser"] else node["subject"]["name"],
                node["relation"],
                node["object"]["name"],
                tuple(event["content"] for event in node["evidence"]["nodes"]),
            )
            for node in page["nodes"]
        ]
        if not page["pageInfo"]["hasNextPage"]:
            return facts
        after = page["pageInfo"]["endCursor"]


def _is_among(label: dict[str, str], facts: Sequence[Fact]) -> bool:
    last = _singulars(label["object"])[-1]
    return any(
        fact.subject is None
        and fact.relation == label["relation"]
        and last in _singulars(fact.object)
        for fact in facts
    )


def _singulars(name: str) -> list[str]:
    return [word.removesuffix("s") for word in re.findall(r"\w+", name.lower())]


def _by_relation(hits: Sequence[tuple[str, bool]]) -> float:
    """The mean of each relation's recall."""
    relations = defaultdict(list)
    for relation, hit in hits:
        relations[relation].append(hit)
    return fmean(map(fmean, relations.values()))
