from datetime import UTC, datetime, timedelta

from tests.harness import Api, Server, eventually, replied, said

START = datetime(2024, 3, 1, 9, tzinfo=UTC)
BREAD = [
    said("My sourdough loaf comes out dense. How long should the dough rise?"),
    replied("Let the sourdough dough rise for 5 hours, until it has grown by half."),
    said("And how hot should the oven be for that loaf?"),
    replied("Bake the loaf at 240 degrees, with steam for the first 20 minutes."),
]
DATABASE = [
    said("By the way, my Postgres query on the orders table takes 40 seconds. Can you help?"),
    replied("Add an index on orders(customer_id), and the query will stop scanning the table."),
    said("The index worked, the query now takes 12 milliseconds."),
]


def at(events, **offset):
    start = START + timedelta(**offset)
    return [
        event | {"timestamp": (start + timedelta(minutes=n)).isoformat()}
        for n, event in enumerate(events)
    ]


def contents(chain):
    return [event["content"] for event in chain["events"]["nodes"]]


def texts(events):
    return [event["content"] for event in events]


async def test_a_change_of_topic_closes_a_chain_and_leaves_the_new_topic_open(api, session):
    await session.store(*BREAD, *DATABASE)
    [bread] = await api.chains()
    assert contents(bread) == texts(BREAD)
    assert any(word in bread["topic"].lower() for word in ("sourdough", "loaf", "dough"))
    await session.close()
    _, database = await api.chains()
    assert contents(database) == texts(DATABASE)
    assert "Postgres" in database["entities"]
    assert "40 seconds" in database["summary"]
    assert 0 < database["qualityScore"] <= 1


async def test_messages_of_one_workflow_are_never_a_break(api, session):
    await session.store(*(e | {"metadata": {"workflow_id": "w"}} for e in BREAD + DATABASE))
    await session.close()
    [chain] = await api.chains()
    assert chain["metadata"] == {"workflow_id": "w"}


async def test_small_talk_forms_no_chain_and_stays_searchable(api, session):
    await session.store("Hi!", replied("Hello! How are you?"), "Fine, thanks.")
    await session.close()
    assert await api.chains() == []
    assert (await api.found("hello"))[0] == "Hello! How are you?"


async def test_a_topic_taken_up_again_merges_within_three_days_only(api, session):
    await session.store(*at(BREAD), *at(DATABASE, hours=2), *at(BREAD, hours=30))
    await session.store(*at(BREAD, days=10))
    await session.close()
    assert [len(contents(chain)) for chain in await api.chains()] == [3, 8, 4]
    [first, *_] = (await api.me("topics { frequency }"))["topics"]
    assert first == {"frequency": 2}


async def test_two_threads_never_share_a_chain(api):
    for thread in "ab":
        chat = await api.session(threadId=thread)
        await chat.store(*BREAD)
        await chat.close()
    assert len(await api.chains()) == 2


async def test_no_chain_passes_two_hundred_events(api, session):
    steps = [{"type": "ACTION", "content": f"copy_file(part={n})"} for n in range(205)]
    await session.store("Copy the archive to the backup disk", *steps)
    await session.close()
    assert sorted(len(contents(chain)) for chain in await api.chains()) == [6, 200]


async def test_late_arrivals_form_a_segment_of_their_own(api, session):
    await session.store(*at(BREAD, days=9))
    await session.close()
    await session.store(*at(DATABASE))
    await session.close()
    assert [contents(chain) for chain in await api.chains()] == [texts(DATABASE), texts(BREAD)]


async def test_a_backfill_gives_the_same_chains_as_living_through_it(api, session):
    history = at(BREAD + DATABASE) + at(BREAD, hours=5) + at(DATABASE, days=6)
    await session.store(*history)
    await session.close()
    slow = api.other()
    lived = await slow.session()
    for event in history:
        await lived.store(event)
        await slow.settle()
    await lived.close()

    def shape(chains):
        return [(c["topic"], c["summary"], c["promoted"], contents(c)) for c in chains]

    assert shape(await slow.chains()) == shape(await api.chains())


async def test_one_sentence_then_silence_still_becomes_a_chain(http, folder, external):
    with Server(folder / "home", idle_close_seconds=0.5, **await external()) as server:
        api = Api(http, server.url)
        await (await api.session()).say("I live in Lisbon and I teach chemistry.")
        [chain] = await eventually(api.chains)
        assert "Lisbon" in chain["summary"]
