"""Fit the glance that picks out the turns which may ask not to be remembered."""

import argparse
from pathlib import Path

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

from training.corpus import clauses
from training.corpus.lives import lives
from training.weights import save_weights
from winnowed.nlp.discretion import BUCKETS, phrases

_LET_THROUGH = 0.04
"""The share of the phrases of other talk that go on to the reader."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    given = parser.parse_args()
    turns = [turn for life in lives() for session in life.sessions for turn in session.turns]
    turns += [talk[-1] for _, talk in (*clauses.written(), *clauses.templated())]
    turns += [t[-1] for t in clauses.longmemeval(given.data / "longmemeval-s-dev.jsonl.xz")][::4]
    rows, asks = [], []
    for turn in turns:
        marked = [each for each in turn.stretches if each.label.startswith("private")]
        words = turn.text[marked[0].start : marked[-1].end] if marked else turn.text
        found = phrases(words)
        # A request starts or ends what it covers, and the labels do not say which.
        for phrase in [list({*found[0], *found[-1]})] if marked else found:
            rows.append(phrase)
            asks.append(bool(marked))
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    columns = np.concatenate(rows).astype(np.int32)
    features = csr_array((np.ones(starts[-1]), columns, starts), (len(rows), BUCKETS))
    model, wanted = LogisticRegression(C=0.3, class_weight="balanced"), np.array(asks)
    folds = KFold(4, shuffle=True, random_state=0)
    unseen = cross_val_predict(model, features, wanted, cv=folds, method="decision_function")
    least = np.quantile(unseen[~wanted], 1 - _LET_THROUGH)
    print(f"{np.mean(unseen[wanted] > least):.3f} of {wanted.sum()} unseen requests get through")
    model.fit(features, wanted)
    fitted = {"words": model.coef_[0], "least": least - model.intercept_}
    save_weights({name: torch.tensor(values) for name, values in fitted.items()}, given.out)


if __name__ == "__main__":
    main()
