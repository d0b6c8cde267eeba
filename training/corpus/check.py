"""Lists the faults in files of labelled lives, and counts what they hold."""

import sys
from collections import Counter
from pathlib import Path

from training.corpus.markup import read_lives


def main() -> int:
    faults: list[str] = []
    counts: Counter[str] = Counter()
    for path in map(Path, sys.argv[1:]):
        for life in read_lives(path, lambda where, error: faults.append(f"{where}: {error}")):
            turns = [turn for session in life.sessions for turn in session.turns]
            counts.update(lives=1, turns=len(turns), questions=len(life.questions))
            for stretch in (stretch for turn in turns for stretch in turn.stretches):
                counts.update([stretch.label, *(link.relation for link in stretch.links)])
                counts.update(mark.kind for mark in stretch.marks)
    print(*faults, dict(counts.most_common()), sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
