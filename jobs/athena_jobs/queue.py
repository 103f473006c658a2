"""Dramatiq's queue. A message says only "look at this user", so losing one loses nothing."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self

import redis
from dramatiq import Message
from dramatiq.brokers.redis import RedisBroker

from athena.errors import SetupError, Unavailable

logger = logging.getLogger(__name__)

QUEUE = "analysis"
ACTOR = "analyse"
# A user who has a message waiting gets no second one, unless the first seems lost.
WAITING_SECONDS = 8
REDIS_SECONDS = 2
RETRY_SECONDS = 1


class Queue:
    def __init__(self, redis_url: str) -> None:
        try:
            self._redis = redis.Redis.from_url(
                redis_url, socket_timeout=REDIS_SECONDS, socket_connect_timeout=REDIS_SECONDS
            )
        except ValueError as error:
            raise SetupError(f"ATHENA_REDIS_URL is not a Redis URL: {error}") from None
        self.broker = RedisBroker(client=self._redis, namespace="athena", middleware=[])  # type: ignore[no-untyped-call]
        self._unsent: dict[int, None] = {}
        self._stirred = asyncio.Event()

    @classmethod
    @asynccontextmanager
    async def open(cls, redis_url: str) -> AsyncIterator[Self]:
        queue = cls(redis_url)
        sender = asyncio.create_task(queue._send_forever())
        try:
            yield queue
        finally:
            sender.cancel()
            await asyncio.gather(sender, return_exceptions=True)
            queue._redis.close()

    def wake(self, owner: int) -> None:
        """Returns at once. The message is sent in the background."""
        self._unsent[owner] = None
        self._stirred.set()

    def taken(self, owner: int) -> None:
        self._redis.delete(_waiting_key(owner))

    async def check(self) -> None:
        try:
            await asyncio.to_thread(self._redis.ping)
        except redis.RedisError as error:
            raise Unavailable("Redis is unavailable") from error

    async def _send_forever(self) -> None:
        while await self._stirred.wait():
            self._stirred.clear()
            owners, self._unsent = list(self._unsent), {}
            try:
                await asyncio.to_thread(self._send, owners)
            except redis.RedisError:
                logger.warning("Redis is unavailable; analysis goes on when it is back")
                await asyncio.sleep(RETRY_SECONDS)

    def _send(self, owners: list[int]) -> None:
        for owner in owners:
            if self._redis.set(_waiting_key(owner), 1, nx=True, ex=WAITING_SECONDS):
                self.broker.enqueue(Message(QUEUE, ACTOR, (owner,), {}, {}))


def _waiting_key(owner: int) -> str:
    return f"athena:waiting:{owner}"
