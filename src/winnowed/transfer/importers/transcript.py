"""Plain text in which a turn begins `Speaker: text`, with or without a time."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile

from winnowed.errors import InputError
from winnowed.text.patterns import word_set
from winnowed.transfer.importers.other_files import is_log_label, is_personal
from winnowed.transfer.importers.records import FilePass, ImportedConversation, RawMessage
from winnowed.transfer.importers.sessions import as_one_session
from winnowed.transfer.importers.sources import SourceFile
from winnowed.transfer.importers.speakers import as_speaker, is_role
from winnowed.transfer.importers.turns import HeadedTurn, UnreadableHeaderError, turns

_TIME = r"""\s{0,8}(?:[\[(](?P<before>(?=[^\])]{0,20}\d)[^\])]{4,40})[\])]\s?-?\s?
            |(?P<bare>\d{4}-\d\d-\d\d(?:[T\s][\d:.+Z-]{5,22})?|\d\d?:\d\d(?::\d\d)?)\s(?:-\s)?)?"""
_EMOJI = r"[\u200d\u2600-\u2bff\ufe0f\U0001f000-\U0001faff]"
# After a time, a speaker may be called anything.
_HEADER = re.compile(
    rf"""{_TIME}
        (?:\*\*)?(?P<name>[^\W\d_][\w.'’-]{{0,30}}(?:\s[\w.'’-]{{1,30}}){{0,3}}
                          (?:\s?{_EMOJI}{{1,12}})?
                         |(?(bare)\+[\d\s()-]{{6,24}}|(?!))
                         |(?(before)[^:：*]{{1,60}}|(?!)))(?:\*\*)?
        (?:\s[\[(](?P<after>[^\])]{{1,40}})[\])])?
        \s?(?::(?:\*\*)?(?:\s+|$)|:(?=[^\W\d_])|：)""",
    re.VERBOSE,
)
_DATED = re.compile(r"\s{0,8}(?:\[\d{1,4}[/.-]\d\d?[/.-]\d|\d{4}-\d\d-\d\d[T ]\d\d?:.{1,80}:\s)")
_HAS_DATE = re.compile(r"\d{4}|\d[/.-]\d\d?[/.-]\d")
_HEADINGS = word_set("""
    note notes ps p.s. nb todo example output input error warning tip step summary title subject
    date time location attendees participants agenda re edit update source http https url link
    name description ingredients method q a question answer problem solution pros cons
    from to cc sent present absent apologies decision action actions owner status priority due goal
    topic result reason issue task risk added changed fixed removed deprecated security
    monday tuesday wednesday thursday friday saturday sunday breakfast lunch dinner
