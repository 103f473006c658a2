"""Postgres and Valkey, installed and run by Athena itself, without Docker or root."""

from athena_server.embedded.child import Child
from athena_server.embedded.home import hold_home, prepare_home
from athena_server.embedded.installation import install, install_programs
from athena_server.embedded.postgres_server import postgres, running_database_url
from athena_server.embedded.valkey_server import running_redis_url, valkey

__all__ = [
    "Child",
    "hold_home",
    "install",
    "install_programs",
    "postgres",
    "prepare_home",
    "running_database_url",
    "running_redis_url",
    "valkey",
]
