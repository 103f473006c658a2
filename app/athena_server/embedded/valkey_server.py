"""The embedded Valkey. It keeps nothing on disk, since Postgres holds all pending work."""

import hashlib
import secrets
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from athena_server.embedded.home import prepare_for_services, write_private
from athena_server.embedded.installation import install_programs
from athena_server.embedded.service import Service, accepts_connections


@contextmanager
def valkey(home: Path, cache: Path) -> Iterator[str]:
    """Run the home's Valkey, and yield its URL for redis-py."""
    with Valkey(prepare_for_services(home), install_programs(cache)).running() as url:
        yield url


def running_redis_url(home: Path) -> str | None:
    return Valkey.running_url(home)


class Valkey(Service):
    name = "valkey"
    socket_name = "valkey.sock"
    stop_signal = signal.SIGTERM

    def url(self) -> str:
        return f"unix://:{self.file('password').read_text()}@{self.socket}"

    def is_ready(self) -> bool:
        return accepts_connections(self.socket)

    def prepare(self, group_lock: IO[str]) -> list[str | Path]:
        if not self.file("password").exists():
            write_private(self.file("password"), secrets.token_hex(24))
        # Every user can read a command line, so it carries only the password's hash.
        digest = hashlib.sha256(self.file("password").read_bytes()).hexdigest()
        return [
            self.programs / "valkey-server",
            *("--port", "0"),
            *("--unixsocket", self.socket),
            *("--unixsocketperm", "700"),
            *("--user", "default", "on", f"#{digest}", "~*", "&*", "+@all"),
            *("--save", ""),
            *("--appendonly", "no"),
            *("--loglevel", "warning"),
        ]
