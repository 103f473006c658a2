"""One chaos run: traffic, faults, the wait for the backlog, and the checks."""

import asyncio
import time
from collections import Counter

from athena.storage.database import connect
from bench.chaos.checks import check_subscriber, check_tables, check_user
from bench.chaos.cluster import Cluster
from bench.chaos.faults import strike
from bench.chaos.traffic import RETRY_SECONDS, Subscriber, Traffic

USERS = tuple(f"user-{n}" for n in range(6))
THREADS = ("first", "second")  # a writer for each, so that a user's writes race
DRAIN_SECONDS = 180
_SESSION = "mutation ($thread: String) { createSession(input: {threadId: $thread}) { id } }"
_CLOSE = "mutation ($id: ID!) { closeTopic(sessionId: $id) { id } }"


async def run(cluster: Cluster, seed: int, faults: int, apart_seconds: float = 3) -> Traffic:
    """Its `problems` are empty if every promise held."""
    traffic = Traffic(cluster, seed)
    sessions = [
        (user, (await traffic.call(user, _SESSION, thread=thread))["id"])
        for user in USERS
        for thread in THREADS
    ]
    start = await traffic.call(None, "{ feedCursor }")
    subscribers = [Subscriber("event", user, start) for user in USERS]
    subscribers += [Subscriber(subject, None, start) for subject in ("event", "chain", "fact")]
    async with asyncio.TaskGroup() as group:
        following = [group.create_task(traffic.follow(each)) for each in subscribers]
        writers = [group.create_task(traffic.write(*s, n)) for n, s in enumerate(sessions)]
        began = time.monotonic()
        await strike(traffic, seed, faults, apart_seconds)
        mended = time.monotonic()
        traffic.writing = False
        traffic.hurry()
        try:
            async with asyncio.timeout(DRAIN_SECONDS):
                await asyncio.gather(*writers)
                await _drained(traffic)
                traffic.counts["seconds to drain"] = round(time.monotonic() - mended)
                for user, session in sessions:
                    await traffic.call(user, _CLOSE, id=session)
                await _drained(traffic)
        except TimeoutError:
            traffic.problems.append(f"Writes or the backlog still waited after {DRAIN_SECONDS} s")
        await _check(traffic, subscribers, int(start))
        for task in following:
            task.cancel()
    for name in cluster.children:
        cluster.require_alive(name)
    traffic.counts["seconds of faults"] = round(mended - began)
    traffic.counts["events acknowledged"] = len(traffic.ledger)
    traffic.counts["LLM calls stalled"] = cluster.llm.stalled_calls
    return traffic


async def _drained(traffic: Traffic) -> None:
    for user in USERS:
        while (await traffic.call(user, "{ user { backlog } }"))["backlog"]:  # noqa: ASYNC110
            await asyncio.sleep(RETRY_SECONDS)


async def _check(traffic: Traffic, subscribers: list[Subscriber], start: int) -> None:
    wrong: Counter[str] = Counter()
    for user in USERS:
        wrong.update(await check_user(traffic, user))
    db = await connect(traffic.cluster.settings["database_url"])
    try:
        wrong.update(await check_tables(traffic, db))
        for subscriber in subscribers:
            wrong.update(await check_subscriber(traffic, db, subscriber, start))
    finally:
        await db.close()
    traffic.problems += [f"{number} {what}" for what, number in wrong.items() if number]
