"""Whether two names are spellings of one name. Both are given as alias keys."""

import re

_MARKS = re.compile(r"[ ./_-]")
_NUMERAL = re.compile(r"\d+|\b[ivx]+\b")
_SOUNDS = {"ph": "f", "ck": "k", "ch": "ch", "c": "k", "y": "i", "z": "s", "oe": "o", "ue": "u"}
_SOUND = re.compile("|".join(_SOUNDS))
_DOUBLED = re.compile(r"([^\W\d])\1")
_SILENT_H = re.compile(r"(?<=[aeiout])h(?![aeiou])|(?<=t)h")
# The fewest letters at which a difference is more likely a slip than another name.
_ALONE, _ALONE_LETTER_LOST = 8, 9
_BESIDE_OTHERS, _BESIDE_OTHERS_LETTER_LOST = 3, 6


def spelling_key(key: str) -> str:
    """Shared by most spellings of a name, and by few other names: its consonants, sorted."""
    return "~" + "".join(sorted(set(_as_heard(_MARKS.sub("", key))) - set("aeiouh")))


def is_respelling(one: str, other: str) -> bool:
    """True of "open ai" and "openai", "jon reyes" and "john reyes", "kuberntes" and "kubernetes".

    One letter for another, or another ending, makes another name: Marvin, Daniela, Colombia.
    """
    if _NUMERAL.findall(one) != _NUMERAL.findall(other):
        return False
    if _MARKS.sub("", one) == _MARKS.sub("", other):
        return len(_MARKS.sub("", one)) > 4
    first, second = one.split(), other.split()
    if len(first) != len(second):
        return False
    differing = [pair for pair in zip(first, second, strict=True) if pair[0] != pair[1]]
    if len(differing) != 1:
        return False
    short, long = sorted(differing[0], key=len)
    least, least_with_loss = (
        (_ALONE, _ALONE_LETTER_LOST)
        if len(first) == 1
        else (_BESIDE_OTHERS, _BESIDE_OTHERS_LETTER_LOST)
    )
    if len(short) < least or not (short + long).isalpha():
        return False
    if _as_heard(short) == _as_heard(long):
        return True
    at = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    if not 0 < at < len(long) - 2:
        return False
    swapped = long[:at] + long[at + 1] + long[at] + long[at + 2 :]
    lost = long[:at] + long[at + 1 :]
    return (short == swapped and len(long) > 4) or (short == lost and len(long) >= least_with_loss)


def _as_heard(word: str) -> str:
    sounded = _SOUND.sub(lambda found: _SOUNDS[found[0]], word)
    return _DOUBLED.sub(r"\1", _SILENT_H.sub("", sounded))
