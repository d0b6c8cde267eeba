"""Forgetting any one thing takes all of it and nothing else, in a store made to confuse it."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.backends import new_database
from tests.helpers import assistant, files_holding, user
from winnowed import Brain

START = datetime(2026, 1, 5, tzinfo=UTC)
# A name, the form that introduces its bearer, and a shorter one.
PEOPLE = [
    ("Will", "My brother Will", "Will"),
    ("May", "My aunt May", "May"),
    ("Mark", "My manager Mark", "Mark"),
    ("Felix Okoro", "My accountant Felix Okoro", "Mr. Okoro"),
    ("Sam Patel", "My dentist Sam Patel", "Dr. Patel"),
    ("Victor Crane", "My landlord Victor Crane", "Victor"),
    ("Zoë Müllerová", "My friend Zoë Müllerová", "Zoe Mullerova"),
]
BYSTANDERS = [
    "I will have surgery at {}.",
    "I may be allergic to {}.",
    "I mark essays for {} College.",
    "My son Felix swims at {}.",
    "My nephew Sam collects {} stamps.",
    "I drive a crane for {}.",
    "I like teaching at {}.",
]
DEEDS = ["owns a boat called {}", "wrote a novel called {}", "has a parrot named {}"]
SHARED = ["Thank you!", "continue", "Let me know what you think."]
MARKS = st.tuples(
    *map(st.sampled_from, (["Qu", "Zh", "Vr", "Xy"], ["ombl", "arnd", "ilch", "usk"]))
)
FILES_HOLDING = """
    SELECT relname FROM pg_class
    WHERE position(%s IN pg_read_binary_file(pg_relation_filepath(oid))) > 0
"""


@dataclass
class Thing:
    """One session or document. Its `marks` are words that are in nothing else."""

    marks: list[str]
    said: list[str]
    name: str | None = None
    project: str | None = None
    shared: list[str] = field(default_factory=list)


@st.composite
def lives(draw):
    stem = "".join(draw(MARKS))
    marks = (f"{stem}{a}{b}ex" for a in "aeiou" for b in "bdgkmnprstv")
    things = []
    for name, whole, short in draw(
        st.lists(st.sampled_from(PEOPLE), min_size=3, max_size=4, unique=True)
    ):
        own, deeds = [next(marks), next(marks)], draw(st.permutations(DEEDS))
        said = [
            f"{who} {deed.format(mark)}."
            for who, deed, mark in zip((whole, short), deeds, own, strict=False)
        ]
        things.append(Thing(own, said, name))
    for form in BYSTANDERS:
        things.append(Thing([mark := next(marks)], [form.format(mark)]))
    for thing in things:
        thing.project = draw(st.sampled_from([None, "kiln"]))
        thing.shared = draw(st.lists(st.sampled_from(SHARED), max_size=2, unique=True))
    return draw(st.permutations(things)), next(marks)


def fill(brain, things, mark):
    for number, thing in enumerate(things):
        turns = [
            *map(user, thing.said),
            assistant(f"{thing.marks[0]}, noted."),
            *map(user, thing.shared),
        ]
        brain.scoped(project=thing.project).extract(
            turns,
            session_id=f"s{number}",
            at=START + timedelta(days=number),
            metadata={"n": number},
        )
        brain.reflect(f"s{number}")
    text = f"The {mark} service will be discontinued in May. I like teaching. {' '.join(SHARED)}"
    return brain.ingest(text, name="terms.txt").document


def records(brain, things, document):
    """All that a caller can read of each thing, and whether recall finds it."""
    held = {}
    for number, thing in enumerate(things):
        session = f"s{number}"
        hits = [hit.id for mark in thing.marks for hit in brain.recall(mark) if mark in hit.text]
        held[session] = (
            brain.transcript(session),
            list(brain.memories(None, session_id=session)),
            brain.decisions(session_id=session),
            sorted(hits),
        )
    return held | {"document": (brain.documents(), [brain.chunks(d.id) for d in brain.documents()])}


@contextmanager
def on_sqlite():
    with TemporaryDirectory() as folder:
        yield folder, lambda word: files_holding(Path(folder), word)


@contextmanager
def on_postgres():
    import psycopg

    with new_database() as url, psycopg.connect(url, autocommit=True) as sql:

        def holding(word):
            sql.execute("CHECKPOINT")
            spellings = (each.encode() for each in (word, word.lower()))
            return [name for each in spellings for name in sql.execute(FILES_HOLDING, [each])]

        yield url, holding


@pytest.mark.parametrize("new_store", [on_sqlite, on_postgres])
@settings(max_examples=3, phases=[Phase.generate])
@given(life=lives(), data=st.data())
def test_forgetting_one_thing_takes_all_of_it_and_nothing_else(new_store, life, data):
    things, mark = life
    with new_store() as (target, holding):
        with Brain(target) as brain:
            document = fill(brain, things, mark)
            before = records(brain, things, document)
            assert all(hits for *_, hits in before.values()) and holding(mark)
        left, gone = dict(enumerate(things)), set()
        for how in data.draw(st.permutations(["entity", "memory", "session", "document"])):
            choices = [n for n, thing in left.items() if thing.name or how != "entity"]
            with Brain(target) as brain:
                if how == "document":
                    brain.forget(document.id)
                    words, key = [mark], "document"
                else:
                    number = data.draw(st.sampled_from(choices))
                    words, key = forget(brain, how, f"s{number}", left.pop(number)), f"s{number}"
                gone.add(key)
                after = records(brain, things, document)
                assert brain.doctor(repair=False).ok
            for key in after.keys() - gone:
                assert after[key] == before[key]
            assert {word: holding(word) for word in words} == {word: [] for word in words}


def forget(brain, how, session, thing):
    """Returns the words that must now be gone."""
    if how == "entity":
        brain.forget(entity=thing.name)
        return [*thing.marks, *(word for word in thing.name.split()[1:] if word != "Crane")]
    found = [each for each in brain.memories(None) if thing.marks[0] in each.text]
    if how == "memory" and found:
        for memory in found:
            brain.forget(memory.id)
        return thing.marks[:1]
    brain.forget(session_id=session)
    return thing.marks
