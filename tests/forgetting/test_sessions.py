import pytest

from tests.harness import Refused

PARIS = "The user lives in Paris."


async def test_a_deleted_session_takes_its_own_events_and_what_came_of_them(api, session):
    await session.say("I live in Paris.")
    await session.close()
    later = await api.session()
    await later.say("I have a red Vespa. It cost 3,000 euros.")
    await later.close()
    assert await api.delete("deleteSession", later.id, dry_run=True) == (1, 1, 1)
    assert await api.delete("deleteSession", later.id) == (1, 1, 1)
    assert await session.window() == ["I live in Paris."]
    assert list(await api.facts()) == [PARIS]
    assert not any("Vespa" in found for found in await api.found("Vespa"))
    with pytest.raises(Refused, match="NOT_FOUND"):
        await later.say("Too late.")


async def test_a_note_that_it_only_repeated_stays_but_counts_as_said_once(api, session):
    for note in (PARIS, "The user lives in Berlin."):
        await session.say(note, type="NOTE")
    later = await api.session()
    await later.say(PARIS, type="NOTE")
    assert list(await api.facts()) == [PARIS]
    assert await api.delete("deleteSession", later.id) == (0, 0, 0)
    assert list(await api.facts()) == ["The user lives in Berlin."]


async def test_another_sessions_observation_that_it_replaced_takes_its_place(api, session):
    step = {"type": "OBSERVATION", "role": "AGENT", "metadata": {"execution_id": "run"}}
    await session.say("Deploy the billing service to Frankfurt.")
    first = await session.say("Billing is built.", **step)
    later = await api.session()
    await later.say("Billing failed with ERR_4012.", **step)
    await session.close()
    assert await api.delete("deleteSession", later.id) == (0, 0, 0)
    [chain] = await api.chains()
    assert chain["events"]["nodes"][-1] == {"id": first["id"], "content": "Billing is built."}
    assert (await session.window())[-1] == "Billing is built."
    assert "ERR_4012" not in str([chain, await api.found("ERR_4012")])
