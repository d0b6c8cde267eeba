"""Fit the heads that say what a query asks for."""

import numpy as np

from training import linear
from training.corpus.clauses import DATA
from training.corpus.lives import lives
from training.hearing import models, multilingual_encoder
from winnowed.nlp.linear import features
from winnowed.nlp.questions import ASKS

_SHAPES = ("assistant", "advice", "agenda", "every", "timeline")
_OF_INTENT = {
    "advice": {"advice"},
    "agenda": {"agenda"},
    "total": {"every", "many"},
    "list": {"every", "many"},
    "timeline": {"timeline", "many"},
}
_EVERY_OTHER = 4


def labelled() -> dict[str, dict[str, bool]]:
    """A life's question says which shape of answer it wants, and nothing of the other labels."""
    found = {}
    asked = [each for life in lives() if life.kind != "language" for each in life.questions]
    for number, each in enumerate(asked):
        if each.intent in _OF_INTENT or (each.intent != "task" and number % _EVERY_OTHER == 0):
            labels = _OF_INTENT.get(each.intent, set())
            found[each.text] = {name: name in labels for name in (*_SHAPES, *labels)}
    for path in sorted((DATA / "queries").glob("*.txt")):
        for line in filter(None, path.read_text(encoding="utf-8").splitlines()):
            labels, _, text = line.partition(" | ")
            found[text] = {name: name in labels.split() for name in ASKS}
    return found


def main() -> None:
    queries = labelled()
    labels = {name: [each.get(name) for each in queries.values()] for name in ASKS}
    for file, encoder in (
        ("queries", models()[0]),
        ("queries-multilingual", multilingual_encoder()),
    ):
        rows = np.array([features(text, encoder.read_query(text)) for text in queries])
        linear.save(file, linear.fit("asks", rows, labels, linear.scales_of(rows)))


if __name__ == "__main__":
    main()
