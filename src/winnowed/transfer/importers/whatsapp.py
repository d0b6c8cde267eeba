"""WhatsApp's "Export chat" text, from Android or iOS, and messages copied from its desktop app."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from datetime import datetime

from winnowed.errors import InputError
from winnowed.transfer.importers.days import NUMERIC_DATE
from winnowed.transfer.importers.other_files import is_log_label
from winnowed.transfer.importers.records import FilePass, ImportedConversation, RawMessage
from winnowed.transfer.importers.sessions import by_day
from winnowed.transfer.importers.sources import SourceFile
from winnowed.transfer.importers.speakers import as_person, is_role
from winnowed.transfer.importers.stamps import DIRECTION_MARKS, Stamp, plain, stamp_in, unmarked
from winnowed.transfer.importers.turns import HeadedTurn, UnreadableHeaderError, turns

_HEADER = re.compile(
    rf"""[\s{DIRECTION_MARKS}]{{0,8}}(?=\D{{0,16}}\d)
        (?:\[(?P<bracketed>[^\]]{{9,64}})\]\s?
          |(?P<bare>.{{9,64}}?)(?:\s{{1,3}}[-–]|(?<=:\d\d:\d\d):|(?<=\s[ap]m):)(?:\s{{1,3}}|$))""",
    re.IGNORECASE | re.VERBOSE,
)
_SPEAKER = re.compile(r'(?P<name>[^:\n"“]{1,80}):(?!//)\s?')
_LIKE_A_TIME = re.compile(r"\W{0,3}(?:[^\d\s]{1,12}\s){0,2}\D{0,4}\d\d?(?:[:.h]| h |$)")
_LIKE_A_SPEAKER = re.compile(r"(?:\s[-–]|\])\s?[^:]{1,80}:")
_MANUALS_STAMP = re.compile(r"\[\d{4}-\d\d-\d\d \d\d:\d\d\]")
_NOTICE = re.compile(
    r"""<[^<>\n]{1,80}>|null|\w{1,12}\ omitted|\S{1,80}\ \(file\ attached\)
        |\w{3}-\d{8}-WA\d{4}\.\w{2,4}\ \([^()\n]{1,40}\)
        |missed\ (?:voice|video)\ call|waiting\ for\ this\ message.{0,60}""",
    re.IGNORECASE | re.VERBOSE,
)
# Android marks these in no way, and they are WhatsApp's words, which CLDR does not have.
_DELETED = frozenset(
    """this message was deleted|you deleted this message|se eliminó este mensaje
    |eliminaste este mensaje|mensagem apagada|esta mensagem foi apagada|você apagou esta mensagem
    |diese nachricht wurde gelöscht|du hast diese nachricht gelöscht|ce message a été supprimé
    |vous avez supprimé ce message|questo messaggio è stato eliminato
    |hai eliminato questo messaggio|dit bericht is verwijderd|pesan ini dihapus|bu mesaj silindi
    |данное сообщение удалено|تم حذف هذه الرسالة""".replace("\n    ", "").split("|")
)
_LEFT_TO_RIGHT = "\u200e"
_EDITED = re.compile(r" <(?:[A-Z][^<>=\n]{0,30} |[^\x00-\x7f])[^<>=\n]{1,50}>$")
_MARKED_ENDING = re.compile(r"\s\u200e[^\u200e\n]{1,120}$")
_TITLE = re.compile(r"^WhatsApp Chat (?:with|-) ")
_TRANSCRIPTS_LABELS = {"user", "human", "assistant"}
_ASSISTANTS = {"assistant", "chatgpt", "meta ai"}
_IN_ANOTHER_STYLE = re.compile(
    r"(?P<stamp>.{0,32}\d[:.]\d\d.{0,24}?)(?:\s[-–]|\])\s?(?P<name>[^:]{1,80}):\s"
)


@dataclass(frozen=True, slots=True)
class _Header:
    stamp: Stamp
    is_bracketed: bool
    is_marked: bool
    """iOS puts a direction mark before each notice and attachment, in every language."""
    speaker: str | None

    @property
    def style(self) -> tuple[bool, str]:
        return self.is_bracketed, self.stamp.date[2]


def recognises(lines: list[str]) -> bool:
    headers = [(_split(line) or (None,))[0] for line in lines]
    names = [header.speaker for header in headers if header and header.speaker]
    opens = any(headers[:1]) or (any(headers[:5]) and len(names) > 1)
    if not opens or not names or any(map(_MANUALS_STAMP.match, map(plain, lines[:5]))):
        return False
    logged = sum(
        is_log_label(header.speaker, line)
        for header, line in zip(headers, lines, strict=True)
        if header and header.speaker
    )
    pair = list(dict.fromkeys(map(str.lower, names)))[:2]
    has_roles = not _TRANSCRIPTS_LABELS.isdisjoint(pair) or sum(map(is_role, pair)) == 2
    return 2 * logged <= len(names) and not has_roles


def read(source: SourceFile, reading: FilePass) -> Iterator[ImportedConversation]:
    reading.in_sequence = True
    style = None
    speakers: set[str | None] = set()

    def split(line: str) -> tuple[_Header, str] | None:
        nonlocal style
        if found := _split(line):
            style = style or found[0].style
            speakers.add(found[0].speaker)
            # A date in another style, with no speaker, is something that a person typed.
            return found if found[0].speaker or found[0].style == style else None
        if style and (_is_like_a_header(line) or _is_in_another_style(line, speakers)):
            raise UnreadableHeaderError
        return None

    found = (_message(turn, reading) for turn in turns(source, reading, split))
    return by_day(filter(None, found), "whatsapp", _title(source))


def _title(source: SourceFile) -> str:
    """On iOS it is the archive, or its folder, that has the chat's name."""
    names = [part.rpartition(".zip")[0] or part for part in re.split(r"[/\\]", source.name)[-2:-1]]
    if source.path.stem != "_chat":
        return _TITLE.sub("", source.path.stem)
    return next((_TITLE.sub("", name) for name in names if "WhatsApp" in name), "WhatsApp")


