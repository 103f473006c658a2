import asyncio

from athena_server.address import running_url
from athena_server.mcp.keeper import WATCH_SECONDS
from tests.harness import environment, eventually
from tests.mcp.clients import on_stdio


async def test_stdio_goes_through_the_running_server(server, api):
    options = "--tenant", api.tenant, "--user", api.user, "--project", "shop"
    async with on_stdio(server.env, *options, mode="auto") as agent:
        assert (await agent.store("Kiwi"))["resolved_project_id"] == "shop"
        assert await agent.notes("kiwi", project_id="") == []
        assert (await agent.store("Lime", user_id="b"))["error"] == "PERMISSION_DENIED"
    assert await api.found("kiwi") == ["Kiwi"]


async def test_a_server_that_a_client_started_runs_until_the_last_client_leaves(folder, external):
    home = folder / "home"
    env = environment(home, jwt_secret=None, note_max_chars=9, **await external())
    joined, first_left = asyncio.Event(), asyncio.Event()

    async def second_client():
        async with on_stdio(env) as second:
            await second.call("check_health")
            joined.set()
            await first_left.wait()
            await asyncio.sleep(1.5 * WATCH_SECONDS)
            return await second.notes("kiwi", user_id="local"), running_url(home)

    async with on_stdio(env) as first:
        second = asyncio.create_task(second_client())
        assert (await first.store("Kiwi is a fruit"))["truncated"] is True
        url = running_url(home)
        await joined.wait()
    first_left.set()
    [note], later_url = await second
    assert (note["content"], later_url) == ("Kiwi is a", url)

    async def stopped():
        return running_url(home) is None

    await eventually(stopped)


async def test_a_server_that_cannot_start_says_why_in_the_reply(folder):
    env = environment(folder / "home")
    (folder / "file").touch()
    env["ATHENA_CACHE"] = str(folder / "file" / "cache")
    async with on_stdio(env) as agent:
        reply = await agent.store("Kiwi")
    assert (reply["result"], reply["error"]) == ("rejected", "UNAVAILABLE")
    assert str(folder / "file") in reply["reason"]
