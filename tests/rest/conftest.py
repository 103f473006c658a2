import pytest

from tests.rest.calling import Rest


@pytest.fixture
def rest(api):
    return Rest.of(api)


@pytest.fixture
def chat(rest, session):
    """The `session` fixture's session, over REST."""
    return rest.at(session.id)
