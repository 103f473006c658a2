import asyncio
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from tests.harness import SECRET, Api, Refused, Server, unique

LATER = int(time.time()) + 86400
CLAIMS = {"tenant_id": "acme", "user_id": "ana", "exp": LATER}
DECISION = "We decided to move the billing database to Postgres 17 on the third of May."


async def refusal(call):
    with pytest.raises(Refused) as caught:
        await call
    return caught.value


def signed(key=SECRET, algorithm="HS256", headers=None, **changes):
    claims = {name: value for name, value in (CLAIMS | changes).items() if value is not None}
    return jwt.encode(claims, key, algorithm, headers)


def holding(http, server, token):
    api = Api(http, server.url)
    api.headers = {"Authorization": f"Bearer {token}"}
    return api


async def test_health_needs_no_token(http, server):
    response = await http.get(f"{server.url}/health")
    assert response.status_code == 200
    assert response.json().keys() == {"status", "service", "timestamp"}


BAD_TOKENS = {
    "not a JWT": "nonsense",
    "another secret": signed("another-secret-of-more-than-32-bytes"),
    "unsigned": signed(None, "none"),
    "expired": signed(exp=1),
    "no expiry": signed(exp=None),
    "no tenant": signed(tenant_id=None),
    "no user or role": signed(user_id=None),
    "an unknown role": signed(user_id=None, role="owner"),
    "an empty user": signed(user_id="", role="service"),
    "a number as user": signed(user_id=7),
    "a NUL in the user": signed(user_id="a\0b"),
}


@pytest.mark.parametrize("fault", BAD_TOKENS)
async def test_a_faulty_token_is_refused(http, server, fault):
    response = await holding(http, server, BAD_TOKENS[fault]).post("{ user { id } }")
    assert response.status_code == 401
    assert response.json()["errors"][0]["extensions"]["code"] == "UNAUTHENTICATED"


async def test_the_token_command_makes_a_token_with_the_limits_asked_for(http, server):
    made = server.run("token", "--tenant", unique("tenant"), "--user", "ana", "--read-only")
    api = holding(http, server, made.stdout.strip())
    assert await api.me("id") == {"id": "ana"}
    assert (await refusal(api.session())).code == "PERMISSION_DENIED"


async def test_someone_elses_id_reads_as_not_found(api, session):
    event = await session.say(DECISION)
    await session.close()
    [chain] = await api.chains()
    strangers = [
        api.other(),
        api.other(tenant=unique("tenant"), user=api.user),
        api.other(tenant=unique("tenant"), role="admin"),
    ]
    for field, id in {"session": session.id, "event": event["id"], "chain": chain["id"]}.items():
        query = f"query ($id: ID!) {{ {field}(id: $id) {{ id }} }}"
        assert await api.call(query, id=id) == {"id": id}
        assert [await stranger.call(query, id=id) for stranger in strangers] == [None] * 3
    for session.api in strangers:
        calls = [session.say("Hello"), session.window(), session.found("billing")]
        calls += map(session.mutate, ("closeTopic", "pausePersistence", "resumePersistence"))
        assert {(await refusal(call)).code for call in calls} == {"NOT_FOUND"}


@pytest.mark.parametrize("claims", [{}, {"role": "service"}])
async def test_a_token_with_a_user_cannot_name_or_list_another(api, session, claims):
    ana = api.other(user="ana", **claims)
    await ana.session()
    for call in (
        ana.session(userId=api.user),
        ana.search("anything", userId=api.user),
        ana.call("query ($id: String) { user(id: $id) { id } }", id=api.user),
    ):
        assert (await refusal(call)).code == "PERMISSION_DENIED"
    listed = await ana.call("{ users { totalCount nodes { id } } }")
    assert listed == {"totalCount": 1, "nodes": [{"id": "ana"}]}


@pytest.mark.parametrize("role", ["service", "admin"])
async def test_a_service_acts_for_any_user_of_its_tenant_once_it_names_one(api, role):
    service = api.other(role=role)
    await (await service.session(userId=api.user)).say("The kiln is hot")
    assert await api.found("kiln") == ["The kiln is hot"]
    assert await service.found("kiln", userId=api.user) == ["The kiln is hot"]
    assert await service.call("{ users { nodes { id } } }") == {"nodes": [{"id": api.user}]}
    assert await api.other(tenant=unique("tenant"), role=role).found("kiln", userId=api.user) == []
    for call in (service.session(), service.search("kiln"), service.me("id")):
        assert (await refusal(call)).code == "INVALID_ARGUMENT"


async def test_a_token_with_an_agent_is_pinned_to_it(api):
    pinned = api.other(user=api.user, agent_id="coder")
    assert await (await pinned.session()).read("agentId") == {"agentId": "coder"}
    assert (await refusal(pinned.session(agentId="planner"))).code == "PERMISSION_DENIED"
    planner = await api.session(agentId="planner")
    await planner.say("Hello")
    planner.api = pinned
    assert (await refusal(planner.say("Hello again"))).code == "NOT_FOUND"


