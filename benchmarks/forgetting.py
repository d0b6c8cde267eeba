"""How the cost of `forget` grows with what is forgotten. Run: python -m benchmarks.forgetting"""

import time
import tracemalloc
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from tempfile import TemporaryDirectory
from typing import Any

from winnowed import Brain

START = datetime(2020, 1, 1, tzinfo=UTC)
Filler = Callable[[Brain, int], dict[str, Any]]


def coding_session(brain: Brain, megabytes: int) -> dict[str, Any]:
    brain.ingest("The service may be discontinued at any time.", name="terms.txt")
    for call in range(megabytes):
        turns = [{"role": "user", "content": f"Read the logs of shard {call}."}]
        for part in range(20):
            lines = (f"worker {call}.{part} handled request {n} in time\n" for n in range(1_250))
            turns.append({"role": "tool", "content": "".join(lines)})
        brain.extract(turns, session_id="work")
    return {"session_id": "work"}


def versions(brain: Brain, count: int) -> dict[str, Any]:
    for n in range(count):
        town = f"{'BDGKLMNPRT'[n % 10]}a{'bdgklmnprt'[n // 10 % 10]}o{'bdgklmnprt'[n // 100]}ville"
        said = (("user", f"I live in {town}."), ("assistant", f"I hear that {town} is lovely."))
        turns = [{"role": role, "content": text} for role, text in said]
        brain.extract(turns, session_id="moves", at=START + timedelta(days=n))
    return {"id": next(iter(brain.memories(newest_first=True))).id}


def measure(fill: Filler, size: int) -> str:
    with TemporaryDirectory() as folder, Brain(folder) as brain:
        target = fill(brain, size)
        tracemalloc.start()
        brain.forget(**target, dry_run=True)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        started = time.process_time()
        erased = brain.forget(**target)
        taken = time.process_time() - started
    return (
        f"{fill.__name__} {size}: {taken:.2f} s of CPU, {peak / 1e6:.0f} MB to plan, "
        f"{erased.memories} memories, {erased.messages} messages"
    )


if __name__ == "__main__":
    for filler, smaller in ((coding_session, 2), (versions, 100)):
        for scale in (smaller, 10 * smaller):
            print(measure(filler, scale), flush=True)
