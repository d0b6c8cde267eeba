"""List every memory that real conversations replace or put up for review, to be read and judged.

    python -m benchmarks.retirements longmemeval_s.json --category knowledge-update
    python -m benchmarks.retirements locomo.json

Each history goes into one user's store. Only user turns are sent.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.datasets import History, read_histories
from winnowed import Brain

LISTED = ("supersedes", "corrects", "retracts", "withdraws", "backfilled", "uncertain")
CHORES = ("sharegpt", "ultrachat")


def replay(brain: Brain, history: History, listed: tuple[str, ...], counts: Counter[str]) -> None:
    for session in sorted(history.sessions, key=lambda each: each.at):
        turns = [message for message in session.messages if message["role"] == "user"]
        if not turns or session.origin.startswith(CHORES):
            continue
        for fate in brain.extract(turns, session_id=session.id, at=session.at).fates:
            counts[fate.outcome] += fate.stage == "reconcile"
            if fate.outcome in listed and fate.target_id:
                print(f"{fate.outcome}: {brain.get(fate.target_id).text} | {fate.text}", flush=True)


def is_followed(brain: Brain, history: History) -> bool | None:
    """Whether a memory of the first evidence turn gave way to one of the last. None if not two."""
    sessions = sorted(history.sessions, key=lambda each: each.at)
    turns = history.questions[0].turns
    told = [m["id"] for each in sessions for m in each.messages if m["id"] in turns]
    if len(told) < 2:
        return None
    ended = (each for each in brain.memories("superseded") if told[0] in each.message_ids)
    return any(told[-1] in brain.history(each.id)[-1].message_ids for each in ended)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--every", type=int, default=1, help="read one history in so many")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--category", help="only histories whose question is of this type")
    parser.add_argument("--merges", action="store_true", help="list merges too")
    arguments = parser.parse_args()
    listed = (*LISTED, "duplicate", "refines") if arguments.merges else LISTED
    counts: Counter[str] = Counter()
    updates: Counter[bool | None] = Counter()
    with tempfile.TemporaryDirectory() as folder, Brain(folder) as brain:
        for history in read_histories(arguments.path, every=arguments.every, first=arguments.first):
            if arguments.category in (None, history.questions[0].category):
                replay(user := brain.scoped(user_id=history.id), history, listed, counts)
                if history.questions[0].category == "knowledge-update":
                    updates[is_followed(user, history)] += 1
    print(f"{updates[True]} of {updates[True] + updates[False]} knowledge updates leave one value")
    print(f"{counts.total()} candidates:", ", ".join(f"{n} {name}" for name, n in counts.items()))


if __name__ == "__main__":
    main()