async def test_a_read_only_token_heats_nothing(api, session):
    await session.say(DECISION)
    await session.close()
    session.api = api.other(user=api.user, scope="read")
    assert await session.found("billing database", sources=["CHAIN"])
    await session.context("chains { id }", query="billing database")
    assert (await api.chains())[0]["heat"]["lastRecalledAt"] is None
    session.api = api
    await session.found("billing database", sources=["CHAIN"])
    assert (await api.chains())[0]["heat"]["lastRecalledAt"] is not None


async def test_threads_share_a_search_but_no_window_or_chain(api):
    one = await api.session(agentId="coder", threadId="one")
    two = await api.session(agentId="coder", threadId="two")
    for session in (one, two):
        await session.say(DECISION)
        await session.close()
    assert await one.window() == await two.window() == [DECISION]
    assert [len(chain["events"]["nodes"]) for chain in await api.chains()] == [1, 1]
    assert DECISION in await (await api.session(agentId="planner")).found("billing")


async def test_auto_is_the_agents_default_project_or_is_refused(api):
    session = await api.session(agentId="coder", projectId="@auto")
    assert await session.read("projectId") == {"projectId": "athena"}
    error = await refusal(api.session(agentId="planner", projectId="@auto"))
    assert error.code == "FAILED_PRECONDITION"
    assert "planner" in error.message
    assert await api.me("sessions { totalCount }") == {"sessions": {"totalCount": 1}}


async def test_odd_ids_written_at_once_all_work_and_stay_apart(api):
    names = [("team-1", "a:b/c@d"), ("team-2", "a:b/c@d"), ("team-1:a", "b/c@d")]
    names += [("team-1", "A:B/C@D"), ("team-1", "$$'; --"), ("team-1", "北京 %_")]
    prefix = unique("odd")
    apis = [api.other(tenant=prefix + tenant, user=user) for tenant, user in names]
    sessions = await asyncio.gather(*(each.session() for each in apis))
    await asyncio.gather(*(s.say(f"My locker is {n}") for n, s in enumerate(sessions)))
    for n, each in enumerate(apis):
        assert await each.me("id") == {"id": each.user}
        assert await each.found("locker", sources=["EVENT"]) == [f"My locker is {n}"]


@pytest.mark.parametrize("id", ["a\0b", "\ud83d"], ids=["NUL", "surrogate"])
@pytest.mark.parametrize("field", ["userId", "agentId", "projectId", "channel", "threadId"])
async def test_an_id_that_cannot_be_stored_is_refused(api, field, id):
    error = await refusal(api.other(role="service").session(**{"userId": "ana", field: id}))
    assert error.code == "INVALID_ARGUMENT"
    assert field in error.message


@pytest.fixture(scope="module")
def key():
    return ec.generate_private_key(ec.SECP256R1())


@pytest.fixture(scope="module")
async def company(server, key, tmp_path_factory):
    """A second API on the shared database, with an identity provider and a list of projects."""
    public = jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), as_dict=True)

    class Keys(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"keys": [public | {"kid": "one"}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Keys) as provider:
        threading.Thread(target=provider.serve_forever, args=(0.05,), daemon=True).start()
        second = Server(
            tmp_path_factory.mktemp("company") / "home",
            "--no-worker",
            database_url=server.database_url,
            redis_url=server.redis_url,
            jwks_url=f"http://127.0.0.1:{provider.server_port}/keys",
            jwt_issuer="provider",
            jwt_audience="athena",
            projects='["billing"]',
        )
        second.env["no_proxy"] = "127.0.0.1"
        with second:
            yield second
        provider.shutdown()


async def test_a_providers_token_needs_its_key_issuer_and_audience(http, company, key):
    def ask(key, kid="one", **changes):
        claims = {"iss": "provider", "aud": "athena"} | changes
        return holding(http, company, signed(key, "ES256", {"kid": kid}, **claims)).me("id")

    assert await ask(key) == {"id": "ana"}
    wrong = [ask(ec.generate_private_key(ec.SECP256R1())), ask(key, kid="two")]
    wrong += [ask(key, iss="other"), ask(key, aud="other"), ask(key, aud=None)]
    assert {(await refusal(call)).code for call in wrong} == {"UNAUTHENTICATED"}


async def test_with_a_list_of_projects_any_other_is_refused(http, company):
    api = Api(http, company.url)
    for project in ("billing", ""):
        session = await api.session(projectId=project)
        assert await session.read("projectId") == {"projectId": project}
    error = await refusal(api.session(projectId="biling"))
    assert error.code == "INVALID_ARGUMENT"
    assert "biling" in error.message
