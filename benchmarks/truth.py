"""Is the store true after months of one person's talk? Score lives through the public API.

    python -m benchmarks.truth lives.jsonl [--kind personal] [-v]
    python -m benchmarks.truth lives.jsonl --among longmemeval_s.json [--crowd 2000] [--keep FOLDER]

A life is one line of JSON: its `id`, its `kind`, `sessions` of `messages` with their time `at`, and
lists of what must hold afterwards. `said`, `old` and `new` are message ids, `q` is a question, and
`has`, `old_has`, `who` and `not` are regular expressions, matched without regard to case.

    changes   q, old, old_has, new    tracked, current_first
    facts     q, said, has            kept, not_retired, found
    about     said, has, who, not     not_false, stands_alone
    dates     said, has, on           dated
    lessons   q, has                  lessons, learned
    unknown   questions               silent

With `--among`, each life starts from a copy of one store that LongMemEval's user turns have filled.
They are dated before every life, since a later "I've just moved" would rightly end a life's home.
"""

import argparse
import json
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.cases import falls_on
from benchmarks.datasets import read_histories
from benchmarks.retirements import CHORES
from winnowed import Brain
from winnowed.domain.memory import Memory

Life = dict[str, Any]
BLOCK_TOKENS, LONGEST_LESSON = 600, 400
BETWEEN_SESSIONS = timedelta(hours=6)


class Mark(NamedTuple):
    figure: str
    right: bool
    seen: Sequence[object]


def holds(pattern: str | None, text: str) -> bool:
    return bool(pattern and re.search(pattern, text, re.IGNORECASE))


def citing(memories: Sequence[Memory], message_id: str, pattern: str = ".") -> list[Memory]:
    return [m for m in memories if message_id in m.message_ids and holds(pattern, m.text)]


class Examiner:
    """Has a method for each list of a life, which marks one of its entries."""

    LISTS = ("changes", "facts", "about", "dates", "lessons", "unknown")

    def __init__(self, brain: Brain, now: datetime) -> None:
        self.brain, self.now = brain, now
        self.active = brain.memories()
        self.retired = brain.memories("superseded") + brain.memories("retracted")

    def changes(self, entry: dict[str, str]) -> Iterator[Mark]:
        new = citing(self.active, entry["new"])
        old = [m for m in citing(self.active, entry["old"], entry["old_has"]) if m not in new]
        yield Mark("tracked", bool(new) and not old, old + new)
        top = self.brain.recall(entry["q"], now=self.now)[:1]
        yield Mark("current_first", any(entry["new"] in hit.message_ids for hit in top), top)

    def facts(self, entry: dict[str, str]) -> Iterator[Mark]:
        active, retired = (
            citing(each, entry["said"], entry["has"]) for each in (self.active, self.retired)
        )
        yield Mark("kept", bool(active), retired)
        successors = [self.brain.get(m.superseded_by) for m in retired if m.superseded_by]
        yield Mark("not_retired", bool(active) or not retired, retired + successors)
        top = self.brain.recall(entry["q"], now=self.now)[:3]
        yield Mark("found", any(entry["said"] in hit.message_ids for hit in top), top)

    def about(self, entry: dict[str, str]) -> Iterator[Mark]:
        told = citing(self.active + self.retired, entry["said"], entry["has"])
        vague = [m for m in told if not holds(entry["who"], m.text)]
        yield Mark("not_false", not any(holds(entry.get("not"), m.text) for m in vague), vague)
        yield Mark("stands_alone", bool(told) and not vague, vague)

    def dates(self, entry: dict[str, str]) -> Iterator[Mark]:
        told = citing(self.active + self.retired, entry["said"], entry["has"])
        right = any(falls_on(m, date.fromisoformat(entry["on"])) for m in told)
        yield Mark("dated", right, [f"{m.occurred.start:%F}" for m in told if m.occurred])

    def lessons(self, entry: dict[str, str]) -> Iterator[Mark]:
        block = self._block(entry["q"])
        yield Mark("lessons", holds(entry["has"], block.text), block.hits)
        short = (m.text for m in self.active if len(m.text) <= LONGEST_LESSON)
        yield Mark("learned", any(holds(entry["has"], text) for text in short), [])

    def unknown(self, question: str) -> Iterator[Mark]:
        block = self._block(question)
        yield Mark("silent", not block.text, block.hits)

    def _block(self, question: str) -> Any:
        return self.brain.context(question, budget=BLOCK_TOKENS, profile=False, now=self.now)


