"""The operations that the console adds, on every backend."""

from datetime import UTC, date, datetime

import pytest

from tests.console.story import dispute
from winnowed.api.internal import internal


def chat(*texts):
    return [{"role": "user", "content": text} for text in texts]


def test_growth_counts_memories_by_the_day_they_were_said(any_brain):
    for day, text in ((9, "I keep bees."), (2, "My bicycle is green."), (2, "I play the cello.")):
        any_brain.remember(text, at=datetime(2025, 3, day, 23, tzinfo=UTC))
    counts = [(each.day, each.memories) for each in internal(any_brain).growth()]
    assert counts == [(date(2025, 3, 2), 2), (date(2025, 3, 9), 1)]
    assert internal(any_brain.scoped(user_id="ben")).growth() == []


def test_evidence_gives_the_source_among_what_is_still_visible(any_brain):
    said = chat("Hello!", "I play the cello.", "I'm allergic to kiwis.", "Thanks!", "Bye!")
    cello, kiwis = any_brain.extract(said).memories
    any_brain.withdraw(cello.id)
    (found,) = any_brain.evidence(kiwis.id, around=1)
    assert [each.text for each in found.messages] == ["I'm allergic to kiwis.", "Thanks!"]
    assert found.source == kiwis.sources[0]
    assert any_brain.evidence(cello.id) == []


def test_the_map_ties_entities_to_their_speaker_and_to_each_other(any_brain):
    memory = any_brain.remember("I took Priya to see Oslo.")
    any_brain.scoped(project="other").remember("I showed Priya around Ghent.")
    brain = any_brain.scoped(project="mine")
    assert [each.name for each in brain.memory_entities(memory.id)] == ["Oslo", "Priya"]
    found = internal(brain).entity_map("Priya")
    names = {each.id: each.name for each in found.entities}
    ties = {tuple(sorted(names[end] for end in tie)) for tie in found.ties}
    assert ties == {("Oslo", "Priya"), ("Oslo", "You"), ("Priya", "You")}


def test_only_reviews_that_still_wait_are_counted(brain):
    dispute(brain, "The kiln is in the shed.", "Invoices go out on Fridays.")
    assert internal(brain).count_reviews() == 1
    brain.retract(brain.reviews()[0].new.id)
    assert internal(brain).count_reviews() == 0


def test_conversations_are_found_by_what_is_still_visible(any_brain):
    brain, at = any_brain.scoped(project="ibis"), datetime(2025, 3, 2, tzinfo=UTC)
    brain.extract(chat("Hello!", "Is Zoë's café open on Sundays?"), session_id="a", at=at)
    (cello,) = brain.extract(chat("I play the cello.", "Is 5% a lot?"), session_id="b").memories
    any_brain.scoped(project="tern", agent_id="bot").extract(chat("Is the cafe shut?"))
    brain.withdraw(cello.id)

    def found(**asked):
        return [each.id for each in internal(brain).conversations(**asked)]

    assert found() == ["b", "a"]
    assert found(contains="hello CAFE zoe") == found(until=at) == found(offset=1) == ["a"]
    assert (found(contains="%"), found(contains="cello")) == (["b"], [])
    assert brain.decisions(contains="cello") == []
    assert [each.title for each in internal(brain).conversations(ids=["b"])] == ["Is 5% a lot?"]
    assert (internal(any_brain).ties().projects, internal(any_brain).ties().agents) == (
        ["ibis", "tern"],
        ["bot"],
    )


def test_a_split_reverses_a_merge_where_one_memory_names_both(brain):
    brain.remember("I had lunch with Priya Nair.")
    brain.remember("I introduced Tom Okafor to Priya Nair.")
    brain.merge_entities("Priya Nair", "Tom Okafor")
    brain.split_entity("Priya Nair", alias=["Tom Okafor"])
    counts = [(each.name, each.mentions) for each in brain.entities()]
    assert counts == [("Priya Nair", 2), ("Tom Okafor", 1)]


@pytest.mark.parametrize("line", ["I love cooking with cumin.", "From now on, reply in French."])
def test_an_assistants_rescued_line_stays_the_assistants(brain, line):
    job = brain.extract([*chat("Hello!"), {"role": "assistant", "content": line}])
    memory = brain.rescue(job.fates[-1].id)
    assert (memory.text, memory.type) == (f"Assistant: {line}", "fact")
    assert (memory.speaker, memory.authority) == ("Assistant", "reported")
    assert list(brain.profile()) == []
