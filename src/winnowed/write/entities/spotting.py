"""Find the names in a statement, and the relations that it states between them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from winnowed.domain.entities import EntityKind
from winnowed.text.aliases import LONGEST_NAME
from winnowed.text.patterns import word_set
from winnowed.text.roles import ANIMALS, ROLES
from winnowed.write.entities.relating import SPEAKER, relations_of

_SCANNED_CHARS = 2_000
_DENIAL = ("n't", " not ", " never ", "no longer", "used to", " might ", " if ")

_PARTICLES = word_set("""& al bin da de del den der di la le of van von""")
_TITLES = word_set("""dr miss mr mrs ms prof professor sir""")
_NOT_NAMES = word_set(
    """mon tue wed thu thurs fri sat sun here there that this it what
    a am april august december february friday fridays i i'd i'll i'm i've id january july june
    march may monday mondays november october ok okay pm saturday saturdays september sunday
    sundays the thursday thursdays tuesday tuesdays tv user wednesday wednesdays"""
)
_OPENERS = word_set(
    """meet ask tell thanks dear hi hey love loved visited met saw got bought watched read
    a actually after all also always an and as at before but by call currently do don't each
    every everyone finally for from he her his honestly how if in it its just keep last let
    make most my never next no nobody not now on one our please recently she since so some
    that the their there these they this those today tomorrow use we what when which who with
    yesterday you your"""
)
_AFTER_A_SUBJECT = word_set(
    """also and can does doesn't drives founded got had has hates is isn't joined just leads left
    likes lives loves manages married mentors moved now owns plays prefers reports runs said
    speaks studies teaches uses was went will works"""
)
_ORGANISATION_ENDS = word_set(
    """bank co college company corp corporation foundation gmbh group hospital inc institute lab
    labs llc ltd plc press school studio studios systems technologies university"""
)
_KIND_OF_OBJECT: dict[str, EntityKind] = {
    "employer": "organisation",
    "school": "organisation",
    "residence": "place",
    "birthplace": "place",
}
_BEFORE_A_PLACE = (
    "visited, visiting, near, trip to, flight to, flew to, moved to, moving to, moved from, "
    "back from, holiday in, house in, flat in, up in, lived in, office in"
)
_KIND_AFTER: dict[str, EntityKind] = {
    **dict.fromkeys(_BEFORE_A_PLACE.split(", "), "place"),
    **dict.fromkeys(("met", "meet", "told", "thanks"), "person"),
}
_WORD = re.compile(r"\w+(?:[-./&]\w+)*[+#]*|'\w+|[^\w\s]")


@dataclass(frozen=True, slots=True)
class Spotted:
    names: dict[str, EntityKind]
    relations: list[tuple[str, str, str]]
    """Subject, predicate and object, as names or `SPEAKER`."""
    opener: str | None = None
    """A capitalised first word, which is a name only if an entity is already called that."""


@lru_cache(maxsize=1 << 11)
def spot(statement: str) -> Spotted:
    """In a denial, such as "I no longer work at Acme", names are found but no relation is."""
    words = _WORD.findall(statement[:_SCANNED_CHARS].replace("’", "'").replace("(Asked:", "("))
    names: list[str] = []
    skeleton: list[str] = []
    at = 0
    while at < len(words):
        end = at if words[at].islower() else _name_end(words, at)
        if end > at:
            skeleton.append(f"#{len(names)}")
            names.append(" ".join(words[at:end]).replace(" . ", ". ").replace(" '", "'"))
        else:
            skeleton.append(words[at].lower())
        at = max(end, at + 1)
    kinds = {name: _kind_by_form(name) for name in names}
    for (earlier, before), word in zip(pairwise(["", *skeleton]), skeleton[1:], strict=False):
        if word[0] == "#" and word[1:].isdigit() and kinds[names[int(word[1:])]] == "thing":
            kinds[names[int(word[1:])]] = _KIND_AFTER.get(before) or _KIND_AFTER.get(
                f"{earlier} {before}", "thing"
            )
    first = words[0] if words and skeleton[0] != "#0" else ""
    opener = first if first.istitle() and first.lower() not in _OPENERS | _NOT_NAMES else None
    if not names or any(cue in statement for cue in _DENIAL):
        return Spotted(kinds, [], opener)
    text = " ".join(skeleton).replace(" '", "'").replace(" ,", ",")
    relations = relations_of(text, names)
    for subject, predicate, name in relations:
        if predicate in ROLES:
            kinds[name] = "animal" if predicate in ANIMALS else "person"
        elif name in kinds:
            kinds[name] = _KIND_OF_OBJECT.get(predicate, kinds[name])
        if (
            subject
            and (predicate in _KIND_OF_OBJECT or predicate in ROLES)
            and kinds[subject] == "thing"
        ):
            kinds[subject] = (
                "organisation" if predicate in ("ceo", "cto", "cfo", "coo") else "person"
            )
    kinds.pop(SPEAKER, None)
    return Spotted(kinds, relations, opener)


def _name_end(words: list[str], start: int) -> int:
    """Where the name that starts here ends. That is `start` itself, if none does."""
    if not _is_capitalised(words[start]):
        return start
    opens = start == 0 or words[start - 1] in '.!?:"(-–—'
    if opens and (words[start].lower() in _OPENERS or words[start].lower() in ROLES):
        return start
    end = start + 1
    while end < len(words) and end - start < LONGEST_NAME:
        joins = words[end] in _PARTICLES or (
            words[end] == "." and words[end - 1].lower() in _TITLES
        )
        if _is_capitalised(words[end]):
            end += 1
        elif joins and end + 1 < len(words) and _is_capitalised(words[end + 1]):
            end += 2
        else:
            break
    if opens and end == start + 1 and words[start][1:].islower():
        following = words[end] if end < len(words) else ""
        is_subject = (
            following == "'s"
            or following in _AFTER_A_SUBJECT
            or words[end : end + 2] == [",", "my"]
        )
        return end if is_subject and not words[start].endswith(("ing", "ly")) else start
    return start if words[end - 1].lower() in _TITLES else end


def _is_capitalised(word: str) -> bool:
    return word[0].isalpha() and word != word.lower() and word.lower() not in _NOT_NAMES


def _kind_by_form(name: str) -> EntityKind:
    words = name.lower().replace(".", "").split()
    if words[0] in _TITLES:
        return "person"
    return (
        "organisation" if len(words) > 1 and _ORGANISATION_ENDS & {words[0], words[-1]} else "thing"
    )
