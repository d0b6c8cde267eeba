"""Try each stated limit at its value and one past it, in a process with capped memory and CPU time.

    python -m benchmarks.limits [NAME...]

The exit status is 1 unless all input within a limit is taken and all input past it is refused.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

from benchmarks.awkward import pdf_of
from winnowed import Brain, InputError

MEMORY_BYTES = 3 << 30
CPU_SECONDS = 600
PROSE = "The harbour was quiet that evening, and the last ferry had already left for the islands. "


def prose(size: int) -> str:
    return (PROSE * (size // len(PROSE) + 1))[: size - 1] + "."


def said(text: str, **more: Any) -> dict[str, Any]:
    return {"role": "user", "content": text, **more}


def nested(depth: int) -> Any:
    return {"a": nested(depth - 1)} if depth else 1


def batch(brain: Brain, size: int) -> None:
    """Only as far as the durable job: working through it is one message's cost, fifty times."""
    lengths = [min(1_000_000, size - start) for start in range(0, size, 1_000_000)]
    brain.extract([said(prose(length)) for length in lengths], wait=False)


def check_file(brain: Brain, content: str) -> None:
    Path("chat.json").write_text(content, encoding="utf-8")
    brain.import_file("chat.json", dry_run=True)


def record(brain: Brain, size: int) -> None:
    frame = json.dumps({"messages": [said("Hi")], "mapping": {}, "padding": ""})
    check_file(brain, frame.replace('""', f'"{"x" * (size - len(frame))}"'))


def archive(brain: Brain, files: int = 1, size: int = 100) -> None:
    with zipfile.ZipFile("chats.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("chat.json", json.dumps([said("Hi")]).ljust(size))
        for number in range(files - 1):
            zipped.writestr(f"{number}.png", "", zipfile.ZIP_STORED)
    brain.import_file("chats.zip", dry_run=True)


# Each limit, and how to send input of a given size.
LIMITS: dict[str, tuple[int, Callable[[Brain, int], object]]] = {
    "remember": (20_000, lambda brain, n: brain.remember(prose(n))),
    "metadata": (65_536, lambda brain, n: brain.remember("Hi", metadata={"a": prose(n - 9)})),
    "nesting": (64, lambda brain, n: brain.extract([said("Hi", metadata=nested(n))])),
    "name": (256, lambda brain, n: brain.extract([said("Hi")], session_id="s" * n)),
    "import-message": (1_000_000, lambda brain, n: check_file(brain, json.dumps(said(prose(n))))),
    "import-nesting": (
        64,
        lambda brain, n: check_file(brain, json.dumps([said("Hi", other=nested(n - 1))])),
    ),
    "import-record": (50_000_000, record),
    "archive-size": (20_000_000, lambda brain, n: archive(brain, size=n)),
    "document-nesting": (64, lambda brain, n: brain.ingest(json.dumps(nested(n)), name="a.json")),
    "document-bytes": (
        20_000_000,
        lambda brain, n: brain.ingest("<p>Hi</p><script>".ljust(n), name="a.html"),
    ),
    "document-pages": (2_000, lambda brain, n: brain.ingest(pdf_of("The end", pages=n))),
    "message": (1_000_000, lambda brain, n: brain.extract([said(prose(n))])),
    "query": (1_000_000, lambda brain, n: (brain.remember(PROSE), brain.recall(prose(n)))),
    "batch-characters": (50_000_000, batch),
    "archive-files": (500_000, lambda brain, n: archive(brain, files=n)),
    "batch-messages": (
        20_000,
        lambda brain, n: brain.extract([said(f"Is step {i} done?") for i in range(n)]),
    ),
    "document-text": (5_000_000, lambda brain, n: brain.ingest(prose(n), name="a.txt")),
}


def attempt(name: str, size: int) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    brain = Brain("brain", threads=1)
    start, outcome = process_time(), "taken"
    try:
        LIMITS[name][1](brain, size)
    except InputError:
        outcome = "refused"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{outcome}, {process_time() - start:.1f} s, {peak} MB", flush=True)
    os._exit(0)  # Without waiting for a queued job.


def in_child(name: str, size: int) -> str:
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", __spec__.name, name, f"--size={size}", f"--in={folder}"]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    return done.stdout.strip() or f"died with status {done.returncode}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(LIMITS))
    parser.add_argument("--size", type=int, help="try only this size, in this process")
    parser.add_argument("--in", dest="folder", default=".", help="where --size writes its files")
    arguments = parser.parse_args()
    if arguments.size:
        os.chdir(arguments.folder)
        attempt(arguments.names[0], arguments.size)
    holds = True
    print("| Limit | Value | At the limit | One past it |\n| --- | --- | --- | --- |")
    for name in arguments.names or LIMITS:
        limit = LIMITS[name][0]
        within, past = in_child(name, limit), in_child(name, limit + 1)
        holds &= within.startswith("taken") and past.startswith("refused")
        print(f"| {name} | {limit:,} | {within} | {past} |", flush=True)
    sys.exit(not holds)


if __name__ == "__main__":
    main()
