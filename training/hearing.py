"""What the shipped reader makes of labelled talk, for the models that are fitted after it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

from training.corpus.records import Life, Stretch, Turn
from winnowed.config import DEFAULT_ENCODER, GATE_THRESHOLDS, load_settings
from winnowed.domain.findings import Candidate
from winnowed.nlp import polyglot, scene
from winnowed.nlp.encoders import encoder_named
from winnowed.nlp.reader import Reader, load_reader
from winnowed.nlp.runtime.encoder import Encoder, Vector
from winnowed.nlp.wording import Said, Wording, word
from winnowed.write.extraction.candidates import candidate_of

_ANY_TIME = datetime(2026, 1, 1, tzinfo=UTC)
_NOT_PEOPLE = ("a", "s", "call", "result")


@dataclass(frozen=True, slots=True, eq=False)
class Heard:
    candidate: Candidate
    place: tuple[int, int]
    """Its session and turn."""
    span: tuple[int, int]
    labelled: tuple[Stretch, ...]
    """The labelled statements that it mostly overlaps."""


@cache
def models() -> tuple[Encoder, Reader]:
    settings = load_settings(threads=1)
    encoder = encoder_named(settings.encoder or DEFAULT_ENCODER, settings)
    return encoder, load_reader(cache=settings.model_cache, threads=1)


@cache
def multilingual_encoder() -> Encoder:
    """It takes every text for one in another language, and has no need of the English layers."""
    settings = load_settings(threads=1)
    base, centre = polyglot.base_encoder(settings), models()[0].centre
    return base.routed(lambda _, own, is_query: polyglot.carried_over(own, centre, is_query))


@cache
def multilingual_vector(text: str) -> Vector:
    return polyglot.base_encoder(load_settings(threads=1)).encode([text])[0].pool()


@cache
def alone(text: str) -> Candidate:
    """A text read as one statement."""
    encoder, reader = models()
    (encoding,) = encoder.encode([text])
    (doc,) = reader.read_whole([scene.turn_of(text, "user", None, encoding)])
    return candidate_of(
        doc, doc.statements[0], Wording(text, text), encoding.pool(), _ANY_TIME, None
    )


def heard(life: Life, *, multilingual: bool = False) -> Iterator[Heard]:
    encoder, reader = models()
    encoder = multilingual_encoder() if multilingual else encoder
    for number, session in enumerate(life.sessions):
        shown, said = list[scene.Turn](), list[Turn]()
        for at, turn in enumerate(session.turns):
            if turn.speaker in _NOT_PEOPLE[1:]:
                continue
            (encoding,) = encoder.encode([turn.text])
            voice = {"u": "user", "a": "assistant"}.get(turn.speaker, "person")
            shown.append(scene.turn_of(turn.text, voice, turn.speaker, encoding))
            said.append(turn)
            if voice == "assistant" and not turn.stretches:
                continue
            (doc,) = reader.read([shown], GATE_THRESHOLDS["general"])
            speaker = turn.speaker if voice == "person" else None
            for each in doc.statements:
                wording = word(each, [Said(earlier.text) for earlier in reversed(said)])
                vector = encoding.pool(each.start, each.end)
                candidate = candidate_of(doc, each, wording, vector, _ANY_TIME, speaker)
                labelled = (s for s in turn.stretches if s.id and _overlap(s, each.start, each.end))
                yield Heard(candidate, (number, at), (each.start, each.end), tuple(labelled))


def _overlap(stretch: Stretch, start: int, end: int) -> bool:
    shared = min(stretch.end, end) - max(stretch.start, start)
    return 2 * shared > min(stretch.end - stretch.start, end - start)
