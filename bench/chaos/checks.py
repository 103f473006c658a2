"""Compares the ledger, and what subscribers saw, with what the cluster holds."""

import asyncio
import hashlib
import time
from collections import Counter
from collections.abc import AsyncIterator
from typing import Any

from athena.storage.database import Connection
from bench.chaos.traffic import Subscriber, Traffic
from bench.client import POLL_SECONDS

CATCH_UP_SECONDS = 30
_OWNERS = "owner IN (SELECT owner FROM users WHERE tenant_id = $1)"
_EVENTS = """query ($after: String) { user { events(first: 500, after: $after) {
    nodes { id content } pageInfo { hasNextPage endCursor } } } }"""
_CHAINS = """query ($after: String) { user { chains(first: 50, after: $after) {
    nodes { events(first: 200) { nodes { id } } } pageInfo { hasNextPage endCursor } } } }"""
_CHANGES = """SELECT position, object_id::text FROM changes
    WHERE tenant_id = $1 AND subject = $2 AND user_id = coalesce($3, user_id) AND position > $4
    ORDER BY position"""


async def check_user(traffic: Traffic, user: str) -> dict[str, int]:
    """How many there are of each thing that should not be."""
    ledger = [entry for entry in traffic.ledger if entry.user == user]
    written = Counter((entry.id, entry.content) for entry in ledger)
    stored = Counter([(e["id"], e["content"]) async for e in _nodes(traffic, user, _EVENTS)])
    chains = [chain["events"]["nodes"] async for chain in _nodes(traffic, user, _CHAINS)]
    chained = Counter(event["id"] for events in chains for event in events)
    traffic.counts["chains"] += len(chains)
    unreadable = 0
    for entry in ledger:
        if entry.payload_digest:
            url = f"{traffic.any_api()}/payloads/{entry.id}"
            response = await traffic.cluster.http.get(url, headers=traffic.headers(user))
            unreadable += hashlib.sha256(response.content).digest() != entry.payload_digest
            traffic.counts["payloads"] += 1
    return {
        "acknowledged events lost": (written - stored).total(),
        "events doubled": (stored - written).total(),
        "payloads unreadable": unreadable,
        "events in several chains": sum(times > 1 for times in chained.values()),
        "events in no chain": sum(entry.id not in chained for entry in ledger),
    }


async def check_tables(traffic: Traffic, db: Connection) -> dict[str, int]:
    miscounted = f"""SELECT count(*) FROM chains c WHERE {_OWNERS} AND event_count <>
        (SELECT count(*) FROM events e WHERE e.owner = c.owner AND e.chain_id = c.id)"""
    aside = f"SELECT count(*) FROM set_aside WHERE {_OWNERS}"
    return {
        "chains with a wrong count": await db.fetchval(miscounted, traffic.tenant),
        "jobs set aside": await db.fetchval(aside, traffic.tenant),
    }


async def check_subscriber(
    traffic: Traffic, db: Connection, subscriber: Subscriber, start: int
) -> dict[str, int]:
    rows = await db.fetch(_CHANGES, traffic.tenant, subscriber.subject, subscriber.user, start)
    made = [(position, object_id) for position, object_id in rows]
    last = made[-1][0] if made else start
    deadline = time.monotonic() + CATCH_UP_SECONDS
    while int(subscriber.cursor) < last and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(POLL_SECONDS)
    # The LLM's refinements are no part of the backlog, and may still be adding changes.
    seen = [change for change in subscriber.seen if change[0] <= last]
    traffic.counts["changes delivered"] += len(seen)
    wrong = {"subscribers with a gap, a repeat or a wrong order": int(seen != made)}
    if subscriber.subject == "event":
        written = [e.id for e in traffic.ledger if subscriber.user in (None, e.user)]
        heard = [object_id for _, object_id in subscriber.seen]
        wrong["subscribers that differ from the ledger"] = int(sorted(heard) != sorted(written))
    return wrong


async def _nodes(traffic: Traffic, user: str, query: str) -> AsyncIterator[Any]:
    after = None
    while True:
        [page] = (await traffic.call(user, query, after=after)).values()
        for node in page["nodes"]:
            yield node
        if not page["pageInfo"]["hasNextPage"]:
            return
        after = page["pageInfo"]["endCursor"]
