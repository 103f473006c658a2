"""Which facts hold, and when, given the claims about one matter."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Self
from uuid import UUID

from athena.facts.claims import Stance


class Saying(NamedTuple):
    """A stored claim, without its text. The fields sort it into the order in which it was said."""

    timestamp: datetime
    stated: int
    n: int
    fact_id: UUID
    stance: str
    slot: int
    confidence: float
    place: tuple[str, str]
    recorded_at: datetime

    @classmethod
    def of(cls, row: Mapping[str, Any] | Any) -> Self:
        values = (row[name] for name in cls._fields[:7])
        return cls._make((*values, (row["project_id"], row["channel"]), row["recorded_at"]))


@dataclass(slots=True)
class Standing:
    recorded_at: datetime
    periods: list[tuple[datetime, datetime | None]] = field(default_factory=list)
    slots: dict[int, None] = field(default_factory=dict)  # its evidence, oldest first
    confidence: float = 0

    @property
    def valid_from(self) -> datetime:
        return self.periods[-1][0]

    @property
    def valid_to(self) -> datetime | None:
        return self.periods[-1][1]

    @property
    def holds(self) -> bool:
        return bool(self.periods) and self.valid_to is None


def standings(sayings: Iterable[Saying]) -> dict[UUID, Standing]:
    """By fact. One that was only ever denied has none."""
    found: dict[UUID, Standing] = {}
    holding: dict[UUID, Standing] = {}

    def end(fact_id: UUID, when: datetime) -> None:
        if ended := holding.pop(fact_id, None):
            ended.periods[-1] = (ended.valid_from, when)

    for saying in sorted(sayings):
        id, when = saying.fact_id, saying.timestamp
        if saying.stance == Stance.DENIES:
            end(id, when)
            continue
        standing = found.setdefault(id, Standing(saying.recorded_at))
        standing.slots[saying.slot] = None
        standing.confidence = max(standing.confidence, saying.confidence)
        standing.recorded_at = min(standing.recorded_at, saying.recorded_at)
        if saying.stance == Stance.RECALLS:
            end(id, when)
            standing.periods = standing.periods or [(when, when)]
        elif id not in holding:  # saying again what holds replaces nothing
            for rival in list(holding) if saying.stance == Stance.AFFIRMS else ():
                end(rival, when)
            standing.periods.append((when, None))
            holding[id] = standing
    return found
