"""Read a document where the caller is. A server is only ever sent content."""

import os
from dataclasses import dataclass
from pathlib import Path

from winnowed.documents.content import check_size
from winnowed.domain.documents import MAX_DOCUMENT_BYTES, Format
from winnowed.errors import InputError


@dataclass(frozen=True, slots=True)
class DocumentSource:
    name: str
    content: bytes
    format: Format | None = None


def read_file(path: str | os.PathLike[str]) -> DocumentSource:
    try:
        file = Path(path).expanduser().resolve()
        if not file.is_file():
            raise InputError(f"{file} is not a file. Check the path.")
        with file.open("rb") as opened:
            content = opened.read(MAX_DOCUMENT_BYTES + 1)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot read {os.fspath(path)!r}: {error}. Check the path.") from error
    check_size(len(content))
    return DocumentSource(str(file), content)
