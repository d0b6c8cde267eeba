"""Fit the heads that say whether a prompt is routine, and which of its words give its topic."""

import numpy as np

from training import linear
from training.corpus.work import Prompt, loose, projects, prompt_of
from training.hearing import models
from winnowed.nlp.linear import features
from winnowed.nlp.prompts import READ_CHARS, word_vectors
from winnowed.text.terms import terms


def main() -> None:
    encoder, _ = models()
    marked = [prompt_of(line.partition(" | ")[0]) for _, line in loose("prompts-*.txt")]
    is_routine = {line: kind == "routine" for kind, line in loose("user-*.txt")}
    for project in (each for each in projects() if not each.is_held_out):
        marked += [*project.unrelated, *(p for each in project.exchanges for p in each.later)]
        is_routine |= {e.turns[0].text[:READ_CHARS]: e.is_routine for e in project.exchanges}
    marked += (Prompt(text, "") for text, routine in is_routine.items() if routine)
    is_routine |= {each.text: not each.topical for each in marked}
    encoded = dict(zip(is_routine, encoder.encode_trunk(list(is_routine)), strict=True))

    rows = np.array([features(*each) for each in encoded.items()])
    fitted = linear.fit(
        "routine", rows, {"routine": [*is_routine.values()]}, linear.scales_of(rows)
    )
    vectors, topical = [], []
    for each in marked:
        found, own = word_vectors(each.text, encoded[each.text])
        vectors += list(own)
        topical += (term in terms(each.topical) for term in found)
    linear.save(
        "prompts", fitted | linear.fit("topical", np.array(vectors), {"topical": topical}, 1)
    )


if __name__ == "__main__":
    main()
