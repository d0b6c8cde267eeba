"""A document's content on its way in: text, or bytes that must survive a trip through JSON."""

import base64
import binascii
import re
from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import BeforeValidator

from winnowed.domain.documents import MAX_DOCUMENT_BYTES, Format
from winnowed.errors import InputError, LimitError

_BINARY = "data:application/octet-stream;base64,"
_SUFFIXES: dict[str, Format] = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".mdx": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".json": "json",
    ".pdf": "pdf",
}


def _as_text(content: Any) -> Any:
    if not isinstance(content, bytes):
        return content
    check_size(len(content))
    return _BINARY + base64.b64encode(content).decode()


Content = Annotated[str | bytes, BeforeValidator(_as_text)]
"""Over HTTP, bytes are a string that starts `data:application/octet-stream;base64,`."""


def as_bytes(content: str | bytes) -> bytes:
    if isinstance(content, str) and content.startswith(_BINARY):
        try:
            content = base64.b64decode(content.removeprefix(_BINARY), validate=True)
        except (binascii.Error, ValueError) as error:
            raise InputError(f"The content is not valid base64: {error}.") from None
    raw = content.encode() if isinstance(content, str) else content
    check_size(len(raw))
    return raw


def decoded(raw: bytes, encoding: str = "utf-8-sig") -> str:
    try:
        text = raw.decode(encoding)
    except (UnicodeDecodeError, LookupError) as error:
        raise InputError(
            f"The document is not readable text ({error}). Save it as UTF-8 markdown, text, HTML "
            "or JSON, or as a PDF."
        ) from None
    if "\0" in text:
        raise InputError("The document is binary, or UTF-16. Save it as UTF-8 text or as a PDF.")
    return re.sub(r"\r\n?", "\n", text)


def format_of(name: str | None, raw: bytes) -> Format:
    if raw.startswith(b"%PDF-"):
        return "pdf"
    suffix = PurePosixPath(name or "").suffix.lower()
    return _SUFFIXES.get(suffix, "text" if suffix else "markdown")


def check_size(size: int, limit: int = MAX_DOCUMENT_BYTES) -> None:
    if size > limit:
        raise LimitError(f"A document may be {limit:,} bytes, and this is larger. Split it.")
