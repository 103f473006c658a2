import pytest

from tests.harness import Refused, said

PAGE = """query ($after: String) { user { events(first: 4, after: $after) {
    nodes { content } pageInfo { hasNextPage endCursor } totalCount } } }"""


async def test_pages_give_each_event_once_though_writes_go_on(api, session):
    await session.store(*(said(str(n), timestamp="2024-01-01T00:00:00Z") for n in range(10)))
    seen, after, more = [], None, True
    while more:
        page = (await api.call(PAGE, after=after))["events"]
        seen += [event["content"] for event in page["nodes"]]
        more, after = page["pageInfo"]["hasNextPage"], page["pageInfo"]["endCursor"]
        await session.say("newer")
    assert seen == [str(n) for n in reversed(range(10))]
    assert page["totalCount"] == 12


async def test_a_made_up_cursor_is_refused(api, session):
    with pytest.raises(Refused, match="INVALID_ARGUMENT: after"):
        await api.call(PAGE, after="nonsense")


async def test_nested_pages_keep_to_their_parents(api):
    for thread in "ab":
        await (await api.session(threadId=thread)).store(f"{thread}1", f"{thread}2")
    fields = "sessions { nodes { user { id } events(first: 1) { totalCount nodes { content } } } }"
    assert (await api.me(fields))["sessions"]["nodes"] == [
        {"user": {"id": api.user}, "events": {"totalCount": 2, "nodes": [{"content": content}]}}
        for content in ("b2", "a2")
    ]


async def test_events_are_listed_by_type_and_project(api, session):
    await session.store("global", {"type": "NOTE", "content": "noted"})
    await (await api.session(projectId="x")).say("in x")
    found = await api.me(
        'a: events(types: [NOTE]) { nodes { content } } b: events(projectId: "x") { totalCount }'
    )
    assert found == {"a": {"nodes": [{"content": "noted"}]}, "b": {"totalCount": 1}}


async def test_an_unknown_user_is_empty(api):
    fields = "backlog events { totalCount } topics { topic } heat { overallHeat }"
    assert await api.me(fields) == {
        "backlog": 0,
        "events": {"totalCount": 0},
        "topics": [],
        "heat": {"overallHeat": 0},
    }
