"""Finds the days that an English text speaks of.

A number is a date only beside a month, in ISO form, or as a year after a word like "in", so
"port 8080" and "error 2021" are not. "May" and "march" need such a sign too.
"""

import re
from calendar import monthrange
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

Days = tuple[date, date]  # the first and the last


class Period(NamedTuple):
    first: date
    last: date
    words: str
    any_year: bool  # the text names no year, and this is the nearest one


_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_COUNTS = {word: n for n, word in enumerate(_NUMBERS, 1)} | {"a": 1, "an": 1}
_VAGUE_COUNTS = {"couple": 2, "few": 3, "several": 4}
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # in the north
_STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1}
_UNIT_DAYS = {"day": 1, "week": 7, "weekend": 7, "month": 30, "year": 365}
_NAMED_DAYS = {
    "day before yesterday": -2,
    "day after tomorrow": 2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
    "tomorrow": 1,
}

_FULL_MONTH = (
    "january|february|march|april|may|june|july|august|september|october|november|december"
)
_MONTH = rf"(?P<month>{_FULL_MONTH}|(?:{'|'.join(_MONTHS)}|sept)\.?)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join([*_COUNTS, *_VAGUE_COUNTS])})(?: of)?"
_UNIT = rf"(?P<unit>{'|'.join(_UNIT_DAYS)})s?"
_STEP = rf"(?P<step>{'|'.join(_STEPS)})"
_SEASON = rf"(?P<season>{'|'.join(_SEASON_STARTS)})"
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_LEAD = "(?:in|during|since|until|from|early|late|mid|of)[ -]"
_NO_VERB = r"(?! (?:be|have|not|i|we|you)\b)"
_NO_QUANTITY = r"(?![.,]?\d| ?(?:%|ms|bytes|rows|lines|steps|files|items|words|tokens)\b)"
# Most texts have none of these, and need no other pattern tried.
_HINT = re.compile(
    rf"\d|day|week|month|year|night|this |\b(?:{'|'.join([*_MONTHS, *_SEASON_STARTS])})"
)

_Parts = dict[str, str]


def periods(text: str, today: date) -> list[Period]:
    """Relative dates are read against `today`."""
    rest = " ".join(text.lower().split())
    if not _HINT.search(rest):
        return []
    found = []
    for cue, pattern, read in _RULES:
        if not any(word in rest for word in cue):
            continue
        for match in pattern.finditer(rest):
            parts = {name: value for name, value in match.groupdict().items() if value}
            any_year = read in (_calendar, _season) and not parts.keys() & {"year", "step"}
            with suppress(ValueError, OverflowError):  # no such day
                found.append(Period(*read(parts, today), match[0], any_year))
        rest = pattern.sub("|", rest)
    return found


def _calendar(parts: _Parts, today: date) -> Days:
    if "month" not in parts:
        return date(int(parts["year"]), 1, 1), date(int(parts["year"]), 12, 31)
    name = parts["month"]
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
    year = _year(parts, month, 1, today)
    if "day" in parts:
        day = date(year, month, int(parts["day"]))
        return day, day
    return date(year, month, 1), date(year, month, monthrange(year, month)[1])


def _season(parts: _Parts, today: date) -> Days:
    month = _SEASON_STARTS[parts["season"]]
    first = date(_year(parts, month, 3, today), month, 1)
    return first, _month(first, 2)[1]