def times_of(life: Life) -> list[datetime]:
    return [datetime.fromisoformat(session["at"]) for session in life["sessions"]]


def crowd_turns(path: Path) -> Iterator[list[dict[str, str]]]:
    seen = set()
    for history in read_histories(path):
        for session in history.sessions:
            turns = [message for message in session.messages if message["role"] == "user"]
            if turns and session.origin not in seen and not session.origin.startswith(CHORES):
                seen.add(session.origin)
                yield turns


def fill(folder: Path, source: Path, size: int, before: datetime) -> None:
    """Until `size` memories are active. A store that has them already is left as it is."""
    with Brain(folder) as brain:
        active = len(brain.memories())
        for number, turns in enumerate(crowd_turns(source)):
            if active >= size and (active := len(brain.memories())) >= size:
                return
            # No more than `size` sessions are needed, so the last is still early enough.
            at = before - BETWEEN_SESSIONS * max(size - number, 1)
            active += len(brain.extract(turns, session_id=f"crowd-{number}", at=at).memories)
        if (active := len(brain.memories())) < size:
            raise SystemExit(f"{source} gives only {active} memories, and --crowd is {size}.")


def live(life: Life, crowd: Path | None, **settings: Any) -> Iterator[tuple[Mark, object]]:
    with tempfile.TemporaryDirectory() as folder:
        if crowd:
            shutil.copytree(crowd, folder, dirs_exist_ok=True)
        with Brain(folder, **settings) as brain:
            others, times = brain.memories(), times_of(life)
            for number, (session, at) in enumerate(zip(life["sessions"], times, strict=True)):
                brain.extract(session["messages"], session_id=f"life-{number}", at=at)
            examiner = Examiner(brain, max(times) + timedelta(days=1))
            for name in Examiner.LISTS:
                for entry in life.get(name, ()):
                    yield from ((mark, entry) for mark in getattr(examiner, name)(entry))
            ended = {memory.id: memory for memory in examiner.retired}
            for other in others:
                gone = ended.get(other.id)
                by = [brain.get(gone.superseded_by)] if gone and gone.superseded_by else []
                yield Mark("crowd_not_retired", not gone, by), other.text


def report(marks: dict[str, list[bool]]) -> None:
    print("| Figure | Right | Share |\n| --- | --- | --- |")
    for figure, flags in marks.items():
        print(f"| {figure} | {sum(flags)}/{len(flags)} | {sum(flags) / len(flags):.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("lives", type=Path)
    parser.add_argument("--kind", action="append", help="run only this kind; repeatable")
    parser.add_argument("--every", type=int, default=1, help="run one life in so many")
    parser.add_argument("--among", type=Path, help="LongMemEval, to bury each life in")
    parser.add_argument("--crowd", type=int, default=2000, help="how many other memories")
    parser.add_argument("--keep", type=Path, help="keep the filled store, for the same weights")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each miss")
    options = parser.parse_args()
    every_life = [json.loads(line) for line in options.lives.read_text("utf-8").splitlines()]
    lives = [life for life in every_life if not options.kind or life["kind"] in options.kind]
    if not lives:
        parser.error(f"{options.lives} has no such life")

    marks: dict[str, list[bool]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        crowd = options.among and (options.keep or Path(scratch))
        if crowd:
            fill(crowd, options.among, options.crowd, min(min(times_of(e)) for e in every_life))
        for life in lives[:: options.every]:
            for mark, entry in live(life, crowd):
                marks[mark.figure].append(mark.right)
                if options.verbose and not mark.right:
                    seen = [getattr(each, "text", each) for each in mark.seen]
                    print(life["id"], mark.figure, entry, seen, flush=True)
    report(marks)


if __name__ == "__main__":
    main()
