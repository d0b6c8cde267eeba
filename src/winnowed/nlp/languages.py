"""Which model a text goes to, and fetching the one for languages other than English."""

import logging
import threading
import time
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from winnowed import forks, locks
from winnowed.config import OWN_ENCODER, Settings
from winnowed.errors import ModelError
from winnowed.nlp import judge, polyglot, polyglot_judge
from winnowed.nlp.deberta import load_model
from winnowed.nlp.encoders import encoder_named
from winnowed.nlp.inference import entailment
from winnowed.nlp.judge import Judge, Judgement
from winnowed.nlp.runtime.encoder import Encoder, Encoding
from winnowed.nlp.runtime.files import files_of, variant_of
from winnowed.nlp.runtime.loading import once

RETRY_SECONDS = 600
_LIKELY, _SURE = 0.5, 0.9
_FEWEST_BYTES, _TELLING_CHARS = 10, 300
"""A stray "gracias" is no reason to load a model."""
log = logging.getLogger(__name__)


def _is_in_words(text: str) -> bool:
    """Emoji and ruled lines are as strange to the English model as another language is."""
    symbols = sum(unicodedata.category(each).startswith("S") for each in text)
    return sum(map(str.isalpha, text)) > symbols


class _Supply:
    """The multilingual model in one process."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.is_loaded, self._not_before = False, 0.0
        self._lose_thread()
        forks.in_child(self, _Supply._lose_thread)

    def _lose_thread(self) -> None:
        self._fetching = threading.Lock()
        """One fetch at a time. `_fetch` releases it, on whichever thread that runs."""

    def is_on_disk(self) -> bool:
        base, cache = self._settings.multilingual_base, self._settings.model_cache
        return files_of(base, cache, variant_of(polyglot.CUTS)).folder.is_dir()

    def load(self) -> None:
        polyglot.base_encoder(self._settings)
        polyglot_judge.load_model(self._settings)
        self.is_loaded = True

    def fetch(self, *, wait: bool, then: Callable[[], None]) -> None:
        locks.require_none()
        if time.monotonic() < self._not_before or not self._fetching.acquire(blocking=wait):
            return
        if wait:
            self._fetch(then)
        else:
            threading.Thread(
                target=self._fetch, args=[then], name="winnowed-fetch", daemon=True
            ).start()

    def _fetch(self, then: Callable[[], None]) -> None:
        try:
            if not self.is_loaded:
                log.warning("Fetching the model for other languages, once: about 480 MB.")
                self.load()
            then()
        except ModelError as error:
            self._not_before = time.monotonic() + RETRY_SECONDS
            log.warning("Text in other languages is kept as it is, and read later. %s", error)
        finally:
            self._fetching.release()


class Languages:
    """For one piece of work. `look_again` is called when text that waits may be readable."""

    def __init__(self, settings: Settings, look_again: Callable[[], None] = lambda: None) -> None:
        self._settings, self.look_again = settings, look_again
        key = ("supply", settings.multilingual_base, settings.model_cache, settings.threads)
        self._supply = once(key, lambda: _Supply(settings))
        self._chances: dict[str, float] = {}
        self.met_unread = False
        """Whether some text surely needed the multilingual model, and went without."""

    def is_at_hand(self) -> bool:
        is_allowed = self._settings.multilingual != "never"
        return is_allowed and (self._supply.is_loaded or self._supply.is_on_disk())

    def load(self) -> None:
        """If it is on this machine, or is wanted ahead."""
        if self.is_at_hand() or self._settings.multilingual == "ahead":
            self._supply.load()

    def fetch(self) -> bool:
        """On a real use of another language. Whether the text can now be read."""
        if not self.met_unread or self._settings.multilingual == "never":
            return False
        self._supply.fetch(wait=self._waits, then=self.look_again)
        self.met_unread = not (self._waits and self._supply.is_loaded)
        return not self.met_unread

    def fetch_ahead(self) -> None:
        if not self.is_at_hand():
            self._supply.fetch(wait=self._waits, then=self.look_again)

    @property
    def _waits(self) -> bool:
        return self._settings.wait_for_multilingual is not False

    def routed(self, encoder: Encoder) -> Encoder:
        """Only an encoder with our trunk can tell the language, and shares the other's space."""
        return encoder.routed(self._route) if encoder.has_trunk else encoder

    def _route(self, text: str, english: Encoding, is_query: bool) -> Encoding:
        if not self._counts(text, polyglot.foreign_chance(english)):
            return english
        if not self.is_at_hand():
            self.met_unread = True
            return replace(english, language="unread")
        self._supply.load()
        (own,) = polyglot.base_encoder(self._settings).encode([text])
        return polyglot.carried_over(own, english.centre, is_query)

    def _counts(self, text: str, chance: float) -> bool:
        if chance <= _LIKELY or not _is_in_words(text[:_TELLING_CHARS]):
            return False
        if self._supply.is_loaded and self._settings.multilingual != "never":
            return True
        return (
            chance > _SURE and len(text[:_FEWEST_BYTES].encode(errors="replace")) >= _FEWEST_BYTES
        )

    def is_foreign(self, text: str) -> bool:
        self._tell_languages([text])
        return self._counts(text, self._chances[text])

    def _tell_languages(self, texts: Iterable[str]) -> None:
        if new := [text for text in dict.fromkeys(texts) if text not in self._chances]:
            encoder = encoder_named(OWN_ENCODER, self._settings)
            read = encoder.encode_trunk([text[:_TELLING_CHARS] for text in new])
            self._chances.update(zip(new, map(polyglot.foreign_chance, read), strict=True))

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """Each pair by the judge that knows its language. With none, the two coexist."""
        self._tell_languages(text for pair in pairs for text in pair)
        foreign = [pair for pair in pairs if any(map(self.is_foreign, pair))]
        english = [pair for pair in pairs if pair not in foreign]
        found = dict.fromkeys(foreign, judge.UNREAD)
        if foreign and self.is_at_hand():
            judged = Judge(polyglot_judge.load_model(self._settings)).judge(foreign)
            found = {p: replace(j, is_foreign=True) for p, j in zip(foreign, judged, strict=True)}
        if english:
            judged = Judge(load_model(self._settings, judge.WEIGHTS)).judge(english)
            found |= zip(english, judged, strict=True)
        return [found[pair] for pair in pairs]

    def follows(self, evidence: str, claim: str) -> float:
        """The model of inference knows only English, so in another language nothing follows."""
        if self.is_foreign(evidence) or self.is_foreign(claim):
            return 0.0
        return entailment(load_model(self._settings, None), evidence, claim)
