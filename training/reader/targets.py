"""From labelled turns to what the reader should say of each token and stretch."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from training.corpus.records import Mark, Stretch, Turn
from winnowed.domain.attributes import ATTRIBUTES, CATEGORY_OF
from winnowed.nlp.labels import DIRECTIONS, FORMS, GAPS, LABELS, REACHES, TRAITS
from winnowed.nlp.scene import LONGEST_ANTECEDENT, Scene
from winnowed.text.terms import is_unspaced

UNKNOWN = -100
_JUNK = ("hi", "ask", "do", "if", "now", "bot", "world", "vague", "quote")
_ALLOWED = {
    "junk": _JUNK,
    "borrowed": ("if", "quote", "bot"),
    "do": ("do", "act"),
    "unknown": LABELS,
}
_NAME_MARKS = "PALOT"
# Types share no form but the state, or the reader would give it to all text in their style.
_FORMS_OF_TYPE = {
    "event": ("event",),
    "plan": ("plan", "task"),
    "pref": ("state", "rule"),
    "rel": ("state",),
    "fact": ("state",),
}
Flags = NDArray[np.bool_]


@dataclass(slots=True)
class StretchTarget:
    rows: slice
    attribute: Flags
    form: Flags
    reach: Flags
    traits: NDArray[np.float32]
    """1, 0, or -1 where the labels do not say."""
    source: Stretch | None
    keeps: bool
    meaning: NDArray[np.float32] = field(default_factory=lambda: np.zeros(384, np.float32))
    topic: NDArray[np.float32] | None = None
    """The English reader's, which the multilingual one must share."""


@dataclass(slots=True)
class Example:
    scene: Scene
    labels: Flags
    """For each token, the labels that would be right."""
    classes: dict[str, NDArray[np.int64]]
    stretches: list[StretchTarget] = field(default_factory=list)
    pointers: list[tuple[int, list[tuple[int, int]]]] = field(default_factory=list)
    """A token, and the first and last rows of each place in the scene that would be right."""
    weight: float = 1.0


def _among(classes: Sequence[str], allowed: Sequence[str]) -> Flags:
    return np.array([each in allowed or not allowed for each in classes])


def example(
    scene: Scene, talk: Sequence[Turn], *, full: bool, foreign: bool = False, pointed: bool = False
) -> Example:
    """With `full` labels, what is not marked is absent. With `pointed`, only references are."""
    offsets, turn = scene.offsets[scene.own :], talk[-1]
    size = len(offsets)
    names = ("opens", "closes", "name", "opens_name", "time", "gap")
    made = Example(
        scene,
        np.tile(_among(LABELS, _JUNK if full else ()), (size, 1)),
        {name: np.full(size, UNKNOWN) for name in names},
    )
    for stretch in sorted(turn.stretches, key=lambda each: each.start - each.end):
        rows = _rows(offsets, stretch.start, stretch.end)
        if rows.start >= rows.stop:
            continue
        made.labels[rows] = _among(LABELS, _ALLOWED.get(stretch.label, (stretch.label,)))
        if stretch.label == "keep":
            made.classes["opens"][rows] = 0
            made.classes["opens"][rows.start] = 1
            last_word = turn.text.rfind(" ", stretch.start, stretch.end - 1)
            if is_unspaced(turn.text[max(stretch.end - 2, 0)]):
                last_word = offsets[rows.stop - 1, 0]
            made.classes["closes"][rows] = offsets[rows, 0] >= last_word
        if (
            stretch.label == "keep"
            and full
            and not any(s.label == "unknown" for s in turn.stretches)
        ):
            made.classes["name"][rows] = made.classes["time"][rows] = 0
            _mark(made, rows, stretch.marks, talk)
        elif stretch.label == "keep" and pointed and "dependent" not in stretch.flags:
            _mark(made, rows, stretch.marks, talk)
        if stretch.label in ("keep", "forget", "wrong"):
            made.stretches.append(_stretch_target(rows, stretch, full))
    # The two ways of labelling disagree on a stretch's last mark, and nothing hangs on it.
    for row, (start, end) in enumerate(offsets.tolist()):
        if turn.text[start:end] in ".,!?;" and not turn.text[end : end + 1].strip():
            made.labels[row] |= made.labels[max(row - 1, 0)] | _among(LABELS, _JUNK)
    whole = _stretch_target(slice(0, size), Stretch("whole", 0, 0), False)
    whole.traits[TRAITS.index("foreign")] = foreign
    made.stretches = [whole] if foreign else [*made.stretches, whole]
    return made


