"""What becomes of two statements: are they merged, is one replaced, or are both kept?"""

import pytest

from tests.helpers import texts
from tests.wordings import having, holds_for_most, newcomer

REPEATS = [
    ("I work at Tern Logistics.", "Tern Logistics is my employer."),
    ("I'm allergic to mustard.", "I have a mustard allergy."),
    ("Keep your replies brief.", "I prefer short answers."),
    ("I have a ferret called Nib.", "I have a ferret."),
    ("I teach Greek.", "I'm a Greek teacher."),
    ("I've got 2 kids.", "i have two children"),
    ("I earn 48k.", "I earn 48,000"),
    ("I can't stand olives.", "I hate olives."),
    ("Room 4A seats twelve.", "Room 4a seats 12."),
    ("I take 5mg of ramipril.", "I take 5 mg of ramipril."),
    ("I take 10mg daily.", "I take 10 milligrams every day."),
    ("I live in New York City.", "I live in NYC."),
    ("I'm a vegetarian.", "I am vegetarian."),
    ("My dog is called Biscuit.", "My dog's name is Biscuit."),
]
CHANGES = [
    ("I live in Ghent.", "I moved to Tartu in November 2024."),
    ("I'm a cashier at Lidl.", "I work at Tern Logistics now."),
    ("I take 25 mg of losartan.", "My doctor raised my losartan to 50 mg."),
    ("I prefer rugby to cricket.", "I prefer cricket to rugby."),
    ("I play the oboe.", "I gave up the oboe."),
    ("The retro is on Tuesday.", "The retro has moved to Friday."),
    ("The mayor of Oakham is Ida Frost.", "The mayor of Oakham is Ben Tull."),
    ("I have a ferret.", "I have a ferret called Nib."),
    ("I've been using my Kobo for 6 months.", "I've been using my Kobo for 9 months now."),
    ("I've restored 4 radios so far.", "I've restored 9 radios now."),
    (
        "My delivery address: 14 Harrow Lane, York YO1 7HH.",
        "I've moved, new address is 3 Mill Court, Harrogate HG1 2AB.",
    ),
    ("I'm on the day shift.", "I've switched to the night shift permanently."),
    ("My thesis topic is kelp forests.", "My thesis topic is coral bleaching."),
    ("My parking space is 4A.", "My parking space is 4B now."),
    ("We test with Mocha.", "We switched from Mocha to Vitest."),
]
LOOKALIKES = [
    ("I take omeprazole.", "I take esomeprazole."),
    ("I take clonidine.", "I take clonazepam."),
    ("I drink tea on weekdays.", "I don't drink tea on weekends."),
    ("The staging server uses port 81.", "The production server uses port 82."),
    ("The US cluster is slow.", "The EU cluster is slow."),
    ("Ines mentors Karl.", "Karl mentors Ines."),
    ("I live in Ghent.", "My sister has moved to Tartu."),
    ("I live in Ghent.", "I might move to Tartu."),
    ("I live in Ghent.", "I live in Belgium."),
    ("I work at Tern Logistics.", "I left my keys at Tern Logistics."),
    ("I visited Rome in 2021.", "I visited Rome in 2023."),
    ("I can read Greek.", "I can't speak Greek."),
    ("I've been listening to a lot of audiobooks.", "I just finished an audiobook on whales."),
    ("Our iOS app needs version 16 or later.", "Our Android app needs version 11 or later."),
    ("I drive a 2016 Mazda 3.", "I have a Tesco Clubcard."),
    ("My family gives me a lot of love.", "We got talking over our love of trains."),
    ("I smoke.", "I'm trying to quit smoking."),
    ("My budget for my sister's gift is $20.", "My budget for a new laptop is $900."),
    ("My thesis topic is kelp forests.", "My thesis topic is really hard to explain."),
    ("I'm on the day shift.", "My wife has switched to the night shift."),
    ("Project Heron uses SQLite.", "We migrated project Plover to MariaDB."),
    ("The manager of Depot 2 is Ute Lang.", "The manager of Depot 3 is now Sami Aho."),
    ("Version 2.1 ships in March.", "Version 2.10 ships in August."),
    ("I keep a notebook for recipes.", "I keep a notebook for bird sightings."),
]
LABELS = {
    "Meeting room {} in our office seats twelve.": "4A 4B, 4a 4b, 4 4A, 4A 4, 4I 4S",
    "Plan {} needs approval from the board.": "A B, B A, a b, S T",
    "I take vitamin {} every morning.": "D C, A E, a d, B B12, B6 B12, D2 D3",
    "The phase {} trial is run from Leeds.": "I II, II I, II III, 2a 2b",
    "We store blood of type {} in the lab.": "A+ A-, O- O+, A AB",
    "I write {} at work.": "C C++, C# C, R C",
    "Release {} is supported by our team.": "v2.1 v2.10, 1.0a 1.0b",
    "Ticket {} is assigned to me.": "OPS-12 OPS-21, AB12E AB12, X1S X1",
    "We have a warehouse in Salem, {}.": "OR IN, MA ME",
}
LABELLED = [
    tuple(frame.format(label) for label in pair.split())
    for frame, labels in LABELS.items()
    for pair in labels.split(", ")
]


