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
    guessed: dict[UUID, int] = {}  # what holds by a guess alone, and the slot of that guess
    settled: set[UUID] = set()  # what was stated or denied, which no guess brings back

    def end(fact_id: UUID, when: datetime) -> None:
        guessed.pop(fact_id, None)
        if ended := holding.pop(fact_id, None):
            ended.periods[-1] = (ended.valid_from, when)

    for saying in sorted(sayings):
        id, when = saying.fact_id, saying.timestamp
        if saying.stance != Stance.GUESSES:
            settled.add(id)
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
        elif saying.stance == Stance.GUESSES:
            # One event may guess a town and its country.
            is_open = all(guessed.get(rival) == saying.slot for rival in holding)
            if is_open and id not in holding and id not in settled:
                standing.periods.append((when, None))
                holding[id], guessed[id] = standing, saying.slot
            standing.periods = standing.periods or [(when, when)]
        else:
            guessed.pop(id, None)
            # Saying again what holds replaces only guesses.
            is_replacing = saying.stance == Stance.AFFIRMS and id not in holding
            for rival in list(holding if is_replacing else guessed):
                end(rival, when)
            if id not in holding:
                standing.periods.append((when, None))
                holding[id] = standing
    return found
