"""Reads plain fields straight from their records.

Most of an answer is such fields, and graphql-core's general way costs ten times as much for each.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from graphql import GraphQLObjectType, get_nullable_type, is_leaf_type, is_non_null_type
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext

Plain = tuple[str, Callable[[Any], Any], bool]  # its attribute, its coercion, whether it's required


class Executor(StrawberryGraphQLCoreExecutionContext):
    def execute_fields(
        self,
        parent_type: GraphQLObjectType,
        source_value: Any,
        path: Any,
        grouped_field_set: Any,
        position_context: Any,
    ) -> Any:
        plain = _plain_fields(parent_type)
        results: dict[str, Any] = {}
        others = {}
        for key, details in grouped_field_set.items():
            results[key] = None
            if (found := plain.get(details[0].node.name.value)) is None:
                others[key] = details
            elif (value := getattr(source_value, found[0])) is not None:
                results[key] = found[1](value)
            elif found[2]:
                others[key] = details  # to be reported in the usual way
        if not others:
            return results
        rest: Any = super().execute_fields(
            parent_type, source_value, path, others, position_context
        )
        if isinstance(rest, dict):
            return results | rest

        async def completed() -> Any:
            return results | await rest

        return completed()


@cache
def _plain_fields(parent: GraphQLObjectType) -> dict[str, Plain]:
    found = {}
    for name, field in parent.fields.items():
        declared, kind = (
            field.extensions.get("strawberry-definition"),
            get_nullable_type(field.type),
        )
        if declared and declared.is_basic_field and is_leaf_type(kind):
            found[name] = (
                declared.python_name,
                kind.coerce_output_value,
                is_non_null_type(field.type),
            )
    return found
