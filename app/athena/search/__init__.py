"""Finding what matters for a query."""
