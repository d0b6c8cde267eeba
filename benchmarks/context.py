"""The context block on LongMemEval: whether it holds all the evidence, and at what length.

python -m benchmarks.context FILE [--store FOLDER] [--blocks FILE] [--fitted]

It uses only the public API, so it also runs against an earlier release.
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.datasets import read_histories
from winnowed import Brain


def is_held_out(number: int) -> bool:
    """Nothing that ships is fitted on these questions."""
    return number % 12 in (1, 2, 5, 8, 11)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--store", help="keep the store here, so that a second run only asks")
    parser.add_argument("--blocks", type=Path, help="write each block here, for a model to read")
    parser.add_argument("--fitted", action="store_true", help="ask the other questions instead")
    options = parser.parse_args()

    rows, blocks = defaultdict(list), []
    with tempfile.TemporaryDirectory() as scratch, Brain(options.store or scratch) as root:
        for number, history in enumerate(read_histories(options.file)):
            if is_held_out(number) == options.fitted:
                continue
            brain, (question,) = root.scoped(user_id=history.id), history.questions
            for each in () if brain.recall("anything", abstain=False) else history.sessions:
                brain.extract(each.messages, session_id=each.id, at=each.at)
            started = time.perf_counter()
            block = brain.context(question.text, now=question.now)
            took = (time.perf_counter() - started) * 1000
            lacking = question.turns - {id for hit in block.hits for id in hit.message_ids}
            for name in (question.category, "all") if question.answerable else ("unanswerable",):
                rows[name].append((not lacking, len(block.text), took))
            asked = {"date": f"{question.now:%F}", "question": question.text, "block": block.text}
            known = {
                "answer": question.answer,
                "lacking": sorted(lacking),
                "kind": question.category,
            }
            blocks.append({"number": number, **asked, **known})
    print("| Questions | n | All evidence | Characters | Median ms |\n" + "| --- " * 5 + "|")
    for name in sorted(rows, key=lambda name: (name == "all", name)):
        whole, size, took = np.array(rows[name]).T
        cells = f"{whole.mean():.3f} | {size.mean():.0f} | {np.median(took):.1f}"
        print(f"| {name} | {len(whole)} | {cells} |")
    if options.blocks:
        options.blocks.write_text("".join(json.dumps(each) + "\n" for each in blocks), "utf-8")


if __name__ == "__main__":
    main()
