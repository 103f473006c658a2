"""What one process needs in order to serve or analyse memories."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from uuid import UUID

from cachetools import LRUCache

from athena.embedding.embedder import Embedder
from athena.errors import SetupError
from athena.facts.books import Books
from athena.feed.hub import Hub
from athena.search.cache import IndexCache
from athena.sessions.callers import Whose
from athena.sessions.rates import RateLimiter
from athena.settings import Settings
from athena.storage.blobs import Blobs
from athena.storage.database import Database
from athena.storage.migrations import migrate
from athena_sql import sql


@dataclass(eq=False)
class Memory:
    settings: Settings
    db: Database
    blobs: Blobs | None
    embedder: Embedder
    feed: Hub
    indexes: IndexCache
    books: Books
    rates: RateLimiter
    # Says "look at this user" to the workers. It neither blocks nor fails: Postgres knows what is
    # pending, and the sweeper says it again.
    wake: Callable[[int], None]
    session_owners: LRUCache[UUID, Whose] = field(default_factory=lambda: LRUCache(10_000))


@asynccontextmanager
async def open_memory(
    settings: Settings, database_url: str, embedder: Embedder, wake: Callable[[int], None]
) -> AsyncIterator[Memory]:
    blobs = Blobs(settings.blob_url) if settings.blob_url else None
    await migrate(database_url)
    async with Database.open(database_url, settings.pool_size) as db, Hub.running(db) as feed:
        indexes = IndexCache(db, settings.search_cache_mb << 20)
        books = Books(db, settings.search_cache_mb << 18)
        rates = RateLimiter(settings.rate_limit)
        yield Memory(settings, db, blobs, embedder, feed, indexes, books, rates, wake)


async def check_model(db: Database, embedder: Embedder) -> None:
    [(stored, unfinished)] = await db.fetch(sql("indexing.claim_model"), embedder.name)
    if stored != embedder.name:
        raise SetupError(
            f"The stored vectors were made by {stored}, but the embedding model is now "
            f"{embedder.name}. Run `athena reembed` to change over, or set it back."
        )
    if unfinished:
        raise SetupError(f"The change to {stored} is unfinished. Run `athena reembed` again.")
