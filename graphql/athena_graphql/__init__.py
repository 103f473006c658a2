"""The GraphQL schema: thin resolvers over the functions of `athena`."""