def _year(parts: _Parts, month: int, months: int, today: date) -> int:
    """The year of a stretch that starts in `month` and lasts `months`."""
    if "year" in parts:
        return int(parts["year"])
    step = _STEPS.get(parts.get("step", "this"))
    if step == -1:
        return today.year + (today.month - month - months) // 12
    if step == 1:
        return today.year + (month <= today.month)
    return today.year + round((today.month - month - months // 2) / 12)


def _named_day(parts: _Parts, today: date) -> Days:
    day = today + timedelta(_NAMED_DAYS[parts["name"]])
    return day, day


def _weekday(parts: _Parts, today: date) -> Days:
    ahead = (_WEEKDAYS.index(parts["weekday"]) - today.weekday()) % 7
    # With "on" alone it is the latest one, as memory mostly looks back.
    shifts = {-1: ahead - 7, 0: ahead, 1: ahead or 7, None: -(-ahead % 7)}
    day = today + timedelta(shifts[_STEPS.get(parts.get("step", ""))])
    return day, day


def _stepped(parts: _Parts, today: date) -> Days:
    return _shifted(parts["unit"], _STEPS[parts["step"]], today)


def _counted(parts: _Parts, today: date) -> Days:
    count = _count(parts) * (-1 if "ago" in parts else 1)
    slack = parts["count"] in _VAGUE_COUNTS
    unit = parts["unit"]
    return _shifted(unit, count - slack, today)[0], _shifted(unit, count + slack, today)[1]


def _trailing(parts: _Parts, today: date) -> Days:
    return today - timedelta(_count(parts) * _UNIT_DAYS[parts["unit"]]), today


def _count(parts: _Parts) -> int:
    word = parts.get("count", "one")
    return int(word) if word.isdigit() else (_COUNTS | _VAGUE_COUNTS)[word]


def _shifted(unit: str, steps: int, today: date) -> Days:
    """The whole calendar unit that lies so many steps from today's."""
    if unit == "year":
        return date(today.year + steps, 1, 1), date(today.year + steps, 12, 31)
    if unit == "month":
        return _month(today, steps)
    day = today + timedelta(steps * _UNIT_DAYS[unit])
    if unit == "day":
        return day, day
    monday = day - timedelta(day.weekday())
    return monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6)


def _month(day: date, steps: int) -> Days:
    year, month = divmod(day.year * 12 + day.month - 1 + steps, 12)
    return date(year, month + 1, 1), date(year, month + 1, monthrange(year, month + 1)[1])


_CENTURIES = ["19", "20"]
_ISO_DAY = r"[-/](?P<month>[01]\d)[-/](?P<day>[0-3]\d)(?:t\d\d)?"
# Words of which a text needs one, a pattern, and its reader. Earlier rules take their text first.
_GRAMMAR: list[tuple[list[str], str, Callable[[_Parts, date], Days]]] = [
    (_CENTURIES, _YEAR + _ISO_DAY, _calendar),
    (_MONTHS, rf"{_DAY}(?: of)?[ -]{_MONTH}(?:(?:, ?|[ -]){_YEAR})?{_NO_VERB}", _calendar),
    (_MONTHS, rf"{_MONTH}[ -](?:the )?{_DAY}(?:(?:, ?|[ -]){_YEAR})?", _calendar),
    (_MONTHS, rf"{_MONTH}(?:,| of)? {_YEAR}", _calendar),
    (_MONTHS, rf"(?:{_LEAD}|{_STEP} )(?P<month>{_FULL_MONTH}){_NO_VERB}(?<!this may)", _calendar),
    ([*_SEASON_STARTS], rf"{_SEASON}(?: of)? {_YEAR}", _season),
    ([*_SEASON_STARTS], rf"(?:(?:in|during|over) the|{_STEP}) {_SEASON}", _season),
    (_CENTURIES, rf"{_LEAD}{_YEAR}-(?P<month>[01]\d)", _calendar),
    (_CENTURIES, rf"(?:{_LEAD}|year ){_YEAR}{_NO_QUANTITY}", _calendar),
    ([*_NAMED_DAYS], rf"(?P<name>{'|'.join(_NAMED_DAYS)})", _named_day),
    (_WEEKDAYS, rf"(?:on|{_STEP}) {_WEEKDAY}", _weekday),
    (["last", "past"], rf"(?:last|past) {_COUNT} {_UNIT}", _trailing),
    (["last", "past"], rf"(?:the past|in the last) (?!weekend){_UNIT}(?! of)", _trailing),
    ([*_STEPS], rf"{_STEP} (?P<unit>weekend|week|month|year)(?! of)", _stepped),
    (["ago", "back"], rf"{_COUNT} {_UNIT} (?P<ago>ago|back)", _counted),
    ([*_UNIT_DAYS], rf"in (?:a )?{_COUNT} {_UNIT}", _counted),
]
_RULES = [(cue, re.compile(rf"\b{rule}\b", re.ASCII), read) for cue, rule, read in _GRAMMAR]
