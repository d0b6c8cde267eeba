"""One pydantic-ai agent with a memory for each user. Needs: pip install pydantic-ai-slim."""

import tempfile

from pydantic_ai import (
    Agent,
    ModelMessage,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models.function import AgentInfo, FunctionModel

from winnowed import Brain
from winnowed.integrations.pydantic_ai import memory_toolset


def pretend(messages: list[ModelMessage], _: AgentInfo) -> ModelResponse:
    """Stands in for a model: searches on a question, else remembers; then repeats the result."""
    last = messages[-1].parts[-1]
    if isinstance(last, ToolReturnPart):
        return ModelResponse([TextPart(str(last.content))])
    assert isinstance(last, UserPromptPart)
    if str(last.content).endswith("?"):
        return ModelResponse([ToolCallPart("search_memory", {"query": last.content})])
    return ModelResponse([ToolCallPart("remember", {"statement": last.content})])


with tempfile.TemporaryDirectory() as folder, Brain(folder) as brain:
    memory = memory_toolset(lambda run: brain.scoped(user_id=run.deps))
    agent = Agent(FunctionModel(pretend), deps_type=str, toolsets=[memory])
    agent.run_sync("I am allergic to peanuts.", deps="ana")
    for user in ("ana", "ben"):
        print(f"{user}: {agent.run_sync('What am I allergic to?', deps=user).output}")
