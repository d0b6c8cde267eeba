"""Batches for the reader. One life is one batch, so that its statements meet."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

import numpy as np

from training.corpus import clauses, scenarios
from training.corpus.lives import favouring, lives
from training.corpus.memora import memora
from training.corpus.records import Life, Link, Stretch, Turn
from training.hearing import alone
from training.judge.pairs import told
from training.reader.targets import UNKNOWN, Example, example
from winnowed.nlp import scene
from winnowed.nlp.runtime.encoder import Encoder, Encoding

_BATCH_TOKENS = 700
_LONGEST_CHARS = 900
_UNREAD = ("s", "call", "result")
_FOREIGN = clauses.OTHER_LANGUAGES
Batch = list[Example]


class Maker:
    """Makes examples, and keeps each text's vectors for the next time."""

    def __init__(self, encoder: Encoder, chance: random.Random, *, multilingual: bool) -> None:
        self._encoder, self._chance, self.multilingual = encoder, chance, multilingual
        self._seen: dict[str, Encoding] = {}

    def _encoding(self, turn: Turn) -> Encoding:
        """The encoder's last layers are run only for turns that have a statement."""
        is_needed = self.multilingual or any(each.label == "keep" for each in turn.stretches)
        found = self._seen.get(turn.text)
        if found is None or (is_needed and found.tokens is found.trunk):
            encode = self._encoder.encode if is_needed else self._encoder.encode_trunk
            (made,) = encode([turn.text[: 2 * _LONGEST_CHARS]])
            trunk = made.trunk.astype(np.float16)
            tokens = made.tokens.astype(np.float16) if is_needed else trunk
            found = self._seen[turn.text] = replace(made, tokens=tokens, trunk=trunk)
        return found

    def _shown(self, turn: Turn, lower: bool) -> scene.Turn:
        text, encoding = turn.text, self._encoding(turn)
        voice = {"u": "user", "a": "assistant"}.get(turn.speaker, "person")
        lower &= voice != "assistant" and len(text.lower()) == len(text)
        return scene.turn_of(text.lower() if lower else text, voice, turn.speaker, encoding)

    def examples(self, talk: Sequence[Turn], weight: float = 1.0, **labels: bool) -> Batch:
        lower = self._chance.random() < 0.15
        # Seeing fewer turns costs less, and teaches what to do when an antecedent is out of sight.
        refers = any(mark.target for each in talk[-1].stretches for mark in each.marks)
        seen = self._chance.choice(
            [0, *[scene.TURNS_SEEN] * 11] if refers else [0, 1, 1, 2, 2, scene.TURNS_SEEN]
        )
        seen = max(
            seen, talk[-1].speaker == "a" or any(s.label == "quote" for s in talk[-1].stretches) * 3
        )
        *earlier, turn = (self._shown(each, lower) for each in talk[-1 - seen :])
        made = [example(each, talk, **labels) for each in scene.scenes(turn, earlier)[:2]]
        for each, first in zip(made, (0, len(made[0].labels)) if made else (), strict=False):
            for target in each.stretches:
                if target.keeps:
                    rows = turn.meanings[first + target.rows.start : first + target.rows.stop]
                    target.meaning = scene.meaning_of(rows, turn.centre)
        return [replace(each, weight=weight) for each in made]

    def of_life(self, life: Life) -> Batch:
        """The assistant is read only after a request to act, and now and then for contrast."""
        batch = []
        for session in life.sessions:
            talk = [Turn("a", "") if each.speaker in _UNREAD else each for each in session.turns]
            for at, turn in enumerate(talk):
                asked = at and any(each.label == "act" for each in talk[at - 1].stretches)
                if turn.speaker != "a" or asked or turn.stretches or self._chance.random() < 0.1:
                    foreign = life.kind == "language" and not self.multilingual
                    batch += self.examples(talk[: at + 1], full=True, foreign=foreign)
        if self.multilingual and life.kind != "language":
            gists = {each.stretch.id: each.gist for each in told(life)}
            for target in (t for each in batch for t in each.stretches if t.source):
                target.topic = (
                    topic if (topic := alone(gists[target.source.id]).topic).any() else None
                )
        return batch

    def of_talks(self, draw: Callable[[], Batch]) -> Batch:
        batch: Batch = []
        while sum(len(each.labels) for each in batch) < _BATCH_TOKENS:
            batch += draw()
        return batch


def _cycle(items: Sequence, chance: random.Random) -> Iterator:
    while True:
        yield from chance.sample(items, len(items))


def _joined(first: Turn, second: Turn, glue: str) -> Turn:
    shift = len(first.text) + len(glue)
    moved = (replace(s, start=s.start + shift, end=s.end + shift) for s in second.stretches)
    return Turn("u", first.text + glue + second.text, (*first.stretches, *moved))


