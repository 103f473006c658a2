"""What workers count. Each adds its counts to Postgres in batches, outside users' transactions."""

import asyncio
import logging
from collections import defaultdict
from math import ceil

from athena.faults import log_fault
from athena.storage.database import Database
from athena_sql import sql

logger = logging.getLogger(__name__)

SAVE_SECONDS = 1
HEAT_STEPS = 10

_unsaved: defaultdict[tuple[str, str], float] = defaultdict(float)


def count(name: str, label: str = "", amount: float = 1) -> None:
    """On the event loop, once what is counted has been committed."""
    _unsaved[name, label] += amount


def count_heat(heat: float) -> None:
    count("heat_step", str(ceil(heat * HEAT_STEPS)))
    count("heat_sum", amount=heat)


async def keep_saving(db: Database) -> None:
    while True:
        await asyncio.sleep(SAVE_SECONDS)
        await save(db)


async def save(db: Database) -> None:
    # In order, so that two workers can't deadlock.
    rows = [(*key, amount) for key, amount in sorted(_unsaved.items()) if amount]
    if not rows:
        return
    try:
        await db.fetch(sql("telemetry.add"), *zip(*rows, strict=True))
    except Exception as error:
        log_fault(logger, "Counts for the metrics are waiting", error)
        return
    for name, label, amount in rows:
        _unsaved[name, label] -= amount
