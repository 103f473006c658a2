"""Parses, validates and prices each document once, and checks each call against the limits."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field

from cachetools import LRUCache
from graphql import (
    DocumentNode,
    GraphQLError,
    GraphQLSchema,
    OperationType,
    Visitor,
    get_operation_ast,
    parse,
    validate,
    visit,
)
from strawberry.extensions import SchemaExtension

from athena.errors import InvalidArgument, ResourceExhausted
from athena.feed.following import feed_cursor
from athena.telemetry.requests import Observed, count_request
from athena_graphql.cost import Cost
from athena_graphql.observing import explained_code, root_field
from athena_graphql.request import Request

DOOR = "graphql_stream"
MAX_TOKENS = 50_000
MAX_FIELDS = 2000  # validation is quadratic in fields of one name
CACHED_CHARS = 16_384


@dataclass(slots=True)
class Checked:
    document: DocumentNode
    errors: list[GraphQLError]
    costs: dict[str | None, Cost] = field(default_factory=dict)


_checked: LRUCache[str, Checked] = LRUCache(256)
# Stands in for a document that could not be read, so that its error is reported like any other.
_UNREAD = parse("{ __typename }")


class Documents(SchemaExtension):
    """For operations that Strawberry runs: those over WebSocket and SSE."""

    async def on_operation(self) -> AsyncIterator[None]:
        call = self.execution_context
        call.graphql_document, call.pre_execution_errors = await prepare(
            call.schema._schema,
            call.context,
            call.query or "",
            call._provided_operation_name,
            call.variables,
        )
        if call.pre_execution_errors:
            call.graphql_document, call._provided_operation_name = _UNREAD, None
        operation = None
        if not call.pre_execution_errors:
            operation = get_operation_ast(call.graphql_document, call._provided_operation_name)
        if operation and operation.operation == OperationType.SUBSCRIPTION:
            try:
                yield
            finally:
                count_request(DOOR, root_field(operation), self._code())
        else:
            with Observed(DOOR, root_field(operation)) as observed:
                yield
                observed.code = self._code()

    def _code(self) -> str:
        call = self.execution_context
        return explained_code(call.pre_execution_errors or getattr(call.result, "errors", None))


async def prepare(
    schema: GraphQLSchema,
    request: Request,
    query: str,
    name: str | None,
    variables: Mapping[str, object] | None,
) -> tuple[DocumentNode, list[GraphQLError]]:
    """The document, and the errors that keep it from running."""
    try:
        checked = _check(schema, query)
        if name not in checked.costs:
            operation = get_operation_ast(checked.document, name)
            if operation is None:
                raise InvalidArgument("operationName must name one operation of the document")
            if checked.errors:
                return _UNREAD, checked.errors
            checked.costs[name] = Cost(schema, checked.document, operation)
        checked.costs[name].check(variables or {})
        if checked.costs[name].reads_feed_cursor:
            # Fields resolve in any order, and a cursor taken after one would skip changes.
            request.feed_cursor = await feed_cursor(request.memory, request.caller)
    except GraphQLError as error:
        return _UNREAD, [error]
    except Exception as error:
        return _UNREAD, [GraphQLError(str(error), original_error=error)]
    return checked.document, []


def _check(schema: GraphQLSchema, query: str) -> Checked:
    if checked := _checked.get(query):
        return checked
    try:
        document = parse(query, max_tokens=MAX_TOKENS)
        _check_breadth(document)
        checked = Checked(document, validate(schema, document))
    except RecursionError:
        raise ResourceExhausted("The query is nested too deeply") from None
    except GraphQLError as error:
        if f"{MAX_TOKENS} tokens" in error.message:
            raise ResourceExhausted(
                f"The query has more than {MAX_TOKENS:,} tokens. Send its data as variables."
            ) from None
        raise
    # A string in a document may be someone's memory, which no cache may keep.
    if len(query) <= CACHED_CHARS and '"' not in query and not checked.errors:
        _checked[query] = checked
    return checked


def _check_breadth(document: DocumentNode) -> None:
    class Counter(Visitor):
        fields = 0

        def enter_field(self, *_: object) -> None:
            self.fields += 1

    counter = Counter()
    visit(document, counter)
    if counter.fields > MAX_FIELDS:
        raise ResourceExhausted(f"The query has more than the limit of {MAX_FIELDS:,} fields")
