"""Runs the actor, the schedule and the LLM's refinement."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

import dramatiq

from athena import work
from athena.faults import log_fault
from athena.llm.refining import keep_refining
from athena.memory import Memory
from athena.telemetry import totals
from athena.telemetry.causes import job_span, traced
from athena_jobs.queue import ACTOR, QUEUE, Queue
from athena_jobs.schedule import keep_schedule

logger = logging.getLogger(__name__)

POLL_MILLISECONDS = 40  # Dramatiq's default would add half a second to every job
STOP_MILLISECONDS = 20_000


@asynccontextmanager
async def working(memory: Memory, queue: Queue) -> AsyncIterator[None]:
    """On leaving, jobs in flight are finished."""
    loop = asyncio.get_running_loop()
    memory = replace(memory, db=traced(memory.db, causes_work=False))

    async def job(owner: int) -> None:
        async with job_span(memory.db, owner):
            await work.analyse(memory, owner)

    # No retries: Postgres still shows the work as pending, and the sweeper sends it again.
    @dramatiq.actor(actor_name=ACTOR, queue_name=QUEUE, broker=queue.broker)
    def analyse(owner: int) -> None:
        try:
            queue.taken(owner)
            asyncio.run_coroutine_threadsafe(job(owner), loop).result()
        except Exception as error:
            log_fault(logger, "A job failed", error)

    queue.broker.delay_queues.clear()  # nothing is ever delayed, so nothing need poll for it
    worker = dramatiq.Worker(
        queue.broker,
        worker_timeout=POLL_MILLISECONDS,
        worker_threads=memory.settings.worker_threads,
    )
    worker.start()
    tasks = [asyncio.create_task(run(memory)) for run in (keep_schedule, keep_refining)]
    tasks.append(asyncio.create_task(totals.keep_saving(memory.db)))
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.to_thread(worker.stop, STOP_MILLISECONDS)
        await totals.save(memory.db)
