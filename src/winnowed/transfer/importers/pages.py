"""A chat copied from an assistant's web page, or saved as Markdown: each label has its own line.

The pages label turns for screen readers, as "You said:" and "ChatGPT said:", in the user's
language. So the assistant's label is told by its name, and the user's by standing in between.
Claude's earlier page had no labels, but a button under each turn: "Edit" or "Retry".
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from winnowed.errors import InputError
from winnowed.transfer.importers.records import FilePass, ImportedConversation, RawMessage
from winnowed.transfer.importers.sessions import as_one_session
from winnowed.transfer.importers.sources import SourceFile
from winnowed.transfer.importers.turns import HeadedTurn, turns

_ASSISTANT = re.compile(
    r"(?:ChatGPT|Claude|Gemini|Copilot|Cursor|Assistant)"
    r"(?: said| ?[^\s:]{1,12}(?: [^\s:]{1,12})?:|:)?"
)
_USER = re.compile(r"(?:You said|You|User|Human|Me):?")
_SHORT_LABEL = re.compile(r"[^\s:]{1,16}(?: [^\s:]{1,12}){0,2}:")
# Claude's labels go on with the first words of the turn, which then follows whole.
_WITH_PREVIEW = re.compile(r"((?:You|ChatGPT|Claude) (?:said|responded):) +(\S.*)")
_FOOTER = re.compile(r"(?:Retry)?(?:Claude|ChatGPT|Gemini)\b.{0,12}can\smake\smistakes")
_CONTROL = re.compile(
    r"""Thought\ for\ .{1,24}|Copy|Copy\ code|Copy\ ?Edit|Edit|Retry|Share|Show\ (?:more|less)
        |Ask\ ChatGPT|(?:No\ file\ chosen)+|Searched\ the\ web|Updated\ saved\ memory
        |Memory\ updated|Claude's\ response\ was\ interrupted""",
    re.VERBOSE,
)
_TRAILER = re.compile(r"|-{3,}|\d\d?:\d\d(?:\s[ap]m)?|[A-Z][a-z]{2} \d\d?|\d ?/ ?\d", re.IGNORECASE)
_BUTTON = re.compile(r"(Edit)|(?:Copy)?Retry(?:Claude\b.{0,12}can\smake\smistakes.*)?")
_INITIALS = re.compile(r"(?:.*\n){0,3}?[A-Z]{1,2}\n+(?=\S)")
_HEAD_LINES = 2_000
_LONGEST_UNLABELLED = 5


@dataclass(frozen=True, slots=True)
class _Labels:
    user: str
    assistant: str
    opens_unlabelled: bool
    """The selection began inside the user's first turn, as it does when one drags over a page."""


def recognises(lines: list[str]) -> bool:
    if (labels := _labels(lines)) is None:
        return _has_buttons(lines)
    # A plain "User:" and "Assistant:" may have their text beside them, as in any transcript.
    return not (re.fullmatch(r"\w+:", labels.assistant) and _USER.fullmatch(labels.user))


def read(source: SourceFile, reading: FilePass) -> Iterator[ImportedConversation]:
    head = [line for _, line in islice(source.lines(), _HEAD_LINES) if line.strip()]
    if (labels := _labels(head)) is None:
        if _has_buttons(head):
            return as_one_session(_between_buttons(source, reading), source, "page")
        raise InputError('it has no labels such as "You said:" and "ChatGPT said:".')
    roles = {labels.user: "user", labels.assistant: "assistant"}

    def split(line: str) -> tuple[tuple[str, str], str] | None:
        label, preview = _label_of(line)
        return ((roles[label], preview), "") if label in roles else None

    opening = ("user", "") if labels.opens_unlabelled else None
    said = (_message(turn) for turn in turns(source, reading, split, opening))
    return as_one_session((each for each in said if each["content"]), source, "page")


def _next_role(line: str) -> tuple[str, str] | None:
    button = _BUTTON.fullmatch(line.strip())
    return ("assistant" if button[1] else "user", "") if button else None


