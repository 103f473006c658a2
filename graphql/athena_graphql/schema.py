"""The schema. `python -m athena_graphql.schema` prints it."""

import strawberry
from graphql import GraphQLError
from strawberry.schema.config import StrawberryConfig
from strawberry.types import ExecutionContext

from athena_graphql.documents import Documents
from athena_graphql.errors import explain
from athena_graphql.executor import Executor
from athena_graphql.scalars import SCALARS
from athena_graphql.types import enums  # noqa: F401  (describes the enums before they are used)

# isort: split
from athena_graphql.mutations import Mutation
from athena_graphql.queries import Query
from athena_graphql.subscriptions import Subscription


class Schema(strawberry.Schema):
    def process_errors(
        self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None
    ) -> None:
        for error in errors:
            explain(error)


schema = Schema(
    Query,
    Mutation,
    Subscription,
    extensions=[Documents],
    execution_context_class=Executor,
    config=StrawberryConfig(scalar_map=SCALARS),
)

if __name__ == "__main__":
    print(schema.as_str())
