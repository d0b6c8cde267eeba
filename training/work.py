"""Fit the heads that read an agent's sentences and a user's prompts. It takes under a minute."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, cross_val_predict

from training.hearing import models
from training.weights import save_weights
from winnowed.domain.lessons import LessonKind
from winnowed.models.encoder import Encoder
from winnowed.nlp.bearing import routine_chance, signs, topic_weights, word_vectors
from winnowed.nlp.weights import FOLDER
from winnowed.nlp.work import ASKINGS, BUCKETS, TELLINGS, features, head_weights
from winnowed.text.terms import terms
from winnowed.write.lessons.prose import sentences_of

DATA = Path(__file__).parent / "data" / "work"
_STRENGTH = 4.0
_POOL_WEIGHTS = (0.6, 0.3, 0.3)
"""Of the mean, the maximum and the opening, where the words weigh 1."""
_PROJECT = 25
_MARK = re.compile(rf"\[({'|'.join(TELLINGS)})\] (\^?)")


def labelled(pattern: str) -> Iterator[tuple[str, str]]:
    for path in sorted(DATA.glob(pattern)):
        kind = ""
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("## "):
                kind = line[3:]
            elif line:
                yield kind, line


class Told(NamedTuple):
    kind: str
    text: str
    leans: bool
    setting: str = ""
    account: int = -1


def told_sentences() -> Iterator[Told]:
    """Those that stand alone in a file, and then those of whole accounts, split as in use."""
    for kind, line in labelled("agent-*.txt"):
        yield Told(kind, line.removeprefix("^"), line[0] == "^")
    files = (path.read_text(encoding="utf-8") for path in sorted(DATA.glob("accounts-*.txt")))
    for number, marked in enumerate("".join(files).split("===\n")):
        marks = {len(_MARK.sub("", marked[: m.start()])): m for m in _MARK.finditer(marked)}
        for each in sentences_of(_MARK.sub("", marked)):
            mark = next((m for at, m in marks.items() if each.start <= at < each.end), None)
            kind, leans = (mark[1], bool(mark[2])) if mark else ("none", False)
            yield Told(kind, each.text, leans, each.setting, number)


def fit(name: str, rows: np.ndarray, wanted: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    model = LogisticRegression(C=_STRENGTH, max_iter=300)
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    right = np.mean(cross_val_predict(model, rows, wanted, cv=folds) == wanted)
    print(f"{name}: {right:.3f} of {len(rows)} unseen cases are labelled rightly")
    model.fit(rows, wanted)
    if len(model.classes_) > 2:
        return model.coef_, model.intercept_
    return np.vstack([0 * model.coef_, model.coef_]), np.array([0, *model.intercept_])


def report_accounts(told: Sequence[Told], rows: np.ndarray) -> None:
    """What each threshold keeps of whole accounts that the head has not seen."""
    wanted = np.array([TELLINGS.index(each.kind) for each in told])
    accounts = np.array([each.account for each in told])
    folds = PredefinedSplit(np.where(accounts < 0, -1, accounts % 3))
    lessons = [TELLINGS.index(kind) for kind in get_args(LessonKind)]
    chances = np.zeros(len(told))
    for seen, unseen in folds.split():
        model = LogisticRegression(C=_STRENGTH, max_iter=300).fit(rows[seen], wanted[seen])
        chances[unseen] = model.predict_proba(rows[unseen])[:, lessons].sum(axis=1)
    right = np.isin(wanted, lessons) & (accounts >= 0)
    for least in (0.4, 0.5, 0.6, 0.7, 0.8, 0.9):
        kept = chances >= least
        print(
            f"at {least}: {sum(kept & right)} of {sum(right)} lessons, {sum(kept & ~right)} others"
        )


def prompts() -> Iterator[tuple[str, set[str], str]]:
    """Each prompt, its topical words, and words of the sentence that bears on it."""
    for _, line in labelled("prompts-*.txt"):
        marked, _, answer = line.partition(" | ")
        topical = " ".join(re.findall(r"\*(.+?)\*", marked))
        yield marked.replace("*", ""), set(terms(topical)), answer


def topical_words(encoder: Encoder, routine: Sequence[str]) -> tuple[np.ndarray, list[int]]:
    rows, wanted = [], []
    for prompt, topical in [*(each[:2] for each in prompts()), *((p, set()) for p in routine)]:
        spans, vectors = word_vectors(encoder, prompt)
        rows += list(vectors)
        wanted += [int(terms(prompt[a:b])[0] in topical) for a, b in spans]
    return np.array(rows), wanted


def pairs(
    encoder: Encoder, known: Sequence[str], routine: Sequence[str]
) -> tuple[np.ndarray, list[int]]:
    """A prompt meets what bears on it, and the best few of a project's worth of other texts."""
    chance = random.Random(0)
    vectors = np.array([each.pool() for each in encoder.encode(known)])
    words = [set(terms(text)) for text in known]
    rows, wanted = [], []
    for prompt, _, answer in [*prompts(), *((each, None, "") for each in routine)]:
        weights, is_routine = topic_weights(encoder, prompt), routine_chance(encoder, prompt)
        cosines = vectors @ encoder.encode_query(prompt)
        near = np.maximum((cosines - encoder.unrelated) / (1 - encoder.unrelated), 0)
        right = [at for at, text in enumerate(known) if answer and answer in text][:1]
        if answer and not right:
            raise ValueError(f"No sentence holds {answer!r}.")
        others = set(chance.sample(range(len(known)), _PROJECT)) - set(right)
        for at in [*right, *sorted(others, key=lambda at: -near[at])[:2]]:
            held = [term in words[at] for term in weights]
            rows.append(signs(list(weights.values()), held, near[at], is_routine))
            wanted.append(int(at in right))
    return np.array(rows), wanted


