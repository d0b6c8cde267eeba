"""Which names are taken for spellings of one name?

    python -m benchmarks.names                        # model-labelled pairs
    python -m benchmarks.names longmemeval_s.json     # list every join among a corpus's names

A corpus's names are pooled as if one user had said them all, which is far harder than one store.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

from benchmarks.datasets import read_histories
from winnowed import Brain
from winnowed.text.aliases import alias_key
from winnowed.text.spelling import is_respelling, spelling_key
from winnowed.write.extraction import names_in_text

PAIRS = Path(__file__).with_name("data") / "names.txt"


def labelled() -> None:
    counts: Counter[tuple[str, bool]] = Counter()
    with tempfile.TemporaryDirectory() as folder, Brain(folder) as brain:
        for number, line in enumerate(PAIRS.read_text(encoding="utf-8").splitlines()):
            label, first, second = line.split(" | ")
            user = brain.scoped(user_id=str(number))
            user.remember(f"I read an article about {first} on the train.")
            user.remember(f"There was a quiz question on {second} at the pub.")
            is_joined = len(user.entities()) == 1
            counts[label, is_joined] += 1
            if is_joined != (label == "same"):
                print(line)
    for label in ("same", "different"):
        print(f"{label}: {counts[label, True]} joined, {counts[label, False]} apart")


def pooled(path: Path, every: int, first: int) -> None:
    said = {
        message["content"]
        for history in read_histories(path, every=every, first=first)
        for session in history.sessions
        for message in session.messages
        if message["role"] == "user"
    }
    with tempfile.TemporaryDirectory() as folder, Brain(folder) as brain:
        workspace = brain.backend.workspace(brain.scope)
        keys = {
            alias_key(text[name.start : name.end])
            for text in said
            for name in names_in_text(workspace, text)
        }
    blocks = defaultdict(list)
    for key in sorted(keys):
        for hint in {spelling_key(key), key.split()[0], key.split()[-1]}:
            blocks[hint].append(key)
    joins = {
        pair for block in blocks.values() for pair in combinations(block, 2) if is_respelling(*pair)
    }
    print(*(" | ".join(pair) for pair in sorted(joins)), sep="\n")
    print(f"{len(joins)} joins among {len(keys)} names")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--every", type=int, default=1, help="read one history in so many")
    parser.add_argument("--first", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.corpus:
        pooled(arguments.corpus, arguments.every, arguments.first)
    else:
        labelled()


if __name__ == "__main__":
    main()
