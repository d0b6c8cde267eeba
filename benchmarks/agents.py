"""What the ways in cost: MCP's first reply, a recall over MCP, and the hooks.

    python -m benchmarks.agents locomo10.json

LoCoMo is at https://github.com/snap-research/locomo. Run this on a quiet machine.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from mcp import Client, StdioServerParameters

from benchmarks.datasets import read_histories
from winnowed import Brain
from winnowed.integrations.connect import HOOK_COMMAND

STARTS, LESSONS = 10, 100
HANDSHAKE = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


class Wire:
    """An MCP client that does no work of its own, so that only the server is timed."""

    def __init__(self, command: Sequence[str]) -> None:
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.ask("initialize", HANDSHAKE)

    def ask(self, method: str, params: dict) -> dict:
        request = {"jsonrpc": "2.0", "id": time.monotonic_ns(), "method": method, "params": params}
        self.server.stdin.write(json.dumps(request).encode() + b"\n")
        self.server.stdin.flush()
        result = json.loads(self.server.stdout.readline())["result"]
        if result.get("isError"):
            raise RuntimeError(result)
        return result

    def recall(self, query: str) -> dict:
        return self.ask("tools/call", {"name": "memory_recall", "arguments": {"query": query}})

    def close(self) -> None:
        self.server.communicate()


def report(name: str, seconds: Sequence[float]) -> None:
    median, slow = np.percentile(np.array(seconds) * 1000, [50, 95])
    print(f"{name:<44}median {median:7.2f} ms   p95 {slow:7.2f} ms", flush=True)


def start_up(command: Sequence[str], query: str) -> None:
    greeted, listed, recalled = [], [], []
    for _ in range(STARTS):
        started = time.perf_counter()
        wire = Wire(command)
        greeted.append(time.perf_counter() - started)
        wire.ask("tools/list", {})
        listed.append(time.perf_counter() - started)
        wire.recall(query)
        recalled.append(time.perf_counter() - started)
        wire.close()
    report("Launch to the reply to initialize", greeted)
    report("Launch to the list of tools", listed)
    report("Launch to the first recall", recalled)


async def overhead(brain: Brain, command: Sequence[str], queries: Sequence[str]) -> None:
    """Each query goes through all three in turn, so that they share the machine's moods."""
    wire = Wire(command)
    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    times = []
    async with Client(server) as client:
        for query in [*queries[:20], *queries]:
            marks = [time.perf_counter()]
            brain.recall(query)
            marks.append(time.perf_counter())
            wire.recall(query)
            marks.append(time.perf_counter())
            if (await client.call_tool("memory_recall", {"query": query})).is_error:
                raise RuntimeError(query)
            times.append(np.diff([*marks, time.perf_counter()]))
    wire.close()
    sdk, bare, official = np.array(times[20:]).T
    report("Recall through the SDK", sdk)
    report("Added by MCP, on the wire", bare - sdk)
    report("Added by MCP, with the official client", official - sdk)


def hook_times(folder: Path, store: Path, events: Sequence[dict]) -> tuple[list[float], int]:
    """The seconds that each hook took, and how many gave context."""
    command = [*HOOK_COMMAND, f"--store={store}"]
    env = os.environ | {"XDG_RUNTIME_DIR": str(folder), "WINNOWED_HOOK_IDLE": "5"}
    times, answered = [], 0
    for event in events:
        stdin = json.dumps(event | {"session_id": "new", "cwd": str(folder)}).encode()
        started = time.perf_counter()
        answered += bool(subprocess.check_output(command, input=stdin, env=env))
        times.append(time.perf_counter() - started)
    while any(folder.glob("*/*.sock")):
        time.sleep(0.2)
    return times, answered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="LoCoMo or LongMemEval; its first history is used")
    history = next(read_histories(parser.parse_args().data))
    queries = [question.text for question in history.questions]
    with tempfile.TemporaryDirectory() as name, Brain(store := Path(name) / "brain") as brain:
        for session in history.sessions:
            brain.extract(session.messages, session_id=session.id, at=session.at)
        print(f"{brain.stats().messages} messages, {len(queries)} queries")
        command = [sys.executable, "-m", "winnowed", f"--store={store}", "mcp"]
        start_up(command, queries[0])
        asyncio.run(overhead(brain, command, queries))
        for number in range(LESSONS):
            brain.learn(f"Job {number} needs FLAG_{number} set.", command=f"make job{number}")
        prompts = [{"hook_event_name": "UserPromptSubmit", "prompt": q} for q in queries[:100]]
        calls = [
            {
                "hook_event_name": name,
                "tool_name": "Bash",
                "tool_input": {"command": f"go vet ./p{n}"},
            }
            for n in range(50)
            for name in ("PreToolUse", "PostToolUse")
        ]
        times, answered = hook_times(Path(name), store, [*prompts, *calls])
        report("First hook, which starts the local process", times[:1])
        report(f"Prompt hook ({answered} of {len(prompts)} gave context)", times[1 : len(prompts)])
        report("Hook around a tool call, with nothing to say", times[len(prompts) :])


if __name__ == "__main__":
    main()
