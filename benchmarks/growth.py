"""CPU time of taking messages in, at one size and at ten times that size.

python -m benchmarks.growth
"""

import random
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from winnowed import Brain


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def combining_marks(brain: Brain, size: int) -> float:
    text = "a" + "\u0301\u0316" * 5_000 * size
    return seconds(lambda: brain.extract([{"role": "user", "content": text}]))


def resend_with_a_new_turn(brain: Brain, size: int) -> float:
    """0.4 MB of tool output for each unit of size. Every fifth turn has something to mask."""
    chance = random.Random(0)
    turns = []
    for number in range(100 * size):
        lines = [
            f"{n}\tresult = load(key_{chance.randrange(10**6)}, retries=3)" for n in range(100)
        ]
        lines += [f"API_TOKEN={chance.getrandbits(64):x}"] * (number % 5 == 0)
        turns.append({"role": "tool", "content": "\n".join(lines)})
    brain.extract(turns, session_id="s")
    turns.append({"role": "user", "content": "Now run the tests."})
    return seconds(lambda: brain.extract(turns, session_id="s"))


def call_metadata(brain: Brain, size: int) -> float:
    turns = [{"role": "tool", "content": f"Step {n} is done."} for n in range(2_000 * size)]
    return seconds(lambda: brain.extract(turns, metadata={"page": "word " * 13_000}))


def main() -> None:
    for case in (combining_marks, resend_with_a_new_turn, call_metadata):
        for size in (1, 10):
            with TemporaryDirectory() as folder:
                with Brain(folder) as brain:
                    brain.extract([{"role": "user", "content": "I play the oboe."}])
                    took = case(brain, size)
                megabytes = sum(file.stat().st_size for file in Path(folder).iterdir()) / 1e6
            print(f"{case.__name__:<24} x{size:<3}{took:7.2f} s {megabytes:7.1f} MB on disk")


if __name__ == "__main__":
    main()
