import pytest
from hypothesis import given
from hypothesis import strategies as st

from winnowed.text.terms import terms, word_spans
from winnowed.text.topics import implied_terms


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("buy", "I bought two bikes"),
        ("running", "She runs daily"),
        ("backoff.py", "see src/net/backoff.py"),
        ("user name", "call getUserName first"),
        ("zoe lindstrom", "Zoë Lindström"),
        ("dang", "Đặng"),
        ("КАЗАНЬ", "в Казани"),
        ("羽毛球", "我喜欢打羽毛球。"),
        ("きなこ", "猫の名前はきなこです"),
        ("แมว", "ฉันมีแมวสองตัว"),
        ("ＡＢＣ", "abc"),
    ],
)
def test_a_text_holds_the_parts_of_a_query_for_it(query, text):
    parts = {term for term in terms(query) if "." not in term}
    assert parts and parts <= set(terms(text))


def test_identifiers_stay_whole_so_that_near_ones_differ():
    assert "v2.14.1" in terms("upgrade to v2.14.1.")
    assert "v2.14.1" not in terms("upgrade to v2.1.14")
    assert "c++" in terms("I write C++") and "c#" in terms("I write C#")


def test_stop_words_go_unless_capitals_make_a_name_of_them():
    assert terms("it is for us") == []
    assert "us" in terms("I moved to the US")


@given(st.text())
def test_any_text_gives_terms_and_ordered_spans(text):
    assert all(terms(text))
    edges = [edge for span in word_spans(text) for edge in span]
    assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)


@pytest.mark.parametrize(
    ("text", "kind", "implied"),
    [
        ("I have two budgies.", "bird", True),
        ("Sushi is my weakness.", "food", True),
        ("We moved to (Postgres).", "database", True),
        ("I use an Apple laptop.", "fruit", False),
        ("There is rust on the gate.", "language", False),
    ],
)
def test_a_memory_implies_the_kinds_of_what_it_names(text, kind, implied):
    assert implied_terms(text, None).issuperset(terms(kind)) == implied
