"""Text to vectors. One pass gives a vector for each token, and any span is pooled from those."""

import copy
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise, repeat
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from winnowed.config import DEFAULT_ENCODER
from winnowed.domain.findings import Vector
from winnowed.errors import ModelError
from winnowed.nlp.runtime.files import ModelFiles, Student, model_files
from winnowed.nlp.runtime.loading import once
from winnowed.nlp.runtime.network import Network

__all__ = ["Encoder", "Encoding", "Vector", "load_encoder", "unit"]

Language = Literal["english", "foreign", "unread"]
"""Text in another language is `unread` where only the English model has encoded it."""

_WINDOW = 256
_ENGLISH_VOCABULARY = 60_000
# Longer runs without a space are tokenised in pieces, which keeps the cost linear.
_WORD = re.compile(r"\S{1,100}")
# Sentences with nothing in common, which show where a model puts text that is about anything.
_UNRELATED = (
    "I moved to a new city last week.",
    "The build fails on large files.",
    "What should we cook for dinner?",
    "Her brother plays the violin.",
    "Prices rose by three percent.",
    "Thanks, that sounds great!",
    "The doctor changed my medicine.",
    "We walked along the river in the rain.",
    "Our team meets every Monday.",
    "He is reading a history of Rome.",
    "The cat sleeps on the sofa.",
    "Please book a flight and a hotel.",
)


@dataclass(frozen=True, slots=True, eq=False)
class Encoding:
    """The token vectors of one text. They do not depend on what it was encoded with."""

    tokens: NDArray[np.float32]
    offsets: NDArray[np.int32]
    frame: Vector
    """The sum of the vectors of the tokens that the model needs around the text."""
    centre: Vector
    """The encoder's `centre`."""
    token_weight: float = 1.0
    """Small for a model that was trained to put the meaning in its first token."""
    trunk: NDArray[np.float32] | None = None
    """The token vectors that the reader starts from, if this model gives them on its way."""
    language: Language = "english"

    def pool(self, start: int = 0, end: int | None = None) -> Vector:
        """The unit vector of a span of characters; of the whole text, the model's embedding."""
        first = int(self.offsets[:, 1].searchsorted(start, "right"))
        last = len(self.tokens) if end is None else int(self.offsets[:, 0].searchsorted(end))
        if last <= first:
            return unit(self.frame)
        share = (last - first) / len(self.tokens)
        return unit(self.tokens[first:last].sum(axis=0) * self.token_weight + self.frame * share)

    def words(self, spans: Sequence[tuple[int, int]]) -> NDArray[np.float32]:
        """A row for each span: its meaning in context, less what all words have in common."""
        if not spans or not len(self.tokens):
            return np.zeros((len(spans), len(self.centre)), np.float32)
        bounds: NDArray[np.intp] = np.array(spans)
        first = self.offsets[:, 1].searchsorted(bounds[:, 0], "right")
        last = self.offsets[:, 0].searchsorted(bounds[:, 1])
        sums: NDArray[np.float32] = self.tokens[np.minimum(first, len(self.tokens) - 1)]
        for word in np.flatnonzero(last - first > 1):
            sums[word] = self.tokens[first[word] : last[word]].sum(axis=0)
        sums /= np.sqrt(np.einsum("ij,ij->i", sums, sums))[:, None] + 1e-12
        return sums - self.centre


def unit(vector: Vector) -> Vector:
    scaled: Vector = vector / np.float32(max(float(vector @ vector) ** 0.5, 1e-12))
    return scaled


