"""Runs a server for stdio clients, in a process that belongs to none of them.

Each client holds a shared lock on `services/clients.lock`, which the kernel drops however the
client ends. When the keeper can have that lock to itself, it stops the server.
"""

import subprocess
import sys
import time
from pathlib import Path

from athena_server.embedded.home import try_lock

WATCH_SECONDS = 1


def clients_lock(home: Path) -> Path:
    return home / "services" / "clients.lock"


def keep(home: Path) -> None:
    command = [sys.executable, "-P", "-m", "athena_server", "serve", "--port", "0"]
    with clients_lock(home).open("a") as clients, subprocess.Popen(command) as server:
        while server.poll() is None and not try_lock(clients):
            time.sleep(WATCH_SECONDS)
        # The lock is held until it has ended, so a new client waits and then starts another.
        server.terminate()


if __name__ == "__main__":
    keep(Path(sys.argv[1]))