""")
_ENDS_A_SENTENCE = tuple(".。…۔।")
_WORDS_OF_TALK = 4
_TALK_SHARE = 0.3
_MOST_PREAMBLE = 20
_MOST_LABELS = 10_000


def recognises(lines: list[str]) -> bool:
    """Whether speakers take turns and talk, as the fields of a form or a recipe do not."""
    speakers = _speakers(lines)
    headers = [
        (n, h) for n, h in enumerate(map(_HEADER.match, lines)) if h and h["name"] in speakers
    ]
    if not headers or headers[0][0] > _MOST_PREAMBLE:
        return False
    names = [header["name"] for _, header in headers]
    stops = [*(number for number, _ in headers[1:]), len(lines)]
    said = [
        _opening([lines[number][header.end() :], *lines[number + 1 : stop]])
        for (number, header), stop in zip(headers, stops, strict=True)
    ]
    personal_share = _share(map(is_personal, said))
    has_persons = personal_share >= _TALK_SHARE
    is_talk = has_persons or _share(map(_is_a_sentence, said)) >= _TALK_SHARE
    if all(map(is_role, names)):
        is_plain = not {"assistant", "chatgpt", "claude"}.isdisjoint(map(str.lower, names))
        return (is_talk or is_plain) and len(names) >= min(2, len(lines))
    is_timed = any(_time_in(header) for _, header in headers)
    if 8 * len(names) < len(lines) or (is_timed and _share(map(str.islower, names)) == 1):
        return has_persons and _take_turns(names)
    if _take_turns(names):
        return is_timed or (has_persons if _is_a_cycle(names) else is_talk)
    is_only_turns = len(names) == len(lines) and len(set(names)) <= 3
    return is_timed or (is_only_turns and personal_share >= 0.5)


def _opening(lines: Sequence[str]) -> str:
    """What a label itself introduces, without the fields or the prose that may follow it."""
    own = [lines[0], *takewhile(lambda line: not _HEADER.match(line), lines[1:3])]
    return "\n".join(own).strip()


def _share(signs: Iterable[object]) -> float:
    held = [bool(sign) for sign in signs]
    return sum(held) / len(held)


def _is_a_sentence(text: str) -> bool:
    return (
        text.endswith(_ENDS_A_SENTENCE)
        or len(text.split()) >= _WORDS_OF_TALK
        or (len(text) >= _WORDS_OF_TALK and not text.isascii())
    )


def _take_turns(names: Sequence[str]) -> bool:
    """Whether anyone speaks again after another has."""
    runs = [name for name, _ in groupby(names)]
    return len(runs) > len(set(runs))


def _is_a_cycle(names: Sequence[str]) -> bool:
    """Records repeat their fields in one order, which three or more people seldom keep to."""
    size = len(set(names))
    return size > 2 and all(name == names[at % size] for at, name in enumerate(names))


def _time_in(header: re.Match[str]) -> str:
    return header["before"] or header["bare"] or re.sub(r"^\D*$", "", header["after"] or "")


def _speakers(lines: Iterable[str]) -> set[str]:
    """The labels that are speakers, and not a "Note:" or "Ingredients:" inside someone's turn."""
    counts: Counter[str] = Counter()
    timed: set[str] = set()
    first = None
    for found in filter(None, map(_HEADER.match, lines)):
        name = found["name"]
        if name in counts or (len(counts) < _MOST_LABELS and not is_log_label(name, found.string)):
            counts[name] += 1
            timed.update([name] if found["before"] or _DATED.match(found.string) else ())
            first = first or (found if is_role(name) else None)
    roles = {name for name in counts if is_role(name)}
    if len({as_speaker(name)["role"] for name in roles} & {"user", "assistant"}) == 2:
        # Where the roles have no times, lines that do are something that was pasted.
        return roles | timed if first and first["before"] else roles
    named = {
        name
        for name, count in counts.items()
        if name.split()[0].lower() not in _HEADINGS and (_is_name(name) or count > 2)
    }
    return roles | timed | named


def _is_name(label: str) -> bool:
    words = label.split()
    return len(words) == 1 or not (words[0][0].islower() or words[-1][0].islower())


def read(source: SourceFile, reading: FilePass) -> Iterator[ImportedConversation]:
    labels = (found["name"] for _, line in source.lines() if (found := _HEADER.match(line)))
    # Whoever gave --format knows that "Q" and "A" are speakers.
    speakers = _speakers(line for _, line in source.lines()) or set(labels)
    is_dated = False

    def split(line: str) -> tuple[re.Match[str], str] | None:
        nonlocal is_dated
        found = _HEADER.match(line)
        if found and found["name"] in speakers:
            is_dated = bool(_DATED.match(line))
            return found, line[found.end() :]
        if is_dated and not found and _DATED.match(line):
            raise UnreadableHeaderError
        return None

    said = (_message(turn, reading) for turn in turns(source, reading, split) if turn.text)
    return as_one_session(said, source, "transcript")


def _message(turn: HeadedTurn[re.Match[str]], reading: FilePass) -> RawMessage:
    written = _time_in(turn.header)
    try:
        # "[00:12:30]" is a place in a recording.
        at = reading.clock.read(written) if _HAS_DATE.search(written) else None
    except InputError as error:
        raise InputError(f"line {turn.line}: {error}") from None
    return as_speaker(turn.header["name"]) | {"content": turn.text, "at": at}
