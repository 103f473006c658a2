"""Facts as one reader has them: weight, validity and names from the evidence in sight."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from athena.facts.validity import Standing
from athena.facts.wording import statement
from athena.memory import Memory
from athena.sessions.access import Reader
from athena.storage.tables import Entity, SeenFact
from athena_sql import sql


async def seen_facts(
    memory: Memory, reader: Reader, standings: Mapping[UUID, Standing]
) -> dict[UUID, SeenFact]:
    """In the order given, without those that were deleted meanwhile."""
    if not standings:
        return {}
    rows = await memory.db.fetch(
        sql("facts.named"), standings.keys(), *reader.sight or (None, None)
    )
    found = {}
    for row in rows:
        standing = standings[row["fact_id"]]
        names = row["subject_name"], row["relation"], row["object_name"]
        found[row["fact_id"]] = SeenFact.of(
            {
                "owner": row["owner"],
                "id": row["fact_id"],
                "subject": _entity(row, "subject", reader),
                "relation": row["relation"],
                "object": _entity(row, "object", reader),
                "statement": statement(*names, ended=not standing.holds),
                "confidence": standing.confidence,
                "weight": len(standing.slots),
                "valid_from": standing.valid_from,
                "valid_to": standing.valid_to,
                "recorded_at": standing.recorded_at,
                "sight": reader.sight,
            }
        )
    return {id: found[id] for id in standings if id in found}


def _entity(row: Any, side: str, reader: Reader) -> Entity:
    stored = row[side] | {"id": row[f"{side}_id"]}
    if reader.session and not stored["is_user"]:  # another project may spell it otherwise
        stored |= {"name": row[f"{side}_name"], "kind": row[f"{side}_kind"]}
    return Entity.of(stored)
