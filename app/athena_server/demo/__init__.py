"""`athena demo`: an invented story, played through the API."""
