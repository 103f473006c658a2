"""The SDK's own client, on either transport."""

import json
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.harness import ATHENA


class Agent:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, {"agent_id": "helper", **arguments})
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def store(self, content, id=None, source=None, **arguments):
        message = {"content": content, "id": id, "source": source}
        return await self.call("store", message=message, **arguments)

    async def notes(self, query, **arguments):
        found = await self.call("recall", query=query, **arguments)
        return [result for result in found["results"] if result["kind"] == "note"]


@asynccontextmanager
async def over_http(api, mode="auto", **named):
    headers = api.headers | {f"X-Athena-{name}": value.encode() for name, value in named.items()}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False, verify=False) as http,
        Client(streamable_http_client(f"{api.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield Agent(client)


@asynccontextmanager
async def on_stdio(env, *options, mode="legacy"):
    command = StdioServerParameters(command=ATHENA[0], args=[*ATHENA[1:], "mcp", *options], env=env)
    async with Client(command, mode=mode) as client:
        yield Agent(client)
