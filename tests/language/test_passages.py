from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from athena.language.passages import MIN_OVERLAP_CHARS, PASSAGE_CHARS, spans

PIECES = st.sampled_from(["word ", "An end. ", "a line\n", "a part\n\n", "北京。", "x" * 90])


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(st.tuples(PIECES, st.integers(1, 60)), min_size=1, max_size=20))
def test_short_passages_cover_a_text_and_overlap(runs):
    text = "".join(piece * times for piece, times in runs)
    found = spans(text)
    assert (found[0][0], found[-1][1]) == (0, len(text))
    assert all(end - start <= PASSAGE_CHARS for start, end in found)
    assert all(end - start >= MIN_OVERLAP_CHARS for (_, end), (start, _) in pairwise(found))


def test_a_passage_ends_with_a_sentence_where_it_can():
    text = "This sentence is about the weather in spring. " * 40
    assert all(text[start:end].endswith(". ") for start, end in spans(text))


def test_a_blank_text_has_no_passages():
    assert spans("") == spans(" \n" * 900) == []
