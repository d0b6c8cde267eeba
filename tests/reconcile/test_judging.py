from itertools import count

import numpy as np
import pytest

from tests.helpers import texts
from winnowed import Brain
from winnowed.write.reconcile.judge.heads import heads_for
from winnowed.write.reconcile.judge.verdicts import Judge

_users = count()


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with Brain(tmp_path_factory.mktemp("judging")) as opened:
        yield opened


@pytest.fixture
def after(engine, day):
    """The active texts after statements that are a month apart."""

    def remember(*statements):
        brain = engine.scoped(user_id=f"user-{next(_users)}")
        for month, statement in enumerate(statements):
            brain.remember(statement, at=day(30 * month))
        return texts(brain.memories())

    return remember


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I work at Tern Logistics.", "Tern Logistics is my employer."),
        ("I'm allergic to mustard.", "I have a mustard allergy."),
        ("Keep your replies brief.", "I prefer short answers."),
        ("I live in New York City.", "I live in NYC."),
        ("I have a ferret called Nib.", "I have a ferret."),
        ("Ich wohne in Trier.", "Ich lebe in Trier."),
        ("I teach Greek.", "I'm a Greek teacher."),
    ],
)
def test_a_repeat_adds_nothing(after, old, new):
    assert after(old, new) == [old]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I live in Ghent.", "I moved to Tartu in November 2024."),
        ("I'm a cashier at Lidl.", "I work at Tern Logistics now."),
        ("I take 25 mg of losartan.", "My doctor raised my losartan to 50 mg."),
        ("I prefer rugby to cricket.", "I prefer cricket to rugby."),
        ("I play the oboe.", "I gave up the oboe."),
        ("The retro is on Tuesday.", "The retro has moved to Friday."),
        ("The mayor of Oakham is Ida Frost.", "The mayor of Oakham is Ben Tull."),
        ("I have a ferret.", "I have a ferret called Nib."),
        ("我住在苏州。", "我搬到了大连。"),
        (
            "I've been using my Kobo for 6 months now, and it's helped me read more.",
            "I've been using my Kobo for 9 months now.",
        ),
        ("I've restored 4 radios so far.", "I've restored 9 radios now."),
        (
            "My delivery address: 14 Harrow Lane, York YO1 7HH.",
            "I've moved, new address is 3 Mill Court, Harrogate HG1 2AB.",
        ),
    ],
)
def test_a_change_replaces(after, old, new):
    assert after(old, new) == [new]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I take omeprazole.", "I take esomeprazole."),
        ("I drink tea on weekdays.", "I don't drink tea on weekends."),
        ("The staging server uses port 81.", "The production server uses port 82."),
        ("Ines mentors Karl.", "Karl mentors Ines."),
        ("I live in Ghent.", "My sister has moved to Tartu."),
        ("I live in Ghent.", "I might move to Tartu."),
        ("I live in Ghent.", "I live in Belgium."),
        ("I work at Tern Logistics.", "I left my keys at Tern Logistics."),
        ("I visited Rome in 2021.", "I visited Rome in 2023."),
        ("我们的后端用FastAPI开发。", "我们的前端用Nuxt开发。"),
        ("I can read Greek.", "I can't speak Greek."),
        ("I've been listening to a lot of audiobooks.", "I just finished an audiobook on whales."),
        ("Our iOS app needs version 16 or later.", "Our Android app needs version 11 or later."),
        ("I drive a 2016 Mazda 3.", "I have a Tesco Clubcard."),
        ("I've had so much love and support.", "We bonded over our love of birds."),
        ("I smoke.", "I'm trying to quit smoking."),
        ("My budget is $20 (re: a gift for my sister).", "My budget is $900 (re: a new laptop)."),
    ],
)
def test_lookalikes_both_stay(after, old, new):
    assert after(old, new) == [old, new]


def test_ending_one_item_keeps_the_rest_of_the_list(after):
    active = after("I take ramipril and aspirin.", "I've stopped taking aspirin.")
    assert sorted(active) == ["I take ramipril.", "I've stopped taking aspirin."]


def test_changing_one_clause_keeps_the_other(after):
    active = after("I live in Bergen and I work as a piano tuner.", "I moved to Aarhus.")
    assert sorted(active) == ["I moved to Aarhus.", "I work as a piano tuner."]


def test_a_clause_without_its_own_subject_is_a_part_too(after):
    active = after("I have ADHD and take 30 mg of Elvanse.", "My Elvanse went up to 50 mg.")
    assert sorted(active) == ["I have ADHD.", "My Elvanse went up to 50 mg."]


