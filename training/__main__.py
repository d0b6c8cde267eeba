"""Train every model again, each on top of those before it, and put them in the package."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from winnowed.nlp.weights import FOLDER

_PUBLIC = ("--data", "--memora")
_RANKING = (*_PUBLIC, "--store")
# Each step's module, the weights that it is told to write, and its other arguments.
_STEPS: dict[str, tuple[str, str | None, tuple[str, ...]]] = {
    "encoder": ("encoder", "encoder", _PUBLIC),
    "reader": ("reader", "reader", _PUBLIC),
    "discretion": ("discretion", "discretion", ("--data",)),
    "judge": ("judge", "judge", _PUBLIC),
    "calibration": ("calibration", "odds", ("--data",)),
    "asking": ("asking", "questions", ()),
    "teller": ("teller", "teller", ()),
    "checker": ("checker", "checker", ()),
    "prompts": ("prompts", None, ()),
    "bridge": ("bridge", None, ("--data",)),
    "queries": ("queries", None, ()),
    "other-reader": ("reader", "reader-multilingual", (*_PUBLIC, "--multilingual", "--minutes=42")),
    "other-judge": (
        "judge",
        "judge-multilingual",
        (*_PUBLIC, "--multilingual", "--minutes=36", "--rate=8e-4"),
    ),
    "other-calibration": ("calibration", "odds-multilingual", ("--data", "--multilingual")),
    "other-asking": ("asking", "questions-multilingual", ("--multilingual",)),
    "fusion": ("fusion", None, _RANKING),
    "usefulness": ("usefulness", None, _RANKING),
    "quoting": ("quoting", None, _RANKING),
    "relevance": ("relevance", None, _RANKING),
}


def main() -> None:
    steps = list(_STEPS)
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
            module, weights, options = _STEPS[step]
            values = {"--data": given.data, "--memora": given.memora, "--store": store}
            command = [sys.executable, "-m", f"training.{module}"]
            command += (f"{each}={values[each]}" if each in values else each for each in options)
            command += [f"--out={FOLDER / weights}.safetensors"] if weights else []
            subprocess.run(command, env=environment, check=True)


if __name__ == "__main__":
    main()
