from datetime import date

import pytest

from athena.language.dates import periods

THURSDAY = date(2023, 5, 11)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("Holiday in March 2021", "2021-03-01", "2021-03-31"),
        ("on 8 May 2023", "2023-05-08", None),
        ("the 8th of May, 2022", "2022-05-08", None),
        ("Sept. 3rd, 2020", "2020-09-03", None),
        ("at 2024-02-29T10:00:00Z", "2024-02-29", None),
        ("in 2021-03", "2021-03-01", "2021-03-31"),
        ("back in 2019", "2019-01-01", "2019-12-31"),
        ("in May", "2023-05-01", "2023-05-31"),
        ("last May", "2022-05-01", "2022-05-31"),
        ("last April", "2023-04-01", "2023-04-30"),
        ("Yesterday", "2023-05-10", None),
        ("the day before yesterday", "2023-05-09", None),
        ("last week", "2023-05-01", "2023-05-07"),
        ("last weekend", "2023-05-06", "2023-05-07"),
        ("next month", "2023-06-01", "2023-06-30"),
        ("last Thursday", "2023-05-04", None),
        ("on Monday", "2023-05-08", None),
        ("three days ago", "2023-05-08", None),
        ("a few years ago", "2019-01-01", "2021-12-31"),
        ("in the last 10 days", "2023-05-01", "2023-05-11"),
        ("last summer", "2022-06-01", "2022-08-31"),
        ("last winter", "2022-12-01", "2023-02-28"),
    ],
)
def test_a_date_is_read_as_its_days(text, first, last):
    [period] = periods(text, THURSDAY)
    assert (str(period.first), str(period.last)) == (first, last or first)


@pytest.mark.parametrize(
    "text",
    [
        "port 8080",
        "error 2021",
        "may I come in",
        "this may take a while",
        "option 2 may be better",
        "they march on",
        "done in 2000 ms",
        "version 1.4.2",
        "2023-02-30",
        "Mark has 3 decks",
        "999 years ago",
    ],
)
def test_other_words_and_numbers_are_no_date(text):
    assert periods(text, date(200, 1, 1)) == []


def test_only_a_date_without_a_year_stands_for_any_year():
    found = periods("in June, on 4 July 2020, and yesterday", THURSDAY)
    assert [period.words for period in found if period.any_year] == ["in june"]
    assert len(found) == 3
