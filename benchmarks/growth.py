"""What an operation costs at one size and at ten times that size, and whether it holds up others.

python -m benchmarks.growth [CASE ...]
"""

import argparse
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.servers import new_key, server
from winnowed import Brain

START = datetime(2020, 1, 1, tzinfo=UTC)
Work = Callable[[], object]


def said(text: str, role: str = "user") -> dict[str, str]:
    return {"role": role, "content": text}


def combining_marks(brain: Brain, size: int) -> Work:
    return partial(brain.extract, [said("a" + "\u0301\u0316" * 5_000 * size)])


def resend(brain: Brain, size: int) -> Work:
    """0.4 MB of tool output for each unit of size. Every fifth turn has something to mask."""
    chance = random.Random(0)
    turns = []
    for number in range(100 * size):
        lines = [
            f"{n}\tresult = load(key_{chance.randrange(10**6)}, retries=3)" for n in range(100)
        ]
        lines += [f"API_TOKEN={chance.getrandbits(64):x}"] * (number % 5 == 0)
        turns.append(said("\n".join(lines), "tool"))
    brain.extract(turns, session_id="s")
    return partial(brain.extract, [*turns, said("Now run the tests.")], session_id="s")


def call_metadata(brain: Brain, size: int) -> Work:
    turns = [said(f"Step {n} is done.", "tool") for n in range(200 * size)]
    return partial(brain.extract, turns, metadata={"page": "word " * 13_000})


def forget_session(brain: Brain, size: int) -> Work:
    """2 MB for each unit of size."""
    brain.ingest("The service may be discontinued at any time.", name="terms.txt")
    for call in range(2 * size):
        turns = [said(f"Read the logs of shard {call}.")]
        for part in range(20):
            lines = (f"worker {call}.{part} handled request {n} in time\n" for n in range(1_250))
            turns.append(said("".join(lines), "tool"))
        brain.extract(turns, session_id="work")
    return partial(brain.forget, session_id="work")


def forget_versions(brain: Brain, size: int) -> Work:
    for n in range(50 * size):
        town = f"{'BDGKLMNPRT'[n % 10]}a{'bdgklmnprt'[n // 10 % 10]}o{'bdgklmnprt'[n // 100]}ville"
        turns = [said(f"I live in {town}."), said(f"I hear that {town} is lovely.", "assistant")]
        brain.extract(turns, session_id="moves", at=START + timedelta(days=n))
    latest = brain.memories(newest_first=True, limit=1)[0].id
    print(f"  {brain.forget(latest, dry_run=True).memories} versions")
    return partial(brain.forget, latest)


CASES = {
    case.__name__: case
    for case in (combining_marks, resend, call_metadata, forget_session, forget_versions)
}


def cost(name: str, size: int) -> float:
    with TemporaryDirectory() as folder:
        with Brain(folder) as brain:
            brain.extract([said("I play the oboe.")])
            work = CASES[name](brain, size)
            started = time.process_time()
            work()
            taken = time.process_time() - started
        megabytes = sum(file.stat().st_size for file in Path(folder).iterdir()) / 1e6
    print(f"{name} x{size}: {taken:.2f} s of CPU, {megabytes:.1f} MB on disk", flush=True)
    return taken


def longest_wait(work: Work, probe: Work) -> float:
    """The seconds of the slowest `probe` while `work` runs."""
    waits = []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        while not running.done() or not waits:
            started = time.perf_counter()
            probe()
            waits.append(time.perf_counter() - started)
            time.sleep(0.01)
        running.result()
    return max(waits)


def health(name: str) -> None:
    """The case at the larger size, with all that prepares it, through a real server."""
    with TemporaryDirectory() as folder:
        key = new_key(folder)
        with (
            server(folder) as (url, _),
            httpx.Client(base_url=url, timeout=60) as client,
            Brain(url, api_key=key, timeout=600) as brain,
        ):
            brain.extract([said("I play the oboe.")])
            waited = longest_wait(
                lambda: CASES[name](brain, 10)(), lambda: client.get("/health").raise_for_status()
            )
    print(f"{name}: /health waited {waited * 1000:.0f} ms at most", flush=True)


def long_reader(seconds: float) -> None:
    """Another user's writes, while a `forget` waits for a read of that length."""
    with TemporaryDirectory() as folder, Brain(folder) as brain, ThreadPoolExecutor(1) as pool:
        other = brain.scoped(user_id="other")
        pinned, secret = other.remember("I keep bees."), brain.remember("I have narcolepsy.")
        with brain.backend.resources.database.read(brain.scope) as tx:
            tx.connection.exec_driver_sql("SELECT * FROM memories").all()
            forgetting = pool.submit(brain.forget, secret.id)
            waited = longest_wait(partial(time.sleep, seconds), partial(other.pin, pinned.id))
        forgetting.result()
    print(f"long_reader {seconds} s: a write waited {waited * 1000:.0f} ms at most", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=[*CASES, "long_reader"])
    parser.add_argument("--health", action="store_true", help="time /health in place of the work")
    arguments = parser.parse_args()
    for name in arguments.cases:
        if name == "long_reader":
            long_reader(0.5)
            long_reader(5)
        elif arguments.health:
            health(name)
        else:
            smaller = cost(name, 1)
            print(f"{name}: {cost(name, 10) / smaller:.1f} times the cost")


if __name__ == "__main__":
    main()
