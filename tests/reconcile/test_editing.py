from datetime import UTC, date, datetime, timedelta

import pytest

from tests.helpers import texts, user

SAID = datetime(2026, 6, 10, 9, tzinfo=UTC)
LATER = SAID + timedelta(days=30)


def test_an_edit_is_dated_and_tagged_by_its_new_words(brain):
    old = brain.remember("I have worked at Foxglove since 2015.", at=SAID)
    new = brain.update(old.id, "I have worked at Orrin since 2021.")
    assert (new.valid_from.year, new.occurred.start.year) == (2021, 2021)
    assert "orrin" in new.tags
    assert "foxglove" not in new.tags
    assert brain.update(new.id, "I work at Orrin.", tags=["work"]).tags == ("work",)
    assert brain.memories()[0].occurred is None


def test_an_edit_replaces_what_it_now_contradicts(any_brain):
    berlin = any_brain.remember("I live in Berlin.", at=SAID)
    other = any_brain.remember("I keep bees.", at=LATER)
    lisbon = any_brain.update(other.id, "I have moved to Lisbon.")
    assert texts(any_brain.memories()) == ["I have moved to Lisbon."]
    assert any_brain.get(berlin.id).superseded_by == lisbon.id


def test_an_edit_yields_to_what_was_said_later(brain):
    other = brain.remember("I keep bees.", at=SAID)
    brain.remember("I have moved to Lisbon.", at=LATER)
    assert brain.update(other.id, "I live in Berlin.").status == "superseded"


def test_an_edit_absorbs_what_it_now_repeats(brain):
    brain.remember("I am allergic to peanuts.", at=SAID)
    edited = brain.update(brain.remember("I keep bees.", at=LATER).id, "I am allergic to peanuts.")
    assert brain.memories() == [edited]


def test_a_dated_change_told_the_same_day_ends_the_old_state_then(brain):
    berlin = brain.remember("I have lived in Berlin since 2019.", at=SAID)
    brain.remember("I moved to Lisbon in March 2026.", at=SAID + timedelta(hours=2))
    assert brain.get(berlin.id).valid_to.date() == date(2026, 3, 1)
    assert "Lisbon" in brain.memories(as_of=datetime(2026, 4, 1, tzinfo=UTC))[0].text


def test_a_fact_said_on_two_channels_is_found_under_both(brain):
    for name in ("extract", "remember"):
        ana, said = brain.scoped(user_id=name), "I am allergic to peanuts."
        for channel, at in (("web", SAID), ("phone", LATER)):
            given = [user(said)] if name == "extract" else said
            getattr(ana, name)(given, at=at, metadata={"channel": channel})
        ana.consolidate()
        for channel in ("web", "phone"):
            hits = ana.recall("peanuts", kinds=["memory"], where={"channel": channel})
            assert texts(hits) == [said]


@pytest.mark.parametrize("key", ["client", "customerId", "deal"])
def test_one_partys_date_does_not_end_anothers(brain, key):
    brain.remember("The contract renews on 1 March 2027.", at=SAID, metadata={key: "a"})
    brain.remember("The contract renews on 15 June 2027.", at=LATER, metadata={key: "b"})
    assert len(brain.memories()) == 2
    brain.remember("The contract now renews on 9 July 2027.", at=LATER, metadata={key: "b"})
    assert "1 March" in " ".join(texts(brain.memories()))


@pytest.mark.parametrize("key", ["channel", "request_id", "clientVersion"])
@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("I live in Berlin.", "I have moved to Lisbon."),
        ("Project Ibis uses MySQL.", "Project Ibis now uses Postgres."),
    ],
)
def test_how_a_statement_arrived_stops_no_change(brain, key, first, then):
    brain.remember(first, at=SAID, metadata={key: "1"})
    brain.remember(then, at=LATER, metadata={key: "2"})
    assert texts(brain.memories()) == [then]
