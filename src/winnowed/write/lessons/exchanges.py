"""The shape of an agent's work: a prompt, the steps that followed, and the closing account."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from winnowed.domain.messages import Message
from winnowed.text.commands import has_failed, parts_of
from winnowed.text.tool_calls import ACTION, CALL, FAILED, ToolCall, stored_call


@dataclass(slots=True)
class ToolStep:
    call: ToolCall
    message: Message
    result: Message | None = None
    """A call that printed nothing has none."""
    failed: bool = False

    @property
    def acts(self) -> bool:
        """Whether it is a command that does more than look around."""
        return self.call.action == "run" and bool(parts_of(self.call.target))

    @property
    def changes_a_file(self) -> bool:
        return self.call.action != "run" and not self.failed


@dataclass(slots=True)
class Exchange:
    prompt: Message | None
    messages: list[Message] = field(default_factory=list)
    """All that followed the prompt."""
    steps: list[ToolStep] = field(default_factory=list)

    @property
    def closing(self) -> Message | None:
        """What the agent said when it had finished, as opposed to its guesses on the way."""
        last = self.messages[-1] if self.messages else None
        return last if last and last.role == "assistant" and CALL not in last.metadata else None

    @property
    def runs(self) -> list[ToolStep]:
        return [step for step in self.steps if step.acts]

    @property
    def failures(self) -> list[ToolStep]:
        return [step for step in self.runs if step.failed]

    @property
    def has_worked(self) -> bool:
        """Whether the last step is a command that is known to have passed."""
        return any(each.acts and each.result and not each.failed for each in self.steps[-1:])

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(step.call.target for step in self.steps if step.changes_a_file))

    def read(self) -> Iterator[str]:
        """What tools returned, apart from the output of commands that did something."""
        own = {step.result.key for step in self.runs if step.result}
        for message in self.messages:
            is_result = message.role == "tool" and ACTION not in message.metadata
            if is_result and message.key not in own:
                yield message.text


def exchanges_in(messages: Sequence[Message]) -> list[Exchange]:
    found = [Exchange(None)]
    for message in messages:
        if message.role == "user":
            found.append(Exchange(message))
            continue
        found[-1].messages.append(message)
        if message.role != "tool":
            continue
        if call := stored_call(message.text, message.metadata):
            found[-1].steps.append(ToolStep(call, message))
        else:
            _answer(found[-1].steps, message)
    return [each for each in found if each.prompt or each.messages]


def _answer(steps: Sequence[ToolStep], result: Message) -> None:
    for step in steps[-50:]:
        if step.result is None and step.message.metadata.get(CALL) == result.metadata.get(CALL):
            step.result = result
            step.failed = FAILED in result.metadata or (step.acts and has_failed(result.text))
