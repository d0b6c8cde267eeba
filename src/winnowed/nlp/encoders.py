"""The encoder of a given name: our own, or any BERT from the hub or a folder."""

from functools import cache, partial

from winnowed.config import OWN_ENCODER, Settings
from winnowed.nlp.runtime.encoder import Encoder, load_encoder
from winnowed.nlp.runtime.files import Student
from winnowed.nlp.weights import FOLDER, load_weights, version_of


def encoder_named(name: str, settings: Settings) -> Encoder:
    student = _student(settings.encoder_base) if name == OWN_ENCODER else None
    return load_encoder(name, cache=settings.model_cache, threads=settings.threads, student=student)


@cache
def _student(base: str) -> Student:
    trained = FOLDER / "encoder.safetensors"
    return Student(base, version_of(trained), partial(load_weights, trained, layers=True))
