"""Time one system on a workload, and print the result as one line of JSON.

Usage: drive.py SYSTEM (measure | first) WORKLOAD STORE
"""

import json
import resource
import statistics
import sys
import time
from pathlib import Path

from systems import LIMIT, SYSTEMS

# Enough to make each system load all of its models.
WARMING = (
    "I repainted my kitchen last Monday.",
    "I live in Oslo, and I drive a Volvo.",
    "I moved to Bergen, and I sold the Volvo.",
)
WARM_UP = {
    "id": "warm-up",
    "at": "2020-01-01T00:00:00+00:00",
    "messages": [
        {"id": f"w{number}", "role": "user", "content": text} for number, text in enumerate(WARMING)
    ],
}


def measure(system, histories):
    system.add("warm-up", WARM_UP)
    system.search("warm-up", {"text": "What did I paint last week?", "now": WARM_UP["at"]})

    started = time.perf_counter()
    for history in histories:
        for session in history["sessions"]:
            system.add(history["user"], session)
    ingest_seconds = time.perf_counter() - started

    milliseconds, shares = [], []
    for history in histories:
        for question in history["questions"]:
            started = time.perf_counter()
            found = system.search(history["user"], question)
            milliseconds.append((time.perf_counter() - started) * 1000)
            top = list(dict.fromkeys(found))[:LIMIT]
            shares.append(len(set(top) & set(question["turns"])) / len(question["turns"]))

    turns = sum(len(s["messages"]) for history in histories for s in history["sessions"])
    return {
        "recall": statistics.mean(shares),
        "ingest": turns / ingest_seconds,
        "p50": statistics.median(milliseconds),
        "p99": statistics.quantiles(milliseconds, n=100)[98],
        "memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }


def main():
    name, task, workload, store = sys.argv[1:]
    histories = json.loads(Path(workload).read_text())
    system = SYSTEMS[name](Path(store))
    if task == "first":
        found = system.search(histories[0]["user"], histories[0]["questions"][0])
        print(json.dumps({"answered_at": time.time(), "found": len(found)}), flush=True)
    else:
        print(json.dumps(measure(system, histories)), flush=True)


if __name__ == "__main__":
    main()
