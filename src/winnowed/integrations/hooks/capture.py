"""Take a session's new turns from the agent's transcript."""

from dataclasses import replace
from pathlib import Path

from winnowed.brain import Brain
from winnowed.domain.limits import MAX_TEXT_CHARS
from winnowed.domain.zones import zone_named
from winnowed.transfer.importers.following import GrowingTranscript
from winnowed.transfer.importers.records import RawMessage


class Capture:
    """What it remembers only saves work: the store itself skips a turn that it already has."""

    def __init__(self, brain: Brain, path: Path) -> None:
        self._brain = brain
        self._transcript = GrowingTranscript(path, zone_named(brain.settings.timezone))
        self._sent: dict[int, RawMessage] = {}
        """By identity, since Codex's turns have no ids."""

    def store_new_turns(self, *, close: bool) -> None:
        # There is none before the first prompt, nor where the user has asked that none be kept.
        if not self._transcript.path.exists():
            return
        for conversation in self._transcript.conversations():
            session_id = conversation.session_id
            new = [message for message in conversation.messages if id(message) not in self._sent]
            cut = [message | {"content": message["content"][:MAX_TEXT_CHARS]} for message in new]
            for batch in replace(conversation, messages=cut).batches():
                # Waiting is free here, off the hook's path, and reflecting needs the memories.
                self._brain.extract(batch, session_id=session_id, metadata=conversation.metadata)
            self._sent.update((id(message), message) for message in new)
            if close and self._brain.sessions(id=session_id):
                self._brain.reflect(session_id)
