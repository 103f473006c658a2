"""Child processes that can't outlive the server."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

from athena_server.embedded import guardian
from athena_server.embedded.account import Account

STOP_PATIENCE_SECONDS = 30.0


class Child:
    """A command in a process group of its own, so that Ctrl-C reaches only the server.

    It is sent `stop_signal` on `stop()`, on leaving a `with` block, and when this process dies.
    If it is still there `patience` seconds later, its group is killed.
    """

    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        env: Mapping[str, str] | None = None,
        stop_signal: signal.Signals = signal.SIGTERM,
        patience: float = STOP_PATIENCE_SECONDS,
        output: IO[bytes] | None = None,
        cwd: Path | None = None,
        account: Account | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        options = {
            "env": None if env is None else dict(env),
            "pass_fds": list(pass_fds),
            **(account.popen_options if account else {}),
        }
        terms = [str(stop_signal.value), str(patience)]
        self._guardian = subprocess.Popen(
            [sys.executable, "-I", "-S", guardian.__file__, *terms, *command],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env={**os.environ, guardian.OPTIONS_VARIABLE: json.dumps(options)},
            cwd=cwd,
            pass_fds=pass_fds,
            start_new_session=True,
        )
        self._swept = False

    @property
    def group(self) -> int:
        """The id of its process group."""
        return self._guardian.pid

    def poll(self) -> int | None:
        """The exit status, or None while it runs."""
        return self._guardian.poll()

    def wait(self) -> int:
        """Wait for its end, kill what it left behind in its group, and return the exit status."""
        status = self._guardian.wait()
        if not self._swept:
            self._swept = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.group, signal.SIGKILL)
        return status

    def stop(self) -> int:
        if self._guardian.stdin:
            self._guardian.stdin.close()
        return self.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
