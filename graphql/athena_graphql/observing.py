"""What metrics and traces say about a GraphQL operation."""

from collections.abc import Sequence

from graphql import FieldNode, GraphQLError, OperationDefinitionNode

from athena.telemetry.requests import OK, UNKNOWN
from athena_graphql.errors import explain


def root_field(valid: OperationDefinitionNode | None) -> str:
    """Never the operation's name or an alias, which are the client's to make up."""
    if valid is None:
        return UNKNOWN
    roots = valid.selection_set.selections
    names = {root.name.value if isinstance(root, FieldNode) else "several" for root in roots}
    return names.pop() if len(names) == 1 else "several"


def explained_code(errors: Sequence[GraphQLError] | None) -> str:
    """Explains every error, and returns the code of the first."""
    if not errors:
        return OK
    for error in errors:
        explain(error)
    return str((errors[0].extensions or {})["code"])
