"""Each operation through each interface as one scope grows, with peak memory and disk.

    python -m benchmarks.interfaces locomo10.json [--sizes 1000 10000 100000] [--keep FOLDER]

A scope is seeded with synthetic messages, each with its memory. What is timed is LoCoMo's turns and
questions, each used once. MCP's `remember` and `learn` include `related`, which it has no tool for.
The console's views are timed by `benchmarks.console`.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from itertools import count, islice
from pathlib import Path

import numpy as np

from benchmarks.agents import Wire, hook_times
from benchmarks.console import LESSONS, lesson, seed
from benchmarks.datasets import read_histories
from benchmarks.servers import new_key, server
from winnowed import Brain

INTERFACES = ("SDK", "SDK, CPU", "HTTP", "MCP", "CLI", "Hook")
TURNS = 10
EXTRACT = f"extract, {TURNS} turns"
# For an operation, how often it is timed in a running process. A command is timed less often.
ROUNDS = {
    "recall": 40,
    "context": 10,
    "profile": 10,
    "agenda": 10,
    "lessons": 10,
    "related": 10,
    "remember": 10,
    "learn": 10,
    EXTRACT: 5,
    "list 100": 5,
    "history": 5,
    "reflect": 3,
    "forget": 3,
    "extract, queued": 10,
}
COMMAND_ROUNDS = 2
REPORT_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


class Inputs:
    """Fresh arguments for each call, so that nothing is a repeat."""

    def __init__(self, path):
        histories = list(read_histories(path))
        self.questions = (asked.text for history in histories for asked in history.questions)
        self.turns = (t for history in histories for s in history.sessions for t in s.messages)
        self.numbers = count()

    def session(self, length=TURNS):
        return [next(self.turns) for _ in range(length)], f"timed-{next(self.numbers)}"

    def statement(self):
        return f"Our service svc{next(self.numbers)}z runs on its own host."

    def for_operation(self, name, brain):
        if name in ("recall", "context"):
            return (next(self.questions),)
        if name in ("history", "forget"):
            return (brain.remember(self.statement()).id,)
        if name == "related":
            return (brain.remember(next(self.turns)["content"]).id,)
        if name == "learn":
            return lesson(LESSONS + next(self.numbers))
        if name == "reflect":
            messages, session = self.session()
            return (brain.extract(messages, session_id=session).session_id,)
        if name.startswith("extract"):
            return self.session(1 if "queued" in name else TURNS)
        return (self.statement(),) if name == "remember" else ()


def sdk_calls(brain):
    return {
        "recall": brain.recall,
        "context": brain.context,
        "profile": brain.profile,
        "agenda": brain.agenda,
        "lessons": brain.lessons,
        "related": brain.related,
        "remember": brain.remember,
        "learn": lambda text, files: brain.learn(text, files=files),
        EXTRACT: lambda said, id: brain.extract(said, session_id=id),
        "list 100": lambda: brain.memories(limit=100),
        "history": brain.history,
        "reflect": brain.reflect,
        "forget": brain.forget,
        "extract, queued": lambda said, id: brain.extract(said, session_id=id, wait=False),
    }


def mcp_calls(wire):
    def tool(name, *keys):
        return lambda *values: wire.ask(
            "tools/call", {"name": name, "arguments": dict(zip(keys, values, strict=True))}
        )

    return {
        "recall": wire.recall,
        "context": tool("memory_context", "query"),
        "profile": tool("memory_profile"),
        "agenda": tool("memory_agenda"),
        "remember": tool("memory_remember", "content"),
        "learn": tool("memory_remember", "content", "files"),
        EXTRACT: tool("memory_extract", "messages", "session_id"),
        "history": tool("memory_history", "id"),
        "reflect": tool("memory_reflect", "session_id"),
        "forget": tool("memory_forget", "id"),
    }


def peak_of(command):
    """In MB. A child inherits its parent's peak, so a small process starts the command."""
    return int(subprocess.check_output([sys.executable, "-c", REPORT_PEAK, *command])) / 1024


def cli_calls(command, scratch):
    def verb(*words):
        def run(*values):
            subprocess.run([*command, *words, *values], stdout=subprocess.DEVNULL, check=True)

        return run

    def import_turns(said, name):
        (file := scratch / f"{name}.json").write_text(json.dumps(said))
        verb("import")(file)

    same = ("recall", "context", "profile", "agenda", "remember", "history", "reflect", "forget")
    named = {EXTRACT: import_turns, "list 100": verb("list", "--limit", "100")}
    return {name: verb(name) for name in same} | named


def time_calls(calls, inputs, brain, most=None):
    """Median milliseconds by operation: on the clock, and of this process's CPU."""
    elapsed, spent = {}, {}
    for name in filter(calls.__contains__, ROUNDS):
        times = []
        for _ in range(most or ROUNDS[name]):
            arguments = inputs.for_operation(name, brain)
            started, used = time.perf_counter(), time.process_time()
            calls[name](*arguments)
            times.append((time.perf_counter() - started, time.process_time() - used))
        elapsed[name], spent[name] = np.median(times, axis=0) * 1000
    brain.backend.worker.run(until_idle=True)
    return elapsed, spent


def measure(store, inputs, scratch):
    command = [sys.executable, "-m", "winnowed", f"--store={store}"]
    with Brain(store, background=False) as brain:
        results = {}
        results["SDK"], results["SDK, CPU"] = time_calls(sdk_calls(brain), inputs, brain)
        with server(str(store)) as (url, _), Brain(url, api_key=new_key(str(store))) as remote:
            results["HTTP"], _ = time_calls(sdk_calls(remote), inputs, brain)
        with closing(Wire([*command, "mcp"])) as wire:
            results["MCP"], _ = time_calls(mcp_calls(wire), inputs, brain)
        results["CLI"], _ = time_calls(cli_calls(command, scratch), inputs, brain, COMMAND_ROUNDS)
    prompts = [
        {"hook_event_name": "UserPromptSubmit", "prompt": asked}
        for asked in islice(inputs.questions, ROUNDS["context"])
    ]
    results["Hook"] = {"context": statistics.median(hook_times(scratch, store, prompts)[0]) * 1000}
    (chat := scratch / "peak.json").write_text(json.dumps(inputs.session()[0]))
    return results, peak_of([*command, "import", chat])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--keep", type=Path, help="keep the seeded stores here, for the next run")
    args = parser.parse_args()
    cells = defaultdict(list)
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            if not (seeded := (args.keep or scratch) / str(size)).exists():
                with Brain(seeded) as brain:
                    seed(brain, size)
            store = shutil.copytree(seeded, scratch / "store")
            results, peak = measure(store, Inputs(args.locomo), scratch)
            disk = sum(file.stat().st_size for file in store.iterdir()) / 2**20
        print(f"{size:,} messages: {disk:.0f} MB on disk, and an import peaks at {peak:.0f} MB.")
        for interface, medians in results.items():
            for operation, median in medians.items():
                cells[operation, interface].append(f"{median:.{int(median < 10)}f}")
    print("| Median ms |", " | ".join(INTERFACES), "|\n" + "| --- " * (len(INTERFACES) + 1) + "|")
    for operation in ROUNDS:
        row = (" / ".join(cells[operation, interface]) for interface in INTERFACES)
        print(f"| {operation} |", " | ".join(row), "|")


if __name__ == "__main__":
    main()
