import asyncio

import pytest

from tests.harness import EVENT, Refused, said

INTERACTION = f"""mutation ($id: ID!, $i: InteractionInput!) {{
    storeInteraction(sessionId: $id, interaction: $i) {{ outcome events {{ {EVENT} }} }} }}"""


def log_line(text, **metadata):
    return {"type": "OBSERVATION", "content": text, "metadata": {"execution_id": "r", **metadata}}


def note(text):
    return {"type": "NOTE", "content": text}


async def test_an_interaction_is_the_users_message_and_then_the_agents(api, session):
    given = {"userMessage": "Ping?", "agentResponse": "Pong.", "timestamp": "2024-05-01T10:00:00"}
    result = await api.call(INTERACTION, id=session.id, i=given)
    assert [(e["role"], e["content"]) for e in result["events"]] == [
        ("USER", "Ping?"),
        ("AGENT", "Pong."),
    ]
    assert result["events"][0]["timestamp"] == "2024-05-01T10:00:00+00:00"
    assert await session.window() == ["Ping?", "Pong."]


async def test_a_new_session_continues_its_stream_and_another_thread_does_not(api):
    await (await api.session(agentId="a", threadId="1")).say("first")
    assert await (await api.session(agentId="a", threadId="1")).window() == ["first"]
    assert await (await api.session(agentId="a", threadId="2")).window() == []


async def test_backfilled_events_do_not_push_todays_out_of_the_window(session):
    await session.say("today")
    await session.store(*(said(f"old {n}", timestamp="2020-01-01T00:00:00Z") for n in range(5)))
    assert await session.window("limit: 3") == ["old 3", "old 4", "today"]


async def test_metadata_is_plain_data_and_comes_back_as_strings(api, session):
    event = await session.say("x", metadata={"user_id": "someone-else", "n": 3, "ok": True})
    assert event["metadata"] == {"user_id": "someone-else", "n": "3", "ok": "true"}
    assert await api.other(user="someone-else").found("x") == []


async def test_one_bad_event_refuses_its_whole_batch(session):
    with pytest.raises(Refused, match=r"INVALID_ARGUMENT: events\[1\].metadata.a"):
        await session.store("fine", said("nested", metadata={"a": {"b": 1}}))
    assert await session.window() == []


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("a\x00b", "a\ufffdb"),
        ("x \ud83d", "x \ufffd"),
        ("<|endoftext|>", "<|endoftext|>"),
        ("$$'; --", "$$'; --"),
    ],
    ids=["nul", "surrogate", "special-token", "sql"],
)
async def test_awkward_text_is_stored_and_searched(api, session, given, kept):
    await session.say("Something about the weather in spring")
    event = await session.say(given, metadata={"k": given})
    assert (event["content"], event["metadata"]) == (kept, {"k": kept})
    await session.close()
    assert (await api.found(given, sources=["EVENT"]))[0] == kept


async def test_racing_retries_store_once(session):
    calls = [session.store(said("once", idempotencyKey="k")) for _ in range(8)]
    results = [result for [result] in await asyncio.gather(*calls)]
    assert sorted(r["outcome"] for r in results) == ["DUPLICATE"] * 7 + ["STORED"]
    assert len({r["events"][0]["id"] for r in results}) == 1
    with pytest.raises(Refused, match="idempotencyKey was used before"):
        await session.say("other words", idempotencyKey="k")


async def test_the_same_words_said_twice_are_two_events(session):
    await session.store("again", "again")
    assert await session.window() == ["again", "again"]


async def test_forty_log_lines_of_one_step_take_one_window_slot(api, session):
    lines = [log_line(f"line{n} done", **{f"k{n % 2}": n}) for n in range(40)]
    results = await session.store(*lines)
    assert [r["outcome"] for r in results] == ["STORED"] + ["COALESCED"] * 39
    fields = "window { id content coalescedCount metadata revisions { totalCount } }"
    [event] = (await session.context(fields))["window"]
    assert event == {
        "id": results[0]["events"][0]["id"],
        "content": "line39 done",
        "coalescedCount": 40,
        "metadata": {"execution_id": "r", "k0": "38", "k1": "39"},
        "revisions": {"totalCount": 39},
    }
    [hit] = await api.search("line7", "content event { id }")
    assert hit == {"content": "line7 done", "event": {"id": event["id"]}}


async def test_another_step_or_a_message_between_stops_coalescing(session):
    await session.store(log_line("a"), log_line("b", step_id="2"), "hm", log_line("c", step_id="2"))
    assert await session.window() == ["a", "b", "hm", "c"]


async def test_a_note_is_searched_but_is_in_no_window_or_chain(api, session):
    await session.store(note("The staging password rotates every Friday"))
    await session.close()
    assert await session.window() == []
    assert await api.chains() == []
    assert await session.found("staging") == ["The staging password rotates every Friday"]


async def test_a_note_written_again_is_a_duplicate_and_the_most_recent(api, session):
    first, _, again = await session.store(note("Paris"), note("Berlin"), note("Paris"))
    assert (again["outcome"], again["events"]) == ("DUPLICATE", first["events"])
    notes = (await session.context("notes { content }"))["notes"]
    assert [n["content"] for n in notes] == ["Paris", "Berlin"]


async def test_a_note_of_another_project_is_no_duplicate(api):
    for project in ("x", "y"):
        [result] = await (await api.session(projectId=project)).store(note("same"))
        assert result["outcome"] == "STORED"


async def test_a_pause_covers_a_thread_or_else_the_whole_agent(api):
    chat, other_chat = [await api.session(agentId="a", threadId=t) for t in "12"]
    agent = await api.session(agentId="a")
    assert (await chat.mutate("pausePersistence", "pausedUntil"))["pausedUntil"]
    assert await chat.store("secret") == [{"outcome": "PAUSED", "events": []}]
    assert (await other_chat.store("open"))[0]["outcome"] == "STORED"
    await chat.mutate("resumePersistence")
    await agent.mutate("pausePersistence")
    assert (await other_chat.store("secret"))[0]["outcome"] == "PAUSED"
    await agent.mutate("resumePersistence")
    await chat.say("back")
    assert sorted(await api.found("secret open back")) == ["back", "open"]
