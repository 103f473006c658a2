"""How alive a chain is."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import exp

from athena.chains.turn import Turn
from athena.events.kinds import EventType
from athena.storage.tables import Chain

DECAY_TIME = timedelta(hours=24)
PROMOTION_HEAT = 0.3
ARCHIVE_HEAT = 0.1
ARCHIVE_IDLE = timedelta(days=7)
RECALL_SPACING = timedelta(hours=12)
RECALL_GROWTH = 1.5


@dataclass(frozen=True, slots=True)
class Heat:
    score: float
    importance: float
    density: float
    recall_strength: float
    last_recalled_at: datetime | None


def base_heat(importance: float, density: float) -> float:
    """Heat as of the chain's last event."""
    return min(1.0, 0.7 * importance + 0.3 * density)


def heat(chain: Chain, now: datetime) -> Heat:
    """Each spaced recall slows the cooling. The SQL function of this name gives the same score."""
    touched = max(chain.ended_at, chain.last_recalled_at or chain.ended_at)
    idle = max(now - touched, timedelta()) / DECAY_TIME
    score = base_heat(chain.importance, chain.density) * exp(-idle / chain.recall_strength)
    return Heat(
        score, chain.importance, chain.density, chain.recall_strength, chain.last_recalled_at
    )


def density(turns: Sequence[Turn], has_entities: bool) -> float:
    """How much work a chain shows, from 0 to 1."""
    services = {turn.metadata.get("origin_service") for turn in turns} - {None, ""}
    parts = (
        0.15 * has_entities,
        0.20 * any(turn.type in (EventType.THOUGHT, EventType.ACTION) for turn in turns),
        0.25 * any(_is_traced_observation(turn) for turn in turns),
        min(0.30, 0.15 * len(services)),
        0.05 * (len(turns) > 1),
    )
    return min(1.0, sum(parts))


def _is_traced_observation(turn: Turn) -> bool:
    traced = turn.metadata.get("workflow_id") or turn.metadata.get("execution_id")
    return turn.type == EventType.OBSERVATION and bool(traced or turn.has_payload)
