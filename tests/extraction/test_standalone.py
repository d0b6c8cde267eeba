"""Memories are atomic, and can be read without their conversation."""

from datetime import date

import pytest

from tests.helpers import assistant, user
from winnowed.write.extraction.answers import complete, is_short_answer
from winnowed.write.extraction.persons import attribute


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["I live in Ghent and work as a tiler."], ["I live in Ghent.", "I work as a tiler."]),
        (["My wife and I bought a canoe."], ["My wife and I bought a canoe."]),
        (["Thanks! By the way, im diabetic"], ["I'm diabetic."]),
        (["Big news: I moved to Lisbon last week."], ["I moved to Lisbon last week."]),
        (["As a wheelchair user, which museums suit me?"], ["I am a wheelchair user."]),
        (
            ["How do I waterproof the Hilleberg tent I bought last month?"],
            ["I bought the Hilleberg tent last month."],
        ),
        (
            ["My uncle Osric is a baker. He has gout."],
            ["My uncle Osric has gout.", "My uncle Osric is a baker."],
        ),
        (
            ["I bought a tandem. I keep it at my office in Leith."],
            ["I bought a tandem.", "I keep the tandem at my office in Leith."],
        ),
        (
            ["Ida introduced me to her son Olav. He's a cooper; she's a retired judge."],
            ["Ida introduced me to her son Olav.", "Ida is a retired judge.", "Olav is a cooper."],
        ),
        (
            ["I bank with Norlund, account number 41739265"],
            ["I bank with Norlund, account number [bank]."],
        ),
        (["Reply in Danish going forward."], ["Reply in Danish going forward."]),
        (['Is this a scam? "Hi mum, I lost my phone and I am stuck in Dubai."'], []),
        ([assistant("Where do you live?"), "Tartu"], ["I live in Tartu."]),
        ([assistant("Are you vegetarian?"), "yes"], ["I am vegetarian."]),
        ([assistant("Do you smoke?"), "Nope."], ["I do not smoke."]),
        ([assistant("What's your daughter called?"), "Ilka"], ["My daughter is called Ilka."]),
        (
            [assistant("Should we use Flask or FastAPI for the backend?"), "the second one"],
            ["We decided to use FastAPI for the backend."],
        ),
        ([assistant("Shall I run the tests?"), "yes"], []),
        (["My rent is 950 euros.", "oops, I meant 590"], ["My rent is 590 euros."]),
        (["I live on the 0th floor."], ["I live on the 0th floor."]),
        (
            [assistant("I'd recommend MapLibre for the maps, as it is free."), "yes go with that"],
            ["We decided to go with MapLibre for the maps."],
        ),
        (["My landlord is Ms. Oduya."], ["My landlord is Ms. Oduya."]),
        (["Työskentelen kätilönä Turussa."], ["Työskentelen kätilönä Turussa."]),
        (["私は金沢に住んでいます。"], ["私は金沢に住んでいます。"]),
    ],
)
def test_wording(learn, turns, expected):
    assert learn(*turns) == expected


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (
            ['Is "Severance" worth finishing? I only watched the first episode last week.'],
            'I only watched the first episode last week (re: "Severance").',
        ),
        (
            ["Any tips for birdwatching in winter? I've identified 35 different species so far."],
            "I've identified 35 different species so far (re: birdwatching in winter).",
        ),
        (
            ["Can you suggest a tandem bicycle?", assistant("What's your budget?"), "900 euros"],
            "My budget is 900 euros (re: a tandem bicycle).",
        ),
        (
            ["Speaking of my loft, I finally insulated it last weekend."],
            "I finally insulated my loft last weekend.",
        ),
        (
            ["As for my bike, I got it in May from Decathlon."],
            "I got my bike in May from Decathlon.",
        ),
        (
            ["I bought a kayak. It is yellow and weighs 18 kg."],
            "The kayak is yellow and weighs 18 kg.",
        ),
        (
            ["We write our services in Rust.", "We package them with Docker."],
            "We package our services with Docker.",
        ),
        (
            ["Our shop runs on Rails.", "Our orders service stores its data in Postgres."],
            "Our orders service stores its data in Postgres.",
        ),
        (["I met Lena's brother yesterday. He works at CERN."], "Lena's brother works at CERN."),
        (
            ["I play Carcassonne with my aunt. We started in Lent. She lives in Ghent."],
            "My aunt lives in Ghent.",
        ),
        (
            ["I was thinking about my colleague who had twins in March."],
            "My colleague had twins in March.",
        ),
        (
            ["Can I repot a fig, since I've never owned a plant before?"],
            "I've never owned a plant before.",
        ),
    ],
)
def test_a_statement_gets_back_what_it_leaned_on(learn, turns, expected):
    assert expected in learn(*turns)


