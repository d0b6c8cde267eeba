"""The share of the times marked in our lives that the grammar dates, given the marks.

python -m benchmarks.marked_dates [--held] [--misses]
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from training.corpus.lives import lives
from training.corpus.records import Mark, Stretch
from winnowed.text.dates import Marked, Tense, Tenses, date_statement


def marked_times(*, held: bool) -> Iterator[tuple[datetime, str, Stretch, Mark]]:
    """Those in English that are the only time of their statement."""
    for life in lives(held=held):
        for session in life.sessions if life.kind != "language" else ():
            for turn in session.turns:
                for stretch in turn.stretches:
                    times = [mark for mark in stretch.marks if mark.kind in ("past", "future")]
                    if len(times) == 1:
                        yield datetime.fromisoformat(session.at), turn.text, stretch, times[0]


def outcome(at: datetime, text: str, stretch: Stretch, mark: Mark) -> str:
    tense = Tense(mark.kind)
    marked = Marked(mark.start - stretch.start, mark.end - stretch.start, tense)
    timing = date_statement(text[stretch.start : stretch.end], at, Tenses([marked]))
    if timing.occurred is None:
        return "dated" if timing.valid_from or timing.valid_to else "undated"
    is_right = timing.occurred.start <= at if tense is Tense.PAST else timing.occurred.end > at
    return "dated" if is_right else "on the wrong side of today"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held", action="store_true", help="the lives that are kept apart")
    parser.add_argument("--misses", action="store_true", help="print the words that fail")
    arguments = parser.parse_args()
    found = [
        (outcome(at, text, stretch, mark), text[mark.start : mark.end].lower())
        for at, text, stretch, mark in marked_times(held=arguments.held)
    ]
    for name, count in Counter(name for name, _ in found).most_common():
        print(f"{name}: {count / len(found):.3f} ({count} of {len(found)})")
        if arguments.misses and name != "dated":
            missed = Counter(words for each, words in found if each == name)
            print(" | ".join(f"{words} ({times})" for words, times in missed.most_common()))


if __name__ == "__main__":
    main()
