"""A stand-in for an OpenAI-compatible server, which can be stalled."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from typing import Any, Self


class Llm:
    url: str

    def __init__(self) -> None:
        self.answering = asyncio.Event()
        self.answering.set()
        self.stalled_calls = 0

    @classmethod
    @asynccontextmanager
    async def running(cls) -> AsyncIterator[Self]:
        llm = cls()
        with closing(await asyncio.start_server(llm._answer, "127.0.0.1", 0)) as server:
            llm.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
            yield llm

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError, asyncio.IncompleteReadError):
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            length = int(head.partition(b"content-length:")[2].split()[0])
            asked = json.loads(await reader.readexactly(length))
            self.stalled_calls += not self.answering.is_set()
            await self.answering.wait()
            content = json.dumps(_plainest(asked["response_format"]["json_schema"]["schema"]))
            message = {"role": "assistant", "content": content}
            body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]})
            writer.write(
                "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nConnection: close\r\n"
                f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            await writer.drain()


def _plainest(schema: dict[str, Any]) -> object:
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        return {name: _plainest(part) for name, part in schema["properties"].items()}
    values = {"array": [], "string": "Plans", "boolean": True, "number": 0.5, "integer": 1}
    return values[schema["type"]]
