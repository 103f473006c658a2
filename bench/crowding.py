"""Many clients at once, on raw sockets, so that they leave the two cores to the server."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Self
from urllib.parse import urlsplit

from bench.client import BenchError

STORE = """mutation ($id: ID!, $said: InteractionInput!) {
    storeInteraction(sessionId: $id, interaction: $said) { outcome } }"""
SAID = {"userMessage": "Please move the release to Friday.", "agentResponse": "It is moved."}


class Wire:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    @classmethod
    async def open(cls, url: str) -> Self:
        parts = urlsplit(url)
        return cls(*await asyncio.open_connection(parts.hostname, parts.port))

    async def ask(self, request: bytes) -> bytes:
        self.writer.write(request)
        head = (await self.reader.readuntil(b"\r\n\r\n")).lower()
        body = await self.reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        if not body.startswith(b'{"data":{') or b'"errors":[' in body:
            raise BenchError(f"The server refused a request: {body[:300]!r}")
        return body


def request_of(token: str, query: str, accept: str = "*/*", **variables: object) -> bytes:
    body = json.dumps({"query": query, "variables": variables})
    head = f"Host: localhost\r\nAuthorization: Bearer {token}\r\nAccept: {accept}\r\n"
    about = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
    return f"POST /graphql HTTP/1.1\r\n{head}{about}\r\n{body}".encode()


async def rate(calls: Sequence[Callable[[], Awaitable[object]]], seconds: float) -> float:
    """Calls a second, with each repeated as fast as it returns."""
    clock = asyncio.get_running_loop().time
    start = clock()

    async def repeat(call: Callable[[], Awaitable[object]]) -> int:
        done = 0
        while clock() < start + seconds:
            await call()
            done += 1
        return done

    return sum(await asyncio.gather(*map(repeat, calls))) / (clock() - start)
