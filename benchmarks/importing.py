"""Peak memory and speed of reading a large ChatGPT export, which this script writes first.

    python benchmarks/importing.py --megabytes 1000
    python benchmarks/importing.py --megabytes 30 --store

Without --store it is a dry run: the file is parsed and checked. With it, the messages are stored
and found by keyword. Either way, no model reads them.
"""

import argparse
import json
import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from winnowed import Brain

TURNS = 20


def conversation(number: int) -> dict[str, Any]:
    def node(turn: int) -> dict[str, Any]:
        text = f"Turn {turn} of chat {number}. " + "Some words about the garden. " * 40
        message = {
            "author": {"role": "assistant" if turn % 2 else "user", "metadata": {}},
            "create_time": 1.7e9 + number * 100 + turn,
            "content": {"content_type": "text", "parts": [text]},
            "status": "finished_successfully",
            "recipient": "all",
        }
        parent = f"n{turn - 1}" if turn else None
        return {"message": message, "parent": parent, "children": [f"n{turn + 1}"]}

    mapping = {f"n{turn}": node(turn) for turn in range(TURNS)}
    return {"id": f"c{number}", "mapping": mapping, "current_node": f"n{TURNS - 1}"}


def write_export(path: Path, size: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        number = written = 0
        while written < size:
            written += file.write(("," if number else "[") + json.dumps(conversation(number)))
            number += 1
        file.write("]")


def measure(brain: Brain, export: Path, *, store: bool) -> None:
    started = time.process_time()
    batches: list[float] = []

    def note(stage: str, done: int, total: int | None) -> None:
        if stage == "importing" and done:
            batches.append(time.process_time() - started)

    report = brain.import_file(export, dry_run=not store, wait=False, progress=note)
    seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_megabytes = peak / (10**6 if sys.platform == "darwin" else 10**3)
    print(f"{report.found:,} messages in {seconds:.1f} s of CPU, peak {peak_megabytes:.0f} MB")
    if store:
        newest = report.conversations - 1
        assert brain.recall(f"chat {newest}")[0].session_id == f"chatgpt:c{newest}"
        print(f"The first batch was stored after {batches[0]:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--store", action="store_true")
    given = parser.parse_args()
    with TemporaryDirectory() as folder, Brain(Path(folder, "store"), background=False) as brain:
        export = Path(folder, "conversations.json")
        write_export(export, given.megabytes * 10**6)
        measure(brain, export, store=given.store)


if __name__ == "__main__":
    main()
