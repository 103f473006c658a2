"""Gives every GraphQL error a code, and hides the text of unexpected ones."""

import logging

from graphql import GraphQLError

from athena.errors import AthenaError, InvalidArgument, RateLimited
from athena.faults import log_fault

logger = logging.getLogger(__name__)

# graphql-core quotes a bad value, which may be a whole megabyte, before it names the cause.
MESSAGE_ENDS_CHARS = 300


def explain(error: GraphQLError) -> None:
    if error.extensions and "code" in error.extensions:
        return
    cause: BaseException = error
    while isinstance(cause, GraphQLError) and cause.original_error:
        cause = cause.original_error
    if isinstance(cause, AthenaError):
        code = cause.code
    elif isinstance(cause, GraphQLError) or _is_bad_variable(error):
        code = InvalidArgument.code
    else:
        log_fault(logger, "A GraphQL operation failed", cause)
        code, error.message = AthenaError.code, "Internal error. The server's log has the details."
    if len(error.message) > 2 * MESSAGE_ENDS_CHARS:
        error.message = (
            f"{error.message[:MESSAGE_ENDS_CHARS]}…{error.message[-MESSAGE_ENDS_CHARS:]}"
        )
    error.extensions = {"code": code}
    if isinstance(cause, RateLimited):  # the limits on size have the same code, and never pass
        error.extensions["retryable"] = True


def _is_bad_variable(error: GraphQLError) -> bool:
    """Such an error points into the document, but at no field of the result."""
    return bool(error.nodes) and not error.path
