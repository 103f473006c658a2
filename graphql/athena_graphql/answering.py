"""Runs one query or mutation, without the layers that only subscriptions need."""

from collections.abc import Mapping
from inspect import isawaitable
from time import perf_counter
from typing import Any, cast

from graphql import ExecutionResult, OperationType, execute, get_operation_ast
from strawberry.execution.is_awaitable import optimized_is_awaitable

from athena.errors import InvalidArgument
from athena.telemetry.requests import Observed
from athena_graphql.documents import prepare
from athena_graphql.executor import Executor
from athena_graphql.observing import explained_code, root_field
from athena_graphql.request import Request
from athena_graphql.schema import schema


async def answer(
    request: Request, query: str, name: str | None, variables: dict[str, Any] | None
) -> Mapping[str, object]:
    started = perf_counter()
    document, errors = await prepare(schema._schema, request, query, name, variables)
    result: Any = ExecutionResult(None, errors)
    operation = None if errors else get_operation_ast(document, name)
    if operation and operation.operation == OperationType.SUBSCRIPTION:
        raise InvalidArgument("A subscription needs a WebSocket, or Accept: text/event-stream")
    with Observed("graphql", root_field(operation), started) as observed:
        if not errors:
            result = execute(
                schema._schema,
                document,
                context_value=request,
                variable_values=variables,
                operation_name=name,
                executor_class=Executor,
                is_awaitable=cast(Any, optimized_is_awaitable),
            )
            result = await result if isawaitable(result) else result
        observed.code = explained_code(result.errors)
    formatted: Mapping[str, object] = result.formatted
    return formatted
