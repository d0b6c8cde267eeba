"""The files in a path: itself, or those in a folder or a zip archive."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

from winnowed.errors import InputError, LimitError
from winnowed.transfer.importers.encodings import encoding_of

MAX_ARCHIVE_FILES = 500_000
MAX_EXPANSION = 200
"""How many times its own size an archive may unpack to. Real chats reach about 20."""
MAX_RECORD_CHARS = 50_000_000
"""One line, or one conversation in a JSON export."""

READABLE_SUFFIXES = (".json", ".jsonl", ".ndjson", ".txt", ".md", ".csv", ".tsv")
INVISIBLE = "\ufeff\u200b\u2060"
_ALWAYS_UNPACKED = 20_000_000

Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True, eq=False)
class SourceFile:
    """One file. Archives are read in place, so no name in one is ever used as a path."""

    name: str
    """As messages show it."""
    path: PurePosixPath
    opener: Opener
    neighbours: Mapping[PurePosixPath, "SourceFile"]
    """All files of the same folder or archive."""
    file: Path | None = None
    """Where it is, unless that is inside an archive."""

    @property
    def is_named_json(self) -> bool:
        return self.path.suffix.lower() in (".json", ".jsonl", ".ndjson")

    @cached_property
    def encoding(self) -> str:
        with self.opener() as stream:
            return encoding_of(stream, may_guess=not self.is_named_json)

    @contextmanager
    def text(self, errors: str = "strict") -> Iterator[IO[str]]:
        try:
            encoding = self.encoding
            with io.TextIOWrapper(self.opener(), encoding=encoding, errors=errors) as stream:
                yield stream
        except UnicodeDecodeError:
            raise InputError("it is not UTF-8 text. Save it as UTF-8.") from None
        except OSError as error:
            raise InputError(f"it cannot be read: {error.strerror or error}.") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise InputError(f"it cannot be unpacked ({error}). Unzip it yourself.") from None

    def lines(self, errors: str = "strict") -> Iterator[tuple[int, str]]:
        """Each line and its number."""
        with self.text(errors) as stream:
            for number, line in enumerate(iter(partial(stream.readline, MAX_RECORD_CHARS), ""), 1):
                if len(line) == MAX_RECORD_CHARS:
                    raise LimitError(f"line {number} is over {MAX_RECORD_CHARS:,} characters.")
                # Files that were joined have a byte-order mark where each began.
                yield number, line.rstrip("\n").lstrip(INVISIBLE)


@contextmanager
def open_sources(path: Path, name: str) -> Iterator[list[SourceFile]]:
    """Every file in a path, in order of name. A zip in a folder is opened; one in a zip is not."""
    with ExitStack() as archives:
        try:
            if path.is_dir():
                sources = list(_in_folder(path, archives))
            elif not path.is_file():
                cause = "it is not a regular file" if path.exists() else "there is no such file"
                raise InputError(f"{name}: {cause}. Give a file, a folder or a zip archive.")
            elif _is_archive(path):
                sources = _in_archive(path, name, archives)
            else:
                sources = [_on_disk(path, name, PurePosixPath(Path(name).name), {})]
        except OSError as error:
            raise InputError(f"{error.filename}: it cannot be read: {error.strerror}.") from None
        yield sources


def _is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _most_unpacked(path: Path) -> int:
    return max(_ALWAYS_UNPACKED, MAX_EXPANSION * path.stat().st_size)


def _on_disk(
    file: Path, name: str, path: PurePosixPath, neighbours: Mapping[PurePosixPath, SourceFile]
) -> SourceFile:
    if not path.name.endswith(".jsonl.zst"):
        return SourceFile(name, path, lambda: file.open("rb"), neighbours, file)
    from winnowed.transfer.importers.compressed import Decompressed

    def unpack() -> IO[bytes]:
        return io.BufferedReader(Decompressed(file, _most_unpacked(file)))

    return SourceFile(name, path.with_suffix(""), unpack, neighbours)


def _is_hidden(path: PurePosixPath) -> bool:
    return path.name.startswith(".") or "__MACOSX" in path.parts


def _in_folder(folder: Path, archives: ExitStack) -> Iterator[SourceFile]:
    def fail(error: OSError) -> None:
        raise error

    neighbours: dict[PurePosixPath, SourceFile] = {}
    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if name != ".git")
        for file in (Path(parent, name) for name in sorted(names)):
            inner = PurePosixPath(file.absolute().as_posix())
            if not file.is_file() or _is_hidden(inner):
                continue
            if file.suffix.lower() == ".zip":
                yield from _in_archive(file, str(file), archives)
            else:
                neighbours[inner] = _on_disk(file, str(file), inner, neighbours)
                yield neighbours[inner]


def _in_archive(path: Path, name: str, archives: ExitStack) -> list[SourceFile]:
    try:
        archive = archives.enter_context(zipfile.ZipFile(path))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(f"{name}: the archive is cut off or damaged. Download it again.") from None
    members = [member for member in archive.infolist() if not member.is_dir()]
    readable = [m for m in members if m.filename.lower().endswith(READABLE_SUFFIXES)]
    allowed = _most_unpacked(path)
    if len(members) > MAX_ARCHIVE_FILES or sum(m.file_size for m in readable) > allowed:
        raise LimitError(
            f"{name}: the archive holds over {MAX_ARCHIVE_FILES:,} files, or unpacks to over "
            f"{MAX_EXPANSION} times its size. If you trust it, unzip it and import the folder."
        )
    if any(member.flag_bits & 1 for member in readable):
        raise InputError(f"{name}: the archive has a password. Unzip it and import the folder.")
    neighbours: dict[PurePosixPath, SourceFile] = {}
    for member in sorted(members, key=lambda member: member.filename):
        inner = PurePosixPath(member.filename.replace("\\", "/"))
        if not _is_hidden(inner):
            opener = partial(archive.open, member)
            neighbours[inner] = SourceFile(f"{name}/{inner}", inner, opener, neighbours)
    return list(neighbours.values())
