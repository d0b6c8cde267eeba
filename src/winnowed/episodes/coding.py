"""The account of a coding session: what was asked, what was done, and how it ended."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from winnowed.domain.episodes import Account
from winnowed.domain.messages import Message
from winnowed.episodes import extractive
from winnowed.episodes.material import Material
from winnowed.nlp.prompts import read_prompt
from winnowed.text.clipping import capitalised, clip
from winnowed.text.commands import is_check, plain
from winnowed.text.prose import sentences_of
from winnowed.text.tool_calls import is_coding
from winnowed.workspace import Workspace
from winnowed.write.lessons.exchanges import Exchange, exchanges_in

_PROMPT_CHARS, _OUTCOME_CHARS, _COMMAND_CHARS = 160, 300, 80
_MOST_FILES, _MOST_PROMPTS = 6, 200
_OPEN, _TELLING_CHARS = 0.55, 60


def summarise(workspace: Workspace, material: Material) -> Account:
    """Any other session is left to the extractive summariser."""
    exchanges = exchanges_in(material.messages) if is_coding(material.messages) else []
    asked = _requests(workspace, exchanges)
    if not asked:
        return extractive.summarise(material)
    # The last exchange is often just "commit it", so the outcome is that of the last change.
    closed = [each for each in exchanges if each.closing]
    last = next((each for each in reversed(closed) if each.files), closed[-1] if closed else None)
    closing = last.closing if last else None
    lines = [f"Asked: “{_wording(asked[0])}”", *_done(exchanges)]
    lines += [f"Ended: “{_outcome(closing)}”"] if closing and _outcome(closing) else []
    spoken = replace(material, messages=[each for each in material.messages if _is_talk(each)])
    decided = [each.text for each in material.memories if each.category == "decision"]
    title = material.messages[-1].metadata.get("title") or _wording(asked[0])
    quoted = [*asked, *([closing] if closing else [])]
    return Account(
        title=capitalised(clip(str(title), extractive.TITLE_CHARS)),
        summary=" ".join(lines),
        discussed=tuple(dict.fromkeys(map(_wording, asked))),
        decided=tuple(decided[-extractive.MAX_DECIDED :] or extractive.summarise(spoken).decided),
        open=tuple(_left_open(workspace, exchanges, closing))[: extractive.MAX_OPEN],
        quoted_ids=tuple(dict.fromkeys(each.id for each in quoted)),
    )


def _is_talk(message: Message) -> bool:
    """A plan that was pasted is full of what looks like decisions."""
    return message.role != "tool" and len(message.text) < 1_000


def _requests(workspace: Workspace, exchanges: Sequence[Exchange]) -> list[Message]:
    prompts = [each.prompt for each in exchanges if each.prompt and each.prompt.text.strip()]
    prompts = prompts[:_MOST_PROMPTS]
    telling = [p for p in prompts if read_prompt(workspace.reader_base, p.text).routine < 0.5]
    return telling[: extractive.MAX_DISCUSSED] or prompts[:1]


def _wording(prompt: Message) -> str:
    return clip(prompt.text.replace("#", ""), _PROMPT_CHARS)


def _done(exchanges: Sequence[Exchange]) -> Iterator[str]:
    if files := list(dict.fromkeys(path for each in exchanges for path in each.files)):
        more = f" and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
        yield f"Changed: {', '.join(files[:_MOST_FILES])}{more}."
    if check := _last_check(exchanges):
        yield f"Last check: {check[0]} {'failed' if check[1] else 'passed'}."


def _last_check(exchanges: Sequence[Exchange]) -> tuple[str, bool] | None:
    for step in reversed([step for each in exchanges for step in each.runs]):
        if is_check(step.call.target):
            return f"`{clip(plain(step.call.target), _COMMAND_CHARS)}`", step.failed
    return None


def _outcome(closing: Message) -> str:
    """Its opening, and enough of that to say more than "Done"."""
    said = ""
    for sentence in sentences_of(closing.text):
        if len(said) < _TELLING_CHARS and not sentence.text.endswith((":", "?")):
            said += f" {sentence.text}"
    return clip(said, _OUTCOME_CHARS)


def _left_open(
    workspace: Workspace, exchanges: Sequence[Exchange], since: Message | None
) -> Iterator[str]:
    """What was called unfinished before the last change may have been finished by it."""
    for closing in (each.closing for each in exchanges):
        if closing and since and closing.position >= since.position:
            (account,) = workspace.teller.read([("reply", closing.text)])
            for read in account:
                if read.chances["open"] > _OPEN and not read.sentence.text.endswith((":", "?")):
                    yield clip(read.sentence.text, _OUTCOME_CHARS)
    if (check := _last_check(exchanges)) and check[1]:
        yield f"{check[0]} was still failing."