class _Arriving(Mapping[str, Encoding]):
    """Encodings that are still being made. Asking for one waits for it."""

    def __init__(self, keys: Collection[str], encodings: Iterator[Encoding]) -> None:
        self._keys = keys
        self._coming = zip(keys, encodings, strict=True)
        self._arrived: dict[str, Encoding] = {}

    def __getitem__(self, key: str) -> Encoding:
        while key in self._keys and key not in self._arrived:
            self._arrived.update([next(self._coming)])
        return self._arrived[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


Route = Callable[[str, Encoding, bool], Encoding]
"""From a text, its encoding and whether it is a query, to the encoding that is to be used."""


class Encoder:
    def __init__(self, name: str, network: Network) -> None:
        if network.config["scores_pairs"]:
            raise ModelError(f"{name} is a reranker, not an encoder. Try {DEFAULT_ENCODER}.")
        self.name = name
        self.dimensions: int = network.config["hidden_size"]
        self.centre: Vector = np.array(network.config.get("centre", ()), np.float32)
        """The mean direction of tokens. Some models put all text in a narrow cone around it."""
        self.unrelated: float = network.config.get("unrelated", 0.0)
        """The usual cosine between a query and a text that has nothing to do with it."""
        self.multilingual: bool = network.config.get("vocab_size", 0) > _ENGLISH_VOCABULARY
        self.has_trunk: bool = network.config["stages"] > 1
        self.network = network
        self._trunk: int = network.config["stages"] - 2
        self._pools_first: bool = network.config["pools_first_token"]
        self._window = min(_WINDOW, network.config["max_position_embeddings"] - 8)
        prefixed = re.search(r"(?:^|[-_])e5-", Path(name).name.lower()) is not None
        self._passage = [network.first, *network.ids("passage:" if prefixed else "")]
        self._query = [network.first, *network.ids("query:" if prefixed else "")]
        self._pieces = lru_cache(maxsize=1 << 15)(self._split_word)
        self._route: Route | None = None

    def routed(self, route: Route) -> "Encoder":
        """The same model, with every encoding passed through `route`."""
        other = copy.copy(self)
        other._route = route
        return other

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        """Encode texts that are to be stored. A long one is read window by window, to its end."""
        return list(self._encode(texts, self._passage))

    def start_encoding(self, texts: Mapping[str, str]) -> Mapping[str, Encoding]:
        """`encode` by key, returning at once, so that the caller can work on the first results."""
        return _Arriving(texts.keys(), self._encode(list(texts.values()), self._passage))

    def encode_trunk(self, texts: Sequence[str]) -> list[Encoding]:
        """For texts that only the reader needs, at less cost. Only `trunk` has a meaning."""
        return list(self._encode(texts, self._passage, stages=-1))

    def encode_query(self, text: str) -> Vector:
        return self.read_query(text).pool()

    def read_query(self, text: str) -> Encoding:
        """A query with its token vectors."""
        return next(self._encode([text], self._query))

    def _encode(
        self, texts: Sequence[str], prefix: list[int], stages: int | None = None
    ) -> Iterator[Encoding]:
        tokenised = [self._tokenise(text) for text in texts]
        windows = [self._windows(ids, offsets) for ids, offsets in tokenised]
        framed = [[*prefix, *ids, self.network.separator] for each in windows for ids in each]
        outputs = self.network.run([(ids, len(ids)) for ids in framed], stages)
        encodings = (
            self._join([next(outputs) for _ in each], offsets, len(prefix))
            for each, (_, offsets) in zip(windows, tokenised, strict=True)
        )
        if self._route is None:
            return encodings
        return map(self._route, texts, encodings, repeat(prefix is self._query))

    def _join(self, windows: list[list[Vector]], offsets: NDArray[np.int32], lead: int) -> Encoding:
        outputs = [stages[-1] for stages in windows]
        tokens = np.concatenate([output[lead:-1] for output in outputs])
        if self._pools_first:
            firsts = np.sum([output[0] for output in outputs], axis=0)
            return Encoding(
                tokens, offsets, firsts, self.centre, 0.25 * len(outputs) / max(len(tokens), 1)
            )
        frame = np.sum([output[:lead].sum(axis=0) + output[-1] for output in outputs], axis=0)
        trunk = (
            np.concatenate([each[self._trunk][lead:-1] for each in windows])
            if self.has_trunk
            else None
        )
        return Encoding(tokens, offsets, frame, self.centre, trunk=trunk)

    def _windows(self, ids: list[int], offsets: NDArray[np.int32]) -> list[list[int]]:
        """Even windows, each cut moved back to the start of a word if one is near."""
        if len(ids) <= self._window:
            return [ids]
        reach = self._window // 16
        count = -(-len(ids) // (self._window - reach))
        cuts = [0]
        for even in (len(ids) * number // count for number in range(1, count)):
            near = range(even, even - reach, -1)
            cuts.append(next((at for at in near if offsets[at, 0] > offsets[at - 1, 1]), even))
        return [ids[start:end] for start, end in pairwise([*cuts, len(ids)])]

    def _tokenise(self, text: str) -> tuple[list[int], NDArray[np.int32]]:
        """Word by word, because the tokenizer reports no offsets."""
        ids: list[int] = []
        bounds: list[int] = []
        for word in _WORD.finditer(text):
            pieces, edges = self._pieces(word[0])
            ids += pieces
            start = word.start()
            bounds += [start + edge for edge in edges]
        return ids, np.array(bounds, np.int32).reshape(-1, 2)

    def _split_word(self, word: str) -> tuple[list[int], list[int]]:
        """A word's ids, and the start and end of each, shared out by the lengths of the pieces."""
        ids = self.network.ids(word.encode(errors="replace").decode())
        if len(ids) < 2:
            return ids, [0, len(word)] * len(ids)
        pieces = self.network.tokenizer.decode_tokens(ids)
        lengths = [
            1 if piece in ("[UNK]", "<unk>") else len(piece.removeprefix("##").lstrip("▁"))
            for piece in pieces
        ]
        edges: list[int] = []
        done, total = 0, max(sum(lengths), 1)
        for length in lengths:
            start = min(done * len(word) // total, len(word) - 1)
            done += length
            edges += [start, max(done * len(word) // total, start + 1)]
        return ids, edges


def load_encoder(
    name_or_folder: str | Path,
    *,
    cache: Path,
    threads: int | None = None,
    student: Student | None = None,
    cuts: tuple[int, ...] = (),
) -> Encoder:
    """A model from the Hugging Face hub or from a folder, loaded once in a process."""
    name = str(name_or_folder)

    def load() -> Encoder:
        files = model_files(name, cache, partial(_measure, name), student, cuts)
        return Encoder(name, Network(files, threads))

    return once((name, cache, threads, cuts), load)


def _measure(name: str, files: ModelFiles) -> dict[str, Any]:
    encoder = Encoder(name, Network(files, 1))
    texts = encoder.encode(_UNRELATED)
    queries = np.array([encoder.encode_query(text) for text in _UNRELATED])
    cosines = queries @ np.array([text.pool() for text in texts]).T
    return {
        "centre": np.mean([unit(row) for text in texts for row in text.tokens], axis=0).tolist(),
        "unrelated": float(cosines[~np.eye(len(texts), dtype=bool)].mean()),
    }
