"""Keeps recent users' books in this process, and brings one up to date before it is read."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import asyncpg
import numpy as np
from cachetools import LRUCache

from athena.facts.book import Book
from athena.storage.database import Database
from athena.storage.tables import User
from athena.storage.vectors import decode_vectors
from athena_sql import sql


@dataclass(slots=True)
class _Shelved:
    book: Book = field(default_factory=Book)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Books:
    def __init__(self, db: Database, budget_bytes: int) -> None:
        self._db = db
        self._shelf: LRUCache[int, _Shelved] = LRUCache(
            budget_bytes, lambda shelved: min(shelved.book.nbytes, budget_bytes)
        )

    @asynccontextmanager
    async def open(self, user: User) -> AsyncIterator[Book]:
        """A book that is at least as new as `user`, for one reader at a time."""
        shelved = self._shelf.get(user.owner) or self._shelf.setdefault(user.owner, _Shelved())
        async with shelved.lock:
            if shelved.book.version < user.facts_version:
                # If this fails or is cancelled, no half-updated book is left on the shelf.
                book, shelved.book = shelved.book, Book()
                shelved.book = await self._catch_up(user.owner, book)
                self._shelf[user.owner] = shelved
            yield shelved.book

    def drop(self, owner: int) -> None:
        self._shelf.pop(owner, None)

    async def _catch_up(self, owner: int, book: Book) -> Book:
        async with (
            self._db.connection() as connection,
            connection.transaction(isolation="repeatable_read", readonly=True),
        ):
            user = await connection.fetchrow(sql("users.by_owners"), [owner])
            if user is None:
                return Book()
            if book.version < user["facts_floor"]:
                book = Book()
            claims = await connection.fetch(sql("claims.since"), owner, book.version)
            vectors = await connection.fetch(sql("facts.vectors_since"), owner, book.version)
        await asyncio.to_thread(_extend, book, claims, vectors)
        book.version = user["facts_version"]
        return book


def _extend(book: Book, claims: list[asyncpg.Record], vectors: list[asyncpg.Record]) -> None:
    book.add(claims)
    if vectors:
        rows = np.array([book.fact_rows[row["fact_id"]] for row in vectors])
        book.vectors.put(rows, decode_vectors([row["embedding"] for row in vectors]))
