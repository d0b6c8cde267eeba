"""Fit the weights that pick, among a turn's sentences, those that a question needs.

A life marks the words that answer. In LongMemEval, they are the sentences that hold the answer.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks.datasets import History, Question
from training.corpus.lives import lives
from training.stores import arguments, histories, rankings, save
from winnowed import Brain
from winnowed.recall import quoting
from winnowed.store import entries
from winnowed.text.sentences import Span, sentences
from winnowed.text.terms import terms

_PENALTY, _MOST_ANSWER_TERMS = 0.004, 6
Example = tuple[np.ndarray, np.ndarray]


def marked_answers() -> dict[tuple[str, str, str], list[Span]]:
    """By life, question and message."""
    found: dict[tuple[str, str, str], list[Span]] = {}
    for life in (*lives(), *lives(held=True)):
        places = {
            each.id: (f"{number}.{at}", (each.start, each.end))
            for number, session in enumerate(life.sessions)
            for at, turn in enumerate(session.turns)
            for each in turn.stretches
        }
        for asked in life.questions:
            for message, span in (places[id] for id in asked.answers):
                found.setdefault((life.name, asked.text, message), []).append(span)
    return found


def _holding_the_answer(question: Question, text: str) -> list[Span]:
    answer = set(terms(question.answer)) - set(terms(question.text))
    is_short = 0 < len(answer) <= _MOST_ANSWER_TERMS
    return [(a, b) for a, b in sentences(text) if is_short and answer <= set(terms(text[a:b]))]


def examples_of(brain: Brain, history: History, marked: dict) -> Iterator[Example]:
    for question, ranking, ids, _ in rankings(brain, history):
        quoter, index = quoting.Quoter(ranking), ranking.search.index
        for row, id in zip(ranking.pool.rows[ranking.pool.turn].tolist(), ids, strict=True):
            if id in question.turns:
                text = entries.cards(ranking.search.tx, [index.ids[row]])[index.ids[row]].text
                answers = marked.get((history.id, question.text, id))
                answers, spans = answers or _holding_the_answer(question, text), sentences(text)
                right = np.array(
                    [any(a < end and b > start for a, b in answers) for start, end in spans]
                )
                if right.any() and not right.all():
                    yield quoting.signs(text, spans, quoter.sketch(row), quoter.focus), right


def fit(groups: Sequence[Sequence[Example]]) -> np.ndarray:
    def loss(weights: np.ndarray) -> float:
        means = (
            np.mean(
                [
                    logsumexp(signs @ weights) - logsumexp(signs[right] @ weights)
                    for signs, right in own
                ]
            )
            for own in groups
        )
        return float(sum(means) + _PENALTY * weights @ weights)

    return np.asarray(minimize(loss, np.zeros(len(quoting.SIGNS)), options={"maxiter": 40}).x)


def main() -> None:
    options, marked = arguments(__doc__), marked_answers()
    with Brain(options.store) as brain:
        stored = histories(brain, options)
        groups = [
            [e for each in stored if each.dataset == name for e in examples_of(brain, each, marked)]
            for name in ("lives", "LongMemEval")
        ]
    half = fit([own[::2] for own in groups])
    for own in groups:
        first = np.mean([right[(signs @ half).argmax()] for signs, right in own[1::2]])
        by_terms = np.mean([right[signs[:, 0].argmax()] for signs, right in own[1::2]])
        print(f"In {len(own[1::2])} unseen turns, the first is right in {first:.2f}", end="; ")
        print(f"by terms alone, in {by_terms:.2f}")
    save("quoting", dict(zip(quoting.SIGNS, fit(groups), strict=True)))


if __name__ == "__main__":
    main()
