"""Puts Athena together: the CLI, the ASGI app and the embedded services."""
