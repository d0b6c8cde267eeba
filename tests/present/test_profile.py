import asyncio
from datetime import timedelta

import pytest

from tests.helpers import texts, user
from tests.present.lives import APRIL, GHENT, JANUARY, MARCH, TARTU, say
from winnowed import AsyncBrain, ConflictError, InputError

PENICILLIN, PEANUTS = "I'm allergic to penicillin.", "I'm allergic to peanuts."
SHORT = "From now on, keep your answers short."


def test_each_value_has_its_place_date_source_and_earlier_values(any_brain):
    said = ["My name is Nadia.", GHENT, "I work at Acme.", "My manager is Wei.", PENICILLIN, SHORT]
    say(any_brain, JANUARY, *said, "I love horror films.")
    any_brain.extract([user(TARTU, id="m7")], session_id="later", at=MARCH)
    any_brain.remember(PEANUTS, at=MARCH, source="intake form")
    profile = any_brain.profile()

    assert texts(profile.identity) == ["My name is Nadia."]
    assert texts(profile.work) == ["I work at Acme."]
    assert texts(profile.people) == ["My manager is Wei."]
    assert texts(profile.instructions) == [SHORT]
    assert texts(profile.tastes) == ["I love horror films."]
    allergies = [(each.text, each.source) for each in profile.of("allergy")]
    assert allergies == [(PEANUTS, "intake form"), (PENICILLIN, None)]
    (home,) = profile.home
    assert (home.text, home.at, home.session_id, home.message_ids) == (
        TARTU,
        MARCH,
        "later",
        ("m7",),
    )
    assert [(each.text, each.since, each.until) for each in home.earlier] == [
        (GHENT, JANUARY, MARCH)
    ]
    assert (
        f"Home\n  Residence: {TARTU} (2026-03-05)\n    Earlier: {GHENT} (until 2026-03-05)\n"
    ) in str(profile)
    assert texts(any_brain.profile(as_of=MARCH - timedelta(days=1)).home) == [GHENT]


@pytest.mark.parametrize(
    "turns",
    [
        [user("I used to live in Glasgow.")],
        [user("My sister lives in Porto.")],
        [user("I think I probably live in zone 3.")],
        [user("I have a dentist appointment on March 19.")],
        [user("Hello all.", name="ana"), user("I live in Brno.", name="Pavel")],
    ],
)
def test_only_the_owners_own_firm_present_is_in_it(brain, turns):
    brain.extract(turns, at=JANUARY)
    assert list(brain.profile()) == []
    assert str(brain.profile()) == "Nothing is known of the user yet."


def test_an_attribute_with_one_value_shows_one_though_both_are_active(brain, doubt):
    doubt(brain)
    brain.keep_both(brain.reviews()[0].id)
    (home,) = brain.profile().home
    assert (home.text, home.possibly_replaces) == (TARTU, ())
    assert [(each.text, each.until) for each in home.earlier] == [(GHENT, None)]
    assert "Ghent" not in brain.context().text


def test_news_that_changes_a_state_is_the_value(brain):
    say(brain, JANUARY, GHENT)
    say(brain, MARCH, "I moved to Lisbon last week.")
    (home,) = brain.profile().of("residence")
    assert ("Lisbon" in home.text, texts(home.earlier)) == (True, [GHENT])


def test_each_correction_shows_at_once(any_brain):
    typo = any_brain.remember("I live in Gent.", at=JANUARY)
    mended = any_brain.update(typo.id, GHENT)
    assert [(each.text, each.earlier) for each in any_brain.profile()] == [(GHENT, ())]

    ended = any_brain.end(mended.id, at=MARCH)
    assert (ended.status, ended.ending, ended.valid_to) == ("expired", "ended", MARCH)
    assert list(any_brain.profile()) == [] and any_brain.end(mended.id) == ended
    with pytest.raises(ConflictError, match="Undo that first"):
        any_brain.pin(mended.id)

    later = any_brain.remember(TARTU, at=APRIL)
    assert [(each.text, texts(each.earlier)) for each in any_brain.profile()] == [(TARTU, [GHENT])]
    any_brain.forget(mended.id)
    assert "Ghent" not in str(any_brain.profile())
    any_brain.retract(later.id)
    assert list(any_brain.profile()) == []


@pytest.mark.parametrize(("days", "cause"), [(-1, "before it began"), (100_000, "from now")])
def test_an_end_falls_between_the_start_and_now(brain, days, cause):
    memory = brain.remember(GHENT, at=JANUARY)
    with pytest.raises(InputError, match=cause):
        brain.end(memory.id, at=JANUARY + timedelta(days=days))
    assert texts(brain.profile()) == [GHENT]


def test_the_limit_spares_allergies_and_says_what_it_left_out(brain):
    for text in (PENICILLIN, PEANUTS, "I love horror films.", "I love westerns and war films."):
        brain.remember(text)
    profile = brain.profile(limit=1)
    assert (len(profile.health), len(profile.tastes), profile.omitted) == (2, 1, {"tastes": 1})


def test_a_scope_sees_only_its_own_profile(brain):
    brain.scoped(agent_id="nurse").remember(PENICILLIN)
    assert texts(brain.profile()) == [PENICILLIN]
    assert list(brain.scoped(agent_id="chef").profile()) == []
    assert list(brain.scoped(user_id="bo").profile()) == []


def test_instructions_and_allergies_fit_a_small_block_first(brain):
    say(brain, JANUARY, PENICILLIN, SHORT)
    say(brain, MARCH, "My name is Nadia.", TARTU, "I work at Acme.")
    block = brain.context("Where do I work?", budget=125)
    assert block.tokens <= 125
    assert texts(block.hits) == [SHORT, PENICILLIN]


def test_the_async_brain_has_it_too(store):
    async def read():
        async with AsyncBrain(store) as brain:
            await brain.remember(GHENT)
            return texts(await brain.profile()), list(await brain.agenda())

    assert asyncio.run(read()) == ([GHENT], [])


def test_a_later_remark_that_names_no_place_does_not_displace_the_home(brain):
    brain.pin(brain.remember(GHENT, at=JANUARY).id)
    remark = brain.remember("I live near the river.", at=MARCH)
    for review in brain.reviews():
        brain.keep_both(review.id)
    assert (remark.attribute, texts(brain.profile().of("residence"))) == ("residence", [GHENT])
