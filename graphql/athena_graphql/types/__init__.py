"""Object types. Resolvers return the records of `athena`, which have the same attributes."""