def _has_buttons(lines: Sequence[str]) -> bool:
    roles = [found[0] for found in map(_next_role, lines) if found]
    is_evident = len(roles) > 3 or (len(roles) > 1 and any(map(_FOOTER.search, lines)))
    return is_evident and roles[:2] == ["assistant", "user"]


def _between_buttons(source: SourceFile, reading: FilePass) -> Iterator[RawMessage]:
    found = list(turns(source, reading, _next_role, "user"))
    for turn, following in zip_longest(found, found[1:]):
        if following and following.header == turn.header:
            raise InputError(
                f"at line {following.line}, the page's Edit and Retry buttons stop taking turns, "
                "so who spoke cannot be told. Put `User:` and `Assistant:` before the turns."
            )
        # What follows the last Retry is the page's own.
        if turn.header == "user" and following:
            initials = _INITIALS.match(turn.text)
            text = turn.text[initials.end() if initials else 0 :]
        else:
            text = _spoken(turn.text, "assistant") if turn.header == "assistant" else ""
        if text:
            yield {"role": turn.header, "content": text}


def _label_of(line: str) -> tuple[str, str]:
    """A line as a label, and any text that follows it."""
    text = " ".join(line.split()).replace("：", ":").replace(" :", ":")
    if found := _WITH_PREVIEW.fullmatch(text):
        return found[1], found[2]
    return text.strip("#* "), ""


def _labels(lines: Sequence[str]) -> _Labels | None:
    read = [_label_of(line)[0] for line in lines]
    named = Counter(label for label in read if _ASSISTANT.fullmatch(label))
    if not named:
        return None
    # The product's bare name is also in the page's own headings.
    assistant = max(
        named, key=lambda label: (label.endswith(("said:", "responded:")), named[label], len(label))
    )
    replies = [at for at, label in enumerate(read) if label == assistant]
    between: Counter[str] = Counter()
    for start, stop in zip([0, *replies], replies, strict=False):
        between.update(dict.fromkeys(filter(_may_be_the_users, read[start:stop]), 1))
    between.pop(assistant, None)
    user = max(
        between, key=lambda label: (bool(_USER.fullmatch(label)), between[label]), default=""
    )
    is_known = assistant.endswith((" said:", " responded:"))
    if is_known and not _USER.fullmatch(user):
        user = "You said:"
    opens = read[0] == user or (_USER.fullmatch(user) and user in read[:_LONGEST_UNLABELLED])
    takes_turns = 2 * between[user] > len(replies) and (between[user] > 1 or opens)
    opens_unlabelled = user not in read[: replies[0]] and replies[0] <= _LONGEST_UNLABELLED
    if takes_turns or (
        is_known and (between[user] or (opens_unlabelled and not _label_of(lines[replies[0]])[1]))
    ):
        return _Labels(user, assistant, opens_unlabelled)
    return None


def _may_be_the_users(label: str) -> bool:
    return bool(_USER.fullmatch(label) or _SHORT_LABEL.fullmatch(label))


def _message(turn: HeadedTurn[tuple[str, str]]) -> RawMessage:
    role, preview = turn.header
    text = _spoken(turn.text, role)
    if preview and preview.rstrip(".… ")[:40] not in " ".join(text.split()):
        text = preview if _TRAILER.fullmatch(text) else f"{preview}\n{text}"
    return {"role": role, "content": text}


def _spoken(text: str, role: str) -> str:
    """Without the page's buttons, times and footer."""
    if role == "assistant" and (footer := _FOOTER.search(text)):
        text = text[: footer.start()]
    lines = text.splitlines()
    if role == "assistant":
        lines = [line for line in lines if not _CONTROL.fullmatch(line.strip())]
    while len(lines) > 1 and (
        _TRAILER.fullmatch(last := lines[-1].strip()) or _CONTROL.fullmatch(last)
    ):
        lines.pop()
    return "\n".join(lines).strip()
