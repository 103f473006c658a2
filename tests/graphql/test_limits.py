import asyncio

import pytest

from tests.harness import Api, Refused, Server, said

MIB = 1 << 20
EXHAUSTED = "RESOURCE_EXHAUSTED"


async def refusal(call):
    with pytest.raises(Refused) as caught:
        await call
    return caught.value


def error_of(response):
    [error] = response.json()["errors"]
    return error["extensions"]["code"], error["message"]


@pytest.fixture
async def paused(session):
    """Its writes are checked like any other, but leave the worker nothing to embed."""
    await session.mutate("pausePersistence")
    return session


@pytest.mark.parametrize(
    ("field", "at_limit", "past_limit"),
    [
        ("content", "é" * (MIB // 2), "é" * (MIB // 2) + "a"),
        ("metadata", dict.fromkeys(range(64), "v"), dict.fromkeys(range(65), "v")),
        ("metadata", {"k": "v" * 16383}, {"k": "v" * 16384}),
        ("idempotencyKey", "é" * 256, "é" * 257),
    ],
    ids=["content", "metadata keys", "metadata size", "key"],
)
async def test_a_write_may_reach_a_limit_but_not_pass_it(paused, field, at_limit, past_limit):
    assert (await paused.store(said("hi") | {field: at_limit}))[0]["outcome"] == "PAUSED"
    await paused.mutate("resumePersistence")
    error = await refusal(paused.store("fine", said("hi") | {field: past_limit}))
    assert error.code == EXHAUSTED
    assert f"events[1].{field}" in error.message
    assert await paused.window() == []


async def test_a_batch_holds_a_thousand_events(paused):
    assert len(await paused.store(*["hi"] * 1000)) == 1000
    error = await refusal(paused.store(*["hi"] * 1001))
    assert error.code == EXHAUSTED
    assert "events" in error.message


@pytest.mark.parametrize("field", ["agentId", "projectId", "channel", "threadId"])
async def test_an_id_holds_256_characters(api, field):
    session = await api.session(**{field: "語" * 256})
    assert await session.read(field) == {field: "語" * 256}
    error = await refusal(api.session(**{field: "語" * 257}))
    assert error.code == EXHAUSTED
    assert field in error.message


async def test_a_query_past_a_mebibyte_or_empty_is_refused(api, session):
    long = "a" * (MIB + 1)
    errors = [
        await refusal(api.search(long)),
        await refusal(session.context("window { id }", query=long)),
        await refusal(api.search(" ")),
    ]
    assert [error.code for error in errors] == [EXHAUSTED, EXHAUSTED, "INVALID_ARGUMENT"]
    assert all("query" in error.message for error in errors)


@pytest.mark.parametrize(
    ("field", "ask"),
    [
        ("first", lambda s, n: s.read(f"events(first: {n}) {{ nodes {{ content }} }}")),
        ("limit", lambda s, n: s.window(f"limit: {n}")),
        ("limit", lambda s, n: s.found("heron", limit=n)),
    ],
    ids=["page", "window", "search"],
)
async def test_a_list_holds_500_items_and_is_never_cut_silently(session, field, ask):
    await session.say("A heron")
    assert "A heron" in str(await ask(session, 500))
    above, below = await refusal(ask(session, 501)), await refusal(ask(session, -1))
    assert (above.code, below.code) == (EXHAUSTED, "INVALID_ARGUMENT")
    assert field in above.message and field in below.message


@pytest.mark.parametrize("chunked", [False, True])
async def test_a_body_past_24_mebibytes_is_refused(http, api, chunked):
    body = b'{"query": "{ user { id } }"}'.ljust(24 * MIB + 1)

    async def chunks():
        yield body

    headers = api.headers | {"Content-Type": "application/json"}
    content = chunks() if chunked else body
    response = await http.post(f"{api.url}/graphql", content=content, headers=headers)
    assert response.status_code == 413
    assert error_of(response)[0] == EXHAUSTED


async def test_a_query_may_nest_twelve_deep(api):
    def nested(depth):
        path = (["user", "sessions(first: 1)", "nodes"] * 5)[:depth]
        return "{ " + " { ".join([*path, "__typename"]) + " }" * (depth + 1)

    assert await api.call(nested(12)) == {"sessions": {"nodes": []}}
    error = await refusal(api.call(nested(13)))
    assert error.code == EXHAUSTED
    assert "12" in error.message


async def test_page_sizes_multiply_when_nested_and_add_up_over_aliases(api):
    pages = "sessions(first: $n) { nodes { events(first: $n) { nodes { id } } } }"
    once = f"query ($n: Int!) {{ user {{ {pages} }} }}"
    twice = f"""query ($n: Int!) {{ a: user {{ ...pages }} b: user {{ ...pages }} }}
        fragment pages on User {{ {pages} }}"""
    assert await api.call(once, n=200) == {"sessions": {"nodes": []}}
    for query, size in ((once, 250), (twice, 200)):
        error = await refusal(api.call(query, n=size))
        assert error.code == EXHAUSTED
        assert "50,000" in error.message


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{not json",
        b"\xff\xfe\xfd",
        b"[]",
        b"7",
        b"{}",
        b'{"query": 7}',
        b'{"query": "{ user {"}',
        b'{"query": "{ nonsense }"}',
        b'{"query": "{ user { id } }", "variables": 7}',
        b'{"query": "{ user { id } }", "operationName": "absent"}',
        b'{"query": "{ user { id } }", "operationName": []}',
        b'{"query": "query ($id: ID!) { session(id: $id) { id } }"}',
    ],
)
async def test_a_malformed_request_is_an_invalid_argument(http, api, body):
    headers = api.headers | {"Content-Type": "application/json"}
    response = await http.post(f"{api.url}/graphql", content=body, headers=headers)
    assert error_of(response)[0] == "INVALID_ARGUMENT"


async def test_a_bad_time_names_its_field(session):
    error = await refusal(session.say("hi", timestamp="last week"))
    assert error.code == "INVALID_ARGUMENT"
    assert "timestamp" in error.message and "RFC 3339" in error.message


async def test_an_unexpected_fault_shows_no_details_and_logs_no_memory(server, api, session, db):
    await db.execute(f"""ALTER TABLE events ADD CONSTRAINT fails_once
        CHECK (session_id <> '{session.id}') NOT VALID""")
    try:
        error = await refusal(session.say("My locker code is marzipan"))
    finally:
        await db.execute("ALTER TABLE events DROP CONSTRAINT fails_once")
    assert error.code == "INTERNAL"
    assert "fails_once" not in error.message
    assert "CheckViolationError" in server.log
    assert "marzipan" not in error.message + server.log


async def test_a_user_past_the_rate_is_refused_and_another_is_not(http, folder, external):
    with Server(folder / "home", "--no-worker", rate_limit=2, **await external()) as server:
        api = Api(http, server.url)
        answers = await asyncio.gather(*(api.me("id") for _ in range(30)), return_exceptions=True)
        assert {"id": api.user} in answers
        assert {a.code for a in answers if isinstance(a, Exception)} == {EXHAUSTED}
        assert await api.other(user="calm").me("id") == {"id": "calm"}
