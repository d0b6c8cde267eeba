"""Fit the two dozen weights that tell whether a turn of small talk discloses anything.

    python -m training.disclosure msc.jsonl

Multi-Session Chat summaries (Xu et al. 2022): https://parl.ai/projects/msc/
Every third session is read, from the first. `benchmarks.gate` can score the others.
"""

import argparse
import json
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.gate import msc_dialogues
from winnowed.config import DEFAULT_ENCODER, GATE_THRESHOLDS, load_settings
from winnowed.models.encoder import Encoder, load_encoder
from winnowed.write.extraction.answers import last_question
from winnowed.write.extraction.gate import chances_of, gate_for
from winnowed.write.extraction.leaning import DISCLOSURE_WEIGHTS, any_of_them, signs_of_disclosure
from winnowed.write.extraction.reading import read

EVERY = 3
Turn = tuple[list[dict[str, float]], bool]
"""The signs in each clause, and whether the turn states a fact."""


def turns_of(path: Path, encoder: Encoder) -> Iterator[Turn]:
    gate = gate_for(encoder.name)
    for dialogue in msc_dialogues(path, 0, EVERY):
        before = ""
        for turn in dialogue:
            reading, asked = read(turn["text"]), last_question(before)
            if reading.clauses:
                chances = chances_of(gate.logits(reading, encoder.encode([turn["text"]])[0]))
                question = before[slice(*asked)] if asked else ""
                signs = signs_of_disclosure(reading.clauses, chances, question)
                yield signs, bool(turn.get("persona_text"))
            before = turn["text"]


def fit(turns: list[Turn], recall: float) -> dict[str, float]:
    """A noisy-or over the clauses, shifted so that the default threshold gives that recall."""
    rows = np.array([list(sign.values()) for signs, _ in turns for sign in signs], float)
    counts = [len(signs) for signs, _ in turns]
    turn_of = np.repeat(np.arange(len(turns)), counts)
    wanted = np.array([states_fact for _, states_fact in turns])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = rows @ weights
        surprise = np.bincount(turn_of, np.logaddexp(0, odds)) + 1e-9
        total = np.where(wanted, -np.log(-np.expm1(-surprise)), surprise).sum()
        slope = np.where(wanted, -1 / np.expm1(surprise), 1)[turn_of] * expit(odds)
        return total + weights @ weights / 2, rows.T @ slope + weights

    weights = minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x
    odds = np.array(list(map(any_of_them, np.split(rows @ weights, np.cumsum(counts)[:-1]))))
    bar, threshold = np.quantile(odds[wanted], 1 - recall), GATE_THRESHOLDS["general"]
    print(f"precision at a recall of {recall}: {wanted[odds >= bar].mean():.3f}")
    fitted = dict(zip(turns[0][0][0], weights, strict=True))
    fitted["shift"] = math.log(threshold / (1 - threshold)) - bar
    return {name: round(float(weight), 3) for name, weight in fitted.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--recall", type=float, default=0.92)
    args = parser.parse_args()
    settings = load_settings()
    encoder = load_encoder(DEFAULT_ENCODER, cache=settings.model_cache, threads=settings.threads)
    weights = fit(list(turns_of(args.file, encoder)), args.recall)
    DISCLOSURE_WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
