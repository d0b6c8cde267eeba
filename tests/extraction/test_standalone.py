"""Memories are atomic, in their speaker's words, and can be read without their conversation."""

import re
from datetime import date

import pytest

from tests.helpers import assistant, texts, user
from tests.wordings import having, holds_for_most

# The turns, a word of the news, and what its memory must hold to be understood.
LEANING = [
    (["My uncle Osric is a baker. He has gout."], "gout", "uncle|osric"),
    (["I bought a tandem. I keep it at my office in Leith."], "leith", "tandem"),
    (["I bought a kayak. It is yellow and weighs 18 kg."], "18", "kayak"),
    (["Speaking of my loft, I finally insulated it last weekend."], "insulated", "loft"),
    (["As for my bike, I got it in May from Decathlon."], "decathlon", "bike"),
    (["We write our services in Rust.", "We package them with Docker."], "docker", "services"),
    (["I met Lena's brother yesterday. He works at CERN."], "cern", "brother"),
    (["I play chess with my aunt. We started in Lent. She lives in Ghent."], "ghent", "aunt"),
    (["grandpa had a fall on sunday", "yeah. hes on warfarin now"], "warfarin", "grandpa"),
    (["Any tips for birdwatching? I've identified 35 species so far."], "35", "bird|species"),
    ([assistant("Where do you live?"), "Tartu"], "tartu", "live"),
    ([assistant("Are you vegetarian?"), "yes"], "yes", "vegetarian"),
    ([assistant("What's your daughter called?"), "Ilka"], "ilka", "daughter"),
    ([assistant("How long have you had asthma?"), "ten years"], "ten years", "asthma"),
    ([assistant("What language is the backend in?"), "Elixir"], "elixir", "backend"),
    ([assistant("Is Dr. Oduya still your dentist?"), "No, it's Dr. Roos"], "roos", "dentist"),
    (["My rent is 950 euros.", "oops, I meant 590"], "590", "rent"),
]
# The turns, a word of the news, whom it is about, and who else is mentioned.
BYSTANDERS = [
    (
        ["I went swimming with Leila.", "My aunt is worried about Grandad. He has emphysema."],
        *("emphysema", "grandad", "leila"),
    ),
    (["brought pepper to the vet today, she has an ear infection"], "infection", "pepper", "vet"),
    (["Priya and Tomasz got married in June. She's a vet in Cork."], "vet", "priya", "tomasz"),
    (["Ida introduced me to her son Olav. He's a cooper."], "cooper", "olav|son", "ida"),
    (["I took my son to the dentist. He needs braces."], "braces", "son", "dentist"),
    (["My boss rang about my mother. She is in hospital."], "hospital", "mother", "boss"),
    (["saw the physio about my wife, she tore her ACL"], "acl", "wife", "physio"),
    (["I had coffee with Tom.", "My brother called. He lost his job."], "job", "brother", "tom"),
]


def words(text):
    return set(re.findall(r"\w+", text.lower()))


@pytest.mark.parametrize(
    "said",
    [
        "My wife and I bought a canoe.",
        "My landlord is Ms. Oduya.",
        "Työskentelen kätilönä Turussa.",
        "私は金沢に住んでいます。",
    ],
)
def test_a_plain_statement_is_kept_as_it_was_said(learn, said):
    assert learn(said) == [said]


def test_a_message_is_cut_into_its_statements_and_loses_its_fillers(learn):
    def check(said, *expected):
        kept = learn(said)
        assert kept == sorted(expected), kept

    cases = [
        ("I live in Ghent. I work as a tiler.", "I live in Ghent.", "I work as a tiler."),
        ("I live in Ghent and I work as a tiler.", "I live in Ghent.", "I work as a tiler."),
        ("I'm a nurse, and my husband is a chef.", "I'm a nurse.", "My husband is a chef."),
        ("Thanks! I'm diabetic, what can I snack on?", "I'm diabetic."),
        ("Big news: I moved to Lisbon last week.", "I moved to Lisbon last week."),
        ("lol ok so i have two cats", "I have two cats."),
        ("Since I was a boy, I've kept pigeons.", "Since I was a boy, I've kept pigeons."),
        ("I drive a Skoda. How often should I change the oil?", "I drive a Skoda."),
    ]
    holds_for_most(check, cases, floor=0.6)