def _rows(offsets: NDArray[np.int32], start: int, end: int) -> slice:
    return slice(
        int(offsets[:, 1].searchsorted(start, "right")), int(offsets[:, 0].searchsorted(end))
    )


def _mark(made: Example, rows: slice, marks: Sequence[Mark], talk: Sequence[Turn]) -> None:
    scene, classes = made.scene, made.classes
    classes["gap"][rows] = 0
    for mark in marks:
        found = _rows(scene.offsets[scene.own :], mark.start, max(mark.end, mark.start + 1))
        if found.start >= found.stop:
            continue
        if mark.kind in DIRECTIONS:
            classes["time"][found] = 1 + DIRECTIONS.index(mark.kind)
        elif mark.target:
            classes["gap"][found.start] = 1 + GAPS.index(mark.kind)
            words = talk[mark.target.turn].text[mark.target.start : mark.target.end]
            made.pointers.append((found.start, _places_of(words, scene, talk)))
        else:
            classes["name"][found] = 1 + _NAME_MARKS.index(mark.kind)
            classes["opens_name"][found] = 0
            classes["opens_name"][found.start] = 1


def _places_of(words: str, scene: Scene, talk: Sequence[Turn]) -> list[tuple[int, int]]:
    places = []
    for row, (start, _) in enumerate(scene.offsets.tolist()):
        back = scene.turns_back[row]
        if talk[-1 - back].text[start : start + len(words)].lower() == words.lower():
            same = np.flatnonzero(
                (scene.turns_back == back) & (scene.offsets[:, 0] < start + len(words))
            )
            places.append((row, int(min(same[-1], row + LONGEST_ANTECEDENT - 1))))
    return places


def _stretch_target(rows: slice, stretch: Stretch, full: bool) -> StretchTarget:
    flags, known = stretch.flags, {}
    if stretch.label != "keep":
        attributes, forms = (), ()
    elif full:
        attributes = [stretch.attribute] if stretch.attribute else []
        forms = [form for form in FORMS if form in flags] or ["state"]
        known = {trait: trait in flags for trait in ("pref", "other", "not", "maybe")}
        known["changes"] = any(
            link.relation not in ("same", "refines", "related") for link in stretch.links
        )
        known["dependent"] = any(mark.target for mark in stretch.marks)
    else:
        attributes = [name for name in ATTRIBUTES if CATEGORY_OF[name] == stretch.attribute]
        kind = next(iter(flags), "")
        forms = ("rule",) if stretch.attribute == "instruction" else _FORMS_OF_TYPE.get(kind, ())
        if kind in ("fact", "event") and stretch.attribute == "plan":
            forms = _FORMS_OF_TYPE["plan"]
        elif kind == "event" and stretch.attribute == "schedule":
            forms = ("event", "plan")
        known = {"pref": kind == "pref"} if kind in _FORMS_OF_TYPE and forms != ("rule",) else {}
        known["dependent"] = kind == "dependent" or bool(stretch.marks)
    return StretchTarget(
        rows,
        _among(ATTRIBUTES, attributes),
        _among(FORMS, forms),
        _among(REACHES, [each for each in REACHES if each in flags]),
        np.array([known.get(trait, -1) for trait in TRAITS], np.float32),
        stretch if stretch.id else None,
        stretch.label == "keep",
    )
