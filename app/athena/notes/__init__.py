"""Notes that come with their sender's own id and source."""
