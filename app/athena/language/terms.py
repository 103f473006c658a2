"""The terms that keyword search matches."""

import re
import threading
import unicodedata
import zlib
from functools import cache

import numpy as np
import Stemmer
from numpy.typing import NDArray

TERM = np.dtype("<u4")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]+)")
_ACCENT = re.compile("[\u0300-\u036f]")


def terms(text: str) -> list[str]:
    folded = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    found: list[str] = []
    for run, word in _WORD.findall(folded.casefold()):
        # Scripts without spaces are matched by characters and pairs of them.
        found += [word] if word else [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
    stems: list[str] = _stemmer(threading.get_ident()).stemWords(found)
    return stems


def term_ids(text: str) -> NDArray[np.uint32]:
    return np.array([zlib.crc32(term.encode()) for term in terms(text)], TERM)


@cache
def _stemmer(thread: int) -> Stemmer.Stemmer:
    """One for each thread, as a stemmer keeps state."""
    return Stemmer.Stemmer("english", maxCacheSize=0)