def save(fitted: dict[str, np.ndarray]) -> None:
    tensors = {name: torch.tensor(values) for name, values in fitted.items()}
    save_weights(tensors, FOLDER / "work.safetensors")
    head_weights.cache_clear()


def main() -> None:
    encoder, _ = models()
    told, asked = list(told_sentences()), list(labelled("user-*.txt"))
    texts = [*(each.text for each in told), *(line for _, line in asked)]
    found = features(encoder, texts, [each.setting for each in told])
    centre = found.mean(axis=0)
    spread = found[:, :-BUCKETS].std(axis=0) * np.sqrt(encoder.dimensions)
    pools = np.repeat(_POOL_WEIGHTS, encoder.dimensions) / spread
    scale = np.concatenate([pools, np.ones(BUCKETS)]).astype(np.float32)
    tellings, askings = np.split((found - centre) * scale, [len(told)])
    report_accounts(told, tellings)
    teaching = [each.kind not in ("none", "open") for each in told]
    leans = [int(each.leans) for each in compress(told, teaching)]
    heads = {
        "telling": (tellings, [TELLINGS.index(each.kind) for each in told]),
        "leaning": (tellings[teaching], leans),
        "asking": (askings, [ASKINGS.index(kind) for kind, _ in asked]),
    }
    fitted = {"centre": centre}
    for name, (rows, wanted) in heads.items():
        weights, fitted[f"{name}.bias"] = fit(name, rows, wanted)
        fitted[name] = weights * scale
    routine = [line for kind, line in asked if kind == "routine"]
    fitted["topical"], fitted["topical.bias"] = fit("topical", *topical_words(encoder, routine))
    # The last head is fitted on what the others give.
    save(fitted)
    known = [each.text for each in told if not each.leans and each.account < 0]
    known += [line for kind, line in asked if kind != "routine"]
    fitted["bearing"], fitted["bearing.bias"] = fit("bearing", *pairs(encoder, known, routine))
    save(fitted)


if __name__ == "__main__":
    main()
