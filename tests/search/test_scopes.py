import pytest

PLACES = [("", ""), ("x", ""), ("y", ""), ("", "c"), ("x", "c")]


@pytest.fixture
async def sessions(api):
    made = {}
    for project, channel in PLACES:
        session = made[project, channel] = await api.session(projectId=project, channel=channel)
        text = f"The release of p{project}c{channel} is planned for Monday."
        await session.store(text, {"type": "NOTE", "content": text})
        await session.close()
    return made


@pytest.mark.parametrize(
    ("place", "visible"),
    [(("", ""), {"pc"}), (("y", ""), {"pc", "pyc"}), (("x", "c"), {"pc", "pxc", "pcc", "pxcc"})],
)
async def test_a_session_reads_its_own_project_and_channel_and_the_pools(sessions, place, visible):
    session = sessions[place]

    def names(texts):
        return {text.split("release of ")[1].split()[0] for text in texts}

    assert names(await session.found("release", limit=50)) == visible
    for query in (None, "release"):
        context = await session.context("notes { content } chains { summary }", query=query)
        assert names(note["content"] for note in context["notes"]) == visible
        assert names(chain["summary"] for chain in context["chains"]) == visible
    assert (await session.read("chains { totalCount }"))["chains"]["totalCount"] == len(visible)


async def test_a_search_by_user_sees_everything(api, sessions):
    assert len(set(await api.found("release", limit=50, sources=["EVENT"]))) == len(PLACES)