def test_a_statement_gets_back_what_it_leaned_on(learn):
    def check(turns, news, explained):
        kept = learn(*turns)
        assert having(kept, news), kept
        assert having(kept, news) == having(kept, news, explained), kept

    holds_for_most(check, LEANING, floor=0.75)


def test_news_is_not_given_to_a_bystander(learn):
    def check(turns, news, about, bystander):
        kept = having(learn(*turns), news)
        assert having(kept, bystander) == having(kept, bystander, about), kept

    holds_for_most(check, BYSTANDERS, floor=0.85)


def test_no_memory_holds_a_word_that_nobody_said(learn):
    for turns, *_ in LEANING + BYSTANDERS:
        said = " ".join(turn if isinstance(turn, str) else turn["content"] for turn in turns)
        # A quotation names its speaker, and "his" becomes a name with "'s".
        assert words(" ".join(learn(*turns))) <= words(said) | {"assistant", "s"}


def test_the_turn_that_explains_a_memory_is_cited(hear):
    told = hear(
        user("My aunt Zofia is a pilot.", id="who"), user("She lives in Gdynia.", id="what")
    )
    (memory,) = [each for each in told if "Gdynia" in each.text]
    assert set(memory.message_ids) == {"who", "what"}


def test_an_unrelated_fact_is_not_taken_for_context(learn):
    said = ["I live in Lille.", "My sister is a midwife."]
    assert learn(*said) == said


def test_a_masked_value_stays_masked_in_its_statement(learn):
    kept = learn("My account at Norlund Bank has the account number 41739265.")
    assert having(kept, "norlund") and not having(kept, "41739265")


def test_named_speakers_are_named(hear):
    told = hear(user("I teach piano.", name="Imre"), user("I'm allergic to wasps.", name="Wen"))
    assert [(each.text, each.speaker, each.authority) for each in told] == [
        ("Imre: I teach piano.", "Imre", "reported"),
        ("Wen: I'm allergic to wasps.", "Wen", "reported"),
    ]


def test_a_memory_has_its_type_tags_time_and_source(hear):
    said = "Can you suggest a stretch? I ran the Rotterdam Marathon yesterday."
    (memory,) = hear(said)
    (source,) = memory.sources
    assert said[source.start : source.end] == memory.text
    assert memory.type == "event"
    assert having(memory.tags, "rotterdam")
    assert memory.occurred.start.date() == date(2025, 5, 13)


def test_a_date_takes_its_direction_from_the_statement(hear):
    def check(said, day):
        told = hear(said, at="2025-10-06T10:00:00+02:00")  # A Monday.
        dated = [str(each.occurred.start.date()) for each in told if each.occurred]
        assert dated == [day], (texts(told), dated)

    cases = [
        ("had to bump the optician to oct 21", "2025-10-21"),
        ("got the keys to the new flat friday", "2025-10-03"),
        ("new job is great, started thursday", "2025-10-02"),
        ("my driving test is thursday", "2025-10-09"),
        ("We got married on 14 June.", "2025-06-14"),
        ("I fly to Osaka on 14 March.", "2026-03-14"),
        ("they postponed my surgery until november 3", "2025-11-03"),
        ("[Mon 2025-10-06 10:00 CEST] I adopted a rabbit last Saturday.", "2025-10-04"),
    ]
    holds_for_most(check, cases, floor=0.75)


def test_a_hedge_lowers_confidence(hear):
    (sure,) = hear("I'm allergic to cats.")
    (unsure,) = hear("I think I'm probably allergic to cats.")
    assert unsure.confidence < sure.confidence
