"""Types about the server itself."""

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
