"""Show the reader each message that may state something, with the turns before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from winnowed.domain.messages import Message
from winnowed.nlp.doc import Doc
from winnowed.nlp.runtime.encoder import Encoding
from winnowed.nlp.scene import TURNS_SEEN, Turn, Voice, turn_of
from winnowed.text.screening import Region, screen
from winnowed.text.tool_calls import is_coding
from winnowed.workspace import Workspace

CONTEXT_MESSAGES = 20
"""How far back a turn's meaning can reach, whether it arrives alone or in a batch."""
_SHORT_REPLY, _TAIL_CHARS = 400, 200
"""Of a longer turn of an assistant's, the reader sees only a closing question."""


@dataclass(frozen=True, slots=True)
class ReadMessage:
    doc: Doc
    messages: Sequence[Message]
    """The message, and then those before it that the reader saw, going back in time."""
    screened: Sequence[Region]


def read_messages(
    workspace: Workspace,
    batch: Sequence[Message],
    encodings: Mapping[str, Encoding],
    earlier: Sequence[Message],
) -> dict[str, ReadMessage]:
    """By key: every user's turn, and an assistant's short account of what it did for the owner."""
    if all(message.role not in ("user", "assistant") for message in batch):
        return {}
    before = [message for message in earlier if _is_seen(message)][-1 - TURNS_SEEN :]
    talk = [*before, *filter(_is_seen, batch)]
    regions = {m.key: screen(m.text) for m in talk}
    turns = _turns(workspace, before, talk[len(before) :], encodings)
    turns = [own_words(turn, regions[said.key]) for turn, said in zip(turns, talk, strict=True)]

    def read(places: Sequence[int]) -> dict[int, Doc]:
        talks = [turns[max(at - TURNS_SEEN, 0) : at + 1] for at in places]
        docs = workspace.reader.read(talks, workspace.settings.threshold)
        return dict(zip(places, docs, strict=True))

    new = range(len(before), len(talk))
    short = [
        at for at in new if talk[at].role == "assistant" and len(talk[at].text) <= _SHORT_REPLY
    ]
    replies = [at for at in short if at and talk[at - 1].owner]
    docs = read(sorted({*(at for at in new if talk[at].role == "user"), *(r - 1 for r in replies)}))
    reporting = _reporting_on_tools([*earlier, *batch])
    confirming = {at for at in replies if docs[at - 1].asks_for_action}
    docs |= read([at for at in short if at in confirming or talk[at].key in reporting])
    return {
        talk[at].key: ReadMessage(
            doc,
            talk[max(at - TURNS_SEEN, 0) : at + 1][::-1],
            [region for region in regions[talk[at].key] if region.foreign],
        )
        for at, doc in docs.items()
    }


def _reporting_on_tools(messages: Sequence[Message]) -> set[str]:
    """The turns right after a tool that was run for the owner. Coding gives lessons instead."""
    if is_coding(messages):
        return set()
    keys, is_for_owner = set(), False
    for previous, message in pairwise(messages):
        is_for_owner = previous.owner if previous.role == "user" else is_for_owner
        if is_for_owner and previous.role == "tool":
            keys.add(message.key)
    return keys


def _is_seen(message: Message) -> bool:
    if message.role == "assistant":
        return len(message.text) <= _SHORT_REPLY or message.text.rstrip().endswith("?")
    return message.role == "user"


def _turns(
    workspace: Workspace,
    before: Sequence[Message],
    batch: Sequence[Message],
    encodings: Mapping[str, Encoding],
) -> list[Turn]:
    """What recall encodes is not encoded again, and what is only looked back on needs the trunk."""
    base, talk = workspace.reader_base, [*before, *batch]
    if not workspace.encoder.has_trunk:
        encodings = base.start_encoding({m.key: m.text for m in batch if m.key in encodings})
    missing = [message for message in talk if message.key not in encodings]
    tails = [_tail(each.text) if each.role == "assistant" else each.text for each in missing]
    made = dict(zip((m.key for m in missing), base.encode_trunk(tails), strict=True))
    return [
        turn_of(each.text, _voice(each), each.name, made.get(each.key) or encodings[each.key])
        for each in talk
    ]


def _tail(text: str) -> str:
    """The end of a long turn, with blanks in front so that offsets still hold."""
    if len(text) <= _SHORT_REPLY:
        return text
    return text[-_TAIL_CHARS:].partition(" ")[2].rjust(len(text))


def _voice(message: Message) -> Voice:
    return "assistant" if message.role == "assistant" else "person" if message.name else "user"


def own_words(turn: Turn, regions: Sequence[Region]) -> Turn:
    """Less what is foreign, and the tags around the speaker's words, which are in no region."""
    edges = np.array([e for each in regions if not each.foreign for e in (each.start, each.end)])
    kept = edges.searchsorted(turn.offsets[:, 0], "right") % 2 == 1
    if kept.all():
        return turn
    shapes = turn.shapes.copy()
    shapes[1:][~kept[:-1]] = shapes[1:][~kept[:-1]] % 3 + 6  # What follows a gap opens a line.
    rows = {name: getattr(turn, name)[kept] for name in ("vectors", "offsets", "meanings")}
    return replace(turn, shapes=shapes[kept], **rows)
