"""What runs by the clock. Every worker keeps time, and Postgres lets one of them fire."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta

from athena import work
from athena.aside import take_up
from athena.chains.recall import archive_cold
from athena.events.payloads import sweep_blobs
from athena.facts.analytics import want_analytics
from athena.faults import log_fault
from athena.feed.changes import prune_changes
from athena.forgetting import forget_old
from athena.memory import Memory

logger = logging.getLogger(__name__)

Task = Callable[[Memory], Awaitable[object]]
LONGEST_NAP = timedelta(seconds=10)


async def sweep(memory: Memory) -> None:
    """Sends a message again for every user whom Postgres shows as due."""
    for owner in await work.due_owners(memory):
        memory.wake(owner)


SCHEDULE: dict[str, tuple[timedelta, Task]] = {
    "sweep": (timedelta(seconds=1), sweep),
    "archive": (timedelta(minutes=1), archive_cold),
    "sweep_blobs": (timedelta(seconds=10), sweep_blobs),
    "retention": (timedelta(minutes=10), forget_old),
    "retry": (timedelta(days=1), lambda memory: take_up(memory.db)),
    "analytics": (timedelta(days=1), want_analytics),
    "prune_changes": (timedelta(hours=1), lambda memory: prune_changes(memory.db)),
}


async def keep_schedule(memory: Memory) -> None:
    await asyncio.gather(*(_keep(memory, name, *entry) for name, entry in SCHEDULE.items()))


async def _keep(memory: Memory, name: str, period: timedelta, task: Task) -> None:
    while True:
        try:
            if await work.claim_schedule(memory, name, period):
                await task(memory)
        except Exception as error:
            log_fault(logger, f"The scheduled task {name} failed", error)
        await asyncio.sleep(min(period, LONGEST_NAP).total_seconds())
