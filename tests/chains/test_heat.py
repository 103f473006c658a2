from datetime import UTC, datetime, timedelta
from math import exp

import pytest

from tests.harness import eventually, said

DECISION = "We decided to move the billing service from MySQL to Postgres by 14 March."


async def chain_of(api, session, hours_ago):
    when = datetime.now(UTC) - timedelta(hours=hours_ago)
    await session.say(DECISION, timestamp=when.isoformat())
    await session.close()
    [chain] = await api.chains()
    return chain


async def test_heat_follows_its_formula_and_old_history_is_promoted(api, session):
    chain = await chain_of(api, session, 48)
    heat = chain["heat"]
    expected = (0.7 * heat["importance"] + 0.3 * heat["density"]) * exp(-2)
    assert heat["score"] == pytest.approx(expected, rel=1e-3)
    assert chain["promoted"]
    overall = (await session.read("heat { overallHeat totalInteractions }"))["heat"]
    assert overall == {"overallHeat": pytest.approx(expected, rel=1e-3), "totalInteractions": 1}


async def test_density_adds_up_the_signs_of_work(api, session):
    def step(type, service):
        metadata = {"execution_id": "e", "origin_service": service}
        return {"type": type, "content": f"migrate billing with {service}", "metadata": metadata}

    await session.store(said(DECISION), *(step(t, t) for t in ("THOUGHT", "ACTION", "OBSERVATION")))
    await session.close()
    [chain] = await api.chains()
    assert chain["heat"]["density"] == pytest.approx(0.15 + 0.20 + 0.25 + 0.30 + 0.05)


async def test_only_a_spaced_recall_by_a_session_strengthens_a_chain(api, session):
    await chain_of(api, session, 13)
    await api.found("billing")
    await session.found("billing", recall=False)
    await session.context("chains { id }")
    await api.other(user=api.user, scope="read").found("billing", sessionId=session.id)
    assert (await api.chains())[0]["heat"]["lastRecalledAt"] is None
    for _ in range(2):
        await session.found("billing")
        [chain] = await api.chains()
        assert chain["heat"]["recallStrength"] == 1.5
        assert chain["heat"]["score"] > 0.3


async def test_a_cold_chain_is_archived_and_a_recall_revives_it(api, session, db):
    await chain_of(api, session, 24 * 8)
    await db.execute("DELETE FROM schedules WHERE name = 'archive'")

    async def archived():
        return (await api.chains())[0]["status"] == "ARCHIVED"

    await eventually(archived)
    assert await session.context("chains { id }") == {"chains": []}
    assert await session.found("billing", sources=["CHAIN"])
    assert not await archived()
