"""A statement as a candidate: its type, subject, names, time and strength."""

from collections.abc import Mapping
from datetime import datetime

from winnowed.domain.attributes import PEOPLE
from winnowed.domain.entities import OWNER, EntityKind
from winnowed.domain.findings import Candidate, Vector
from winnowed.domain.memory import MemoryType
from winnowed.domain.scoring import SPECULATION, STATED_DIRECTLY
from winnowed.domain.time import Timing
from winnowed.nlp.doc import Doc, Statement
from winnowed.nlp.wording import Wording
from winnowed.text.dates import Marked, Tense, Tenses, date_statement
from winnowed.text.terms import fold

_MOST_TAGS = 6
_LONGEST_NAME = 80
_TENSE_OF_FORM = {
    "event": Tense.PAST,
    "past": Tense.PAST,
    "plan": Tense.FUTURE,
    "task": Tense.FUTURE,
}


def candidate_of(
    doc: Doc,
    statement: Statement,
    wording: Wording,
    vector: Vector,
    at: datetime,
    speaker: str | None,
) -> Candidate:
    names = {doc.text[name.start : name.end]: name.kind for name in statement.names}
    names = {name: kind for name, kind in names.items() if len(name) <= _LONGEST_NAME}
    tags = [statement.category, *(name.lower() for name in names)]
    doubt = statement.traits.get("maybe", 0.0) if statement.has("maybe") else 0.0
    return Candidate(
        text=f"{speaker}: {wording.text}" if speaker else wording.text,
        statement=wording.gist,
        type=_type_of(statement, names),
        category=statement.category,
        vector=vector,
        at=at,
        topic=statement.topic,
        form=statement.form,
        subject=_subject(doc, statement, wording) if statement.has("other") else speaker or OWNER,
        attribute=None if doc.foreign else statement.attribute,
        names=names,
        borrowed=tuple({part for each in wording.about for part in (each, each.split()[-1])}),
        denies=statement.has("not"),
        changes=statement.traits.get("changes", 0.0),
        timing=_timing(doc, statement, at),
        tags=tuple(dict.fromkeys(tag for tag in tags if tag != "other"))[:_MOST_TAGS],
        speaker=speaker,
        authority="reported" if speaker else "stated",
        strength=STATED_DIRECTLY - doubt * (STATED_DIRECTLY - SPECULATION) / 2,
        quality=statement.chance,
    )


def _type_of(statement: Statement, names: Mapping[str, EntityKind]) -> MemoryType:
    if statement.form in ("event", "plan"):
        return "event"
    if statement.form == "rule" or statement.has("pref"):
        return "preference"
    if names and statement.attribute in PEOPLE:
        return "relation"
    is_a_thing = names and {"person", "animal"}.isdisjoint(names.values())
    return (
        "entity"
        if is_a_thing and statement.has("other") and statement.attribute == "other"
        else "fact"
    )


def _subject(doc: Doc, statement: Statement, wording: Wording) -> str:
    """The words that a leading pronoun stands for, or else a name that opens the statement."""
    opening = [
        doc.text[name.start : name.end]
        for name in statement.names
        if name.kind in ("person", "animal") or name.start == statement.start
    ]
    return fold(next(iter([*wording.about, *opening]), "other"))[:_LONGEST_NAME]


def _timing(doc: Doc, statement: Statement, at: datetime) -> Timing:
    marked = [
        Marked(
            each.start - statement.start,
            each.end - statement.start,
            Tense(each.direction),
            doc.multilingual,
        )
        for each in statement.times
    ]
    tenses = Tenses(marked, _TENSE_OF_FORM.get(statement.form, Tense.UNKNOWN))
    words = doc.text[statement.start : statement.end]
    return date_statement(words, at, None if doc.foreign else tenses)
