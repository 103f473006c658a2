"""One exception for each of the server's error codes."""

from typing import ClassVar


class AthenaError(Exception):
    """The base of all errors. It is raised itself for a code that this client doesn't know."""

    code: ClassVar[str] = "UNKNOWN"


class InvalidArgument(AthenaError):
    code = "INVALID_ARGUMENT"


class Unauthenticated(AthenaError):
    code = "UNAUTHENTICATED"


class PermissionDenied(AthenaError):
    code = "PERMISSION_DENIED"


class NotFound(AthenaError):
    code = "NOT_FOUND"


class FailedPrecondition(AthenaError):
    code = "FAILED_PRECONDITION"


class ResourceExhausted(AthenaError):
    code = "RESOURCE_EXHAUSTED"


class RateLimited(ResourceExhausted):
    """Unlike the other limits, this one passes with time. The call had no effect."""


class Unavailable(AthenaError):
    """The server or its database failed to answer. A write may have been committed."""

    code = "UNAVAILABLE"


class Unreachable(Unavailable):
    """No connection was made, so this attempt had no effect."""


class Internal(AthenaError):
    code = "INTERNAL"


BY_CODE = {kind.code: kind for kind in AthenaError.__subclasses__()}
