"""The faults, and the seeded order in which they strike. Each mends what it broke."""

import asyncio
import signal
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import partial
from random import Random

import psutil
import redis

from bench.chaos.cluster import APIS, WORKERS
from bench.chaos.traffic import PAYLOAD_BYTES, Traffic

Fault = Callable[[Traffic, Random], Awaitable[None]]
HOLD_SECONDS = (2, 6)


async def kill(names: tuple[str, ...], traffic: Traffic, random: Random) -> None:
    name = random.choice(names)
    traffic.cluster.send(name, signal.SIGKILL)
    await traffic.cluster.ended(name)
    await traffic.cluster.start(name)


async def kill_postgres(traffic: Traffic, _: Random) -> None:
    await traffic.cluster.kill_postgres()


async def flush_redis(traffic: Traffic, _: Random) -> None:
    with closing(redis.Redis.from_url(traffic.cluster.settings["redis_url"])) as client:
        client.flushall()


async def stop_redis(traffic: Traffic, random: Random) -> None:
    async with traffic.cluster.without("redis_url"):
        await asyncio.sleep(random.uniform(*HOLD_SECONDS))


async def fill_blobs(traffic: Traffic, random: Random) -> None:
    """A limit on file size fails a payload half-way, as a full disk does, and needs no mount."""
    apis = [traffic.cluster.process(name) for name in traffic.cluster.urls]
    soft, hard = psutil.Process().rlimit(psutil.RLIMIT_FSIZE)
    for api in apis:
        api.rlimit(psutil.RLIMIT_FSIZE, (PAYLOAD_BYTES // 2, hard))
    traffic.hurry()
    await asyncio.sleep(random.uniform(*HOLD_SECONDS))
    for api in apis:
        with suppress(psutil.NoSuchProcess):  # killed meanwhile
            api.rlimit(psutil.RLIMIT_FSIZE, (soft, hard))


async def stall_llm(traffic: Traffic, random: Random) -> None:
    traffic.cluster.llm.answering.clear()
    await asyncio.sleep(random.uniform(*HOLD_SECONDS))
    traffic.cluster.llm.answering.set()


# Faults with the same target take turns. All others overlap.
FAULTS: dict[str, tuple[str, Fault]] = {
    "kill -9 an API": ("api", partial(kill, APIS)),
    "kill -9 a worker": ("worker", partial(kill, WORKERS)),
    "kill -9 Postgres": ("postgres", kill_postgres),
    "flush Redis": ("redis", flush_redis),
    "stop Redis": ("redis", stop_redis),
    "fill the blob store": ("blobs", fill_blobs),
    "stall the LLM": ("llm", stall_llm),
}


async def strike(traffic: Traffic, seed: int, faults: int, apart_seconds: float) -> None:
    """In shuffled rounds of every kind."""
    random = Random(seed)
    turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def one(name: str, random: Random) -> None:
        target, fault = FAULTS[name]
        async with turns[target]:
            traffic.hurry()
            await asyncio.sleep(random.uniform(0.01, 0.15))
            await fault(traffic, random)
        traffic.counts[f"fault: {name}"] += 1

    waiting: list[str] = []
    async with asyncio.TaskGroup() as group:
        for _ in range(faults):
            waiting = waiting or random.sample(list(FAULTS), len(FAULTS))
            await asyncio.sleep(random.uniform(0, 2 * apart_seconds))
            group.create_task(one(waiting.pop(), Random(random.random())))
