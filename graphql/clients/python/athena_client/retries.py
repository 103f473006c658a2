"""Which failures are tried again, and after how long."""

import random
from dataclasses import dataclass

from .errors import AthenaError, RateLimited, Unavailable, Unreachable


@dataclass(frozen=True)
class Retries:
    """Waits double from `first_wait` to `longest_wait`, in seconds, less up to half at random."""

    attempts: int = 8
    first_wait: float = 0.25
    longest_wait: float = 5.0


class Backoff:
    """The failures of one call, or of one subscription since it last heard from the server."""

    def __init__(self, retries: Retries, *, repeatable: bool, endless: bool = False) -> None:
        self._retries, self._repeatable, self._endless = retries, repeatable, endless
        self.reset()

    def reset(self) -> None:
        self._failures, self._wait = 0, self._retries.first_wait

    def wait_or_raise(self, error: AthenaError) -> float:
        """The seconds to wait before the next attempt."""
        self._failures += 1
        had_no_effect = isinstance(error, Unreachable | RateLimited)
        if not (had_no_effect or (self._repeatable and isinstance(error, Unavailable))):
            raise error
        if self._failures >= self._retries.attempts and not self._endless:
            raise error
        wait = min(self._wait, self._retries.longest_wait)
        self._wait = 2 * wait
        return wait * random.uniform(0.5, 1)