def _split(line: str) -> tuple[_Header, str] | None:
    found = _HEADER.match(line)
    stamp = found and stamp_in(found["bracketed"] or found["bare"])
    if not found or not stamp or (found["bare"] and _opens_with_a_word(stamp)):
        return None
    rest = line[found.end() :]
    speaker = _SPEAKER.match(rest)
    name = unmarked(speaker["name"]).strip().removeprefix("~") if speaker else None
    header = _Header(stamp, bool(found["bracketed"]), line.startswith(_LEFT_TO_RIGHT), name)
    return header, rest[speaker.end() :] if speaker else rest


def _opens_with_a_word(stamp: Stamp) -> bool:
    """As in "Flight 14/03/2025 09:30 - Lisbon", which is part of a message."""
    return not stamp.date.string[0].isdigit()


def _is_like_a_header(line: str) -> bool:
    """It has a date where a header does, and then a speaker or the stump of a time."""
    text = plain(line[:200]).strip().removeprefix("[")
    date = NUMERIC_DATE.search(text, 0, 32)
    if not text[:1].isdigit() or (date and any(map(str.isalpha, text[: date.start()]))):
        return False
    if date is None:
        return bool(re.match(r"[\d/.-]{4,16},? \d\d?[:.]\d\d.{0,16}(?: -|\]) [^:]{1,80}:", text))
    rest = text[date.end() :]
    if not _LIKE_A_TIME.match(rest):
        return rest in (",", ", ")
    is_stump = not any(map(str.isalpha, rest)) and len(rest) < len(", 00:00:00] -")
    return (
        is_stump or bool(_LIKE_A_SPEAKER.search(rest)) or bool(re.search(r"\d\d \S{1,30}:", rest))
    )


def _is_in_another_style(line: str, speakers: Container[str | None]) -> bool:
    """A time, with a date in words or before a speaker of this chat."""
    found = _IN_ANOTHER_STYLE.match(plain(line[:200]))
    if not found:
        return False
    has_a_year = re.search(r"\b20\d\d\b", found["stamp"])
    return found["name"] in speakers or bool(has_a_year and not NUMERIC_DATE.search(found["stamp"]))


def _message(turn: HeadedTurn[_Header], reading: FilePass) -> RawMessage | None:
    header, at = turn.header, _time(turn, reading)
    if header.speaker is None or not (text := _spoken(turn.text, header)):
        reading.ignored["notice or attachment"] += 1
        return None
    role = "assistant" if header.speaker.lower() in _ASSISTANTS else "user"
    return as_person(header.speaker) | {"role": role, "content": text, "at": at}


def _time(turn: HeadedTurn[_Header], reading: FilePass) -> datetime | None:
    reading.year_may_lead = turn.header.stamp.year_may_lead
    try:
        return reading.clock.read(turn.header.stamp.moment(reading.clock.days))
    except (ValueError, InputError):
        reading.note_damaged("bad time", turn.line)
        return None


def _spoken(body: str, header: _Header) -> str:
    """Without the app's own words. An attachment's caption stays."""
    first, _, more = body.partition("\n")
    bare = unmarked(first).strip()
    is_marked = header.is_bracketed and first.startswith(_LEFT_TO_RIGHT)
    if is_marked or _NOTICE.fullmatch(bare) or bare.lower().rstrip(".") in _DELETED:
        body = more
    if header.is_marked and header.is_bracketed:
        body = _MARKED_ENDING.sub("", body)
    return _EDITED.sub("", unmarked(body).strip()).strip()
