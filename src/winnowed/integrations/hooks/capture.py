"""Take a session's new turns from the agent's transcript."""

from dataclasses import replace
from pathlib import Path

from winnowed.brain import Brain
from winnowed.domain.limits import MAX_TEXT_CHARS
from winnowed.domain.zones import zone_named
from winnowed.transfer.importers.formats import read_transcript


def capture(brain: Brain, transcript: Path, sent: set[str], *, close: bool) -> None:
    """Store the turns whose ids are not in `sent`, and add them to it.

    `sent` only saves work: the store itself skips a turn that it already has.
    """
    # There is none before the first prompt, nor where the user has asked that none be kept.
    if not transcript.exists():
        return
    for conversation in read_transcript(transcript, zone_named(brain.settings.timezone)):
        new = [
            message | {"content": message["content"][:MAX_TEXT_CHARS]}
            for message in conversation.messages
            if message.get("id") not in sent
        ]
        for batch in replace(conversation, messages=new).batches():
            # Waiting is free here, off the hook's path, and reflecting needs the memories.
            brain.extract(batch, session_id=conversation.session_id, metadata=conversation.metadata)
        sent.update(message["id"] for message in new if message.get("id"))
        if close and brain.sessions(id=conversation.session_id):
            brain.reflect(conversation.session_id)
