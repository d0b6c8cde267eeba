"""Which paths and old versions of memories' notes may outlast an erasure."""

import re

from winnowed.notes import layout, memory_notes
from winnowed.notes.format import id_in
from winnowed.store import memories, notes
from winnowed.workspace import Workspace

# These hold none of the user's words, and change as a memory ages.
_BOOKKEEPING = re.compile(
    r"^(?:type|pinned|confidence|created|modified|session_date|progress|supersedes|checksum):.*$"
    r"|^possibly_replace(?:s|d_by):(?:\n- mem_\w+)*$",
    re.M,
)
_WORD = re.compile(r"\w+")


class Remains:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        with workspace.read() as tx:
            self._texts = notes.memory_texts(tx)
        self._by_suffix = {layout.suffix(f"memory:{id}"): id for id in self._texts}

    def allows_path(self, path: str) -> bool:
        """A path keeps the words that it was made from, which its memory may since have lost."""
        if (suffix := layout.suffix_in(path)) is None:
            return True
        id = self._by_suffix.get(suffix)
        return id is not None and path.endswith(
            layout.note_path("", self._texts[id], f"memory:{id}")
        )

    def allows_version(self, content: bytes) -> bool:
        """Whether its memory is still stored, and still has all its words and labels."""
        with self._workspace.read() as tx:
            found = memories.by_ids(tx, filter(None, [id_in(content)]))
        return any(_words(content) <= _words(memory_notes.as_note(each, None)) for each in found)


def _words(content: bytes) -> set[str]:
    return set(_WORD.findall(_BOOKKEEPING.sub("", content.decode(errors="replace"))))
