"""Memory for a pydantic-ai agent, as a toolset."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pydantic_ai import FunctionToolset, ModelRetry, RunContext
from typing_extensions import TypeVar

from winnowed.brain import Brain
from winnowed.errors import InputError, NotFoundError

Deps = TypeVar("Deps", default=Any)

_INSTRUCTIONS = (
    "You have a long-term memory of this user. Call search_memory before answering anything that "
    "may depend on their past, preferences or projects."
)


def memory_toolset(
    brain: Brain | Callable[[RunContext[Deps]], Brain],
    *,
    read_only: bool = False,
    budget: int = 1500,
) -> FunctionToolset[Deps]:
    """Tools to search memory and, unless `read_only`, to add to it.

    To serve many users with one agent, pass a function that picks the brain for a run. `budget`
    is the most tokens that one search returns.
    """
    toolset = FunctionToolset[Deps](id="winnowed", instructions=_INSTRUCTIONS)

    @contextmanager
    def brain_for(run: RunContext[Any]) -> Iterator[Brain]:
        chosen = brain if isinstance(brain, Brain) else brain(run)
        try:
            yield chosen
        except (InputError, NotFoundError) as error:
            raise ModelRetry(str(error)) from error

    def search_memory(run: RunContext[Deps], query: str) -> str:
        """Search what the user said in earlier conversations.

        Args:
            query: A question in plain words.
        """
        with brain_for(run) as chosen:
            found = chosen.context(query, budget=budget)
        return found.text if found.hits else "Nothing in memory bears on that."

    def remember(run: RunContext[Deps], statement: str) -> str:
        """Keep a lasting fact, preference or decision that the user stated. It replaces an older
        one that it contradicts.

        Args:
            statement: One sentence that makes sense on its own.
        """
        with brain_for(run) as chosen:
            return f"Remembered: {chosen.remember(statement).text}"

    toolset.add_function(search_memory)
    if not read_only:
        toolset.add_function(remember)
    return toolset
