"""spaCy's English model, which parses the sentences that facts are read from."""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from athena.cache import cached, unpack_package

if TYPE_CHECKING:
    from spacy.language import Language

MODEL = "en_core_web_sm"
VERSION = "3.8.0"

_in_use = threading.Lock()


def fetch_parser(cache: Path) -> Path:
    """The model's folder. Only the first call needs the network."""
    entry = cached(cache, f"{MODEL}-{VERSION}", _download)
    return entry / "site-packages" / MODEL / f"{MODEL}-{VERSION}"


@functools.cache
def load_parser(cache: Path) -> "Language":
    # Importing spaCy takes seconds, which commands that parse nothing shouldn't pay.
    import spacy

    return spacy.load(fetch_parser(cache))


@contextmanager
def parsing(cache: Path) -> Iterator["Language"]:
    """The parser, which forgets afterwards the words that it met. Its Docs must not outlive this.

    spaCy would otherwise keep every word of every user, erased ones too, for the process's life.
    """
    with _in_use:
        parser = load_parser(cache)
        with parser.memory_zone():
            yield parser


def _download(entry: Path) -> None:
    unpack_package("the English parser", f"spacy-model-{MODEL} =={VERSION}", entry)
