"""Filters, times, thresholds, sources and repeats."""

import pytest

from tests.harness import Refused, replied, said

INVOICE = "The invoice export to the accountant failed with a timeout."
GARDEN = "I planted tomatoes and basil in the garden behind our house."


@pytest.fixture
async def stored(session):
    for text, answer, day, metadata in (
        (INVOICE, "Batching the export's queries cured that timeout.", 1, {"area": "work"}),
        (GARDEN, "Tomatoes need stakes, compost and daily water.", 20, {"area": "home", "n": 2}),
    ):
        time = f"2024-05-{day:02}T09:00:00Z"
        await session.store(
            said(text, timestamp=time, metadata=metadata), replied(answer, timestamp=time)
        )
        await session.close()


async def test_bounds_apply_before_the_limit(api, stored):
    assert await api.found("invoice export", limit=1) == [INVOICE]
    assert await api.found("invoice export", limit=1, filter={"area": "home", "n": 2}) != [INVOICE]
    for bounds in ({"filter": {"n": 2}}, {"since": "2024-05-20T09:00:00Z"}):
        [found] = await api.found("invoice export", limit=1, **bounds)
        assert "omatoes" in found
    [found] = await api.found("tomatoes", limit=1, until="2024-05-01T09:00:00")
    assert "export" in found


async def test_a_chain_passes_a_filter_if_one_of_its_events_does(api, stored):
    [summary] = await api.found("invoice", sources=["CHAIN"], filter={"area": "home"})
    assert "tomatoes" in summary


@pytest.mark.parametrize(
    "bounds",
    [
        {"filter": {"area": "work", "n": 2}},
        {"since": "2025-01-01T00:00:00Z"},
        {"similarityThreshold": 0.99},
        {"sources": []},
        {"limit": 0},
    ],
    ids=str,
)
async def test_a_bound_is_never_dropped_to_find_something(api, stored, bounds):
    assert await api.found("invoice", **bounds) == []


async def test_a_threshold_keeps_exactly_the_results_that_reach_it(api, stored):
    every = await api.search("invoice export", "content similarity")
    threshold = sorted(result["similarity"] for result in every)[-2]
    kept = await api.search("invoice export", "content similarity", similarityThreshold=threshold)
    assert kept == [result for result in every if result["similarity"] >= threshold]


@pytest.mark.parametrize(
    ("bounds", "cause"),
    [
        ({"similarityThreshold": 1.5}, "similarityThreshold"),
        ({"since": "2024-02-01T00:00:00Z", "until": "2024-01-01T00:00:00Z"}, "since is later"),
        ({"until": "0001-01-01T00:00:00Z"}, "until"),
        ({"filter": {"a": {"b": "c"}}}, "filter.a"),
    ],
)
async def test_a_bad_bound_is_refused_by_name(api, session, bounds, cause):
    with pytest.raises(Refused, match=f"INVALID_ARGUMENT.*{cause}"):
        await api.search("anything", **bounds)


async def test_a_chain_that_only_repeats_a_shown_event_is_left_out(api, session):
    await session.say(GARDEN)
    await session.close()
    assert await api.search("tomatoes", "source") == [{"source": "EVENT"}]
    assert await api.search("tomatoes", "source", sources=["CHAIN"]) == [{"source": "CHAIN"}]


@pytest.mark.parametrize("days", [1, 25])
async def test_one_text_said_many_times_does_not_fill_the_list(api, session, days):
    others = ["The backup disk is nearly full.", "Restore the backup from the old laptop."]
    times = [f"2024-05-{1 + n % days:02}T09:00:00Z" for n in range(25)]
    await session.store(*(said("Backup finished.", timestamp=time) for time in times), *others)
    await api.settle()
    found = await api.found("backup finished", limit=6, sources=["EVENT"])
    assert found[0] == "Backup finished."
    assert set(others) <= set(found[:5])
    assert len(found) == (3 if days == 1 else 6)


async def test_events_rank_the_same_before_and_after_their_chain_forms(api, session):
    await session.store(INVOICE, replied("I will batch the queries."), "Do the export first.")
    await api.settle()
    before = await api.search("export", "content score", sources=["EVENT"])
    await session.close()
    assert await api.chains()
    assert await api.search("export", "content score", sources=["EVENT"]) == before


async def test_what_a_session_cannot_see_does_not_move_its_scores(api, session):
    await session.store(INVOICE, "Ana has the invoice.", GARDEN)
    await api.settle()
    before = await api.search("Ana invoice", "content score", sessionId=session.id)
    hidden = await api.session(projectId="other")
    await hidden.store(*(said(f"Invoice {n} is paid.", speaker="Ana") for n in range(9)))
    await api.settle()
    assert await api.search("Ana invoice", "content score", sessionId=session.id) == before
