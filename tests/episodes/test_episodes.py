import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from tests.helpers import assistant, files_holding, user
from winnowed import AsyncBrain, Brain, NotFoundError

MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
PLANNING = [
    user("Hi! I need to pick a database for the billing service.", id="m1"),
    assistant("Postgres and MySQL would both work. What matters most to you?", id="m2"),
    user("The billing service handles refunds, so transactions matter most.", id="m3"),
    assistant("Then Postgres is the safer choice.", id="m4"),
    user("OK, let's go with Postgres. We still need to choose a hosting provider.", id="m5"),
    assistant("Sounds good. Let me know if you need anything else.", id="m6"),
]
DIET = [
    user("I am allergic to kumquats.", id="d1"),
    assistant("Noted.", id="d2"),
    user("I am training for the Valencia marathon in December.", id="d3"),
]


def test_an_episode_says_what_was_discussed_decided_and_left_open(any_brain):
    any_brain.extract(PLANNING, session_id="s", at=MONDAY)
    episode = any_brain.reflect("s")
    assert episode.title == "Pick a database for the billing service"
    assert episode.decided == ("Let's go with Postgres.",)
    assert episode.open == ("We still need to choose a hosting provider.",)
    assert any("refunds" in line for line in episode.discussed)
    assert "Postgres" in episode.summary
    assert episode.message_ids == ("m1", "m2", "m3", "m4", "m5", "m6")
    assert any_brain.get(episode.id) == episode
    [hit] = any_brain.recall("billing service database", kinds=["episode"])
    assert (hit.id, hit.session_id) == (episode.id, "s")


def test_reflecting_again_updates_the_episode_and_closes_what_was_settled(brain):
    brain.extract(PLANNING, session_id="s")
    first = brain.reflect("s")
    brain.extract([user("We decided on Hetzner as the hosting provider.")], session_id="s")
    second = brain.reflect("s")
    assert (second.id, second.open, len(second.decided)) == (first.id, (), 2)
    assert brain.episodes() == [second]


def test_an_accepted_proposal_is_a_decision_and_an_unanswered_question_is_open(brain):
    said = [
        user("Our image uploads are slow on mobile."),
        assistant("I recommend resizing the images on the device."),
        user("Sounds good."),
        user("Who will test it on older phones?"),
    ]
    brain.extract(said, session_id="s")
    episode = brain.reflect("s")
    assert episode.decided == ("I recommend resizing the images on the device.",)
    assert episode.open == ("Who will test it on older phones?",)


def test_small_talk_gives_an_episode_that_recall_leaves_out(brain):
    brain.extract([user("Hi!"), assistant("Hello! How are you?")], session_id="s")
    assert brain.reflect("s").discussed == ()
    assert not brain.recall("a short exchange", kinds=["episode"])


def test_an_episode_leaves_out_what_a_harness_adds(brain):
    reminder = "<system-reminder>The todo list is empty.</system-reminder>"
    said = [user("HEARTBEAT: any pending tasks?"), user(f"{reminder}\nWhy is the export slow?")]
    brain.extract(said, session_id="s")
    assert brain.reflect("s").title == "Why is the export slow?"


def test_only_idle_sessions_with_new_turns_are_reflected(any_brain):
    any_brain.extract(PLANNING, session_id="morning", at=MONDAY)
    any_brain.extract(DIET, session_id="evening", at=MONDAY + timedelta(hours=10))
    now = MONDAY + timedelta(hours=10, minutes=5)
    assert [e.session_id for e in any_brain.reflect_idle(now=now)] == ["morning"]
    assert any_brain.reflect_idle(now=now) == []


def test_links_run_both_ways_between_memories_and_episodes(brain):
    memory = brain.extract(DIET, session_id="s").memories[0]
    episode = brain.reflect("s")
    assert memory.id in episode.memory_ids
    assert brain.links(memory.id).episode_ids == (episode.id,)


def test_a_withdrawn_memory_leaves_the_episode_until_it_is_restored(brain):
    brain.extract(DIET, session_id="s")
    episode = brain.reflect("s")
    [allergy] = [memory for memory in brain.memories() if "kumquat" in memory.text]
    brain.withdraw(allergy.id)
    [hit] = brain.recall("Valencia marathon", kinds=["episode"])
    assert "kumquat" not in hit.text + brain.get(episode.id).text
    brain.undo(allergy.id)
    assert "kumquat" in brain.get(episode.id).text


