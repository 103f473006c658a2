import time

import pytest

from athena.language.prose import sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["I moved to Berlin.", "Do you know it?", "It's huge!"],
        ["Dr. Okoye met J. K. Smith at 9 a.m. on Friday.", "So did I.", "It went well."],
        ["We run v5.3.1, e.g. on db.example.com.", "It costs $4.50."],
        ['She said "go home."', "I stayed."],
        ["i moved.", "it was fine"],
        ["我住在北京。", "你呢？"],
    ],
)
def test_sentences_end_at_their_stops_but_not_at_abbreviations(expected):
    assert list(sentences(" ".join(expected))) == expected


@pytest.mark.parametrize(
    "block",
    [
        "```python\n# I live in Paris.\nprint(1)\n```",
        "````\n```\nI live in Paris.\n```\n````",
        "| City | Note |\n|---|---|\n| Paris | I live here. |",
        "2025-03-01 10:00:02 pool exhausted\n[ERROR] could not connect",
        'Traceback (most recent call last):\n  File "a.py", line 1, in <module>',
        '{\n  "home": "I live in Paris."\n}',
        'search {"query": "flats in Paris with a balcony and a lift"}',
        "## Where I live\n**Next steps:**\n---",
        "> I live in Paris.",
        "$ make test\nretries = 3",
    ],
)
def test_code_logs_tables_headings_and_quotations_are_skipped(block):
    assert list(sentences(f"Before it.\n{block}\nAfter it.")) == ["Before it.", "After it."]


def test_a_fence_may_open_in_mid_line_and_never_close():
    assert list(sentences("Here is mine: ```js\nI live in Paris.")) == ["Here is mine:"]


def test_markdown_marks_go_and_identifiers_stay():
    text = "1. Set **the** `max_pool_size` in [the guide](https://example.com)\n- Edit __init__.py"
    assert list(sentences(text)) == ["Set the max_pool_size in the guide", "Edit __init__.py"]


def test_a_wrapped_line_continues_and_a_chat_line_does_not():
    first = "After three years of commuting from the suburbs I have finally moved"
    assert list(sentences(f"{first}\nto Leeds.")) == [f"{first} to Leeds."]
    assert list(sentences("hi\ni moved")) == ["hi", "i moved"]


@pytest.mark.parametrize("unit", ["a", " ", "*a ", "[", "`", "a.", ". ", "\n", "_a ", "a("])
def test_repetitive_text_is_read_in_linear_time(unit):
    began = time.thread_time()
    list(sentences(f"So {unit * 50_000}"))
    assert time.thread_time() - began < 1