def test_a_topic_from_an_earlier_turn_is_cited(brain, learn):
    asked = "Can you suggest a tandem bicycle?"
    learn(user(asked, id="asked"), assistant("What's your budget?"), "900 euros")
    (memory,) = [memory for memory in brain.memories() if "900" in memory.text]
    assert "asked" in memory.message_ids


def test_an_unrelated_fact_is_no_topic(learn):
    said = ["I live in Lille.", "My budget is 400 euros."]
    assert all("(re:" not in text for text in learn(*said))


def test_a_pronoun_is_not_given_to_one_of_two(learn):
    memories = learn("Priya and Tomasz got married in June. She's a vet in Cork.")
    assert not any("Tomasz is a vet" in text for text in memories)


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("Is Dr. Oduya still your dentist?", "No, it's Dr. Roos", "My dentist is now Dr. Roos"),
        ("Are you still at Siemens?", "nope", "I am no longer at Siemens"),
        ("What language is the backend in?", "Elixir", "the backend is in Elixir"),
        ("How long have you had asthma?", "ten years", "I have had asthma for ten years"),
        ("What do you drink in the morning?", "rooibos", "I drink rooibos in the morning"),
        ("Shall I upgrade you?", "after the audit", None),
    ],
)
def test_completing_an_answer(question, reply, expected):
    assert complete(question, (0, len(question)), reply) == expected


@pytest.mark.parametrize(
    "reply",
    [
        "That's a great list!",
        "That looks like a solid plan.",
        "It's been working well",
        "The party in Miami is going to be fun",
        "Let me check with my manager",
    ],
)
def test_a_reaction_is_no_short_answer(reply):
    assert not is_short_answer(reply)


def test_named_speakers_are_named(brain, learn):
    said = user("I teach piano.", name="Imre"), user("I'm allergic to wasps.", name="Wen")
    assert learn(*said) == ["Imre teaches piano.", "Wen is allergic to wasps."]
    assert {(m.speaker, m.authority) for m in brain.memories()} == {
        ("Imre", "reported"),
        ("Wen", "reported"),
    }


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("I've never flown.", "Ada has never flown."),
        ("I really don't like my job.", "Ada really doesn't like their job."),
        ("My son visits me.", "Ada's son visits them."),
        ("I usually study at night.", "Ada usually studies at night."),
        ("Tom and I have a band.", "Tom and Ada have a band."),
        ("I met the twins and they like me.", "Ada met the twins and they like Ada."),
        ("We went camping.", "Ada: We went camping."),
    ],
)
def test_third_person(statement, expected):
    assert attribute(statement, "Ada") == expected


def test_a_memory_has_its_type_tags_time_and_source(brain, learn):
    said = "Can you suggest a stretch? I ran the Rotterdam Marathon yesterday."
    learn(said)
    (memory,) = brain.memories()
    (source,) = memory.sources
    assert said[source.start : source.end] == memory.text
    assert memory.type == "event"
    assert "rotterdam marathon" in memory.tags
    assert memory.occurred.start.date() == date(2025, 5, 13)


def test_a_hedge_lowers_confidence(brain, learn):
    learn("I'm allergic to walnuts.", "I think I'm probably allergic to cats.")
    confidence = {m.text.split()[-1]: m.confidence for m in brain.memories()}
    assert confidence["cats."] < confidence["walnuts."]