def test_a_forgotten_memory_is_in_no_byte_of_its_episode(brain, store):
    brain.extract(DIET, session_id="s")
    episode = brain.reflect("s")
    [allergy] = [memory for memory in brain.memories() if "kumquat" in memory.text]
    brain.forget(allergy.id)
    assert files_holding(store, "kumquat") == []
    assert "Valencia" in brain.get(episode.id).text


def test_a_forgotten_episode_is_not_written_again_overnight(brain):
    brain.extract(PLANNING, session_id="s", at=MONDAY)
    brain.forget(brain.reflect("s").id)
    assert brain.reflect_idle() == brain.episodes() == []


def test_an_episode_stays_within_its_projects(brain):
    billing, garden = brain.scoped(project="billing"), brain.scoped(project="garden")
    billing.extract(PLANNING, session_id="s")
    billing.reflect("s")
    with pytest.raises(NotFoundError):
        garden.reflect("s")
    garden.extract(DIET, session_id="s")
    assert "Valencia" in brain.reflect("s").text
    assert garden.episodes() == []
    assert all("Valencia" not in episode.text for episode in billing.episodes())


def test_without_kept_messages_the_episode_rests_on_memories(store):
    with Brain(store, keep_messages=False) as brain:
        brain.extract(DIET, session_id="s")
        assert "Valencia" in brain.reflect("s").text


def test_streaming_ends_with_the_same_result_as_a_batch(any_brain):
    batch, stream = any_brain.scoped(project="batch"), any_brain.scoped(project="stream")
    batch.extract(PLANNING + DIET, session_id="b", at=MONDAY)
    with stream.session("s", wait=False) as session:
        for turn in PLANNING + DIET:
            session.add(**turn, at=MONDAY)
    assert [episode.text for episode in stream.episodes()] == [batch.reflect("b").text]
    assert {m.text for m in stream.memories()} == {m.text for m in batch.memories()}


def test_a_streamed_turn_may_repeat_the_one_before(brain):
    session = brain.session()
    assert [session.add("user", "yes").stored for _ in range(2)] == [1, 1]


def test_the_async_handle_flushes_on_exit(store):
    async def talk():
        async with AsyncBrain(store) as brain:
            async with brain.session("s") as session:
                for turn in PLANNING:
                    await session.add(**turn)
            return await brain.episodes()

    assert asyncio.run(talk())[0].decided == ("Let's go with Postgres.",)


def test_the_command_reflects_idle_sessions(brain, cli):
    brain.extract(PLANNING, session_id="s", at=MONDAY)
    assert [episode["session_id"] for episode in cli("reflect", "--json").json] == ["s"]
    assert "billing service" in cli("episodes").out


def test_a_working_session_keeps_its_outcome_and_not_its_stack_trace(brain):
    said = [
        user("what should I use for offline tiles"),
        assistant("For offline tiles, I recommend MapLibre. Shall I go with that?"),
        user("yes go with that"),
        user("The map crashes on start:\n    at MapView (src/map/MapView.tsx:41)"),
        assistant("I added a guard around the style loader. Should we upgrade the SDK too?"),
        user("not today, we'll do the upgrade after Priya signs off."),
    ]
    brain.extract(said, session_id="s")
    episode = brain.reflect("s")
    assert episode.decided == ("For offline tiles, I recommend MapLibre.",)
    assert episode.open == ("Not today, we'll do the upgrade after Priya signs off.",)
    assert "asked “What should I use for offline tiles?”" in episode.summary
    assert "I added a guard" in episode.summary
    assert "MapView.tsx" not in episode.text
    assert episode.text.count("What should I use") == 1


def test_an_idea_that_was_scrapped_is_left_out(brain):
    said = [
        user("The nightly export times out. I think we should use Celery for background jobs."),
        assistant("That would work, with a broker."),
        user("hmm actually no, scrap that, we'll go with arq. Looks fine. I need to run, bye"),
    ]
    brain.extract(said, session_id="s")
    episode = brain.reflect("s")
    assert episode.discussed == ("The nightly export times out.",)
    assert episode.decided == ("We'll go with arq.",)
