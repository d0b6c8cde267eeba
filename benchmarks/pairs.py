"""What becomes of two statements, a month apart: are they merged, replaced, or both kept?

    python benchmarks/pairs.py benchmarks/data/pairs-unseen.txt [--encoder NAME] [-v]

Each line is `merge`, `replace` or `keep both`, then the two statements, separated by bars.
"""

import argparse
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from winnowed import Brain

ACTIONS = ("merge", "replace", "keep both", "review")
ACTION_OF = {
    "duplicate": "merge",
    "refines": "merge",
    "supersedes": "replace",
    "corrects": "replace",
    "new": "keep both",
    "uncertain": "review",
}
START = datetime(2026, 1, 5, tzinfo=UTC)


def action(brain: Brain, old: str, new: str) -> str:
    brain.remember(old, at=START)
    brain.remember(new, at=START + timedelta(days=30))
    return ACTION_OF[brain.decisions(limit=1)[0].outcome]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--encoder")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each mistake")
    arguments = parser.parse_args()
    counts: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as folder, Brain(folder, encoder=arguments.encoder) as brain:
        for number, line in enumerate(arguments.path.read_text(encoding="utf-8").splitlines()):
            wanted, old, new = line.split(" | ")
            done = action(brain.scoped(user_id=str(number)), old, new)
            counts[wanted, done] += 1
            if arguments.verbose and done != wanted:
                print(f"{done}: {line}")
    print("| Should | " + " | ".join(ACTIONS) + " |\n" + "| --- " * 5 + "|")
    for wanted in ACTIONS[:3]:
        print(f"| {wanted} | " + " | ".join(str(counts[wanted, done]) for done in ACTIONS) + " |")


if __name__ == "__main__":
    main()
