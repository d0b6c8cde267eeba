"""Ingest of chats with long replies, and of one coding transcript as it grows.

python -m benchmarks.long_talk longmemeval.jsonl TRANSCRIPTS

TRANSCRIPTS is a folder of Claude Code's transcripts. They are joined into one long session, which
is captured after each exchange, as the hook does.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.datasets import read_histories
from winnowed import Brain
from winnowed.integrations.hooks.capture import Capture

PARTS = 4
_SESSION = "one-long-session"


def long_replies(brain: Brain, path: Path, histories: int) -> None:
    sessions = [each for one in islice(read_histories(path), histories) for each in one.sessions]
    started = time.perf_counter()
    for number, session in enumerate(sessions):
        brain.extract(session.messages, session_id=str(number), at=session.at)
    seconds = time.perf_counter() - started
    sizes = [len(message["content"]) for each in sessions for message in each.messages]
    print(
        f"Long replies: {len(sizes):,} turns of {np.mean(sizes):,.0f} characters on average; "
        f"{len(sizes) / seconds:.0f} turns and {sum(sizes) / seconds:,.0f} characters a second.\n"
    )


def exchanges(files: Sequence[Path]) -> Iterator[str]:
    """The lines of each exchange, with every turn following the one before it."""
    parent, lines = None, ""
    for text in (line for file in files for line in file.read_text("utf-8").splitlines()):
        record = json.loads(text)
        if record.get("type") not in ("user", "assistant") or record.get("isSidechain"):
            continue
        if lines and record["type"] == "user" and isinstance(record["message"]["content"], str):
            yield lines
            lines = ""
        own = f"{len(lines)}-{record['uuid']}"
        lines += json.dumps(record | {"sessionId": _SESSION, "parentUuid": parent, "uuid": own})
        lines, parent = f"{lines}\n", own
    yield lines


def growing(brain: Brain, transcript: Path, files: Sequence[Path], clock: str) -> None:
    capture = Capture(brain, transcript)
    now, steps = getattr(time, clock), []
    for lines in exchanges(files):
        with transcript.open("a", encoding="utf-8") as file:
            file.write(lines)
        started = now()
        capture.store_new_turns(close=False)
        steps.append((now() - started, len(lines), transcript.stat().st_size / 1e6))
    print("| Transcript so far, MB | An exchange, median ms | Kilobytes a second |")
    print("| --- | --- | --- |")
    for part in np.array_split(np.array(steps), PARTS):
        seconds, size, megabytes = part.T
        rate = size.sum() / seconds.sum() / 1000
        print(f"| {megabytes[-1]:.1f} | {np.median(seconds) * 1000:.0f} | {rate:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("longmemeval", type=Path)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--histories", type=int, default=2)
    parser.add_argument("--sessions", type=int, default=60)
    parser.add_argument("--clock", choices=["perf_counter", "process_time"], default="perf_counter")
    given = parser.parse_args()
    files = sorted(given.transcripts.glob("*.jsonl"))[: given.sessions]
    with tempfile.TemporaryDirectory() as folder, Brain(Path(folder, "brain")) as brain:
        for said in ("I live in Oslo.", "I moved to Bergen."):
            brain.scoped(user_id="warm-up").extract(said)
        if given.histories:
            long_replies(brain.scoped(user_id="chat"), given.longmemeval, given.histories)
        growing(brain, Path(folder, f"{_SESSION}.jsonl"), files, given.clock)


if __name__ == "__main__":
    main()
