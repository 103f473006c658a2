"""Two hops around one entity, among few and among many other users."""

import random
from collections.abc import Callable, Iterator

from bench.client import Client
from bench.results import TIMES, Row
from bench.run import Run
from bench.server import Server, serving
from bench.timing import medians_ms, timed

ENTITIES, EDGES = 100, 300
FEW, MANY = 200, 2000
_ASSERT = """mutation ($id: ID!, $fact: FactInput!) {
    assertFact(sessionId: $id, fact: $fact) { id } }"""
_AROUND = """query ($name: String) {
    user { graph(around: $name) { entities { name } facts { statement } } } }"""
# Each new user gets the rows and the graph of user $1, under ids of their own.
_COPY = """
    WITH others AS (
        INSERT INTO users (tenant_id, user_id)
        SELECT 'graphs', gen_random_uuid() FROM generate_series(1, $2) RETURNING owner
    ), named AS (
        INSERT INTO entities SELECT o.owner, md5(id::text || o.owner)::uuid, name, kind, is_user
        FROM entities e, others o WHERE e.owner = $1 RETURNING *
    ), related AS (
        INSERT INTO facts
        SELECT o.owner, md5(id::text || o.owner)::uuid, matter,
               md5(subject_id::text || o.owner)::uuid, relation,
               md5(object_id::text || o.owner)::uuid, statement, confidence, weight, valid_from,
               valid_to, periods, recorded_at, true
        FROM facts f, others o WHERE f.owner = $1 RETURNING *
    ), placed AS (
        SELECT *, _graphid(
            _label_id('athena_graph', 'entity')::int, nextval('athena_graph.entity_id_seq')
        ) AS vertex FROM named
    ), vertices AS (
        INSERT INTO athena_graph.entity
        SELECT vertex, jsonb_build_object('owner', owner, 'key', id, 'name', name)::text::agtype
        FROM placed
    )
    INSERT INTO athena_graph.fact (start_id, end_id, properties)
    SELECT s.vertex, o.vertex,
           jsonb_build_object('owner', f.owner, 'key', f.id, 'relation', relation)::text::agtype
    FROM related f JOIN placed s ON s.id = f.subject_id JOIN placed o ON o.id = f.object_id"""


def measure(run: Run) -> Iterator[Row]:
    names = [f"Thing {n}" for n in range(ENTITIES)]
    with serving() as crowded:
        sides = [_walker(run.server, names, FEW), _walker(crowded, names, MANY)]
        few, many = medians_ms(names, *map(timed, sides))
    yield Row(f"Two hops over HTTP, {MANY:,} other users", many, " ms", at_most=10)
    yield Row(
        f"Two hops among {MANY:,} other users over {FEW}",
        many / few,
        TIMES,
        at_most=1.3,
        beside={"many ms": many, "few ms": few},
    )


def _walker(server: Server, names: list[str], others: int) -> Callable[[str], object]:
    client: Client = server.new_user()
    pairs = [(a, b) for a in names for b in names if a < b]
    for subject, object_ in random.Random(0).sample(pairs, EDGES):
        fact = {"subject": subject, "relation": "RELATES_TO", "object": object_}
        client.call(_ASSERT, id=client.session_id, fact=fact)
    client.settle()
    server.sql.fetch(_COPY, server.sql.session_of(client)["owner"], others)
    server.sql.fetch("VACUUM ANALYZE")
    server.sql.fetch("CHECKPOINT")
    return lambda name: client.call(_AROUND, name=name)
