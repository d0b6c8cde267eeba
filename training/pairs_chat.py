"""Statements from real chat, where one very seldom replaces another.

They teach the pair head what a change does not look like. Knowledge-update histories, which hold
real changes, are left out for measuring.
"""

import csv
import json
import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.datasets import open_text, read_histories
from training.pairs_data import COEXISTS, NO_CHANGE, Pair, Statement
from winnowed.config import DEFAULT_ENCODER, load_settings
from winnowed.domain.findings import Candidate
from winnowed.domain.messages import Message
from winnowed.models.encoder import load_encoder
from winnowed.write.extraction.extractor import Extractor
from winnowed.write.extraction.gate import gate_for
from winnowed.write.reconcile.claims.attributes import Holds
from winnowed.write.reconcile.claims.cues import Cue
from winnowed.write.reconcile.judge.readings import Reading
from winnowed.write.reconcile.judge.verdicts import may_bear

EVERY = 5
"""One history in so many is read."""
PERSONA_CHATS = 300
LIFE = 400
"""How many statements of different sessions are taken for one person's."""
NEAREST = 3
MARK = "t"
AT = datetime(2024, 1, 1, tzinfo=UTC)


def read_talk(longmemeval: Path, persona_chat: Path, cache: Path | None) -> list[list[str]]:
    """What the extractor keeps from each session."""
    if cache and cache.exists():
        return json.loads(cache.read_text(encoding="utf-8"))
    settings = load_settings()
    encoder = load_encoder(DEFAULT_ENCODER, cache=settings.model_cache, threads=settings.threads)
    extractor = Extractor(encoder, gate_for(encoder.name), settings.threshold)
    talk = []
    for turns in dict.fromkeys((*_longmemeval(longmemeval), *_persona_chat(persona_chat))):
        found = extractor.findings([_message(*each) for each in enumerate(turns)], {})
        talk.append([each.statement for each in found if isinstance(each, Candidate)])
    if cache:
        cache.write_text(json.dumps(talk), encoding="utf-8")
    return talk


def _message(position: int, text: str) -> Message:
    key = str(position)
    return Message(
        key=key,
        id=key,
        session_id="s",
        position=position,
        role="user",
        text=text,
        at=AT,
        owner=True,
    )


def _longmemeval(path: Path) -> Iterator[tuple[str, ...]]:
    for history in read_histories(path, every=EVERY):
        if history.questions[0].category != "knowledge-update":
            for session in history.sessions:
                if not session.origin.startswith(("sharegpt", "ultrachat")):
                    yield tuple(m["content"] for m in session.messages if m["role"] == "user")


def _persona_chat(path: Path) -> Iterator[tuple[str, ...]]:
    with open_text(path) as file:
        for row in islice(csv.DictReader(file), PERSONA_CHATS):
            lines = [
                line.partition(": ") for line in row["Best Generated Conversation"].split("\n")
            ]
            for speaker in ("User 1", "User 2"):
                yield tuple(text for name, _, text in lines if name == speaker and text)


def as_statements(talk: Sequence[Sequence[str]], first_group: int) -> list[Statement]:
    return [
        Statement(text, "other", MARK, group, False)
        for group, session in enumerate(talk, first_group)
        for text in dict.fromkeys(session)
    ]


def talk_pairs(readings: dict[Statement, Reading], chance: random.Random) -> Iterator[Pair]:
    """Each statement with earlier ones of its session, and with its likes in other sessions."""
    said = list(readings)
    for at, new in enumerate(said):
        earlier = [old for old in said[max(0, at - 12) : at] if old.scenario == new.scenario]
        yield from (Pair(old, new, NO_CHANGE) for old in earlier if _is_safe(readings, old, new))
    chance.shuffle(said)
    for start in range(0, len(said), LIFE):
        life = said[start : start + LIFE]
        for new in life:
            terms = readings[new].claim.terms
            shares = [len(terms & readings[old].claim.terms) + chance.random() for old in life]
            alike = [life[at] for at in np.argsort(shares)[-NEAREST - 1 :]]
            for old in (*alike, *chance.sample(life, min(NEAREST, len(life)))):
                if old.scenario != new.scenario and _is_safe(readings, old, new):
                    is_close = 2 * len(terms & readings[old].claim.terms) > len(terms)
                    yield Pair(old, new, NO_CHANGE if is_close else COEXISTS)


def _is_safe(readings: dict[Statement, Reading], old: Statement, new: Statement) -> bool:
    """False where they may really clash: two people each give their age, or one corrects."""
    first, second = readings[old], readings[new]
    if not may_bear(first, second):
        return False
    if old.scenario == new.scenario:
        return Cue.FIX not in second.claim.cues
    common = len(first.claim.terms & second.claim.terms)
    is_close = 3 * common > len(first.claim.terms | second.claim.terms)
    if first.attribute != second.attribute:
        return True
    one, other = first.claim, second.claim
    if first.holds in (Holds.ONE, Holds.ONE_EACH):
        named = one.terms & first.naming_terms and other.terms & first.naming_terms
        valued = (one.names and other.names) or (one.numbers and other.numbers)
        return not (is_close or one.values.keys() & other.values.keys() or (named and valued))
    return not (is_close and one.quantities.keys() & other.quantities.keys())
