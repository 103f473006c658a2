"""DateTime and Metadata."""

from datetime import datetime
from typing import NewType

import strawberry
from strawberry.types.scalar import ScalarDefinition

from athena.errors import InvalidArgument

Metadata = NewType("Metadata", dict[str, str])


def _read_time(value: object) -> datetime:
    try:
        return datetime.fromisoformat(value.upper() if isinstance(value, str) else "")
    except ValueError:
        raise InvalidArgument("expected an RFC 3339 time, such as 2025-03-14T09:30:00Z") from None


SCALARS: dict[object, ScalarDefinition] = {
    datetime: strawberry.scalar(
        name="DateTime",
        description="A time in RFC 3339 form. One without a zone is UTC.",
        serialize=datetime.isoformat,
        parse_value=_read_time,
    ),
    Metadata: strawberry.scalar(
        name="Metadata",
        description="A flat map of strings. Numbers and booleans become strings.",
    ),
}
