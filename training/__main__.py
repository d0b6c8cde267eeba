"""Train every model again, each on top of those before it, and put them in the package."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from winnowed.nlp.weights import FOLDER

_WEIGHTS = {
    "encoder": "encoder",
    "reader": "reader",
    "discretion": "discretion",
    "judge": "judge",
    "calibration": "odds",
    "asking": "questions",
}
_RANKING = ("fusion", "relevance")


def _arguments(step: str, data: Path, memora: Path, store: str) -> list[object]:
    if step == "work":
        return []
    if step in _RANKING:
        files = data / "locomo-dev.json", data / "longmemeval-s-dev.jsonl.xz"
        return [*files, "--every", 3, "--store", store, "--write"]
    arguments: list[object] = ["--out", FOLDER / f"{_WEIGHTS[step]}.safetensors"]
    if step != "asking":
        arguments += ["--data", data]
    if step in ("encoder", "reader", "judge"):
        arguments += ["--memora", memora]
    return arguments


def main() -> None:
    steps = [*_WEIGHTS, "work", *_RANKING]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data")
    parser.add_argument("--memora", type=Path, required=True)
    parser.add_argument("steps", nargs="*", help=f"all of them, or some of: {', '.join(steps)}")
    given = parser.parse_args()
    if unknown := set(given.steps) - set(steps):
        parser.error(f"no such step: {', '.join(sorted(unknown))}")
    # Training is timed by the processor, so more threads would only shorten it.
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as store:
        for step in (each for each in steps if each in (given.steps or steps)):
            print(f"Training: {step}", flush=True)
            arguments = map(str, _arguments(step, given.data, given.memora, store))
            command = [sys.executable, "-m", f"training.{step}", *arguments]
            subprocess.run(command, env=environment, check=True)


if __name__ == "__main__":
    main()
