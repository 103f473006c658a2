"""The Python client as it is shipped: generated, built, installed and documented."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import Server
from tests.llm.standin import StandIn, completion

ROOT = Path(__file__).parents[2]
CLIENT = ROOT / "graphql/clients/python"

ACROSS_A_RESTART = """
import asyncio
from athena_client import AsyncAthena, Athena, RateLimited, Retries

async def main():
    patient = Retries(attempts=300, longest_wait=0.3)
    with Athena(retries=patient) as one:
        async with AsyncAthena(retries=patient) as other:
            session = one.session()
            with one.event_changed() as first:
                async with await other.event_changed() as second:
                    async def store_and_hear(text):
                        session.store(text)
                        changes = next(first), await anext(second)
                        print(*(change.event.content for change in changes), flush=True)

                    await store_and_hear("before")
                    input()
                    print(next(first).event.content, (await anext(second)).event.content)
                    await store_and_hear("after")

            hasty = Athena(retries=Retries(attempts=1))
            try:
                for _ in range(1000):
                    hasty.get_feed_cursor()
            except RateLimited:
                print("limited, then", len({one.session().id for _ in range(3)}), "sessions")

asyncio.run(main())
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def environment(api, **more):
    ours = {"ATHENA_URL": api.url, "ATHENA_TOKEN": api.token, "no_proxy": "127.0.0.1"}
    return os.environ | ours | more


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """An interpreter with only the built wheel and what that asks for."""
    folder = tmp_path_factory.mktemp("client")
    pip, python = [sys.executable, "-m", "pip"], folder / "venv/bin/python"
    run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, CLIENT)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    pinned = ["--no-compile", "--constraint", ROOT / "constraints.txt"]
    run(*pip, "--python", python, "install", *pinned, *folder.glob("*.whl"))
    return python


def test_the_generated_code_is_not_stale(tmp_path):
    run("make", "--old-file=.venv/installed", "client-python", f"OUT={tmp_path}", cwd=ROOT)
    fresh, committed = (
        {path.name: path.read_text() for path in folder.glob("*.py")}
        for folder in (tmp_path, CLIENT / "athena_client/generated")
    )
    assert fresh == committed, "Run `make client-python`"


def test_the_wheel_is_typed_and_brings_no_server(python):
    [packages] = python.parents[1].glob("lib/*/site-packages")
    assert (packages / "athena_client/py.typed").exists()
    installed = {path.name for path in packages.iterdir()}
    assert not installed & {"athena", "asyncpg", "numpy", "starlette", "strawberry", "graphql"}


def test_the_examples_in_the_docs_run(python, api):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    printed = run(python, "-I", "-c", "\n".join(blocks), env=environment(api))
    for expected in ("We deploy", "Postgres", "A1,3", "STORED Staging", "Monday", "INVALID_ARG"):
        assert expected in printed


async def test_the_installed_client_carries_on_across_a_restart(python, server, session, folder):
    """The shared server, on the same database, writes while the client's own is down."""
    urls = {"database_url": server.database_url, "redis_url": server.redis_url}
    with Server(folder / "home", "--no-worker", rate_limit=10, **urls) as own:
        with start(python, environment(session.api, ATHENA_URL=own.url)) as script:
            try:
                assert script.stdout.readline() == "before before\n"
                own.stop(signal.SIGKILL)
                await session.say("during")
                print(file=script.stdin, flush=True)
                own.start()
                rest = script.communicate(timeout=60)[0].splitlines()
            finally:
                script.kill()
        assert rest == ["during during", "after after", "limited, then 3 sessions"]


def start(python, env):
    command = [python, "-I", "-c", ACROSS_A_RESTART]
    return subprocess.Popen(
        command, env=env, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )


async def test_the_chat_agent_remembers_an_earlier_chat(api):
    with StandIn() as model:
        model.answer = lambda _: completion("Noted.")
        llm = {"OPENAI_BASE_URL": model.settings["llm_url"], "OPENAI_API_KEY": "the-key"}
        env = environment(api, PYTHONPATH=str(CLIENT), **llm)
        agent = [sys.executable, ROOT / "examples/chat_agent.py", "stand-in"]
        said = "My dog is called Biscuit.\n\nShe is afraid of thunder.\n"
        assert run(*agent, input=said, env=env) == "Noted.\nNoted.\n"
        await api.settle()
        run(*agent, "--thread", "later", input="What is my dog called?\n", env=env)
    remembered = ["Biscuit" in r.body["messages"][0]["content"] for r in model.requests]
    assert remembered == [False, True, True]
