"""One user's whole memory as JSON Lines, out and in again."""
