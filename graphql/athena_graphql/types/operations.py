"""Types about the server itself, and about what it has done."""

from datetime import datetime

import strawberry

from athena.health import HealthStatus
from athena_graphql.fields import about


@strawberry.type(description="Something that Athena needs.")
class Dependency:
    name: str = about("Which one.")
    healthy: bool = about("Whether it answered.")
    detail: str | None = about("What is wrong with it.")


@strawberry.type(description="The server's health.")
class Health:
    status: HealthStatus = about("The verdict.")
    dependencies: list[Dependency] = about("Each thing that was checked.")
    timestamp: datetime = about("When it was checked.")


@strawberry.type(description="What was deleted, or would be in a dry run.")
class Deletion:
    events: int = about("Events, not counting their revisions.")
    chains: int = about("Chains with no event left. Others are described again.")
    facts: int = about("Facts with no evidence left.")


@strawberry.type(description="Work was queued.")
class Acknowledgement:
    message: str = about("What was queued, for a person to read.")
