"""The documents from which both clients are generated."""

from pathlib import Path

import pytest
from graphql import OperationDefinitionNode, OperationType, build_schema, parse, validate

ROOT = Path(__file__).parents[2]
SCHEMA = build_schema((ROOT / "schema.graphql").read_text())
DOCUMENT = parse("\n".join(p.read_text() for p in (ROOT / "graphql/operations").glob("*.graphql")))


def operations(kind):
    found = [d for d in DOCUMENT.definitions if isinstance(d, OperationDefinitionNode)]
    return [operation for operation in found if operation.operation == kind]


def test_every_operation_is_valid():
    assert validate(SCHEMA, DOCUMENT) == []


@pytest.mark.parametrize("kind", OperationType)
def test_every_root_field_has_an_operation(kind):
    used = {field.name.value for o in operations(kind) for field in o.selection_set.selections}
    assert used == set(SCHEMA.get_root_type(kind).fields)


def test_every_subscription_can_be_resumed():
    for operation in operations(OperationType.SUBSCRIPTION):
        [field] = operation.selection_set.selections
        assert "after" in [v.variable.name.value for v in operation.variable_definitions]
        assert "cursor" in [selected.name.value for selected in field.selection_set.selections]
