"""The relations that a statement gives between its names."""

import re
from collections.abc import Sequence
from functools import cache

from winnowed.domain.attributes import VALUE_KINDS
from winnowed.domain.entities import OWNER
from winnowed.domain.findings import Candidate
from winnowed.text.roles import ROLE_WORDS, role_of

SPEAKER = ""
"""Stands for whoever said it, in place of a name."""
FORMER = "former "
"""Before a predicate that the statement itself says is over: "my ex-wife Carla"."""

_IS_FORMER = re.compile(r"\b(?:former|previous|ex)[ -]$")
# An old boss is a former one. An old friend, or an old dog, is not.
_PASSING_ROLES = frozenset({"manager", "colleague", "landlord", "flatmate", "teacher", "coach"})
_SCANNED_CHARS, _MOST_NAMES = 2_000, 32
_PARTS = {
    "SUBJECT": r"(?P<subject>#\d+|i|we|me)",
    "OBJECT": r"(?P<object>#\d+|i|we)",
    "NAMED": r"(?P<object>#\d+)",
    "WHOSE": r"(?P<subject>my|our|#\d+'s)(?: [a-z-]+){0,2}?",
    "ROLE": "(?:ex-)?(?P<role>" + "|".join(sorted(ROLE_WORDS, key=len, reverse=True)) + ")",
    "_IS": r"(?: is| was)(?: now| still| called| named)?",
    "_THEN": r"(?:'m|'ve| [a-z]+){0,4}?",
    "_THE": r"(?: the)?",
}
# A predicate, or None to take it from the text; a word that the text must have; and the pattern.
_PATTERNS = (
    (None, "", "WHOSE ROLE(?:'s name)?,?(?:_IS| called| named)? NAMED"),
    (None, "", r"NAMED(?:,|_IS) WHOSE ROLE\b(?!'s)"),
    (
        None,
        "",
        "SUBJECT_THEN (?:have|has|adopted|got) an?(?: [a-z-]+){0,2}? ROLE,? (?:called|named) NAMED",
    ),
    (None, " of ", "the (?P<role>[a-z]+(?: [a-z]+){0,2}) of_THE SUBJECT_IS_THE NAMED"),
    (None, " is ", "NAMED_IS (?:the|an?) (?P<role>[a-z]+) (?:of|to|at)_THE SUBJECT"),
    ("manager", "report", "SUBJECT(?: now)? reports? to NAMED"),
    ("manager", "manage", "OBJECT(?: now)? manages? SUBJECT"),
    ("mentor", "mentor", "OBJECT mentors? SUBJECT"),
    ("spouse", "married", "SUBJECT(?:'m| am| is| got)? married(?: to)? NAMED"),
    ("partner", "dating", "SUBJECT(?:'m| am| is) dating NAMED"),
    ("partner", "engaged", "SUBJECT(?:'m| am| is) engaged to NAMED"),
    (
        "employer",
        "work",
        "SUBJECT_THEN work(?:s|ing)?(?: as(?: [a-z]+){1,4})? (?:at|for)_THE NAMED",
    ),
    ("employer", "employ", "SUBJECT_THEN employed (?:at|by)_THE NAMED"),
    ("employer", "employ", "WHOSE employer_IS NAMED"),
    ("employer", "job", "SUBJECT_THEN job (?:at|with)_THE NAMED"),
    ("residence", "liv", "SUBJECT_THEN (?:lives?|living) in_THE NAMED"),
    ("residence", "based", "SUBJECT_THEN based in_THE NAMED"),
    ("residence", "ed to", "SUBJECT_THEN (?:moved|relocated) to_THE NAMED"),
    ("birthplace", "born", "SUBJECT was born in NAMED"),
    ("school", "stud", "SUBJECT (?:study|studies|studied)(?: [a-z]+){0,2} at_THE NAMED"),
    ("lead", "lead", "OBJECT leads?_THE SUBJECT"),
    ("owner", "owns", "NAMED owns_THE SUBJECT"),
    ("founder", "founded", "SUBJECT was founded by NAMED"),
    ("founder", "founded", "OBJECT founded SUBJECT"),
)


def relations_in(candidate: Candidate, names: Sequence[str]) -> list[tuple[str, str, str]]:
    """Subject, predicate and object. What is denied or only planned gives none."""
    if not names or candidate.denies or candidate.form in ("plan", "task"):
        return []
    return relations_of(candidate.statement, names) or _by_attribute(candidate)


def _by_attribute(candidate: Candidate) -> list[tuple[str, str, str]]:
    """The speaker's own attribute, where just one name could be its value."""
    is_own = candidate.subject == (candidate.speaker or OWNER)
    if not is_own or candidate.form not in ("state", "past") or not candidate.attribute:
        return []
    kind = VALUE_KINDS.get(candidate.attribute)
    values = [name for name, its_kind in candidate.names.items() if its_kind == kind]
    return [(SPEAKER, candidate.attribute, values[0])] if len(values) == 1 else []


def relations_of(text: str, names: Sequence[str]) -> list[tuple[str, str, str]]:
    """Those that a text's words give between these names."""
    skeleton = text[:_SCANNED_CHARS].replace("’", "'").replace("#", "")
    for number, name in sorted(enumerate(names[:_MOST_NAMES]), key=lambda each: -len(each[1])):
        skeleton = re.sub(rf"(?i)(?<![\w#]){re.escape(name)}(?!\w)", f"#{number}", skeleton)
    skeleton = skeleton.lower()

    def party(found: str) -> str:
        return names[int(found[1:].removesuffix("'s"))] if found[0] == "#" else SPEAKER

    has_role = not ROLE_WORDS.isdisjoint(re.findall(r"[\w-]+", skeleton))
    found = (
        (
            party(match["subject"]),
            predicate or _role_in(match),
            party(match["object"]),
        )
        for predicate, needed, pattern in _PATTERNS
        if (needed in skeleton if needed else has_role)
        for match in _compiled(pattern).finditer(skeleton)
    )
    return [relation for relation in dict.fromkeys(found) if relation[0] != relation[2]]


def _role_in(match: re.Match[str]) -> str:
    role = role_of(match["role"]) or match["role"]
    before = match.string[match.start() : match.start("role")]
    is_former = _IS_FORMER.search(before) or (before.endswith(" old ") and role in _PASSING_ROLES)
    return FORMER + role if is_former else role


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    expanded = re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], pattern)
    return re.compile(rf"(?<![\w#]){expanded}(?!\w)")
