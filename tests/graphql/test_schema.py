from pathlib import Path

from graphql import build_client_schema, build_schema, get_introspection_query

from athena_graphql.schema import schema

EXPORTED = Path(__file__).parents[2] / "schema.graphql"


def test_the_exported_schema_is_the_one_that_is_served():
    assert EXPORTED.read_text().strip() == schema.as_str().strip(), "Run `make schema`"


def test_every_field_has_a_description():
    bare = [
        f"{name}.{field_name}"
        for name, kind in build_schema(schema.as_str()).type_map.items()
        for field_name, field in getattr(kind, "fields", {}).items()
        if not field.description and not name.startswith("__")
    ]
    assert bare == []


async def test_introspection_gives_the_schema(api):
    served = build_client_schema((await api.post(get_introspection_query())).json()["data"])
    assert "storeInteraction" in served.mutation_type.fields