def batches(
    maker: Maker, data: Path, memora_folder: Path, favoured: Sequence[str]
) -> Iterator[Batch]:
    chance = random.Random(0)
    own = [*clauses.written(), *chance.sample(list(clauses.templated()), 2500)]
    own += [
        ("persona", each) for each in clauses.persona_chat(data / "synthetic-persona-chat.csv.xz")
    ][:1500]
    public = [
        talk
        for talk in clauses.longmemeval(data / "longmemeval-s-dev.jsonl.xz")
        if len(talk[-1].text) < _LONGEST_CHARS
    ]
    chatter = [
        turn
        for life in lives()
        if life.kind == "personal"
        for s in life.sessions
        for turn in s.turns
    ]
    chatter = [turn for turn in chatter if turn.speaker == "u"]
    plain = [
        talk[0]
        for kind, talk in own
        if len(talk) == 1
        and kind not in _FOREIGN
        and talk[0].text[-1] in ".?!"
        and talk[0].text.isascii()
        and all(each.label in ("keep", "hi", "ask", "do", "now") for each in talk[0].stretches)
    ]
    idle = [turn for turn in plain if all(each.label != "keep" for each in turn.stretches)]
    idle = [turn for turn in idle if len(turn.text) < 50]
    next_own, next_public = _cycle(own, chance), _cycle(public, chance)
    next_life = _cycle(favouring(lives(), favoured), chance)
    tastes = list(memora(memora_folder))
    next_scenario = _cycle(scenarios.read_scenarios(scenarios.DATA), chance)

    def of_own() -> Batch:
        kind, talk = next(next_own)
        foreign = (
            kind in _FOREIGN or sum(each > "ɏ" and each.isalpha() for each in talk[-1].text) > 2
        )
        if kind == "directives" and not foreign and not talk[-1].text.isascii():
            foreign = True
        if len(talk) == 1 and not foreign and chance.random() < 0.15:
            talk = [_joined(chance.choice(plain), talk[0], chance.choice("   \n"))]
        if len(talk) == 1 and not foreign and chance.random() < 0.03:
            # What follows a long run of idle words is still the speaker's own.
            filler = (
                [chance.choice(idle)] * 20 if chance.random() < 0.5 else chance.sample(idle, 12)
            )
            talk = [_joined(reduce(partial(_joined, glue=" "), filler), talk[0], "\n\n")]
        if len(talk) == 1 and chance.random() < 0.25:
            talk = [chance.choice(chatter), *talk]
        if kind in ("personal", "persona", *_FOREIGN) and len(talk) == 1 and chance.random() < 0.2:
            talk = [replace(talk[0], speaker="A")]
        return maker.examples(talk, full=False, foreign=foreign and not maker.multilingual)

    def of_public() -> Batch:
        talk = next(next_public)
        return maker.examples(talk, full=False, pointed=True)

    def of_scenario() -> Batch:
        scenario = next(next_scenario)
        batch, first = [], 1000 * (scenario.first.scenario + 1)
        for number, each in enumerate([scenario.first, *scenario.later]):
            links = (Link("related", first),) if each.mark in "drcex" else ()
            label = "keep" if each.mark in ">drcex" else "unknown"
            stretch = Stretch(label, 0, len(each.text), first + number, links=links)
            if label == "keep" and each.text.isascii():
                batch += maker.examples([Turn("u", each.text, (stretch,))], 0.4, full=False)
        for made in batch:
            made.classes["opens"][:] = made.classes["closes"][:] = UNKNOWN
            for target in made.stretches:
                target.traits[:] = -1
        return batch

    def of_memora() -> Batch:
        life = chance.choice(tastes)
        by_id = {
            s.id: (talk.turns, at)
            for talk in life.sessions
            for at, turn in enumerate(talk.turns)
            for s in turn.stretches
            if s.id
        }
        chosen = chance.sample(sorted(by_id), 11)
        linked = (
            link.target for n in chosen for link in by_id[n][0][by_id[n][1]].stretches[-1].links
        )
        places = [by_id[each] for each in {*chosen, *linked}]
        for session in chance.sample(life.sessions, 22):
            at = chance.randrange(len(session.turns))
            if session.turns[at].speaker == "u" and not session.turns[at].stretches:
                places.append((session.turns, at))
        return [
            made
            for turns, at in places
            for made in maker.examples(turns[max(at - 1, 0) : at + 1], 0.6, full=True)
        ]

    makers = {
        lambda: maker.of_life(next(next_life)): 60,
        lambda: maker.of_talks(of_own): 15,
        lambda: maker.of_talks(of_public): 18,
        lambda: maker.of_talks(of_scenario): 4,
        of_memora: 3,
    }
    if maker.multilingual:
        next_tongue = _cycle(lives(foreign=True), chance)
        lines = [talk for kind, talk in own if kind in _FOREIGN]
        unknown = clauses.unknown_languages()

        def of_other_languages() -> Batch:
            if chance.random() < 0.15:
                return maker.examples([Turn("u", chance.choice(unknown))], full=False, foreign=True)
            return maker.examples(chance.choice(lines), full=False)

        makers[lambda: maker.of_life(next(next_tongue))] = 25
        makers[lambda: maker.of_talks(of_other_languages)] = 4
    while True:
        yield chance.choices(list(makers), list(makers.values()))[0]()