@pytest.fixture
def told(brain, day):
    """A new user, after statements that are a month apart."""

    def remember(*statements):
        someone = newcomer(brain)
        for month, statement in enumerate(statements):
            someone.remember(statement, at=day(30 * month))
        return someone

    return remember


@pytest.fixture
def after(told):
    """The texts that are then active, sorted."""
    return lambda *statements: sorted(texts(told(*statements).memories()))


def outcome(someone):
    return someone.decisions(limit=1)[0].outcome


def test_a_repeat_adds_nothing(told):
    def check(old, new):
        assert outcome(told(old, new)) in ("duplicate", "refines")

    holds_for_most(check, REPEATS, floor=0.55)


def test_a_repeat_in_the_same_words_is_merged_in_any_language(after):
    assert after("I take vitamin D.", "i take vitamin d") == ["I take vitamin D."]
    assert after("Ich wohne in Trier.", "ich wohne in Trier!") == ["Ich wohne in Trier."]


def test_a_change_replaces(after):
    def check(old, new):
        assert after(old, new) == [new]

    holds_for_most(check, CHANGES, floor=0.8)


def test_lookalikes_both_stay(after):
    def check(old, new):
        assert after(old, new) == sorted([old, new])

    holds_for_most(check, LOOKALIKES, floor=0.8)


def test_statements_with_different_identifiers_both_stay(after):
    def check(old, new):
        assert after(old, new) == sorted([old, new])

    holds_for_most(check, LABELLED, floor=0.75)


def test_a_differing_identifier_number_negation_or_order_is_never_merged(told):
    differing = [
        *LABELLED,
        ("The freezer must stay at -20 °C.", "The freezer must stay at 20 °C."),
        ("I'm allergic to nuts.", "I'm not allergic to nuts."),
        ("I like tea more than coffee.", "I like coffee more than tea."),
        ("My rent is 950 euros.", "My rent is 590 euros."),
    ]
    assert [pair for pair in differing if outcome(told(*pair)) in ("duplicate", "refines")] == []


@pytest.mark.parametrize(
    "said",
    [
        ("Ich wohne in Kassel.", "Ich habe heute Kopfschmerzen."),
        ("我住在成都。", "我现在有点累。"),
        ("我们的后端用FastAPI开发。", "我们的前端用Nuxt开发。"),
        ("うさぎを飼っています。", "うさぎを飼いたいです。"),
    ],
)
def test_in_another_language_nothing_is_retired_by_guess(after, said):
    assert said[0] in after(*said)


def test_a_change_ends_only_the_part_that_it_is_about(after):
    def check(old, new, ended, stays):
        rest = [text for text in after(old, new) if text != new]
        assert having(rest, stays) and not having(rest, ended), rest

    cases = [
        ("I take ramipril and aspirin.", "I've stopped taking aspirin.", "aspirin", "ramipril"),
        ("I live in Bergen and I work as a piano tuner.", "I moved to Aarhus.", "bergen", "piano"),
        ("I have ADHD and take 30 mg of Elvanse.", "My Elvanse went up to 50 mg.", "30", "adhd"),
        ("I play golf, chess and poker.", "I gave up chess.", "chess", "golf.*poker"),
        ("I have a cat and a dog.", "My cat died.", "cat", "dog"),
        ("We have 12 licences on the Team tier.", "We're up to 30 licences now.", "12", "team"),
    ]
    holds_for_most(check, cases, floor=0.6)


def test_one_sisters_move_leaves_the_others_home(after):
    noor, dalia = "My sister Noor lives in Leiden.", "My sister Dalia lives in Amman."
    moved = "My sister Dalia has moved to Doha."
    assert after(noor, dalia, moved) == [moved, noor]


def test_clauses_of_one_message_do_not_replace_each_other(brain, chat):
    chat(brain, 0, "I have a Pixel 7, running Android 14. My phone is about 6 months old.")
    assert {memory.status for memory in brain.memories(None)} == {"active"}


def test_repeating_the_shorter_wording_does_not_retire_the_fuller(after):
    fuller = "I have a ferret called Nib."
    assert after("I have a ferret.", fuller, "I have a ferret.") == [fuller]
