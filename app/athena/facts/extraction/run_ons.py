"""Cuts lower-case chat into clauses, where the parser would hang one on another."""

import re
from collections.abc import Iterator

from athena.facts.extraction.lexicon import words

_START = re.compile(
    r"(?:,? but,?|,)? (?=I\b)"
    r"|(?:,? but,?|,) (?=(?:my|it|that|they|he|she|we|you|just got)\b)"
    r"|,? (?:but|and) (?=\w+ (?:is|are) )"
    r"| (?=it(?:'s| is) |that(?:'s| is) (?:where|why|my) |my favorite \w+ (?:is|are) )"
)
# A clause after one of these belongs to what came before.
_BINDING = words("""
    and or nor so as than like that which who what where when while why how because cause since
    though although before after am do did does can could would will should shall have was is are
    think thought guess know knew mean hope wish bet believe feel sure true glad sorry afraid
    doubt assume suspect hear read seem decide wonder expect forgot
""")
# Whatever follows one of these may still be supposed, reported or yet to come.
_UNSAFE = re.compile(
    r"\b(?:if|unless|whether|until|once|whenever|says?|said|tells?|told|claims?|thinks|heard|asked"
    r"|wrote|rumou?r|lie|lied|imagine|pretend|suppose|dream\w*|maybe|perhaps|hopefully|someday"
    r"|one day|tomorrow|soon|next)\b"
)
_WISH = re.compile(r"\b(?:wish|hop[ei])")
_FEELING = re.compile(r"I (?:really |just )?(?:love|like|hate|don't|do not|can't)\b")
_ANTECEDENT = re.compile(r"\b(?:the|all|every\w*|any\w*|some(?:thing|one)|things?)(?: \w+){0,2}$")
_WHOLE = re.compile(r"I (?:love|like|hate) (?!is|are|about|most|best|the most|to|in|so)\w+\W*$")
_GAP = re.compile(r"I (?:\w+ ){1,2}(?:at|in|for|is|are|(?:the )?most)\W*(?:$|,)|I \w+\W*$")
_AFTERTHOUGHT = re.compile(r"\w+ (?:said|says?|claims?|wish|hope|is if|if)\b(?:\W*$|(?<=if))")
_HAS_SUBJECT = re.compile(r"\b(?:I|is|are)\b")


def clauses_of(sentence: str) -> Iterator[str]:
    start = 0
    for gap in _START.finditer(sentence):
        before, rest = sentence[start : gap.start()], sentence[gap.end() :]
        if _UNSAFE.search(before):
            break
        if before.strip() and _is_break(before, gap[0], rest):
            yield before
            start = gap.end()
    yield sentence[start:]


def _is_break(before: str, gap: str, rest: str) -> bool:
    if _WISH.search(before) and "but" not in gap and not _FEELING.match(rest):
        return False
    if _AFTERTHOUGHT.match(rest) or ("and" in gap and not _HAS_SUBJECT.search(before)):
        return False
    if gap.strip():
        return True
    is_relative = (_ANTECEDENT.search(before) and not _WHOLE.match(rest)) or _GAP.match(rest)
    last = before.split()[-1]
    stems = (last, *(last.removesuffix(ending) for ending in ("s", "es", "d", "ed", "ing")))
    return _BINDING.isdisjoint(stems) and not is_relative
