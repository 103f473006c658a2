"""`athena import`: files become records, records become entries, and entries are stored."""
