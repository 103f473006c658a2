"""The memory itself. Every door (GraphQL, the CLI, jobs) calls these functions."""
