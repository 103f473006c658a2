"""Calls, downloads and subscriptions that block."""

import time
from collections.abc import Callable, Generator, Mapping
from typing import Generic, Self, TypeVar

import httpx

from . import wire
from .errors import AthenaError, Unavailable
from .generated.documents import GET_FEED_CURSOR
from .retries import Backoff, Retries

T = TypeVar("T")


class Subscription(Generic[T]):
    """Every change after `cursor`, once and in order. `cursor` follows the changes given out."""

    def __init__(
        self, cursor: str, results: Generator[wire.Data, None, None], read: Callable[[wire.Data], T]
    ) -> None:
        self.cursor, self._results, self._read = cursor, results, read

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T:
        data = next(self._results)
        self.cursor = wire.cursor_of(data)
        return self._read(data)

    def close(self) -> None:
        self._results.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Transport:
    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 30,
        retries: Retries | None = None,
        headers: Mapping[str, str] | None = None,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        """`url` and `token` default to ATHENA_URL and ATHENA_TOKEN. `timeout` is per attempt."""
        self._retries = retries or Retries()
        self._http = httpx.Client(
            base_url=wire.base_url(url),
            headers={**wire.authorization(token), **(headers or {})},
            timeout=timeout,
            transport=transport,
        )

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def download(self, event_id: str) -> bytes:
        """An event's payload."""

        def attempt() -> bytes:
            response = self._http.get(wire.payload_path(event_id))
            if not response.is_success:
                wire.read_answer(response)
            return response.content

        return self._retry(attempt, repeatable=True)

    def _execute(self, document: str, variables: Mapping[str, object]) -> wire.Data:
        body = wire.encode(document, variables)

        def attempt() -> wire.Data:
            response = self._http.post("/graphql", content=body, headers=wire.JSON)
            return wire.read_answer(response)

        return self._retry(attempt, repeatable=wire.is_repeatable(document))

    def _retry(self, attempt: Callable[[], T], *, repeatable: bool) -> T:
        backoff = Backoff(self._retries, repeatable=repeatable)
        while True:
            try:
                with wire.connection_errors(self._http.base_url):
                    return attempt()
            except AthenaError as error:
                time.sleep(backoff.wait_or_raise(error))

    def _subscribe(
        self, document: str, variables: wire.Data, read: Callable[[wire.Data], T]
    ) -> Subscription[T]:
        cursor = variables["after"]
        if cursor is None:
            cursor = (self._execute(GET_FEED_CURSOR, {}))["feedCursor"]
        results = self._follow(document, variables | {"after": cursor})
        return Subscription(cursor, results, read)

    def _follow(self, document: str, variables: wire.Data) -> Generator[wire.Data, None, None]:
        backoff = Backoff(self._retries, repeatable=True, endless=True)
        while not self._http.is_closed:
            try:
                with (
                    wire.connection_errors(self._http.base_url),
                    self._http.stream(
                        "POST",
                        "/graphql",
                        content=wire.encode(document, variables),
                        headers=wire.EVENT_STREAM,
                        timeout=wire.STREAM_TIMEOUT_SECONDS,
                    ) as response,
                ):
                    if not wire.is_stream(response):
                        response.read()
                        wire.read_answer(response)
                    for line in response.iter_lines():
                        if data := wire.read_line(line):
                            backoff.reset()
                            variables["after"] = wire.cursor_of(data)
                            yield data
                raise Unavailable("The server ended the subscription")
            except AthenaError as error:
                time.sleep(backoff.wait_or_raise(error))
