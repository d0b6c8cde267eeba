import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from winnowed.text.sentences import sentences


def pieces(text):
    return [text[start:end] for start, end in sentences(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We use Go 1.22. Dr. Oyelaran agreed.", ["We use Go 1.22.", "Dr. Oyelaran agreed."]),
        ("one thing\nanother thing", ["one thing", "another thing"]),
        ("我住在北京。你呢？", ["我住在北京。", "你呢？"]),
        ("😀 Hi there. Bye.", ["😀 Hi there.", "Bye."]),
        ("It suits me. I write C. We agree.", ["It suits me.", "I write C.", "We agree."]),
        (" \n ", []),
    ],
)
def test_boundaries(text, expected):
    assert pieces(text) == expected


def test_hard_wrapped_prose_is_one_sentence():
    text = "We moved the whole billing service to the new cluster in the north\nof the country."
    assert pieces(text) == [text]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text() | st.text(alphabet="aB .?!\n\r\"'。😀"))
def test_spans_are_ordered_and_lose_nothing(text):
    edges = [edge for span in sentences(text) for edge in span]
    assert edges == sorted(edges)
    assert "".join("".join(pieces(text)).split()) == "".join(text.split())
