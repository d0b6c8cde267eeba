"""Splitting a message into clauses, and lifting the statements that ride in them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from winnowed.write.extraction.reading import read
from winnowed.write.extraction.wording import tidy


def own(text):
    return [clause.text for clause in read(text).clauses if clause.host is None]


def lifted(text):
    return [tidy(clause.text) for clause in read(text).clauses if clause.host is not None]


@pytest.mark.parametrize(
    "text",
    [
        "For the travel insurance, is the excess refundable?",
        "I'm hoping that after the exhibit, I can catch the ferry.",
        "Since I was a boy, I've kept pigeons.",
        "I've been thinking about my commute since I changed jobs.",
        "Is this enough, given my budget and my plans?",
    ],
)
def test_a_phrase_stays_with_the_clause_that_needs_it(text):
    assert own(text) == [text]


def test_a_phrase_that_leads_up_to_a_clause_goes_with_it():
    assert own("I rowed at school, but after my injury, I took up chess.") == [
        "I rowed at school",
        "after my injury, I took up chess.",
    ]


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        (
            "Who built the maze I went through at Longleat today?",
            "I went through the maze at Longleat today.",
        ),
        (
            "Do you think a set of figures I got recently would hold its value?",
            "I got a set of figures recently.",
        ),
        (
            "How do I light the painting from my aunt that I hung in May?",
            "I hung the painting from my aunt in May.",
        ),
        (
            "Should I invite Runa from Equinor, whom I met at a fair?",
            "I met Runa from Equinor at a fair.",
        ),
        (
            "Can you sum up a workshop in Leeds where I learned to weld?",
            "I learned to weld at a workshop in Leeds.",
        ),
        ("How do I speed up the shop we host on Hetzner?", "We host the shop on Hetzner."),
        ("What should I pack before I move to Bodø in October?", "I move to Bodø in October."),
        ("What suits my niece, who turns six in May?", "My niece turns six in May."),
        ("Which snacks suit a coeliac like me?", "I am a coeliac."),
        ("Can you work around my son's peanut allergy?", "My son has a peanut allergy."),
        ("What suits my sister's wedding on 12 July?", "My sister's wedding is on 12 July."),
        ("Help me word a note to Anke, my line manager, on leave.", "Anke is my line manager."),
        ("Can you sort the photos from my last trip to Peru?", "I had a trip to Peru."),
        ("How do I keep my greenhouse tidy?", "I have a greenhouse."),
    ],
)
def test_what_a_request_takes_for_granted(text, statement):
    assert lifted(text) == [statement]


@pytest.mark.parametrize(
    "text",
    [
        "What can I use as a binding agent?",
        "Can you proofread this for my neighbour?",
        "Can you repeat the list we discussed?",
        "Where should I look for the suitcases that I got polished?",
    ],
)
def test_nothing_garbled_is_lifted(text):
    assert lifted(text) == []


WORDS = """I we my the a which who that where when , . ? - and but since as of from for with to
bought have 'm going sister Oslo tent's last week 3 ago like me " ' ( it"""


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=25))
def test_every_clause_is_a_stretch_of_the_message(words):
    text = " ".join(words).replace(" ,", ",")
    clauses = read(text).clauses
    for clause in clauses:
        assert 0 <= clause.start < clause.end <= len(text)
        assert clause.text.strip()
        if clause.host is not None:
            host = clauses[clause.host]
            assert host.start <= clause.start < clause.end <= host.end
