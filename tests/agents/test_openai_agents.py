import asyncio

import pytest
from agents import Agent, Runner, SessionSettings, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from tests.helpers import files_holding, texts, user
from winnowed.integrations.openai_agents import WinnowedSession

pytestmark = pytest.mark.anyio


async def settled(brain):
    while any(job.status in ("queued", "running") for job in brain.jobs()):
        await asyncio.sleep(0.02)


async def test_a_run_sees_its_exact_history_and_leaves_masked_memory(any_brain):
    @function_tool
    def weather() -> str:
        return "sunny \0"

    steps = [[function_call("weather", {}, call_id="c1")], *[[assistant_message("Fine.")]] * 2]
    model = ScriptedModel(steps)
    agent = Agent(name="Helper", model=model, tools=[weather])
    said = "I moved to Lisbon last week. My card is 4111 1111 1111 1111."
    first = await Runner.run(agent, said, session=WinnowedSession(any_brain, "s1"))
    await Runner.run(agent, "Thanks.", session=WinnowedSession(any_brain, "s1"))
    assert model.last_call.input[:-1] == first.to_input_list()
    await settled(any_brain)
    assert any("Lisbon" in text for text in texts(any_brain.memories()))
    assert "4111 1111" not in str(texts(any_brain.transcript("s1")))


async def test_limits_popping_and_clearing(brain):
    items = [user(str(number)) for number in range(30)]
    session = WinnowedSession(brain, "s", extract=False, session_settings=SessionSettings(limit=3))
    other = WinnowedSession(brain, "s2", extract=False)
    await session.add_items(items[:20])
    await other.add_items(items[:1])
    await session.add_items(items[20:])
    assert await session.get_items() == items[-3:]
    assert await session.get_items(0) == await session.get_items(-1) == []
    assert (
        await WinnowedSession(brain, "s", session_settings={"limit": 2}).get_items() == items[-2:]
    )
    popped = await asyncio.gather(*(session.pop_item() for _ in range(8)))
    assert sorted(int(item["content"]) for item in popped) == list(range(22, 30))
    assert await session.get_items(99) == items[:22]
    await session.clear_session()
    assert await session.pop_item() is None
    assert await other.get_items() == items[:1]


async def test_popping_and_forgetting_reach_every_copy(brain, store):
    session = WinnowedSession(brain, "s1")
    said = ["I play the cello.", "I am allergic to peanuts.", "My dog is called Biscuit."]
    await session.add_items([user(text) for text in said])
    await settled(brain)
    await session.pop_item()
    assert not files_holding(store, "Biscuit")
    brain.forget(next(memory.id for memory in brain.memories() if "peanuts" in memory.text))
    assert await session.get_items() == [user(said[0])]
    brain.forget(session_id="s1")
    assert await session.get_items() == []
    assert not files_holding(store, "cello")


async def test_a_popped_message_that_is_sent_again_is_remembered(brain):
    session = WinnowedSession(brain, "s1")
    await session.add_items([user("I play the cello.")])
    await settled(brain)
    await session.add_items([await session.pop_item()])
    await settled(brain)
    assert ["cello" in memory.text for memory in brain.memories()] == [True]
