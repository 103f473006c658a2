"""Cuts a long text into passages, each short enough to embed whole and to show as a result."""

import re

PASSAGE_CHARS = 700
# Best first. A passage ends at the last such place in its second half.
_BOUNDARIES = [re.compile(p) for p in (r"\n\s*\n", r"[.!?]\s+|[。！？]", r"\n", r"\s")]


def spans(text: str) -> list[tuple[int, int]]:
    """Start and end offsets that cover the text. A blank text has none."""
    found = []
    start = 0
    while start < len(text):
        end = _end(text, start)
        if not text[start:end].isspace():
            found.append((start, end))
        start = end
    return found


def attributed(speaker: str | None, text: str) -> str:
    """What is indexed for a passage: its words, and who said them."""
    return f"{speaker}: {text}" if speaker else text


def _end(text: str, start: int) -> int:
    limit = start + PASSAGE_CHARS
    if limit >= len(text):
        return len(text)
    for boundary in _BOUNDARIES:
        ends = [m.end() for m in boundary.finditer(text, start + PASSAGE_CHARS // 2, limit)]
        if ends:
            return ends[-1]
    return limit
