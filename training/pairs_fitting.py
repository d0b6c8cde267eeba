"""Fit the attribute head and the pair head, in plain numpy."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import MultiLabelBinarizer

from training.pairs_data import Pair, Statement
from winnowed.models.matrices import softmax
from winnowed.write.reconcile.claims.attributes import ATTRIBUTES
from winnowed.write.reconcile.claims.claim import parse_claim
from winnowed.write.reconcile.judge.heads import RELATIONS

VECTOR_NORM = 3.0
"""The length of a centred vector beside word features of one, which sets its share of the say."""
PENALTY = 0.1
HIDDEN = 128
WORD_SIZE = 12
WORDS_KEPT = 0.6
WORD_PENALTY = 3e-3
EPOCHS = 14
BATCH = 256
LEAST_GROUPS = 6
"""A word must be met in so many scenarios or sessions to get weights in the pair head."""
Weights = dict[str, np.ndarray]
Vectors = dict[str, np.ndarray]


@dataclass(frozen=True)
class Example:
    pair: Pair
    numbers: list[float]
    words: list[str]


class Adam:
    def __init__(self, weights: np.ndarray, floor: float) -> None:
        self.weights, self.floor, self.steps = weights, floor, 0
        self.mean, self.square = np.zeros_like(weights), np.zeros_like(weights)

    def step(self, slope: np.ndarray, rate: float) -> None:
        self.steps += 1
        self.mean += 0.15 * (slope - self.mean)
        self.square += 0.03 * (slope * slope - self.square)
        spread = np.sqrt(self.square / (1 - 0.97**self.steps)) + self.floor
        self.weights -= rate / (1 - 0.85**self.steps) * self.mean / spread


def packed(names: Iterable[str]) -> np.ndarray:
    return np.frombuffer("\n".join(names).encode(), np.uint8)


def groups_of(described: Iterable[tuple[Iterable[str], int]]) -> Counter[str]:
    """In how many scenarios or sessions each name occurs."""
    return Counter(name for name, _ in {(n, group) for names, group in described for n in names})


def fit_attributes(statements: Sequence[Statement], vectors: Vectors) -> Weights:
    """Softmax regression on words and the vector, by full-batch Adam.

    scikit-learn would want both in one sparse matrix, and then takes twenty times as long.
    """
    described = [parse_claim(statement.text).features for statement in statements]
    groups = groups_of(zip(described, (each.scenario for each in statements), strict=True))
    known = sorted(name for name, seen in groups.items() if seen > (" " in name))
    words = MultiLabelBinarizer(classes=known, sparse_output=True).fit_transform(described)
    words = words.astype(np.float32)
    dense = np.array([vectors[statement.text] for statement in statements])
    centre = dense.mean(axis=0)
    scale = VECTOR_NORM / max(float(np.linalg.norm(dense - centre, axis=1).mean()), 1e-6)
    dense = np.hstack([(dense - centre) * scale, np.ones((len(dense), 1))]).astype(np.float32)
    truth = np.eye(len(ATTRIBUTES), dtype=np.float32)[
        [ATTRIBUTES.index(s.attribute) for s in statements]
    ]
    # A frame counts about once, however often it was filled.
    share = np.array([[1 if each.written else 0.35] for each in statements], np.float32)
    weights = np.zeros((len(known) + dense.shape[1], len(ATTRIBUTES)), np.float32)
    adam = Adam(weights, 0.05)
    for _ in range(80):
        logits = words @ weights[: len(known)] + dense @ weights[len(known) :]
        error = (softmax(logits) - truth) * share
        adam.step(np.vstack([words.T @ error, dense.T @ error]) + PENALTY * weights, 0.12)
    vector_weights = weights[len(known) : -1] * scale
    return {
        "features": packed(known),
        "word_weights": weights[: len(known)].round(2).astype(np.float16),
        "vector_weights": vector_weights,
        "attribute_bias": weights[-1] - centre @ vector_weights,
    }


def fit_commonness(statements: Sequence[Statement]) -> Weights:
    """How common each term is, from 0 to 1, on a logarithmic scale."""
    groups = groups_of((parse_claim(each.text).terms, each.scenario) for each in statements)
    common = sorted(term for term, seen in groups.items() if seen >= LEAST_GROUPS)
    logs = np.log([groups[term] / (LEAST_GROUPS - 1) for term in common])
    return {"common_terms": packed(common), "commonness": (0.9 * logs / logs.max()).round(2)}


def fit_relations(examples: Sequence[Example]) -> Weights:
    """One hidden layer over the numbers and the sum of the words' embeddings.

    A label is a set of relations, and the loss is that of their summed probability.
    """
    chance = np.random.default_rng(0)
    groups = groups_of((each.words, each.pair.new.scenario) for each in examples)
    known = sorted(name for name, seen in groups.items() if seen >= LEAST_GROUPS)
    words = MultiLabelBinarizer(classes=known, sparse_output=True)
    words = words.fit_transform([each.words for each in examples]).astype(np.float32)
    numbers = np.array([each.numbers for each in examples], np.float32)
    centre, scale = numbers.mean(axis=0), np.ones(numbers.shape[1], np.float32)
    scale[0] = 0.5 / (numbers[:, 0].std() or np.inf)  # The cosine.
    numbers = (numbers - centre) * scale
    allowed = np.array([[r in e.pair.relations for r in RELATIONS] for e in examples], np.float32)

    def drawn(*shape: int, spread: float) -> np.ndarray:
        return (chance.standard_normal(shape) * spread).astype(np.float32)

    def kept(share: float, *shape: int) -> np.ndarray:
        return (chance.random(shape, np.float32) < share) / np.float32(share)

    layers = embedding, first, bias, last, last_bias = (
        drawn(len(known), WORD_SIZE, spread=0.01),
        drawn(numbers.shape[1] + WORD_SIZE, HIDDEN, spread=0.1),
        drawn(HIDDEN, spread=0),
        drawn(HIDDEN, len(RELATIONS), spread=0.1),
        drawn(len(RELATIONS), spread=0),
    )
    optimisers = [Adam(layer, 1e-4) for layer in layers]
    batches = [
        batch
        for _ in range(EPOCHS)
        for batch in np.array_split(chance.permutation(len(examples)), len(examples) // BATCH)
    ]
    for step, batch in enumerate(batches):
        said = words[batch]
        said.data *= kept(WORDS_KEPT, said.nnz)
        inputs = np.hstack([numbers[batch], said @ embedding])
        inputs *= (shown := kept(0.9, *inputs.shape))
        hidden = inputs @ first + bias
        hidden *= (firing := (hidden > 0) * kept(0.75, *hidden.shape))
        shares = softmax(hidden @ last + last_bias)
        target = shares * allowed[batch] + 1e-9 * allowed[batch]
        error = (shares - target / target.sum(axis=1, keepdims=True)) / len(batch)
        back = error @ last.T * firing
        to_words = back @ first[-WORD_SIZE:].T * shown[:, -WORD_SIZE:]
        slopes = (
            said.T @ to_words + WORD_PENALTY * embedding,
            inputs.T @ back + 1e-4 * first,
            back.sum(axis=0),
            hidden.T @ error + 1e-4 * last,
            error.sum(axis=0),
        )
        for optimiser, slope in zip(optimisers, slopes, strict=True):
            optimiser.step(slope, 0.005 * (1 - step / len(batches)))
    first[:-WORD_SIZE] *= scale[:, None]
    return {
        "pair_words": packed(known),
        "pair_embeddings": embedding.round(3).astype(np.float16),
        "hidden_weights": first,
        "hidden_bias": bias - centre @ first[:-WORD_SIZE],
        "output_weights": last,
        "output_bias": last_bias,
    }
