"""Show the reader each message that may state something, with the turns before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from winnowed.domain.messages import Message
from winnowed.models.encoder import Encoding
from winnowed.nlp.doc import Doc
from winnowed.nlp.scene import TURNS_SEEN, Turn, Voice, turn_of
from winnowed.text.screening import Region, screen
from winnowed.workspace import Workspace

CONTEXT_MESSAGES = 20
"""How far back a turn's meaning can reach, whether it arrives alone or in a batch."""
_SHORT_REPLY, _TAIL_CHARS = 400, 200
"""Of a longer turn of an assistant's, the reader sees only a closing question."""


@dataclass(frozen=True, slots=True)
class Reading:
    doc: Doc
    messages: Sequence[Message]
    """The message, and then those before it that the reader saw, going back in time."""
    screened: Sequence[Region]


def read_messages(
    workspace: Workspace,
    batch: Sequence[Message],
    encodings: Mapping[str, Encoding],
    earlier: Sequence[Message],
) -> dict[str, Reading]:
    """By key: every user's turn, and an assistant's short reply to a request to act."""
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

    replies = {
        at: asked
        for at in range(len(before), len(talk))
        if talk[at].role == "assistant" and len(talk[at].text) <= _SHORT_REPLY
        if (asked := at - 1) >= 0 and talk[asked].owner
    }
    users = (at for at in range(len(before), len(talk)) if talk[at].role == "user")
    docs = read(sorted({*users, *replies.values()}))
    docs |= read([at for at, asked in replies.items() if docs[asked].asks_for_action])
    return {
        talk[at].key: Reading(
            doc,
            talk[max(at - TURNS_SEEN, 0) : at + 1][::-1],
            [region for region in regions[talk[at].key] if region.foreign],
        )
        for at, doc in docs.items()
    }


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
    if base is not workspace.encoder:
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
