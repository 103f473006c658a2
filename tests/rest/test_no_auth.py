"""REST against `--no-auth`, on a database of its own."""

import base64

import pytest

from athena.storage.database import connect
from tests.harness import Server, scratch_folder
from tests.rest.calling import Rest, refusal


@pytest.fixture(scope="module")
async def bare(external):
    urls = await external()
    with scratch_folder() as path:
        settings = urls | {"blob_url": path.as_uri()}
        with Server(path / "home", "--no-auth", "--no-worker", **settings) as running:
            yield running


@pytest.fixture
def rest(http, bare):
    return Rest(http, f"{bare.url}/api/v1", {"Content-Type": "application/json"})


async def test_a_turn_a_thought_and_a_file_are_stored_with_no_credentials(rest, http):
    chat = await rest.session(tenant_id="bakery", user_id="ana", agent_id="planner")
    report = b"loaf,count\nrye,40\n" * 20
    await chat.post(
        "/interactions",
        user_message="How much rye did we sell?",
        agent_response="Let me look at the till.",
        metadata={"channel": "kiosk"},
    )
    await chat.post(
        "/events",
        role="agent",
        type="thought",
        content="The till exports CSV.",
        metadata={"origin_service": "planner"},
    )
    await chat.post(
        "/events",
        role="agent",
        type="observation",
        content="The export",
        payload=base64.b64encode(report).decode(),
        mime_type="text/csv",
        metadata={"execution_id": "export-1", "step_id": "read"},
    )
    window = await chat.window()
    assert [event["type"] for event in window] == ["message", "message", "thought", "observation"]
    assert window[3]["blob_mime_type"] == "text/csv" and window[3]["blob_uri"].startswith("file:")
    assert (await http.get(window[3]["blob_url"])).content == report


async def test_the_body_names_tenant_and_user_and_both_default_to_local(rest):
    north, south = [await rest.session(tenant_id=t, user_id="bo") for t in ("north", "south")]
    await north.post("/interactions", user_message="The vault code is 4012")
    assert await north.search("vault") and await south.search("vault") == []
    assert (await south.get())["tenant_id"] == "south"
    unnamed = await (await rest.session()).get()
    assert (unnamed["tenant_id"], unnamed["user_id"]) == ("local", "local")


async def test_an_unexpected_error_is_logged_and_tells_the_caller_nothing(rest, bare):
    chat = await rest.session()
    db = await connect(bare.database_url)
    await db.execute("ALTER TABLE athena.chains RENAME TO hidden")
    try:
        refused = await chat.send("GET", "/segments")
    finally:
        await db.execute("ALTER TABLE athena.hidden RENAME TO chains")
        await db.close()
    assert refusal(refused) == (500, "Internal error. The server's log has the details.")
    assert "A REST operation failed: UndefinedTableError" in bare.log
