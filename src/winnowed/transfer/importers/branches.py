"""What the exports of chat assistants share: a list of conversations, each a tree of turns."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from winnowed.errors import InputError
from winnowed.transfer.importers.json_stream import items
from winnowed.transfer.importers.records import (
    Failure,
    FilePass,
    ImportedConversation,
    Item,
    mapping,
    string,
)
from winnowed.transfer.importers.sources import SourceFile


def each_conversation(
    source: SourceFile,
    reading: FilePass,
    title_key: str,
    read: Callable[[Mapping[str, Any], FilePass], ImportedConversation | None],
) -> Iterator[Item]:
    """Read each conversation of an export. A bad one becomes a failure, and the rest go on."""
    for number, record in enumerate(map(mapping, items(source)), 1):
        try:
            if conversation := read(record, reading):
                yield conversation
        except InputError as error:
            yield Failure(source.name, string(record.get(title_key)) or f"#{number}", str(error))


def ancestry(leaf: str, parents: Mapping[str, str], reading: FilePass) -> list[str]:
    """The turns from the root down to a leaf. Edited and regenerated turns lie off this path."""
    path: dict[str, None] = {}
    while leaf in parents:
        if leaf in path:
            reading.damaged["parent loop"] += 1
            raise InputError("its messages' parents form a loop.")
        path[leaf] = None
        leaf = parents[leaf]
    if leaf.strip("0-48"):  # Neither empty nor Claude.ai's all-zero id of the root.
        reading.damaged["missing parent"] += 1
    return list(reversed(path))
