"""Short ways to declare fields, so that every one can carry its description."""

from typing import Annotated, Any

import strawberry

First = Annotated[int, strawberry.argument(description="The page size, up to 500.")]
After = Annotated[
    str | None, strawberry.argument(description="The `endCursor` of the page before.")
]


def about(description: str, **options: Any) -> Any:
    return strawberry.field(description=description, **options)


def optional(description: str) -> Any:
    """An input field that may be left out."""
    return strawberry.field(description=description, default=None)
