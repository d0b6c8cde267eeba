import re
import subprocess
import sys
from pathlib import Path

from tests.backends import POSTGRES_URL


def test_killed_writers_and_upgrades_lose_and_double_nothing():
    """In a new interpreter, so that pytest itself is never forked."""
    options = ["--kills", "24", "--postgres", POSTGRES_URL] if POSTGRES_URL else ["--kills", "12"]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.kills", "--upgrading", "0.5", *options],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith(f"{options[1]} kills, 0 faults.\n")
    assert re.search(r"[1-9]\d* tasks acknowledged", done.stdout)
