"""Athena's SQL: numbered migrations, and queries that are looked up by name."""

import re
from functools import cache
from importlib.resources import files


def migrations() -> list[str]:
    """The scripts in order. A database at version n has run the first n."""
    scripts = (files(__name__) / "migrations").iterdir()
    return [script.read_text("utf-8") for script in sorted(scripts, key=lambda s: s.name)]


def migration(name: str) -> str:
    """`migration("graph")` is the script `NNNN_graph.sql`."""
    scripts = (files(__name__) / "migrations").iterdir()
    return next(s for s in scripts if s.name.endswith(f"_{name}.sql")).read_text("utf-8")


@cache
def sql(name: str) -> str:
    """`sql("events.append")` is the query under `-- name: append` in `queries/events.sql`."""
    file, query = name.split(".")
    text = (files(__name__) / "queries" / f"{file}.sql").read_text("utf-8")
    parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return parts[parts.index(query) + 1].strip()
