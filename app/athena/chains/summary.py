"""A chain's summary: its most telling sentences, as they were said."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from athena.chains.remarks import Remark
from athena.chains.turn import Turn
from athena.events.kinds import EventType

SUMMARY_CHARS = 500
MAX_SENTENCES = 6
MAX_SPEAKER_CHARS = 40
# A sentence must add this share of the best one's weight. A short summary beats a padded one.
MIN_SHARE_OF_BEST = 0.3
# Up to this length a sentence pays nothing for the room that it takes.
FREE_CHARS = 160


def choose(weights: Mapping[Remark, float]) -> list[Remark]:
    """The sentences that fit, best first. Each is judged by what it adds to those before it."""
    chosen: list[Remark] = []
    covered: set[str] = set()
    room = SUMMARY_CHARS
    floor = 0.0

    def gain(remark: Remark) -> float:
        novelty = len(remark.keys - covered) / len(remark.keys) if remark.keys else 0.0
        bulk: float = max(len(remark.text) / FREE_CHARS, 1.0) ** 0.4
        return weights[remark] * novelty / bulk

    left = list(weights)
    while left and len(chosen) < MAX_SENTENCES:
        best = max(left, key=gain)
        if chosen and gain(best) <= floor:
            break
        floor = floor or gain(best) * MIN_SHARE_OF_BEST
        chosen.append(best)
        covered |= best.keys
        room -= _size(best)
        left = [remark for remark in left if remark is not best and _size(remark) <= room]
    return chosen


def write(remarks: Sequence[Remark], chosen: Sequence[Remark]) -> str:
    in_order = [remark for remark in remarks if remark in chosen]
    parts = []
    for author, group in groupby(in_order, key=lambda remark: _author(remark.turn)):
        parts.append(f"{author}: {' '.join(_closed(remark) for remark in group)}")
    return _fitted(" ".join(parts))


def write_wordless(turns: Sequence[Turn]) -> str:
    """The summary of events that have no text."""
    authors = ", ".join(list(dict.fromkeys(map(_author, turns)))[:MAX_SENTENCES])
    payloads = sum(turn.has_payload for turn in turns)
    if not payloads:
        return f"{authors}: no text."
    return f"{authors}: {payloads} attachment{'s' if payloads > 1 else ''} with no text."


def _author(turn: Turn) -> str:
    author = (turn.speaker or turn.role.title())[:MAX_SPEAKER_CHARS]
    return author if turn.type == EventType.MESSAGE else f"{author} ({turn.type.lower()})"


def _size(remark: Remark) -> int:
    return len(_author(remark.turn)) + len(remark.text) + len(": . ")


def _closed(remark: Remark) -> str:
    """Chat often has no full stops, and its sentences would run together."""
    return f"{remark.text}." if remark.is_prose and remark.text[-1].isalnum() else remark.text


def _fitted(summary: str) -> str:
    """Only a lone sentence can be too long. It loses its middle, and shows that it did."""
    if len(summary) <= SUMMARY_CHARS:
        return summary
    head, tail = summary[: SUMMARY_CHARS * 2 // 3], summary[3 - SUMMARY_CHARS // 3 :]
    return f"{head.rsplit(' ', 1)[0] if ' ' in head[-40:] else head} … {tail.split(' ', 1)[-1]}"
