"""Take a remark off the record after it was stored, with the later turns' repeats of it.

Intake only glances at a turn, and the reader may then find a request that the glance missed. This
leaves the session as intake would have.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from winnowed.domain.ids import new_id
from winnowed.domain.messages import Message
from winnowed.domain.reports import Fate
from winnowed.forget.hindsight import store_masked
from winnowed.store import messages, metadata, traces
from winnowed.store.transaction import Transaction
from winnowed.text.redaction import Policy, RedactedValue, redact_value
from winnowed.text.redaction.masking import with_masks
from winnowed.text.redaction.spans import mask_of
from winnowed.write.cleaning import is_all_private, speaker_of
from winnowed.write.privacy.key import TraceKey
from winnowed.write.privacy.reach import KeptOut, Reach
from winnowed.write.privacy.remarks import tags_in, telling_tags
from winnowed.write.privacy.traces import Trace


def withhold(
    tx: Transaction, keys: Iterable[str], key: TraceKey, policy: Policy
) -> tuple[list[Message], dict[str, str]]:
    """Returns the messages that are now erased, and what `finish` has to embed."""
    remarks = {m.key: m for m in messages.by_keys(tx, keys) if m.visibility != "erased"}
    if not remarks:
        return [], {}
    first = min(remarks.values(), key=lambda message: message.position)
    reach, marks, masked = Reach(key), {}, []
    relabelled: dict[int, RedactedValue] = {}
    for message in messages.between(tx, first.session_id, first.position):
        speaker = speaker_of(message)
        mark: dict[str, Any] = {}
        if message.key in remarks:
            text, private = mask_of("private"), tags_in(message.text, key)
            telling = private & telling_tags(message.text, key)
            mark = {"speaker": speaker, "private": sorted(private), "telling": sorted(telling)}
        else:
            kept_out = KeptOut(reach, message.role, speaker)
            text = with_masks(message.text, kept_out.find_in_original(message.text))
            released = reach.released_by(text) if speaker else []
            if released or (speaker and reach.awaits_speaker):
                mark = {"speaker": speaker, "released": released}
        if mark:
            marks[message.position] = mark
            reach.follow(Trace(key=key.id, **mark))
            relabelled.clear()
        # The messages of one call share their metadata, which may be bulky.
        if (shared := id(message.metadata)) not in relabelled:
            relabelled[shared] = redact_value(message.metadata, policy, KeptOut(reach, "tool"))
        labels = relabelled[shared].value
        if (text, labels) != (message.text, message.metadata):
            masked.append(replace(message, text=text, metadata=labels))

    erased = [messages.erased(message) for message in masked if is_all_private(message.text)]
    unembedded = store_masked(tx, masked, key, erasing={message.key for message in erased})
    metadata.sweep(tx)
    _mark(tx, first.session_id, marks, key)
    return erased, unembedded


def withheld_fates(messages: Sequence[Message]) -> list[Fate]:
    """The pipeline never sees a message that was off the record, so it is reported here."""
    return [
        Fate(
            id=new_id("dec"),
            text="",
            stage="screen",
            outcome="rejected",
            reason="off the record",
            at=message.at,
            session_id=message.session_id,
            message_key=message.key,
        )
        for message in messages
        if message.visibility == "erased"
    ]


def _mark(
    tx: Transaction, session_id: str, marks: dict[int, dict[str, Any]], key: TraceKey
) -> None:
    left = traces.of_session(tx, session_id)
    marked = {}
    for position, mark in marks.items():
        trace = left.get(position, {"key": key.id})
        tags = {n: [*trace.get(n, ()), *v] for n, v in mark.items() if isinstance(v, list)}
        marked[position] = Trace.of(trace | mark | tags).stored()
    traces.remove(tx, session_id, marked)
    traces.add(tx, session_id, marked)