def test_it_is_not_guessed_which_sister_moved(after):
    known = ["My sister Noor lives in Leiden.", "My sister Dalia lives in Amman."]
    assert after(*known, "My sister has moved to Doha.")[:2] == known


def test_an_encoder_without_heads_is_judged_by_words():
    judge = Judge(heads_for("some/other-encoder"))
    said = ["I live in Ghent.", "I've moved to Tartu.", "I'm based in Ghent.", "I like Ghent."]
    old, *later = (judge.read(text, np.zeros(7, np.float32)) for text in said)
    verdicts = judge.compare([(old, new) for new in later])
    assert [each.relation for each in verdicts] == ["changes", "duplicate", "unrelated"]


def test_clauses_of_one_message_do_not_replace_each_other(brain, chat):
    chat(brain, 0, "I have a Pixel 7, running Android 14. My phone is about 6 months old.")
    assert {memory.status for memory in brain.memories(None)} == {"active"}


def test_repeating_the_shorter_wording_does_not_retire_the_fuller(after):
    fuller = "I have a ferret called Nib."
    assert after("I have a ferret.", fuller, "I have a ferret.") == [fuller]


def test_two_details_of_one_vague_statement_both_stay(after):
    details = ["I keep a notebook for recipes.", "I keep a notebook for bird sightings."]
    assert after("I keep a notebook.", *details) == details


@pytest.mark.parametrize("encoder", ["paraphrase-multilingual-MiniLM-L12-v2", "e5-small-v2"])
def test_an_encoder_with_heads_of_its_own_tells_japanese_repeats_from_lookalikes(encoder):
    judge = Judge(heads_for(encoder))
    assert judge.heads.reads_vectors
    vector = np.full(384, 384**-0.5, np.float32)
    said = ["うさぎを飼っています。", "私はうさぎを飼っている。", "うさぎを飼いたいです。"]
    old, *later = (judge.read(text, vector) for text in said)
    verdicts = judge.compare([(old, new) for new in later])
    assert [each.relation for each in verdicts] == ["duplicate", "unrelated"]


@pytest.mark.parametrize(
    ("frame", "labels"),
    [
        ("Meeting room {} in our office seats twelve.", "4A 4B, 4B 4A, 4a 4b, 4 4A, 4A 4, 4I 4S"),
        ("Plan {} needs approval from the board.", "A B, B A, a b, b a, S T"),
        ("I take vitamin {} every morning.", "D C, A E, a d, B B12, B6 B12, D2 D3"),
        ("The phase {} trial is run from Leeds.", "I II, II I, II III, 2a 2b"),
        ("We store blood of type {} in the lab.", "A+ A-, O- O+, A AB"),
        ("I write {} at work.", "C C++, C# C, R C"),
        ("Release {} is supported by our team.", "v2.1 v2.10, 1.0a 1.0b"),
        ("Ticket {} is assigned to me.", "OPS-12 OPS-21, AB12E AB12, X1S X1"),
        ("We have a warehouse in Salem, {}.", "OR IN, MA ME"),
    ],
)
def test_statements_with_different_identifiers_both_stay(after, frame, labels):
    pairs = [[frame.format(label) for label in pair.split()] for pair in labels.split(", ")]
    assert [pair for pair in pairs if after(*pair) != pair] == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Room 4A seats twelve.", "Room 4a seats 12."),
        ("I take vitamin D.", "I take vitamin d."),
        ("I take 5mg of ramipril.", "I take 5 mg of ramipril."),
    ],
)
def test_an_identifier_in_another_spelling_is_a_repeat(after, old, new):
    assert after(old, new) == [old]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I'm on the day shift.", "I've switched to the night shift permanently."),
        ("My thesis topic is kelp forests.", "My thesis topic is coral bleaching."),
        ("My parking space is 4A.", "My parking space is 4B now."),
    ],
)
def test_a_new_value_in_the_same_place_replaces(after, old, new):
    assert after(old, new) == [new]


@pytest.mark.parametrize(
    "said",
    [
        ("My thesis topic is kelp forests.", "My thesis topic is really hard to explain."),
        ("My thesis topic is kelp forests.", "My thesis topic is quite obscure."),
        ("I'm on the day shift.", "My wife has switched to the night shift."),
    ],
)
def test_a_remark_on_a_value_does_not_replace_it(after, said):
    assert said[0] in after(*said)
